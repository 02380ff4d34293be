/* Maps that may also scale and shear, as those of scenes and lattices do. */
#pragma once

#include "base/vec3.h"

/* The same fields, but any invertible linear part. */
typedef e3_isometry e3_affine;

/* `second` after `first`. */
static inline e3_affine e3_affine_then(const e3_affine *first, const e3_affine *second) {
    return (e3_affine){mat3_multiply(second->linear, first->linear), e3_move(second, first->shift)};
}

static inline bool mat3_is_identity(mat3 m) {
    bool same = true;
    for (int row = 0; row < 3; row++)
        same &= vec3_distance(m.row[row], mat3_identity().row[row]) == 0;
    return same;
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

static inline e3_affine e3_affine_inverse(const e3_affine *map) {
    mat3 linear = e3_inverse(map->linear);
    return (e3_affine){linear, vec3_scale(mat3_apply(linear, map->shift), -1)};
}
