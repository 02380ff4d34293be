/* A packed R-tree (Kamel and Faloutsos, 1993), which is quick to build: one sort and one copy. */
#include "index/triangle_tree_kernels.h"

enum {
    CLASS_BITS = 2,
    PARALLEL_COUNT = 50000
};

typedef struct {
    float low[3], high[3];
} box;

static const box empty_box = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};

static inline void grow(box *b, int axis, float low, float high) {
    b->low[axis] = low < b->low[axis] ? low : b->low[axis];
    b->high[axis] = high > b->high[axis] ? high : b->high[axis];
}

static inline box triangle_box(const vec3f *vertices, const uint32_t *corners) {
    box b = empty_box;
    for (int k = 0; k < 3; k++) {
        vec3f v = vertices[corners[k]];
        grow(&b, 0, v.x, v.x);
        grow(&b, 1, v.y, v.y);
        grow(&b, 2, v.z, v.z);
    }
    return b;
}

static inline uint32_t spread_bits(uint32_t x) {
    x = (x | x << 16) & 0x030000ff;
    x = (x | x << 8) & 0x0300f00f;
    x = (x | x << 4) & 0x030c30c3;
    return (x | x << 2) & 0x09249249;
}

static inline uint32_t key_of(box b, int bits) {
    uint32_t code = 0;
    double size = 0;
    for (int axis = 0; axis < 3; axis++) {
        double place = e3_clamp((b.low[axis] + b.high[axis]) * 0.25 + 0.5, 0, 0.9999);
        code |= spread_bits((uint32_t)(place * (1 << bits))) << axis;
        size = e3_max(size, b.high[axis] - b.low[axis]);
    }
    return (uint32_t)((size > 0.03) + (size > 0.1) + (size > 0.3)) << 3 * bits | code;
}

static void set_child(e3_triangle_node *nodes, int child, box b) {
    for (int axis = 0; axis < 3; axis++) {
        nodes[child / E3_FAN].low[axis][child % E3_FAN] = b.low[axis];
        nodes[child / E3_FAN].high[axis][child % E3_FAN] = b.high[axis];
    }
}

static box fill_leaf(e3_triangle_leaf *leaf, const vec3f *vertices, const uint32_t *corners,
                     const e3_keyed *sorted, int count) {
    box b = empty_box;
    for (int i = 0; i < E3_FAN; i++) {
        leaf->triangle[i] = sorted[e3_min_int(i, count - 1)].index;
        for (int k = 0; k < 3; k++) {
            vec3f v = vertices[corners[3 * (size_t)leaf->triangle[i] + k]];
            float xyz[3] = {v.x, v.y, v.z};
            for (int axis = 0; axis < 3; axis++) {
                leaf->corner[k][axis][i] = xyz[axis];
                grow(&b, axis, xyz[axis], xyz[axis]);
            }
        }
    }
    return b;
}

static int groups_of(int count) {
    return (count - 1) / E3_FAN + 1;
}

static bool allocate_levels(e3_triangle_tree *tree, int children, e3_arena *arena) {
    for (int level = 0;; level++, children = groups_of(children)) {
        tree->nodes[level] = E3_NEW(arena, e3_triangle_node, groups_of(children));
        if (!tree->nodes[level])
            return false;
        for (int absent = children; absent % E3_FAN; absent++)
            set_child(tree->nodes[level], absent, empty_box);
        tree->top_level = level;
        if (children <= E3_FAN)
            return true;
    }
}

static void fill_upper_levels(e3_triangle_tree *tree, int children) {
    for (int level = 1; level <= tree->top_level; level++) {
        children = groups_of(children);
        for (int child = 0; child < children; child++) {
            const e3_triangle_node *node = &tree->nodes[level - 1][child];
            box b = empty_box;
            for (int i = 0; i < E3_FAN; i++)
                for (int axis = 0; axis < 3; axis++)
                    grow(&b, axis, node->low[axis][i], node->high[axis][i]);
            set_child(tree->nodes[level], child, b);
        }
    }
}

e3sym_status e3_triangle_tree_build(e3_triangle_tree **tree, const vec3f *vertices,
                                    const uint32_t *corners, int count, e3_arena *arena,
                                    e3_task *task) {
    int leaves = groups_of(count), bits = 10;
    e3_triangle_tree *made = E3_NEW(arena, e3_triangle_tree, 1);
    if (!made)
        return e3_out_of_memory(task->error);
    *made = (e3_triangle_tree){E3_NEW(arena, e3_triangle_leaf, leaves), .simd = task->simd};
    if (!made->leaves || !allocate_levels(made, leaves, arena))
        return e3_out_of_memory(task->error);
    e3_arena mark = task->scratch;
    e3_keyed *items = E3_NEW(&task->scratch, e3_keyed, 2 * (size_t)count);
    if (!items)
        return e3_out_of_memory(task->error);
#pragma omp parallel for num_threads(task->threads) if (count >= PARALLEL_COUNT)
    for (int i = 0; i < count; i++)
        items[i] = (e3_keyed){key_of(triangle_box(vertices, corners + 3 * (size_t)i), bits), i};
    const e3_keyed *sorted = e3_radix_sort(items, items + count, count, 3 * bits + CLASS_BITS);
#pragma omp parallel for num_threads(task->threads) if (count >= PARALLEL_COUNT)
    for (int leaf = 0; leaf < leaves; leaf++)
        set_child(made->nodes[0], leaf,
                  fill_leaf(&made->leaves[leaf], vertices, corners, sorted + leaf * E3_FAN,
                            count - leaf * E3_FAN));
    fill_upper_levels(made, leaves);
    e3_arena_rewind(&task->scratch, mark);
    *tree = made;
    return E3SYM_OK;
}

void e3_triangle_tree_nearest(const e3_triangle_tree *tree, const vec3f *queries, int count,
                              float cap, float enough, e3_foot *found) {
    E3_KERNEL(tree->simd, e3_triangle_search)(tree, queries, count, cap, enough, found);
}
