/* Which of the clustered planes are symmetries: the paper's section 3.3. */
#pragma once

#include "propose/e3sym/planes.h"
#include "shape/surface.h"

/* Puts the planes in order, best first, and keeps the best and those others that pass: by their
 * symmetry distance error or, on a partial shape, their inlier ratio. It drops a plane within 30
 * degrees of a better one. Planes are in the cloud's frame, where the paper's unit is `unit`.
 * There are at most E3_MAX_CLUSTERS, each with a count of votes. Returns how many are left. */
int e3_validate_planes(const e3_surface *surface, double unit, const e3sym_options *options,
                       e3_plane *planes, const int *votes, int count);
