/* Detection and checking for a discrete cloud, in any dimension. */
#pragma once

#include "detect/search.h"

/* Takes a search with its cloud, model, task, tolerance and an empty result, and fills the result.
 */
e3sym_status e3_detect_points(e3_search *search);

/* The body of e3sym_check. `matrix` is an isometry in the input's coordinates, and so is `refined`,
 * which may be NULL. The search needs no result. */
e3sym_status e3_check_points(e3_search *search, const double *matrix, double *refined,
                             e3sym_fit *fit);
