/* Comparing a moved point set with itself, point to point. */
#pragma once

#include "detect/search.h"

enum {
    E3_LEAST_PROBES = 256
};

typedef struct {
    int index; /* -1 for none, and the distance is then the cap */
    double distance;
} e3_partner;

/* The point nearest `place`, within `cap`, whose mark matches that of point `like`. */
e3_partner e3_points_nearest(const e3_point_set *set, const double *place, int like, double cap);

/* Where `motion` takes point `index`. */
e3_partner e3_points_partner(const e3_point_set *set, const e3_motion *motion, int index,
                             double cap);

/* From a point to the nearest one elsewhere, or 1 if there is none. */
double e3_points_gap(const e3_point_set *set, int index);

/* Probe `i` of `count`, spread from the outermost point to the innermost. */
static inline int e3_points_probe(const e3_point_set *set, int i, int count) {
    return (int)((int64_t)i * set->count / count);
}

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
