/* Comparing a moved point set with itself, point to point. */
#pragma once

#include "fit/search.h"

enum {
    E3_MANY_POINTS = 16384 /* past this, a set that a sample refutes is not measured whole */
};

/* Where `motion` takes point `index`. */
e3_partner e3_points_partner(const e3_point_set *set, const e3_motion *motion, int index,
                             double cap);

/* How many of `probes` points, at most 48, land within `cap` before the first that does not. */
int e3_points_land_within(const e3_point_set *set, const e3_motion *motion, double cap, int probes);

/* How far the moved points land from their partners. All must land within the need, or for a
 * partial set most of them. An effort below 1 looks at a sample of a large set. */
e3_fit e3_points_measure(const e3_search *search, const e3_motion *motion, double effort);

/* Fits a motion to the pairs that it makes, again and again, with no regard to its kind. */
void e3_points_fit(const e3_search *search, e3_motion *motion);

/* ---- Two and three dimensions ---- */

/* Every point must land, or every point of a sample. */
extern const e3_metric e3_point_metric, e3_point_sample_metric;

/* By nearest points alone. The metrics go on to pair landmarks one to one. */
void e3_refine_on_points(const e3_search *search, e3_group *group, double effort);

void e3_points_motion(const e3_point_set *set, const e3_isometry *move, e3_motion *motion);
e3_partner e3_points_moved_partner(const e3_point_set *set, const e3_isometry *move, int index,
                                   double cap);

/* ---- One set on another, or on itself under a motion that is no symmetry of the whole ---- */

typedef struct {
    const e3_point_set *from, *onto;
    double ratio; /* of their diameters; a move works at the scale of `onto` */
    /* For each point, one of `onto` with its label, or -1. NULL where the sets are one. */
    const int32_t *likes;
} e3_set_pair;

static inline e3_set_pair e3_set_on_itself(const e3_point_set *set) {
    return (e3_set_pair){set, set, 1, NULL};
}

static inline vec3 e3_set_pair_point(const e3_set_pair *pair, int index) {
    return vec3_scale(e3_point_vec3(pair->from, index), pair->ratio);
}

static inline int e3_set_pair_like(const e3_set_pair *pair, int index) {
    return pair->likes ? pair->likes[index] : index;
}

e3_partner e3_set_pair_land(const e3_set_pair *pair, const e3_isometry *move, int index,
                            double cap);

/* Fits the move, from misses of about `from` down to `to`, with these points or, if that is NULL,
 * with up to `count` probes. */
void e3_set_pair_fit(const e3_set_pair *pair, const int32_t *points, int count, e3_isometry *move,
                     double from, double to);
