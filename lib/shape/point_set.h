/* A discrete set of points, in any dimension, that match point to point. */
#pragma once

#include "base/motion.h"
#include "shape/surface.h"

typedef struct {
    int32_t first, count;
} e3_peer_range;

/* What a search reads of a point, kept beside those with the same label. */
typedef struct {
    vec3f shadow;
    float radius;
} e3_peer_key;

/* In the cloud's frame, about the unweighted centroid, which every symmetry leaves in place. The
 * points are distinct, and the farthest from the centroid come first. */
typedef struct e3_point_set {
    int count, dimensions;
    double *coordinates;
    double *radii;
    float *weights;
    e3_mark *marks;
    uint32_t *sources; /* each point's index among the shape's */
    e3_kdtree tree;    /* of their shadows */
    double spacing;    /* the median distance to the nearest other point */

    /* A point's peers are those with its label, itself included. Each range is in order. */
    int32_t *peers;
    e3_peer_key *peer_keys;
    e3_peer_range *peer_ranges;
    double peer_spacing; /* the median distance to the nearest other point that matches */

    /* The principal axes, longest first, and how many of them the points extend along by more than
     * the default tolerance allows. */
    double axes[E3SYM_MAX_DIMENSIONS][E3SYM_MAX_DIMENSIONS];
    double spreads[E3SYM_MAX_DIMENSIONS]; /* the standard deviation along each */
    int rank;
} e3_point_set;

static inline const double *e3_point_at(const e3_point_set *set, int index) {
    return set->coordinates + (ptrdiff_t)index * set->dimensions;
}

/* A place projected on the three longest axes. Shadows are never farther apart than places. */
static inline vec3f e3_point_shadow(const e3_point_set *set, const double *place) {
    int n = set->dimensions;
    return vec3_narrow((vec3){e3_dot(set->axes[0], place, n), e3_dot(set->axes[1], place, n),
                              e3_dot(set->axes[2], place, n)});
}

/* Lists up to `most` of the shape's usable points, leaving out those that repeat the place and the
 * mark of an earlier one. `shape` is from e3_shape_read, here and below. */
e3sym_status e3_distinct_points(const e3sym_shape *shape, int most, uint32_t *indices, int *count,
                                e3_task *task);

/* Whether a shape without triangles looks like landmarks, atoms or the corners of a polyhedron,
 * and not like samples of a surface. */
e3sym_status e3_looks_discrete(const e3sym_shape *shape, bool *discrete, e3_task *task);

/* Fills a zeroed cloud: its points, frame, tolerance and info. */
e3sym_status e3_point_set_prepare(e3sym_cloud *cloud, const e3sym_shape *shape, e3_task *task);

typedef struct {
    int index; /* -1 for none, and the distance is then the cap */
    double distance;
} e3_partner;

/* The point nearest `place`, within `cap`, whose mark matches that of point `like`. */
e3_partner e3_points_nearest(const e3_point_set *set, const double *place, int like, double cap);

/* The same with conditions. */
typedef struct {
    int like;             /* -1 takes any mark */
    int skip;             /* a point to pass over, or -1 */
    const uint8_t *among; /* nonzero for the points that may be taken, or NULL for all */
} e3_point_filter;

e3_partner e3_points_search(const e3_point_set *set, const double *place, e3_point_filter filter,
                            double cap);

/* The place among `range` of the first point that is no farther out than `radius`. */
int e3_peers_within(const e3_point_set *set, e3_peer_range range, double radius);

static inline bool e3_points_are_labelled(const e3_point_set *set) {
    return set->peer_ranges[0].count < set->count;
}

/* In two or three dimensions. */
static inline vec3 e3_point_vec3(const e3_point_set *set, int index) {
    return vec3_load(e3_point_at(set, index), set->dimensions);
}

/* From a point to the nearest one elsewhere, or 1 if there is none. */
double e3_points_gap(const e3_point_set *set, int index);

/* Probe `i` of `count`, spread from the outermost point to the innermost. */
static inline int e3_points_probe(const e3_point_set *set, int i, int count) {
    return (int)((int64_t)i * set->count / count);
}
