/* A packed R-tree (Kamel and Faloutsos, 1993), which is quick to build: one sort and one copy. Its
 * leaves and nodes end where the curve leaves a cell, and are about two thirds full. */
#include "base/parallel.h"
#include "index/triangle_tree_kernels.h"

enum {
    MOST_COPIED_TRIANGLES = 1 << 16
};

/* A search stops at a point this near, since rounding hides any that is nearer. */
static const float rounding = 1e-7F;

typedef struct {
    float low[3], high[3];
} box;

static const box empty_box = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};

static inline void grow(box *b, int axis, float low, float high) {
    b->low[axis] = low < b->low[axis] ? low : b->low[axis];
    b->high[axis] = high > b->high[axis] ? high : b->high[axis];
}

static void set_child(e3_triangle_node *node, int child, box b) {
    for (int axis = 0; axis < 3; axis++) {
        node->low[axis][child] = b.low[axis];
        node->high[axis][child] = b.high[axis];
    }
}

static box box_of_node(const e3_triangle_node *node) {
    box b = empty_box;
    for (int i = 0; i < E3_FAN; i++)
        for (int axis = 0; axis < 3; axis++)
            grow(&b, axis, node->low[axis][i], node->high[axis][i]);
    return b;
}

void e3_flatten_reference(const e3_triangle_tree *tree, int number) {
    (void)tree, (void)number;
}

static box box_of_leaf(const e3_triangle_tree *tree, int number) {
    box b = empty_box;
    for (int i = tree->starts[number]; i < tree->starts[number + 1]; i++) {
        const uint32_t *c = tree->mesh.corners + 3 * (size_t)tree->order[i];
        vec3f p = tree->mesh.vertices[c[0]], q = tree->mesh.vertices[c[1]],
              r = tree->mesh.vertices[c[2]];
        grow(&b, 0, lesser(p.x, lesser(q.x, r.x)), greater(p.x, greater(q.x, r.x)));
        grow(&b, 1, lesser(p.y, lesser(q.y, r.y)), greater(p.y, greater(q.y, r.y)));
        grow(&b, 2, lesser(p.z, lesser(q.z, r.z)), greater(p.z, greater(q.z, r.z)));
    }
    return b;
}

/* Run i is from firsts[i] up to firsts[i + 1], and has at most E3_FAN items. */
typedef struct {
    int32_t *firsts;
    int count;
} runs;

/* The place of the widest of the next E3_FAN seams, and of equal ones the last. */
static inline int widest_seam(const int32_t *seams) {
    int best = 0;
    for (int i = 0; i < E3_FAN; i++)
        best = e3_max_int(best, seams[i] * E3_FAN + i);
    return best % E3_FAN;
}

/* A run across a wide seam would have a large box, which most searches would open. `seams` has the
 * one before each item, and is left with the one before each run. */
static runs cut_into_runs(int32_t *seams, int count, bool full, e3_arena *arena) {
    runs cut = {E3_NEW(arena, int32_t, count + 1), 0};
    if (!cut.firsts)
        return cut;
    for (int first = 0; first < count; cut.count++) {
        cut.firsts[cut.count] = first;
        seams[cut.count] = seams[first];
        first += full || count - first <= E3_FAN ? E3_FAN : 1 + widest_seam(seams + first + 1);
    }
    cut.firsts[cut.count] = count;
    return cut;
}

typedef struct {
    const e3_triangle_tree *tree;
    int level;
} level_job;

static void fill_nodes(const void *context, int first, int count) {
    const e3_triangle_tree *tree = ((const level_job *)context)->tree;
    int level = ((const level_job *)context)->level;
    const int32_t *firsts = tree->firsts[level];
    if (level == 0) /* these loads miss the cache, and no branch of a leaf's may hold them up */
        for (int i = tree->starts[firsts[first]]; i < tree->starts[firsts[first + count]]; i++)
            __builtin_prefetch(tree->mesh.corners + 3 * (size_t)tree->order[i]);
    for (int number = first; number < first + count; number++)
        for (int i = 0, child = firsts[number]; i < E3_FAN; i++, child++) {
            bool present = child < firsts[number + 1];
            if (present && level == 0 && tree->leaves)
                E3_KERNEL(tree->mesh.simd, e3_flatten)(tree, child);
            set_child(&tree->nodes[level][number], i,
                      !present    ? empty_box
                      : level > 0 ? box_of_node(&tree->nodes[level - 1][child])
                                  : box_of_leaf(tree, child));
        }
}

/* Of a sample of the leaves. */
static float mean_leaf_width(const e3_triangle_tree *tree, int nodes) {
    float sum = 0, count = 0;
    for (int number = 0; number < nodes; number += nodes / 256 + 1, count++)
        for (int axis = 0; axis < 3; axis++)
            sum += tree->nodes[0][number].high[axis][0] - tree->nodes[0][number].low[axis][0];
    return sum / count;
}

/* Whether the usual triangle is over ten times as long as it is high. The boxes of such triangles
 * overlap, so a search opens many leaves, and shares few of them with the next. */
static bool is_slender(const e3_triangles *mesh) {
    int votes = 0;
    for (int i = 0; i < mesh->count; i += mesh->count / 256 + 1) {
        vec3 a = vec3_widen(e3_corner_at(mesh, i, 0));
        vec3 u = vec3_sub(vec3_widen(e3_corner_at(mesh, i, 1)), a),
             v = vec3_sub(vec3_widen(e3_corner_at(mesh, i, 2)), a);
        votes +=
            e3_max(vec3_dot(u, u), vec3_dot(v, v)) > 10 * vec3_length(vec3_cross(u, v)) ? 1 : -1;
    }
    return votes > 0;
}

static bool build(e3_triangle_tree *tree, e3_arena *arena, e3_arena *scratch, int threads) {
    e3_keyed *sorted = E3_NEW(scratch, e3_keyed, 2 * (size_t)tree->mesh.count);
    if (!sorted || !(tree->order = E3_NEW(arena, int32_t, tree->mesh.count + E3_FAN)))
        return false;
    int count = tree->count = e3_order_triangles(&tree->mesh, threads, sorted);
    int32_t *seams = (int32_t *)(sorted + count); /* in the half that the sort is done with */
    for (int i = 0; i < count; i++) {
        seams[i] = (int32_t)sorted[i].key;
        tree->order[i] = sorted[i].index;
    }
    for (int i = count; i < count + E3_FAN; i++)
        tree->order[i] = tree->order[count - 1];
    runs nodes = cut_into_runs(seams, count, false, arena);
    if (!(tree->starts = nodes.firsts) ||
        ((count <= MOST_COPIED_TRIANGLES || is_slender(&tree->mesh)) &&
         !(tree->leaves = E3_NEW(arena, e3_triangle_leaf, nodes.count))))
        return false;
    for (int level = 0; level == 0 || nodes.count > 1; tree->top_level = level++) {
        bool out_of_levels = nodes.count > pow(E3_FAN, E3_MOST_TREE_LEVELS - 1 - level);
        nodes = cut_into_runs(seams, nodes.count, out_of_levels, arena);
        tree->firsts[level] = nodes.firsts;
        if (!nodes.firsts || !(tree->nodes[level] = E3_NEW(arena, e3_triangle_node, nodes.count)))
            return false;
        e3_parallel(fill_nodes, &(level_job){tree, level}, nodes.count, 16,
                    level == 0 && count >= E3_PARALLEL_TRIANGLES ? threads : 1);
        if (level == 0)
            tree->leaf_width = mean_leaf_width(tree, nodes.count);
    }
    return true;
}

e3sym_status e3_triangle_tree_build(e3_triangle_tree **tree, const vec3f *vertices,
                                    const uint32_t *corners, int count, e3_arena *arena,
                                    e3_task *task) {
    if (!(*tree = E3_NEW(arena, e3_triangle_tree, 1)))
        return e3_out_of_memory(task->error);
    **tree = (e3_triangle_tree){.mesh = {vertices, corners, count, task->simd}};
    e3_arena scratch = {0}; /* not the task's, which `arena` may be */
    bool built = build(*tree, arena, &scratch, task->threads);
    e3_arena_free(&scratch);
    return built ? E3SYM_OK : e3_out_of_memory(task->error);
}

void e3_triangle_tree_nearest(const e3_triangle_tree *tree, const vec3f *queries, int count,
                              float cap, float enough, e3_foot *found) {
    enough = (float)e3_max(enough, rounding);
    E3_KERNEL(tree->mesh.simd, e3_triangle_search)(tree, queries, NULL, count, cap, enough, found);
}

void e3_triangle_tree_facing(const e3_triangle_tree *tree, const vec3f *queries,
                             const vec3f *facings, int count, float cap, e3_foot *found) {
    E3_KERNEL(tree->mesh.simd, e3_triangle_search)
    (tree, queries, facings, count, cap, rounding, found);
}

const int32_t *e3_triangle_tree_order(const e3_triangle_tree *tree, int *count) {
    *count = tree->count;
    return tree->order;
}
