/* Patterns where there are no faces to repeat: in a scan, and in a point set. */
#pragma once

#include "base/array.h"
#include "shape/cloud.h"

enum {
    E3_MOST_REPEATS = 1024 /* in one ring or row of a surface */
};

/* As e3sym_pattern, in the cloud's frame. */
typedef struct {
    e3sym_pattern_kind kind;
    vec3 direction, point;
    int count;
    double step; /* negative for a left-hand screw */
    double twist, radius, share;
    E3_ARRAY(int32_t) members;
    bool of_faces; /* its members are a mesh's faces */
} e3_repeat;

typedef E3_ARRAY(e3_repeat) e3_repeats;

static inline e3_isometry e3_screw_motion(vec3 direction, vec3 point, double angle,
                                          double advance) {
    e3_isometry move = e3_isometry_about(mat3_rotation(direction, angle), point);
    move.shift = vec3_step(move.shift, advance, direction);
    return move;
}

/* The point nearest the origin on the axis of a motion that turns by `angle` about `direction`. */
static inline vec3 e3_screw_point(const e3_isometry *move, vec3 direction, double angle) {
    vec3 across = vec3_across(move->shift, direction);
    return vec3_scale(vec3_step(across, 1 / tan(angle / 2), vec3_cross(direction, across)), 0.5);
}

/* The ring or the row that has its repeats at these places, in order. */
e3_repeat e3_repeat_through(const vec3 *places, int count, bool ring);

/* Each appends to `found`, in the task's scratch. The members are the scan's samples, or the set's
 * points, and the share is left at 0. */
e3sym_status e3_find_scanned_repeats(const e3_surface *scan, e3_repeats *found, e3_task *task);
e3sym_status e3_find_subunits(const e3_point_set *set, e3_repeats *found, e3_task *task);
