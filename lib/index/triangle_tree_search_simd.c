/* Depth-first search, nearest child first, with a triangle or a box in each lane.
 *
 * Where one search goes next cannot be predicted, and depends on a long chain of arithmetic. So a
 * batch of them advances in step, by loops without branches whose rounds are independent. */
#include "base/simd.h"
#include "index/triangle_tree_kernels.h"

enum {
    PARTS = E3_FAN / LANES,
    BATCH = 64
};

/* Keeps a quotient finite where an edge has no length. */
#define TINY 1e-30F
/* The squared gap of a box that is absent or done with. */
#define CLOSED 1e30F

typedef struct {
    vfloat x, y, z;
} vpoint;

static inline vpoint load_point(const float axes[3][E3_FAN], int first) {
    return (vpoint){vload(axes[0] + first), vload(axes[1] + first), vload(axes[2] + first)};
}
static inline vpoint splat_point(vec3f a) {
    return (vpoint){vsplat(a.x), vsplat(a.y), vsplat(a.z)};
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
                   vmin(squared, best.squared)};
}

/* The best of the three edges and the face. Gram-Schmidt finds the foot on the face, since the
 * usual determinant cancels to noise on a sliver. Each candidate is a point of the triangle, so
 * that rounding cannot bring a triangle nearer than it is. */
__attribute__((always_inline)) static inline reach reach_triangles(const e3_triangle_leaf *leaf,
                                                                   int first, vpoint query) {
    vpoint a = load_point(leaf->corner[0], first), b = load_point(leaf->corner[1], first);
    vpoint c = load_point(leaf->corner[2], first);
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
    vec3f query;
    const vec3f *facing; /* or NULL */
    float bound;         /* the least squared distance so far */
    int best;   /* the part of a leaf that it was found in, counted over all leaves; or -1 */
    int level;  /* where the search is: -1 at a leaf */
    int number; /* of the node or leaf that it has just gone down to */
    int firsts[E3_MOST_TREE_LEVELS];
    /* The squared gap to each child of each node on the way there. Its lowest bits hold the child's
     * number, so that one minimum gives both. */
    vfloat gaps[E3_MOST_TREE_LEVELS][PARTS];
} search;

typedef struct {
    search *at[BATCH + 1];
    int count;
} queue;

static inline void push_if(queue *q, search *s, bool wanted) {
    q->at[q->count] = s;
    q->count += wanted;
}

static inline void open_node(const e3_triangle_tree *tree, search *s) {
    const e3_triangle_node *node = &tree->nodes[s->level][s->number];
    vpoint query = splat_point(s->query);
    s->firsts[s->level] = tree->firsts[s->level][s->number];
    for (int part = 0; part < PARTS; part++) {
        vpoint low = load_point(node->low, part * LANES),
               high = load_point(node->high, part * LANES);
        vpoint gap = minus(query, (vpoint){vmin(vmax(query.x, low.x), high.x),
                                           vmin(vmax(query.y, low.y), high.y),
                                           vmin(vmax(query.z, low.z), high.z)});
        vint bits = (vint)vmin(dot(gap, gap) + TINY, vsplat(CLOSED));
        s->gaps[s->level][part] = (vfloat)((bits & -E3_FAN) | (vlanes() + part * LANES));
    }
}

/* Puts out of reach the triangles that do not face the search's way. */
static inline vfloat if_facing(const search *s, const e3_triangle_leaf *leaf, int first,
                               vfloat squared) {
    if (!s->facing)
        return squared;
    vpoint a = load_point(leaf->corner[0], first);
    vpoint u = minus(load_point(leaf->corner[1], first), a);
    vpoint v = minus(load_point(leaf->corner[2], first), a);
    vpoint normal = {u.y * v.z - u.z * v.y, u.z * v.x - u.x * v.z, u.x * v.y - u.y * v.x};
    vfloat along = vmax(dot(normal, splat_point(*s->facing)), vsplat(0));
    return vselect(4 * along * along > dot(normal, normal), squared, vsplat(CLOSED));
}

static inline void open_leaf(const e3_triangle_tree *tree, search *s) {
    for (int first = 0; first < E3_FAN; first += LANES) {
        const e3_triangle_leaf *leaf = &tree->leaves[s->number];
        reach r = reach_triangles(leaf, first, splat_point(s->query));
        float least = vleast(if_facing(s, leaf, first, r.squared));
        s->best += (least < s->bound) * (s->number * PARTS + first / LANES - s->best);
        s->bound = least < s->bound ? least : s->bound;
    }
    s->level = 0;
}

/* Moves down to the nearest child that may hold a nearer point, or else up, and says which. */
static inline bool descend(search *s) {
    vfloat *gaps = s->gaps[s->level], low = gaps[0];
    for (int part = 1; part < PARTS; part++)
        low = vmin(low, gaps[part]);
    vfloat least = vsplat(vleast(low));
    for (int part = 0; part < PARTS; part++)
        gaps[part] = vselect(gaps[part] == least, vsplat(CLOSED), gaps[part]);
    int down = least[0] < s->bound;
    s->number = s->firsts[s->level] + (((vint)least)[0] & (E3_FAN - 1));
    s->level += 1 - 2 * down;
    return down;
}

static void search_batch(const e3_triangle_tree *tree, search *searches, int count,
                         float squared_enough) {
    queue at_nodes, at_leaves, choosing;
    at_nodes.count = choosing.count = 0;
    for (int i = 0; i < count; i++)
        push_if(&at_nodes, &searches[i], true);
    while (at_nodes.count + choosing.count > 0) {
        for (int i = 0; i < at_nodes.count; i++) {
            open_node(tree, at_nodes.at[i]);
            push_if(&choosing, at_nodes.at[i], true);
        }
        int choosers = choosing.count;
        at_nodes.count = at_leaves.count = choosing.count = 0;
        for (int i = 0; i < choosers; i++) {
            search *s = choosing.at[i];
            bool down = descend(s);
            push_if(&at_leaves, s, s->level < 0);
            push_if(&at_nodes, s, down & (s->level >= 0));
            push_if(&choosing, s, !down & (s->level <= tree->top_level));
        }
        for (int i = 0; i < at_leaves.count; i++) {
            search *s = at_leaves.at[i];
            open_leaf(tree, s);
            push_if(&choosing, s, (s->best < 0) | (s->bound > squared_enough));
        }
    }
}

static inline e3_foot foot_of(const e3_triangle_tree *tree, const search *s) {
    const e3_triangle_leaf *leaf = &tree->leaves[s->best / PARTS];
    vpoint query = splat_point(s->query);
    reach r = reach_triangles(leaf, s->best % PARTS * LANES, query);
    r.squared = if_facing(s, leaf, s->best % PARTS * LANES, r.squared);
    int lane = __builtin_ctz(~vless_bits(vsplat(vleast(r.squared)), r.squared));
    vpoint foot = minus(query, r.offset);
    return (e3_foot){{foot.x[lane], foot.y[lane], foot.z[lane]},
                     s->bound,
                     leaf->triangle[s->best % PARTS * LANES + lane]};
}

void SIMD_NAME(e3_triangle_search)(const e3_triangle_tree *tree, const vec3f *queries,
                                   const vec3f *facings, int count, float cap, float enough,
                                   e3_foot *found) {
    search searches[BATCH];
    for (int first = 0; first < count; first += BATCH) {
        int size = e3_min_int(BATCH, count - first);
        for (int i = 0; i < size; i++) {
            search *s = &searches[i];
            s->query = queries[first + i];
            s->facing = facings ? &facings[first + i] : NULL;
            s->bound = (float)e3_min(cap * cap, CLOSED / 2);
            s->best = -1;
            s->level = tree->top_level;
            s->number = 0;
        }
        search_batch(tree, searches, size, enough * enough);
        for (int i = 0; i < size; i++) {
            const search *s = &searches[i];
            found[first + i] = s->best < 0 ? (e3_foot){s->query, cap * cap, -1} : foot_of(tree, s);
        }
    }
}
