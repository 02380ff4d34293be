/* A set of small numbers, as an array of words with a bit for each. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    E3_SET_BITS = 64
};

static inline int e3_set_words(int count) {
    return (count + E3_SET_BITS - 1) / E3_SET_BITS;
}

static inline void e3_set_add(uint64_t *set, int member) {
    set[member / E3_SET_BITS] |= (uint64_t)1 << member % E3_SET_BITS;
}

static inline bool e3_set_has(const uint64_t *set, int member) {
    return set[member / E3_SET_BITS] >> member % E3_SET_BITS & 1;
}

/* The least member among some of a word's bits. */
static inline int e3_set_lowest(int word, uint64_t bits) {
    return word * E3_SET_BITS + __builtin_ctzll(bits);
}
