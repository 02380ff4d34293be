
#include "base/simd.h"
#include "shape/cells.h"

enum {
    VECTORS = E3_CELL / LANES,
    AT_ONCE = 4
};

/* Vector `k` of the cell with its real and imaginary parts swapped. */
static vfloat swapped(const vfloat *cell, int k) {
#if LANES == 16
    return _mm512_shuffle_f32x4(cell[k], cell[k], 0x4e);
#else
    return cell[k ^ VECTORS / 2];
#endif
}

void SIMD_NAME(e3_cells_along)(const e3_grid *grid, e3_cell_row row, const e3_steering *steering,
                               e3_hog *out) {
    const e3_grid own = *grid;
    for (int i = 0; i < row.count; i++) {
        const float *corners[4];
        float weights[4];
        vfloat mixed[VECTORS] = {0};
        if (e3_cell_corners(&own, row.x + (float)i * row.step_x, row.y + (float)i * row.step_y,
                            corners, weights))
            for (int corner = 0; corner < 4; corner++)
                for (int k = 0; k < VECTORS; k++)
                    mixed[k] += weights[corner] * vload(corners[corner] + k * LANES);
        for (int k = 0; k < VECTORS; k++)
            vstore(out[i].of + k * LANES,
                   vload(steering->same.of + k * LANES) * mixed[k] +
                       vload(steering->other.of + k * LANES) * swapped(mixed, k));
    }
}

/* Four at once share each load, and hide the latency of one another's sums. */
void SIMD_NAME(e3_cell_dots)(const e3_hog *one, const e3_hog *others, int length, int stride,
                             int count, float *dots) {
    for (int first = 0; first < count; first += AT_ONCE) {
        const float *runs[AT_ONCE];
        vfloat sums[AT_ONCE] = {0};
        for (int i = 0; i < AT_ONCE; i++)
            runs[i] = (const float *)(others + e3_min_int(first + i, count - 1) * stride);
        for (int k = 0; k < length * E3_CELL; k += LANES)
            for (int i = 0; i < AT_ONCE; i++)
                sums[i] += vload((const float *)one + k) * vload(runs[i] + k);
        for (int i = 0; i < AT_ONCE; i++)
            dots[e3_min_int(first + i, count - 1)] = vsum(sums[i]);
    }
}
