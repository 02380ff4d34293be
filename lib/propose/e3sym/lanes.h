/* What the network's tuned kernels share, beyond base/simd.h. */
#pragma once

#include "base/simd.h"
#include "propose/e3sym/samples.h"

typedef struct {
    vfloat x, y, z, squared;
} e3_offsets;

/* From `from` to a vector of samples. */
static inline e3_offsets e3_offsets_to(const e3_samples *samples, int first, vec3f from) {
    vfloat x = vload(samples->x + first) - from.x, y = vload(samples->y + first) - from.y;
    vfloat z = vload(samples->z + first) - from.z;
    return (e3_offsets){x, y, z, vfma(x, x, vfma(y, y, z * z))};
}
