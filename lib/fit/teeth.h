/* Teeth, flutes or a knurl on a shape that is otherwise round, or on a piece of one.
 *
 * They can be too fine for the tolerance to see, and too fine for a scan's normals: a gear of 47
 * teeth fits order 48 to 0.05%. Their harmonic still shows over the whole ring, so an isometry must
 * keep its phase. The facets of a round mesh are too shallow to count. */
#pragma once

#include "fit/harmonics.h"

typedef struct e3_teeth e3_teeth;

/* Sets *teeth, which lives in the task's scratch, to NULL where the spectrum shows none.
 * `tolerance` is the cloud's default. */
e3sym_status e3_find_teeth(const e3_surface *surface, const e3_spectrum *spectrum, double tolerance,
                           e3_teeth **teeth, e3_task *task);

int e3_teeth_count(const e3_teeth *teeth);

/* The tolerance that `move` needs for the teeth alone: 0 if it keeps them in step. */
double e3_teeth_need(const e3_teeth *teeth, const e3_isometry *move);

/* Where a mirror through the axis, or a half turn across it, would keep them best. */
typedef struct {
    vec3 direction; /* from the axis, and left in place; in the middle of a piece's arc */
    bool straight;  /* every ring agrees on it, as those of slanted teeth do not */
} e3_spoke;

/* That of a mirror, or with `flipped` of a half turn. */
e3_spoke e3_teeth_spoke(const e3_teeth *teeth, bool flipped);
