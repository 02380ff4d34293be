/* The surface of a mesh that can be seen from outside. */
#pragma once

#include "shape/body.h"

/* The pixels of depth pictures from all round, as points in the body's frame, so that each piece of
 * surface counts by how much of a view it fills. They live in the task's scratch, and are in an
 * order in which every prefix is a fair sample. */
e3sym_status e3_visible_points(const e3_body *body, vec3f **points, int *count, e3_task *task);
