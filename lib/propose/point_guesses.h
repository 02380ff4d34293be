/* The sources of candidate symmetries for a point set, in any dimension. */
#pragma once

#include "fit/match.h"

/* A list in the task's scratch memory. Zero is an empty one. */
typedef struct {
    int count, capacity;
    e3_motion *motions;
} e3_guesses;

e3sym_status e3_guesses_add(e3_guesses *guesses, const e3_motion *motion, e3_task *task);

/* The isometries about the centroid that leave every point within about `reach` of a partner. Above
 * three dimensions it gives only enough of them to generate the rest. */
e3sym_status e3_guess_by_anchors(const e3_search *search, double reach, e3_guesses *guesses);

/* The few best mirrors, however badly they fit. For a partial set they need not meet the centroid.
 */
e3sym_status e3_guess_mirrors(const e3_search *search, e3_guesses *guesses);

/* The spectral self-alignments, for distances that agree to about `reach`. With `publish`, they and
 * the spectrum also go into search->result. */
e3sym_status e3_guess_by_spectrum(const e3_search *search, double reach, bool publish,
                                  e3_guesses *guesses);
