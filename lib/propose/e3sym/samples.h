/* The points that the network sees. */
#pragma once

#include "base/vec3.h"
#include "shape/surface.h"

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

/* Up to `wanted` samples of a surface. Their `source` is an index into its own samples. */
e3sym_status e3_samples_of_surface(e3_samples *samples, const e3_surface *surface, int wanted,
                                   e3_task *task);

/* ---- The bounding box, whose diagonal is the paper's unit of length ---- */

typedef struct {
    vec3 low, high;
} e3_box;

static inline e3_box e3_box_empty(void) {
    return (e3_box){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
}

static inline void e3_box_add(e3_box *box, vec3 point) {
    vec3 low = box->low, high = box->high;
    box->low = (vec3){e3_min(low.x, point.x), e3_min(low.y, point.y), e3_min(low.z, point.z)};
    box->high = (vec3){e3_max(high.x, point.x), e3_max(high.y, point.y), e3_max(high.z, point.z)};
}

static inline e3_box e3_box_of(const vec3f *points, int count) {
    e3_box box = e3_box_empty();
    for (int i = 0; i < count; i++)
        e3_box_add(&box, vec3_widen(points[i]));
    return box;
}

static inline vec3 e3_box_center(e3_box box) {
    return vec3_scale(vec3_add(box.low, box.high), 0.5);
}

/* The diagonal, or 1 for a box around one point. */
static inline double e3_box_unit(e3_box box) {
    double diagonal = vec3_distance(box.low, box.high);
    return diagonal > 0 ? diagonal : 1;
}
