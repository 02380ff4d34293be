/* Detection and checking for a discrete cloud, in any dimension. */
#pragma once

#include "propose/point_guesses.h"

/* Above three dimensions, where groups have no names. It fills search->result. */
e3sym_status e3_detect_any_dimension(e3_search *search);

/* The body of e3sym_check. `matrix` is an isometry in the input's coordinates, and so is `refined`,
 * which may be NULL. The search needs no result. */
e3sym_status e3_check_points(e3_search *search, const double *matrix, double *refined,
                             e3sym_fit *fit);

/* ---- Between the stages ---- */

/* Grows the findings by guesses whose points land within about `reach`, and by the symmetries that
 * move no point of a flat, straight or single set. */
e3sym_status e3_grow_by_guesses(const e3_search *search, const e3_guesses *guesses, double reach,
                                e3_findings *findings);

/* Given the group that holds, fills in the overall one and its exceptions. */
e3sym_status e3_find_points_overall(const e3_search *search, e3_findings *findings);

/* The same where the points are the cells of a mask, which sets *is_mask. */
e3sym_status e3_find_mask_overall(const e3_search *search, e3_findings *findings, bool *is_mask);

/* Above three dimensions: fits the guesses in place, closes those that hold, and fills
 * search->result. Misses that need more than `reach` are not listed. */
e3sym_status e3_close_by_permutations(const e3_search *search, e3_guesses *guesses, double reach);
