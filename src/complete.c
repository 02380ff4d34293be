#include "editing.h"
#include "verbs.h"

typedef struct {
    number_list at;
    bool patch_only;
} request;

static void report(const e3sym_repair *repair, bool patch_only, const char *symmetry,
                   const e3sym_losses *losses, const batch_job *job) {
    const struct {
        size_t count;
        const char *text;
    } notes[] = {{repair->removed_triangles, "triangles of a break were removed"},
                 {repair->filled_points, "lost points were filled in their rows"},
                 {repair->open_edges, "edges stay open"}};
    char more[256] = "";
    for (size_t i = 0, used = 0; i < sizeof notes / sizeof *notes; i++)
        if (notes[i].count)
            used += (size_t)snprintf(more + used, sizeof more - used, "; %zu %s", notes[i].count,
                                     notes[i].text);
    size_t points = patch_only ? repair->shape.point_count : repair->added_points;
    report_edit(job, symmetry, losses,
                json_pack("{sI sI sI sI sI}", "added_points", (json_int_t)points, "added_triangles",
                          (json_int_t)repair->added_triangles, "removed_triangles",
                          (json_int_t)repair->removed_triangles, "filled_points",
                          (json_int_t)repair->filled_points, "open_edges",
                          (json_int_t)repair->open_edges),
                "%s %zu points and %zu triangles%s", patch_only ? "the patch has" : "added", points,
                repair->added_triangles, more);
}

static e3sym_status complete_one(void *context, subject_file *subject, batch_job *job) {
    const request *asked = context;
    const double *at;
    e3sym_write_options writing;
    chosen_symmetry chosen;
    e3sym_repair *repair;
    e3sym_losses losses = {0};
    TRY(given_vector("at", &asked->at, subject, &at, job));
    TRY(prepare_writing(&writing, subject, job));
    TRY(choose_symmetry(&chosen, subject, job));
    TRY(e3sym_complete_at(subject->shape, &chosen.symmetry, at, asked->patch_only,
                          &subject->options, &repair, &job->error));
    e3sym_status status = write_repair(repair, &writing, &losses, job);
    if (status == E3SYM_OK)
        report(repair, asked->patch_only, chosen.name, &losses, job);
    e3sym_repair_free(repair);
    return status;
}

static int run(int argc, char **argv) {
    request asked = {0};
    const option own[] = {
        {"at", "X,Y,Z", "mend only the defect at this place", .numbers = &asked.at},
        {"patch-only", NULL, "write just the new piece, closed, as for an implant",
         .flag = &asked.patch_only},
        {0}};
    const option_group groups[] = {{"Options", own}, EDITING_GROUPS, {0}};
    operand_list files = parse_settings(&complete_verb, groups, argc, argv);
    settings.options.partial = 1;
    return run_edit(&complete_verb, &(subject_task){.run = complete_one, .context = &asked}, files,
                    asked.patch_only ? OUTPUT_APART : OUTPUT_NEEDED);
}

const verb complete_verb = {
    "complete", "FILE...", "fill what a shape lacks from its symmetric copies",
    "Detects as with --partial, then fills each hole from a copy that is bent to meet its rim,\n"
    "and stitches the two. A broken solid loses the faces of its break. A whole shape comes\n"
    "back unchanged.",
    run};
