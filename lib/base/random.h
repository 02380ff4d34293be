/* Seeded random numbers: SplitMix64 (Steele, Lea and Flood, 2014). */
#pragma once

#include "base/vec3.h"

#include <stdint.h>
#include <string.h>

typedef struct {
    uint64_t state;
} e3_random;

static inline uint64_t e3_hash(uint64_t x) {
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9U;
    x = (x ^ (x >> 27)) * 0x94d049bb133111ebU;
    return x ^ (x >> 31);
}

/* Equal points hash alike, also where one has a negative zero. */
static inline uint64_t e3_hash_point(vec3f point) {
    const float coordinates[3] = {point.x + 0, point.y + 0, point.z + 0};
    uint32_t words[3];
    memcpy(words, coordinates, sizeof words);
    return e3_hash(((uint64_t)words[0] << 32 | words[1]) + (words[2] + 1ULL) * 0x9e3779b97f4a7c15U);
}

static inline uint64_t e3_random_bits(e3_random *random) {
    return e3_hash(random->state += 0x9e3779b97f4a7c15U);
}

/* From 0 up to, but not including, 1. */
static inline double e3_random_uniform(e3_random *random) {
    return (double)(e3_random_bits(random) >> 11) * 0x1p-53;
}

static inline uint32_t e3_random_below(e3_random *random, uint32_t limit) {
    return (uint32_t)((e3_random_bits(random) >> 32) * limit >> 32);
}

static inline double e3_random_normal(e3_random *random) {
    double radius = sqrt(-2 * log(1 - e3_random_uniform(random)));
    return radius * cos(2 * E3_PI * e3_random_uniform(random));
}

static inline vec3 e3_random_direction(e3_random *random) {
    double z = 2 * e3_random_uniform(random) - 1, ring = sqrt(1 - z * z);
    double angle = 2 * E3_PI * e3_random_uniform(random);
    return (vec3){ring * cos(angle), ring * sin(angle), z};
}

static inline mat3 e3_random_rotation(e3_random *random) {
    vec3 z = e3_random_direction(random);
    return mat3_frame(z, e3_random_direction(random));
}
