/* Planes as the paper writes them, and the plane that a pair of points votes for. */
#pragma once

#include "base/vec3.h"

/* normal . x + offset = 0, with a unit normal */
typedef struct {
    vec3 normal;
    double offset;
} e3_plane;

/* Equation 8. The points differ. */
static inline e3_plane e3_plane_between(vec3 a, vec3 b) {
    vec3 normal = vec3_unit(vec3_sub(a, b));
    return (e3_plane){normal, -vec3_dot(normal, vec3_add(a, b)) / 2};
}

static inline double e3_plane_dot(e3_plane a, e3_plane b) {
    return vec3_dot(a.normal, b.normal) + a.offset * b.offset;
}

/* Equation 9: the lesser of |a - b| and |a + b|. */
static inline double e3_plane_distance(e3_plane a, e3_plane b) {
    return sqrt(e3_max(e3_plane_dot(a, a) + e3_plane_dot(b, b) - 2 * fabs(e3_plane_dot(a, b)), 0));
}

static inline double e3_plane_height(e3_plane plane, vec3 point) {
    return vec3_dot(plane.normal, point) + plane.offset;
}

/* Equation 12. */
static inline vec3 e3_plane_reflect(e3_plane plane, vec3 point) {
    return vec3_step(point, -2 * e3_plane_height(plane, point), plane.normal);
}

/* Section 3.3 keeps only the better of two planes within 30 degrees. */
static inline bool e3_plane_is_near_any(e3_plane plane, const e3_plane *others, int count) {
    for (int i = 0; i < count; i++)
        if (fabs(vec3_dot(plane.normal, others[i].normal)) >= cos(E3_PI / 6))
            return true;
    return false;
}
