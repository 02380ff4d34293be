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
