#include "base/select.h"
#include "index/kdtree_kernels.h"

#include <string.h>

enum {
    SCRATCH_PER_POINT = 4,
    POINTS_PER_TASK = 2048 /* fewer are built faster than a thread wakes */
};

e3_kdbox e3_kd_bounds_reference(const e3_kdrange *range) {
    e3_kdbox box;
    for (int axis = 0; axis < 3; axis++) {
        float low = INFINITY, high = -INFINITY;
        for (int i = 0; i < range->count; i++) {
            float value = range->axis[axis][i];
            low = value < low ? value : low;
            high = value > high ? value : high;
        }
        box.low[axis] = low;
        box.high[axis] = high;
    }
    return box;
}

void e3_kd_split_reference(const e3_kdrange *range, int axis, int left, float *scratch) {
    size_t count = (size_t)range->count;
    const float *keys = range->axis[axis];
    memcpy(scratch, keys, count * sizeof *keys);
    float pivot = e3_quantile(scratch, range->count, (double)left / (range->count - 1));
    int ties = left;
    for (size_t i = 0; i < count; i++)
        ties -= keys[i] < pivot;

    int32_t *places = (int32_t *)(void *)(scratch + count), next[2] = {left, 0};
    for (size_t i = 0; i < count; i++)
        places[i] = next[keys[i] < pivot || (keys[i] == pivot && ties-- > 0)]++;
    void *columns[] = {range->axis[0], range->axis[1], range->axis[2], range->source};
    for (int column = 0; column < 4; column++) {
        for (size_t i = 0; i < count; i++)
            memcpy(scratch + places[i], (float *)columns[column] + i, sizeof *scratch);
        memcpy(columns[column], scratch, count * sizeof *scratch);
    }
}

static int longest_side(const e3_kdbox *box) {
    float x = box->high[0] - box->low[0], y = box->high[1] - box->low[1];
    float z = box->high[2] - box->low[2];
    return z > x && z > y ? 2 : y > x;
}

static void store_box(e3_kdnode *level, int child, const e3_kdbox *box) {
    for (int axis = 0; axis < 3; axis++) {
        level[child / E3_KD_FAN].low[axis][child % E3_KD_FAN] = box->low[axis];
        level[child / E3_KD_FAN].high[axis][child % E3_KD_FAN] = box->high[axis];
    }
}

/* A child of a node at this level holds 2 to this power points. */
static int child_bits(int level) {
    return E3_KD_FAN_BITS * level + __builtin_ctz(E3_LEAF_SIZE);
}

/* Builds some children of one node at `level`. Each call halves them, so the depth is log2 n. */
static void build_range(const e3_kdtree *tree, int first, int count, int level, float *scratch) {
    e3_kdrange range = {
        {tree->x + first, tree->y + first, tree->z + first}, tree->source + first, count};
    e3_kdbox box = E3_KERNEL(tree->simd, e3_kd_bounds)(&range);
    for (; level >= 0 && count <= 1 << child_bits(level); level--)
        store_box(tree->levels[level], first >> child_bits(level), &box);
    if (level < 0)
        return;
    int children = ((count - 1) >> child_bits(level)) + 1;
    int left = children / 2 << child_bits(level);
    E3_KERNEL(tree->simd, e3_kd_split)(&range, longest_side(&box), left, scratch);
    if (left >= POINTS_PER_TASK) {
#pragma omp task
        build_range(tree, first, left, level, scratch);
        scratch += (size_t)left * SCRATCH_PER_POINT;
    } else {
        build_range(tree, first, left, level, scratch);
    }
    build_range(tree, first + left, count - left, level, scratch);
}

static bool allocate_levels(e3_kdtree *tree, e3_arena *arena) {
    static const e3_kdbox nowhere = {{INFINITY, INFINITY, INFINITY},
                                     {INFINITY, INFINITY, INFINITY}};
    for (int children = tree->leaf_count;; tree->top++) {
        int nodes = (children + E3_KD_FAN - 1) / E3_KD_FAN;
        e3_kdnode *level = tree->levels[tree->top] = E3_NEW(arena, e3_kdnode, nodes);
        if (!level)
            return false;
        for (int child = children; child < nodes * E3_KD_FAN; child++)
            store_box(level, child, &nowhere);
        if (nodes == 1)
            return true;
        children = nodes;
    }
}

static void pad(const e3_kdtree *tree, vec3f point, int32_t source) {
    for (int i = tree->count; i < tree->count + E3_LEAF_SIZE; i++) {
        tree->x[i] = point.x;
        tree->y[i] = point.y;
        tree->z[i] = point.z;
        tree->source[i] = source;
    }
}

static void fill(const e3_kdtree *tree, const vec3f *points, float *scratch, int threads) {
    int count = tree->count, last = count - 1;
    pad(tree, (vec3f){NAN, NAN, NAN}, -1);
#pragma omp parallel num_threads(count >= 2 * POINTS_PER_TASK ? threads : 1)
    {
#pragma omp for schedule(static)
        for (int i = 0; i < count; i++) {
            tree->x[i] = points[i].x;
            tree->y[i] = points[i].y;
            tree->z[i] = points[i].z;
            tree->source[i] = i;
        }
#pragma omp single
        build_range(tree, 0, count, tree->top, scratch);
    }
    pad(tree, points[tree->source[last]], tree->source[last]);
    for (int leaf = 0; leaf <= tree->leaf_count; leaf++)
        tree->leaf_start[leaf] = e3_min_int(leaf * E3_LEAF_SIZE, count);
}

e3sym_status e3_kdtree_build(e3_kdtree *tree, const vec3f *points, int count, e3_arena *arena,
                             e3_task *task) {
    int room = count + E3_LEAF_SIZE;
    *tree = (e3_kdtree){
        .count = count, .leaf_count = e3_whole_leaves(count) / E3_LEAF_SIZE, .simd = task->simd};
    tree->x = E3_NEW(arena, float, room);
    tree->y = E3_NEW(arena, float, room);
    tree->z = E3_NEW(arena, float, room);
    tree->source = E3_NEW(arena, int32_t, room);
    tree->leaf_start = E3_NEW(arena, int32_t, tree->leaf_count + 1);
    if (!tree->x || !tree->y || !tree->z || !tree->source || !tree->leaf_start ||
        !allocate_levels(tree, arena))
        return e3_out_of_memory(task->error);

    e3_arena mark = task->scratch;
    float *scratch = E3_NEW(&task->scratch, float, (size_t)room *SCRATCH_PER_POINT);
    if (!scratch)
        return e3_out_of_memory(task->error);
    fill(tree, points, scratch, task->threads);
    e3_arena_rewind(&task->scratch, mark);
    return E3SYM_OK;
}
