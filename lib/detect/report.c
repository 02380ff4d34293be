#include "detect/report.h"

#include "base/parallel.h"
#include "detect/result.h"

#include <stdlib.h>

/* The paper's limit for a plane that is worth listing. */
static const double best_mirror_rms = 0.02;

e3sym_fit e3_report_fit(const e3_search *search, e3_fit fit) {
    int holds = fit.need <= search->tolerance;
    double confidence = holds && !search->task->options.partial ? 1 : fit.confidence;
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

static const e3_group *overall_of(const e3_findings *findings) {
    int size = e3_group_size(&findings->group), overall = e3_group_size(&findings->overall);
    bool larger = size ? !overall || overall > size
                       : !overall && findings->overall.family > findings->group.family;
    return larger ? &findings->overall : &findings->group;
}

/* The two groups were fitted apart, so their poses differ a little; but by less than the angle
 * between two of a gear's mirrors. */
static double member_slack(const e3_findings *findings) {
    return e3_min(0.035, 1.0 / e3_max_int(overall_of(findings)->order, 1));
}

static e3sym_status describe(const e3_search *search, e3_finding *found, double effort) {
    e3_isometry move;
    return search->metric->describe && e3_group_witnesses(&found->group, 1, &move)
               ? search->metric->describe(search, &move, effort, &found->fit)
               : E3SYM_OK;
}

typedef struct {
    const e3_search *search;
    e3_finding *members;
    double effort;
} member_job;

static void verify_member(const void *context, int index, int count) {
    const member_job *job = context;
    for (e3_finding *member = job->members + index; count--; member++) {
        e3_isometry move;
        e3_group_witnesses(&member->group, 1, &move);
        member->fit = job->search->metric->verify(job->search, &move, 1, job->effort);
    }
}

/* The groups were verified as wholes, so these looks only describe their members. The more members,
 * the shorter each look. */
static e3sym_status measure_members(const e3_search *search, const e3_findings *findings,
                                    e3_finding *members, int count) {
    member_job job = {search, members, e3_min(0.35, 1.0 / e3_max_int(count, 1))};
    e3_parallel(verify_member, &job, count, 1, search->task->threads);
    for (e3_finding *member = members; member < members + count; member++) {
        e3_fit *fit = &member->fit;
        fit->confidence = findings->confidence;
        if (e3_group_contains(&findings->group, &member->group, member_slack(findings))) {
            fit->need = e3_min(fit->need, search->tolerance);
            continue;
        }
        fit->need = search->metric->describe ? 0 : fit->need;
        E3_TRY(describe(search, member, job.effort));
        fit->need = e3_max(fit->need, nextafter(search->tolerance, INFINITY));
    }
    return E3SYM_OK;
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
    if (isinf(listed.fit.need)) {
        listed.fit.need = e3_max(e3_measure(search, &listed.group, 1).need,
                                 nextafter(search->tolerance, INFINITY));
        E3_TRY(describe(search, &listed, 0));
    }
    return add_planes(search, &listed, 1);
}

static e3sym_status report_planes(const e3_search *search, const e3_findings *findings,
                                  e3_finding *members) {
    for (int i = 0; i < findings->plane_count; i++) {
        members[i] = findings->planes[i];
        if (!search->task->options.partial && members[i].fit.need > search->tolerance)
            E3_TRY(describe(search, &members[i], 0));
    }
    if (findings->plane_count)
        return add_planes(search, members, findings->plane_count);
    vec3 normals[E3_MAX_AXES];
    const e3_group *overall = overall_of(findings), *group = &findings->group;
    int holding = e3_group_mirrors(group, normals), count = 0;
    for (; count < holding; count++)
        members[count].group = e3_group_of_mirror(normals[count], group->center);
    for (int i = overall == group ? 0 : e3_group_mirrors(overall, normals); i-- > 0;) {
        members[count].group = e3_group_of_mirror(normals[i], overall->center);
        count += !e3_group_contains(group, &members[count].group, member_slack(findings));
    }
    if (!count)
        return add_best_mirror(search, findings);
    E3_TRY(measure_members(search, findings, members, count));
    qsort(members, (size_t)holding, sizeof *members, by_rank);
    qsort(members + holding, (size_t)(count - holding), sizeof *members, by_rank);
    return add_planes(search, members, count);
}

static e3sym_status report_axes(const e3_search *search, const e3_findings *findings,
                                e3_finding *members) {
    const e3_group *group = overall_of(findings);
    e3_group_axis axes[E3_MAX_AXES];
    int count = e3_group_axes(group, axes);
    for (int i = 0; i < count; i++)
        members[i].group = e3_group_of_rotation(axes[i].direction, group->center, axes[i].order);
    E3_TRY(measure_members(search, findings, members, count));
    for (int i = 0; i < count; i++)
        E3_TRY(e3_result_add_axis(search->result, axes[i], e3_group_nearest_center(group),
                                  e3_report_fit(search, members[i].fit), search->task->error));
    return E3SYM_OK;
}

e3sym_status e3_report(const e3_search *search, const e3_findings *findings) {
    e3sym_error *error = search->task->error;
    e3_finding *members = E3_NEW(&search->task->scratch, e3_finding, 2 * E3_MAX_AXES);
    if (!members)
        return e3_out_of_memory(error);
    e3sym_summary *summary = e3_result_edit_summary(search->result);
    summary->tolerance = search->tolerance;
    summary->incomplete = findings->incomplete;
    E3_TRY(e3_result_set_group(search->result, &findings->group, error));
    e3_result_set_overall(search->result, overall_of(findings), findings->confidence,
                          findings->asymmetry);
    for (int i = 0; i < findings->exception_count; i++)
        E3_TRY(e3_result_add_exception(search->result, &findings->exceptions[i], error));
    E3_TRY(report_planes(search, findings, members));
    E3_TRY(report_axes(search, findings, members));
    for (const e3_finding *miss = findings->misses; miss < findings->misses + findings->miss_count;
         miss++)
        if (isfinite(miss->fit.need))
            E3_TRY(e3_result_add_near_group(search->result, &miss->group,
                                            e3_report_fit(search, miss->fit), error));
    return E3SYM_OK;
}
