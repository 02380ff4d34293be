/* Comparing a moved point set with itself, point to point. */
#pragma once

#include "fit/search.h"

enum {
    E3_LEAST_PROBES = 256
};

/* Where `motion` takes point `index`. */
e3_partner e3_points_partner(const e3_point_set *set, const e3_motion *motion, int index,
                             double cap);

/* How many of `probes` points, at most 48, land within `cap` before the first that does not. */
int e3_points_land_within(const e3_point_set *set, const e3_motion *motion, double cap, int probes);

/* How far the moved points land from their partners. All must land within the need, or for a
 * partial set most of them. An effort below 1 looks at that share of a large set. */
e3_fit e3_points_measure(const e3_search *search, const e3_motion *motion, double effort);

/* The pairs that a fit should use. */
typedef struct {
    int count;
    int from[E3_LEAST_PROBES], to[E3_LEAST_PROBES];
    double weights[E3_LEAST_PROBES];
} e3_pairing;

void e3_points_pair(const e3_search *search, const e3_motion *motion, e3_pairing *pairing);

/* Fits a motion to the pairs that it makes, again and again, with no regard to its kind. */
void e3_points_fit(const e3_search *search, e3_motion *motion);
