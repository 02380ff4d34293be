/* A packed R-tree (Kamel and Faloutsos, 1993), which is quick to build: one sort and one copy. Its
 * leaves and nodes end where the curve leaves a cell, and are about two thirds full. */
#include "base/parallel.h"
#include "index/triangle_tree_kernels.h"
#include "index/triangle_tree_order.h"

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

static box fill_leaf(e3_triangle_leaf *leaf, const e3_triangles *mesh, const e3_keyed *order,
                     int count) {
    box b = empty_box;
    for (int i = 0; i < E3_FAN; i++) {
        int32_t triangle = order[e3_min_int(i, count - 1)].index;
        leaf->triangle[i] = triangle;
        for (int k = 0; k < 3; k++) {
            vec3f vertex = mesh->vertices[mesh->corners[3 * (size_t)triangle + k]];
            float xyz[3] = {vertex.x, vertex.y, vertex.z};
            for (int axis = 0; axis < 3; axis++) {
                leaf->corner[k][axis][i] = xyz[axis];
                grow(&b, axis, xyz[axis], xyz[axis]);
            }
        }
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
    e3_triangle_tree *tree;
    e3_triangles mesh;
    e3_keyed *order;
    runs leaves;
} builder;

static void fill_node(const builder *b, int level, int number) {
    e3_triangle_tree *tree = b->tree;
    const int32_t *firsts = tree->firsts[level], *starts = b->leaves.firsts;
    for (int i = 0, child = firsts[number]; i < E3_FAN; i++, child++) {
        box bounds = empty_box;
        if (child < firsts[number + 1] && level > 0)
            bounds = box_of_node(&tree->nodes[level - 1][child]);
        else if (child < firsts[number + 1])
            bounds = fill_leaf(&tree->leaves[child], &b->mesh, b->order + starts[child],
                               starts[child + 1] - starts[child]);
        set_child(&tree->nodes[level][number], i, bounds);
    }
}

typedef struct {
    builder *builder;
    int level;
} level_job;

static void fill_nodes(const void *context, int first, int count) {
    const level_job *job = context;
    for (int number = first; number < first + count; number++)
        fill_node(job->builder, job->level, number);
}

static bool build(builder *b, e3_arena *arena, e3_arena *scratch, int threads) {
    e3_triangle_tree *tree = b->tree;
    if (!(b->order = E3_NEW(scratch, e3_keyed, 2 * (size_t)b->mesh.count)))
        return false;
    int count = e3_order_triangles(&b->mesh, threads, b->order);
    int32_t *seams = (int32_t *)(b->order + count); /* in the half that the sort is done with */
    for (int i = 0; i < count; i++)
        seams[i] = (int32_t)b->order[i].key;
    runs nodes = b->leaves = cut_into_runs(seams, count, false, scratch);
    if (!nodes.firsts || !(tree->leaves = E3_NEW(arena, e3_triangle_leaf, nodes.count)))
        return false;
    for (int level = 0; level == 0 || nodes.count > 1; tree->top_level = level++) {
        bool out_of_levels = nodes.count > pow(E3_FAN, E3_MOST_TREE_LEVELS - 1 - level);
        nodes = cut_into_runs(seams, nodes.count, out_of_levels, arena);
        tree->firsts[level] = nodes.firsts;
        if (!nodes.firsts || !(tree->nodes[level] = E3_NEW(arena, e3_triangle_node, nodes.count)))
            return false;
        e3_parallel(fill_nodes, &(level_job){b, level}, nodes.count, 16,
                    level == 0 && count >= E3_PARALLEL_TRIANGLES ? threads : 1);
    }
    return true;
}

e3sym_status e3_triangle_tree_build(e3_triangle_tree **tree, const vec3f *vertices,
                                    const uint32_t *corners, int count, e3_arena *arena,
                                    e3_task *task) {
    if (!(*tree = E3_NEW(arena, e3_triangle_tree, 1)))
        return e3_out_of_memory(task->error);
    (*tree)->simd = task->simd;
    e3_arena scratch = {0}; /* not the task's, which `arena` may be */
    bool built = build(&(builder){.tree = *tree, .mesh = {vertices, corners, count}}, arena,
                       &scratch, task->threads);
    e3_arena_free(&scratch);
    return built ? E3SYM_OK : e3_out_of_memory(task->error);
}

void e3_triangle_tree_nearest(const e3_triangle_tree *tree, const vec3f *queries, int count,
                              float cap, float enough, e3_foot *found) {
    enough = (float)e3_max(enough, rounding);
    E3_KERNEL(tree->simd, e3_triangle_search)(tree, queries, NULL, count, cap, enough, found);
}

void e3_triangle_tree_facing(const e3_triangle_tree *tree, const vec3f *queries,
                             const vec3f *facings, int count, float cap, e3_foot *found) {
    E3_KERNEL(tree->simd, e3_triangle_search)(tree, queries, facings, count, cap, rounding, found);
}
