/* A shape prepared for detection.
 *
 * Every stage works in the cloud's frame, where the shape has a diameter of 1 and its centroid at
 * about the origin. Only the result goes back to the input's coordinates. */
#pragma once

#include "cloud/surface.h"
#include "points/point_set.h"

/* input = center + diameter * (turn^T own). `turn` acts on the first three coordinates. It lays a
 * 3D surface along its principal axes, longest first; for other shapes it is the identity. */
typedef struct {
    double center[E3SYM_MAX_DIMENSIONS];
    double diameter;
    mat3 turn;
} e3_frame;

struct e3sym_cloud {
    e3_arena arena;
    e3sym_cloud_info info;
    e3_frame frame;
    double tolerance;    /* the default, measured from the cloud */
    e3_surface *surface; /* exactly one of these two is set */
    e3_point_set *points;
};

static inline vec3 e3_frame_inward(const e3_frame *frame, vec3 input) {
    vec3 center = {frame->center[0], frame->center[1], frame->center[2]};
    return mat3_apply(frame->turn, vec3_scale(vec3_sub(input, center), 1 / frame->diameter));
}

static inline vec3 e3_frame_outward(const e3_frame *frame, vec3 own) {
    vec3 center = {frame->center[0], frame->center[1], frame->center[2]};
    return vec3_step(center, frame->diameter, mat3_apply_transposed(frame->turn, own));
}
