/* Disjoint sets, for connected pieces: union-find with path halving. Each item starts as its own
 * parent, and a set is named by its lowest item. */
#pragma once

#include <stdint.h>

static inline int32_t e3_set_of(int32_t *parents, int32_t item) {
    while (parents[item] != item) {
        parents[item] = parents[parents[item]];
        item = parents[item];
    }
    return item;
}

static inline void e3_unite(int32_t *parents, int32_t a, int32_t b) {
    a = e3_set_of(parents, a);
    b = e3_set_of(parents, b);
    parents[a > b ? a : b] = a > b ? b : a;
}
