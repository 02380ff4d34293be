/* The plain search of a triangle tree, in double. */
#include "index/triangle_tree_kernels.h"

static vec3 nearest_on_edge(vec3 point, vec3 from, vec3 to) {
    vec3 edge = vec3_sub(to, from);
    double squared_length = vec3_dot(edge, edge);
    if (squared_length == 0)
        return from;
    return vec3_step(from, e3_clamp(vec3_dot(vec3_sub(point, from), edge) / squared_length, 0, 1),
                     edge);
}

static vec3 nearest_on_triangle(vec3 point, const vec3 corner[3]) {
    vec3 normal =
        vec3_unit(vec3_cross(vec3_sub(corner[1], corner[0]), vec3_sub(corner[2], corner[0])));
    vec3 nearest = corner[0];
    bool inside = true;
    for (int k = 0; k < 3; k++) {
        vec3 from = corner[k], to = corner[(k + 1) % 3], foot = nearest_on_edge(point, from, to);
        inside &= vec3_dot(vec3_cross(vec3_sub(to, from), vec3_sub(point, from)), normal) > 0;
        if (vec3_distance(foot, point) < vec3_distance(nearest, point))
            nearest = foot;
    }
    return inside ? vec3_add(corner[0], vec3_across(vec3_sub(point, corner[0]), normal)) : nearest;
}

static void search_leaf(const e3_triangle_tree *tree, int leaf, vec3 query, const vec3f *facing,
                        e3_foot *best) {
    for (int i = tree->starts[leaf]; i < tree->starts[leaf + 1]; i++) {
        vec3 corner[3];
        for (int k = 0; k < 3; k++)
            corner[k] = vec3_widen(e3_corner_at(&tree->mesh, tree->order[i], k));
        vec3 normal = vec3_cross(vec3_sub(corner[1], corner[0]), vec3_sub(corner[2], corner[0]));
        if (facing && 2 * vec3_dot(normal, vec3_widen(*facing)) <= vec3_length(normal))
            continue;
        vec3 foot = nearest_on_triangle(query, corner);
        float squared = (float)e3_square(vec3_distance(foot, query));
        if (squared < best->squared_distance)
            *best = (e3_foot){vec3_narrow(foot), squared, tree->order[i]};
    }
}

static double squared_gap(const e3_triangle_node *node, int child, vec3 query) {
    double at[3] = {query.x, query.y, query.z}, sum = 0;
    for (int axis = 0; axis < 3; axis++)
        sum += e3_square(e3_max(
            0, e3_max(node->low[axis][child] - at[axis], at[axis] - node->high[axis][child])));
    return sum;
}

static void search_node(const e3_triangle_tree *tree, int level, int number, vec3 query,
                        const vec3f *facing, float enough, e3_foot *best) {
    double gaps[E3_FAN];
    for (int i = 0; i < E3_FAN; i++)
        gaps[i] = squared_gap(&tree->nodes[level][number], i, query);
    while (best->index < 0 || best->squared_distance > enough * enough) {
        int next = 0;
        for (int i = 1; i < E3_FAN; i++)
            next = gaps[i] < gaps[next] ? i : next;
        if (!(gaps[next] < best->squared_distance))
            return;
        gaps[next] = INFINITY;
        if (level == 0)
            search_leaf(tree, tree->firsts[level][number] + next, query, facing, best);
        else
            search_node(tree, level - 1, tree->firsts[level][number] + next, query, facing, enough,
                        best);
    }
}

void e3_triangle_search_reference(const e3_triangle_tree *tree, const vec3f *queries,
                                  const vec3f *facings, int count, float cap, float enough,
                                  e3_foot *found) {
    for (int i = 0; i < count; i++) {
        found[i] = (e3_foot){queries[i], cap * cap, -1};
        search_node(tree, tree->top_level, 0, vec3_widen(queries[i]), facings ? &facings[i] : NULL,
                    enough, &found[i]);
    }
}
