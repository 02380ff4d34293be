#include "base/radix_sort.h"

#include <string.h>

enum {
    MOST_DIGIT_BITS = 11 /* so that the counters stay in the first cache */
};

static void sort_by_digit(const e3_keyed *from, e3_keyed *to, int count, int shift, int width) {
    int next[1 << MOST_DIGIT_BITS];
    uint32_t mask = (1U << width) - 1;
    memset(next, 0, sizeof *next << width);
    for (int i = 0; i < count; i++)
        next[from[i].key >> shift & mask]++;
    for (int digit = 0, start = 0; digit < 1 << width; digit++) {
        int size = next[digit];
        next[digit] = start;
        start += size;
    }
    for (int i = 0; i < count; i++)
        to[next[from[i].key >> shift & mask]++] = from[i];
}

e3_keyed *e3_radix_sort(e3_keyed *items, e3_keyed *spare, int count, int bits) {
    int passes = (bits + MOST_DIGIT_BITS - 1) / MOST_DIGIT_BITS;
    int width = (bits + passes - 1) / passes;
    for (int pass = 0; pass < passes; pass++) {
        sort_by_digit(items, spare, count, pass * width, width);
        e3_keyed *sorted = spare;
        spare = items;
        items = sorted;
    }
    return items;
}
