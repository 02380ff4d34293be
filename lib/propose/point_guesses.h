/* The sources of candidate symmetries for a point set. */
#pragma once

#include "base/array.h"
#include "fit/match.h"

/* A list in the task's scratch memory. */
typedef E3_ARRAY(e3_motion) e3_guesses;

static inline e3sym_status e3_guesses_add(e3_guesses *guesses, const e3_motion *motion,
                                          e3_task *task) {
    return E3_PUSH(guesses, &task->scratch, *motion) ? E3SYM_OK : e3_out_of_memory(task->error);
}

/* The isometries about the centroid that leave every point within about `reach` of a partner. Above
 * three dimensions it gives only enough of them to generate the rest. */
e3sym_status e3_guess_by_anchors(const e3_search *search, double reach, e3_guesses *guesses);

/* The few best mirrors through the centroid, however badly they fit. */
e3sym_status e3_guess_mirrors(const e3_search *search, e3_guesses *guesses);

/* In two or three dimensions, the best isometries about any centre that are not in `known`, where a
 * share of the points may have no partner. */
e3sym_status e3_guess_by_congruence(const e3_search *search, const e3_group *known,
                                    double unmatched, e3_guesses *guesses);

/* The spectral self-alignments, for distances that agree to about `reach`. With `publish`, they and
 * the spectrum also go into search->result. */
e3sym_status e3_guess_by_spectrum(const e3_search *search, double reach, bool publish,
                                  e3_guesses *guesses);
