/* A discrete set of points, in any dimension, that match point to point. */
#pragma once

#include "base/task.h"

#include <stdbool.h>

typedef struct e3_point_set e3_point_set;

/* Whether a shape without triangles looks like landmarks, atoms or the corners of a polyhedron,
 * and not like samples of a surface. `shape` is from e3_shape_read. */
e3sym_status e3_looks_discrete(const e3sym_shape *shape, bool *discrete, e3_task *task);

/* Fills a zeroed cloud: its points, frame, tolerance and info. */
e3sym_status e3_point_set_prepare(e3sym_cloud *cloud, const e3sym_shape *shape, e3_task *task);
