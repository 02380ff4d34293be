#include "editing.h"
#include "verbs.h"

static e3sym_status complete_one(void *context, subject_file *subject, batch_job *job) {
    (void)context;
    e3sym_write_options writing;
    chosen_symmetry chosen;
    e3sym_repair *repair;
    e3sym_losses losses = {0};
    TRY(prepare_writing(&writing, subject, job));
    TRY(choose_symmetry(&chosen, subject, job));
    TRY(e3sym_complete(subject->shape, &chosen.symmetry, &subject->options, &repair, &job->error));
    e3sym_status status = write_repair(repair, &writing, &losses, job);
    if (status == E3SYM_OK)
        report_edit(job, chosen.name, &losses,
                    json_pack("{sI sI}", "added_points", (json_int_t)repair->added_points,
                              "added_triangles", (json_int_t)repair->added_triangles),
                    "added %zu points and %zu triangles", repair->added_points,
                    repair->added_triangles);
    e3sym_repair_free(repair);
    return status;
}

static int run(int argc, char **argv) {
    const option_group groups[] = {{"Options", (const option[]){{0}}}, EDITING_GROUPS, {0}};
    operand_list files = parse_settings(&complete_verb, groups, argc, argv);
    settings.options.partial = 1;
    return run_edit(&complete_verb, &(subject_task){.run = complete_one}, files, OUTPUT_NEEDED);
}

const verb complete_verb = {
    "complete", "FILE...", "fill what a partial scan lacks from its symmetric copies",
    "Detects as with --partial, then fills each hole from the copies that cover it. It adds\n"
    "nothing where there is data, and the input's points and faces come first, unchanged.",
    run};
