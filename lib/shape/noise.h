/* How noisy a scan is, and the surface beneath its noise. */
#pragma once

#include "shape/patches.h"
#include "shape/surface.h"

/* Takes the patches of the surface's points, and sets its noise. Where that is large, it moves
 * `points`, a copy of them, onto the surface, makes the tree and the patches anew from those, and
 * sets *smoothed. It may then keep fewer samples. */
e3sym_status e3_remove_noise(e3_surface *surface, int dimensions, e3_patch *patches, vec3f *points,
                             bool *smoothed, e3_arena *arena, e3_task *task);
