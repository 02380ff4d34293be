/* Detection in one call. `options` may be NULL, and a failure ends the program. */
#pragma once

#include "samples/solid.h"

e3sym_options default_options(void);

e3sym_cloud *cloud_of(const e3_solid *solid, const e3sym_options *options);
e3sym_result *detect_shape(const e3sym_shape *shape, const e3sym_options *options);
e3sym_result *detect_solid(const e3_solid *solid, const e3sym_options *options);

/* Whether a plane is one of the solid's true mirrors. `slack` is in radians, and also a share of
 * the solid's diagonal. */
bool is_true_mirror(const e3_solid *solid, const e3sym_plane *plane, double slack);
