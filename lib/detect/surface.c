/* The search of a mesh or a scan: as a whole first, and then for what it may lack. */
#include "base/error.h"
#include "detect/kinds.h"
#include "detect/partial.h"
#include "detect/whole.h"

static const double nearly_a_mirror = 0.015; /* an RMS */

/* Looking for a missing part costs more than all the rest. A shape with a symmetry has none, and
 * nor has a mesh that nearly has a mirror, since its distances are exact. */
static bool may_be_incomplete(const e3_search *search, const e3_findings *findings) {
    for (int i = 0; search->cloud->surface->mesh && i < findings->miss_count; i++)
        if (e3_group_is_mirror(&findings->misses[i].group) &&
            findings->misses[i].fit.rms < nearly_a_mirror)
            return false;
    return e3_group_size(&findings->group) == 1;
}

static e3sym_status set_metric(e3_search *search) {
    return search->task->options.partial ? e3_partial_metric(search) : e3_whole_metric(search);
}

static e3sym_status find(e3_search *search, e3_findings *findings) {
    if (search->task->options.method == E3SYM_METHOD_E3SYM && search->cloud->info.dimensions == 2)
        return e3_fail(search->task->error, E3SYM_ERROR_ARGUMENT,
                       "the E3Sym method needs a 3D shape");
    if (search->task->options.partial)
        return e3_search_partial(search, findings);
    E3_TRY(e3_search_whole(search, findings));
    return may_be_incomplete(search, findings) ? e3_looks_incomplete(search, &findings->incomplete)
                                               : E3SYM_OK;
}

const e3_kind e3_surface_kind = {set_metric, find};
