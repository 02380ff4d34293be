/* A packed R-tree (Kamel and Faloutsos, 1993), which is quick to build: one sort and one copy. */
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

static void set_child(e3_triangle_node *nodes, int child, box b) {
    for (int axis = 0; axis < 3; axis++) {
        nodes[child / E3_FAN].low[axis][child % E3_FAN] = b.low[axis];
        nodes[child / E3_FAN].high[axis][child % E3_FAN] = b.high[axis];
    }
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

static e3_triangle_tree *allocate_tree(int leaves, e3_arena *arena) {
    e3_triangle_tree *tree = E3_NEW(arena, e3_triangle_tree, 1);
    if (!tree)
        return NULL;
    tree->leaves = E3_NEW(arena, e3_triangle_leaf, leaves);
    return tree->leaves && allocate_levels(tree, leaves, arena) ? tree : NULL;
}

e3sym_status e3_triangle_tree_build(e3_triangle_tree **tree, const vec3f *vertices,
                                    const uint32_t *corners, int count, e3_arena *arena,
                                    e3_task *task) {
    e3_triangles mesh = {vertices, corners, count};
    e3_arena scratch = {0}; /* not the task's, which `arena` may be */
    e3_keyed *order = E3_NEW(&scratch, e3_keyed, 2 * (size_t)count);
    if (!order)
        return e3_out_of_memory(task->error);
    int kept = e3_order_triangles(&mesh, task->threads, order), leaves = groups_of(kept);
    e3_triangle_tree *made = allocate_tree(leaves, arena);
    if (made) {
#pragma omp parallel for num_threads(task->threads) if (kept >= E3_PARALLEL_TRIANGLES)
        for (int first = 0; first < kept; first += E3_FAN)
            set_child(made->nodes[0], first / E3_FAN,
                      fill_leaf(&made->leaves[first / E3_FAN], &mesh, order + first, kept - first));
        fill_upper_levels(made, leaves);
        made->simd = task->simd;
    }
    e3_arena_free(&scratch);
    *tree = made;
    return made ? E3SYM_OK : e3_out_of_memory(task->error);
}

void e3_triangle_tree_nearest(const e3_triangle_tree *tree, const vec3f *queries, int count,
                              float cap, float enough, e3_foot *found) {
    enough = (float)e3_max(enough, rounding);
    E3_KERNEL(tree->simd, e3_triangle_search)(tree, queries, count, cap, enough, found);
}
