/* Robust ICP of a whole surface against itself. */
#pragma once

#include "detect/search.h"

/* The refine call of an e3_metric. */
void e3_refine_on_surface(const e3_search *search, e3_group *group, double effort);
