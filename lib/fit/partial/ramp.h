/* Soft thresholds, so that no score jumps with a small change of the input. */
#pragma once

/* Unlike fminf and fmaxf these compile to one instruction. */
static inline float e3_minf(float a, float b) {
    return a < b ? a : b;
}
static inline float e3_maxf(float a, float b) {
    return a > b ? a : b;
}

static inline float e3_unit_clamp(float x) {
    return e3_minf(e3_maxf(x, 0), 1);
}

/* 0 up to `from`, 1 from `to` on, and straight between. `to` may be the lower. */
static inline float e3_ramp(float x, float from, float to) {
    return e3_unit_clamp((x - from) * (1 / (to - from)));
}
