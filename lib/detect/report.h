/* Turns what a search found into the result that the caller reads. */
#pragma once

#include "fit/search.h"

/* The public form of a fit. */
e3sym_fit e3_report_fit(const e3_search *search, e3_fit fit);

/* Fills search->result, in the input's coordinates, measuring each plane and axis of the group. */
e3sym_status e3_report(const e3_search *search, const e3_findings *findings);

/* Copies a spectrum and its self-alignments to search->result. */
e3sym_status e3_report_alignments(const e3_search *search, const struct e3_alignments *found);
