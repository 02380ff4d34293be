#include "base/select.h"

#include <stdlib.h>

/* Moves the values below the pivot, or with `equal` those not above it, to the front. Without a
 * branch, because each comparison is a coin toss. */
static inline int partition(float *values, int count, float pivot, int equal) {
    int kept = 0;
    for (int i = 0; i < count; i++) {
        float value = values[i];
        values[i] = values[kept];
        values[kept] = value;
        kept += equal ? !(value > pivot) : value < pivot;
    }
    return kept;
}

static float middle_of(float a, float b, float c) {
    float low = a < b ? a : b, high = a < b ? b : a;
    return c < low ? low : c > high ? high : c;
}

float e3_quantile(float *values, int count, double share) {
    int rank = (int)(share * (count - 1) + 0.5);
    for (;;) {
        float pivot =
            middle_of(values[count / 4], values[count / 2], values[count - 1 - count / 4]);
        int below = partition(values, count, pivot, 0);
        if (rank < below) {
            count = below;
            continue;
        }
        /* Those that equal the pivot are set aside only where nothing else would be. */
        int settled = below ? below : partition(values, count, pivot, 1);
        if (rank < settled)
            return pivot;
        values += settled;
        count -= settled;
        rank -= settled;
    }
}

static int by_key(const void *a, const void *b) {
    const e3_ranked *first = a, *second = b;
    return first->key != second->key ? (first->key > second->key ? 1 : -1)
                                     : first->index - second->index;
}

void e3_sort_ranked(e3_ranked *items, int count) {
    qsort(items, (size_t)count, sizeof *items, by_key);
}
