/* A kd-tree of 3D points, with flat nodes and bucket leaves that are scanned with SIMD.
 *
 * Each split is across the longest side, at a count that fills the leaves. A node stands for four
 * levels of splits and holds the tight boxes of its 16 children, so one vector tests them all. */
#pragma once

#include "base/task.h"
#include "base/vec3.h"

enum {
    E3_LEAF_SIZE = 16,
    E3_KD_MAX_LEVELS = 7
};

typedef struct e3_kdnode e3_kdnode;

/* The points are copied into leaf order. Leaf i holds those from leaf_start[i] up to
 * leaf_start[i + 1]: E3_LEAF_SIZE of them, but for the last leaf. Leaves that are near in number
 * are near in space. Each array repeats its last entry E3_LEAF_SIZE times past its end. */
typedef struct {
    int count, leaf_count;
    float *x, *y, *z;
    int32_t *source; /* each point's index in the array that the tree was built from */
    int32_t *leaf_start;
    int top; /* the level of the root; the leaves' parents are level 0 */
    e3_kdnode *levels[E3_KD_MAX_LEVELS]; /* node i has the children from 16 i on */
    e3_simd simd;
} e3_kdtree;

typedef struct {
    int32_t index; /* in the array that the tree was built from, or -1 for none */
    float squared_distance;
} e3_neighbour;

/* The tree lives in `arena`. The points are finite, and count >= 1. */
e3sym_status e3_kdtree_build(e3_kdtree *tree, const vec3f *points, int count, e3_arena *arena,
                             e3_task *task);

/* The nearest point within `cap`, for each of `count` queries. A tight cap is much faster, and so
 * are many queries in one call. Where there is none, the squared distance is that of the cap. */
void e3_kdtree_nearest(const e3_kdtree *tree, const vec3f *queries, int count, float cap,
                       e3_neighbour *found);

/* Up to k points within `cap`, nearest first. Returns how many. */
int e3_kdtree_k_nearest(const e3_kdtree *tree, vec3f query, int k, float cap, e3_neighbour *found);

/* The points within `radius`, in leaf order. `found` has room for all the tree's points and
 * E3_LEAF_SIZE more. Returns how many. */
int e3_kdtree_within(const e3_kdtree *tree, vec3f query, float radius, e3_neighbour *found);

/* The leaves that may hold a point inside a box, in order. `leaves` has room for them all, and
 * E3_LEAF_SIZE more. */
int e3_kdtree_leaves_in_box(const e3_kdtree *tree, vec3f low, vec3f high, int32_t *leaves);
