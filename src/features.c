#include "detection.h"
#include "e3sym.h"
#include "output.h"
#include "verbs.h"

static e3sym_status write_cloud(const char *path, const e3sym_features_info *info, batch_job *job) {
    e3sym_shape shape;
    e3sym_shape_init(&shape, sizeof shape);
    shape.points = info->points;
    shape.point_count = info->count;
    shape.colors = info->colors;
    return e3sym_file_write(path, &shape, NULL, NULL, &job->error);
}

static e3sym_status write_features(void *context, subject_file *subject, batch_job *job) {
    const char *out = *(const char **)context;
    subject->options.kind = E3SYM_KIND_SURFACE;
    TRY(prepare_subject(subject, job));
    /* A mesh's vertices may be a few corners, so its samples stand for it. */
    const e3sym_shape *at =
        subject->shape->triangle_count || subject->shape->point_count > E3SYM_MAX_FEATURE_POINTS
            ? NULL
            : subject->shape;
    e3sym_features *features;
    TRY(e3sym_features_compute(subject->cloud, at, settings.model, &subject->options, &features,
                               &job->error));
    const e3sym_features_info *info = e3sym_features_get_info(features);
    size_t count = info->count;
    e3sym_status status = write_cloud(out, info, job);
    e3sym_features_free(features);
    TRY(status);
    if (settings.json) {
        print_json(job->out, json_pack("{so so sI}", "file", json_text(job->path), "out",
                                       json_text(out), "points", (json_int_t)count));
    } else {
        print_text(job->out, out);
        fprintf(job->out, ": %zu points, coloured by their features\n", count);
    }
    return E3SYM_OK;
}

static int run(int argc, char **argv) {
    const char *out = NULL;
    const option own[] = {
        {"out", "FILE", "the coloured cloud to write, as PLY or GLB", .text = &out, .letter = 'o'},
        {0}};
    const option_group groups[] = {{"Options", own},
                                   {NULL, model_options},
                                   {NULL, json_options},
                                   {NULL, thread_options},
                                   {"Reading", reading_options},
                                   {"The E3Sym paper's parameters", paper_options},
                                   {0}};
    operand_list operands = parse_settings(&features_verb, groups, argc, argv);
    if (!out)
        usage_error(&features_verb, "features needs --out FILE");
    if (!has_extension(out, ".ply") && !has_extension(out, ".glb"))
        usage_error(&features_verb, "--out must end in .ply or .glb, which hold colours");
    if (same_file(out, operands.values[0]))
        usage_error(&features_verb, "--out names the input");
    subject_task task = {.run = write_features, .context = (void *)&out, .skip = E3SYM_SKIP_ALL};
    return run_on_files(&task, &(file_list){.count = 1, .paths = operands.values});
}

const verb features_verb = {
    "features", "FILE", "colour a shape's points by what the E3Sym encoder sees",
    "Writes a point cloud whose colours are the first three principal components of each point's\n"
    "features. Points that mirror each other get the same colour, in any pose.",
    run};
