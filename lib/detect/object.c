/* Rough mirrors and axes are narrowed by their overlap, and the few that are left get their odds.
 * The likeliest starts the group, and others join it only if they are sure and fit as closely.
 *
 * The first symmetry may overlook much, since without it the object would have none. A further one
 * may overlook only what is missing or loose, and features of a few percent. */
#include "detect/object.h"

#include "base/parallel.h"
#include "detect/closure.h"
#include "fit/mismatch.h"
#include "fit/overlap.h"
#include "propose/e3sym/votes.h"
#include "propose/pair_votes.h"
#include "propose/revolution.h"
#include "propose/spectral/spectral.h"

enum {
    GLANCE_SAMPLES = 256,
    MOST_GIVEN = 6, /* of another search's candidates, besides those that are narrowed */
    LEAST_OBJECT_SAMPLES = 400,
    /* On 512 to 2,048 samples, one whole ShapeNet shape in a hundred passed for a piece of
     * something round, and on 4,096 none did. */
    LEAST_PIECE_SAMPLES = 3000,
    FEWEST_SCANNED_TRIANGLES = 256,
    WITNESSES = 3
};

/* Log odds. Rivals of the best symmetry often fit the same few points, so they must be surer. */
static const double likely = 0, joinable = 1.4, sure = 2.2, beyond_doubt = 3, hopeless_odds = 3;
/* In views of ShapeNet shapes, over half of the false second mirrors and a seventh of the true ones
 * have lower odds. Where the scan shows little, one that is about as likely as the first will do.
 */
static const double second_mirror = 2.6, as_likely = 0.8;
/* In broken scans of those, nine in ten of the true second mirrors show less of the surface to
 * differ, and under half of the false ones. */
static const double most_differing = 0.01;
static const double slack = 0.035; /* in radians and diameters */
/* An uneven object's worst places miss by about this many times its unevenness. */
static const double need_per_unevenness = 4;
/* With less than this share missing, a surface is whole. */
static const double least_broken = 0.03;
/* A sherd has nothing extra. What must give up this much to be one only has a round part. */
static const double most_extra = 0.1;
/* An RMS, as a share of the tolerance. A designed mesh is seldom damaged, and may be further off.
 */
static const double nearly_holding = 0.5, nearly_as_designed = 1.2;
/* Two RMS misses of a few hundred probes differ by this factor by chance. */
static const double as_close = 1.1;
/* The report lists a mirror that misses the whole surface by less than this RMS. */
static const double listed_rms = 0.02;
/* A ground's outline leaves at least this share astray, unless it was cropped evenly from a depth
 * camera's picture, whose noise is at least this. */
static const double least_ragged = 0.05, least_sensor_noise = 0.0005;

static bool is_trivial(const e3_group *group) {
    return e3_group_size(group) == 1;
}

static bool is_view(const e3_object *object) {
    return object->partial.camera && object->partial.camera->viewpoint.certain;
}

static e3_group inward(const e3_partial *partial, e3_group group) {
    group.center = e3_frame_inward(&partial->frame, group.center);
    return group;
}

static e3_group outward(const e3_partial *partial, e3_group group) {
    group.center = e3_frame_outward(&partial->frame, group.center);
    return group;
}

/* A face or a shell has one layer too, so a doubtful view is also read as a broken surface. */
static double odds_if_no_view(const e3_partial *partial, const e3_group *group, int samples) {
    if (!partial->camera || partial->camera->viewpoint.certain)
        return -INFINITY;
    e3_partial blind = e3_without_camera(partial);
    e3_evidence evidence = e3_weigh(&blind, group, samples);
    return e3_log_odds(&evidence);
}

static double odds_of(const e3_partial *partial, const e3_group *group, int samples) {
    e3_evidence evidence = e3_weigh(partial, group, samples);
    return e3_max(e3_log_odds(&evidence), odds_if_no_view(partial, group, samples));
}

/* ---- The metric, in the cloud's frame ---- */

static void find_mismatch(const e3_search *search, const e3_object *object, e3_isometry move,
                          int samples, e3_mismatch *mismatch) {
    const e3_partial *partial = &object->partial;
    move.shift = e3_frame_inward(
        &partial->frame, e3_move(&move, e3_frame_outward(&partial->frame, (vec3){0, 0, 0})));
    e3_find_mismatch(partial, &move, search->tolerance / partial->frame.diameter, samples,
                     object->fragment, mismatch);
}

/* A turn that carries a fragment clear of itself has no evidence of its own, but holds if every
 * turn about its axis does. */
static double odds_of_move(const e3_partial *partial, const e3_isometry *move, int samples) {
    static const double exact = 1e-6, typed = 2e-3, any = 0.02;
    e3_group group;
    if (!e3_group_of_isometry(move, exact, &group) && !e3_group_of_isometry(move, typed, &group) &&
        !e3_group_of_isometry(move, any, &group))
        return -INFINITY;
    group = inward(partial, group);
    double odds = odds_of(partial, &group, samples);
    if (group.family != E3_CN || odds > sure)
        return odds;
    group = e3_group_of_rotation(group.frame.row[2], group.center, 0);
    return e3_max(odds, odds_of(partial, &group, samples));
}

/* What speaks against the moves. That is all that closing a group and reporting it ask. */
static e3_fit contradict(const e3_search *search, const e3_isometry *moves, int count,
                         double effort) {
    const e3_object *object = search->metric_data;
    double size = object->partial.frame.diameter;
    e3_fit worst = {.matched = 1};
    for (int i = 0; i < e3_min_int(count, WITNESSES); i++) {
        e3_mismatch m;
        find_mismatch(search, object, moves[i], (int)(effort * E3_WEIGHED_SAMPLES / 2), &m);
        worst.rms = e3_max(worst.rms, size * m.rms);
        worst.largest = e3_max(worst.largest, size * m.largest);
        worst.matched = e3_min(worst.matched, m.matched);
        worst.need = e3_max(worst.need, size * m.need);
    }
    worst.rank = 1 - worst.matched;
    return worst;
}

/* No tolerance accepts a symmetry that is more likely wrong than right. */
static e3_fit verify(const e3_search *search, const e3_isometry *moves, int count, double effort) {
    const e3_object *object = search->metric_data;
    e3_fit fit = contradict(search, moves, count, 2 * effort);
    double odds = INFINITY;
    for (int i = 0; i < e3_min_int(count, WITNESSES); i++)
        odds = e3_min(
            odds, odds_of_move(&object->partial, &moves[i], (int)(effort * E3_WEIGHED_SAMPLES)));
    fit.need = odds > likely ? fit.need : 1;
    fit.confidence = e3_chance(odds);
    fit.rank = -odds;
    return fit;
}

static void refine(const e3_search *search, e3_group *group, double effort) {
    const e3_partial *partial = &((const e3_object *)search->metric_data)->partial;
    *group = inward(partial, *group);
    e3_overlap_refine(partial, group,
                      effort < 1
                          ? GLANCE_SAMPLES
                          : e3_min_int(partial->surface->count / 64 * 16 + 16, E3_WEIGHED_SAMPLES),
                      effort < 1 ? 0.04 : 0.012);
    *group = outward(partial, *group);
}

/* A wheel's profile has fixed its axis better than ICP would. */
static void refine_join(const e3_search *search, e3_group *group, double effort) {
    if (!e3_is_wheel(group))
        refine(search, group, effort);
}

static const e3_metric object_metric = {.refine = refine, .verify = verify},
                       joining_metric = {.refine = refine_join, .verify = contradict};

static vec3 given_up(const e3_search *search) {
    const double *up = search->task->options.up;
    if (!up || search->cloud->info.dimensions != 3)
        return (vec3){0, 0, 0};
    return mat3_apply(search->cloud->frame.turn, vec3_unit((vec3){up[0], up[1], up[2]}));
}

static e3sym_status prepare(const e3_search *search, const e3_ground *ground, bool nearly_whole,
                            e3_object *object) {
    const e3_frame *frame = &search->cloud->frame;
    const double *given = search->task->options.sensor;
    e3_partial *partial = &object->partial;
    object->count = 0;
    object->uneven = false;
    object->fragment = search->task->options.partial;
    E3_TRY(e3_partial_prepare(partial, search->cloud, ground,
                              ground ? ground->up : given_up(search), search->task));
    vec3 place =
        given && partial->dimensions == 3 ? (vec3){given[0], given[1], given[2]} : (vec3){0, 0, 0};
    place = e3_frame_inward(&partial->frame, e3_frame_inward(frame, place));
    if (!nearly_whole || !search->cloud->surface->mesh)
        E3_TRY(e3_find_camera(partial, place, given != NULL, search->task));
    object->nearly_whole = nearly_whole && !partial->camera;
    return object->nearly_whole ? E3SYM_OK : e3_partial_fill_grid(partial, search->task);
}

e3sym_status e3_object_metric(e3_search *search) {
    e3_object *object = E3_NEW(&search->task->scratch, e3_object, 1);
    if (!object)
        return e3_out_of_memory(search->task->error);
    search->metric = &object_metric;
    search->metric_data = object;
    return prepare(search, NULL, false, object);
}

/* ---- Claims and their odds ---- */

static void add_claim(e3_object *object, e3_group group, e3_rim rim) {
    for (int i = 0; i < object->count; i++)
        if (e3_group_is_mirror(&object->claims[i].group) &&
            e3_group_contains(&object->claims[i].group, &group, slack / 3))
            return;
    if (object->count < E3_MAX_FINDINGS)
        object->claims[object->count++] = (e3_claim){.group = group, .rim = rim, .odds = INFINITY};
}

static e3sym_status add_mirrors(e3_object *object, const e3_partial *partial,
                                const e3_candidates *given, e3_task *task) {
    e3_group finalists[E3_FINALISTS];
    int count;
    E3_TRY(e3_find_mirrors(partial, given, task->options.refine, object->uneven, finalists, &count,
                           task));
    for (int i = 0; i < count; i++)
        add_claim(object, finalists[i], (e3_rim){0});
    return E3SYM_OK;
}

/* Takes candidates in the cloud's frame. Its mirrors are narrowed as the object's own are. */
static e3sym_status add_candidates(e3_object *object, e3_candidates *candidates, e3_task *task) {
    for (int i = 0, others = 0; i < candidates->count; i++) {
        e3_group *group = &candidates->groups[i];
        *group = inward(&object->partial, *group);
        if ((group->family != E3_CN && group->family != E3_CINFV) || others++ >= MOST_GIVEN)
            continue;
        if (task->options.refine)
            e3_overlap_refine(&object->partial, group, GLANCE_SAMPLES, 0.04);
        add_claim(object, *group, (e3_rim){0});
    }
    return add_mirrors(object, &object->partial, candidates, task);
}

static e3sym_status add_source(const e3_search *search, e3_source *source, e3_object *object) {
    e3_candidates *candidates = E3_NEW(&search->task->scratch, e3_candidates, 1);
    if (!candidates)
        return e3_out_of_memory(search->task->error);
    candidates->count = 0;
    E3_TRY(source(search, candidates));
    return add_candidates(object, candidates, search->task);
}

/* The mirrors that the whole search missed by less than this RMS. */
static void add_misses(e3_object *object, const e3_findings *whole, double rms) {
    for (int i = 0; i < whole->miss_count && object->count < 2 * E3_FINALISTS; i++) {
        e3_group group = whole->misses[i].group;
        if (!e3_group_is_mirror(&group) || whole->misses[i].fit.rms > rms)
            continue;
        if (!object->nearly_whole)
            e3_overlap_refine(&object->partial, &group, GLANCE_SAMPLES, 0.02);
        add_claim(object, group, (e3_rim){0});
    }
}

static double least_miss(const e3_findings *whole) {
    double least = INFINITY;
    for (int i = 0; i < whole->miss_count; i++)
        if (e3_group_is_mirror(&whole->misses[i].group))
            least = e3_min(least, whole->misses[i].fit.rms);
    return least;
}

/* A mirror that all but holds of everything leaves nothing to be missing or extra. One face of a
 * sheet has such a mirror whatever lies behind it. */
static bool is_nearly_whole(const e3_search *search, const e3_findings *whole) {
    const e3_surface *surface = search->cloud->surface;
    if (!whole || search->task->options.partial || whole->toothed || !is_trivial(&whole->group) ||
        (!surface->mesh && e3_is_flat(surface)))
        return false;
    return least_miss(whole) <
           (search->exact ? nearly_as_designed : nearly_holding) * search->cloud->tolerance;
}

static e3sym_status add_own_mirrors(e3_object *object, const e3_findings *whole, e3_task *task) {
    const e3_partial *partial = &object->partial;
    e3_partial blind = e3_without_camera(partial);
    if (partial->camera)
        E3_TRY(add_mirrors(object, partial, NULL, task));
    if (!partial->camera || !partial->camera->viewpoint.certain)
        E3_TRY(add_mirrors(object, &blind, NULL, task));
    if (whole && !partial->camera)
        add_misses(object, whole, E3_LEAST_NEAR_REACH);
    return E3SYM_OK;
}

static e3sym_status add_wheels(e3_object *object, bool fluted, e3_task *task) {
    e3_wheels found;
    E3_TRY(e3_partial_fill_grid(&object->partial, task));
    E3_TRY(e3_propose_wheels(&object->partial, &found, task));
    for (int i = 0; i < found.count; i++)
        if (!fluted || e3_group_size(&found.wheels[i].group))
            add_claim(object, found.wheels[i].group, found.wheels[i].rim);
    return E3SYM_OK;
}

typedef struct {
    e3_object *object;
    int samples;
    double least_odds;
} weighing_job;

/* Patches blur thin walls, so this asks the surface itself. */
static double exactness_of(const e3_surface *surface, const e3_group *group) {
    static const double near = 0.03, on = 0.002;
    e3_isometry move;
    e3_landing landings[E3_LANDING_BATCH];
    e3_group_witnesses(group, 1, &move);
    e3_surface_pair pair = e3_surface_on_itself(surface);
    int count = e3_land(&pair, &move, E3_LANDING_BATCH, near, landings), landed = 1, exact = 0;
    for (int i = 0; i < count; i++) {
        landed += landings[i].distance < near;
        exact += landings[i].distance < on;
    }
    return (double)exact / landed;
}

static void weigh_block(const void *context, int first, int count) {
    const weighing_job *job = context;
    for (e3_claim *claim = job->object->claims + first; count--; claim++)
        if (claim->odds >= job->least_odds && claim->samples < job->samples) {
            claim->samples = job->samples;
            claim->evidence = e3_weigh(&job->object->partial, &claim->group, job->samples);
            claim->odds = e3_log_odds(&claim->evidence);
            claim->odds = e3_max(
                claim->odds, odds_if_no_view(&job->object->partial, &claim->group, job->samples));
            const e3_partial *partial = &job->object->partial;
            bool rivals = claim->odds > likely && !partial->camera && partial->whole->probe_count;
            claim->exactness = rivals ? exactness_of(partial->whole, &claim->group) : 0;
        }
}

/* The odds are each claim's own. Of two that are likely, an object that one of them fits exactly is
 * not uneven, so the other's looser fit has no excuse. */
static double merit_of(const e3_claim *claim) {
    static const double per_exactness = 6;
    return claim->odds + per_exactness * claim->exactness;
}

static void weigh_claims(e3_object *object, int samples, double least_odds, int threads) {
    e3_parallel(weigh_block, &(weighing_job){object, samples, least_odds}, object->count, 1,
                threads);
    for (int i = 1; i < object->count; i++) {
        e3_claim next = object->claims[i];
        int at = i;
        for (; at > 0 && merit_of(&object->claims[at - 1]) < merit_of(&next); at--)
            object->claims[at] = object->claims[at - 1];
        object->claims[at] = next;
    }
}

/* A claim with infinite odds is new. It gets a glance, and a full look unless it is hopeless. */
static void weigh_new_claims(e3_object *object, double hopeless, int threads) {
    weigh_claims(object, GLANCE_SAMPLES, INFINITY, threads);
    if (object->count)
        weigh_claims(object, E3_WEIGHED_SAMPLES, e3_min(object->claims[0].odds, sure) - hopeless,
                     threads);
}

static double best_odds(const e3_object *object) {
    return object->count ? object->claims[0].odds : -INFINITY;
}

/* On a rough, broken surface such as a skull's, normals are too noisy to vote well. E3Sym's
 * features need none, but cost as much as all the rest, so they wait until that has found nothing.
 * A closed, designed mesh is neither rough nor broken. */
static e3sym_status search_again(const e3_search *search, e3_object *object) {
    e3_partial blind = e3_without_camera(&object->partial);
    E3_TRY(add_source(search, e3_propose_votes, object));
    object->uneven = true;
    E3_TRY(add_mirrors(object, &blind, NULL, search->task));
    weigh_new_claims(object, hopeless_odds, search->task->threads);
    return E3SYM_OK;
}

e3sym_status e3_weigh_object(const e3_search *search, const e3_ground *ground,
                             const e3_findings *whole, double hopeless, e3_object *object) {
    e3_task *task = search->task;
    E3_TRY(prepare(search, ground, is_nearly_whole(search, whole), object));
    if (object->nearly_whole)
        add_misses(object, whole, as_close * least_miss(whole));
    else if (task->options.method == E3SYM_METHOD_AUTO)
        E3_TRY(add_own_mirrors(object, whole, task));
    else if (task->options.method == E3SYM_METHOD_SPECTRAL)
        E3_TRY(add_source(search, e3_propose_spectral, object));
    else if (task->options.refine)
        E3_TRY(add_source(search, e3_propose_votes, object));
    for (int i = 0; whole && i < whole->plane_count; i++)
        add_claim(object, whole->planes[i].group, (e3_rim){0});
    E3_TRY(e3_task_progress(task, "verify", 0.9));
    weigh_new_claims(object, hopeless, task->threads);
    /* A wheel that has a sure mirror looks round, or else the caller must ask for it. */
    if (task->options.method == E3SYM_METHOD_AUTO &&
        (ground || object->fragment || (whole && whole->toothed) ||
         (!object->nearly_whole &&
          (best_odds(object) < sure || search->cloud->surface->noise > least_sensor_noise)) ||
         e3_looks_round(search->cloud->surface, false)))
        E3_TRY(add_wheels(object, whole && whole->fluted, task));
    weigh_new_claims(object, hopeless, task->threads);
    return E3SYM_OK;
}

/* ---- The group ---- */

/* Noise lowers the odds of an axis more than those of a mirror, since it could hide an oval. But an
 * oval would fit its mirror better than a turn, and a view that fits both as well is round. */
static bool fits_as_well(const e3_claim *round, const e3_claim *mirror) {
    static const e3_term faults[] = {E3_TERM_ASTRAY, E3_TERM_EXPOSED, E3_TERM_FRONTAL};
    static const double by_chance = 0.015;
    bool as_well = round->group.family == E3_CINFV && mirror->odds > likely &&
                   round->odds > -joinable &&
                   e3_group_contains(&round->group, &mirror->group, 3 * slack);
    for (int i = 0; i < 3; i++)
        as_well &= e3_term_of(&round->evidence, faults[i]) <
                   e3_term_of(&mirror->evidence, faults[i]) + by_chance;
    return as_well;
}

/* A wheel has many mirrors, any one of which may be likelier than it. */
static const e3_claim *first_claim(const e3_object *object) {
    for (const e3_claim *claim = object->claims; claim < object->claims + object->count; claim++)
        if ((claim->odds > e3_clamp(best_odds(object) - hopeless_odds, likely, joinable) &&
             e3_is_wheel(&claim->group)) ||
            (is_view(object) && fits_as_well(claim, object->claims)))
            return claim;
    return best_odds(object) > likely ? object->claims : NULL;
}

static bool differs(const e3_object *object, const e3_claim *first, const e3_claim *further) {
    e3_isometry known, move;
    e3_group_witnesses(&first->group, 1, &known);
    e3_group_witnesses(&further->group, 1, &move);
    return e3_differing_share(&object->partial, &move, &known) > most_differing;
}

/* Teeth can be too fine for a mirror's evidence to tell whether it keeps them in step. So the
 * mirrors through their axis come from the rim, and slanted teeth have none. */
static void join_others(const e3_search *joining, const e3_claim *first, e3_group *group) {
    const e3_object *object = joining->metric_data;
    const e3_rim *rim = &first->rim;
    vec3 axis = first->group.frame.row[2];
    bool wheel = e3_is_wheel(&first->group);
    double least_odds = is_view(object) ? joinable : sure;
    least_odds = wheel ? least_odds : e3_clamp(first->odds - as_likely, least_odds, second_mirror);
    if (rim->spoke.straight) {
        e3_group spoke =
            e3_group_of_mirror(vec3_cross(axis, rim->spoke.direction), first->group.center);
        spoke = outward(&object->partial, spoke);
        e3_try_join(joining, group, &spoke);
    }
    for (const e3_claim *claim = object->claims; claim < object->claims + object->count; claim++) {
        e3_group other = outward(&object->partial, claim->group), joined;
        bool across = fabs(vec3_dot(axis, claim->group.frame.row[2])) > 0.5;
        if (claim->odds < least_odds || (rim->teeth && !(rim->spoke.straight && across)) ||
            e3_group_contains(group, &other, 2 * slack) ||
            !e3_group_join(group, &other, slack, &joined))
            continue;
        if (!wheel && differs(object, first, claim))
            continue;
        /* Any flat piece could be part of a disc, so a high order needs evidence of its own. */
        e3_group turns = e3_group_of_rotation(joined.frame.row[2], joined.center, joined.order);
        turns = inward(&object->partial, turns);
        if (joined.order == group->order || !e3_is_wheel(&joined) ||
            odds_of(&object->partial, &turns, GLANCE_SAMPLES) > sure)
            e3_try_join(joining, group, &other);
    }
}

/* A symmetry of the object, in the cloud's frame. */
typedef struct {
    e3_group group;
    double odds, tolerance; /* the tolerance allows for its unevenness */
    double broken, extra;   /* shares of the surface */
} verdict;

static verdict close_group(const e3_search *search, const e3_object *object,
                           const e3_claim *first) {
    const e3_partial *partial = &object->partial;
    e3_search joining = *search;
    joining.metric = &joining_metric;
    joining.metric_data = object;
    verdict v = {outward(partial, first->group),
                 first->odds > likely ? first->odds : best_odds(object), 0, 0, 0};
    e3_isometry move;
    e3_mismatch mismatch;
    e3_group_witnesses(&v.group, 1, &move);
    find_mismatch(search, object, move, E3_WEIGHED_SAMPLES / 2, &mismatch);
    v.broken = mismatch.broken;
    for (int i = 0; i < mismatch.exception_count; i++)
        v.extra +=
            mismatch.exceptions[i].kind == E3SYM_EXCEPTION_EXTRA ? mismatch.exceptions[i].share : 0;
    v.tolerance = joining.tolerance =
        partial->frame.diameter *
        e3_max(search->tolerance, need_per_unevenness * mismatch.unevenness);
    join_others(&joining, first, &v.group);
    if (search->task->options.refine)
        refine_join(&joining, &v.group, 1);
    for (const e3_claim *claim = object->claims; claim < object->claims + object->count; claim++) {
        e3_group part = outward(partial, claim->group);
        if (claim->odds >= joinable && !e3_is_wheel(&first->group) &&
            e3_group_contains(&v.group, &part, slack / 3))
            v.odds = e3_min(v.odds, claim->odds);
    }
    return v;
}

/* ---- Exceptions ---- */

/* A missing part is found at its own place under each element, and a feature also at its images. */
static bool is_listed(const e3_findings *findings, const e3_exception *found) {
    bool missing = found->kind == E3SYM_EXCEPTION_MISSING;
    for (const e3_exception *e = findings->exceptions;
         e < findings->exceptions + findings->exception_count; e++)
        for (int i = 0; e->kind != E3SYM_EXCEPTION_GROUND &&
                        i < (missing ? 1 : e3_group_parts(&findings->overall));
             i++) {
            e3_isometry element = e3_group_element(&findings->overall, i);
            if (missing == (e->kind == E3SYM_EXCEPTION_MISSING) &&
                vec3_distance(e3_move(&element, found->center), e->center) <
                    0.5 * e3_max(e->radius, found->radius))
                return true;
        }
    return false;
}

static void list_exceptions(const e3_search *search, const e3_object *object,
                            const e3_ground *ground, e3_findings *findings) {
    const e3_partial *partial = &object->partial;
    e3_isometry moves[WITNESSES];
    int count = e3_group_witnesses(&findings->overall, WITNESSES, moves);
    findings->exception_count = 0;
    for (int k = 0; k < count; k++) {
        e3_mismatch mismatch;
        find_mismatch(search, object, moves[k], E3_WEIGHED_SAMPLES / (k ? 2 : 1), &mismatch);
        for (int i = 0; i < mismatch.exception_count; i++) {
            e3_exception found = mismatch.exceptions[i];
            found.center = e3_frame_outward(&partial->frame, found.center);
            found.radius *= partial->frame.diameter;
            found.depth *= partial->frame.diameter;
            found.share *= ground ? 1 - ground->share : 1;
            bool has_orbits = e3_group_size(&findings->overall);
            if (!k || ((has_orbits || found.kind == E3SYM_EXCEPTION_MISSING) &&
                       !is_listed(findings, &found)))
                e3_findings_add_exception(findings, found);
        }
    }
    if (ground)
        e3_findings_add_exception(findings, (e3_exception){E3SYM_EXCEPTION_GROUND, ground->center,
                                                           ground->radius, ground->share, 0});
}

/* The RMS miss of the probes that land anywhere near, and not past the surface's edge. */
static double asymmetry_of(const e3_surface *surface, const verdict *v, const e3_ground *ground) {
    e3_isometry moves[WITNESSES];
    int witnesses = e3_group_witnesses(&v->group, WITNESSES, moves), landed = 0;
    double squares = 0, reach = 2 * v->tolerance;
    e3_surface_pair pair = e3_surface_on_itself(surface);
    for (int batch = 0; batch < 4 && batch * E3_LANDING_BATCH < surface->probe_count; batch++) {
        e3_landing landings[E3_LANDING_BATCH];
        int first = batch * E3_LANDING_BATCH;
        int count = e3_min_int(surface->probe_count - first, E3_LANDING_BATCH);
        e3_land_on_surface(&pair, &moves[batch % witnesses], first, count, reach, landings);
        for (const e3_landing *l = landings; l < landings + count; l++)
            if (l->distance < reach && vec3_length(l->slip) <= l->distance / 2 &&
                !(ground && e3_is_on_ground(ground, l->from))) {
                squares += e3_square(l->distance);
                landed++;
            }
    }
    return sqrt(squares / e3_max_int(landed, 1));
}

/* ---- The answer ---- */

/* The faces of a closed mesh have no net area in any direction. It has no rim, though the edge of a
 * thin wall may look like one. */
bool e3_is_closed(const e3_search *search) {
    const e3_mesh *mesh = search->cloud->surface->mesh;
    return mesh && search->task->options.method == E3SYM_METHOD_AUTO && mesh->openness < 1e-4;
}

static bool holds_of_all(const e3_search *search, const e3_object *object, const verdict *v,
                         double allowance) {
    if (e3_is_closed(search))
        return e3_measure(search, &v->group, 1).rms <= allowance * v->tolerance;
    e3_object strict;
    strict.partial = object->partial;
    strict.fragment = false;
    e3_search joining = *search;
    joining.metric = &joining_metric;
    joining.metric_data = &strict;
    return e3_measure(&joining, &v->group, 2).need <= allowance * v->tolerance;
}

/* Beside a likely mirror, the axis of a whole surface is a further symmetry. So is that of a few
 * sides or blades, beside a likelier one. */
static bool reach_verdict(const e3_search *search, const e3_object *object, verdict *v) {
    const e3_claim *first = first_claim(object), *mirror = object->claims;
    if (!first)
        return false;
    *v = close_group(search, object, first);
    while (mirror < object->claims + object->count && !e3_group_is_mirror(&mirror->group))
        mirror++;
    if (!e3_is_wheel(&first->group) || mirror == object->claims + object->count ||
        mirror->odds <= likely || is_view(object))
        return true;
    bool whole = object->nearly_whole || v->broken <= least_broken || v->extra > most_extra ||
                 e3_is_closed(search);
    bool sided = e3_group_size(&first->group) && !first->rim.teeth;
    if ((whole && !holds_of_all(search, object, v, 2.5)) ||
        (sided && mirror->odds > first->odds && differs(object, mirror, first)))
        *v = close_group(search, object, mirror);
    return true;
}

/* What holds of a whole surface is given up only for a larger group that fits it as well. A view's
 * own symmetries may be accidents of its outline. */
static bool improves(const e3_search *search, const e3_object *object, const verdict *v,
                     const e3_group *known) {
    if (is_trivial(known))
        return true;
    if (e3_group_contains(known, &v->group, slack))
        return false;
    bool broken = v->broken > least_broken && !e3_is_closed(search);
    /* A few legs or spokes pass for a view of a wheel, if all that is left over is called extra. */
    if (is_view(object) && v->group.order > 2 && v->extra > least_broken / 2 && !object->fragment)
        return false;
    const e3_surface *surface = search->cloud->surface;
    if (!surface->mesh && surface->count < LEAST_PIECE_SAMPLES && !is_view(object) &&
        !object->fragment && (broken || e3_measure(search, &v->group, 1).rms > search->tolerance))
        return false;
    if (is_view(object) || (broken && e3_is_wheel(&v->group) && !e3_is_wheel(known)))
        return true;
    if (!e3_group_contains(&v->group, known, 2 * slack))
        return false;
    if (broken)
        return true;
    return !search->exact && v->odds > sure && holds_of_all(search, object, v, 1);
}

static void list_plane(const e3_search *search, e3_group mirror, double odds,
                       e3_findings *findings) {
    e3_isometry move = e3_group_element(&mirror, 1);
    e3_finding listed = {mirror, contradict(search, &move, 1, 1)};
    listed.fit.confidence = e3_chance(odds);
    if (e3_group_contains(&findings->group, &mirror, 2 * slack))
        listed.fit.need = e3_min(listed.fit.need, search->tolerance);
    else if (listed.fit.need <= search->tolerance)
        listed.fit.need = 1;
    findings->planes[findings->plane_count++] = listed;
}

/* A few mirrors are listed in the order of their claims, each with its own odds. Where the object
 * has none, its best guess is listed. A wheel's many mirrors are left to the report. */
static void list_planes(const e3_search *search, const e3_object *object, bool guess,
                        e3_findings *findings) {
    vec3 normals[E3_MAX_AXES];
    int count = e3_group_mirrors(&findings->overall, normals);
    if (findings->plane_count || count > 3 || (count && e3_is_wheel(&findings->overall)))
        return;
    for (const e3_claim *claim = object->claims; claim < object->claims + object->count; claim++) {
        e3_group claimed = outward(&object->partial, claim->group);
        if (!e3_group_is_mirror(&claimed))
            continue;
        if (guess && !count && !findings->plane_count)
            list_plane(search, claimed, claim->odds, findings);
        for (int i = 0; i < count; i++) {
            e3_group mirror = e3_group_of_mirror(normals[i], findings->overall.center);
            if (e3_group_contains(&mirror, &claimed, 2 * slack)) {
                list_plane(search, mirror, claim->odds, findings);
                normals[i--] = normals[--count];
            }
        }
    }
    findings->plane_count *= !count;
}

static void accept(const e3_search *search, const e3_object *object, const verdict *v,
                   const e3_ground *ground, e3_findings *findings) {
    findings->overall = v->group;
    findings->confidence = e3_chance(v->odds);
    findings->asymmetry = asymmetry_of(search->cloud->surface, v, ground);
    if (!e3_group_contains(&v->group, &findings->group, 2 * slack))
        findings->group = e3_group_trivial();
    list_exceptions(search, object, ground, findings);
    bool broken = v->broken > least_broken || is_view(object);
    findings->incomplete |= broken;
    if (!object->fragment || !broken || ground)
        return;
    if (e3_measure(search, &v->group, 2).need <= search->tolerance) {
        findings->group = v->group;
        findings->miss_count = 0;
    }
}

/* A thin table top or a chair's back passes for ground too, so the scan is read both ways. Where
 * both readings are likely, they are told apart by what made things are like: flat, and of panels.
 */
static bool reads_better(const e3_object *above, const e3_object *all, const e3_ground *ground) {
    static const double least_depth = 0.03, flat_band = 0.003, same_cosine = 0.95,
                        least_two_sided = 0.01;
    const e3_claim *first = first_claim(above);
    if (!first || best_odds(all) < likely)
        return best_odds(above) > best_odds(all) || first;
    if (e3_is_wheel(&first->group) && is_view(above))
        return true;
    if (above->partial.surface->moments.values[2] < least_depth * least_depth)
        return false;
    double cosine = vec3_dot(first->group.frame.row[2], all->claims[0].group.frame.row[2]);
    /* A ragged outline leaves strays on both sides of a mirror, and a break only on one. */
    bool ragged = e3_term_of(&all->claims[0].evidence, E3_TERM_TWO_SIDED) > least_two_sided;
    return first->odds > best_odds(all) + sure ||
           (ragged && ground->band > flat_band &&
            (fabs(cosine) > same_cosine || first->odds > best_odds(all)));
}

static e3sym_status read_scan(const e3_search *search, const e3_findings *findings,
                              e3_object *object, e3_ground *ground, bool *grounded) {
    const e3_surface *surface = search->cloud->surface;
    vec3 up = given_up(search);
    E3_TRY(e3_weigh_object(search, NULL, findings, hopeless_odds, object));
    bool explained = best_odds(object) > sure && surface->noise < least_sensor_noise &&
                     e3_term_of(&object->claims[0].evidence, E3_TERM_STRAY) < least_ragged;
    *grounded = !explained && search->cloud->info.dimensions == 3 &&
                search->task->options.method == E3SYM_METHOD_AUTO &&
                e3_find_ground(surface, vec3_length(up) > 0 ? &up : NULL, ground) &&
                (1 - ground->share) * surface->count > LEAST_OBJECT_SAMPLES;
    if (!*grounded)
        return E3SYM_OK;
    e3_object *above = E3_NEW(&search->task->scratch, e3_object, 1);
    if (!above)
        return e3_out_of_memory(search->task->error);
    E3_TRY(e3_weigh_object(search, ground, NULL, hopeless_odds, above));
    *grounded = reads_better(above, object, ground);
    if (*grounded)
        *object = *above;
    return E3SYM_OK;
}

e3sym_status e3_find_object(e3_search *search, e3_findings *findings) {
    /* A closed part of an assembly lacks nothing either, and can only be a little uneven. */
    if (search->alone && e3_is_closed(search) && !is_nearly_whole(search, findings) &&
        (search->exact || search->cloud->surface->mesh->count < FEWEST_SCANNED_TRIANGLES))
        return E3SYM_OK;
    e3_object *object = E3_NEW(&search->task->scratch, e3_object, 1);
    if (!object)
        return e3_out_of_memory(search->task->error);
    e3_ground ground;
    bool grounded, asked = search->task->options.partial;
    E3_TRY(read_scan(search, findings, object, &ground, &grounded));
    if (best_odds(object) < beyond_doubt && !grounded && !object->nearly_whole &&
        !(search->exact && e3_is_closed(search)) && !is_view(object) &&
        object->partial.dimensions == 3 && search->task->options.method == E3SYM_METHOD_AUTO &&
        is_trivial(&findings->group))
        E3_TRY(search_again(search, object));
    e3_group known = is_trivial(&findings->overall) ? findings->group : findings->overall;
    verdict v;
    bool raised = reach_verdict(search, object, &v) && improves(search, object, &v, &known);
    findings->incomplete = is_view(object);
    bool guess = asked || grounded || object->partial.camera ||
                 (best_odds(object) > -joinable && least_miss(findings) > listed_rms);
    if (raised || (is_trivial(&known) && guess)) {
        search->metric = &joining_metric;
        search->metric_data = object;
        /* What holds of all the data holds of the object, unless it is the outline of a view. */
        e3_group joined;
        if (raised && !is_view(object) &&
            !e3_group_contains(&v.group, &findings->group, 2 * slack) &&
            e3_group_join(&v.group, &findings->group, slack, &joined) &&
            joined.order == v.group.order)
            v.group = joined;
        if (raised)
            accept(search, object, &v, grounded ? &ground : NULL, findings);
        list_planes(search, object, asked || !raised, findings);
    }
    findings->incomplete &= !asked;
    return E3SYM_OK;
}
