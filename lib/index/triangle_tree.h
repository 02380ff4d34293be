/* The exact nearest point of a triangle mesh. */
#pragma once

#include "base/task.h"
#include "base/vec3.h"

enum {
    /* Larger meshes come from scanners, which repeat no triangle, and are not searched for any. */
    E3_MOST_MODELLED_TRIANGLES = 1 << 18
};

typedef struct e3_triangle_tree e3_triangle_tree;

typedef struct {
    vec3f point;
    float squared_distance;
    int32_t index; /* of its triangle, in the array that the tree was built from; -1 for none */
} e3_foot;

/* The tree lives in `arena`, and borrows both arrays. `corners` has three indices a triangle, of
 * vertices that are finite and of about unit size; count >= 1. Triangles may have no area. */
e3sym_status e3_triangle_tree_build(e3_triangle_tree **tree, const vec3f *vertices,
                                    const uint32_t *corners, int count, e3_arena *arena,
                                    e3_task *task);

/* The nearest point within `cap`, for each of `count` queries. A tight cap is much faster. A query
 * stops at the first point within `enough`, which is 0 for the very nearest. Where there is none,
 * the squared distance is that of the cap. Pass 64 or more queries a call, since they are searched
 * together. In a large tree it is several times as fast if each is near the one before. */
void e3_triangle_tree_nearest(const e3_triangle_tree *tree, const vec3f *queries, int count,
                              float cap, float enough, e3_foot *found);

/* The same, among the triangles whose normals are within 60 degrees of each query's unit vector in
 * `facings`. That keeps a query to its own side of a thin wall. */
void e3_triangle_tree_facing(const e3_triangle_tree *tree, const vec3f *queries,
                             const vec3f *facings, int count, float cap, e3_foot *found);

/* The triangles along a curve that fills space, but for some that repeat others. */
const int32_t *e3_triangle_tree_order(const e3_triangle_tree *tree, int *count);
