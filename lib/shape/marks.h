/* Labels and colours on a surface. */
#pragma once

#include "shape/surface.h"

e3_mark e3_mark_of(const e3sym_shape *shape, size_t point, const e3sym_options *options);

/* At the place in a triangle with these barycentric weights. */
e3_mark e3_mark_between(const e3_mark corners[3], const double weights[3]);

bool e3_marks_match(e3_mark a, e3_mark b);

/* A number from 0.2 to 1.8 that is alike for marks that match and usually differs otherwise. As a
 * weight, it lets moments and harmonics see a pattern that the geometry lacks. */
float e3_mark_tint(e3_mark mark);
