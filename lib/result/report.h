/* Turns what a search found into the result that the caller reads. */
#pragma once

#include "detect/search.h"

/* An empty result for this cloud, or NULL when memory runs out. */
e3sym_result *e3_result_new(const e3sym_cloud *cloud);

/* Fills search->result, in the input's coordinates, measuring each plane and axis of the group. */
e3sym_status e3_report(const e3_search *search, const e3_findings *findings);
