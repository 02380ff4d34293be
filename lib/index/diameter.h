/* The largest distance between two points. */
#pragma once

#include "base/task.h"
#include "base/vec3.h"

/* The points are finite and within about 1e15 of the origin; count >= 1. Of those that could end a
 * diameter, every pair is tried if there are at most `most_ends`, and the answer is exact. A round
 * shape has more: then that many start a local search, which with 128 comes within about 0.1%. */
e3sym_status e3_diameter(const vec3f *points, int count, int most_ends, double *diameter,
                         e3_task *task);
