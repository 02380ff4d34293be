/* The search of a tree of boxes by packets, for files named *_simd.c. A packet is a run of queries
 * that lie close together, with one in each lane. They share one walk of the tree, as rays do in
 * Wald et al., "Interactive rendering with coherent ray tracing" (2001).
 *
 * Define PACKET first: the most queries in one, a multiple of 16. */
#pragma once

#include "base/lanes.h"
#include "base/vec3.h"

#include <stdbool.h>

enum {
    CHILDREN = 16,
    PACKET_PARTS = PACKET / LANES,
    WIDEST_PACKET = 6,     /* in leaves */
    MOST_IN_PACKETS = 256, /* queries that are cut into packets at a time */
    DEEPEST_TREE = 9
};

/* The squared gap of a box that is absent or done with. */
#define CLOSED 1e30F

static inline vpoint load_point(const float axes[3][CHILDREN], int first) {
    return vload_point(axes[0] + first, CHILDREN);
}
static inline vpoint splat_column(const float axes[3][CHILDREN], int i) {
    return vsplat_point(&axes[0][i], CHILDREN);
}
static inline vpoint splat_point(vec3f a) {
    return (vpoint){vsplat(a.x), vsplat(a.y), vsplat(a.z)};
}

/* Squared, from a point to a box. */
static inline vfloat gap_to_box(vpoint p, vpoint low, vpoint high) {
    vpoint gap =
        vdifference(p, (vpoint){vmin(vmax(p.x, low.x), high.x), vmin(vmax(p.y, low.y), high.y),
                                vmin(vmax(p.z, low.z), high.z)});
    return vdot(gap, gap);
}

/* Squared gaps whose lowest bits hold the child's number, so that one minimum gives both. */
static inline vfloat numbered(vfloat gaps, int first) {
    return (vfloat)(((vint)vmin(gaps + 1e-30F, vsplat(CLOSED)) & -CHILDREN) | (vlanes() + first));
}

typedef struct {
    int count;
    vec3f low, high;
} packet_box;

static inline packet_box box_with(packet_box b, vec3f p) {
    return (packet_box){b.count + 1,
                        {p.x < b.low.x ? p.x : b.low.x, p.y < b.low.y ? p.y : b.low.y,
                         p.z < b.low.z ? p.z : b.low.z},
                        {p.x > b.high.x ? p.x : b.high.x, p.y > b.high.y ? p.y : b.high.y,
                         p.z > b.high.z ? p.z : b.high.z}};
}

/* Cuts the queries into packets at most a few leaves wide. Returns how many, or 0 if
 * the queries are so scattered that they are better searched one by one. */
static inline int cut_into_packets(const vec3f *queries, int count, float leaf_width,
                                   packet_box boxes[MOST_IN_PACKETS / 4]) {
    int made = 0;
    for (int first = 0; first < count; first += boxes[made++].count) {
        if (made == count / 4)
            return 0;
        packet_box b = {1, queries[first], queries[first]};
        while (b.count < e3_min_int(PACKET, count - first)) {
            packet_box next = box_with(b, queries[first + b.count]);
            if (!(next.high.x - next.low.x + next.high.y - next.low.y + next.high.z - next.low.z <=
                  WIDEST_PACKET * leaf_width))
                break;
            b = next;
        }
        boxes[made] = b;
    }
    return made;
}

typedef struct {
    float axes[3][PACKET];
    float least[PACKET]; /* squared distance so far; negative in a lane that is idle or done */
    int32_t best[PACKET];
} packet;

static inline vpoint packet_part(const packet *p, int first) {
    return vload_point(p->axes[0] + first, PACKET);
}

static inline void fill_packet(packet *p, const vec3f *queries, int count, float bound) {
    for (int i = 0; i < PACKET; i++) {
        vec3f query = queries[e3_min_int(i, count - 1)];
        p->axes[0][i] = query.x;
        p->axes[1][i] = query.y;
        p->axes[2][i] = query.z;
        p->least[i] = i < count ? (float)e3_min(bound, CLOSED / 2) : -1;
        p->best[i] = -1;
    }
}

/* The compiler makes three dependent steps of a vselect_int, and a scan waits for each. */
static inline void keep_nearer(vfloat squared, int32_t index, vfloat *least, vint *best) {
    *best = (vint)SIMD_PICK(
        _mm512_mask_set1_epi32((__m512i)*best, (__mmask16)vless_bits(squared, *least), index),
        _mm256_blendv_ps((vfloat)*best, (vfloat)vsplat_int(index), (vfloat)(squared < *least)),
        vselect_int(squared < *least, vsplat_int(index), *best));
    *least = vmin(squared, *least);
}

typedef struct {
    const float (*low)[CHILDREN], (*high)[CHILDREN];
    int first; /* the number of its first child */
} packet_node;

typedef packet_node packet_node_fn(const void *tree, int level, int number);
/* Asks for the memory of a leaf that may soon be scanned. */
typedef void packet_fetch_fn(void *context, int leaf);
/* `parts` has a bit for each vector of the packet that may find something nearer in the leaf. */
typedef void packet_leaf_fn(void *context, int leaf, unsigned parts, packet *p);

/* A node on the way down, with the children that are left to try, nearest last. */
typedef struct {
    packet_node node;
    float gaps[CHILDREN]; /* from the packet's box */
    uint8_t children[CHILDREN];
    int left;
} packet_level;

/* Sorts the children within `bound` of the packet's box, by their gaps from its middle. Taking the
 * least each time instead would make every step wait for the one before. */
static inline void open_level(packet_level *level, packet_node node, const packet_box *box,
                              float bound) {
    vpoint from = splat_point(box->low), to = splat_point(box->high);
    vpoint middle = {(from.x + to.x) / 2, (from.y + to.y) / 2, (from.z + to.z) / 2};
    float ranks[CHILDREN];
    unsigned near = 0;
    for (int first = 0; first < CHILDREN; first += LANES) {
        vpoint low = load_point(node.low, first), high = load_point(node.high, first);
        vfloat gaps = gap_to_box((vpoint){0}, vdifference(low, to), vdifference(high, from));
        vstore(level->gaps + first, gaps);
        vstore(ranks + first, numbered(gap_to_box(middle, low, high), first));
        near |= vless_bits(gaps, vsplat(bound)) << first;
    }
    level->node = node;
    level->left = __builtin_popcount(near);
    for (unsigned rest = near; rest; rest &= rest - 1) {
        unsigned child = (unsigned)__builtin_ctz(rest), farther = 0;
        for (int first = 0; first < CHILDREN; first += LANES)
            farther |= vless_bits(vsplat(ranks[child]), vload(ranks + first)) << first;
        level->children[__builtin_popcount(farther & near)] = (uint8_t)child;
    }
}

static inline float widest_bound(const packet *p) {
    vfloat most = vload(p->least);
    for (int first = LANES; first < PACKET; first += LANES)
        most = vmax(most, vload(p->least + first));
    return vgreatest(most);
}

__attribute__((always_inline)) static inline void
search_packet(packet *p, const packet_box *box, const void *tree, int top, packet_node_fn *node_at,
              packet_fetch_fn *fetch, packet_leaf_fn *scan, void *context) {
    packet_level levels[DEEPEST_TREE];
    float bound = widest_bound(p);
    open_level(&levels[top], node_at(tree, top, 0), box, bound);
    for (int level = top; level <= top;) {
        if (!levels[level].left) {
            level++;
            continue;
        }
        int child = levels[level].children[--levels[level].left];
        if (!(levels[level].gaps[child] < bound))
            continue;
        const packet_node *node = &levels[level].node;
        vpoint low = splat_column(node->low, child), high = splat_column(node->high, child);
        unsigned parts = 0;
        for (int first = 0; first < PACKET; first += LANES)
            parts |= (unsigned)(vless_bits(gap_to_box(packet_part(p, first), low, high),
                                           vload(p->least + first)) != 0)
                     << first / LANES;
        if (parts && level > 0) {
            level--;
            open_level(&levels[level], node_at(tree, level, node->first + child), box, bound);
            for (int i = level ? 0 : levels[0].left; i-- > 0;)
                fetch(context, levels[0].node.first + levels[0].children[i]);
        } else if (parts) {
            scan(context, node->first + child, parts, p);
            bound = widest_bound(p);
        }
    }
}
