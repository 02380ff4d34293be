/* The paper's loss on a plane, and its way back to the pair of points that voted for it. */
#pragma once

#include "propose/e3sym/planes.h"
#include "propose/e3sym/samples.h"

/* Equations 11 and 12, for samples, their tree and a normal of any length. It sets *slope to the
 * derivative by each of the plane's four numbers. */
double e3_chamfer_loss(const e3_samples *samples, const e3_kdtree *tree, e3_plane plane,
                       e3_plane *slope);

/* A loss's derivative by `b`, given that by e3_plane_between(a, b). */
vec3 e3_plane_between_slope(vec3 a, vec3 b, e3_plane slope);
