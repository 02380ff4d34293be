#include "editing.h"
#include "rasters.h"
#include "verbs.h"

#include <string.h>

typedef struct {
    int up, mirror; /* -1 where they were not given */
    bool ground, nearest;
} request;

/* In glTF, up is Y. The file that is written decides, or else the one that was read. */
static e3sym_pose pose_for(const request *asked, const subject_file *subject,
                           const batch_job *job) {
    const char *output = output_path(job);
    bool gltf = output
                    ? has_extension(output, ".glb") || has_extension(output, ".gltf")
                    : subject->file && !strcmp(e3sym_file_get_info(subject->file)->format, "glTF");
    int usual = (gltf && asked->mirror != E3SYM_Y) || asked->mirror == E3SYM_Z ? E3SYM_Y : E3SYM_Z;
    e3sym_pose pose;
    e3sym_pose_init(&pose, sizeof pose);
    pose.up = (e3sym_direction)(asked->up >= 0 ? asked->up : usual);
    pose.mirror = asked->mirror >= 0   ? (e3sym_direction)asked->mirror
                  : pose.up == E3SYM_X ? E3SYM_Y
                                       : E3SYM_X;
    pose.ground = asked->ground;
    pose.nearest = asked->nearest;
    return pose;
}

static e3sym_status align_one(void *context, subject_file *subject, batch_job *job) {
    e3sym_pose pose = pose_for(context, subject, job);
    if (subject->raster_file)
        return align_raster(subject, &pose, job);
    e3sym_write_options writing;
    chosen_symmetry chosen;
    e3sym_losses losses = {0};
    double matrix[16];
    int dimensions = subject->shape->dimensions;
    TRY(prepare_writing(&writing, subject, job));
    TRY(choose_symmetry(&chosen, subject, job));
    TRY(e3sym_align(subject->shape, &chosen.symmetry, &pose, &subject->options, matrix,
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
    request asked = {-1, -1, false, false};
    const option own[] = {
        {"nearest", NULL, "the least motion that puts the symmetry on the axes",
         .flag = &asked.nearest},
        {"up", "x|y|z", "where the main axis points (default: z; in glTF, y)", .choice = &asked.up},
        {"mirror", "x|y|z", "the main mirror's normal (default: x)", .choice = &asked.mirror},
        {"ground", NULL, "rest the lowest point at height 0", .flag = &asked.ground},
        {0}};
    const option_group groups[] = {{"Options", own}, EDITING_GROUPS, {0}};
    operand_list files = parse_settings(&align_verb, groups, argc, argv);
    if (asked.up >= 0 && asked.mirror == asked.up)
        usage_error(&align_verb, "--up and --mirror must differ");

    if (asked.nearest && asked.mirror >= 0)
        usage_error(&align_verb, "--nearest chooses the mirror's direction itself");
    return run_edit(&align_verb,
                    &(subject_task){.run = align_one, .context = &asked, .takes_rasters = true},
                    files, OUTPUT_OPTIONAL);
}

const verb align_verb = {
    "align", "FILE...", "move a shape to a canonical pose",
    "Puts the centre at the origin, the main axis on Z, and a mirror through that axis on\n"
    "X = 0. It prints the transform, and with -o writes the moved shape. Any pose of a shape\n"
    "gives the same result, up to its own symmetry. With --nearest, an upright figure stays\n"
    "upright.",
    run};
