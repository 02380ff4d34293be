/* Trying guesses in the distance field, so that only the promising ones are refined. */
#pragma once

#include "fit/search.h"
#include "propose/field.h"

/* A guess that misses by more than this, in the field, cannot even be a near miss. */
double e3_screen_limit(const e3_search *search);

/* The field's miss for the group's generators. */
double e3_screen(const e3_field *field, const e3_group *group);

/* Turns a mirror or a rotation, and shifts a mirror, to the nearest low of the field. Returns the
 * miss there. */
double e3_polish(const e3_search *search, const e3_field *field, e3_group *group);

/* Drops the candidates from `first` on that miss by more than the limit, and sorts the others,
 * best first. With `keep_a_mirror`, the best mirror stays however far it misses. */
void e3_screen_candidates(const e3_search *search, const e3_field *field, e3_candidates *candidates,
                          int first, bool keep_a_mirror);
