/* Depth-first search, nearest child first, with a triangle or a box in each lane.
 *
 * Where one search goes next cannot be predicted, and depends on a long chain of arithmetic. So a
 * batch of them advances in step, by loops without branches whose rounds are independent. In a
 * large tree, queries that lie close together go in packets instead. */
#define PACKET 32

#include "index/packets.h"
#include "index/triangle_tree_kernels.h"

enum {
    PARTS = E3_FAN / LANES,
    BATCH = PACKET,
    KEPT_LEAVES = 64
};

/* Keeps a quotient finite where an edge has no length. */
#define TINY 1e-30F
/* a - s b */
static inline vpoint step_back(vpoint a, vfloat s, vpoint b) {
    return (vpoint){a.x - s * b.x, a.y - s * b.y, a.z - s * b.z};
}
static inline vfloat inverse_square(vpoint a) {
    return 1 / (TINY + a.x * a.x + a.y * a.y + a.z * a.z);
}
static inline vfloat clamp_share(vfloat share) {
    return vmin(vmax(share, vsplat(0)), vsplat(1));
}

typedef struct {
    vpoint a, b, c;
} vtriangle;

__attribute__((always_inline)) static inline vpoint gather_corner(const e3_triangles *mesh,
                                                                  const int32_t *triangles, int k) {
    vpoint p = {0};
#pragma GCC unroll 16
    for (int i = 0; i < LANES; i++) {
        const vec3f *vertex = &mesh->vertices[mesh->corners[3 * (size_t)triangles[i] + k]];
        p.x[i] = vertex->x, p.y[i] = vertex->y, p.z[i] = vertex->z;
    }
    return p;
}

static vtriangle gather(const e3_triangles *mesh, const int32_t *triangles) {
    return (vtriangle){gather_corner(mesh, triangles, 0), gather_corner(mesh, triangles, 1),
                       gather_corner(mesh, triangles, 2)};
}

static inline const int32_t *triangles_of(const e3_triangle_tree *tree, int leaf) {
    return tree->order + tree->starts[leaf];
}

/* From a point of each triangle to the query. */
typedef struct {
    vpoint offset;
    vfloat squared;
} reach;

static inline reach nearer(reach best, vpoint offset) {
    vfloat squared = vdot(offset, offset);
    vint wins = squared < best.squared;
    return (reach){vselect_point(wins, offset, best.offset), vmin(squared, best.squared)};
}

/* The best of the three edges and the face. Gram-Schmidt finds the foot on the face, since the
 * usual determinant cancels to noise on a sliver. Each candidate is a point of the triangle, so
 * that rounding cannot bring a triangle nearer than it is. */
__attribute__((always_inline)) static inline reach reach_triangles(vtriangle t, vpoint query) {
    vpoint a = t.a, b = t.b, c = t.c;
    vpoint ab = vdifference(b, a), ac = vdifference(c, a), bc = vdifference(c, b);
    vpoint from_a = vdifference(query, a), from_b = vdifference(query, b);
    vfloat per_ab = inverse_square(ab);
    vfloat along = vdot(from_a, ab) * per_ab, lean = vdot(ac, ab) * per_ab;
    vpoint height = step_back(ac, lean, ab);
    vfloat to_c = clamp_share(vdot(step_back(from_a, along, ab), height) * inverse_square(height));
    vfloat to_b = vmin(vmax(along - to_c * lean, vsplat(0)), 1 - to_c);
    vpoint face = step_back(step_back(from_a, to_b, ab), to_c, ac);

    vpoint edge = step_back(from_a, clamp_share(along), ab);
    reach best = {edge, vdot(edge, edge)};
    best = nearer(best, step_back(from_a, clamp_share(vdot(from_a, ac) * inverse_square(ac)), ac));
    best = nearer(best, step_back(from_b, clamp_share(vdot(from_b, bc) * inverse_square(bc)), bc));
    return nearer(best, face);
}

static inline void store_point(float axes[3][E3_FAN], int first, vpoint p) {
    vstore(axes[0] + first, p.x);
    vstore(axes[1] + first, p.y);
    vstore(axes[2] + first, p.z);
}
/* Zero where the squared length is not above `least`. */
static inline vpoint unit_above(vpoint a, vfloat least) {
    vfloat squared = vdot(a, a),
           scale = vselect(squared > least, 1 / vsqrt(squared + TINY), vsplat(0));
    return (vpoint){a.x * scale, a.y * scale, a.z * scale};
}

/* Each lane has its own query and its own triangle, which is -1 for none. */
static void find_feet(const e3_triangle_tree *tree, const packet *p, int count, float cap,
                      e3_foot *found) {
    for (int first = 0; first < count; first += LANES) {
        int32_t triangles[LANES];
        for (int i = 0; i < LANES; i++)
            triangles[i] = e3_max_int(p->best[first + i], 0);
        vpoint query = packet_part(p, first);
        reach r = reach_triangles(gather(&tree->mesh, triangles), query);
        vint met = vload_int(p->best + first) >= 0;
        vpoint foot = vselect_point(met, vdifference(query, r.offset), query);
        vfloat squared = vselect(met, r.squared, vsplat(cap * cap));
        for (int i = 0; i < e3_min_int(LANES, count - first); i++)
            found[first + i] =
                (e3_foot){{foot.x[i], foot.y[i], foot.z[i]}, squared[i], p->best[first + i]};
    }
}

/* ---- Flat triangles, which take a third of the arithmetic ---- */

/* One a lane, as in e3_triangle_leaf. */
typedef struct {
    vpoint origin, x, y;
    vfloat base, apex, height, left, right;
} vflat;

static inline vflat flattened(vtriangle t) {
    vpoint p = t.a, q = t.b, r = t.c;
    vpoint pq = vdifference(q, p), qr = vdifference(r, q), rp = vdifference(p, r);
    vint from_q = vdot(qr, qr) > vdot(pq, pq);
    vint from_r = vdot(rp, rp) > vmax(vdot(qr, qr), vdot(pq, pq));
    vflat f = {.origin = vselect_point(from_r, r, vselect_point(from_q, q, p))};
    vpoint base = vselect_point(from_r, rp, vselect_point(from_q, qr, pq));
    vpoint side = vdifference(vselect_point(from_r, q, vselect_point(from_q, p, r)), f.origin);
    f.x = unit_above(base, vsplat(1e-22F));
    f.base = vdot(base, f.x);
    f.apex = vdot(side, f.x);
    /* A sliver's height is mostly rounding, and not yet square to its base. */
    vpoint rough = step_back(side, f.apex, f.x);
    f.y = unit_above(step_back(rough, vdot(rough, f.x), f.x), vdot(rough, rough) / 4 + 1e-22F);
    f.height = vmax(vdot(rough, f.y), vsplat(0));
    f.left = inverse_square((vpoint){f.apex, f.height, {0}});
    f.right = inverse_square((vpoint){f.base - f.apex, f.height, {0}});
    return f;
}

static inline int leaf_size(const e3_triangle_tree *tree, int number) {
    return tree->starts[number + 1] - tree->starts[number];
}

/* Fills `lanes` of a leaf. Vectors past its end repeat the one before. */
static void flatten(const e3_triangle_tree *tree, int number, int lanes, e3_triangle_leaf *leaf) {
    vflat f = {0};
    for (int first = 0; first < lanes; first += LANES) {
        if (first < leaf_size(tree, number))
            f = flattened(gather(&tree->mesh, triangles_of(tree, number) + first));
        store_point(leaf->origin, first, f.origin);
        store_point(leaf->x, first, f.x);
        store_point(leaf->y, first, f.y);
        vstore(leaf->base + first, f.base);
        vstore(leaf->apex + first, f.apex);
        vstore(leaf->height + first, f.height);
        vstore(leaf->left + first, f.left);
        vstore(leaf->right + first, f.right);
    }
}

void SIMD_NAME(e3_flatten)(const e3_triangle_tree *tree, int number) {
    flatten(tree, number, E3_FAN, &tree->leaves[number]);
}

static inline vflat flat_part(const e3_triangle_leaf *leaf, int i) {
    return (vflat){load_point(leaf->origin, i), load_point(leaf->x, i), load_point(leaf->y, i),
                   vload(leaf->base + i),       vload(leaf->apex + i),  vload(leaf->height + i),
                   vload(leaf->left + i),       vload(leaf->right + i)};
}

/* The same triangle in every lane. */
static inline vflat flat_one(const e3_triangle_leaf *leaf, int i) {
    return (vflat){splat_column(leaf->origin, i), splat_column(leaf->x, i),
                   splat_column(leaf->y, i),      vsplat(leaf->base[i]),
                   vsplat(leaf->apex[i]),         vsplat(leaf->height[i]),
                   vsplat(leaf->left[i]),         vsplat(leaf->right[i])};
}

/* Squared. The angles at the longest edge are acute, so only the half on the query's side of the
 * apex matters, and the right half is mirrored to serve as a left one. */
__attribute__((always_inline)) static inline vfloat gap_to_flat(vflat f, vpoint query) {
    vpoint way = vdifference(query, f.origin);
    vfloat x = vdot(way, f.x), y = vdot(way, f.y);
    vpoint above = step_back(step_back(way, x, f.x), y, f.y);
    vint left = x < f.apex, under = y <= 0;
    vfloat run = vselect(left, f.apex, f.base - f.apex);
    x = vselect(left, x, f.base - x);
    vfloat share = clamp_share(vfma(x, run, y * f.height) * vselect(left, f.left, f.right));
    vfloat a = vselect(under, vmin(x, vsplat(0)), x - share * run),
           b = vselect(under, y, y - share * f.height);
    /* Beside a needle's short edge, `run` is all rounding, and may be negative. */
    vint outside = under | (y > f.height) | (y * run > x * f.height);
    return vdot(above, above) + (vfloat)((vint)vfma(a, a, b * b) & outside);
}

/* Within 60 degrees. */
static inline vint faces(vflat f, vpoint way) {
    return vdot(vcross(f.x, f.y), way) > 0.5F;
}

/* ---- One query at a time ---- */

typedef struct {
    vec3f query;
    const vec3f *facing; /* or NULL */
    float bound;         /* the least squared distance so far */
    int best;            /* where that triangle is in the tree's order, or -1 */
    int level;           /* where the search is: -1 at a leaf */
    int number;          /* of the node or leaf that it has just gone down to */
    int firsts[E3_MOST_TREE_LEVELS];
    vfloat gaps[E3_MOST_TREE_LEVELS][PARTS]; /* numbered, to the children of each node on the way */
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
        vfloat gaps = gap_to_box(query, load_point(node->low, part * LANES),
                                 load_point(node->high, part * LANES));
        s->gaps[s->level][part] = numbered(gaps, part * LANES);
    }
}

/* The squared gaps to some triangles of a leaf. A tree with no flat ones reads the mesh. */
static inline vfloat gaps_in_leaf(const e3_triangle_tree *tree, const search *s, int first) {
    vpoint query = splat_point(s->query);
    if (tree->leaves) {
        vflat f = flat_part(&tree->leaves[s->number], first);
        vfloat gaps = gap_to_flat(f, query);
        return s->facing ? vselect(faces(f, splat_point(*s->facing)), gaps, vsplat(CLOSED)) : gaps;
    }
    if (first >= leaf_size(tree, s->number))
        return vsplat(CLOSED);
    vtriangle t = gather(&tree->mesh, triangles_of(tree, s->number) + first);
    vfloat gaps = reach_triangles(t, query).squared;
    return s->facing ? vselect(faces(flattened(t), splat_point(*s->facing)), gaps, vsplat(CLOSED))
                     : gaps;
}

static inline void open_leaf(const e3_triangle_tree *tree, search *s) {
    vfloat gaps[PARTS], low = vsplat(CLOSED);
#pragma GCC unroll 4
    for (int part = 0; part < PARTS; part++)
        low = vmin(gaps[part] = gaps_in_leaf(tree, s, part * LANES), low);
    float least = vleast(low);
    unsigned farther = 0;
    for (int part = 0; part < PARTS; part++)
        farther |= vless_bits(vsplat(least), gaps[part]) << part * LANES;
    s->best += (least < s->bound) * (tree->starts[s->number] + __builtin_ctz(~farther) - s->best);
    s->bound = least < s->bound ? least : s->bound;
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

static void search_singly(const e3_triangle_tree *tree, const vec3f *queries, const vec3f *facings,
                          int count, float cap, float enough, e3_foot *found) {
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
        packet p;
        for (int i = 0; i < (size + LANES - 1) / LANES * LANES; i++) {
            const search *s = &searches[e3_min_int(i, size - 1)];
            p.axes[0][i] = s->query.x, p.axes[1][i] = s->query.y, p.axes[2][i] = s->query.z;
            p.best[i] = s->best < 0 ? -1 : tree->order[s->best];
        }
        find_feet(tree, &p, size, cap, found + first);
    }
}

/* ---- Packets ---- */

typedef struct {
    const e3_triangle_tree *tree;
    float squared_enough;
    const packet *facing; /* of the directions, or NULL */
    int numbers[KEPT_LEAVES];
    e3_triangle_leaf kept[KEPT_LEAVES]; /* the next packet opens many of the same */
} packet_search;

__attribute__((always_inline)) static inline void fetch_leaf(void *context, int number) {
    const packet_search *s = context;
    const int32_t *triangles = triangles_of(s->tree, number);
    for (int i = 0; s->numbers[number % KEPT_LEAVES] != number && i < E3_FAN; i += 2)
        __builtin_prefetch(s->tree->mesh.corners + 3 * (size_t)triangles[i]);
}

static inline void scan_leaf(void *context, int number, unsigned parts, packet *p) {
    packet_search *s = context;
    e3_triangle_leaf *flat = &s->kept[number % KEPT_LEAVES];
    int count = leaf_size(s->tree, number);
    if (s->numbers[number % KEPT_LEAVES] != number)
        flatten(s->tree, s->numbers[number % KEPT_LEAVES] = number, count, flat);
    const int32_t *triangles = triangles_of(s->tree, number);
    for (; parts; parts &= parts - 1) {
        int first = __builtin_ctz(parts) * LANES;
        vpoint query = packet_part(p, first);
        vfloat least = vload(p->least + first);
        vint best = vload_int(p->best + first);
        for (int i = 0; !s->facing && i < count; i++) {
            vfloat squared = gap_to_flat(flat_one(flat, i), query);
            keep_nearer(squared, triangles[i], &least, &best);
        }
        for (int i = 0; s->facing && i < count; i++) {
            vint facing = faces(flat_one(flat, i), packet_part(s->facing, first));
            if (!vless_bits(vto_float(facing), vsplat(0)))
                continue;
            vfloat squared = vselect(facing, gap_to_flat(flat_one(flat, i), query), vsplat(CLOSED));
            keep_nearer(squared, triangles[i], &least, &best);
        }
        vstore(p->least + first,
               vselect((best >= 0) & (least <= s->squared_enough), vsplat(-1), least));
        vstore_int(p->best + first, best);
    }
}

static inline packet_node node_at(const void *context, int level, int number) {
    const e3_triangle_tree *tree = context;
    const e3_triangle_node *node = &tree->nodes[level][number];
    return (packet_node){node->low, node->high, tree->firsts[level][number]};
}

__attribute__((noinline)) static bool search_in_packets(const e3_triangle_tree *tree,
                                                        const vec3f *queries, const vec3f *facings,
                                                        int count, float cap, float enough,
                                                        e3_foot *found) {
    packet_box boxes[MOST_IN_PACKETS / 4];
    int made = cut_into_packets(queries, count, tree->leaf_width, boxes);
    packet_search s;
    s.tree = tree;
    s.squared_enough = enough * enough;
    for (int i = 0; i < KEPT_LEAVES; i++)
        s.numbers[i] = -1;
    for (int i = 0, first = 0; i < made; first += boxes[i++].count) {
        packet p, directions;
        s.facing = facings ? &directions : NULL;
        if (facings)
            fill_packet(&directions, facings + first, boxes[i].count, 0);
        fill_packet(&p, queries + first, boxes[i].count, cap * cap);
        search_packet(&p, &boxes[i], tree, tree->top_level, node_at, fetch_leaf, scan_leaf, &s);
        find_feet(tree, &p, boxes[i].count, cap, found + first);
    }
    return made > 0;
}

void SIMD_NAME(e3_triangle_search)(const e3_triangle_tree *tree, const vec3f *queries,
                                   const vec3f *facings, int count, float cap, float enough,
                                   e3_foot *found) {
    for (int first = 0; first < count; first += MOST_IN_PACKETS) {
        int size = e3_min_int(MOST_IN_PACKETS, count - first);
        const vec3f *facing = facings ? facings + first : NULL;
        if (tree->leaves ||
            !search_in_packets(tree, queries + first, facing, size, cap, enough, found + first))
            search_singly(tree, queries + first, facing, size, cap, enough, found + first);
    }
}
