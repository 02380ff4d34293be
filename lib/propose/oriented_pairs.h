/* Rough motions from one surface to another that need not have the same moments, as a scan that
 * lacks a side has not. */
#pragma once

#include "shape/surface.h"

typedef void e3_take_motion_fn(void *context, const e3_isometry *move);

/* Gives `take` each motion, of either hand, that takes some pair of `from` to a like pair of
 * `onto`. The first few hundred of each are used, and must be a fair sample. */
void e3_match_oriented_pairs(const e3_surfel *from, int count, const e3_surface *onto,
                             e3_take_motion_fn *take, void *context);
