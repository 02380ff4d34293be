/* The nearest points in a large kd-tree, for queries that follow each other closely. */
#pragma once

#include "index/kdtree.h"

/* The mean sum of a leaf's three sides. */
float e3_kdtree_leaf_width(const e3_kdtree *tree);

/* As e3_kdtree_nearest, which is the reference, for up to 256 queries. */
typedef void e3_kd_packets_fn(const e3_kdtree *tree, float leaf_width, const vec3f *queries,
                              int count, float cap, e3_neighbour *found);
E3_DECLARE_KERNEL(e3_kd_packets_fn, e3_kd_packets);
