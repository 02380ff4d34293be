#include "detection.h"
#include "output.h"
#include "rasters.h"
#include "verbs.h"

#include <math.h>

static void print_measures(FILE *out, const e3sym_measures *measures, int dimensions) {
    double size = 0;
    for (int axis = 0; axis < dimensions; axis++)
        size = fmax(size, measures->max[axis] - measures->min[axis]);
    fprintf(out, "%zu points", measures->points);
    if (measures->skipped)
        fprintf(out, " (and %zu that are not finite)", measures->skipped);
    if (measures->triangles)
        fprintf(out, ", %zu triangles, area %.6g", measures->triangles, measures->area);
    fputs("\n  from ", out);
    print_vector(out, measures->min, dimensions, size);
    fputs(" to ", out);
    print_vector(out, measures->max, dimensions, size);
    fputc('\n', out);
}

static e3sym_status describe(void *context, subject_file *subject, batch_job *job) {
    (void)context;
    if (subject->raster_file)
        return describe_raster(subject, job);
    e3sym_measures measures;
    TRY(e3sym_measure(subject->shape, &measures, &job->error));
    const char *format = e3sym_file_get_info(subject->file)->format;
    int dimensions = subject->shape->dimensions;
    if (!settings.json) {
        print_text(job->out, job->path);
        fprintf(job->out, ": %s, ", format);
        print_measures(job->out, &measures, dimensions);
        return E3SYM_OK;
    }
    print_json(job->out,
               json_pack("{so ss si sI sI sI so so so}", "file", json_text(job->path), "format",
                         format, "dimensions", dimensions, "points", (json_int_t)measures.points,
                         "skipped", (json_int_t)measures.skipped, "triangles",
                         (json_int_t)measures.triangles, "area", json_number(measures.area), "min",
                         json_vector(measures.min, (size_t)dimensions), "max",
                         json_vector(measures.max, (size_t)dimensions)));
    return E3SYM_OK;
}

static int run(int argc, char **argv) {
    const option_group groups[] = {{"Options", json_options},
                                   {NULL, thread_options},
                                   {"Reading", reading_options},
                                   {NULL, raster_options},
                                   {0}};
    operand_list files = parse_settings(&info_verb, groups, argc, argv);
    subject_task task = {
        .run = describe, .skip = E3SYM_SKIP_COLORS | E3SYM_SKIP_ATTRIBUTES, .takes_rasters = true};
    return run_on_arguments(&task, files);
}

const verb info_verb = {"info", "FILE...", "count a file's points and triangles, and measure it",
                        "Reads each file, and prints its format, counts, area and bounds.", run};
