/* What the makers of shapes share. */
#pragma once

#include "base/random.h"
#include "samples/parts.h"
#include "samples/shapes.h"

enum {
    E3_ROUND_SIDES = 48
};

/* A usual size, changed by up to 15%. */
static inline double e3_about(double size, e3_random *random) {
    return size * (0.85 + 0.3 * e3_random_uniform(random));
}

/* An empty solid whose main axis is z. */
static inline e3_solid e3_upright(e3_family family, int order) {
    return (e3_solid){.group = {family, order, mat3_identity(), {0, 0, 0}}};
}

/* An empty solid whose one mirror is x = 0. */
static inline e3_solid e3_bilateral(void) {
    return (e3_solid){.group = {E3_CNH, 1, {{{0, 1, 0}, {0, 0, 1}, {1, 0, 0}}}, {0, 0, 0}}};
}
