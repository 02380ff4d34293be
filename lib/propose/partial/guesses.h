/* Rough mirrors of a scene, from its geometry alone. */
#pragma once

#include "fit/partial/scene.h"

/* The plane normal . x = offset. */
typedef struct {
    vec3 normal;
    double offset;
    float score;
} e3_guess;

/* Up to `most` planes on which the most pairs of probes agree, whose normals mirror each other. */
e3sym_status e3_vote_for_mirrors(const e3_scene *scene, int most, e3_guess *guesses, int *count,
                                 e3_task *task);

/* The pairs that one probe makes with those from `first`, a multiple of 16, up to `end`. It writes
 * their partners and weights, and may write 16 more. Returns how many. */
typedef int e3_mirror_pairs_fn(const e3_probes *probes, int probe, int first, int end,
                               int32_t *partners, float *weights);
E3_DECLARE_KERNEL(e3_mirror_pairs_fn, e3_mirror_pairs);

/* For both versions of the kernel. A short pair gives a poor normal. */
#define E3_PAIR_DIFFER 0.94F
#define E3_PAIR_AGREE 0.99F
#define E3_PAIR_ROUGH_ALLOWANCE 0.1F
#define E3_SHORT_PAIR 0.04F
#define E3_LONG_PAIR 0.4F
#define E3_PAIR_SLIDING_LOSS 0.9F
#define E3_LEAST_VOTE 0.05F
