#include "index/kdtree_kernels.h"

typedef struct {
    const e3_kdtree *tree;
    float query[3], bound;
    int k, count; /* a k of 0 keeps every point, unsorted */
    e3_neighbour *found;
} search;

static void scan_leaf(search *s, int leaf) {
    const e3_kdtree *tree = s->tree;
    for (int i = tree->leaf_start[leaf]; i < tree->leaf_start[leaf + 1]; i++) {
        float x = s->query[0] - tree->x[i], y = s->query[1] - tree->y[i];
        float z = s->query[2] - tree->z[i];
        e3_neighbour point = {tree->source[i], x * x + y * y + z * z};
        if (!(point.squared_distance < s->bound))
            continue;
        if (s->k == 0) {
            s->found[s->count++] = point;
            continue;
        }
        s->count = e3_neighbours_insert(s->found, s->count, s->k, point);
        if (s->count == s->k)
            s->bound = s->found[s->k - 1].squared_distance;
    }
}

static void descend(search *s, int level, int index) {
    if (level < 0) {
        scan_leaf(s, index);
        return;
    }
    const e3_kdnode *node = &s->tree->levels[level][index];
    float distances[E3_KD_FAN] = {0};
    for (int axis = 0; axis < 3; axis++)
        for (int child = 0; child < E3_KD_FAN; child++) {
            float at = s->query[axis], low = node->low[axis][child], high = node->high[axis][child];
            float inside = at > low ? at : low;
            float gap = at - (inside < high ? inside : high);
            distances[child] += gap * gap;
        }
    for (;;) {
        /* The nearest child goes first when that can tighten the bound. */
        int next = -1;
        for (int child = 0; child < E3_KD_FAN; child++)
            if (distances[child] < s->bound &&
                (next < 0 || (s->k > 0 && distances[child] < distances[next])))
                next = child;
        if (next < 0)
            return;
        distances[next] = INFINITY;
        descend(s, level - 1, index * E3_KD_FAN + next);
    }
}

int e3_kd_k_nearest_reference(const e3_kdtree *tree, vec3f query, int k, float bound,
                              e3_neighbour *found) {
    search s = {tree, {query.x, query.y, query.z}, bound, k, 0, found};
    descend(&s, tree->top, 0);
    return s.count;
}

void e3_kd_nearest_reference(const e3_kdtree *tree, const vec3f *queries, int count, float bound,
                             e3_neighbour *found) {
    for (int i = 0; i < count; i++) {
        found[i] = (e3_neighbour){-1, bound};
        e3_kd_k_nearest_reference(tree, queries[i], 1, bound, &found[i]);
    }
}

int e3_kd_within_reference(const e3_kdtree *tree, vec3f query, float bound, e3_neighbour *found) {
    return e3_kd_k_nearest_reference(tree, query, 0, bound, found);
}

static int32_t *collect_leaves(const e3_kdtree *tree, const e3_kdbox *box, int level, int index,
                               int32_t *end) {
    if (level < 0) {
        *end = index;
        return end + 1;
    }
    const e3_kdnode *node = &tree->levels[level][index];
    for (int child = 0; child < E3_KD_FAN; child++) {
        bool meets = node->low[0][child] < INFINITY;
        for (int axis = 0; axis < 3; axis++)
            meets &= node->low[axis][child] <= box->high[axis] &&
                     node->high[axis][child] >= box->low[axis];
        if (meets)
            end = collect_leaves(tree, box, level - 1, index * E3_KD_FAN + child, end);
    }
    return end;
}

int e3_kd_leaves_reference(const e3_kdtree *tree, const e3_kdbox *box, int32_t *leaves) {
    return (int)(collect_leaves(tree, box, tree->top, 0, leaves) - leaves);
}

/* A point exactly at the cap is within it. */
static float bound_of(float cap) {
    return nextafterf(cap * cap, INFINITY);
}

void e3_kdtree_nearest(const e3_kdtree *tree, const vec3f *queries, int count, float cap,
                       e3_neighbour *found) {
    E3_KERNEL(tree->simd, e3_kd_nearest)(tree, queries, count, bound_of(cap), found);
    for (int i = 0; i < count; i++)
        found[i].squared_distance = found[i].index < 0 ? cap * cap : found[i].squared_distance;
}

int e3_kdtree_k_nearest(const e3_kdtree *tree, vec3f query, int k, float cap, e3_neighbour *found) {
    return k < 1 ? 0 : E3_KERNEL(tree->simd, e3_kd_k_nearest)(tree, query, k, bound_of(cap), found);
}

int e3_kdtree_within(const e3_kdtree *tree, vec3f query, float radius, e3_neighbour *found) {
    return E3_KERNEL(tree->simd, e3_kd_within)(tree, query, bound_of(radius), found);
}

int e3_kdtree_leaves_in_box(const e3_kdtree *tree, vec3f low, vec3f high, int32_t *leaves) {
    e3_kdbox box = {{low.x, low.y, low.z}, {high.x, high.y, high.z}};
    return E3_KERNEL(tree->simd, e3_kd_leaves)(tree, &box, leaves);
}
