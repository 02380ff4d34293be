#include "base/lanes.h"
#include "fit/camera.h"

/* The exponent, and a polynomial in the mantissa that is good to 1e-4. */
static inline vfloat logarithm(vfloat v) {
    vfloat exponent = vto_float(((vint)v >> 23) - 127);
    vfloat m = (vfloat)(((vint)v & 0x7fffff) | 0x3f800000) - 1;
    return exponent * 0.693147F + m * (0.99742F + m * (-0.47128F + m * (0.22568F - m * 0.05875F)));
}

void SIMD_NAME(e3_take_picture)(const e3_view_samples *samples, int count, e3_picture *picture) {
    const int last = (1 << E3_VIEW_BITS) - 1;
    const float nearness = picture->nearness;
    float axes[3][3];
    memcpy(axes, picture->axes, sizeof axes);
    float shrinks[E3_VIEW_SAMPLES];
    /* In three loops, since the rounds of one would be too long to overlap. */
    for (int i = 0; i < count; i += LANES) {
        vpoint point = vload_point(&samples->point[0][i], E3_VIEW_SAMPLES);
        vpoint normal = vload_point(&samples->normal[0][i], E3_VIEW_SAMPLES);
        vfloat depth = vproject(point, axes[2]);
        vfloat shrink = 1 / vmax(1 + nearness * depth, vsplat(E3_LEAST_DISTANCE));
        vint column = vtruncate(vproject(point, axes[0]) * shrink + E3_VIEW_OFFSET) & last;
        vint row = vtruncate(vproject(point, axes[1]) * shrink + E3_VIEW_OFFSET) & last;
        vfloat facing = (vproject(normal, axes[2]) + nearness * vdot(normal, point)) * shrink;
        vstore_int(picture->cell + i, row << E3_VIEW_BITS | column);
        vstore(picture->depth + i, depth);
        vstore(picture->facing + i, vabs(facing));
        vstore(shrinks + i, shrink * shrink);
    }
    for (int i = 0; i < count; i += LANES) {
        vfloat facing = vload(picture->facing + i);
        vstore(shrinks + i,
               vsqrt(vload(samples->flat + i) * facing * facing + vload(samples->bulk + i)) *
                   vload(shrinks + i));
    }
    vfloat areas = {0}, log_areas = {0};
    for (int i = 0; i < count; i += LANES) {
        vfloat area = vload(shrinks + i);
        areas += vload(samples->weight + i) * area;
        log_areas += vload(samples->weight + i) * logarithm(area);
    }
    picture->areas = vsum(areas);
    picture->log_areas = vsum(log_areas);
}
