#include "editing.h"
#include "picture.h"
#include "rasters.h"
#include "verbs.h"

#include <math.h>
#include <stdlib.h>

static e3sym_status write_colored(const subject_file *subject, const double *distances,
                                  double limit, e3sym_write_options *writing, e3sym_losses *losses,
                                  batch_job *job) {
    e3sym_shape colored = *subject->shape;
    uint8_t *colors = needed_array(colored.point_count, 3);
    const size_t run = 1 << 18, count = colored.point_count;
#pragma omp parallel for if (count > run) num_threads(thread_count())
    for (size_t first = 0; first < count; first += run)
        e3sym_color_ramp(distances + first, count - first < run ? count - first : run, limit,
                         colors + 3 * first);
    colored.colors = colors;
    writing->property_name = "deviation";
    writing->property = distances;
    e3sym_status status =
        has_extension(output_path(job), ".png")
            ? write_picture(&colored, NULL, subject, 0, 0, job)
            : e3sym_file_write(output_path(job), &colored, writing, losses, &job->error);
    free(colors);
    return status;
}

static e3sym_status measure(double limit, double *distances, subject_file *subject,
                            batch_job *job) {
    e3sym_write_options writing = {0};
    chosen_symmetry chosen;
    e3sym_spread spread;
    e3sym_losses losses = {0};
    bool picture = output_path(job) && has_extension(output_path(job), ".png");
    if (!picture)
        TRY(prepare_writing(&writing, subject, job));
    TRY(choose_symmetry(&chosen, subject, job));
    if (picture && !subject->result)
        TRY(detect_subject(subject, job));
    TRY(e3sym_deviation(subject->shape, &chosen.symmetry, &subject->options, distances, &spread,
                        &job->error));
    limit = limit > 0 ? limit : spread.color_limit;
    if (output_path(job))
        TRY(write_colored(subject, distances, limit, &writing, &losses, job));
    size_t unknown = 0;
    for (size_t i = 0; i < subject->shape->point_count; i++)
        unknown += isnan(distances[i]) != 0;
    char grey[64] = "";
    if (unknown)
        snprintf(grey, sizeof grey, "; %zu points are unknown, and grey", unknown);
    /* The largest may lie inside a triangle, where its nearest corner has no such distance. */
    char largest[32];
    double there = distances[spread.largest_point];
    bool at_point = fabs(there) >= 0.999999 * spread.largest;
    snprintf(largest, sizeof largest, at_point ? "%+.4g at" : "%.4g near",
             at_point ? there : spread.largest);
    report_edit(job, chosen.name, &losses,
                json_pack("{so so sI so sI}", "rms", json_number(spread.rms), "largest",
                          json_number(spread.largest), "largest_point",
                          (json_int_t)spread.largest_point, "color_limit", json_number(limit),
                          "unknown", (json_int_t)unknown),
                "rms %.4g, largest %s point %zu; blue is %+.4g and red %+.4g%s", spread.rms,
                largest, spread.largest_point, -limit, limit, grey);
    return E3SYM_OK;
}

static e3sym_status measure_one(void *context, subject_file *subject, batch_job *job) {
    if (subject->raster_file)
        return measure_raster(subject, *(const double *)context, job);
    double *distances = needed_array(subject->shape->point_count, sizeof *distances);
    e3sym_status status = measure(*(const double *)context, distances, subject, job);
    free(distances);
    return status;
}

static int run(int argc, char **argv) {
    double limit = 0;
    const option own[] = {
        {"limit", "DISTANCE", "where the colours are full (default: measured)", .number = &limit},
        {0}};
    const option_group groups[] = {{"Options", own}, EDITING_GROUPS, {0}};
    operand_list files = parse_settings(&deviation_verb, groups, argc, argv);
    if (limit < 0)
        usage_error(&deviation_verb, "--limit cannot be negative");
    return run_edit(&deviation_verb,
                    &(subject_task){.run = measure_one, .context = &limit, .takes_rasters = true},
                    files, OUTPUT_OPTIONAL);
}

const verb deviation_verb = {
    "deviation", "FILE...", "measure each vertex's distance from the symmetric copy",
    "Gives each vertex its signed distance from the symmetric copy, in the file's units:\n"
    "positive and red where it stands out, negative and blue in a dent. What lands past a rim\n"
    "or in a missing part is unknown, and grey. With -o it writes the shape with those colours\n"
    "and a property named deviation, or a picture of it as PNG.",
    run};
