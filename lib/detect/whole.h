/* Symmetries of a whole surface. */
#pragma once

#include "fit/search.h"

/* Sets search->metric and search->metric_data, which lives in the task's scratch. */
e3sym_status e3_whole_metric(e3_search *search);

/* Sets the metric, and runs the sources up to e3_settle. */
e3sym_status e3_search_whole(e3_search *search, e3_findings *findings);
