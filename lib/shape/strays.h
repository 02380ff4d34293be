/* Points of a scan that lie on no surface. Each call sets their shares to 0. */
#pragma once

#include "shape/patches.h"
#include "shape/surface.h"

/* Those far outside the rest, in a frame whose origin is among the rest. */
void e3_mask_far_points(e3_surface *surface);

/* Those that are isolated or scattered through space. Returns whether it found any, and sets
 * *cluttered if they were scattered. */
bool e3_mask_strays(e3_surface *surface, const e3_patch *patches, bool *cluttered);

/* Clutter next to a surface cannot be told from it for sure. This masks all that might be, which
 * does no harm if they stay in the tree and are only left out of the probes. */
void e3_mask_suspects(e3_surface *surface, const e3_patch *patches);
