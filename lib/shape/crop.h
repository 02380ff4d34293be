/* The part of a shape that the options' regions keep. */
#pragma once

#include "base/task.h"
#include "base/vec3.h"

/* At most the distance to the edge of what is kept, and positive inside. What is left out counts as
 * wider by `margin`. */
double e3_depth_in_regions(const e3sym_options *options, int dimensions, vec3 point, double margin);

/* Changes a shape from e3_shape_read, and the task's paint, to arrays in the task's scratch. Points
 * keep their numbers. */
e3sym_status e3_crop(e3sym_shape *shape, e3_task *task);
