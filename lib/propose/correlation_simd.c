#include "base/simd.h"
#include "propose/picture_sources.h"

void SIMD_NAME(e3_fold_row)(const e3_hog *row, int count, const e3_hog *signs, int from, int to,
                            float *sums) {
    for (int s = from; s < 2 * count - 1 - from; s++) {
        int end = e3_min_int(e3_min_int((s + to + 1) / 2, count), s + 1);
        vfloat sum = {0};
        for (int k = 0; k < E3_CELL; k += LANES) {
            vfloat part = {0};
            for (int j = (s + from + 1) / 2; j < end; j++)
                part += vload(row[j].of + k) * vload(row[s - j].of + k);
            sum += part * vload(signs->of + k);
        }
        sums[s] += vsum(sum);
    }
}
