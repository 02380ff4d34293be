/* Closing a point set's guesses into one of the named groups of two and three dimensions. */
#pragma once

#include "propose/point_guesses.h"

extern const e3_metric e3_point_metric;

/* Grows the findings by guesses whose points land within about `reach`, and by the symmetries that
 * move no point of a flat, straight or single set. */
e3sym_status e3_grow_by_guesses(const e3_search *search, const e3_guesses *guesses, double reach,
                                e3_findings *findings);
