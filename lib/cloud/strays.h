/* Points of a scan that lie on no surface. Each call sets their shares to 0. */
#pragma once

#include "cloud/patches.h"
#include "cloud/surface.h"

/* Those far outside the rest, in a frame whose origin is among the rest. */
void e3_mask_far_points(e3_surface *surface);

/* Those that are isolated or scattered through space. Returns whether it found any. *cluttered is
 * false at first, and carries from a call to the next that there were many. */
bool e3_mask_strays(e3_surface *surface, const e3_patch *patches, bool *cluttered);
