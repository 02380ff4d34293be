/* The public features: both encoders, at any points, on the patches that detection would use. */
#include "base/random.h"
#include "propose/e3sym/encoder.h"
#include "propose/e3sym/votes.h"
#include "shape/cloud.h"
#include "shape/shape.h"
#include <stdlib.h>
#include <string.h>

/* ---- The colours of the paper's figure 7: three principal components ---- */

enum {
    SIZE = E3SYM_FEATURE_SIZE,
    MOST_MEASURED = 2048, /* features, for the covariance */
    POWER_STEPS = 60
};

typedef struct {
    float rows[SIZE][SIZE];
} matrix;

static void add_scaled(float *restrict sum, float scale, const float *restrict values) {
    for (int i = 0; i < SIZE; i++)
        sum[i] += scale * values[i];
}

static double dot(const float *a, const float *b) {
    double sum = 0;
    for (int i = 0; i < SIZE; i++)
        sum += (double)a[i] * b[i];
    return sum;
}

static void add_outer(matrix *sum, float scale, const float *vector) {
    for (int i = 0; i < SIZE; i++)
        add_scaled(sum->rows[i], scale * vector[i], vector);
}

static void add_covariance(matrix *covariance, const float *features, size_t count) {
    size_t stride = (count - 1) / MOST_MEASURED + 1, measured = (count - 1) / stride + 1;
    float mean[SIZE] = {0}, share = 1 / (float)measured;
    for (size_t i = 0; i < count; i += stride)
        add_scaled(mean, share, features + i * SIZE);
    for (size_t i = 0; i < count; i += stride) {
        float offset[SIZE];
        memcpy(offset, features + i * SIZE, sizeof offset);
        add_scaled(offset, -1, mean);
        add_outer(covariance, share, offset);
    }
}

/* Power iteration, from a fixed start so that the sign is the same for a shape in any pose. The
 * component is then taken out of the matrix. */
static void take_largest_component(matrix *covariance, float *component) {
    e3_random random = {1};
    for (int i = 0; i < SIZE; i++)
        component[i] = (float)e3_random_normal(&random);
    double variance = 0;
    for (int step = 0; step < POWER_STEPS; step++) {
        float product[SIZE] = {0};
        for (int i = 0; i < SIZE; i++)
            add_scaled(product, component[i], covariance->rows[i]);
        variance = sqrt(dot(product, product));
        for (int i = 0; i < SIZE; i++)
            component[i] = variance > 0 ? (float)(product[i] / variance) : 0;
    }
    add_outer(covariance, (float)-variance, component);
}

static e3sym_status color_features(const float *features, size_t count, uint8_t *colors,
                                   e3_task *task) {
    if (!count)
        return E3SYM_OK;
    matrix *covariance = E3_ZEROED(&task->scratch, matrix, 1);
    double *along = E3_NEW(&task->scratch, double, count);
    if (!covariance || !along)
        return e3_out_of_memory(task->error);
    add_covariance(covariance, features, count);
    for (int channel = 0; channel < 3; channel++) {
        float component[SIZE];
        take_largest_component(covariance, component);
        double low = INFINITY, high = -INFINITY;
        for (size_t i = 0; i < count; i++) {
            along[i] = dot(component, features + i * SIZE);
            low = e3_min(low, along[i]);
            high = e3_max(high, along[i]);
        }
        for (size_t i = 0; i < count; i++)
            colors[3 * i + channel] =
                high > low ? (uint8_t)lrint((along[i] - low) / (high - low) * UINT8_MAX) : 0;
    }
    return E3SYM_OK;
}

enum {
    AT_ONCE = 8192 /* points between two reports of progress */
};

static const vec3f empty_space = {1e3F, 1e3F, 1e3F};

struct e3sym_features {
    e3_arena arena;
    e3sym_features_info info;
};

static vec3f center_for(const e3sym_cloud *cloud, const e3_samples *samples, const double *point) {
    vec3 own = e3_samples_inward(
        samples, e3_frame_inward(&cloud->frame, (vec3){point[0], point[1], point[2]}));
    return vec3_length(own) < empty_space.x ? vec3_narrow(own) : empty_space;
}

static e3sym_status encode_points(const e3sym_cloud *cloud, const e3sym_model *model,
                                  const e3sym_features_info *info, float *values, e3_task *task) {
    e3_samples samples;
    E3_TRY(e3_samples_of_surface(&samples, cloud->surface, task->options.sample_count, task));
    vec3f *centers = E3_NEW(&task->scratch, vec3f, AT_ONCE);
    if (!centers)
        return e3_out_of_memory(task->error);
    for (size_t first = 0; first < info->count; first += AT_ONCE) {
        E3_TRY(e3_task_progress(task, "features", (double)first / (double)info->count));
        e3_embedding_job job = {model, 0, &samples, centers,
                                .count = e3_min_int(AT_ONCE, (int)(info->count - first))};
        for (int i = 0; i < job.count; i++)
            centers[i] = center_for(cloud, &samples, info->points + 3 * (first + i));
        for (; job.encoder < E3_ENCODERS; job.encoder++) {
            e3_arena mark = task->scratch;
            e3_embedding embedding;
            E3_TRY(e3_embed(&job, &embedding, task));
            for (int i = 0; i < job.count; i++)
                memcpy(values + (first + i) * E3SYM_FEATURE_SIZE + job.encoder * E3_CHANNELS,
                       embedding.values[i], sizeof *embedding.values);
            e3_arena_rewind(&task->scratch, mark);
        }
    }
    return E3SYM_OK;
}

static e3sym_status check_input(const e3sym_cloud *cloud, const e3sym_shape *theirs,
                                e3sym_shape *at, e3sym_error *error) {
    if (!cloud)
        return e3_fail(error, E3SYM_ERROR_ARGUMENT, "the cloud is NULL");
    if (!cloud->surface)
        return e3_fail(error, E3SYM_ERROR_SHAPE,
                       "features need a surface, but the cloud is a discrete set of points");
    if (!theirs)
        return E3SYM_OK;
    E3_TRY(e3_shape_read(theirs, at, error));
    if (at->dimensions != cloud->info.dimensions)
        return e3_fail(error, E3SYM_ERROR_ARGUMENT,
                       "the points have %d dimensions, but the cloud has %d", at->dimensions,
                       cloud->info.dimensions);
    if (at->point_count > E3SYM_MAX_FEATURE_POINTS)
        return e3_fail(error, E3SYM_ERROR_LIMIT, "features are limited to %d points in one call",
                       E3SYM_MAX_FEATURE_POINTS);
    return E3SYM_OK;
}

static e3sym_status compute(const e3sym_cloud *cloud, const e3sym_shape *theirs,
                            const e3sym_model *model, e3sym_features *features, e3_task *task) {
    e3sym_shape at;
    E3_TRY(check_input(cloud, theirs, &at, task->error));
    size_t count = theirs ? at.point_count : (size_t)cloud->surface->count;
    double *points = E3_NEW(&features->arena, double, 3 * count);
    float *values = E3_NEW(&features->arena, float, E3SYM_FEATURE_SIZE *count);
    uint8_t *colors = E3_NEW(&features->arena, uint8_t, 3 * count);
    if (!points || !values || !colors)
        return e3_out_of_memory(task->error);
    features->info = (e3sym_features_info){count, points, values, colors};
    for (size_t i = 0; i < count; i++) {
        vec3 point = theirs
                         ? e3_shape_point(&at, i)
                         : e3_frame_outward(&cloud->frame, vec3_widen(cloud->surface->points[i]));
        memcpy(points + 3 * i, &point, sizeof point);
    }
    E3_TRY(
        encode_points(cloud, model ? model : e3sym_model_default(), &features->info, values, task));
    E3_TRY(color_features(values, count, colors, task));
    return e3_task_progress(task, "features", 1);
}

e3sym_status e3sym_features_compute(const e3sym_cloud *cloud, const e3sym_shape *at,
                                    const e3sym_model *model, const e3sym_options *options,
                                    e3sym_features **features, e3sym_error *error) {
    if (!features)
        return e3_fail(error, E3SYM_ERROR_ARGUMENT, "the place for the features is NULL");
    *features = NULL;
    e3_task task;
    E3_TRY(e3_task_begin(&task, options, error));
    e3sym_features *made = calloc(1, sizeof *made);
    e3sym_status status = made ? compute(cloud, at, model, made, &task) : e3_out_of_memory(error);
    if (status == E3SYM_OK)
        *features = made;
    else
        e3sym_features_free(made);
    return e3_task_end(&task, status);
}

const e3sym_features_info *e3sym_features_get_info(const e3sym_features *features) {
    return features ? &features->info : NULL;
}

void e3sym_features_free(e3sym_features *features) {
    if (features)
        e3_arena_free(&features->arena);
    free(features);
}
