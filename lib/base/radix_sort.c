#include "base/radix_sort.h"

#include "base/parallel.h"
#include "base/vec3.h"

#include <string.h>

enum {
    MOST_DIGIT_BITS = 11, /* so that the counters stay in the first cache */
    MOST_PARTS = 4,
    FEWEST_IN_PART = 32768
};

typedef struct {
    const e3_keyed *from;
    e3_keyed *to;
    int count, parts, shift, width;
    int next[MOST_PARTS]
            [1 << MOST_DIGIT_BITS]; /* where each part puts its next key of each digit */
} sort_pass;

static int part_start(const sort_pass *p, int part) {
    return (int)((int64_t)p->count * part / p->parts);
}

static void count_digits(const void *context, int part, int count) {
    sort_pass *p = *(sort_pass *const *)context;
    (void)count;
    const e3_keyed *from = p->from;
    int *counts = memset(p->next[part], 0, sizeof(int) << p->width), shift = p->shift;
    uint32_t mask = (1U << p->width) - 1;
    for (int i = part_start(p, part), end = part_start(p, part + 1); i < end; i++)
        counts[from[i].key >> shift & mask]++;
}

static void deal_out(const void *context, int part, int count) {
    sort_pass *p = *(sort_pass *const *)context;
    (void)count;
    const e3_keyed *from = p->from;
    e3_keyed *to = p->to;
    int *next = p->next[part], shift = p->shift;
    uint32_t mask = (1U << p->width) - 1;
    for (int i = part_start(p, part), end = part_start(p, part + 1); i < end; i++)
        to[next[from[i].key >> shift & mask]++] = from[i];
}

static void sort_by_digit(sort_pass *p, int threads) {
    e3_parallel(count_digits, &p, p->parts, 1, threads);
    for (int digit = 0, start = 0; digit < 1 << p->width; digit++)
        for (int part = 0; part < p->parts; part++) {
            int size = p->next[part][digit];
            p->next[part][digit] = start;
            start += size;
        }
    e3_parallel(deal_out, &p, p->parts, 1, threads);
}

e3_keyed *e3_radix_sort(e3_keyed *items, e3_keyed *spare, int count, int bits, int threads) {
    int passes = (bits + MOST_DIGIT_BITS - 1) / MOST_DIGIT_BITS;
    sort_pass p;
    p.count = count;
    p.parts = e3_min_int(e3_min_int(threads, MOST_PARTS), 1 + count / (2 * FEWEST_IN_PART));
    p.width = (bits + passes - 1) / passes;
    for (int pass = 0; pass < passes; pass++) {
        p.from = items;
        p.to = spare;
        p.shift = pass * p.width;
        sort_by_digit(&p, threads);
        spare = items;
        items = p.to;
    }
    return items;
}
