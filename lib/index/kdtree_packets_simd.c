#define PACKET 64

#include "index/kdtree_kernels.h"
#include "index/kdtree_packets.h"
#include "index/packets.h"

static inline packet_node node_at(const void *context, int level, int number) {
    const e3_kdnode *node = &((const e3_kdtree *)context)->levels[level][number];
    return (packet_node){node->low, node->high, number * E3_KD_FAN};
}

__attribute__((always_inline)) static inline void fetch_leaf(void *context, int leaf) {
    const e3_kdtree *tree = *(const e3_kdtree **)context;
    size_t start = (size_t)leaf * E3_LEAF_SIZE;
    __builtin_prefetch(tree->x + start);
    __builtin_prefetch(tree->y + start);
    __builtin_prefetch(tree->z + start);
    __builtin_prefetch(tree->source + start);
}

static inline void scan_leaf(void *context, int leaf, unsigned parts, packet *p) {
    const e3_kdtree *tree = *(const e3_kdtree **)context;
    size_t start = (size_t)leaf * E3_LEAF_SIZE;
    const float *x = tree->x + start, *y = tree->y + start, *z = tree->z + start;
    const int32_t *source = tree->source + start;
    for (; parts; parts &= parts - 1) {
        int first = __builtin_ctz(parts) * LANES;
        vpoint query = packet_part(p, first);
        vfloat least = vload(p->least + first);
        vint best = vload_int(p->best + first);
#pragma GCC unroll 16
        for (int i = 0; i < E3_LEAF_SIZE; i++) {
            vpoint way = vdifference(query, splat_point((vec3f){x[i], y[i], z[i]}));
            keep_nearer(vdot(way, way), source[i], &least, &best);
        }
        vstore(p->least + first, least);
        vstore_int(p->best + first, best);
    }
}

void SIMD_NAME(e3_kd_packets)(const e3_kdtree *tree, float leaf_width, const vec3f *queries,
                              int count, float cap, e3_neighbour *found) {
    packet_box boxes[MOST_IN_PACKETS / 4];
    int made = cut_into_packets(queries, count, leaf_width, boxes);
    if (!made)
        e3_kdtree_nearest(tree, queries, count, cap, found);
    for (int i = 0, first = 0; i < made; first += boxes[i++].count) {
        packet p;
        fill_packet(&p, queries + first, boxes[i].count, cap * cap);
        search_packet(&p, &boxes[i], tree, tree->top, node_at, fetch_leaf, scan_leaf, &tree);
        for (int k = 0; k < boxes[i].count; k++)
            found[first + k] = (e3_neighbour){p.best[k], p.best[k] < 0 ? cap * cap : p.least[k]};
    }
}
