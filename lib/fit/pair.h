/* Places of one surface that land on another, or on the same one under a motion that is no
 * symmetry of the whole. */
#pragma once

#include "fit/landing.h"

/* A surface whose own samples are followed by visitors, which are its probes. */
typedef struct {
    e3_surface surface;
} e3_surface_pair;

/* With room for E3_MAX_PROBES visitors, and none yet. It lives in `arena`. */
bool e3_pair_new(e3_surface_pair *pair, const e3_surface *onto, e3_arena *arena);

/* A full pair takes no more. */
void e3_pair_add(e3_surface_pair *pair, e3_surfel visitor);

static inline const e3_surfel *e3_pair_visitors(const e3_surface_pair *pair) {
    return pair->surface.surfels + pair->surface.count;
}

/* How far each of the first `count` visitors lands, up to `cap`. */
void e3_pair_land(const e3_surface_pair *pair, const e3_isometry *move, int count, double cap,
                  float *distances);

/* The share of the first `count` visitors that land within `reach` on surface that faces as they
 * do, to 45 degrees. It marks them in `landed`, which may be NULL. */
double e3_pair_share(const e3_surface_pair *pair, const e3_isometry *move, int count, double reach,
                     bool *landed);

/* Fits the move with up to `probes` visitors, from misses of about `from` down to `to`. */
void e3_pair_fit(const e3_surface_pair *pair, e3_isometry *move, int probes, double from,
                 double to);
