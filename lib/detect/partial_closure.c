#include "detect/partial_closure.h"

enum {
    WITNESSES = 4
};

/* Rivals of the best symmetry often fit the same few points, so they must be surer than it. */
static const double likely = 0.5, sure = 0.9;
static const double slack = 0.035;

static bool is_trivial(const e3_group *group) {
    return e3_group_size(group) == 1;
}

/* Any flat piece could be part of a disc, so a high order needs evidence for it, and not just none
 * against it. */
static bool is_borne_out(const e3_search *search, const e3_partial *partial,
                         const e3_group *group) {
    e3_isometry moves[WITNESSES];
    bool high = group->order == 0 || group->order > 2;
    for (int i = e3_group_witnesses(group, WITNESSES, moves); i-- > 0;) {
        e3_evidence evidence =
            e3_weigh_fairly(&partial->scene, &moves[i], search->tolerance, E3_GLANCE_SAMPLES);
        if (evidence.need > search->tolerance || (high && e3_fit_of(&evidence).confidence < sure))
            return false;
    }
    return true;
}

/* A wheel keeps its pose, and its turns are not tried again: the faces of a break would contradict
 * them. */
static void take_in(const e3_search *search, e3_partial *partial, const e3_group *group,
                    double confidence) {
    e3_group joined = *group;
    bool first = is_trivial(&partial->established), is_wheel = partial->wheel.confidence > 0;
    if (!first && !e3_group_join(&partial->established, group, slack, &joined))
        return;
    if (!is_wheel && search->task->options.refine)
        search->metric->refine(search, &joined, 1);
    if (is_wheel ? joined.order != partial->established.order
                 : !first && !is_borne_out(search, partial, &joined))
        return;
    partial->established = joined;
    partial->confidence = first ? confidence : e3_min(partial->confidence, confidence);
}

/* Teeth can be too fine for a mirror's evidence to tell whether it keeps them in step. So the
 * mirrors through their axis come from the rim, and slanted teeth have none. */
static bool may_take_in(const e3_partial *partial, const e3_group *group) {
    const e3_wheel *wheel = &partial->wheel;
    bool across_axis = fabs(vec3_dot(wheel->group.frame.row[2], group->frame.row[2])) > 0.5;
    return (!wheel->rim.teeth || (wheel->rim.straight && across_axis)) &&
           !e3_group_contains(&partial->established, group, slack);
}

static void take_in_spoke(const e3_search *search, e3_partial *partial) {
    const e3_wheel *wheel = &partial->wheel;
    if (!wheel->rim.teeth || !wheel->rim.straight)
        return;
    e3_group mirror = e3_group_of_mirror(vec3_cross(wheel->group.frame.row[2], wheel->rim.spoke),
                                         wheel->group.center);
    if (is_borne_out(search, partial, &mirror))
        take_in(search, partial, &mirror, wheel->confidence);
}

/* A box-like piece may have up to three mirrors by accident, but no turn of a higher order, and no
 * half turn about the axis of the wheel that it is a piece of. */
static bool is_no_accident(const e3_group *whole, const e3_wheel *wheel) {
    e3_group half_turn = e3_group_of_rotation(wheel->group.frame.row[2], wheel->group.center, 2);
    return whole->order == 0 || whole->order > 2 || whole->family == E3_S2N ||
           whole->family == E3_DND ||
           (wheel->confidence > 0 && e3_group_contains(whole, &half_turn, slack));
}

void e3_start_from_whole(const e3_search *search, e3_partial *partial, const e3_group *whole) {
    /* A cap of a ball is round about its middle. */
    partial->complete =
        is_no_accident(whole, &partial->wheel) && partial->wheel.group.family != E3_KH;
    if (partial->complete) {
        partial->wheel = (e3_wheel){.group = e3_group_trivial()};
        partial->established = *whole;
        partial->confidence = 1;
    } else if (partial->wheel.confidence > 0) {
        vec3 normals[E3_MAX_AXES];
        for (int i = e3_group_mirrors(whole, normals); i-- > 0;) {
            e3_group mirror = e3_group_of_mirror(normals[i], whole->center);
            if (may_take_in(partial, &mirror))
                take_in(search, partial, &mirror, partial->confidence);
        }
    } else if (!is_trivial(whole)) {
        partial->confidence = e3_max(e3_measure(search, whole, 1).confidence, likely);
        partial->established = *whole;
    }
}

static void list_best_mirror(const e3_search *search, const e3_finding *weighed, int count,
                             e3_findings *findings) {
    for (int i = 0; i < count && !findings->plane_count; i++)
        if (e3_group_is_mirror(&weighed[i].group)) {
            e3_finding *listed = &findings->planes[findings->plane_count++];
            *listed = weighed[i];
            /* It could not join the group, so it does not hold. */
            listed->fit.need = listed->fit.need > search->tolerance ? listed->fit.need : 1;
        }
}

void e3_close_partial_group(const e3_search *search, e3_partial *partial, const e3_finding *weighed,
                            int count, e3_findings *findings) {
    take_in_spoke(search, partial);
    for (const e3_finding *next = weighed; next < weighed + count && !partial->complete; next++) {
        bool best = next == weighed && !e3_group_has_mirror(&partial->established);
        if (next->fit.confidence < (best ? likely : sure))
            break;
        if (!may_take_in(partial, &next->group))
            continue;
        if (next->fit.need <= search->tolerance)
            take_in(search, partial, &next->group, next->fit.confidence);
        else if (!best)
            findings->misses[findings->miss_count++] = *next;
    }
    findings->group = partial->established;
    if (!e3_group_has_mirror(&findings->group))
        list_best_mirror(search, weighed, count, findings);
}
