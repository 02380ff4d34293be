/* Vectors of three coordinates, one a lane, for *_simd.c files. */
#pragma once

#include "base/simd.h"

typedef struct {
    vfloat x, y, z;
} vpoint;

/* From three columns that are `stride` floats apart. */
static inline vpoint vload_point(const float *from, size_t stride) {
    return (vpoint){vload(from), vload(from + stride), vload(from + 2 * stride)};
}

static inline vpoint vsplat_point(const float *from, size_t stride) {
    return (vpoint){vsplat(from[0]), vsplat(from[stride]), vsplat(from[2 * stride])};
}

static inline vpoint vdifference(vpoint a, vpoint b) {
    return (vpoint){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline vpoint vscaled(vpoint a, vfloat s) {
    return (vpoint){a.x * s, a.y * s, a.z * s};
}

static inline vpoint vselect_point(vint mask, vpoint yes, vpoint no) {
    return (vpoint){vselect(mask, yes.x, no.x), vselect(mask, yes.y, no.y),
                    vselect(mask, yes.z, no.z)};
}

static inline vfloat vdot(vpoint a, vpoint b) {
    return vfma(a.z, b.z, vfma(a.y, b.y, a.x * b.x));
}

static inline vfloat vproject(vpoint a, const float axis[3]) {
    return vdot(a, vsplat_point(axis, 1));
}

static inline vpoint vcross(vpoint a, vpoint b) {
    return (vpoint){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline vfloat vclamp(vfloat v, float low, float high) {
    return vmin(vmax(v, vsplat(low)), vsplat(high));
}

/* As e3_ramp. */
static inline vfloat vramp(vfloat v, float from, float to) {
    return vclamp((v - from) * (1 / (to - from)), 0, 1);
}
