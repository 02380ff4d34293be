#include "fit/search.h"

#include "base/error.h"
#include "base/select.h"

enum {
    MOST_WITNESSES = 6
};

e3sym_status e3_search_begin(e3_search *search, const e3sym_cloud *cloud, e3_task *task) {
    if (!cloud)
        return e3_fail(task->error, E3SYM_ERROR_ARGUMENT, "the cloud is NULL");
    e3sym_options *options = &task->options;
    options->partial |= cloud->cropped && cloud->surface;
    double given = options->within > 0 ? e3_min(options->within / cloud->frame.diameter, 1)
                                       : options->tolerance;
    *search = (e3_search){
        .cloud = cloud, .task = task, .tolerance = given > 0 ? given : cloud->tolerance};
    return e3_task_progress(task, "propose", 0);
}

void e3_findings_init(e3_findings *findings) {
    findings->group = findings->overall = e3_group_trivial();
    findings->confidence = 1;
    findings->asymmetry = 0;
    findings->miss_count = findings->plane_count = findings->join_count = 0;
    findings->exception_count = 0;
    findings->incomplete = findings->toothed = findings->fluted = false;
}

e3_fit e3_measure(const e3_search *search, const e3_group *group, double effort) {
    e3_isometry moves[MOST_WITNESSES];
    int count = e3_group_witnesses(group, MOST_WITNESSES, moves);
    if (!count)
        return (e3_fit){.matched = 1, .confidence = 1};
    return search->metric->verify(search, moves, count, effort);
}

void e3_findings_add_exception(e3_findings *findings, e3_exception exception) {
    E3_INSERT_SORTED(findings->exceptions, findings->exception_count, E3_MAX_EXCEPTIONS, exception,
                     .share, >);
}
