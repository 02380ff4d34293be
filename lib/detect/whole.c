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

static const e3_metric whole_metric = {.refine = e3_refine_on_surface, .verify = verify};

e3sym_status e3_whole_metric(e3_search *search) {
    e3_survey *survey = E3_NEW(&search->task->scratch, e3_survey, 1);
    if (!survey)
        return e3_out_of_memory(search->task->error);
    search->metric = &whole_metric;
    search->metric_data = survey;
    search->side_by_side = true;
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

/* A gear with holes has only some of the mirrors of its teeth. On a mesh the exact pass finds
 * those. */
static e3sym_status explore_teeth(progress *p) {
    const e3_survey *survey = p->search->metric_data;
    if (!survey->teeth)
        return E3SYM_OK;
    p->candidates.count = 0;
    e3_propose_spokes(p->search,
                      e3_will_be_exact(p->search) ||
                          p->findings->group.order == e3_teeth_count(survey->teeth),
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
    E3_TRY(explore_teeth(p));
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

static e3sym_status search_as_it_is(e3_search *search, e3_findings *findings) {
    const e3sym_options *options = &search->task->options;
    progress *p = E3_NEW(&search->task->scratch, progress, 1);
    if (!p)
        return e3_out_of_memory(search->task->error);
    p->search = search;
    p->findings = findings;
    e3_findings_init(findings);
    E3_TRY(e3_whole_metric(search));
    findings->fluted = ((const e3_survey *)search->metric_data)->teeth != NULL;
    if (options->method == E3SYM_METHOD_AUTO)
        E3_TRY(search_every_source(p));
    else if (options->method == E3SYM_METHOD_SPECTRAL)
        E3_TRY(search_one_source(p, e3_propose_spectral));
    else
        E3_TRY(options->refine ? search_one_source(p, e3_propose_votes) : list_paper_planes(p));
    return e3_settle(search, findings);
}

/* ---- Long sections ---- */

/* Ratios of a scan's width to its length. Below the first, the tolerance would hide the section. */
static const double long_ratio = 0.12, shortened_ratio = 0.35;

static bool is_long_scan(const e3_search *search) {
    const e3_surface *surface = search->cloud->surface;
    const e3sym_options *options = &search->task->options;
    const double *moments = surface->moments.values;
    return !surface->mesh && !surface->marks && search->tolerance == search->cloud->tolerance &&
           options->method == E3SYM_METHOD_AUTO && options->refine &&
           moments[1] < e3_square(long_ratio) * moments[0] && moments[1] > 1e-9 * moments[0];
}

/* The axis nearest the length is placed first, since that is the one that the stretch makes exact.
 */
static e3_group stretched(e3_group group, const e3_frame *frame, mat3 stretch, vec3 along) {
    mat3 axes = mat3_multiply(group.frame, frame->turn);
    int k = 0;
    for (int i = 1; i < 3; i++)
        k = fabs(vec3_dot(axes.row[i], along)) > fabs(vec3_dot(axes.row[k], along)) ? i : k;
    bool lengthwise =
        fabs(vec3_dot(axes.row[k], along)) > 0.99 && (k == 2 || group.family > E3_S2N);
    vec3 z = axes.row[2];
    if (lengthwise) {
        mat3 turned = mat3_frame(mat3_apply(stretch, axes.row[k]), axes.row[(k + 1) % 3]);
        for (int i = 0; i < 3; i++)
            axes.row[(k + 1 + i) % 3] = turned.row[i];
    } else {
        axes = mat3_frame(vec3_across(z, along), axes.row[0]);
    }
    group.center = mat3_apply(stretch, e3_frame_outward(frame, e3_group_nearest_center(&group)));
    group.frame = axes;
    return group;
}

/* Every symmetry of a long shape keeps its length's direction, so squeezing it along that keeps
 * them all. The samples then lie close enough to show the section, and the tolerance is a share of
 * that. */
static e3sym_status search_shortened(const e3_search *search, e3_group *group) {
    const e3_surface *surface = search->cloud->surface;
    e3_task *task = search->task;
    vec3 along = surface->moments.vectors.row[0];
    double factor = sqrt(surface->moments.values[1] / surface->moments.values[0]) / shortened_ratio;
    mat3 squeeze = mat3_add_outer(mat3_identity(), vec3_scale(along, factor - 1), along);
    vec3 *points = E3_NEW(&task->scratch, vec3, surface->count);
    e3_findings *findings = E3_NEW(&task->scratch, e3_findings, 1);
    if (!points || !findings)
        return e3_out_of_memory(task->error);
    for (int i = 0; i < surface->count; i++)
        points[i] = mat3_apply(squeeze, vec3_widen(surface->points[i]));
    e3sym_shape shape = {sizeof shape, points, (size_t)surface->count, sizeof *points,
                         .dimensions = search->cloud->info.dimensions};
    e3sym_options options;
    e3sym_options_init(&options, sizeof options);
    options.threads = task->threads;
    options.kind = E3SYM_KIND_SURFACE;
    e3sym_cloud *cloud;
    E3_TRY(e3sym_cloud_create(&shape, &options, &cloud, task->error));
    e3_search inner = {.cloud = cloud, .task = task, .tolerance = cloud->tolerance};
    e3sym_status status = search_as_it_is(&inner, findings);
    if (status == E3SYM_OK)
        *group = stretched(
            findings->group, &cloud->frame,
            mat3_add_outer(mat3_identity(), vec3_scale(along, 1 / factor - 1), along), along);
    e3sym_cloud_free(cloud);
    return status;
}

/* Whether it has samples all along its length, as two things that lie far apart have not. */
static bool is_unbroken(const e3_surface *surface) {
    enum {
        STRETCHES = 16
    };
    unsigned reached = 0;
    for (int i = 0; i < surface->probe_count; i++) {
        double along = (surface->points[surface->probes[i]].x - surface->low.x) /
                       (surface->high.x - surface->low.x);
        reached |= 1U << e3_min_int((int)(along * STRETCHES), STRETCHES - 1);
    }
    return reached == (1U << STRETCHES) - 1;
}

e3sym_status e3_search_whole(e3_search *search, e3_findings *findings) {
    E3_TRY(search_as_it_is(search, findings));
    /* Candidates that are left as they came are never exact. */
    if (search->cloud->surface->mesh && search->task->options.refine)
        return e3_judge_designed(search, search->metric_data, findings);
    if (!is_long_scan(search))
        return E3SYM_OK;
    e3_group rough = findings->group;
    E3_TRY(search_shortened(search, &findings->group));
    /* A rod that is a little bent has nothing exactly, and is still a rod. A thread that showed at
     * its own pitch may not, once it is squeezed. */
    if (e3_group_size(&findings->group) == 1)
        findings->overall = is_unbroken(search->cloud->surface) ? rough : findings->group;
    else if (e3_group_contains(&findings->group, &rough, 0.035) &&
             !e3_group_contains(&rough, &findings->group, 0.035))
        findings->group = rough;
    else
        findings->miss_count = 0;
    return E3SYM_OK;
}
