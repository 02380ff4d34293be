/* Vectors, matrices and isometries of three dimensions. Sums are in double; vec3f is for storage.
 */
#pragma once

#include <math.h>
#include <stdbool.h>

#define E3_PI 3.14159265358979323846

typedef struct {
    double x, y, z;
} vec3;

typedef struct {
    float x, y, z;
} vec3f;

typedef struct {
    vec3 row[3];
} mat3;

/* x -> linear x + shift */
typedef struct {
    mat3 linear;
    vec3 shift;
} e3_isometry;

/* Unlike fmin and fmax these compile to one instruction. They give `b` if either is NaN. */
static inline double e3_min(double a, double b) {
    return a < b ? a : b;
}
static inline double e3_max(double a, double b) {
    return a > b ? a : b;
}
static inline int e3_min_int(int a, int b) {
    return a < b ? a : b;
}
static inline int e3_max_int(int a, int b) {
    return a > b ? a : b;
}
static inline int e3_common_divisor(int a, int b) {
    while (b) {
        int rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

/* Steps of this size round a ring of `count` places meet them all, and every prefix is spread
 * evenly. */
static inline int e3_golden_stride(int count) {
    int stride = (int)(0.618 * count);
    while (e3_common_divisor(stride, count) != 1)
        stride++;
    return stride;
}

static inline double e3_clamp(double x, double low, double high) {
    return e3_min(e3_max(x, low), high);
}
static inline double e3_square(double x) {
    return x * x;
}

static inline vec3 vec3_widen(vec3f a) {
    return (vec3){a.x, a.y, a.z};
}
static inline vec3f vec3_narrow(vec3 a) {
    return (vec3f){(float)a.x, (float)a.y, (float)a.z};
}
static inline vec3 vec3_add(vec3 a, vec3 b) {
    return (vec3){a.x + b.x, a.y + b.y, a.z + b.z};
}
static inline vec3 vec3_sub(vec3 a, vec3 b) {
    return (vec3){a.x - b.x, a.y - b.y, a.z - b.z};
}
static inline vec3 vec3_scale(vec3 a, double s) {
    return (vec3){a.x * s, a.y * s, a.z * s};
}
/* a + s b */
static inline vec3 vec3_step(vec3 a, double s, vec3 b) {
    return vec3_add(a, vec3_scale(b, s));
}
static inline double vec3_dot(vec3 a, vec3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}
static inline double vec3_length(vec3 a) {
    return sqrt(vec3_dot(a, a));
}
static inline double vec3_distance(vec3 a, vec3 b) {
    return vec3_length(vec3_sub(a, b));
}
static inline vec3 vec3_cross(vec3 a, vec3 b) {
    return (vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

/* Coordinate by coordinate, as for the corners of a box. */
static inline vec3 vec3_least(vec3 a, vec3 b) {
    return (vec3){e3_min(a.x, b.x), e3_min(a.y, b.y), e3_min(a.z, b.z)};
}

static inline vec3 vec3_greatest(vec3 a, vec3 b) {
    return (vec3){e3_max(a.x, b.x), e3_max(a.y, b.y), e3_max(a.z, b.z)};
}

/* The zero vector stays zero. */
static inline vec3 vec3_unit(vec3 a) {
    double length = vec3_length(a);
    return length > 0 ? vec3_scale(a, 1 / length) : a;
}

/* The part of `a` at right angles to a unit vector. */
static inline vec3 vec3_across(vec3 a, vec3 unit) {
    return vec3_step(a, -vec3_dot(a, unit), unit);
}

static inline vec3 vec3_any_across(vec3 unit) {
    return vec3_unit(vec3_across(fabs(unit.x) < 0.7 ? (vec3){1, 0, 0} : (vec3){0, 1, 0}, unit));
}

/* One of `count` directions on a Fibonacci spiral over the upper half of the sphere. The indices
 * from -count on carry it over the lower half. */
static inline vec3 e3_spiral_direction(int index, int count) {
    double z = (index + 0.5) / count, ring = sqrt(1 - z * z), angle = index * E3_PI * (3 - sqrt(5));
    return (vec3){ring * cos(angle), ring * sin(angle), z};
}

static inline mat3 mat3_identity(void) {
    return (mat3){{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
}

static inline vec3 mat3_apply(mat3 m, vec3 a) {
    return (vec3){vec3_dot(m.row[0], a), vec3_dot(m.row[1], a), vec3_dot(m.row[2], a)};
}

static inline vec3 mat3_apply_transposed(mat3 m, vec3 a) {
    return vec3_step(vec3_step(vec3_scale(m.row[0], a.x), a.y, m.row[1]), a.z, m.row[2]);
}

static inline mat3 mat3_transposed(mat3 m) {
    return (mat3){{{m.row[0].x, m.row[1].x, m.row[2].x},
                   {m.row[0].y, m.row[1].y, m.row[2].y},
                   {m.row[0].z, m.row[1].z, m.row[2].z}}};
}

static inline mat3 mat3_multiply(mat3 a, mat3 b) {
    return (mat3){{mat3_apply_transposed(b, a.row[0]), mat3_apply_transposed(b, a.row[1]),
                   mat3_apply_transposed(b, a.row[2])}};
}

static inline mat3 mat3_scale(mat3 m, double s) {
    return (mat3){{vec3_scale(m.row[0], s), vec3_scale(m.row[1], s), vec3_scale(m.row[2], s)}};
}

/* m + a b^T */
static inline mat3 mat3_add_outer(mat3 m, vec3 a, vec3 b) {
    return (mat3){
        {vec3_step(m.row[0], a.x, b), vec3_step(m.row[1], a.y, b), vec3_step(m.row[2], a.z, b)}};
}

static inline double mat3_determinant(mat3 m) {
    return vec3_dot(m.row[0], vec3_cross(m.row[1], m.row[2]));
}

static inline mat3 mat3_mirror(vec3 normal) {
    return mat3_add_outer(mat3_identity(), vec3_scale(normal, -2), normal);
}

/* Anticlockwise about a unit axis, by Rodrigues' formula. */
static inline mat3 mat3_rotation(vec3 axis, double angle) {
    double c = cos(angle);
    vec3 s = vec3_scale(axis, sin(angle));
    mat3 turn = {{{c, -s.z, s.y}, {s.z, c, -s.x}, {-s.y, s.x, c}}};
    return mat3_add_outer(turn, vec3_scale(axis, 1 - c), axis);
}

/* A right-handed frame whose rows are its x, y and z axes, with x as near `x_hint` as can be. */
static inline mat3 mat3_frame(vec3 z, vec3 x_hint) {
    z = vec3_unit(z);
    vec3 x = vec3_across(vec3_unit(x_hint), z);
    x = vec3_length(x) > 1e-6 ? vec3_unit(x) : vec3_any_across(z);
    return (mat3){{x, vec3_cross(z, x), z}};
}

static inline vec3 e3_move(const e3_isometry *move, vec3 point) {
    return vec3_add(mat3_apply(move->linear, point), move->shift);
}

static inline e3_isometry e3_isometry_inverse(const e3_isometry *move) {
    return (e3_isometry){mat3_transposed(move->linear),
                         vec3_scale(mat3_apply_transposed(move->linear, move->shift), -1)};
}

static inline e3_isometry e3_isometry_after(e3_isometry second, e3_isometry first) {
    return (e3_isometry){mat3_multiply(second.linear, first.linear), e3_move(&second, first.shift)};
}

/* No point within 1/2 of the origin has images that lie farther apart. */
static inline double e3_isometry_distance(const e3_isometry *a, const e3_isometry *b) {
    double squares = 0;
    for (int row = 0; row < 3; row++)
        squares += e3_square(vec3_distance(a->linear.row[row], b->linear.row[row]));
    return vec3_distance(a->shift, b->shift) + sqrt(squares) / 2;
}

static inline e3_isometry e3_isometry_about(mat3 linear, vec3 fixed_point) {
    return (e3_isometry){linear, vec3_sub(fixed_point, mat3_apply(linear, fixed_point))};
}
