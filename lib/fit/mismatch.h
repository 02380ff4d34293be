/* Where a partial surface lacks a symmetry, and why. */
#pragma once

#include "fit/evidence.h"

/* In the partial's frame. */
typedef struct {
    double matched; /* the share of all the samples that land within the tolerance */
    /* Of the samples whose partners are not missing, and that are not loose from the rest. */
    double rms, largest, need;
    double unevenness; /* three in four of the samples that land at all come this near */
    double broken;     /* the share whose partners an open rim or a camera shows to be missing */
    int exception_count;
    e3_exception exceptions[E3_MAX_EXCEPTIONS];
} e3_mismatch;

/* With `fragment`, a part that has no partner is taken to have lost it, unless something speaks
 * against that. */
void e3_find_mismatch(const e3_partial *partial, const e3_isometry *move, double tolerance,
                      int samples, bool fragment, e3_mismatch *mismatch);

/* The share of the surface that a further move shows to differ, and that no missing part explains.
 * What is missing where a sample lands may be there under the `known` symmetry, so the sample must
 * stray at both places, and beside another that strays. */
double e3_differing_share(const e3_partial *partial, const e3_isometry *move,
                          const e3_isometry *known);
