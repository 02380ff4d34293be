/* The points that the network sees. */
#pragma once

#include "index/kdtree.h"

enum {
    E3_BLOCK = 16 /* the widest vector, in floats */
};

static inline int e3_padded(int count) {
    return (count + E3_BLOCK - 1) / E3_BLOCK * E3_BLOCK;
}

/* In farthest-first order, so that every prefix covers the shape evenly. Coordinates are the
 * paper's: own = (given - center) / unit. They are padded to whole blocks with far points. */
typedef struct {
    int count;
    float *x, *y, *z;
    int32_t *source; /* each sample's index among the given points */
    vec3 center;
    double unit;
} e3_samples;

static inline vec3f e3_sample(const e3_samples *samples, int index) {
    return (vec3f){samples->x[index], samples->y[index], samples->z[index]};
}

static inline vec3 e3_samples_inward(const e3_samples *samples, vec3 given) {
    return vec3_scale(vec3_sub(given, samples->center), 1 / samples->unit);
}

static inline vec3 e3_samples_outward(const e3_samples *samples, vec3 own) {
    return vec3_step(samples->center, samples->unit, own);
}

/* Picks up to `wanted` of `count` >= 1 points, centres them and divides them by `unit`. */
e3sym_status e3_samples_pick(e3_samples *samples, const vec3f *points, int count, int wanted,
                             double unit, e3_task *task);

/* A kd-tree of the samples, in the task's scratch. */
e3sym_status e3_samples_tree(const e3_samples *samples, e3_kdtree *tree, e3_task *task);
