/* The frame in which a cloud is held, and how it is found. */
#pragma once

#include "base/moments.h"
#include "base/task.h"
#include "base/vec3.h"

/* input = center + diameter * (turn^T own). `turn` acts on the first three coordinates. It lays a
 * 3D surface along its principal axes, longest first; for other shapes it is the identity. */
typedef struct {
    double center[E3SYM_MAX_DIMENSIONS];
    double diameter;
    mat3 turn;
} e3_frame;

static inline vec3 e3_frame_inward(const e3_frame *frame, vec3 input) {
    vec3 center = {frame->center[0], frame->center[1], frame->center[2]};
    return mat3_apply(frame->turn, vec3_scale(vec3_sub(input, center), 1 / frame->diameter));
}

static inline vec3 e3_frame_outward(const e3_frame *frame, vec3 own) {
    vec3 center = {frame->center[0], frame->center[1], frame->center[2]};
    return vec3_step(center, frame->diameter, mat3_apply_transposed(frame->turn, own));
}

/* A first frame, in which floats keep the shape's detail whatever its size and place, and whatever
 * stray points it has. It fails if no two usable points differ. `shape` is from e3_shape_read. */
e3sym_status e3_frame_guess(const e3sym_shape *shape, e3_frame *frame, e3sym_error *error);

/* Whether a point of the first frame is near enough for its squares to fit in a float. */
static inline bool e3_frame_reaches(vec3 own) {
    return vec3_dot(own, own) < 1e30;
}

/* Moves from `frame`, which holds the points, to the one with their centroid, principal axes and
 * diameter. `change` is that step alone, for e3_frame_apply. */
e3sym_status e3_frame_settle(e3_frame *frame, const vec3f *points, int count,
                             const e3_moments *moments, int dimensions, e3_frame *change,
                             e3_task *task);
void e3_frame_apply(const e3_frame *change, vec3f *points, int count, const e3_task *task);
