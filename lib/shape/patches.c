/* The points of a leaf share their neighbours, so one search serves them all. */
#include "shape/patches.h"

#include "base/eigen3.h"
#include "base/parallel.h"
#include "base/select.h"
#include "shape/frame.h"

#include <string.h>

enum {
    QUANTILE_PATCHES = 512
};

/* A patch on a surface reaches about 2.2 times as far as the third nearest point. */
static const float range_per_spacing = 2.2F;
static const float widest_range = 0.3F;

static vec3 tree_point(const e3_kdtree *tree, int i) {
    return (vec3){tree->x[i], tree->y[i], tree->z[i]};
}

static void insert_sorted(double *least, int count, double value) {
    for (int k = 0; k < count; k++) {
        double lower = e3_min(least[k], value);
        value = e3_max(least[k], value);
        least[k] = lower;
    }
}

float e3_leaf_spacing_reference(const e3_kdtree *tree, int leaf) {
    int first = tree->leaf_start[leaf], end = tree->leaf_start[leaf + 1];
    double sum = 0;
    for (int i = first; i < end && end - first >= 4; i++) {
        double least[4] = {INFINITY, INFINITY, INFINITY, INFINITY};
        for (int j = first; j < end; j++)
            insert_sorted(least, 4, vec3_distance(tree_point(tree, i), tree_point(tree, j)));
        sum += least[3];
    }
    return (float)(sum / (end - first));
}

static e3_patch patch_about(const e3_patch_job *job, vec3 center, int count) {
    double least[E3_PATCH_NEIGHBOURS];
    for (int k = 0; k < E3_PATCH_NEIGHBOURS; k++)
        least[k] = E3_LONGEST_REACH;
    for (int j = 0; j < count; j++) {
        double distance = vec3_distance(center, vec3_widen(e3_columns_get(&job->nearby, j)));
        insert_sorted(least, E3_PATCH_NEIGHBOURS, distance > 0 ? distance : INFINITY);
    }
    double reach = e3_max(least[E3_PATCH_NEIGHBOURS - 1], 1e-9);
    double radius = e3_max(E3_RADIUS_PER_REACH * reach, job->least_radius);

    e3_moments moments = {0};
    for (int j = 0; j < count; j++) {
        vec3 offset = vec3_sub(vec3_widen(e3_columns_get(&job->nearby, j)), center);
        e3_moments_add(&moments, offset,
                       e3_square(e3_max(1 - vec3_dot(offset, offset) / (radius * radius), 0)));
    }
    mat3 covariance = e3_moments_covariance(&moments);
    if (job->dimensions == 2) /* an outline is a wall seen from above */
        covariance.row[2].z = radius * radius;
    e3_eigen3 eigen = e3_eigen3_of(covariance);
    float spread[3];
    for (int k = 0; k < 3; k++)
        spread[k] = (float)sqrt(e3_max(eigen.values[k], 0));
    return (e3_patch){vec3_narrow(e3_moments_mean(&moments)),
                      vec3_narrow(eigen.vectors.row[2]),
                      spread[0],
                      spread[1],
                      spread[2],
                      (float)least[0],
                      (float)reach,
                      (float)moments.weight};
}

void e3_leaf_patches_reference(const e3_patch_job *job, int leaf, float range) {
    const e3_kdtree *tree = job->tree, *centers = job->centers;
    vec3f low, high;
    e3_leaf_box(centers, leaf, &low, &high);
    range = range > job->least_radius ? range : job->least_radius;
    int count = 0, leaf_count = e3_leaves_around(job, low, high, range);
    for (int k = 0; k < leaf_count; k++)
        for (int i = tree->leaf_start[job->leaves[k]]; i < tree->leaf_start[job->leaves[k] + 1];
             i++) {
            vec3 point = tree_point(tree, i);
            vec3 inside = {e3_clamp(point.x, low.x, high.x), e3_clamp(point.y, low.y, high.y),
                           e3_clamp(point.z, low.z, high.z)};
            if (vec3_distance(point, inside) < range)
                e3_columns_set(&job->nearby, count++, vec3_narrow(point));
        }
    for (int i = centers->leaf_start[leaf]; i < centers->leaf_start[leaf + 1]; i++)
        job->patches[centers->source[i]] = patch_about(job, tree_point(centers, i), count);
}

typedef struct {
    const e3_patch_job *jobs; /* one for each thread */
    int stride;
    e3_simd simd;
} leaf_loop;

static void fit_leaves(const void *context, int first, int count) {
    const leaf_loop *loop = context;
    const e3_patch_job *job = &loop->jobs[e3_thread_number()];
    /* Along an outline, distance grows with the count and not with its root. */
    float scale = job->dimensions == 2 ? 1.6F * range_per_spacing : range_per_spacing;
    scale *= cbrtf((float)job->centers->count / (float)job->tree->count);
    for (int leaf = first * loop->stride; count--; leaf += loop->stride) {
        float range = scale * E3_KERNEL(loop->simd, e3_leaf_spacing)(job->centers, leaf);
        range = range > 0 && range < widest_range ? range : widest_range;
        E3_KERNEL(loop->simd, e3_leaf_patches)(job, leaf, range);
    }
}

static e3sym_status fit_patches(const e3_kdtree *tree, const e3_kdtree *centers, int dimensions,
                                float least_radius, int stride, e3_patch *patches, e3_task *task) {
    e3_arena mark = task->scratch;
    e3_patch_job *jobs = E3_NEW(&task->scratch, e3_patch_job, task->threads);
    if (!jobs)
        return e3_out_of_memory(task->error);
    for (int thread = 0; thread < task->threads; thread++) {
        int32_t *leaves = E3_NEW(&task->scratch, int32_t, tree->leaf_count + E3_LEAF_SIZE);
        jobs[thread] =
            (e3_patch_job){tree, centers, dimensions, least_radius, leaves, {0}, patches};
        if (!leaves ||
            !e3_columns_new(&jobs[thread].nearby, tree->count + 2 * E3_LEAF_SIZE, &task->scratch))
            return e3_out_of_memory(task->error);
    }
    e3_parallel(fit_leaves, &(leaf_loop){jobs, stride, task->simd},
                e3_block_count(centers->leaf_count, stride), 8, task->threads);
    e3_arena_rewind(&task->scratch, mark);
    return E3SYM_OK;
}

e3sym_status e3_fit_patches(const e3_kdtree *tree, int dimensions, float least_radius,
                            e3_patch *patches, e3_task *task) {
    return fit_patches(tree, tree, dimensions, least_radius, 1, patches, task);
}

e3sym_status e3_fit_some_patches(const e3_kdtree *tree, const e3_kdtree *centers, int dimensions,
                                 float least_radius, e3_patch *patches, e3_task *task) {
    return fit_patches(tree, centers, dimensions, least_radius, 1, patches, task);
}

e3sym_status e3_sample_patches(const e3_kdtree *tree, int dimensions, float least_radius,
                               e3_patch *patches, int *count, e3_task *task) {
    int stride = e3_block_count(tree->leaf_count, 2 * E3_SAMPLED_PATCHES / E3_LEAF_SIZE);
    E3_TRY(fit_patches(tree, tree, dimensions, least_radius, stride, patches, task));
    e3_patch some[E3_SAMPLED_PATCHES];
    *count = 0;
    for (int leaf = 0; leaf < tree->leaf_count; leaf += stride)
        for (int i = tree->leaf_start[leaf]; i < tree->leaf_start[leaf + 1]; i += 2)
            some[(*count)++] = patches[tree->source[i]];
    memcpy(patches, some, sizeof *some * (size_t)*count);
    return E3SYM_OK;
}

float e3_patch_quantile(const e3_patch *patches, int count, float (*property)(const e3_patch *),
                        double share) {
    float values[QUANTILE_PATCHES];
    count = e3_min_int(count, QUANTILE_PATCHES);
    for (int i = 0; i < count; i++)
        values[i] = property(&patches[i]);
    return e3_quantile(values, count, share);
}
