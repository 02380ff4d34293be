/* A stable sort of numbered keys, in linear time. */
#pragma once

#include <stdint.h>

typedef struct {
    uint32_t key;
    int32_t index;
} e3_keyed;

/* Sorts by keys of `bits` bits, from 1 to 32. The result is in `items` or in `spare`, which is as
 * long; it returns the one. */
e3_keyed *e3_radix_sort(e3_keyed *items, e3_keyed *spare, int count, int bits, int threads);
