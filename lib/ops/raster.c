/* Align, deviation and symmetrize for pictures and volumes. Each output is one pass over its own
 * grid, which reads the input, at its full resolution, wherever the symmetry takes each place. */
#include "base/matrix.h"
#include "base/parallel.h"
#include "base/select.h"
#include "base/sized.h"
#include "detect/result.h"
#include "ops/chosen.h"
#include "shape/grid.h"

enum {
    MOST_COMPARED = 9, /* copies for a median */
    SPREAD_SAMPLES = 100000
};

static vec3 corner_of(const e3sym_raster *raster, int corner) {
    e3_affine map = e3_raster_to_world(raster);
    const int *extent = raster->extent;
    return e3_move(&map, (vec3){corner & 1 ? extent[0] - 1 : 0, corner & 2 ? extent[1] - 1 : 0,
                                corner & 4 ? extent[2] - 1 : 0});
}

static vec3 middle_of(const e3sym_raster *raster) {
    return vec3_scale(vec3_add(corner_of(raster, 0), corner_of(raster, 7)), 0.5);
}

/* The chosen group in world coordinates. The raster's corners stand in for a shape. */
static e3sym_status choose(const e3sym_raster *raster, const e3sym_symmetry *symmetry,
                           bool prefer_exact, e3_group *group, e3_task *task) {
    vec3 corners[8];
    e3sym_shape box;
    e3sym_shape_init(&box, sizeof box);
    for (int i = 0; i < 8; i++)
        corners[i] = corner_of(raster, i);
    box.points = corners;
    box.point_stride = sizeof *corners;
    box.point_count = (size_t)1 << raster->dimensions;
    box.dimensions = raster->dimensions;
    e3_chosen chosen;
    E3_TRY(e3_choose(&chosen, &box, symmetry, true, task));
    E3_TRY(e3_require_closed(&chosen, task));
    *group = chosen.group;
    group->center =
        vec3_step(chosen.body.center, chosen.body.size, e3_group_nearest_center(&chosen.group));
    if (symmetry->choice == E3SYM_CHOOSE_BEST) {
        e3_group exact = e3_result_group(symmetry->result, false);
        *group = prefer_exact && e3_group_size(&exact) != 1
                     ? exact
                     : e3_result_group(symmetry->result, true);
    }
    if (e3_group_size(group) == 1)
        return e3_fail(task->error, E3SYM_ERROR_NO_SYMMETRY, "it has no symmetry to work with");
    return E3SYM_OK;
}

/* ---- Align ---- */

/* Of the frames that put one of the group's mirrors or half turns across `goal`'s x, and its main
 * axis along z, the one nearest `goal`. */
static mat3 nearest_frame(const e3_group *group, mat3 goal, int dimensions) {
    vec3 ways[E3_MAX_AXES];
    e3_group_axis axes[E3_MAX_AXES];
    int count = e3_group_mirrors(group, ways), axis_count = e3_group_axes(group, axes);
    for (int i = 0; !e3_group_has_mirror(group) && i < axis_count; i++)
        ways[count++] = axes[i].direction;
    vec3 up = axis_count && dimensions == 3 ? axes[0].direction : goal.row[2], side = goal.row[0];
    up = vec3_dot(up, goal.row[2]) < 0 ? vec3_scale(up, -1) : up;
    double best = -1;
    for (int i = 0; i < count && e3_group_size(group); i++) {
        double nearness = vec3_dot(ways[i], goal.row[0]);
        if (fabs(nearness) > best && (!axis_count || fabs(vec3_dot(ways[i], up)) < 1e-3)) {
            best = fabs(nearness);
            side = vec3_scale(ways[i], nearness < 0 ? -1 : 1);
        }
    }
    if (!axis_count) {
        vec3 pivot = vec3_cross(goal.row[0], side);
        up = mat3_apply(mat3_rotation(vec3_unit(pivot), asin(e3_min(vec3_length(pivot), 1))), up);
    }
    return mat3_frame(up, side);
}

static e3sym_status align(const e3sym_raster *theirs, const e3sym_symmetry *symmetry,
                          const e3sym_pose *asked, double *matrix, e3_task *task) {
    e3sym_raster raster;
    e3sym_pose pose;
    e3_group group;
    E3_REQUIRE(task, matrix, "the place for the matrix");
    E3_TRY(e3_raster_read(theirs, &raster, task->error));
    e3sym_pose_init(&pose, sizeof pose);
    E3_TRY(e3_sized_read(asked, &pose, sizeof pose, "e3sym_pose", task->error));
    pose.up = raster.dimensions == 2 ? E3SYM_Z : pose.up;
    if ((unsigned)pose.up > E3SYM_Z || (unsigned)pose.mirror > E3SYM_Z || pose.up == pose.mirror)
        return e3_fail(task->error, E3SYM_ERROR_ARGUMENT,
                       "the pose needs two different directions");
    E3_TRY(choose(&raster, symmetry, false, &group, task));
    mat3 goal = mat3_frame(mat3_identity().row[pose.up], mat3_identity().row[pose.mirror]);
    mat3 turn =
        mat3_multiply(mat3_transposed(goal), nearest_frame(&group, goal, raster.dimensions));
    vec3 from = group.center, to = {0, 0, 0};
    if (raster.dimensions == 2) {
        /* Along its line a picture stays where it is, so that least of it is lost. */
        vec3 normal = group.frame.row[2];
        to = middle_of(&raster);
        if (e3_group_is_mirror(&group))
            from = vec3_step(to, vec3_dot(normal, vec3_sub(from, to)), normal);
    }
    e3_matrix_store(&(e3_isometry){turn, vec3_sub(to, mat3_apply(turn, from))}, raster.dimensions,
                    matrix);
    return E3SYM_OK;
}

e3sym_status e3sym_raster_align(const e3sym_raster *raster, const e3sym_symmetry *symmetry,
                                const e3sym_pose *pose, const e3sym_options *options,
                                double *matrix, e3sym_error *error) {
    E3_RUN_TASK(options, error, align(raster, symmetry, pose, matrix, &task));
}

/* ---- One pass over a new raster ---- */

typedef struct resampling resampling;
struct resampling {
    e3sym_raster from, *to;
    bool labels;
    void (*value_at)(const resampling *job, vec3 index, double *values);
    int count;
    e3_affine *copies; /* from an index of the output to one of the input */
    double background[E3_MAX_CHANNELS];
    vec3 side; /* the gradient, over the input's indices, of the height towards the side to keep */
    int first_row;
};

static void fill_rows(const void *context, int first, int count) {
    const resampling *job = context;
    const int *extent = job->to->extent;
    for (int row = job->first_row + first; count--; row++) {
        size_t at = (size_t)row * (size_t)extent[0] * (size_t)job->to->channels;
        int y = row % extent[1], z = row / extent[1];
        for (int x = 0; x < extent[0]; x++) {
            double values[E3_MAX_CHANNELS];
            job->value_at(job, (vec3){x, y, z}, values);
            for (int k = 0; k < job->to->channels; k++)
                e3_raster_store(job->to, at++, values[k]);
        }
    }
}

static e3sym_status begin(resampling *job, const e3sym_raster *raster, e3sym_raster **made,
                          e3_task *task) {
    E3_REQUIRE(task, made, "the place for the new raster");
    *made = NULL;
    *job = (resampling){0};
    E3_TRY(e3_raster_read(raster, &job->from, task->error));
    job->labels = e3_raster_has_labels(&job->from);
    job->copies = E3_NEW(&task->scratch, e3_affine, E3_MAX_ELEMENTS);
    return job->copies ? E3SYM_OK : e3_out_of_memory(task->error);
}

/* The copies, which are isometries of the world so far, become maps of indices. */
static e3sym_status fill(resampling *job, const e3sym_raster *model, const char *stage,
                         e3sym_raster **made, e3_task *task) {
    e3_affine outward = e3_raster_to_world(model), source = e3_raster_to_world(&job->from);
    e3_affine inward = e3_affine_inverse(&source);
    for (int i = 0; i < job->count; i++) {
        e3_affine moved = e3_affine_then(&outward, &job->copies[i]);
        job->copies[i] = e3_affine_then(&moved, &inward);
    }
    E3_TRY(e3_raster_create(model, &job->to, task->error));
    int rows = model->extent[1] * model->extent[2];
    int batch = (1 << 22) / job->count / model->extent[0] + task->threads;
    e3sym_status status = E3SYM_OK;
    for (; job->first_row < rows && !status; job->first_row += batch) {
        e3_parallel(fill_rows, job, e3_min_int(batch, rows - job->first_row), 1, task->threads);
        status = e3_task_progress(task, stage, (double)job->first_row / rows);
    }
    if (status)
        e3sym_raster_free(job->to);
    else
        *made = job->to;
    return status;
}

static bool copy_at(const resampling *job, int copy, vec3 index, double *values) {
    return e3_raster_sample(&job->from, e3_move(&job->copies[copy], index), job->labels, values);
}

/* ---- Transform ---- */

static void moved_value(const resampling *job, vec3 index, double *values) {
    if (!copy_at(job, 0, index, values))
        memcpy(values, job->background, sizeof job->background);
}

/* Cubes as fine as the finest spacing, unless that makes over twice as many of them. The world's
 * origin is on a voxel, so that an aligned mirror passes through a slice. */
static e3sym_status grid_about(const e3sym_raster *raster, const e3_isometry *move,
                               e3sym_raster *model, e3sym_error *error) {
    e3_affine map = e3_raster_to_world(raster);
    double step =
        e3_min(e3_affine_step(&map, 0), e3_min(e3_affine_step(&map, 1), e3_affine_step(&map, 2)));
    step = e3_max(step, cbrt(fabs(mat3_determinant(map.linear)) / 2));
    memset(model->to_world, 0, sizeof model->to_world);
    for (int axis = 0; axis < 3; axis++) {
        double low = INFINITY, high = -INFINITY;
        for (int corner = 0; corner < 8; corner++) {
            double at =
                vec3_dot(mat3_identity().row[axis], e3_move(move, corner_of(raster, corner)));
            low = e3_min(low, round(at / step));
            high = e3_max(high, round(at / step));
        }
        model->extent[axis] = (int)e3_clamp(high - low + 1, 2, INT32_MAX);
        model->to_world[5 * axis] = step;
        model->to_world[4 * axis + 3] = low * step;
    }
    e3sym_raster checked;
    return e3_raster_read(model, &checked, error);
}

static e3sym_status transform(const e3sym_raster *raster, const double *matrix, e3sym_raster **made,
                              e3_task *task) {
    resampling job;
    E3_TRY(begin(&job, raster, made, task));
    E3_REQUIRE(task, matrix, "the matrix");
    E3_TRY(e3_matrix_require_isometry(matrix, job.from.dimensions, task->error));
    e3_isometry move = e3_matrix_load(matrix, job.from.dimensions);
    e3sym_raster model = job.from;
    if (model.dimensions == 3)
        E3_TRY(grid_about(&job.from, &move, &model, task->error));
    if (!job.labels)
        e3_raster_background(&job.from, job.background);
    job.copies[job.count++] = e3_affine_inverse(&move);
    job.value_at = moved_value;
    return fill(&job, &model, "transform", made, task);
}

e3sym_status e3sym_raster_transform(const e3sym_raster *raster, const double *matrix,
                                    const e3sym_options *options, e3sym_raster **made,
                                    e3sym_error *error) {
    E3_RUN_TASK(options, error, transform(raster, matrix, made, &task));
}

/* ---- Deviation ---- */

/* What is compared: the shape of labels, and a colour as much as it shows. */
static bool compared_at(const resampling *job, int copy, vec3 index, double *values) {
    if (!copy_at(job, copy, index, values))
        return false;
    int channels = job->from.channels;
    values[0] = job->labels ? values[0] != 0 : values[0];
    for (int k = 0; channels % 2 == 0 && k < channels - 1; k++)
        values[k] *= values[channels - 1] / e3_raster_white(&job->from);
    return true;
}

static void deviation_value(const resampling *job, vec3 index, double *deviation) {
    double own[E3_MAX_CHANNELS], values[E3_MAX_CHANNELS], sorted[E3_MAX_CHANNELS][MOST_COMPARED];
    int known = 0, channels = job->from.channels;
    *deviation = 0;
    for (int copy = 1; copy < job->count; copy++) {
        if (!compared_at(job, copy, index, values))
            continue;
        for (int k = 0; k < channels; k++) {
            int count = known;
            E3_INSERT_SORTED(sorted[k], count, MOST_COMPARED, values[k], , <);
        }
        known++;
    }
    if (!known || !compared_at(job, 0, index, own))
        return;
    for (int k = 0; k < channels; k++) {
        /* Of two middle values the nearer counts, or a defect would show in its images too. */
        double difference =
            own[k] - e3_clamp(own[k], sorted[k][(known - 1) / 2], sorted[k][known / 2]);
        *deviation = fabs(difference) > fabs(*deviation) ? difference : *deviation;
    }
}

static void measure_spread(const e3sym_raster *deviations, float *sizes, e3sym_spread *spread) {
    const float *values = deviations->values;
    size_t count = e3_raster_count(deviations), stride = count / SPREAD_SAMPLES * 2 + 1;
    double squares = 0;
    int sampled = 0;
    *spread = (e3sym_spread){0};
    for (size_t i = 0; i < count; i++) {
        squares += e3_square(values[i]);
        if (fabsf(values[i]) > spread->largest) {
            spread->largest = fabsf(values[i]);
            spread->largest_point = i;
        }
    }
    for (size_t i = 0; i < count; i += stride)
        if (values[i] != 0)
            sizes[sampled++] = fabsf(values[i]);
    spread->rms = sqrt(squares / (double)count);
    spread->color_limit =
        e3_max(sampled ? e3_quantile(sizes, sampled, 0.995) : 0, spread->largest / 2);
}

static e3sym_status deviation(const e3sym_raster *raster, const e3sym_symmetry *symmetry,
                              e3sym_raster **made, e3sym_spread *spread, e3_task *task) {
    resampling job;
    e3_group group;
    E3_TRY(begin(&job, raster, made, task));
    E3_TRY(choose(&job.from, symmetry, false, &group, task));
    float *sizes = E3_NEW(&task->scratch, float, SPREAD_SAMPLES);
    if (!sizes)
        return e3_out_of_memory(task->error);
    job.copies[0] = (e3_isometry){mat3_identity(), {0, 0, 0}};
    job.count = 1 + e3_chosen_copies(&(e3_chosen){.group = group, .closed = true}, MOST_COMPARED,
                                     job.copies + 1);
    job.value_at = deviation_value;
    e3sym_raster model = job.from;
    model.type = E3SYM_VALUE_FLOAT32;
    model.channels = 1;
    model.content = E3SYM_CONTENT_INTENSITIES;
    E3_TRY(fill(&job, &model, "deviation", made, task));
    if (spread)
        measure_spread(*made, sizes, spread);
    return E3SYM_OK;
}

e3sym_status e3sym_raster_deviation(const e3sym_raster *raster, const e3sym_symmetry *symmetry,
                                    const e3sym_options *options, e3sym_raster **made,
                                    e3sym_spread *spread, e3sym_error *error) {
    E3_RUN_TASK(options, error, deviation(raster, symmetry, made, spread, &task));
}

/* ---- Symmetrize ---- */

static void mean_value(const resampling *job, vec3 index, double *mean) {
    int channels = job->from.channels, colors = channels - (channels % 2 == 0), known = 0;
    double values[E3_MAX_CHANNELS], total = 0;
    memset(mean, 0, sizeof values);
    for (int copy = 0; copy < job->count; copy++) {
        if (!copy_at(job, copy, index, values))
            continue;
        double weight = colors < channels ? values[colors] : 1;
        for (int k = 0; k < colors; k++)
            mean[k] += weight * values[k];
        total += weight;
        known++;
    }
    for (int k = 0; k < channels; k++)
        mean[k] = k == colors ? total / known : total > 0 ? mean[k] / total : 0;
}

/* The shape is wherever at least half of the copies have it. The first copy is the identity. */
static void voted_label(const resampling *job, vec3 index, double *label) {
    double values[E3_MAX_CHANNELS], first = 0;
    int lead = 0;
    for (int copy = 0; copy < job->count; copy++)
        if (copy_at(job, copy, index, values)) {
            lead += values[0] != 0 ? 1 : -1;
            first = first != 0 ? first : values[0];
        }
    *label = lead >= 0 ? first : 0;
}

/* Of a place's images, one lies farthest towards the side. Those make up one sector. */
static void kept_value(const resampling *job, vec3 index, double *kept) {
    double values[E3_MAX_CHANNELS], own = 0, highest = -INFINITY;
    memset(kept, 0, sizeof values);
    for (int copy = 0; copy < job->count; copy++) {
        double height = vec3_dot(job->side, e3_move(&job->copies[copy], index));
        if (height > highest && copy_at(job, copy, index, values)) {
            highest = height;
            memcpy(kept, values, sizeof values);
        }
        own = copy ? own : *kept;
    }
    *kept = job->labels && *kept != 0 && own != 0 ? own : *kept;
}

static e3sym_status symmetrize(const e3sym_raster *raster, const e3sym_symmetry *symmetry,
                               e3sym_blend blend, const double *side, e3sym_raster **made,
                               e3_task *task) {
    resampling job;
    e3_group group;
    E3_TRY(begin(&job, raster, made, task));
    if (blend != E3SYM_BLEND_AVERAGE && blend != E3SYM_BLEND_KEEP_SIDE)
        return e3_fail(task->error, E3SYM_ERROR_ARGUMENT,
                       "a picture or a volume is averaged, or keeps one side");
    E3_TRY(choose(&job.from, symmetry, true, &group, task));
    group = e3_finite_part(&group);
    for (; job.count < e3_group_size(&group); job.count++)
        job.copies[job.count] = e3_group_element(&group, job.count);
    /* With no side given, it is the one of which there is more. The lean breaks any tie. */
    vec3 towards = vec3_unit(side ? vec3_load(side, job.from.dimensions)
                                  : vec3_sub(middle_of(&job.from), group.center));
    if (side && !(vec3_length(towards) > 0))
        return e3_fail(task->error, E3SYM_ERROR_ARGUMENT, "the side must be a finite direction");
    job.side = mat3_apply_transposed(e3_raster_to_world(&job.from).linear,
                                     vec3_add(towards, (vec3){-7e-4, -3e-4, 1e-4}));
    job.value_at = blend == E3SYM_BLEND_KEEP_SIDE ? kept_value
                   : job.labels                   ? voted_label
                                                  : mean_value;
    return fill(&job, &job.from, "symmetrize", made, task);
}

e3sym_status e3sym_raster_symmetrize(const e3sym_raster *raster, const e3sym_symmetry *symmetry,
                                     e3sym_blend blend, const double *side,
                                     const e3sym_options *options, e3sym_raster **made,
                                     e3sym_error *error) {
    E3_RUN_TASK(options, error, symmetrize(raster, symmetry, blend, side, made, &task));
}
