/* Which side of a scan is its outside. */
#pragma once

#include "index/kdtree.h"

/* Gives each of the tree's points, in the order that it was built from, the outward sign of its
 * normal. The outside of an open sheet is its convex side. */
e3sym_status e3_orient_normals(const e3_kdtree *tree, vec3f *normals, e3_task *task);
