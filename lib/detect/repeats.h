/* Patterns as they are found: among the faces of a mesh, in a scan, and in a point set. */
#pragma once

#include "base/array.h"
#include "shape/cloud.h"
#include "shape/faces.h"

enum {
    E3_MOST_REPEATS = 1024, /* in one ring or row of a surface */
    E3_MOST_PATTERNS_FOUND = 256
};

#define E3_LEAST_PATTERN_SHARE 5e-4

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

/* The pattern that `next` is now part of, to which the caller adds its members; or NULL. The list
 * has room for E3_MOST_PATTERNS_FOUND. */
e3_repeat *e3_merge_repeat(e3_repeats *found, const e3_repeat *next);

/* Merges its patterns into `found`. It passes over a face whose first triangle is `taken`. */
e3sym_status e3_find_repeated_faces(const e3_mesh *mesh, const e3_faces *all, const uint8_t *taken,
                                    e3_repeats *found, e3_task *task);

/* Each appends to `found`, in the task's scratch. The members are the scan's samples, or the set's
 * points, and the share is left at 0. */
e3sym_status e3_find_scanned_repeats(const e3_surface *scan, e3_repeats *found, e3_task *task);
e3sym_status e3_find_subunits(const e3_point_set *set, e3_repeats *found, e3_task *task);
