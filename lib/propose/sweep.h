/* Trying one kind of symmetry in every direction, through the centroid. */
#pragma once

#include "propose/screen.h"

/* Each appends up to `most` polished guesses, from the deepest lows. `kind` is a cyclic group or
 * Cinfv; its pose is ignored. */

/* Directions at right angles to `axis`, through `center`. */
void e3_sweep_ring(const e3_search *search, const e3_field *field, e3_group kind, vec3 axis,
                   vec3 center, int most, e3_candidates *candidates);

/* All directions. */
void e3_sweep_sphere(const e3_search *search, const e3_field *field, e3_group kind, int most,
                     e3_candidates *candidates);
