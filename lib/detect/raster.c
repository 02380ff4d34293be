/* The search of a picture or a volume.
 *
 * The subject as a whole is closed into two groups: one that every feature has, and one that it has
 * in the mean. A picture may also hold symmetric things among others. Each of those is a mirror or
 * a centre with a support of its own, and they form no group. */
#include "detect/raster.h"

#include "base/parallel.h"
#include "detect/closure.h"
#include "detect/result.h"
#include "propose/picture_sources.h"
#include "propose/raster_sweeps.h"

#include <stdlib.h>

enum {
    MOST_LOCAL = 32,
    MOST_LISTED = 8, /* of each kind */
    REFINED = 3      /* of each kind, before they are ranked for good */
};

/* The largest mismatch of an overall symmetry. With a lesion, a head's midplane has up to 0.15, and
 * its other planes at least 0.7. The turns of a density map have up to 0.09, and its next best from
 * 0.24. */
static const double natural_mismatch = 0.5, built_mismatch = 0.15;

typedef struct {
    e3_comparison comparison; /* first, since the metric reads it */
    int count;
    e3_support local[MOST_LOCAL]; /* best first */
    double step;                  /* of a picture's finest cells */
} raster_search;

/* ---- The subject as a whole ---- */

static e3sym_status set_metric(e3_search *search) {
    const e3_raster *raster = search->cloud->raster;
    raster_search *own = E3_ZEROED(&search->task->scratch, raster_search, 1);
    if (!own)
        return e3_out_of_memory(search->task->error);
    own->comparison = (e3_comparison){raster->clear, true};
    while (own->comparison.level < E3_LEVELS - 1 &&
           search->tolerance > 1.25 * raster->levels[own->comparison.level].length)
        own->comparison.level++;
    search->metric = &e3_intensity_metric;
    search->metric_data = own;
    return E3SYM_OK;
}

static e3sym_status close_group(const e3_search *search, const e3_candidates *candidates,
                                e3_findings *findings) {
    E3_TRY(e3_grow(search, candidates, findings));
    return e3_settle(search, findings);
}

typedef struct {
    const e3_search *search;
    e3_candidates *candidates;
    double *mismatches;
} screening;

static void screen(const void *context, int first, int count) {
    const screening *job = context;
    const e3_search *search = job->search;
    const e3_comparison *comparison = search->metric_data;
    for (int i = first; i < first + count; i++) {
        e3_group *group = &job->candidates->groups[i];
        if (search->task->options.refine)
            search->metric->refine(search, group, 0.125);
        job->mismatches[i] = e3_mismatch_of_miss(&search->cloud->raster->levels[comparison->level],
                                                 e3_measure(search, group, 0.25).need);
    }
}

/* Refines the candidates, keeps those that come near, best first, and gives the least mismatch. */
static double keep_promising(const e3_search *search, e3_candidates *candidates) {
    double mismatches[E3_MAX_CANDIDATES];
    e3_parallel(screen, &(screening){search, candidates, mismatches}, candidates->count, 4,
                search->task->threads);
    int kept = 0;
    for (int i = 0; i < candidates->count; i++) {
        e3_group group = candidates->groups[i];
        double mismatch = mismatches[i];
        if (mismatch > 0.75)
            continue;
        int at = kept++;
        for (; at > 0 && mismatches[at - 1] > mismatch; at--) {
            mismatches[at] = mismatches[at - 1];
            candidates->groups[at] = candidates->groups[at - 1];
        }
        mismatches[at] = mismatch;
        candidates->groups[at] = group;
    }
    candidates->count = kept;
    return kept ? mismatches[0] : 1;
}

static void add_members(const e3_group *group, e3_candidates *candidates) {
    vec3 normals[E3_MAX_AXES];
    e3_group_axis axes[E3_MAX_AXES];
    int count = e3_min_int(e3_group_axes(group, axes), 32);
    for (int i = 0; i < count; i++)
        e3_candidates_add(candidates,
                          e3_group_of_rotation(axes[i].direction, group->center, axes[i].order));
    count = e3_min_int(e3_group_mirrors(group, normals), 32);
    for (int i = 0; i < count; i++)
        e3_candidates_add(candidates, e3_group_of_mirror(normals[i], group->center));
}

static e3sym_status find_whole(const e3_search *search, e3_candidates *candidates,
                               e3_findings *findings) {
    const e3_raster *raster = search->cloud->raster;
    e3_comparison in_mean = {.level = raster->clear};
    const e3_level *level = &raster->levels[in_mean.level];
    e3_search lenient = *search;
    lenient.metric_data = &in_mean;
    e3_findings_init(findings);
    double least = keep_promising(&lenient, candidates);
    if (!candidates->count)
        return E3SYM_OK;
    /* Only a living thing's mirror is ever much less than exact. Whatever else the object has fits
     * about as well as its best symmetry, but for features of a few percent. */
    bool natural = raster->dimensions == 3 && e3_group_is_mirror(candidates->groups);
    double limit = e3_min(1.3 * least + 0.05, natural ? natural_mismatch : built_mismatch);
    lenient.tolerance = e3_miss_of_mismatch(level, limit);
    E3_TRY(close_group(&lenient, candidates, findings));
    e3_group overall = findings->group;
    e3_fit fit = e3_measure(&lenient, &overall, 1);
    e3_findings_init(findings);
    if (e3_group_size(&overall) != 1 && e3_measure(search, &overall, 1).need <= search->tolerance &&
        search->tolerance <= search->cloud->tolerance) {
        findings->group = overall;
    } else {
        add_members(&overall, candidates);
        E3_TRY(close_group(search, candidates, findings));
    }
    findings->overall = overall;
    findings->confidence = fit.confidence;
    findings->asymmetry = fit.rms;
    if (e3_group_size(&overall) != 1 && !e3_group_contains(&findings->group, &overall, 0.035))
        e3_add_unmatched_features(search, findings);
    return E3SYM_OK;
}

/* ---- The things in a picture ---- */

/* The best mirror in noise, white or smooth, has an evidence of up to 2.3, and the best centre 0.7.
 * A face has at least 3.2, and a rosette 3.9. */
static double confidence_of(const e3_support *support) {
    return 1 / (1 + exp(2.5 * (2.7 - support->evidence)));
}

static int by_evidence(const void *a, const void *b) {
    const e3_support *first = a, *second = b;
    if (first->evidence != second->evidence)
        return first->evidence > second->evidence ? -1 : 1;
    double lean = first->group.center.x - second->group.center.x;
    return (lean > 0) - (lean < 0);
}

/* Whether `other` is the same symmetry as `known`, to within `slack`. */
static bool repeats(const e3_support *known, const e3_group *other, double slack) {
    if (e3_group_is_mirror(&known->group) != e3_group_is_mirror(other))
        return false;
    if (!e3_group_is_mirror(other))
        return vec3_distance(known->group.center, other->center) < slack;
    for (int end = 0; end < 2; end++)
        if (fabs(vec3_dot(vec3_sub(known->ends[end], other->center), other->frame.row[2])) > slack)
            return false;
    return true;
}

static void rank_local(raster_search *own, double slack) {
    qsort(own->local, (size_t)own->count, sizeof *own->local, by_evidence);
    int kept = 0;
    for (int i = 0; i < own->count; i++) {
        bool is_new = own->local[i].evidence > 0;
        for (int k = 0; k < kept; k++)
            is_new &= !repeats(&own->local[k], &own->local[i].group, slack);
        if (is_new)
            own->local[kept++] = own->local[i];
    }
    own->count = kept;
}

typedef struct {
    const e3_hog_pyramid *picture;
    e3_support *supports;
    const bool *chosen; /* to be refined; NULL to measure them all */
} local_job;

static void fit_local(const void *context, int first, int count) {
    const local_job *job = context;
    for (int i = first; i < first + count; i++) {
        e3_support *support = &job->supports[i];
        const e3_group *group = &support->group;
        if (!job->chosen)
            *support = e3_group_is_mirror(group)
                           ? e3_support_of_mirror(job->picture, group->frame.row[2], group->center)
                           : e3_support_of_center(job->picture, group->center);
        else if (job->chosen[i])
            e3_support_refine(job->picture, support);
    }
}

static e3sym_status find_local(const e3_search *search, raster_search *own,
                               e3_candidates *candidates) {
    e3_task *task = search->task;
    e3_hog_pyramid picture;
    E3_TRY(e3_hog_pyramid_create(search->cloud->raster, &picture, task));
    own->step = picture.cells[0].step;

    E3_TRY(e3_propose_keypoints(search, &picture, candidates));
    E3_TRY(e3_task_progress(task, "propose", 0.1));
    if (task->options.method == E3SYM_METHOD_AUTO)
        E3_TRY(e3_propose_correlation(search, &picture, candidates));
    own->count = e3_min_int(candidates->count, MOST_LOCAL);
    for (int i = 0; i < own->count; i++)
        own->local[i].group = candidates->groups[i];
    local_job job = {&picture, own->local, NULL};
    e3_parallel(fit_local, &job, own->count, 1, task->threads);
    rank_local(own, 2 * own->step);
    bool chosen[MOST_LOCAL];
    for (int i = 0, seen[2] = {0}; i < own->count; i++)
        chosen[i] = seen[e3_group_is_mirror(&own->local[i].group)]++ < REFINED;
    job.chosen = chosen;
    e3_parallel(fit_local, &job, task->options.refine ? own->count : 0, 1, task->threads);
    rank_local(own, 6 * own->step);
    /* What fits closely where it is may hold for the whole picture. */
    candidates->count = 0;
    for (int i = 0; i < own->count; i++)
        if (own->local[i].correlation > 0.5)
            e3_candidates_add(candidates, own->local[i].group);
    return E3SYM_OK;
}

static bool has_symmetry(const e3_findings *findings) {
    return e3_group_size(&findings->group) != 1 || e3_group_size(&findings->overall) != 1;
}

static e3sym_status find(e3_search *search, e3_findings *findings) {
    const e3_raster *raster = search->cloud->raster;
    e3sym_method method = search->task->options.method;
    bool flat = raster->dimensions == 2;
    if (method == E3SYM_METHOD_E3SYM || (method == E3SYM_METHOD_SPECTRAL && !flat))
        return e3_fail(search->task->error, E3SYM_ERROR_ARGUMENT, "that method takes no %s",
                       flat ? "picture" : "volume");
    e3_candidates *candidates = E3_ZEROED(&search->task->scratch, e3_candidates, 1);
    if (!candidates)
        return e3_out_of_memory(search->task->error);
    E3_TRY(set_metric(search));
    if (method == E3SYM_METHOD_AUTO && !raster->drowned) {
        E3_TRY(e3_propose_raster_sweeps(search, candidates));
        E3_TRY(find_whole(search, candidates, findings));
    }
    if (!flat || (raster->isolated && has_symmetry(findings)))
        return E3SYM_OK;
    candidates->count = 0;
    E3_TRY(find_local(search, (raster_search *)search->metric_data, candidates));
    if (!has_symmetry(findings))
        E3_TRY(find_whole(search, candidates, findings));
    if (!has_symmetry(findings))
        e3_findings_init(findings);
    return E3SYM_OK;
}

/* ---- The result of a picture ---- */

/* The group's members are supported as far as the subject goes. */
static void set_whole_extents(const e3_search *search) {
    const e3sym_summary *summary = e3_result_edit_summary(search->result);
    const e3_level *level = search->cloud->raster->levels;
    const e3_frame *frame = &search->cloud->frame;
    for (size_t i = 0; i < summary->plane_count; i++) {
        const e3sym_plane *plane = e3sym_result_plane(search->result, i);
        vec3 normal = vec3_load(plane->normal, 2), along = {-normal.y, normal.x, 0};
        vec3 foot = e3_frame_inward(frame, vec3_scale(normal, -plane->offset));
        double low = INFINITY, high = -INFINITY;
        for (int k = 0; k < level->probe_count; k++) {
            double height = vec3_dot(vec3_sub(vec3_widen(level->probes[k].place), foot), along);
            low = e3_min(low, height);
            high = e3_max(high, height);
        }
        e3_result_set_ends(search->result, i, vec3_step(foot, low, along),
                           vec3_step(foot, high, along));
    }
    if (!summary->axis_count)
        return;
    vec3 center = e3_frame_inward(frame, vec3_load(e3sym_result_axis(search->result, 0)->point, 2));
    double radius = 0;
    for (int k = 0; k < level->probe_count; k++)
        radius = e3_max(radius, vec3_distance(vec3_widen(level->probes[k].place), center));
    e3_result_set_radius(search->result, 0, radius);
}

static e3sym_fit fit_of(const e3_search *search, const e3_support *support) {
    double miss = e3_miss_of_mismatch(&search->cloud->raster->levels[1], 1 - support->correlation);
    return (e3sym_fit){.rms = miss,
                       .largest = miss,
                       .matched = e3_min(support->correlation, 1),
                       .tolerance = 1,
                       .confidence = confidence_of(support)};
}

static e3sym_status add_local(const e3_search *search, const e3_support *support) {
    e3sym_result *result = search->result;
    const e3sym_summary *summary = e3_result_edit_summary(result);
    const e3_group *group = &support->group;
    size_t planes = summary->plane_count, axes = summary->axis_count;
    if (e3_group_is_mirror(group) && planes < MOST_LISTED) {
        E3_TRY(e3_result_add_mirror(result, group->frame.row[2], group->center,
                                    fit_of(search, support), search->task->error));
        e3_result_set_ends(result, planes, support->ends[0], support->ends[1]);
    } else if (!e3_group_is_mirror(group) && axes < MOST_LISTED) {
        E3_TRY(e3_result_add_axis(result, (e3_group_axis){group->frame.row[2], group->order, 0},
                                  group->center, fit_of(search, support), search->task->error));
        e3_result_set_radius(result, axes, support->radius);
    }
    return E3SYM_OK;
}

/* The best thing's group: a centre and a mirror through it, if both are as plain, make Dn. */
static e3_group group_of_best(const raster_search *own) {
    const e3_support *best = own->local;
    for (const e3_support *other = best + 1; other < own->local + own->count; other++) {
        bool mirror = e3_group_is_mirror(&best->group);
        const e3_group *line = &(mirror ? best : other)->group;
        const e3_group *turn = &(mirror ? other : best)->group;
        vec3 normal = line->frame.row[2];
        if (mirror != e3_group_is_mirror(&other->group) && confidence_of(other) > 0.5 &&
            other->correlation > 0.8 * best->correlation &&
            other->evidence > 0.5 * best->evidence &&
            fabs(vec3_dot(normal, vec3_sub(turn->center, line->center))) < own->step)
            return (e3_group){E3_CNV, turn->order, mat3_frame(turn->frame.row[2], normal),
                              turn->center};
    }
    return best->group;
}

e3sym_status e3_report_supports(const e3_search *search, const e3_findings *findings) {
    const raster_search *own = search->metric_data;
    if (search->cloud->raster->dimensions == 3)
        return E3SYM_OK;
    set_whole_extents(search);
    /* Where there are things, the best line is listed however doubtful, as a mesh's best plane is.
     */
    bool wants_line = !search->cloud->raster->featureless && !has_symmetry(findings);
    double best[2] = {0};
    for (const e3_support *at = own->local; at < own->local + own->count; at++) {
        bool mirror = e3_group_is_mirror(&at->group), first = mirror && !best[1] && wants_line;
        best[mirror] = e3_max(best[mirror], at->evidence);
        if ((first || (confidence_of(at) > 0.4 && at->evidence > 0.4 * best[mirror])) &&
            !e3_group_contains(&findings->overall, &at->group, 0.035) &&
            !e3_group_contains(&findings->group, &at->group, 0.035))
            E3_TRY(add_local(search, at));
    }
    if (!has_symmetry(findings) && own->count && confidence_of(own->local) > 0.5) {
        e3_group group = group_of_best(own);
        e3sym_fit fit = fit_of(search, own->local);
        e3_result_set_overall(search->result, &group, fit.confidence, fit.rms);
    }
    return E3SYM_OK;
}

const e3_kind e3_raster_kind = {.set_metric = set_metric, .find = find};
