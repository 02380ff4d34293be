#include "editing.h"
#include "verbs.h"

static e3sym_status align_one(void *context, subject_file *subject, batch_job *job) {
    e3sym_write_options writing;
    chosen_symmetry chosen;
    e3sym_losses losses = {0};
    double matrix[16];
    int dimensions = subject->shape->dimensions;
    TRY(prepare_writing(&writing, subject, job));
    TRY(choose_symmetry(&chosen, subject, job));
    TRY(e3sym_align(subject->shape, &chosen.symmetry, context, &subject->options, matrix,
                    &job->error));
    writing.transform = matrix;
    if (output_path(job))
        TRY(e3sym_file_write(output_path(job), subject->shape, &writing, &losses, &job->error));
    report_edit(job, chosen.name, &losses,
                json_pack("{so}", "matrix", json_matrix(matrix, dimensions)),
                "aligned by the matrix below");
    if (!settings.json)
        print_matrix(job->out, matrix, dimensions,
                     subject->result ? e3sym_result_summary(subject->result)->cloud.diameter : 0);
    return E3SYM_OK;
}

static int run(int argc, char **argv) {
    int up = E3SYM_Z, mirror = -1;
    bool ground = false;
    const option own[] = {
        {"up", "x|y|z", "where the main axis points (default: z)", .choice = &up},
        {"mirror", "x|y|z", "the main mirror's normal (default: x)", .choice = &mirror},
        {"ground", NULL, "rest the lowest point at height 0", .flag = &ground},
        {0}};
    const option_group groups[] = {{"Options", own}, EDITING_GROUPS, {0}};
    operand_list files = parse_settings(&align_verb, groups, argc, argv);
    if (mirror == up)
        usage_error(&align_verb, "--up and --mirror must differ");
    e3sym_pose pose;
    e3sym_pose_init(&pose, sizeof pose);
    pose.up = (e3sym_direction)up;
    pose.mirror = mirror >= 0 ? (e3sym_direction)mirror : up == E3SYM_X ? E3SYM_Y : E3SYM_X;
    pose.ground = ground;
    return run_edit(&align_verb, &(subject_task){.run = align_one, .context = &pose}, files,
                    OUTPUT_OPTIONAL);
}

const verb align_verb = {
    "align", "FILE...", "move a shape to a canonical pose",
    "Puts the centre at the origin, the main axis on Z, and a mirror through that axis on\n"
    "X = 0. It prints the transform, and with -o writes the moved shape. Any pose of a shape\n"
    "gives the same result, up to its own symmetry.",
    run};
