/* The bounding box, whose diagonal is the paper's unit of length. */
#pragma once

#include "base/vec3.h"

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
