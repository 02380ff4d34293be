#include "rasters.h"

#include "editing.h"

#include <math.h>
#include <string.h>

static struct {
    number_list intrinsics;
    int content;
} given;

const option raster_options[] = {
    {"intrinsics", "FX,FY,CX,CY[,STEP]", "read a 16-bit PNG as a scan, in depths of STEP",
     .numbers = &given.intrinsics},
    {"values", "auto|intensities|labels|density", "what a volume holds; a density has no mirrors",
     .choice = &given.content},
    {0}};

static e3sym_status read_depths(subject_file *subject, batch_job *job) {
    const number_list *numbers = &given.intrinsics;
    if (numbers->count != 4 && numbers->count != 5)
        return fail_job(job, E3SYM_ERROR_ARGUMENT, "--intrinsics takes four or five numbers");
    double camera[5] = {[4] = 1};
    memcpy(camera, numbers->values, (size_t)numbers->count * sizeof *camera);
    subject->options.partial = 1;
    return e3sym_depth_read(job->path, camera, &subject->file, &job->error);
}

e3sym_status read_raster(subject_file *subject, const e3sym_read_options *reading, batch_job *job) {
    static const e3sym_shape no_points[] = {{.dimensions = 2}, {.dimensions = 3}};
    if (given.intrinsics.count)
        return read_depths(subject, job);
    TRY(e3sym_raster_read(job->path, reading, &subject->raster_file, &job->error));
    subject->raster = *e3sym_raster_of(subject->raster_file);
    if (given.content)
        subject->raster.content = (e3sym_content)given.content;
    subject->shape = &no_points[subject->raster.dimensions - 2];
    return E3SYM_OK;
}

e3sym_status describe_raster(const subject_file *subject, batch_job *job) {
    static const char *const types[] = {"uint8",  "int8",  "uint16",  "int16",
                                        "uint32", "int32", "float32", "float64"};
    const e3sym_raster *raster = &subject->raster;
    const char *format = e3sym_raster_format(job->path, settings.reading.format);
    int dimensions = raster->dimensions == 2 ? 2 : 3;
    double low[3], high[3], spacing[3], matrix[16] = {[15] = 1};
    json_int_t count = 1;
    json_t *extent = json_array();
    memcpy(matrix, raster->to_world, sizeof raster->to_world);
    for (int axis = 0; axis < dimensions; axis++) {
        const double *row = matrix + 4 * axis;
        low[axis] = high[axis] = row[3];
        for (int k = 0; k < dimensions; k++)
            (row[k] < 0 ? low : high)[axis] += row[k] * (raster->extent[k] - 1);
        spacing[axis] = hypot(hypot(matrix[axis], matrix[4 + axis]), matrix[8 + axis]);
        count *= raster->extent[axis];
        json_array_append_new(extent, json_integer(raster->extent[axis]));
    }
    if (settings.json) {
        print_json(job->out,
                   json_pack("{so ss si sI so si ss so so so so*}", "file", json_text(job->path),
                             "format", format, "dimensions", dimensions, "points", count, "extent",
                             extent, "channels", raster->channels, "type", types[raster->type],
                             "min", json_vector(low, (size_t)dimensions), "max",
                             json_vector(high, (size_t)dimensions), "spacing",
                             json_vector(spacing, (size_t)dimensions), "to_world",
                             dimensions == 3 ? json_matrix(matrix, 3) : NULL));
        return E3SYM_OK;
    }
    json_decref(extent);
    print_text(job->out, job->path);
    fprintf(job->out, ": %s, %d by %d", format, raster->extent[0], raster->extent[1]);
    if (dimensions == 2) {
        fprintf(job->out, " pixels of %d %s\n", raster->channels, types[raster->type]);
        return E3SYM_OK;
    }
    fprintf(job->out, " by %d voxels of %s, %.6g by %.6g by %.6g apart\n  from ", raster->extent[2],
            types[raster->type], spacing[0], spacing[1], spacing[2]);
    print_vector(job->out, low, 3, high[0] - low[0]);
    fputs(" to ", job->out);
    print_vector(job->out, high, 3, high[0] - low[0]);
    fputc('\n', job->out);
    return E3SYM_OK;
}

/* With no raster it only checks the path. run_edit has refused the input's own, unless it is
 * allowed.
 */
static e3sym_status write_raster(const e3sym_raster *raster, const subject_file *subject,
                                 batch_job *job) {
    if (!output_path(job))
        return E3SYM_OK;
    return e3sym_raster_write(output_path(job), raster, subject->raster_file, 1, &job->error);
}

static e3sym_status write_and_free(e3sym_raster *made, const subject_file *subject,
                                   batch_job *job) {
    e3sym_status status = write_raster(made, subject, job);
    e3sym_raster_free(made);
    return status;
}

static bool wants_picture(const batch_job *job) {
    const char *format = e3sym_raster_format(output_path(job), NULL);
    return format && (!strcmp(format, "PNG") || !strcmp(format, "JPEG"));
}

e3sym_status view_raster(subject_file *subject, int width, int height, batch_job *job) {
    if (!wants_picture(job))
        return fail_job(job, E3SYM_ERROR_FORMAT, "%s must end in .png or .jpg", output_path(job));
    e3sym_raster *made;
    TRY(detect_subject(subject, job));
    TRY(e3sym_raster_render(&subject->raster, subject->result, width, height, 0, &subject->options,
                            &made, &job->error));
    TRY(write_and_free(made, subject, job));
    const e3sym_summary *summary = e3sym_result_summary(subject->result);
    report_edit(job, e3sym_result_overall(subject->result)->group, NULL, json_object(),
                "planes: %zu, axes: %zu", summary->plane_count, summary->axis_count);
    return E3SYM_OK;
}

static e3sym_status choose(chosen_symmetry *chosen, subject_file *subject, bool prefer_exact,
                           batch_job *job) {
    TRY(write_raster(NULL, subject, job));
    TRY(choose_symmetry(chosen, subject, job));
    const e3sym_result *result = subject->result;
    if (chosen->symmetry.choice == E3SYM_CHOOSE_BEST)
        snprintf(chosen->name, sizeof chosen->name, "%s",
                 prefer_exact && e3sym_result_summary(result)->order != 1
                     ? e3sym_result_summary(result)->group
                     : e3sym_result_overall(result)->group);
    return E3SYM_OK;
}

e3sym_status align_raster(subject_file *subject, const e3sym_pose *pose, batch_job *job) {
    const e3sym_raster *raster = &subject->raster;
    chosen_symmetry chosen;
    e3sym_raster *made;
    double matrix[16];
    if (pose->ground)
        return fail_job(job, E3SYM_ERROR_ARGUMENT, "--ground takes no picture or volume");
    TRY(choose(&chosen, subject, false, job));
    TRY(e3sym_raster_align(raster, &chosen.symmetry, pose, &subject->options, matrix, &job->error));
    if (output_path(job)) {
        TRY(e3sym_raster_transform(raster, matrix, &subject->options, &made, &job->error));
        TRY(write_and_free(made, subject, job));
    }
    report_edit(job, chosen.name, NULL,
                json_pack("{so}", "matrix", json_matrix(matrix, raster->dimensions)),
                "aligned by the matrix below");
    if (!settings.json)
        print_matrix(job->out, matrix, raster->dimensions,
                     subject->result ? e3sym_result_summary(subject->result)->cloud.diameter : 0);
    return E3SYM_OK;
}

e3sym_status measure_raster(subject_file *subject, double limit, batch_job *job) {
    chosen_symmetry chosen;
    e3sym_raster *made;
    e3sym_spread spread;
    TRY(choose(&chosen, subject, false, job));
    TRY(e3sym_raster_deviation(&subject->raster, &chosen.symmetry, &subject->options, &made,
                               &spread, &job->error));
    limit = limit > 0 ? limit : spread.color_limit > 0 ? spread.color_limit : 1;
    if (wants_picture(job)) {
        e3sym_raster *deviations = made;
        bool flat = made->dimensions == 2;
        bool fits = flat && made->extent[0] > 2 && made->extent[0] <= E3SYM_MAX_PICTURE_SIDE &&
                    made->extent[1] <= E3SYM_MAX_PICTURE_SIDE;
        e3sym_status status = e3sym_raster_render(deviations, flat ? NULL : subject->result,
                                                  fits ? made->extent[0] : 0, 0, limit,
                                                  &subject->options, &made, &job->error);
        e3sym_raster_free(deviations);
        TRY(status);
    }
    TRY(write_and_free(made, subject, job));
    report_edit(job, chosen.name, NULL,
                json_pack("{so so sI so}", "rms", json_number(spread.rms), "largest",
                          json_number(spread.largest), "largest_point",
                          (json_int_t)spread.largest_point, "color_limit", json_number(limit)),
                "values differ by rms %.4g, at most %.4g; blue is %+.4g and red %+.4g", spread.rms,
                spread.largest, -limit, limit);
    return E3SYM_OK;
}

e3sym_status symmetrize_raster(subject_file *subject, e3sym_blend blend, const double *side,
                               batch_job *job) {
    chosen_symmetry chosen;
    e3sym_raster *made;
    TRY(choose(&chosen, subject, true, job));
    TRY(e3sym_raster_symmetrize(&subject->raster, &chosen.symmetry, blend, side, &subject->options,
                                &made, &job->error));
    TRY(write_and_free(made, subject, job));
    report_edit(job, chosen.name, NULL, json_object(), "%s",
                blend == E3SYM_BLEND_KEEP_SIDE ? "one side was copied"
                                               : "its copies were averaged");
    return E3SYM_OK;
}
