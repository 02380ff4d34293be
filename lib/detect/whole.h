/* Symmetries of a whole surface. */
#pragma once

#include "detect/search.h"

/* Sets search->metric and search->metric_data, which lives in the task's scratch. */
e3sym_status e3_whole_metric(e3_search *search);

/* The whole search. It sets its own metric and ends in e3_report. */
e3sym_status e3_detect_whole(e3_search *search);
