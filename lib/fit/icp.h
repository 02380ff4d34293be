/* Robust ICP of a shape against itself, for any isometry or for a whole group of them.
 *
 * A symmetry T keeps its kind and angle and changes only its pose: T -> D T D^-1, for a small rigid
 * motion D. So one Gauss-Newton step of six unknowns serves mirrors, rotations, rotoreflections and
 * groups. Matches have Geman-McClure weights, whose scale shrinks with the residuals. */
#pragma once

#include "fit/landing.h"
#include "fit/search.h"

/* The normal equations. Zero is an empty step. */
typedef struct {
    double lhs[6][6], rhs[6];
} e3_pose_step;

/* Asks that `move` take `point` to the plane through `target` with the unit `normal`. Three calls
 * with orthogonal normals ask for the target itself. */
void e3_pose_step_add(e3_pose_step *step, const e3_isometry *move, vec3 point, vec3 target,
                      vec3 normal, double weight);

void e3_pose_step_merge(e3_pose_step *step, const e3_pose_step *other);

/* Moves the group by the best D, and returns about how far its elements moved a point. In 2
 * dimensions D keeps the plane z = 0. */
double e3_pose_step_apply(const e3_pose_step *step, int dimensions, e3_group *group);

/* What some probes ask of a step. */
typedef struct {
    e3_pose_step step;
    double weight, squares; /* the sums of the matches' weights, and of their squared distances */
} e3_pull;

/* Lands a batch of probes and sums their pull in one pass, as a vector kernel can. */
typedef e3_pull e3_pull_fn(const void *shape, const e3_isometry *move, int first, int count,
                           double scale);

/* Of an e3_surface_pair. */
E3_DECLARE_KERNEL(e3_pull_fn, e3_surface_pull);

/* A match whose normals are square to each other loses this much of its weight. */
#define E3_TILT_LOSS 0.7F

/* From this distance on, a match counts for nothing. */
static inline double e3_match_cap(double scale) {
    return e3_min(4 * scale, 0.1);
}

typedef struct {
    const void *shape;
    e3_land_fn *land; /* one of these two is set */
    e3_pull_fn *pull;
    int dimensions;
    int probes, rounds; /* at most E3_MAX_PROBES */
    int witnesses;      /* how many of the group's elements, at most 8, share the probes */
    bool every_probe;   /* each of them takes all the probes, as a handful of points needs */
    double first_scale, least_scale; /* the residual at which a match counts a quarter */
    double settled;                  /* a step this small is the last */
} e3_icp_plan;

/* Moves the group's pose to fit the shape. Its family and order stay. */
void e3_icp(const e3_icp_plan *plan, e3_group *group, int threads);

/* Fits one shape to another, with the plan's `land`: T -> D T, so any part of `move` may change. */
void e3_icp_between(const e3_icp_plan *plan, e3_isometry *move, int threads);

/* The same with up to `probes` of a pair's, from misses of about `from` down to `to`. */
void e3_pair_fit(const e3_surface_pair *pair, e3_isometry *move, int probes, double from,
                 double to);

/* The refine call of a surface's e3_metric. */
void e3_refine_on_surface(const e3_search *search, e3_group *group, double effort);
