/* What the driver asks of each kind of shape. */
#pragma once

#include "fit/search.h"

typedef struct {
    /* Sets search->metric, so that a given isometry can be refined and verified. */
    e3sym_status (*set_metric)(e3_search *search);
    /* Fills empty findings, and leaves the search with the metric that describes them. */
    e3sym_status (*find)(e3_search *search, e3_findings *findings);
    /* The last word on a given isometry, whose fit the metric has sampled. It may replace the
     * search's tolerance. NULL where the metric has it. */
    e3sym_status (*confirm)(e3_search *search, const e3_isometry *move, e3_fit *fit);
} e3_kind;

extern const e3_kind e3_surface_kind, e3_point_set_kind;

const e3_kind *e3_kind_of(const e3sym_cloud *cloud);

/* As e3sym_detect. A shape that is `alone` has been split from all that was about it. */
e3sym_status e3_detect(const e3sym_cloud *cloud, const e3sym_model *model, bool alone,
                       const e3sym_options *options, e3sym_result **result, e3sym_error *error);
