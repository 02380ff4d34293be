/* Closing the group of a partial shape. It grows in `established`, from what is surest. */
#pragma once

#include "detect/partial_metric.h"

/* Starts from the group that holds of all the points, as if none were missing. */
void e3_start_from_whole(const e3_search *search, e3_partial *partial, const e3_group *whole);

/* Takes in each likely symmetry that the group can hold without an element that the scan
 * contradicts, and fills the findings. `weighed` is likeliest first. */
void e3_close_partial_group(const e3_search *search, e3_partial *partial, const e3_finding *weighed,
                            int count, e3_findings *findings);
