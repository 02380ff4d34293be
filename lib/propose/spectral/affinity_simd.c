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
        unsigned bits = vless_bits(vsplat(0), vselect(open, left, vsplat(0)));
        vcompress_int(columns + count, column, bits);
        count += vcompress(values + count, left * left, bits);
    }
    return count;
}
