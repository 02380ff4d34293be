/* Depth-first search, nearest child first, with a triangle or a box in each lane. */
#include "base/simd.h"
#include "index/triangle_tree_kernels.h"

enum {
    PARTS = E3_FAN / LANES
};

/* Keeps a quotient finite where an edge has no length. */
#define TINY 1e-30F

typedef struct {
    vfloat x, y, z;
} vpoint;

static inline vpoint load_point(const float axes[3][E3_FAN], int first) {
    return (vpoint){vload(axes[0] + first), vload(axes[1] + first), vload(axes[2] + first)};
}
static inline vpoint minus(vpoint a, vpoint b) {
    return (vpoint){a.x - b.x, a.y - b.y, a.z - b.z};
}
/* a - s b */
static inline vpoint step_back(vpoint a, vfloat s, vpoint b) {
    return (vpoint){a.x - s * b.x, a.y - s * b.y, a.z - s * b.z};
}
static inline vfloat dot(vpoint a, vpoint b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}
static inline vfloat inverse_square(vpoint a) {
    return 1 / (TINY + a.x * a.x + a.y * a.y + a.z * a.z);
}
static inline vfloat clamp_share(vfloat share) {
    return vmin(vmax(share, vsplat(0)), vsplat(1));
}

/* From a point of each triangle to the query. */
typedef struct {
    vpoint offset;
    vfloat squared;
} reach;

static inline reach nearer(reach best, vpoint offset) {
    vfloat squared = dot(offset, offset);
    vint wins = squared < best.squared;
    return (reach){{vselect(wins, offset.x, best.offset.x), vselect(wins, offset.y, best.offset.y),
                    vselect(wins, offset.z, best.offset.z)},
                   vselect(wins, squared, best.squared)};
}

/* The best of the three edges and the face. Gram-Schmidt finds the foot on the face, since the
 * usual determinant cancels to noise on a sliver. Each candidate is a point of the triangle, so
 * that rounding cannot bring a triangle nearer than it is. */
static inline reach reach_triangles(vpoint query, vpoint a, vpoint b, vpoint c) {
    vpoint ab = minus(b, a), ac = minus(c, a), bc = minus(c, b);
    vpoint from_a = minus(query, a), from_b = minus(query, b);
    vfloat per_ab = inverse_square(ab);
    vfloat along = dot(from_a, ab) * per_ab, lean = dot(ac, ab) * per_ab;
    vpoint height = step_back(ac, lean, ab);
    vfloat to_c = clamp_share(dot(step_back(from_a, along, ab), height) * inverse_square(height));
    vfloat to_b = vmin(vmax(along - to_c * lean, vsplat(0)), 1 - to_c);
    vpoint face = step_back(step_back(from_a, to_b, ab), to_c, ac);

    vpoint edge = step_back(from_a, clamp_share(along), ab);
    reach best = {edge, dot(edge, edge)};
    best = nearer(best, step_back(from_a, clamp_share(dot(from_a, ac) * inverse_square(ac)), ac));
    best = nearer(best, step_back(from_b, clamp_share(dot(from_b, bc) * inverse_square(bc)), bc));
    return nearer(best, face);
}

typedef struct {
    vpoint query;
    const e3_triangle_tree *tree;
    float enough; /* squared */
    e3_foot best;
} search;

static inline void search_leaf(search *s, const e3_triangle_leaf *leaf) {
    for (int first = 0; first < E3_FAN; first += LANES) {
        reach r =
            reach_triangles(s->query, load_point(leaf->corner[0], first),
                            load_point(leaf->corner[1], first), load_point(leaf->corner[2], first));
        if (!vless_bits(r.squared, vsplat(s->best.squared_distance)))
            continue;
        float least = vleast(r.squared);
        int lane = __builtin_ctz(~vless_bits(vsplat(least), r.squared));
        vpoint foot = minus(s->query, r.offset);
        s->best = (e3_foot){
            {foot.x[lane], foot.y[lane], foot.z[lane]}, least, leaf->triangle[first + lane]};
    }
}

static inline vfloat squared_gaps(const e3_triangle_node *node, int first, vpoint query) {
    vpoint under = minus(load_point(node->low, first), query);
    vpoint over = minus(query, load_point(node->high, first));
    vpoint gap = {vmax(vmax(under.x, over.x), vsplat(0)), vmax(vmax(under.y, over.y), vsplat(0)),
                  vmax(vmax(under.z, over.z), vsplat(0))};
    return dot(gap, gap);
}

/* Returns whether the search is over. */
static bool search_node(search *s, int level, int number) {
    vfloat gaps[PARTS];
    for (int part = 0; part < PARTS; part++)
        gaps[part] = squared_gaps(&s->tree->nodes[level][number], part * LANES, s->query);
    for (unsigned visited = 0;;) {
        unsigned open = 0;
        vfloat low = gaps[0];
        for (int part = 0; part < PARTS; part++) {
            open |= vless_bits(gaps[part], vsplat(s->best.squared_distance)) << part * LANES;
            low = vmin(low, gaps[part]);
        }
        if (!(open & ~visited))
            return false;
        vfloat least = vsplat(vleast(low));
        unsigned farther = 0;
        for (int part = 0; part < PARTS; part++)
            farther |= vless_bits(least, gaps[part]) << part * LANES;
        int next = __builtin_ctz(~farther);
        for (int part = 0; part < PARTS; part++)
            gaps[part] = vselect(vlanes() == next - part * LANES, vsplat(INFINITY), gaps[part]);
        if (level > 0) {
            if (search_node(s, level - 1, number * E3_FAN + next))
                return true;
        } else {
            search_leaf(s, &s->tree->leaves[number * E3_FAN + next]);
            if (s->best.triangle >= 0 && s->best.squared_distance <= s->enough)
                return true;
        }
    }
}

void SIMD_NAME(e3_triangle_search)(const e3_triangle_tree *tree, const vec3f *queries, int count,
                                   float cap, float enough, e3_foot *found) {
    for (int i = 0; i < count; i++) {
        vec3f q = queries[i];
        search s = {
            {vsplat(q.x), vsplat(q.y), vsplat(q.z)}, tree, enough * enough, {q, cap * cap, -1}};
        search_node(&s, tree->top_level, 0);
        found[i] = s.best;
    }
}
