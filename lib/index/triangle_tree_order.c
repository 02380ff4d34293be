/* Sorts along a Hilbert curve, by Skilling's method ("Programming the Hilbert curve", 2004). It
 * never jumps, so a search opens a third fewer leaves than with a Morton curve. */
#include "index/triangle_tree_order.h"

#include "base/parallel.h"
#include "index/triangle_tree.h"

#include <string.h>

enum {
    BLOCK = 256,        /* triangles whose keys are made together, in loops that vectorize */
    GRID_SAMPLES = 128, /* triangles that decide where the grid lies */
    COARSE_BITS = 7,    /* of each axis. With the bit for giants, the sort takes two passes. */
    FINE_BITS = 10,
    FINE_COUNT = 60000,
    CROWDED_CELL = 128,
    MOST_REGRIDS = 4,
    INDEX_BITS = 21, /* three to a 64-bit word */
    RECENT_BITS = 12
};

/* A giant would stretch the box of every leaf and node that it shared with ordinary triangles, so
 * giants sort last. This is a multiple of the mean size. On furniture and on machine parts a
 * search opens the fewest nodes at about 8. */
static const float giant_ratio = 8;

/* Many meshes hold each face twice, once for each side. */
static int list_distinct(const e3_triangles *mesh, e3_keyed *order) {
    uint64_t recent[1 << RECENT_BITS];
    memset(recent, 0xff, sizeof recent);
    int kept = 0;
    for (int i = 0; i < mesh->count; i++) {
        const uint32_t *corner = mesh->corners + 3 * (size_t)i;
        int a = (int)corner[0], b = (int)corner[1], c = (int)corner[2];
        uint64_t low = (uint64_t)e3_min_int(a, e3_min_int(b, c));
        uint64_t high = (uint64_t)e3_max_int(a, e3_max_int(b, c));
        uint64_t middle = (uint64_t)(a ^ b ^ c) ^ low ^ high;
        uint64_t name = (low << INDEX_BITS | middle) << INDEX_BITS | high;
        uint64_t *slot = &recent[name * 0x9e3779b97f4a7c15U >> (64 - RECENT_BITS)];
        bool exact = high >> INDEX_BITS == 0;
        order[kept].index = i;
        kept += !(exact & (*slot == name));
        *slot = exact ? name : UINT64_MAX;
    }
    return kept;
}

static int list_all(const e3_triangles *mesh, e3_keyed *order) {
    for (int i = 0; i < mesh->count; i++)
        order[i].index = i;
    return mesh->count;
}

/* The centre and the longest side of each triangle's box. */
typedef struct {
    float center[3][BLOCK], size[BLOCK];
} places;

static void locate(const e3_triangles *mesh, const e3_keyed *items, int count, int step,
                   places *to) {
    float corner[3][3][BLOCK];
    for (int i = 0; i < count; i++)
        for (int k = 0; k < 3; k++) {
            vec3f vertex = e3_corner_at(mesh, items[(size_t)i * step].index, k);
            corner[0][k][i] = vertex.x;
            corner[1][k][i] = vertex.y;
            corner[2][k][i] = vertex.z;
        }
    memset(to->size, 0, sizeof to->size);
    for (int axis = 0; axis < 3; axis++)
        for (int i = 0; i < count; i++) {
            float a = corner[axis][0][i], b = corner[axis][1][i], c = corner[axis][2][i];
            float low = lesser(a, lesser(b, c)), high = greater(a, greater(b, c));
            to->center[axis][i] = (low + high) / 2;
            to->size[i] = greater(to->size[i], high - low);
        }
}

typedef struct {
    float origin[3], cells_per_unit, giant_size;
    int bits;
} grid;

/* What the sample misses falls in the cells at the border. */
static grid grid_around(const e3_triangles *mesh, const e3_keyed *items, int count) {
    int step = (count - 1) / GRID_SAMPLES + 1, samples = (count - 1) / step + 1;
    places sample;
    locate(mesh, items, samples, step, &sample);
    grid g = {.bits = count < FINE_COUNT ? COARSE_BITS : FINE_BITS};
    float side = 1e-20F;
    for (int axis = 0; axis < 3; axis++) {
        float low = INFINITY, high = -INFINITY;
        for (int i = 0; i < samples; i++) {
            low = lesser(low, sample.center[axis][i]);
            high = greater(high, sample.center[axis][i]);
        }
        g.origin[axis] = (low + high) / 2;
        side = greater(side, high - low);
    }
    side *= 1.25F;
    for (int axis = 0; axis < 3; axis++)
        g.origin[axis] -= side / 2;
    g.cells_per_unit = (float)(1 << g.bits) / side;
    for (int i = 0; i < samples; i++)
        g.giant_size += sample.size[i] * giant_ratio / (float)samples;
    return g;
}

/* One step of Skilling's: where `other` has the bit, the lower bits of `first` are inverted, and
 * elsewhere they are exchanged with those of `other`. */
static inline void untwist(uint16_t *first, uint16_t *other, uint16_t bit) {
    uint16_t lower = (uint16_t)(bit - 1), inverted = *other & bit ? lower : 0;
    uint16_t exchanged = (*first ^ *other) & (lower ^ inverted);
    *first ^= inverted | exchanged;
    *other ^= exchanged;
}

static inline uint32_t spread_to_every_third_bit(uint32_t x) {
    x = (x | x << 16) & 0x030000ff;
    x = (x | x << 8) & 0x0300f00f;
    x = (x | x << 4) & 0x030c30c3;
    return (x | x << 2) & 0x09249249;
}

static void set_keys(const e3_triangles *mesh, const grid *g, e3_keyed *items, int count) {
    places at;
    locate(mesh, items, count, 1, &at);
    uint16_t cell[3][BLOCK];
    float last_cell = (float)((1 << g->bits) - 1);
    for (int axis = 0; axis < 3; axis++)
        for (int i = 0; i < count; i++) {
            float place = (at.center[axis][i] - g->origin[axis]) * g->cells_per_unit;
            cell[axis][i] = (uint16_t)(int)lesser(greater(place, 0), last_cell);
        }
    for (uint16_t bit = (uint16_t)(1 << (g->bits - 1)); bit > 1; bit >>= 1)
        for (int i = 0; i < count; i++) {
            uint16_t x = cell[0][i];
            untwist(&x, &x, bit);
            untwist(&x, &cell[1][i], bit);
            untwist(&x, &cell[2][i], bit);
            cell[0][i] = x;
        }
    uint32_t giant_bit = 1U << 3 * g->bits;
    for (int i = 0; i < count; i++) {
        uint32_t key = 0;
        for (int axis = 0; axis < 3; axis++)
            key = key << 1 | spread_to_every_third_bit(cell[axis][i]);
        for (int doubling = 0; doubling < 5; doubling++) /* from a Gray code */
            key ^= key >> (1 << doubling);
        items[i].key = key | (at.size[i] > g->giant_size ? giant_bit : 0);
    }
}

typedef struct {
    const e3_triangles *mesh;
    const grid *grid;
    e3_keyed *items;
} keying;

static void key_blocks(const void *context, int first, int count) {
    const keying *job = context;
    for (int done = 0; done < count; done += BLOCK)
        set_keys(job->mesh, job->grid, job->items + first + done, e3_min_int(BLOCK, count - done));
}
E3_WIDEN(key_blocks)

/* Fine detail in a large scene crowds into a few cells, and each of those gets its own grid. */
static void sort_along_curve(const e3_triangles *mesh, e3_keyed *items, e3_keyed *spare, int count,
                             int threads, int regrids) {
    grid g = grid_around(mesh, items, count);
    e3_parallel(E3_WIDEST(mesh->simd, key_blocks), &(keying){mesh, &g, items}, count, 32 * BLOCK,
                count >= E3_PARALLEL_TRIANGLES ? threads : 1);
    if (e3_radix_sort(items, spare, count, 3 * g.bits + 1, threads) == spare)
        memcpy(items, spare, (size_t)count * sizeof *items);
    uint32_t previous = items[0].key;
    for (int first = 0, end; first < count; first = end) {
        uint32_t key = items[first].key;
        end = first + 1;
        if (regrids > 0 && first + CROWDED_CELL < count && items[first + CROWDED_CELL].key == key) {
            while (end < count && items[end].key == key)
                end++;
            sort_along_curve(mesh, items + first, spare, end - first, threads, regrids - 1);
        }
        items[first].key = (uint32_t)(32 * regrids + 31 - __builtin_clz((key ^ previous) | 1));
        previous = key;
    }
}

int e3_order_triangles(const e3_triangles *mesh, int threads, e3_keyed *order) {
    int count = mesh->count <= E3_MOST_MODELLED_TRIANGLES ? list_distinct(mesh, order)
                                                          : list_all(mesh, order);
    sort_along_curve(mesh, order, order + count, count, threads, MOST_REGRIDS);
    return count;
}
