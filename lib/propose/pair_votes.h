/* The few mirrors of a partial surface that deserve a close look. */
#pragma once

#include "fit/partial.h"

enum {
    E3_FINALISTS = 10
};

/* `given` holds the candidates to start from, or is NULL for the surface's own. Without `refine`,
 * no plane moves. For an `uneven` object it starts from every direction, and matches more loosely.
 */
e3sym_status e3_find_mirrors(const e3_partial *partial, const e3_candidates *given, bool refine,
                             bool uneven, e3_group finalists[E3_FINALISTS], int *count,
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
