/* Symmetries of a surface of which a part is missing: a broken object, or one view of it. */
#pragma once

#include "fit/search.h"

/* Sets search->metric and search->metric_data, which lives in the task's scratch. Under this metric
 * a point that lands where nothing was seen is unknown, and no mismatch. */
e3sym_status e3_partial_metric(e3_search *search);

/* The whole search, for a surface. It sets its own metric. */
e3sym_status e3_search_partial(e3_search *search, e3_findings *findings);

/* Whether a surface is plainly a fragment or a single view. */
e3sym_status e3_looks_incomplete(const e3_search *search, bool *incomplete);
