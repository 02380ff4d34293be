/* Closing the group.
 *
 * The group grows along one chain: at each link it takes in the candidate whose join with it needs
 * the least tolerance. The chain does not depend on the tolerance, which only says where to stop.
 * So what holds still holds at a larger tolerance, and the links past the stop are near misses. */
#include "detect/closure.h"

#include "base/parallel.h"

#include <string.h>

enum {
    MOST_AT_ONCE = 4,
    MOST_NEAR_MISSES = 3
};

static const double rough_effort = 0.25;
/* In radians, and in diameters. */
static const double guess_slack = 0.05, refined_slack = 0.035, same_slack = 0.015;

/* A rough need may be too high by this factor, and by at most this much. */
static const double optimism = 0.6, most_optimism = 0.004;

static e3_finding fit_to_shape(const e3_search *search, e3_group group, double effort) {
    if (search->task->options.refine)
        search->metric->refine(search, &group, effort);
    return (e3_finding){group, e3_measure(search, &group, effort)};
}

/* The many mirrors of a gear lie close together, and leave less slack. */
static bool is_same(const e3_group *a, const e3_group *b, double slack) {
    return a->family == b->family && a->order == b->order &&
           e3_group_contains(a, b, e3_min(slack, 0.5 / e3_max_int(a->order, 1)));
}

/* A shape that is a little oval nearly has every turn, and the few that a finite group tries may
 * pass by luck. An order is the shape's own only if half its step fits worse. */
static bool has_made_up_order(const e3_search *search, const e3_finding *found) {
    const e3_group *group = &found->group;
    if (group->family >= E3_T || group->order <= 2 || found->fit.need > e3_near_reach(search) ||
        found->fit.need < search->cloud->tolerance / 2)
        return false;
    e3_isometry half_step =
        e3_isometry_about(mat3_rotation(group->frame.row[2], E3_PI / group->order), group->center);
    return search->metric->verify(search, &half_step, 1, 0.5).need < found->fit.need;
}

static e3_finding fit_in_full(const e3_search *search, e3_findings *findings,
                              const e3_group *group) {
    for (int i = 0; i < e3_min_int(findings->join_count, E3_REMEMBERED_JOINS); i++)
        if (is_same(&findings->joins[i].group, group, same_slack))
            return findings->joins[i];
    e3_finding found = fit_to_shape(search, *group, 1);
    if (has_made_up_order(search, &found))
        found.fit.need = INFINITY;
    return findings->joins[findings->join_count++ % E3_REMEMBERED_JOINS] = found;
}

/* The need is infinite where no group holds both. */
static e3_finding join(const e3_search *search, e3_findings *findings, const e3_group *group,
                       const e3_group *candidate) {
    e3_group joined;
    if (!e3_group_join(group, candidate, refined_slack, &joined))
        return (e3_finding){*group, {.need = INFINITY}};
    return fit_in_full(search, findings, &joined);
}

static void take_link(e3_findings *findings, const e3_finding *link) {
    findings->group = link->group;
    int kept = 0;
    for (int i = 0; i < findings->miss_count; i++)
        if (!e3_group_contains(&link->group, &findings->misses[i].group, refined_slack))
            findings->misses[kept++] = findings->misses[i];
    findings->miss_count = kept;
}

static bool is_known(const e3_findings *findings, const e3_group *candidate, double slack) {
    for (int i = 0; i < findings->miss_count; i++)
        if (is_same(&findings->misses[i].group, candidate, slack))
            return true;
    return e3_group_contains(&findings->group, candidate, slack);
}

/* A full list gives up its worst. */
static void keep_miss(e3_findings *findings, e3_finding miss) {
    int slot = findings->miss_count;
    if (slot < E3_MAX_FINDINGS) {
        findings->miss_count++;
    } else {
        slot = 0;
        for (int i = 1; i < E3_MAX_FINDINGS; i++)
            slot = findings->misses[i].fit.rank > findings->misses[slot].fit.rank ? i : slot;
        if (miss.fit.rank >= findings->misses[slot].fit.rank)
            return;
    }
    findings->misses[slot] = miss;
}

/* Finds the miss whose join with `group` needs the least, if that is within `limit`; else -1. A
 * miss's need is a lower bound that only rises, so few joins are ever measured. */
static int next_link(const e3_search *search, e3_findings *findings, const e3_group *group,
                     double limit, e3_finding *link) {
    bool tried[E3_MAX_FINDINGS] = {false};
    int best = -1;
    for (;;) {
        int next = -1;
        for (int i = 0; i < findings->miss_count; i++)
            if (!tried[i] && findings->misses[i].fit.need <= limit &&
                (next < 0 || findings->misses[i].fit.need < findings->misses[next].fit.need))
                next = i;
        if (next < 0)
            return best;
        tried[next] = true;
        e3_finding *miss = &findings->misses[next];
        if (e3_group_contains(group, &miss->group, refined_slack))
            continue;
        e3_finding joined = join(search, findings, group, &miss->group);
        miss->fit.need = joined.fit.need;
        if (joined.fit.need <= limit) {
            best = next;
            *link = joined;
            /* A rival must be clearly better to be worth measuring. */
            limit = optimism * joined.fit.need;
        }
    }
}

static void climb(const e3_search *search, e3_findings *findings, double limit) {
    for (e3_finding link; next_link(search, findings, &findings->group, limit, &link) >= 0;)
        take_link(findings, &link);
}

/* The next few candidates that are not known yet, and their rough fits. */
typedef struct {
    const e3_search *search;
    const e3_candidates *candidates;
    int count, next, numbers[MOST_AT_ONCE];
    e3_finding *fits;
} lookahead;

static void fit_ahead(const void *context, int first, int count) {
    const lookahead *ahead = context;
    for (int i = first; i < first + count; i++)
        ahead->fits[i] =
            fit_to_shape(ahead->search, ahead->candidates->groups[ahead->numbers[i]], rough_effort);
}

/* A rough fit is too short to share, so each thread takes a candidate. It depends on nothing that
 * is found meanwhile, and so the threads change no result. */
static e3_finding rough_fit(lookahead *ahead, const e3_findings *findings, int number) {
    while (ahead->next < ahead->count && ahead->numbers[ahead->next] < number)
        ahead->next++;
    if (ahead->next == ahead->count || ahead->numbers[ahead->next] != number) {
        const e3_search *search = ahead->search;
        int most = search->side_by_side ? e3_min_int(search->task->threads, MOST_AT_ONCE) : 1;
        ahead->count = ahead->next = 0;
        for (int i = number; i < ahead->candidates->count && ahead->count < most; i++)
            if (i == number || !is_known(findings, &ahead->candidates->groups[i], guess_slack))
                ahead->numbers[ahead->count++] = i;
        e3_parallel(fit_ahead, ahead, ahead->count, 1, most);
    }
    return ahead->fits[ahead->next];
}

e3sym_status e3_grow(const e3_search *search, const e3_candidates *candidates,
                     e3_findings *findings) {
    double usual = e3_min(search->tolerance, search->cloud->tolerance);
    /* What fits as well as the data allows joins at once, and spares the candidates that it
     * implies. The others wait their turn, or one that barely holds could shut out an exact one. */
    const e3_surface *surface = search->cloud->surface;
    double at_once = usual * (surface && !surface->mesh ? 0.6 : 0.25);
    e3_finding fits[MOST_AT_ONCE];
    lookahead ahead = {search, candidates, .fits = fits};
    for (int i = 0; i < candidates->count; i++) {
        const e3_group *candidate = &candidates->groups[i];
        if (is_known(findings, candidate, guess_slack))
            continue;
        E3_TRY(e3_task_progress(search->task, "refine", 0.2 + 0.6 * i / candidates->count));
        e3_finding rough = rough_fit(&ahead, findings, i);
        if (is_known(findings, &rough.group, refined_slack))
            continue;
        bool at_best = rough.fit.need <= at_once;
        rough.fit.need = e3_max(optimism * rough.fit.need, rough.fit.need - most_optimism);
        keep_miss(findings, rough);
        if (at_best)
            climb(search, findings, at_once);
    }
    climb(search, findings, usual);
    return E3SYM_OK;
}

/* Where no mirror holds, the best one is listed, so it deserves the full effort. */
static void finish_best_mirrors(const e3_search *search, e3_findings *findings) {
    double best = INFINITY;
    for (int i = 0; i < findings->miss_count; i++)
        if (e3_group_is_mirror(&findings->misses[i].group))
            best = e3_min(best, findings->misses[i].fit.rank);
    for (e3_finding *miss = findings->misses; miss < findings->misses + findings->miss_count;
         miss++)
        if (e3_group_is_mirror(&miss->group) && miss->fit.rank <= best + 0.3 * fabs(best)) {
            double need = miss->fit.need;
            *miss = fit_in_full(search, findings, &miss->group);
            miss->fit.need = need;
        }
}

/* Puts the near misses first, and leaves the others with no need that is known. */
static void list_near_misses(e3_findings *findings, const e3_finding *near, int count) {
    for (int i = 0; i < findings->miss_count; i++)
        findings->misses[i].fit.need = INFINITY;
    memmove(findings->misses + count, findings->misses,
            sizeof *near * (size_t)findings->miss_count);
    memcpy(findings->misses, near, sizeof *near * (size_t)count);
    findings->miss_count += count;
}

e3sym_status e3_settle(const e3_search *search, e3_findings *findings) {
    e3_finding near[MOST_NEAR_MISSES], link = {.group = findings->group};
    /* A link may come cheaper than the one before it, but not before it. */
    double need = 0;
    int near_count = 0;
    while (near_count < MOST_NEAR_MISSES) {
        e3_group reached = link.group;
        /* A wider reach must not change the links that the least one finds. */
        int next = next_link(search, findings, &reached, E3_LEAST_NEAR_REACH, &link);
        if (next < 0)
            next = next_link(search, findings, &reached, e3_near_reach(search), &link);
        if (next < 0)
            break;
        E3_TRY(e3_task_progress(search->task, "verify", 0.9));
        need = e3_max(need, link.fit.need);
        if (need <= search->tolerance) {
            take_link(findings, &link);
            continue;
        }
        near[near_count] = findings->misses[next];
        near[near_count++].fit.need = need;
        findings->misses[next] = findings->misses[--findings->miss_count];
    }
    list_near_misses(findings, near, near_count);
    if (!e3_group_has_mirror(&findings->group))
        finish_best_mirrors(search, findings);
    return E3SYM_OK;
}

static bool comes_to_hold(const e3_search *search, e3_group *group) {
    if (e3_measure(search, group, 1).need <= search->tolerance)
        return true;
    e3_finding fitted = fit_to_shape(search, *group, 1);
    *group = fitted.group;
    return fitted.fit.need <= search->tolerance;
}

void e3_try_join(const e3_search *search, e3_group *group, const e3_group *candidate) {
    e3_group fitted = *candidate, joined;
    if (comes_to_hold(search, &fitted) && e3_group_join(group, &fitted, refined_slack, &joined) &&
        (e3_group_size(group) == 1 || comes_to_hold(search, &joined)))
        *group = joined;
}
