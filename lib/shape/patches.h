/* The local shape of a scan: a plane fitted about each of its points. */
#pragma once

#include "index/farthest.h"
#include "index/kdtree.h"

enum {
    E3_PATCH_NEIGHBOURS = 8
};

/* Of samples that fell at random on a sheet. */
#define E3_SPACING_PER_REACH 0.62F

/* Neighbours count with the weight (1 - d^2 / R^2)^2, out to the patch's radius R. */
typedef struct {
    vec3f shift; /* from the point to the patch's mean */
    vec3f normal;
    float length, width, thickness; /* standard deviations along its principal axes */
    float gap;                      /* to the nearest other point */
    float reach;                    /* to the E3_PATCH_NEIGHBOURS-th nearest other point */
    float weight;                   /* the sum of the weights */
} e3_patch;

/* One patch for each of the tree's points, in the order that it was built from. A patch has
 * `least_radius`, or more where its neighbours are farther. */
e3sym_status e3_fit_patches(const e3_kdtree *tree, int dimensions, float least_radius,
                            e3_patch *patches, e3_task *task);

/* The same for only some of the tree's points, which have a tree of their own. */
e3sym_status e3_fit_some_patches(const e3_kdtree *tree, const e3_kdtree *centers, int dimensions,
                                 float least_radius, e3_patch *patches, e3_task *task);

enum {
    E3_SAMPLED_PATCHES = 512
};

/* A fair sample of those patches, at a tenth of the cost. It spends `patches`, and sets *count. */
e3sym_status e3_sample_patches(const e3_kdtree *tree, int dimensions, float least_radius,
                               e3_patch *patches, int *count, e3_task *task);

/* A quantile of some property of the patches, from the first few hundred. */
float e3_patch_quantile(const e3_patch *patches, int count, float (*property)(const e3_patch *),
                        double share);

static inline float e3_patch_reach(const e3_patch *patch) {
    return patch->reach;
}

static inline float e3_patch_thickness(const e3_patch *patch) {
    return patch->thickness;
}

typedef struct {
    const e3_kdtree *tree, *centers; /* leaves are those of the centres */
    int dimensions;
    float least_radius;
    int32_t *leaves;   /* scratch, for e3_kdtree_leaves_in_box */
    e3_columns nearby; /* scratch, with room for every point and two leaves more */
    e3_patch *patches;
} e3_patch_job;

/* The patches of one leaf's points, from the points within `range` of the leaf's box, or within
 * the least radius if that is more. */
typedef void e3_leaf_patches_fn(const e3_patch_job *job, int leaf, float range);
E3_DECLARE_KERNEL(e3_leaf_patches_fn, e3_leaf_patches);

/* The mean distance from a leaf's points to their third nearest in it, or 0 if it has too few. */
typedef float e3_leaf_spacing_fn(const e3_kdtree *tree, int leaf);
E3_DECLARE_KERNEL(e3_leaf_spacing_fn, e3_leaf_spacing);

/* For both versions of the kernel. */
#define E3_RADIUS_PER_REACH 1.4F
#define E3_LONGEST_REACH 1.0F

static inline void e3_leaf_box(const e3_kdtree *tree, int leaf, vec3f *low, vec3f *high) {
    int first = tree->leaf_start[leaf];
    vec3f a = {tree->x[first], tree->y[first], tree->z[first]}, b = a;
    for (int i = first + 1; i < tree->leaf_start[leaf + 1]; i++) {
        float x = tree->x[i], y = tree->y[i], z = tree->z[i];
        a = (vec3f){x < a.x ? x : a.x, y < a.y ? y : a.y, z < a.z ? z : a.z};
        b = (vec3f){x > b.x ? x : b.x, y > b.y ? y : b.y, z > b.z ? z : b.z};
    }
    *low = a;
    *high = b;
}

static inline int e3_leaves_around(const e3_patch_job *job, vec3f low, vec3f high, float range) {
    return e3_kdtree_leaves_in_box(job->tree, (vec3f){low.x - range, low.y - range, low.z - range},
                                   (vec3f){high.x + range, high.y + range, high.z + range},
                                   job->leaves);
}
