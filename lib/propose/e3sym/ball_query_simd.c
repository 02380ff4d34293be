#include "propose/e3sym/ball_query.h"
#include "propose/e3sym/lanes.h"

void SIMD_NAME(e3_ball_scan)(const e3_samples *samples, vec3f center, float radius,
                             e3_ball *patch) {
    const e3_samples own = *samples;
    float per_radius = 1 / radius;
    int count = 0;
    for (int i = 0; i < own.count && count < E3_MAX_PATCH_SIZE; i += LANES) {
        e3_offsets offsets = e3_offsets_to(&own, i, center);
        unsigned inside = vless_bits(offsets.squared, vsplat(radius * radius));
        vcompress(patch->x + count, offsets.x * per_radius, inside);
        vcompress(patch->y + count, offsets.y * per_radius, inside);
        count += vcompress(patch->z + count, offsets.z * per_radius, inside);
    }
    patch->count = e3_min_int(count, E3_MAX_PATCH_SIZE);
}
