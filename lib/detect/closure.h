/* Closing a group from candidates, for any kind of shape. */
#pragma once

#include "fit/search.h"

/* Refines and verifies the candidates. Those that plainly hold grow findings->group, and the others
 * that come near are kept as misses. It may be called again with more candidates. */
e3sym_status e3_grow(const e3_search *search, const e3_candidates *candidates,
                     e3_findings *findings);

/* After the last e3_grow: adds the misses that the search's tolerance accepts, and finds the
 * tolerance that would accept the next ones. */
e3sym_status e3_settle(const e3_search *search, e3_findings *findings);

/* One link, for a metric whose verdict is yes or no: the group becomes its join with the candidate
 * if both hold. A pose is refined only where it fails as it is. */
void e3_try_join(const e3_search *search, e3_group *group, const e3_group *candidate);
