/* Branch and bound over pairs of boxes, in a binary tree over the kd-tree's order of the points. */
#include "base/select.h"
#include "e3sym.h"
#include "index/kdtree.h"
#include "shape/body.h"

/* Past this many pairs of leaves, the search tells the caller that it is still going. */
enum {
    PAIRS_BETWEEN_REPORTS = 1 << 18,
    DEEPEST_STACK = 256
};

typedef struct {
    vec3 low, high;
    double squared_radius; /* of the farthest point from the origin; negative for an empty box */
} box;

/* Node i has the children 2 i and 2 i + 1, and the leaves start at first_leaf. */
typedef struct {
    int count, first_leaf;
    vec3 *points;
    box *boxes;
} hierarchy;

static box joined(box a, box b) {
    return (box){vec3_least(a.low, b.low), vec3_greatest(a.high, b.high),
                 e3_max(a.squared_radius, b.squared_radius)};
}

static e3sym_status build(hierarchy *tree, const e3_body *body, e3_task *task) {
    e3_kdtree order;
    E3_TRY(e3_kdtree_build(&order, body->points, body->count, &task->scratch, task));
    *tree = (hierarchy){.count = body->count, .first_leaf = 1};
    while (tree->first_leaf * E3_LEAF_SIZE < body->count)
        tree->first_leaf *= 2;
    tree->points = E3_NEW(&task->scratch, vec3, body->count);
    tree->boxes = E3_NEW(&task->scratch, box, 2 * tree->first_leaf);
    if (!tree->points || !tree->boxes)
        return e3_out_of_memory(task->error);
    box *leaves = tree->boxes + tree->first_leaf;
    for (int i = 0; i < tree->first_leaf; i++)
        leaves[i] = (box){{1, 1, 1}, {-1, -1, -1}, -INFINITY};
    for (int i = 0; i < body->count; i++) {
        vec3 p = tree->points[i] = e3_body_exact(body, (size_t)order.source[i]);
        leaves[i / E3_LEAF_SIZE] = joined(leaves[i / E3_LEAF_SIZE], (box){p, p, vec3_dot(p, p)});
    }
    for (ptrdiff_t i = tree->first_leaf - 1; i > 0; i--)
        tree->boxes[i] = joined(tree->boxes[2 * i], tree->boxes[2 * i + 1]);
    return E3SYM_OK;
}

/* Of the squared distance. The boxes' corners bound it, and so does the parallelogram law,
 * |a - b|^2 = 2 |a|^2 + 2 |b|^2 - |a + b|^2, which is far tighter on a ball. */
static double upper_bound(const box *a, const box *b) {
    vec3 span = vec3_greatest(vec3_sub(a->high, b->low), vec3_sub(b->high, a->low));
    vec3 sum = vec3_greatest(
        vec3_greatest(vec3_add(a->low, b->low), vec3_scale(vec3_add(a->high, b->high), -1)),
        (vec3){0, 0, 0});
    return e3_min(vec3_dot(span, span),
                  2 * (a->squared_radius + b->squared_radius) - vec3_dot(sum, sum));
}

static double farthest_in_leaves(const hierarchy *tree, int a, int b) {
    int first_a = (a - tree->first_leaf) * E3_LEAF_SIZE,
        first_b = (b - tree->first_leaf) * E3_LEAF_SIZE;
    double farthest = 0;
    for (int i = first_a; i < e3_min_int(first_a + E3_LEAF_SIZE, tree->count); i++)
        for (int k = first_b; k < e3_min_int(first_b + E3_LEAF_SIZE, tree->count); k++) {
            vec3 chord = vec3_sub(tree->points[i], tree->points[k]);
            farthest = e3_max(farthest, vec3_dot(chord, chord));
        }
    return farthest;
}

typedef struct {
    int a, b;
    double bound;
} node_pair;

/* Pushes the pairs of children, with the most promising on top. Returns how many. */
static int push_children(const hierarchy *tree, node_pair parents, node_pair *stack) {
    int count = 0;
    for (int a = 2 * parents.a; a <= 2 * parents.a + 1; a++)
        for (int b = e3_max_int(a, 2 * parents.b); b <= 2 * parents.b + 1; b++) {
            node_pair next = {a, b, upper_bound(&tree->boxes[a], &tree->boxes[b])};
            E3_INSERT_SORTED(stack, count, 4, next, .bound, <);
        }
    return count;
}

static e3sym_status measure(const e3sym_shape *shape, double *diameter, e3_task *task) {
    E3_REQUIRE(task, diameter, "the place for the diameter");
    e3_body body;
    hierarchy tree;
    task->options.kind = E3SYM_KIND_SURFACE;
    E3_TRY(e3_body_create(&body, shape, NULL, task));
    E3_TRY(e3_task_progress(task, "diameter", 0));
    E3_TRY(build(&tree, &body, task));
    node_pair stack[DEEPEST_STACK] = {{1, 1, INFINITY}};
    double best = 0;
    for (int64_t height = 1, tried = 0; height > 0;) {
        node_pair top = stack[--height];
        if (top.bound <= best)
            continue;
        if (top.a < tree.first_leaf) {
            height += push_children(&tree, top, stack + height);
            continue;
        }
        best = e3_max(best, farthest_in_leaves(&tree, top.a, top.b));
        if (++tried % PAIRS_BETWEEN_REPORTS == 0)
            E3_TRY(e3_task_progress(task, "diameter", 0.5));
    }
    *diameter = sqrt(best) * body.size;
    return E3SYM_OK;
}

e3sym_status e3sym_diameter(const e3sym_shape *shape, const e3sym_options *options,
                            double *diameter, e3sym_error *error) {
    E3_RUN_TASK(options, error, measure(shape, diameter, &task));
}
