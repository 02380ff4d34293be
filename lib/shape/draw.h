/* Which of a scan's points stand for it. */
#pragma once

#include "shape/cloud.h"

/* Fills the surface's points, sources and marks with usable points, without repeats, in random
 * order, in the cloud's first frame, and sets its shares to their weights. Counts the points in
 * cloud->info. */
e3sym_status e3_draw_samples(e3sym_cloud *cloud, const e3sym_shape *shape, e3_task *task);

/* Removes the samples whose share is 0. */
void e3_drop_samples(e3_surface *surface);
