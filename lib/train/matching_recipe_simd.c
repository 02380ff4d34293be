#include "base/options.h"
#include "propose/e3sym/lanes.h"
#include "train/recipes.h"

/* e^x for x <= 0, to 1e-5, and 0 from where it no longer counts beside 1. */
static inline vfloat falling_exp(vfloat x) {
    vfloat power = vmin(vmax(x * 1.44269504F, vsplat(-30)), vsplat(0));
    vint whole = vtruncate(power - 0.5F);
    vfloat t = (power - vto_float(whole)) * 0.69314718F;
    vfloat rest = 1 + t * (1 + t * (0.5F + t * (1.0F / 6 + t * (1.0F / 24 + t * (1.0F / 120)))));
    return (vfloat)(((vint)rest + whole * (1 << 23)) & (power > -30));
}

float SIMD_NAME(e3_contrast)(float *distances, const e3_samples *candidates, vec3f place) {
    float near[E3_MAX_SAMPLE_COUNT], per_square = 1 / (E3_PLACE_RADIUS * E3_PLACE_RADIUS);
    int count = e3_padded(candidates->count);
    vfloat least = vsplat(INFINITY), least_near = least, nearest = {0};
    for (int i = 0; i < count; i += LANES) {
        vfloat distance = vload(distances + i);
        vfloat root = 1 - e3_offsets_to(candidates, i, place).squared * per_square;
        vint is_near = (root > 0) & (distance < INFINITY);
        vfloat nearness = vselect(is_near, root * root, vsplat(0));
        vstore(near + i, nearness);
        least = vmin(least, distance);
        least_near = vmin(least_near, vselect(is_near, distance, least_near));
        nearest = vmax(nearest, nearness);
    }
    if (vgreatest(nearest) < E3_LEAST_NEARNESS)
        return -1;
    float best = vleast(least), best_near = vleast(least_near);
    vfloat sums = {0}, near_sums = {0};
    for (int i = 0; i < count; i += LANES) {
        vfloat distance = vload(distances + i), chance = falling_exp(best - distance);
        vfloat near_chance = vload(near + i) * falling_exp(best_near - distance);
        sums += chance;
        near_sums += near_chance;
        vstore(distances + i, chance);
        vstore(near + i, near_chance);
    }
    float share = 1 / vsum(sums), near_share = 1 / vsum(near_sums);
    for (int i = 0; i < count; i += LANES)
        vstore(distances + i, vload(near + i) * near_share - vload(distances + i) * share);
    return fmaxf(logf(near_share / share) + best_near - best, 0);
}
