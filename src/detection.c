#include "detection.h"

#include "e3sym.h"
#include "output.h"
#include "rasters.h"

#include <omp.h>
#include <stdlib.h>

shared_settings settings;

/* Options whose type is not that of their field in the settings. */
static struct {
    bool partial, no_refine, colors, no_frame_averaging;
    int kind, method, clustering;
    number_list regions[2], sensor, upright, patch_radius;
    const char *model;
} given;

const option json_options[] = {
    {"json", NULL, "print one line of JSON for each file", .flag = &settings.json}, {0}};

const option thread_options[] = {
    {"threads", "N", "how many to use (default: all)", .integer = &settings.options.threads}, {0}};

const option reading_options[] = {{"format", "EXTENSION",
                                   "read as this format, whatever the file's name",
                                   .text = &settings.reading.format},
                                  {"dimensions", "N", "how many columns of a table are coordinates",
                                   .integer = &settings.reading.dimensions},
                                  {"labels", "COLUMN", "name or number of a column that must match",
                                   .text = &settings.reading.labels},
                                  {"weights", "COLUMN", "the same for weights; 0 masks a point out",
                                   .text = &settings.reading.weights},
                                  {0}};

const option matching_options[] = {
    {"tolerance", "T", "a share of the diameter, as 0.02 or 2% (default: measured)",
     .number = &settings.options.tolerance},
    {"within", "LENGTH", "the same, in the file's units", .number = &settings.options.within},
    {"partial", NULL, "part of the shape is missing, as in a scan", .flag = &given.partial},
    {"sensor", "X,Y,Z", "where the scan was seen from; implies --partial",
     .numbers = &given.sensor},
    {"only", "REGION", "look only in a ball X,Y,Z,R or a box X,Y,Z,X,Y,Z",
     .numbers = &given.regions[0]},
    {"except", "REGION", "leave out what lies in one", .numbers = &given.regions[1]},
    {"kind", "auto|surface|discrete", "samples of a surface, or points that match one to one",
     .choice = &given.kind},
    {"colors", NULL, "let colours and textures break a symmetry", .flag = &given.colors},
    {0}};

const option searching_options[] = {
    {"method", "auto|e3sym|spectral", "where the candidates come from", .choice = &given.method},
    {"no-refine", NULL, "leave each candidate as it was proposed", .flag = &given.no_refine},
    {0}};

const option upright_options[] = {
    {"up", "X,Y,Z", "the direction in which the object stands upright", .numbers = &given.upright},
    {0}};

const option model_options[] = {
    {"model", "FILE", "the encoder's weights (default: built in)", .text = &given.model}, {0}};

const option paper_options[] = {
    {"samples", "N", "points that vote (default: 512)", .integer = &settings.options.sample_count},
    {"patch-size", "K", "most points in a patch (default: 32)",
     .integer = &settings.options.patch_size},
    {"patch-radius", "R[,R]", "of the two encoders (default: 0.3,0.5)",
     .numbers = &given.patch_radius},
    {"clustering", "symgroup|dbscan|mean-shift", "how the votes are grouped",
     .choice = &given.clustering},
    {"cluster-distance", "TAU", "between votes of a cluster (default: 0.05)",
     .number = &settings.options.cluster_distance},
    {"cluster-size", "XI", "fewest votes in a cluster (default: chosen)",
     .integer = &settings.options.cluster_size},
    {"no-frame-averaging", NULL, "encode each patch in one frame only",
     .flag = &given.no_frame_averaging},
    {"error-limit", "E", "mean squared distance of a valid plane (default: 4e-4)",
     .number = &settings.options.error_limit},
    {"inlier-ratio", "R", "least share that matches in a partial shape",
     .number = &settings.options.inlier_ratio},
    {0}};

static void apply_given(const verb *self, e3sym_options *options) {
    if (given.sensor.count && given.sensor.count != 3)
        usage_error(self, "--sensor takes three numbers");
    if (given.upright.count && given.upright.count != 3)
        usage_error(self, "--up takes three numbers");
    if (given.patch_radius.count > 2)
        usage_error(self, "--patch-radius takes one or two numbers");
    options->kind = (e3sym_kind)given.kind;
    options->method = (e3sym_method)given.method;
    options->clustering = (e3sym_clustering)given.clustering;
    options->use_colors = given.colors;
    options->refine = !given.no_refine;
    options->frame_averaging = !given.no_frame_averaging;
    options->partial = given.partial || given.sensor.count;
    options->sensor = given.sensor.count ? given.sensor.values : NULL;
    options->up = given.upright.count ? given.upright.values : NULL;
    if (given.patch_radius.count) {
        options->patch_radius[0] = given.patch_radius.values[0];
        options->patch_radius[1] = given.patch_radius.values[given.patch_radius.count - 1];
    }
}

operand_list parse_settings(const verb *self, const option_group *groups, int argc, char **argv) {
    e3sym_options_init(&settings.options, sizeof settings.options);
    e3sym_read_options_init(&settings.reading, sizeof settings.reading);
    operand_list operands = parse_arguments(self, groups, argc, argv);
    apply_given(self, &settings.options);
    e3sym_error error;
    if (e3sym_options_check(&settings.options, &error) != E3SYM_OK)
        usage_error(self, "%s", error.message);
    if (settings.reading.dimensions == 1 || settings.reading.dimensions > E3SYM_MAX_DIMENSIONS)
        usage_error(self, "--dimensions must be from 2 to %d", E3SYM_MAX_DIMENSIONS);
    if (given.model && e3sym_model_load(given.model, &settings.model, &error) != E3SYM_OK) {
        print_error(error.message);
        exit(EXIT_FAILURE);
    }
    return operands;
}

int thread_count(void) {
    int wanted = settings.options.threads ? settings.options.threads : omp_get_max_threads();
    return wanted < omp_get_num_procs() ? wanted : omp_get_num_procs();
}

static e3sym_status set_regions(subject_file *subject, int dimensions, batch_job *job) {
    subject->options.regions = subject->regions;
    for (int exclude = 0; exclude <= 1; exclude++) {
        const number_list *numbers = &given.regions[exclude];
        if (numbers->count)
            TRY(e3sym_region_from(numbers->values, (size_t)numbers->count, dimensions, exclude,
                                  &subject->regions[subject->options.region_count++], &job->error));
    }
    return E3SYM_OK;
}

e3sym_status read_subject(subject_file *subject, batch_job *job, int skip) {
    e3sym_read_options reading = settings.reading;
    reading.skip = settings.options.use_colors ? skip & ~E3SYM_SKIP_COLORS : skip;
    reading.progress = job->progress;
    subject->options = settings.options;
    subject->options.progress = job->progress;
    bool is_raster = e3sym_raster_format(job->path, reading.format);
    double start = omp_get_wtime();
    TRY(is_raster ? read_raster(subject, &reading, job)
                  : e3sym_file_read(job->path, &reading, &subject->file, &job->error));
    subject->read_seconds = omp_get_wtime() - start;
    if (subject->raster_file)
        return set_regions(subject, subject->raster.dimensions, job);
    if (settings.options.use_colors)
        TRY(e3sym_file_paint(subject->file, &subject->paint, &job->error));
    subject->options.paint = subject->paint;
    subject->shape = e3sym_file_shape(subject->file);
    if (!subject->options.sensor)
        subject->options.sensor = e3sym_file_get_info(subject->file)->sensor;
    return set_regions(subject, subject->shape->dimensions, job);
}

/* Starting a thread can take longer than all the detection of a small shape. */
static e3sym_options options_for_detection(const subject_file *subject) {
    static const size_t fewest_for_threads = 300000;
    e3sym_options options = subject->options;
    if (!options.threads && !subject->raster_file &&
        subject->shape->point_count + subject->shape->triangle_count < fewest_for_threads)
        options.threads = 1;
    return options;
}

e3sym_status prepare_subject(subject_file *subject, batch_job *job) {
    e3sym_options options = options_for_detection(subject);
    if (subject->raster_file)
        return e3sym_raster_cloud(&subject->raster, &options, &subject->cloud, &job->error);
    return e3sym_cloud_create(subject->shape, &options, &subject->cloud, &job->error);
}

e3sym_status detect_subject(subject_file *subject, batch_job *job) {
    double start = omp_get_wtime();
    TRY(prepare_subject(subject, job));
    e3sym_options options = options_for_detection(subject);
    TRY(e3sym_detect(subject->cloud, settings.model, &options, &subject->result, &job->error));
    subject->detect_seconds = omp_get_wtime() - start;
    return E3SYM_OK;
}

void free_subject(subject_file *subject) {
    e3sym_result_free(subject->result);
    e3sym_cloud_free(subject->cloud);
    e3sym_paint_free(subject->paint);
    e3sym_file_free(subject->file);
    e3sym_raster_file_free(subject->raster_file);
}

static e3sym_status read_and_run(void *context, batch_job *job) {
    const subject_task *task = context;
    subject_file one = {0};
    e3sym_status status = read_subject(&one, job, task->skip);
    if (status == E3SYM_OK && one.raster_file && !task->takes_rasters)
        status = fail_job(job, E3SYM_ERROR_SHAPE, "this verb takes no picture or volume");
    if (status == E3SYM_OK)
        status = task->run(task->context, &one, job);
    free_subject(&one);
    return status;
}

int run_on_files(const subject_task *task, const file_list *files) {
    subject_task context = *task;
    batch work = {read_and_run, &context, settings.options.threads, settings.json,
                  task->csv_blanks};
    return run_batch(&work, files);
}

int run_on_arguments(const subject_task *task, operand_list arguments) {
    file_list files = list_files(arguments);
    int status = run_on_files(task, &files);
    free_files(&files);
    return status;
}
