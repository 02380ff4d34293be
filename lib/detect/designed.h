/* The two answers for a designed mesh, in which every feature counts. */
#pragma once

#include "fit/exact.h"
#include "propose/survey.h"

/* Takes the findings of the probes, whose metric the search has. If the mesh is designed, it sets
 * search->exact, and gives them the exact group, the overall one, and the features between. */
e3sym_status e3_judge_designed(e3_search *search, const e3_survey *survey, e3_findings *findings);

/* Sets the findings' exceptions and asymmetry from exact->misses: those of the overall group's
 * generators. It leaves there only the misses that lie on the features themselves. */
e3sym_status e3_list_features(e3_exact *exact, e3_findings *findings);
