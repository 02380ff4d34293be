#include "result/report.h"

#include "result/result.h"

#include <stdlib.h>

/* The paper's limit for a plane that is worth listing. */
static const double best_mirror_rms = 0.02;

e3sym_fit e3_report_fit(const e3_search *search, e3_fit fit) {
    int holds = fit.need <= search->tolerance;
    double confidence = search->task->options.partial ? fit.confidence : holds;
    return (e3sym_fit){fit.rms, fit.largest, fit.matched, fit.need, confidence, holds};
}

static int by_rank(const void *a, const void *b) {
    const e3_finding *first = a, *second = b;
    if (first->fit.rank != second->fit.rank)
        return first->fit.rank < second->fit.rank ? -1 : 1;
    /* Ties are broken, so that every qsort gives one order. */
    vec3 way = vec3_sub(first->group.frame.row[2], second->group.frame.row[2]);
    double lean = vec3_dot(way, (vec3){1, 1e-3, 1e-6});
    return (lean < 0) - (lean > 0);
}

/* The group was verified as a whole, so its members hold; these looks only describe them. The more
 * members, the shorter each look. */
static void measure_members(const e3_search *search, e3_finding *members, int count) {
    double effort = e3_min(0.35, 1.0 / e3_max_int(count, 1));
    /* No `if`: under a region that it switched off, the metric's own would start new threads each
     * time. */
#pragma omp parallel for num_threads(search->task->threads) schedule(dynamic)
    for (int i = 0; i < count; i++) {
        e3_isometry move;
        e3_group_witnesses(&members[i].group, 1, &move);
        members[i].fit = search->metric->verify(search, &move, 1, effort);
        members[i].fit.need = e3_min(members[i].fit.need, search->tolerance);
    }
}

static e3sym_status add_planes(const e3_search *search, const e3_finding *planes, int count) {
    for (int i = 0; i < count; i++)
        E3_TRY(e3_result_add_mirror(search->result, planes[i].group.frame.row[2],
                                    planes[i].group.center, e3_report_fit(search, planes[i].fit),
                                    search->task->error));
    return E3SYM_OK;
}

static e3sym_status add_best_mirror(const e3_search *search, const e3_findings *findings) {
    const e3_finding *best = NULL;
    for (const e3_finding *miss = findings->misses; miss < findings->misses + findings->miss_count;
         miss++)
        if (e3_group_is_mirror(&miss->group) && (!best || miss->fit.rank < best->fit.rank))
            best = miss;
    bool always = search->cloud->points || search->task->options.partial;
    if (!best || !(always || best->fit.rms <= best_mirror_rms))
        return E3SYM_OK;
    e3_finding listed = *best;
    /* No link of the chain takes it in, so it needs at least what it needs alone. */
    if (isinf(listed.fit.need))
        listed.fit.need = e3_max(e3_measure(search, &listed.group, 1).need,
                                 nextafter(search->tolerance, INFINITY));
    return add_planes(search, &listed, 1);
}

static e3sym_status report_planes(const e3_search *search, const e3_findings *findings,
                                  e3_finding *members) {
    if (findings->plane_count)
        return add_planes(search, findings->planes, findings->plane_count);
    vec3 normals[E3_MAX_AXES];
    int count = e3_group_mirrors(&findings->group, normals);
    if (!count)
        return add_best_mirror(search, findings);
    for (int i = 0; i < count; i++)
        members[i].group = e3_group_of_mirror(normals[i], findings->group.center);
    measure_members(search, members, count);
    qsort(members, (size_t)count, sizeof *members, by_rank);
    return add_planes(search, members, count);
}

static e3sym_status report_axes(const e3_search *search, const e3_group *group,
                                e3_finding *members) {
    e3_group_axis axes[E3_MAX_AXES];
    int count = e3_group_axes(group, axes);
    for (int i = 0; i < count; i++)
        members[i].group = e3_group_of_rotation(axes[i].direction, group->center, axes[i].order);
    measure_members(search, members, count);
    for (int i = 0; i < count; i++)
        E3_TRY(e3_result_add_axis(search->result, axes[i], e3_group_nearest_center(group),
                                  e3_report_fit(search, members[i].fit), search->task->error));
    return E3SYM_OK;
}

e3sym_status e3_report(const e3_search *search, const e3_findings *findings) {
    e3sym_error *error = search->task->error;
    e3_finding *members = E3_NEW(&search->task->scratch, e3_finding, E3_MAX_AXES);
    if (!members)
        return e3_out_of_memory(error);
    e3sym_summary *summary = e3_result_edit_summary(search->result);
    summary->tolerance = search->tolerance;
    summary->incomplete = findings->incomplete;
    E3_TRY(e3_result_set_group(search->result, &findings->group, error));
    E3_TRY(report_planes(search, findings, members));
    E3_TRY(report_axes(search, &findings->group, members));
    for (const e3_finding *miss = findings->misses; miss < findings->misses + findings->miss_count;
         miss++)
        if (isfinite(miss->fit.need))
            E3_TRY(e3_result_add_near_group(search->result, &miss->group,
                                            e3_report_fit(search, miss->fit), error));
    return E3SYM_OK;
}
