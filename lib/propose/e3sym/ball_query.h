/* The patch of samples around a point: the ball query of the paper's section 3.2. */
#pragma once

#include "base/options.h"
#include "propose/e3sym/samples.h"

/* Offsets from the centre of the ball, in radii. They keep the samples' order, so a prefix of a
 * patch covers it evenly. */
typedef struct {
    _Alignas(64) float x[E3_MAX_PATCH_SIZE + E3_BLOCK];
    float y[E3_MAX_PATCH_SIZE + E3_BLOCK], z[E3_MAX_PATCH_SIZE + E3_BLOCK];
    int count;
} e3_ball;

/* Each of these two gives the first E3_MAX_PATCH_SIZE samples that lie within `radius`. The first
 * tests every sample. The second searches the samples' kd-tree, and needs `found` for scratch. */
typedef void e3_ball_scan_fn(const e3_samples *samples, vec3f center, float radius, e3_ball *patch);
E3_DECLARE_KERNEL(e3_ball_scan_fn, e3_ball_scan);

void e3_ball_search(const e3_samples *samples, const e3_kdtree *tree, vec3f center, float radius,
                    e3_neighbour found[E3_MAX_SAMPLE_COUNT + E3_LEAF_SIZE], e3_ball *patch);

/* Whether the tree is the faster, as it is for a small ball among many samples. */
bool e3_ball_wants_tree(int sample_count, double radius);
