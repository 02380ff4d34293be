/* Generated pictures and volumes whose symmetry is known. e3sym_raster_free frees each. */
#pragma once

#include "group/group.h"
#include "shape/grid.h"

/* Zeros. A depth of 1 makes a picture. */
e3sym_raster *blank_raster(int width, int height, int depth, int channels, e3sym_value_type type);

/* Adds to one channel some Gaussian spots within `radius` of the group's centre, and their images,
 * in world coordinates. Each has a deviation of about `size`, and a height of up to `height`. */
void add_spots(e3sym_raster *raster, int channel, const e3_group *group, int count, double radius,
               double size, double height, uint64_t seed);
void add_raster_noise(e3sym_raster *raster, double mean, double deviation, uint64_t seed);

/* Cn or Dn of the plane, with a mirror's normal at `angle`. */
e3_group plane_group(int order, bool mirrored, double angle, double x, double y);

/* `options` may be NULL. A failure ends the program. */
e3sym_result *detect_raster(const e3sym_raster *raster, const e3sym_options *options);
