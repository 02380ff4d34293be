/* The motion that slides a surface along itself best. Its velocity w cross p + v is square to every
 * normal n, so the normal lines lie in a linear complex (Pottmann and Randrup, "Rotational and
 * helical surface approximation for reverse engineering", 1998). */
#pragma once

#include "base/eigen3.h"
#include "base/motion.h"
#include "base/solve.h"

#include <string.h>

/* Weighted sums of m m^T, m n^T and n n^T, where m = p cross n. */
typedef struct {
    mat3 moments, mixed, normals;
} e3_normal_lines;

static inline void e3_normal_lines_add(e3_normal_lines *lines, vec3 point, vec3 normal,
                                       double weight) {
    vec3 moment = vec3_cross(point, normal);
    lines->moments = mat3_add_outer(lines->moments, vec3_scale(moment, weight), moment);
    lines->mixed = mat3_add_outer(lines->mixed, vec3_scale(moment, weight), normal);
    lines->normals = mat3_add_outer(lines->normals, vec3_scale(normal, weight), normal);
}

/* Its axis runs along `turn`, through turn cross shift. */
typedef struct {
    vec3 turn, shift; /* w, of unit length, and v */
} e3_linear_complex;

/* The least sum of (w . m + v . n)^2 + damping v . v. Eliminating v leaves a 3 x 3 eigenproblem. */
static inline e3_linear_complex e3_fit_linear_complex(e3_normal_lines lines, double damping) {
    mat3 solved; /* v = -solved^T w */
    for (int k = 0; k < 3; k++) {
        double lhs[9], rhs[3];
        memcpy(lhs, &lines.normals, sizeof lhs);
        lhs[0] += damping, lhs[4] += damping, lhs[8] += damping;
        vec3_store(lines.mixed.row[k], 3, rhs);
        e3_solve_definite(3, lhs, rhs);
        solved.row[k] = vec3_load(rhs, 3);
        lines.moments.row[k] =
            vec3_sub(lines.moments.row[k], mat3_apply(lines.mixed, solved.row[k]));
    }
    vec3 turn = e3_eigen3_of(lines.moments).vectors.row[2];
    return (e3_linear_complex){turn, vec3_scale(mat3_apply_transposed(solved, turn), -1)};
}
