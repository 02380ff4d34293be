/* Symmetries of a whole surface. */
#pragma once

#include "detect/search.h"

/* Sets search->metric and search->metric_data, which lives in the task's scratch. */
e3sym_status e3_whole_metric(e3_search *search);

/* Sets the metric, and runs the sources up to e3_settle. */
e3sym_status e3_search_whole(e3_search *search, e3_findings *findings);

/* The same, and then e3_report. */
e3sym_status e3_detect_whole(e3_search *search);
