/* Sources of candidates that need only the moments and the distance field of a whole surface.
 *
 * Each is an e3_source, and takes the survey from search->metric_data. */
#pragma once

#include "fit/search.h"

/* Round shapes and gears: the continuous axis and the strongest harmonics. */
e3_source e3_propose_round;

/* The symmetries of the principal axes, and where two moments are equal, those about the third. */
e3_source e3_propose_principal;

/* Where all moments are equal: mirrors and rotations in every direction. */
e3_source e3_propose_any_direction;

/* Where an odd part has turned the principal axes: mirrors in every direction. */
e3_source e3_propose_any_mirror;

/* Rotations and rotoreflections about an axis, and mirrors and half turns across it. */
void e3_propose_about(const e3_search *search, vec3 axis, vec3 center, e3_candidates *candidates);

/* A mirror through the axis of a survey's teeth and a half turn across it, which keep them in step:
 * the best of each, unless `any` will do. */
void e3_propose_spokes(const e3_search *search, bool any, e3_candidates *candidates);
