/* The body and the symmetry that an operation works with. */
#pragma once

#include "e3sym.h"
#include "group/group.h"
#include "shape/body.h"

/* All in the body's frame. */
typedef struct {
    e3_body body;
    e3_group group;
    e3_isometry main; /* the one isometry that stands for the choice */
    bool closed;      /* false for a matrix that generates no point group; the group is then C1 */
    double tolerance; /* the options', the result's, or 1% */
    double doubt;     /* the chance that the object lacks it; 0 where the caller chose it */
    const e3sym_result *result; /* may be NULL */
} e3_chosen;

/* A trivial group is an error, unless `allow_none`. */
e3sym_status e3_choose(e3_chosen *chosen, const e3sym_shape *shape, const e3sym_symmetry *symmetry,
                       bool allow_none, e3_task *task);

/* For an operation that copies: the choice is a group that is not trivial, and the best one is all
 * that holds, where anything does. */
e3sym_status e3_choose_exact(e3_chosen *chosen, const e3sym_shape *shape,
                             const e3sym_symmetry *symmetry, e3_task *task);

/* Whether detection lists an exception of this kind round a point. */
bool e3_is_excepted(const e3_chosen *chosen, e3sym_exception_kind kind, vec3 point);

/* Fails unless the choice is a group. */
e3sym_status e3_require_closed(const e3_chosen *chosen, e3_task *task);

/* The group itself, or a fine finite part of a continuous one. */
e3_group e3_finite_part(const e3_group *group);

/* Up to `most` elements, spread over the choice, without the identity. Returns how many. */
int e3_chosen_copies(const e3_chosen *chosen, int most, e3_isometry *copies);

static inline bool e3_is_improper(const e3_isometry *move) {
    return mat3_determinant(move->linear) < 0;
}

static inline vec3 e3_move_back(const e3_isometry *move, vec3 point) {
    return mat3_apply_transposed(move->linear, vec3_sub(point, move->shift));
}

/* Whether two elements of one group are the same. */
static inline bool e3_same_turn(mat3 a, mat3 b) {
    return vec3_dot(a.row[0], b.row[0]) + vec3_dot(a.row[1], b.row[1]) +
               vec3_dot(a.row[2], b.row[2]) >
           3 - 1e-6;
}

static inline bool e3_is_involution(const e3_isometry *move) {
    return e3_same_turn(move->linear, mat3_transposed(move->linear));
}
