/* The layout of a triangle tree, and the kernels that search it.
 *
 * The triangles are sorted along a space-filling curve and cut into leaves. The children of a
 * node are neighbours in the level below. */
#pragma once

#include "index/triangle_tree.h"
#include "index/triangle_tree_order.h"

enum {
    E3_FAN = 16,             /* the triangles of a leaf, and the children of a node */
    E3_MOST_TREE_LEVELS = 9, /* enough for 2^31 triangles */
};

/* A leaf's triangles, each in its own plane: the longest edge runs from the origin along x, and the
 * apex is above it. Where a triangle has no height or no length, that axis is zero. A leaf that is
 * not full goes on with the next one's triangles. */
typedef struct {
    float origin[3][E3_FAN], x[3][E3_FAN], y[3][E3_FAN];
    float base[E3_FAN], apex[E3_FAN], height[E3_FAN];
    float left[E3_FAN], right[E3_FAN]; /* 1 over the squared lengths of the other two edges */
} e3_triangle_leaf;

/* The boxes of the children. One that is absent is empty: from infinity to minus infinity. */
typedef struct {
    float low[3][E3_FAN], high[3][E3_FAN];
} e3_triangle_node;

struct e3_triangle_tree {
    e3_triangles mesh;
    int count;                /* without repeats */
    int32_t *order, *starts;  /* leaf i has the triangles from order[starts[i]] up to the next's */
    e3_triangle_leaf *leaves; /* NULL in a large tree, which would wait longer for the memory */
    float leaf_width;         /* the mean sum of a leaf's three sides */
    e3_triangle_node *nodes[E3_MOST_TREE_LEVELS]; /* by level, from just above the leaves */
    int32_t *firsts[E3_MOST_TREE_LEVELS];         /* the number of each node's first child */
    int top_level;
};

/* Fills tree->leaves[number]. The plain search reads the mesh itself, and has none. */
typedef void e3_flatten_kernel(const e3_triangle_tree *tree, int number);
E3_DECLARE_KERNEL(e3_flatten_kernel, e3_flatten);

/* `facings` may be NULL. */
typedef void e3_triangle_search_kernel(const e3_triangle_tree *tree, const vec3f *queries,
                                       const vec3f *facings, int count, float cap, float enough,
                                       e3_foot *found);
E3_DECLARE_KERNEL(e3_triangle_search_kernel, e3_triangle_search);
