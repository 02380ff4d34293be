/* Whether an isometry carries a whole surface onto itself. */
#pragma once

#include "fit/search.h"
#include "fit/teeth.h"

/* The fit of the worst of some moves, as for an e3_metric. `teeth` may be NULL. */
e3_fit e3_verify_surface(const e3_search *search, const e3_teeth *teeth, const e3_isometry *moves,
                         int count, double effort);

/* The tolerance at which normals that differ by an angle with this sine agree. */
double e3_tolerance_for_tilt(double sine);

/* Over all the probes, or until it reaches `enough`. */
double e3_sum_squared_misses(const e3_search *search, const e3_isometry *move, double enough);
