/* The group starts from what is surest, and takes in each likely symmetry that it can hold without
 * an element that the scan contradicts. */
#include "partial/partial.h"

#include "detect/whole.h"
#include "net/votes.h"
#include "partial/metric.h"
#include "partial/mirrors.h"
#include "result/report.h"
#include "spectral/spectral.h"

enum {
    WITNESSES = 4,
    GLANCE_SAMPLES = 384,
    MOST_TURNS = 8 /* of a paper's candidates that are no mirrors */
};

/* Rivals of the best symmetry often fit the same few points, so they must be surer than it. */
static const double likely = 0.5, sure = 0.9;
/* At a glance, a candidate with log odds this far below the best or even odds is dropped. */
static const double hopeless_odds = 3;
static const double slack = 0.035;

typedef struct {
    e3_search *search;
    e3_partial *partial;
    e3_findings findings;
    e3_candidates candidates;
    int count;
    e3_finding weighed[E3_MAX_CANDIDATES]; /* likeliest first */
} progress;

static e3sym_status add_mirrors(progress *p, const e3_scene *scene, const e3_candidates *given) {
    e3_task *task = p->search->task;
    e3_group finalists[E3_FINALISTS];
    int count;
    E3_TRY(e3_find_mirrors(scene, given, task->options.refine, finalists, &count, task));
    for (int i = 0; i < count; i++)
        p->weighed[p->count++].group = finalists[i];
    return E3SYM_OK;
}

static e3sym_status propose_by_geometry(progress *p) {
    const e3_scene *scene = &p->partial->scene;
    e3_scene blind = e3_without_camera(scene);
    if (scene->camera && !scene->camera->viewpoint.certain)
        E3_TRY(add_mirrors(p, &blind, NULL));
    return add_mirrors(p, scene, NULL);
}

static e3sym_status propose_by_paper(progress *p, e3_source *source) {
    const e3_search *search = p->search;
    p->candidates.count = 0;
    E3_TRY(source(search, &p->candidates));
    for (int i = 0, turns = 0; i < p->candidates.count && turns < MOST_TURNS; i++) {
        e3_group group = p->candidates.groups[i];
        if (e3_group_is_mirror(&group))
            continue;
        for (int pass = 0; search->task->options.refine && pass < 2; pass++)
            search->metric->refine(search, &group, pass ? 1 : 0.25);
        p->weighed[p->count++].group = group;
        turns++;
    }
    return add_mirrors(p, &p->partial->scene, &p->candidates);
}

static void weigh_each(progress *p, int samples, double worst_rank) {
    const e3_search *search = p->search;
#pragma omp parallel for num_threads(search->task->threads)                                        \
    schedule(dynamic) if (search->task->threads > 1)
    for (int i = 0; i < p->count; i++) {
        if (p->weighed[i].fit.rank > worst_rank)
            continue;
        e3_isometry move;
        e3_group_witnesses(&p->weighed[i].group, 1, &move);
        e3_evidence evidence =
            e3_weigh_fairly(&p->partial->scene, &move, search->tolerance, samples);
        p->weighed[i].fit = e3_fit_of(&evidence);
    }
    for (int i = 1; i < p->count; i++) {
        e3_finding next = p->weighed[i];
        int at = i;
        for (; at > 0 && p->weighed[at - 1].fit.rank > next.fit.rank; at--)
            p->weighed[at] = p->weighed[at - 1];
        p->weighed[at] = next;
    }
}

static void weigh_candidates(progress *p) {
    weigh_each(p, GLANCE_SAMPLES, INFINITY);
    weigh_each(p, E3_WEIGHED_SAMPLES, e3_max(p->weighed[0].fit.rank, 0) + hopeless_odds);
}

static bool is_contradicted(const progress *p, const e3_group *group) {
    e3_isometry moves[WITNESSES];
    double tolerance = p->search->tolerance;
    for (int i = e3_group_witnesses(group, WITNESSES, moves); i-- > 0;)
        if (e3_weigh_fairly(&p->partial->scene, &moves[i], tolerance, GLANCE_SAMPLES).need >
            tolerance)
            return true;
    return false;
}

static bool is_trivial(const e3_group *group) {
    return e3_group_size(group) == 1;
}

/* A wheel's own turns are not tried again: the faces of a break would contradict them. */
static bool take_in(progress *p, const e3_group *group, double confidence) {
    e3_partial *partial = p->partial;
    e3_group joined = *group;
    bool first = is_trivial(&partial->established), is_wheel = partial->wheel.confidence > 0;
    if (e3_group_contains(&partial->established, group, slack) ||
        (!first && !e3_group_join(&partial->established, group, slack, &joined)))
        return false;
    if (!is_wheel && p->search->task->options.refine)
        p->search->metric->refine(p->search, &joined, 1);
    if (is_wheel ? joined.order != partial->established.order
                 : !first && is_contradicted(p, &joined))
        return false;
    partial->established = joined;
    partial->confidence = first ? confidence : e3_min(partial->confidence, confidence);
    return true;
}

/* Teeth can be too fine for a mirror's evidence to tell whether it keeps them in step. */
static void take_in_spoke(progress *p) {
    const e3_wheel *wheel = &p->partial->wheel;
    if (!wheel->rim.teeth || !wheel->rim.straight)
        return;
    e3_group mirror = e3_group_of_mirror(vec3_cross(wheel->group.frame.row[2], wheel->rim.spoke),
                                         wheel->group.center);
    if (!is_contradicted(p, &mirror))
        take_in(p, &mirror, wheel->confidence);
}

static bool cuts_teeth(const e3_wheel *wheel, const e3_group *group) {
    return wheel->rim.teeth && fabs(vec3_dot(wheel->group.frame.row[2], group->frame.row[2])) < 0.5;
}

/* What holds of all the points holds here too, and the whole search knows more kinds of it. */
static e3sym_status take_in_whole(progress *p) {
    e3_partial *partial = p->partial;
    e3_search whole = *p->search;
    E3_TRY(e3_search_whole(&whole, &p->findings));
    e3_group group = p->findings.group;
    e3_findings_init(&p->findings);
    if (is_trivial(&group))
        return E3SYM_OK;
    if (partial->wheel.confidence > 0 && !e3_group_contains(&group, &partial->established, slack)) {
        vec3 normals[E3_MAX_AXES];
        for (int i = e3_group_mirrors(&group, normals); i-- > 0;) {
            e3_group mirror = e3_group_of_mirror(normals[i], group.center);
            if (!cuts_teeth(&partial->wheel, &mirror))
                take_in(p, &mirror, partial->confidence);
        }
        return E3SYM_OK;
    }
    /* It may be the symmetry of the piece alone, so it is as sure as its best evidence. */
    e3_isometry move;
    e3_group_witnesses(&group, 1, &move);
    e3_evidence evidence =
        e3_weigh_fairly(&partial->scene, &move, whole.tolerance, E3_WEIGHED_SAMPLES);
    partial->established = group;
    partial->confidence =
        e3_max(e3_max(partial->confidence, likely), e3_fit_of(&evidence).confidence);
    return E3SYM_OK;
}

static void close_group(progress *p) {
    e3_partial *partial = p->partial;
    e3_findings *findings = &p->findings;
    take_in_spoke(p);
    for (const e3_finding *next = p->weighed; next < p->weighed + p->count; next++) {
        bool best = next == p->weighed && is_trivial(&partial->established);
        if (next->fit.confidence < (best ? likely : sure))
            break;
        if (cuts_teeth(&partial->wheel, &next->group) ||
            e3_group_contains(&partial->established, &next->group, slack))
            continue;
        if (next->fit.need <= p->search->tolerance)
            take_in(p, &next->group, next->fit.confidence);
        else
            findings->misses[findings->miss_count++] = *next;
    }
    findings->group = partial->established;
    for (int i = 0;
         i < p->count && !findings->plane_count && !e3_group_has_mirror(&findings->group); i++)
        if (e3_group_is_mirror(&p->weighed[i].group)) {
            e3_finding *listed = &findings->planes[findings->plane_count++];
            *listed = p->weighed[i];
            listed->fit.need = listed->fit.need > p->search->tolerance ? listed->fit.need : 1;
        }
}

e3sym_status e3_detect_partial(e3_search *search) {
    const e3sym_options *options = &search->task->options;
    progress *p = E3_ZEROED(&search->task->scratch, progress, 1);
    if (!p)
        return e3_out_of_memory(search->task->error);
    p->search = search;
    e3_findings_init(&p->findings);
    E3_TRY(e3_partial_begin(search, &p->partial));
    if (options->method == E3SYM_METHOD_E3SYM && !options->refine) {
        E3_TRY(e3_paper_planes(search, &p->findings));
        for (p->count = 0; p->count < p->findings.plane_count; p->count++)
            p->weighed[p->count] = p->findings.planes[p->count];
    } else if (options->method == E3SYM_METHOD_AUTO) {
        const e3_camera *camera = p->partial->scene.camera;
        if (!camera || !camera->viewpoint.certain)
            E3_TRY(take_in_whole(p));
        E3_TRY(propose_by_geometry(p));
        if (TUNE("ADDV", 0))
            E3_TRY(propose_by_paper(p, e3_propose_votes));
        if (TUNE("ADDS", 0))
            E3_TRY(propose_by_paper(p, e3_propose_spectral));
    } else {
        E3_TRY(propose_by_paper(p, options->method == E3SYM_METHOD_E3SYM ? e3_propose_votes
                                                                         : e3_propose_spectral));
    }
    E3_TRY(e3_task_progress(search->task, "verify", 0.8));
    weigh_candidates(p);
    close_group(p);
    return e3_report(search, &p->findings);
}
