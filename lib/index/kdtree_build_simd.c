#include "base/random.h"
#include "base/simd.h"
#include "index/kdtree_kernels.h"

enum {
    ALL_LANES = (1 << LANES) - 1,
    FEW_KEYS = 32 /* these are ranked by comparing every pair, with no branch */
};

e3_kdbox SIMD_NAME(e3_kd_bounds)(const e3_kdrange *range) {
    e3_kdbox box;
    for (int axis = 0; axis < 3; axis++) {
        vfloat low = vsplat(INFINITY), high = -low;
        for (int i = 0; i < range->count; i += LANES) {
            /* In this order of operands the padding's NaN loses. */
            low = vmin(vload(range->axis[axis] + i), low);
            high = vmax(vload(range->axis[axis] + i), high);
        }
        box.low[axis] = vleast(low);
        box.high[axis] = vgreatest(high);
    }
    return box;
}

/* The key of some rank, and how many keys that equal it come before that rank. */
typedef struct {
    float key;
    int ties;
} threshold;

static threshold select_among_few(const float *keys, int count, int rank) {
    vfloat chosen = vsplat(-INFINITY), chosen_below = vsplat(0);
    for (int i = 0; i < count; i += LANES) {
        vfloat own = vload(keys + i);
        vint below = {0};
        for (int j = 0; j < count; j++)
            below -= keys[j] < own;
        vint eligible = (below <= rank) & (vlanes() < count - i);
        chosen = vselect(eligible, vmax(own, chosen), chosen);
        chosen_below = vselect(eligible, vmax(vto_float(below), chosen_below), chosen_below);
    }
    return (threshold){vgreatest(chosen), rank - (int)vgreatest(chosen_below)};
}

/* Of a random sample, the key at about the same rank. */
static float choose_pivot(const float *keys, int count, int rank, e3_random *random) {
    enum {
        SAMPLE = 16,
        WORTH_A_SAMPLE = 256
    };
    if (count < WORTH_A_SAMPLE) {
        vfloat a = vsplat(keys[count / 6]), b = vsplat(keys[count / 2]);
        return vmax(vmin(a, b), vmin(vmax(a, b), vsplat(keys[count - 1 - count / 6])))[0];
    }
    float sample[SAMPLE];
    for (int i = 0; i < SAMPLE; i++)
        sample[i] = keys[e3_random_below(random, (uint32_t)count)];
    return select_among_few(sample, SAMPLE, 1 + (int)((int64_t)rank * (SAMPLE - 2) / count)).key;
}

/* Quickselect. A store never runs ahead of the load, so `keys` may be either buffer. */
static threshold select_key(const float *keys, int count, int rank, float *lows, float *highs) {
    e3_random random = {0};
    while (count > FEW_KEYS) {
        vfloat pivot = vsplat(choose_pivot(keys, count, rank, &random));
        int low_count = 0, high_count = 0;
        for (int i = 0; i < count; i += LANES) {
            vfloat own = vload(keys + i);
            unsigned present = (1U << e3_min_int(count - i, LANES)) - 1;
            low_count += vcompress(lows + low_count, own, vless_bits(own, pivot) & present);
            high_count += vcompress(highs + high_count, own, vless_bits(pivot, own) & present);
        }
        if (rank < low_count) {
            keys = lows;
            count = low_count;
        } else if (rank >= count - high_count) {
            keys = highs;
            rank -= count - high_count;
            count = high_count;
        } else {
            return (threshold){pivot[0], rank - low_count};
        }
    }
    return select_among_few(keys, count, rank);
}

/* The lanes that go left: those below the threshold, and the first of those that equal it. */
static inline unsigned left_lanes(vfloat keys, threshold *limit) {
    unsigned bits = vless_bits(keys, vsplat(limit->key));
    if (limit->ties > 0) {
        unsigned equal = vless_bits(vto_float(keys == limit->key), vsplat(0));
        for (; equal && limit->ties > 0; equal &= equal - 1, limit->ties--)
            bits |= equal & -equal;
    }
    return bits;
}

void SIMD_NAME(e3_kd_split)(const e3_kdrange *range, int axis, int left, float *scratch) {
    size_t padded = (size_t)e3_whole_leaves(range->count), right = padded - (size_t)left;
    const float *keys = range->axis[axis];
    threshold limit = select_key(keys, range->count, left, scratch, scratch + padded);

    /* The left side is packed in place, and the right side waits in the scratch. */
    float *columns[] = {range->axis[0], range->axis[1], range->axis[2],
                        (float *)(void *)range->source};
    size_t stride = right + LANES;
    for (size_t i = 0, kept = 0; i < padded; i += LANES) {
        unsigned bits = left_lanes(vload(keys + i), &limit);
        for (size_t column = 0; column < 4; column++) {
            vfloat values = vload(columns[column] + i);
            vcompress(columns[column] + kept, values, bits);
            vcompress(scratch + column * stride + i - kept, values, bits ^ ALL_LANES);
        }
        kept += (size_t)__builtin_popcount(bits);
    }
    for (size_t i = 0; i < right; i += LANES)
        for (size_t column = 0; column < 4; column++)
            vstore(columns[column] + left + i, vload(scratch + column * stride + i));
}
