/* Pictures and volumes, as the driver sees them. */
#pragma once

#include "detect/kinds.h"

extern const e3_kind e3_raster_kind;

/* After e3_report: adds a picture's local symmetries, and how far each of its symmetries reaches.
 */
e3sym_status e3_report_supports(const e3_search *search, const e3_findings *findings);
