/* Points of a scan that lie on no surface. Each call sets their shares to 0. */
#pragma once

#include "cloud/patches.h"
#include "cloud/surface.h"

/* Those far outside the rest, in a frame whose origin is among the rest. */
e3sym_status e3_mask_far_points(e3_surface *surface, e3_task *task);

/* Those that are scattered through space. It masks none, and sets *any to false, unless they are
 * enough to matter. `cluttered` says that an earlier call found some. */
e3sym_status e3_mask_strays(e3_surface *surface, const e3_patch *patches, bool cluttered, bool *any,
                            e3_task *task);

/* A quantile of some property of the patches, from the first few hundred. */
float e3_patch_quantile(const e3_patch *patches, int count, float (*property)(const e3_patch *),
                        double share);
float e3_patch_reach(const e3_patch *patch);
float e3_patch_thickness(const e3_patch *patch);
