#include "base/simd.h"
#include "propose/spectral/affinity.h"

typedef struct {
    vfloat distance, own, other, between;
} invariants;

static inline invariants invariants_of(const e3_ends *ends, int dimensions, int i, int j) {
    invariants sum = {0};
    for (int axis = 0; axis < dimensions; axis++) {
        vfloat step = vload(ends->places[axis] + j) - ends->places[axis][i];
        sum.distance += step * step;
        if (axis < 3) {
            vfloat normals = vload(ends->normals[axis] + j);
            sum.own += step * ends->normals[axis][i];
            sum.other += step * normals;
            sum.between += normals * ends->normals[axis][i];
        }
    }
    return (invariants){vsqrt(sum.distance), vabs(sum.own), vabs(sum.other), vabs(sum.between)};
}

int SIMD_NAME(e3_affinity_row)(const e3_affinity_input *input, int row, int32_t *columns,
                               float *values) {
    const float *from = input->from.numbers, *to = input->to.numbers;
    float per_width = 1 / input->width;
    int count = 0;
    for (int j = 0; j < row; j += LANES) {
        invariants a = invariants_of(&input->from, input->dimensions, row, j);
        invariants b = invariants_of(&input->to, input->dimensions, row, j);
        vfloat lever = E3_COSINE_WIDTH * a.distance + input->width;
        vfloat stretch = (a.distance - b.distance) * per_width;
        vfloat own = a.own - b.own, other = a.other - b.other;
        vfloat bend = (a.between - b.between) * (1 / E3_COSINE_WIDTH);
        vfloat left =
            1 - stretch * stretch - (own * own + other * other) / (lever * lever) - bend * bend;
        vint column = vlanes() + j;
        vint open = (column < row) & (vload(from + j) != from[row]) & (vload(to + j) != to[row]);
        unsigned bits = vless_bits(vsplat(E3_LEAST_AGREEMENT), vselect(open, left, vsplat(0)));
        vcompress_int(columns + count, column, bits);
        count += vcompress(values + count, left * left, bits);
    }
    return count;
}

enum {
    VECTORS = E3_MAX_EIGENVALUES / LANES
};

/* A row of the block, held in registers. */
typedef struct {
    vfloat part[VECTORS];
} row_sum;

static inline void add_scaled(row_sum *sum, float scale, const e3_eigenrow *row) {
    for (ptrdiff_t v = 0; v < VECTORS; v++)
        sum->part[v] = vfma(vsplat(scale), vload(row->of + v * LANES), sum->part[v]);
}

/* Each kernel keeps two sums, to hide the latency of an addition. */
static inline void store_both(e3_eigenrow *row, const row_sum *even, const row_sum *odd) {
    for (ptrdiff_t v = 0; v < VECTORS; v++)
        vstore(row->of + v * LANES, even->part[v] + odd->part[v]);
}

void SIMD_NAME(e3_affinity_multiply)(const e3_affinity *affinity, const e3_eigenrow *block,
                                     int first, int end, e3_eigenrow *product) {
    for (int i = first; i < end; i++) {
        row_sum even = {0}, odd = {0};
        const e3_affinity_entry *e = affinity->entries + affinity->starts[i];
        const e3_affinity_entry *last = affinity->entries + affinity->starts[i + 1] - 1;
        for (; e < last; e += 2) {
            add_scaled(&even, e[0].value, &block[e[0].column]);
            add_scaled(&odd, e[1].value, &block[e[1].column]);
        }
        if (e == last)
            add_scaled(&even, e->value, &block[e->column]);
        store_both(&product[i], &even, &odd);
    }
}

void SIMD_NAME(e3_block_gram)(const e3_eigenrow *a, const e3_eigenrow *b, int size,
                              e3_eigenrow *gram) {
    for (int i = 0; i < E3_MAX_EIGENVALUES; i++) {
        row_sum even = {0}, odd = {0};
        for (int row = 0; row + 1 < size; row += 2) {
            add_scaled(&even, a[row].of[i], &b[row]);
            add_scaled(&odd, a[row + 1].of[i], &b[row + 1]);
        }
        if (size % 2)
            add_scaled(&even, a[size - 1].of[i], &b[size - 1]);
        store_both(&gram[i], &even, &odd);
    }
}

void SIMD_NAME(e3_block_mix)(e3_eigenrow *block, int size, const e3_eigenrow *mixes) {
    for (int row = 0; row < size; row++) {
        row_sum even = {0}, odd = {0};
        for (int k = 0; k < E3_MAX_EIGENVALUES; k += 2) {
            add_scaled(&even, block[row].of[k], &mixes[k]);
            add_scaled(&odd, block[row].of[k + 1], &mixes[k + 1]);
        }
        store_both(&block[row], &even, &odd);
    }
}
