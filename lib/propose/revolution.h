/* The axis of a piece of a surface of revolution. An axis here is a Cinfv group. */
#pragma once

#include "fit/partial.h"

enum {
    E3_VOTED_AXES = 3
};

/* A flat surface turns about z alone. */
static inline int e3_axis_direction_count(const e3_partial *partial) {
    return partial->dimensions == 2 ? 1 : partial->direction_count;
}

static inline vec3 e3_axis_direction(const e3_partial *partial, int index) {
    return partial->dimensions == 2 ? (vec3){0, 0, 1} : partial->directions[index];
}

typedef struct {
    e3_group axis;
    double thickness;   /* the geometric mean of the profile's standard deviations */
    double uncertainty; /* the standard deviation of the axis's direction, in radians */
} e3_profile_fit;

/* Takes up to `steps` Gauss-Newton steps from a rough axis, on the surface's first `count` samples.
 */
e3sym_status e3_fit_profile(const e3_partial *partial, const e3_group *axis, int count, int steps,
                            e3_profile_fit *fit, e3_task *task);

/* Fits the most promising of its own rough axes and the given ones, at most E3_VOTED_AXES. Where
 * the surface is nowhere near round, fit->axis is trivial. */
e3sym_status e3_fit_round(const e3_partial *partial, const e3_group *voted, int voted_count,
                          e3_profile_fit *fit, e3_task *task);

/* Whether a sphere explains a round surface as well as its axis does. If so, sets *ball to Kh. */
bool e3_fit_ball(const e3_partial *partial, const e3_profile_fit *fit, e3_group *ball);

/* A glance, in microseconds, at whether a surface turns into itself about some line. With
 * `as_piece`, it must also lack much of the way round. */
bool e3_looks_round(const e3_surface *surface, bool as_piece);
