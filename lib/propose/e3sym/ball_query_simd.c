#include "base/lanes.h"
#include "propose/e3sym/ball_query.h"

void SIMD_NAME(e3_ball_scan)(const e3_samples *samples, vec3f center, float radius,
                             e3_ball *patch) {
    const e3_samples own = *samples;
    float per_radius = 1 / radius;
    int count = 0;
    for (int i = 0; i < own.count && count < E3_MAX_PATCH_SIZE; i += LANES) {
        vpoint offset = vdifference((vpoint){vload(own.x + i), vload(own.y + i), vload(own.z + i)},
                                    (vpoint){vsplat(center.x), vsplat(center.y), vsplat(center.z)});
        unsigned inside = vless_bits(vdot(offset, offset), vsplat(radius * radius));
        vcompress(patch->x + count, offset.x * per_radius, inside);
        vcompress(patch->y + count, offset.y * per_radius, inside);
        count += vcompress(patch->z + count, offset.z * per_radius, inside);
    }
    patch->count = e3_min_int(count, E3_MAX_PATCH_SIZE);
}
