/* The group of a point set in more than three dimensions, where there is no list of groups.
 *
 * The group is closed as permutations of a few orbits, which is exact. Those points are then moved
 * to where the permutations are isometries, and every matrix is read from them. */
#pragma once

#include "group/permutations.h"
#include "propose/point_guesses.h"

typedef struct {
    const e3_motion *motion;
    e3_fit fit;
} e3_scored_motion;

typedef struct {
    e3_chain chain;
    int *members;   /* the permuted points, as indices into the set; the base points come first */
    double *places; /* where they are in the exactly symmetric set, packed */
    /* Orthonormal: as many vectors as the chain is deep span the places, and the rest are unused.
     */
    double span[E3SYM_MAX_DIMENSIONS][E3SYM_MAX_DIMENSIONS];
    int miss_count;
    e3_scored_motion *misses; /* the guesses that do not hold, least need first */
} e3_closure;

/* Fits the guesses in place, and closes those that hold. */
e3sym_status e3_close_guesses(const e3_search *search, e3_guesses *guesses, e3_closure *closure);

/* The element that takes the base points to these members. It keeps the unused directions. */
void e3_closure_motion(const e3_closure *closure, int dimensions, const int *images,
                       e3_motion *motion);

/* The members nearest to where a motion takes the base points. False if one is not within `slack`.
 */
bool e3_closure_images(const e3_closure *closure, const e3_motion *motion, double slack,
                       int *images);

/* Fills search->result. Misses that need more than `reach` are not listed. */
e3sym_status e3_report_closure(const e3_search *search, const e3_closure *closure, double reach);
