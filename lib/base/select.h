/* Order statistics: a quantile in linear time, and a short list of the best. */
#pragma once

#include <stdint.h>

/* The value that a `share` of the values, from 0 to 1, lies below. It reorders them. count >= 1. */
float e3_quantile(float *values, int count, double share);

typedef struct {
    double key;
    int32_t index;
} e3_ranked;

/* Least key first, and of equal keys the lowest index. */
void e3_sort_ranked(e3_ranked *items, int count);

/* Puts `next` in a sorted list of at most `most`, after its equals, and counts it. A full list
 * gives up its last. With `.cost, <` the cheapest come first; the field of a number is empty. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define E3_INSERT_SORTED(items, count, most, next, field, before)                                  \
    do {                                                                                           \
        int at_ = (count);                                                                         \
        (count) += at_ < (most);                                                                   \
        for (; at_ > 0 && (next)field before(items)[at_ - 1] field; at_--)                         \
            if (at_ < (most))                                                                      \
                (items)[at_] = (items)[at_ - 1];                                                   \
        if (at_ < (most))                                                                          \
            (items)[at_] = (next);                                                                 \
    } while (0)
/* NOLINTEND(bugprone-macro-parentheses) */
