/* The two ways to a surface. Each fills a cloud whose surface is zeroed and whose frame is from
 * e3_frame_guess. `shape` is from e3_shape_read. */
#pragma once

#include "shape/cloud.h"

enum {
    E3_PARALLEL_SAMPLES = 2048 /* fewer are not worth waking a thread for */
};

e3sym_status e3_mesh_prepare(e3sym_cloud *cloud, const e3sym_shape *shape, e3_task *task);
e3sym_status e3_scan_prepare(e3sym_cloud *cloud, const e3sym_shape *shape, e3_task *task);

/* Room for `count` samples, with marks if the shape has any that count. */
e3sym_status e3_surface_reserve(e3sym_cloud *cloud, const e3sym_shape *shape, int count,
                                e3_task *task);

/* Sets the centroid and the principal axes. */
void e3_surface_set_moments(e3_surface *surface, const e3_moments *moments);

/* The moments of the samples, by their shares and marks. */
e3_moments e3_surface_moments(const e3_surface *surface, const e3_task *task);
