/* Isometries of any dimension. */
#pragma once

#include "base/vec3.h"
#include "e3sym.h"

/* x -> linear (x - center) + center + slip. A symmetry has no slip, and leaves its centre in place.
 * Only the first `dimensions` rows and columns are used. */
typedef struct {
    int dimensions;
    double linear[E3SYM_MAX_DIMENSIONS][E3SYM_MAX_DIMENSIONS];
    double center[E3SYM_MAX_DIMENSIONS], slip[E3SYM_MAX_DIMENSIONS];
} e3_motion;

static inline double e3_dot(const double *a, const double *b, int count) {
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

static inline double e3_squared_distance(const double *a, const double *b, int count) {
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += e3_square(a[i] - b[i]);
    return sum;
}

/* Takes from `a` its parts along `count` orthonormal vectors, scales what is left to unit length,
 * and returns the length that it had. */
double e3_orthonormalize(double *a, int dimensions, double (*basis)[E3SYM_MAX_DIMENSIONS],
                         int count);

/* Between a vec3 and the first three of `dimensions` numbers. */
static inline vec3 vec3_load(const double *from, int dimensions) {
    return (vec3){from[0], from[1], dimensions > 2 ? from[2] : 0};
}

static inline void vec3_store(vec3 a, int dimensions, double *to) {
    to[0] = a.x;
    to[1] = a.y;
    if (dimensions > 2)
        to[2] = a.z;
}

/* About the origin. */
void e3_motion_identity(e3_motion *motion, int dimensions);

/* To and from the types of three dimensions, for a motion of two or three. */
void e3_motion_set(e3_motion *motion, int dimensions, mat3 linear, vec3 center);
e3_isometry e3_motion_isometry(const e3_motion *motion);

/* The mirror with this unit normal through `point`. */
void e3_motion_mirror(e3_motion *motion, int dimensions, const double *normal, const double *point);

void e3_motion_apply(const e3_motion *motion, const double *point, double *moved);

/* The linear part of `b`, then that of `a`, about the centre of `a`. The product is neither of the
 * two. */
void e3_motion_multiply(const e3_motion *a, const e3_motion *b, e3_motion *product);

double e3_motion_determinant(const e3_motion *motion);

/* The least power that is the identity, for a motion whose angles are right to `slack` radians, or
 * 0 if there is none up to twice E3SYM_MAX_ORDER. */
int e3_motion_order(const e3_motion *motion, double slack);

/* The kind of the motion, by its determinant and trace, to within `slack` radians. `direction`
 * receives a mirror's unit normal or, in three dimensions, the axis; otherwise zeros. */
e3sym_operation e3_motion_classify(const e3_motion *motion, double slack, double *direction);

/* The angle of a rotation, from 0 to pi, and the unit axis about which that is anticlockwise. */
double e3_rotation_angle(mat3 rotation, vec3 *axis);
