/* The kd-tree's nodes and inner loops. */
#pragma once

#include "index/kdtree.h"

enum {
    E3_KD_FAN_BITS = 4,
    E3_KD_FAN = 1 << E3_KD_FAN_BITS
};

/* The box of a child that does not exist is at infinity. */
struct e3_kdnode {
    float low[3][E3_KD_FAN], high[3][E3_KD_FAN];
};

typedef struct {
    float low[3], high[3];
} e3_kdbox;

/* Points under construction. NaN pads them to whole leaves. */
typedef struct {
    float *axis[3];
    int32_t *source;
    int count;
} e3_kdrange;

static inline int e3_whole_leaves(int count) {
    return (count + E3_LEAF_SIZE - 1) / E3_LEAF_SIZE * E3_LEAF_SIZE;
}

/* Puts a neighbour in its place in a sorted list of at most k, and returns the new length. A full
 * list drops its last. */
static inline int e3_neighbours_insert(e3_neighbour *list, int length, int k, e3_neighbour added) {
    int at = length < k ? length++ : k - 1;
    for (; at > 0 && list[at - 1].squared_distance > added.squared_distance; at--)
        list[at] = list[at - 1];
    list[at] = added;
    return length;
}

typedef e3_kdbox e3_kd_bounds_fn(const e3_kdrange *range);

/* Moves the `left` points that are lowest along an axis to the front, and keeps the order within
 * each side. `left` is whole leaves and below the count; `scratch` has 4 floats a padded point. */
typedef void e3_kd_split_fn(const e3_kdrange *range, int axis, int left, float *scratch);

/* Each search finds squared distances below `bound`. Where there is none, nearest gives index -1.
 */
typedef void e3_kd_nearest_fn(const e3_kdtree *tree, const vec3f *queries, int count, float bound,
                              e3_neighbour *found);
typedef int e3_kd_k_nearest_fn(const e3_kdtree *tree, vec3f query, int k, float bound,
                               e3_neighbour *found);
typedef int e3_kd_within_fn(const e3_kdtree *tree, vec3f query, float bound, e3_neighbour *found);
typedef int e3_kd_leaves_fn(const e3_kdtree *tree, const e3_kdbox *box, int32_t *leaves);

E3_DECLARE_KERNEL(e3_kd_bounds_fn, e3_kd_bounds);
E3_DECLARE_KERNEL(e3_kd_split_fn, e3_kd_split);
E3_DECLARE_KERNEL(e3_kd_nearest_fn, e3_kd_nearest);
E3_DECLARE_KERNEL(e3_kd_k_nearest_fn, e3_kd_k_nearest);
E3_DECLARE_KERNEL(e3_kd_within_fn, e3_kd_within);
E3_DECLARE_KERNEL(e3_kd_leaves_fn, e3_kd_leaves);
