/* The patch of samples around a point: the ball query of the paper's section 3.2. */
#pragma once

#include "base/options.h"
#include "net/samples.h"

/* Offsets from the centre of the ball, in radii. They keep the samples' order, so a prefix of a
 * patch covers it evenly. */
typedef struct {
    _Alignas(64) float x[E3_MAX_PATCH_SIZE + E3_BLOCK];
    float y[E3_MAX_PATCH_SIZE + E3_BLOCK], z[E3_MAX_PATCH_SIZE + E3_BLOCK];
    int count;
} e3_ball;

/* The first E3_MAX_PATCH_SIZE samples that lie within `radius`. */
typedef void e3_ball_scan_fn(const e3_samples *samples, vec3f center, float radius, e3_ball *patch);
E3_DECLARE_KERNEL(e3_ball_scan_fn, e3_ball_scan);
