/* How far a move takes a mesh from itself, at the worst place. */
#pragma once

#include "fit/exact.h"

/* The worst place of the feature that `place`, which has been landed, is on. */
e3_miss e3_worst_about(e3_exact *exact, const e3_isometry *move, e3_miss place);

/* Raises a sampled fit to what exact->misses and a sounding show under this move: its need, its
 * matched share and its largest distance. An `effort` of 0 is for a move outside the overall group,
 * whose misses must be looked for. */
void e3_exact_describe(e3_exact *exact, const e3_isometry *move, double effort, e3_fit *fit);
