/* Detection and checking for a discrete cloud, in any dimension. */
#pragma once

#include "fit/search.h"

/* Above three dimensions, where groups have no names. It fills search->result. */
e3sym_status e3_detect_any_dimension(e3_search *search);

/* The body of e3sym_check. `matrix` is an isometry in the input's coordinates, and so is `refined`,
 * which may be NULL. The search needs no result. */
e3sym_status e3_check_points(e3_search *search, const double *matrix, double *refined,
                             e3sym_fit *fit);
