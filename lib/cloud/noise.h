/* How noisy a scan is, and the surface beneath its noise. */
#pragma once

#include "cloud/patches.h"
#include "cloud/surface.h"

/* Whether the points look like a solid, not a surface, at the scale of these patches. */
bool e3_noise_hides_surface(const e3_patch *patches, int count);

/* Takes the patches of the surface's points, and sets its noise. Where the noise hides the surface
 * at the scale of those patches, it moves `smoothed`, a copy of the points, onto the surface, and
 * makes the tree and the patches anew from them. Sets *blur to the radius of that smoothing, or 0.
 */
e3sym_status e3_remove_noise(e3_surface *surface, int dimensions, e3_patch *patches,
                             vec3f *smoothed, double *blur, e3_arena *arena, e3_task *task);
