/* Checked access to the caller's arrays. */
#pragma once

#include "base/vec3.h"
#include "e3sym.h"

#include <string.h>

/* Copies the caller's struct to a whole one with its stride filled in. It fails on a wrong field,
 * a size past the limits, a triangle's index out of range, or a weight that is negative or NaN. */
e3sym_status e3_shape_read(const e3sym_shape *theirs, e3sym_shape *ours, e3sym_error *error);

/* The rest take a shape from e3_shape_read. */
static inline double e3_shape_coordinate(const e3sym_shape *shape, size_t point, int axis) {
    const char *start = (const char *)shape->points + point * shape->point_stride;
    if (shape->scalar == E3SYM_FLOAT32) {
        float single;
        memcpy(&single, start + (size_t)axis * sizeof single, sizeof single);
        return single;
    }
    double value;
    memcpy(&value, start + (size_t)axis * sizeof value, sizeof value);
    return value;
}

/* The first three coordinates. A 2D point has z = 0. */
static inline vec3 e3_shape_point(const e3sym_shape *shape, size_t point) {
    return (vec3){e3_shape_coordinate(shape, point, 0), e3_shape_coordinate(shape, point, 1),
                  shape->dimensions > 2 ? e3_shape_coordinate(shape, point, 2) : 0};
}

/* The largest weight, or 1 without weights. */
double e3_shape_heaviest(const e3sym_shape *shape);

static inline bool e3_shape_is_finite(const e3sym_shape *shape, size_t point) {
    bool finite = true;
    for (int axis = 0; axis < shape->dimensions; axis++)
        finite &= isfinite(e3_shape_coordinate(shape, point, axis)) != 0;
    return finite;
}

/* Whether a point is finite and not masked out. */
static inline bool e3_shape_uses(const e3sym_shape *shape, size_t point) {
    return e3_shape_is_finite(shape, point) && (!shape->weights || shape->weights[point] > 0);
}
