#include "detect/partial.h"

#include "detect/partial_closure.h"
#include "detect/whole.h"
#include "propose/e3sym/votes.h"
#include "propose/partial/mirrors.h"
#include "propose/spectral/spectral.h"

enum {
    MOST_TURNS = 8 /* of a paper's candidates that are no mirrors */
};

/* At a glance, a candidate with log odds this far below the best or even odds is dropped. */
static const double hopeless_odds = 3;

typedef struct {
    e3_search *search;
    e3_partial *partial;
    e3_findings findings;
    e3_candidates candidates;
    int count;
    e3_finding weighed[E3_MAX_FINDINGS]; /* likeliest first */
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

static e3sym_status search_one_source(progress *p, e3_source *source) {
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

/* The whole search knows more kinds of symmetry, but a view has none that it could find. */
static e3sym_status search_by_geometry(progress *p) {
    const e3_scene *scene = &p->partial->scene;
    if (scene->camera && scene->camera->viewpoint.certain)
        return add_mirrors(p, scene, NULL);
    e3_search whole = *p->search;
    E3_TRY(e3_search_whole(&whole, &p->findings));
    e3_start_from_whole(p->search, p->partial, &p->findings.group);
    e3_findings_init(&p->findings);
    if (p->partial->complete && e3_group_has_mirror(&p->partial->established))
        return E3SYM_OK;
    e3_scene blind = e3_without_camera(scene);
    E3_TRY(add_mirrors(p, &blind, NULL));
    return scene->camera ? add_mirrors(p, scene, NULL) : E3SYM_OK;
}

/* The paper's planes pass by their inlier ratio, and are listed as they are. */
static e3sym_status list_paper_planes(progress *p) {
    E3_TRY(e3_paper_planes(p->search, &p->findings));
    for (; p->count < p->findings.plane_count; p->count++)
        p->weighed[p->count] = p->findings.planes[p->count];
    return E3SYM_OK;
}

static e3sym_status propose(progress *p) {
    const e3sym_options *options = &p->search->task->options;
    if (options->method == E3SYM_METHOD_AUTO)
        return search_by_geometry(p);
    if (options->method == E3SYM_METHOD_SPECTRAL)
        return search_one_source(p, e3_propose_spectral);
    return options->refine ? search_one_source(p, e3_propose_votes) : list_paper_planes(p);
}

e3sym_status e3_search_partial(e3_search *search, e3_findings *findings) {
    progress *p = E3_ZEROED(&search->task->scratch, progress, 1);
    if (!p)
        return e3_out_of_memory(search->task->error);
    p->search = search;
    e3_findings_init(&p->findings);
    E3_TRY(e3_partial_begin(search, &p->partial));
    E3_TRY(propose(p));
    E3_TRY(e3_task_progress(search->task, "verify", 0.8));
    weigh_each(p, E3_GLANCE_SAMPLES, INFINITY);
    weigh_each(p, E3_WEIGHED_SAMPLES, e3_max(p->weighed[0].fit.rank, 0) + hopeless_odds);
    e3_close_partial_group(search, p->partial, p->weighed, p->count, &p->findings);
    *findings = p->findings;
    return E3SYM_OK;
}
