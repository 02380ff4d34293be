#include "editing.h"
#include "report.h"
#include "verbs.h"

typedef struct {
    e3sym_fit fit;
    bool refined, is_plane;
    double matrix[MOST_NUMBERS], normal[E3SYM_MAX_DIMENSIONS], offset;
} verdict;

static json_t *verdict_as_json(const char *path, const verdict *found, int dimensions) {
    json_t *line = with_fit(json_pack("{so}", "file", json_text(path)), &found->fit);
    json_object_set_new(line, "matrix", json_matrix(found->matrix, dimensions));
    if (found->is_plane) {
        json_object_set_new(line, "normal", json_vector(found->normal, (size_t)dimensions));
        json_object_set_new(line, "offset", json_number(found->offset));
    }
    return line;
}

static void print_verdict(const batch_job *job, const verdict *found, const subject_file *subject) {
    const e3sym_cloud_info *cloud = e3sym_cloud_get_info(subject->cloud);
    print_text(job->out, job->path);
    fputs(found->fit.holds ? ": holds; " : ": does not hold; ", job->out);
    print_fit(job->out, &found->fit);
    if (found->refined && found->is_plane) {
        fputs("  refined to ", job->out);
        e3sym_measures measures = {0};
        if (subject->shape)
            (void)e3sym_measure(subject->shape, &measures, NULL);
        print_plane(job->out, found->normal, found->offset, measures.min, cloud);
        fputc('\n', job->out);
    } else if (found->refined) {
        print_matrix(job->out, found->matrix, cloud->dimensions, cloud->diameter);
    }
}

static e3sym_status check_one(void *context, subject_file *subject, batch_job *job) {
    verdict found = {.refined = *(const bool *)context};
    int dimensions = subject->shape->dimensions;
    double given[MOST_NUMBERS];
    TRY(given_isometry(dimensions, found.refined ? given : found.matrix, job));
    TRY(prepare_subject(subject, job));
    TRY(e3sym_check(subject->cloud, found.refined ? given : found.matrix, &subject->options,
                    found.refined ? found.matrix : NULL, &found.fit, &job->error));
    found.is_plane =
        e3sym_matrix_plane(dimensions, found.matrix, found.normal, &found.offset, NULL) == E3SYM_OK;
    if (settings.json)
        print_json(job->out, verdict_as_json(job->path, &found, dimensions));
    else
        print_verdict(job, &found, subject);
    job->exit_status = found.fit.holds ? 0 : EXIT_DOES_NOT_HOLD;
    return E3SYM_OK;
}

static int run(int argc, char **argv) {
    bool refine = false;
    const option own[] = {
        {"refine", NULL, "fit it to the shape first, and print the result", .flag = &refine}, {0}};
    const option_group groups[] = {{"Options", isometry_options},  {NULL, own},
                                   {NULL, json_options},           {NULL, thread_options},
                                   {"Matching", matching_options}, {"Reading", reading_options},
                                   {NULL, raster_options},         {0}};
    operand_list files = parse_settings(&check_verb, groups, argc, argv);
    if (!isometry_is_given())
        usage_error(&check_verb, "check needs --plane, --rotation or --matrix");
    subject_task task = {
        .run = check_one, .context = &refine, .skip = E3SYM_SKIP_ALL, .takes_rasters = true};
    return run_edit(&check_verb, &task, files, OUTPUT_OPTIONAL);
}

const verb check_verb = {
    "check", "FILE...", "score a plane or transform that you give",
    "Says whether a symmetry holds. The exit status is 0 if it holds for every file, 3 if it\n"
    "does not, and 1 if a file fails.",
    run};
