/* The part of a shape that the options' regions keep. */
#pragma once

#include "base/task.h"

/* Changes a shape from e3_shape_read, and the task's paint, to arrays in the task's scratch. Points
 * keep their numbers. */
e3sym_status e3_crop(e3sym_shape *shape, e3_task *task);
