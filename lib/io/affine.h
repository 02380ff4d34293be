/* The transforms of scenes, where an e3_isometry may also scale and shear. */
#pragma once

#include "base/vec3.h"

static inline e3_isometry e3_after(const e3_isometry *outer, const e3_isometry *inner) {
    return (e3_isometry){mat3_multiply(outer->linear, inner->linear), e3_move(outer, inner->shift)};
}

/* The inverse transposed, times the determinant. */
static inline mat3 e3_cofactors(mat3 m) {
    return (mat3){{vec3_cross(m.row[1], m.row[2]), vec3_cross(m.row[2], m.row[0]),
                   vec3_cross(m.row[0], m.row[1])}};
}

/* A unit normal of a surface that `m` has moved. */
static inline vec3 e3_moved_normal(mat3 m, vec3 normal) {
    return vec3_unit(vec3_scale(mat3_apply(e3_cofactors(m), normal), mat3_determinant(m)));
}

/* Not finite if `m` flattens space. */
static inline mat3 e3_inverse(mat3 m) {
    return mat3_scale(mat3_transposed(e3_cofactors(m)), 1 / mat3_determinant(m));
}
