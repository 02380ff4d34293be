/* The loss of one point that seeks its own place among candidates, by feature distance alone. */
#pragma once

#include "propose/e3sym/samples.h"

/* A candidate's nearness is (1 - (d / E3_PLACE_RADIUS)^2)^2 at a distance d from the place. */
#define E3_PLACE_RADIUS 0.05F
#define E3_LEAST_NEARNESS 0.2F

/* -log of the expected nearness of a candidate that is drawn by a softmax over -distances. It
 * replaces each of the padded distances by the loss's derivative by it. It returns -1 instead where
 * no candidate at a finite distance has E3_LEAST_NEARNESS. */
typedef float e3_contrast_fn(float *distances, const e3_samples *candidates, vec3f place);
E3_DECLARE_KERNEL(e3_contrast_fn, e3_contrast);
