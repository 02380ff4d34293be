#include "base/simd.h"
#include "index/kdtree_kernels.h"

_Static_assert((int)E3_KD_FAN == (int)E3_LEAF_SIZE, "one row type serves nodes and leaves");

enum {
    PARTS = E3_KD_FAN / LANES
};

/* A squared distance for each child of a node, or each point of a leaf. */
typedef struct {
    vfloat part[PARTS];
} row;

typedef struct {
    const e3_kdtree *tree;
    float query[3], bound;
    int k, count;
    e3_neighbour *found;
} search;

/* Boxes and points round alike, so a box of equal points is never nearer than they are. */
static inline vfloat squared_length(vfloat x, vfloat y, vfloat z) {
    return vfma(z, z, vfma(y, y, x * x));
}

static inline row to_boxes(const e3_kdnode *node, const float query[3]) {
    row distances;
    for (int part = 0, at = 0; part < PARTS; part++, at += LANES) {
        vfloat gap[3];
        for (int axis = 0; axis < 3; axis++)
            gap[axis] = query[axis] - vmin(vmax(vsplat(query[axis]), vload(node->low[axis] + at)),
                                           vload(node->high[axis] + at));
        distances.part[part] = squared_length(gap[0], gap[1], gap[2]);
    }
    return distances;
}

static inline row to_points(const e3_kdtree *tree, int leaf, const float query[3]) {
    row distances;
    for (int part = 0, at = leaf * E3_LEAF_SIZE; part < PARTS; part++, at += LANES)
        distances.part[part] =
            squared_length(query[0] - vload(tree->x + at), query[1] - vload(tree->y + at),
                           query[2] - vload(tree->z + at));
    return distances;
}

static inline unsigned below(const row *distances, float bound) {
    unsigned bits = 0;
    for (int part = 0; part < PARTS; part++)
        bits |= vless_bits(distances->part[part], vsplat(bound)) << part * LANES;
    return bits;
}

/* The first place of the least distance. */
static inline int least_of(const row *distances, float *least) {
    vfloat folded = distances->part[0];
    for (int part = 1; part < PARTS; part++)
        folded = vmin(folded, distances->part[part]);
    *least = vleast(folded);
    unsigned above = 0;
    for (int part = 0; part < PARTS; part++)
        above |= vless_bits(vsplat(*least), distances->part[part]) << part * LANES;
    return __builtin_ctz(~above);
}

static inline int take_least(row *distances) {
    float least;
    int place = least_of(distances, &least);
    for (int part = 0; part < PARTS; part++)
        distances->part[part] =
            vselect(vlanes() + part * LANES == place, vsplat(INFINITY), distances->part[part]);
    return place;
}

/* The points of a leaf that are within the bound, without the last leaf's padding. */
static inline unsigned points_below(const search *s, int leaf, const row *distances) {
    int present = e3_min_int(s->tree->count - leaf * E3_LEAF_SIZE, E3_LEAF_SIZE);
    return below(distances, s->bound) & ((1U << present) - 1);
}

static inline e3_neighbour neighbour_at(const search *s, int leaf, const row *distances,
                                        int place) {
    return (e3_neighbour){s->tree->source[leaf * E3_LEAF_SIZE + place],
                          distances->part[place / LANES][place % LANES]};
}

/* ---- The nearest point ----
 *
 * Where one search goes next cannot be predicted, and hangs on a long chain of arithmetic. So many
 * go down the tree together, a level at a time, in loops whose rounds are independent. */

enum {
    TOGETHER = 64
};

/* Which query is to open which node or leaf of one level. */
typedef struct {
    int count;
    int32_t query[TOGETHER + E3_KD_FAN], child[TOGETHER + E3_KD_FAN];
} visits;

/* Until the end, each index is a place in the tree's own arrays. */
typedef struct {
    const e3_kdtree *tree;
    const vec3f *queries;
    e3_neighbour *found;
} batch;

static void open_leaves(const batch *b, const visits *leaves) {
    const e3_kdtree tree = *b->tree;
    for (int i = 0; i < leaves->count; i++) {
        vec3f query = b->queries[leaves->query[i]];
        e3_neighbour *best = &b->found[leaves->query[i]];
        row distances = to_points(&tree, leaves->child[i], (float[]){query.x, query.y, query.z});
        float least, bound = best->squared_distance;
        int32_t place = leaves->child[i] * E3_LEAF_SIZE + least_of(&distances, &least);
        best->index += (place - best->index) & -(least < bound);
        best->squared_distance = least < bound ? least : bound;
    }
}

/* The nearest child of each node goes first, and tightens the bound for its siblings. */
static void open_nodes(const batch *b, int level, const visits *nodes) {
    if (level < 0 || !nodes->count) {
        open_leaves(b, nodes);
        return;
    }
    row gaps[TOGETHER + E3_KD_FAN];
    int nearest[TOGETHER + E3_KD_FAN], count = 0;
    visits next;
    for (int i = 0; i < nodes->count; i++) {
        vec3f query = b->queries[nodes->query[i]];
        gaps[i] = to_boxes(&b->tree->levels[level][nodes->child[i]],
                           (float[]){query.x, query.y, query.z});
    }
    for (int i = 0; i < nodes->count; i++) {
        float least;
        nearest[i] = least_of(&gaps[i], &least);
        next.query[count] = nodes->query[i];
        next.child[count] = nodes->child[i] * E3_KD_FAN + nearest[i];
        count += least < b->found[nodes->query[i]].squared_distance ? 1 : 0;
    }
    next.count = count;
    open_nodes(b, level - 1, &next);
    count = 0;
    for (int i = 0; i < nodes->count; i++) {
        unsigned bits =
            below(&gaps[i], b->found[nodes->query[i]].squared_distance) & ~(1U << nearest[i]);
        for (int at = 0; at < E3_KD_FAN; at += LANES) {
            vstore_int(next.query + count, vsplat_int(nodes->query[i]));
            count += vcompress_int(next.child + count, vlanes() + nodes->child[i] * E3_KD_FAN + at,
                                   bits >> at & ((1U << LANES) - 1));
        }
        if (count >= TOGETHER || i + 1 == nodes->count) {
            next.count = count;
            open_nodes(b, level - 1, &next);
            count = 0;
        }
    }
}

void SIMD_NAME(e3_kd_nearest)(const e3_kdtree *tree, const vec3f *queries, int count, float bound,
                              e3_neighbour *found) {
    for (int first = 0; first < count; first += TOGETHER) {
        visits root;
        root.count = e3_min_int(count - first, TOGETHER);
        for (int i = 0; i < root.count; i++) {
            root.query[i] = first + i;
            root.child[i] = 0;
            found[first + i] = (e3_neighbour){-1, bound};
        }
        open_nodes(&(batch){tree, queries, found}, tree->top, &root);
        for (e3_neighbour *best = found + first; best < found + first + root.count; best++)
            best->index = best->index < 0 ? -1 : tree->source[best->index];
    }
}

/* ---- Several points ---- */

static inline void keep_k_nearest(search *s, int leaf) {
    row distances = to_points(s->tree, leaf, s->query);
    for (unsigned bits = points_below(s, leaf, &distances); bits; bits &= bits - 1) {
        e3_neighbour point = neighbour_at(s, leaf, &distances, __builtin_ctz(bits));
        if (point.squared_distance >= s->bound)
            continue;
        s->count = e3_neighbours_insert(s->found, s->count, s->k, point);
        if (s->count == s->k)
            s->bound = s->found[s->k - 1].squared_distance;
    }
}

int SIMD_NAME(e3_kd_k_nearest)(const e3_kdtree *tree, vec3f query, int k, float bound,
                               e3_neighbour *found) {
    search s = {tree, {query.x, query.y, query.z}, bound, k, 0, found};
    row waiting[E3_KD_MAX_LEVELS];
    int level = tree->top, index = 0;
    row children = to_boxes(tree->levels[level], s.query);
    for (;;) { /* nearest first within each node, while they are within the shrinking bound */
        while (!below(&children, s.bound)) {
            if (level == tree->top)
                return s.count;
            children = waiting[++level];
            index >>= E3_KD_FAN_BITS;
        }
        int child = index * E3_KD_FAN + take_least(&children);
        if (level == 0) {
            keep_k_nearest(&s, child);
            continue;
        }
        waiting[level--] = children;
        index = child;
        children = to_boxes(&tree->levels[level][index], s.query);
    }
}

static inline void keep_all(search *s, int leaf) {
    row distances = to_points(s->tree, leaf, s->query);
    unsigned bits = points_below(s, leaf, &distances);
    int32_t indices[E3_LEAF_SIZE + LANES] = {0};
    float squares[E3_LEAF_SIZE + LANES] = {0};
    int kept = 0;
    for (int part = 0; part < PARTS; part++, bits >>= LANES) {
        unsigned own = bits & ((1U << LANES) - 1);
        vcompress_int(indices + kept,
                      vload_int(s->tree->source + (leaf * E3_LEAF_SIZE + part * LANES)), own);
        kept += vcompress(squares + kept, distances.part[part], own);
    }
    e3_neighbour *end = s->found + s->count;
    for (int i = 0; i < E3_LEAF_SIZE; i++)
        end[i] = (e3_neighbour){indices[i], squares[i]};
    s->count += kept;
}

static void collect_points(search *s, int level, int index) {
    row children = to_boxes(&s->tree->levels[level][index], s->query);
    for (unsigned bits = below(&children, s->bound); bits; bits &= bits - 1) {
        int child = index * E3_KD_FAN + __builtin_ctz(bits);
        if (level == 0)
            keep_all(s, child);
        else
            collect_points(s, level - 1, child);
    }
}

int SIMD_NAME(e3_kd_within)(const e3_kdtree *tree, vec3f query, float bound, e3_neighbour *found) {
    search s = {tree, {query.x, query.y, query.z}, bound, 0, 0, found};
    collect_points(&s, tree->top, 0);
    return s.count;
}

static int32_t *collect_leaves(const e3_kdtree *tree, const e3_kdbox *box, int level, int index,
                               int32_t *end) {
    const e3_kdnode *node = &tree->levels[level][index];
    unsigned bits = 0;
    for (int at = 0; at < E3_KD_FAN; at += LANES) {
        unsigned meets = vless_bits(vload(node->low[0] + at), vsplat(INFINITY));
        for (int axis = 0; axis < 3; axis++)
            meets &= ~(vless_bits(vsplat(box->high[axis]), vload(node->low[axis] + at)) |
                       vless_bits(vload(node->high[axis] + at), vsplat(box->low[axis])));
        if (level == 0)
            end += vcompress_int(end, vlanes() + index * E3_KD_FAN + at, meets);
        else
            bits |= meets << at;
    }
    for (; bits; bits &= bits - 1)
        end = collect_leaves(tree, box, level - 1, index * E3_KD_FAN + __builtin_ctz(bits), end);
    return end;
}

int SIMD_NAME(e3_kd_leaves)(const e3_kdtree *tree, const e3_kdbox *box, int32_t *leaves) {
    return (int)(collect_leaves(tree, box, tree->top, 0, leaves) - leaves);
}
