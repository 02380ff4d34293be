/* Cheap sources go first, and a costly one runs only where it could still add something. */
#include "detect/whole.h"

#include "detect/closure.h"
#include "detect/designed.h"
#include "fit/icp.h"
#include "fit/verify.h"
#include "propose/e3sym/votes.h"
#include "propose/geometric.h"
#include "propose/spectral/spectral.h"
#include "propose/survey.h"

static e3_fit verify(const e3_search *search, const e3_isometry *moves, int count, double effort) {
    const e3_survey *survey = search->metric_data;
    return e3_verify_surface(search, survey->teeth, moves, count, effort);
}

static const e3_metric whole_metric = {e3_refine_on_surface, verify};

e3sym_status e3_whole_metric(e3_search *search) {
    e3_survey *survey = E3_NEW(&search->task->scratch, e3_survey, 1);
    if (!survey)
        return e3_out_of_memory(search->task->error);
    search->metric = &whole_metric;
    search->metric_data = survey;
    return e3_survey_surface(search, survey);
}

typedef struct {
    const e3_search *search;
    e3_candidates candidates;
    e3_findings *findings;
} progress;

static e3sym_status grow_from(progress *p, e3_source *source) {
    p->candidates.count = 0;
    E3_TRY(source(p->search, &p->candidates));
    return e3_grow(p->search, &p->candidates, p->findings);
}

/* Where the moments gave no axes, the axis that was found may have more about it. */
static e3sym_status explore_main_axis(progress *p) {
    const e3_survey *survey = p->search->metric_data;
    const e3_group *group = &p->findings->group;
    if (!survey->isotropic || (group->order < 2 && e3_group_size(group)))
        return E3SYM_OK;
    p->candidates.count = 0;
    e3_propose_about(p->search, group->frame.row[2], e3_group_nearest_center(group),
                     &p->candidates);
    return e3_grow(p->search, &p->candidates, p->findings);
}

/* Once a continuous axis or all the teeth hold, the round source has left nothing to find. */
static bool is_round_or_gear(const progress *p) {
    const e3_survey *survey = p->search->metric_data;
    const e3_group *group = &p->findings->group;
    return !survey->isotropic && (!e3_group_size(group) ||
                                  (survey->teeth && group->order == e3_teeth_count(survey->teeth)));
}

static e3sym_status search_every_source(progress *p) {
    E3_TRY(grow_from(p, e3_propose_round));
    if (is_round_or_gear(p))
        return E3SYM_OK;
    E3_TRY(grow_from(p, e3_propose_principal));
    if (p->findings->group.family != E3_KH)
        E3_TRY(grow_from(p, e3_propose_any_direction));
    E3_TRY(explore_main_axis(p));
    if (!e3_group_has_mirror(&p->findings->group))
        E3_TRY(grow_from(p, e3_propose_any_mirror));
    return E3SYM_OK;
}

/* A paper's candidates have not seen the distance field. On a round shape they meet at any angles,
 * and close only as the continuous group, so that is tried first. */
static e3sym_status search_one_source(progress *p, e3_source *source) {
    const e3_survey *survey = p->search->metric_data;
    p->candidates.count = 0;
    if (survey->nearly_round)
        e3_candidates_add(&p->candidates, survey->round);
    E3_TRY(e3_grow(p->search, &p->candidates, p->findings));

    p->candidates.count = 0;
    E3_TRY(source(p->search, &p->candidates));
    for (int i = 0; p->search->task->options.refine && i < p->candidates.count; i++)
        e3_polish(p->search, &survey->field, &p->candidates.groups[i]);
    e3_screen_candidates(p->search, &survey->field, &p->candidates, 0, true);
    return e3_grow(p->search, &p->candidates, p->findings);
}

static e3sym_status list_paper_planes(progress *p) {
    E3_TRY(e3_paper_planes(p->search, p->findings));
    p->candidates.count = 0;
    for (int i = 0; i < p->findings->plane_count; i++)
        e3_candidates_add(&p->candidates, p->findings->planes[i].group);
    return e3_grow(p->search, &p->candidates, p->findings);
}

e3sym_status e3_search_whole(e3_search *search, e3_findings *findings) {
    const e3sym_options *options = &search->task->options;
    progress *p = E3_NEW(&search->task->scratch, progress, 1);
    if (!p)
        return e3_out_of_memory(search->task->error);
    p->search = search;
    p->findings = findings;
    e3_findings_init(findings);
    E3_TRY(e3_whole_metric(search));
    if (options->method == E3SYM_METHOD_AUTO)
        E3_TRY(search_every_source(p));
    else if (options->method == E3SYM_METHOD_SPECTRAL)
        E3_TRY(search_one_source(p, e3_propose_spectral));
    else
        E3_TRY(options->refine ? search_one_source(p, e3_propose_votes) : list_paper_planes(p));
    E3_TRY(e3_settle(search, findings));
    /* Candidates that are left as they came are never exact. */
    bool exact = search->cloud->surface->mesh && options->refine;
    return exact ? e3_judge_designed(search, search->metric_data, findings) : E3SYM_OK;
}
