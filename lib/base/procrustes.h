/* The isometry that best takes points to their partners, in any dimension. */
#pragma once

#include "base/motion.h"

/* Sums over the pairs. Zero, but for `dimensions`, is an empty one. */
typedef struct {
    int dimensions;
    double weight;
    double from[E3SYM_MAX_DIMENSIONS], to[E3SYM_MAX_DIMENSIONS];
    double products[E3SYM_MAX_DIMENSIONS][E3SYM_MAX_DIMENSIONS];
} e3_procrustes;

void e3_procrustes_add(e3_procrustes *sums, const double *from, const double *to, double weight);

/* Replaces `motion` by the best fit, without any shift along its axis or mirror. Across directions
 * in which the points spread by much less than `thinness`, it stays as it was. The points have
 * about unit size. False, with no change, if there are no pairs. */
bool e3_procrustes_solve(const e3_procrustes *sums, double thinness, e3_motion *motion);
