/* The probes say what a part is like, and the exact pass what it is.
 *
 * Both groups are grown from the same candidates, each by its own rule. The exact one is found by
 * refutation: it is grown on a glance at the counterexamples so far, and then its generators get
 * the whole pass. If that fails, it has left a new counterexample, and the group is grown again.
 * So no nearly true symmetry can shut out a true one. */
#include "detect/designed.h"

#include "detect/closure.h"
#include "fit/hausdorff.h"
#include "propose/orbit.h"

enum {
    MOST_REFUTATIONS = 12,
    LISTED_MISSES = 64, /* by each generator: a drilled hole has so many triangles */
    FEWEST_IN_GRID = 6,
    SHARE_SAMPLES = 4 * E3_LANDING_BATCH,
    /* Legs and arms may be a little uneven up to this order. Beyond it any round shape would do. */
    HIGHEST_UNEVEN_ORDER = 6
};

/* What features may take up where the probes do not accept a symmetry. */
static const double raising_share = E3_FEATURE_SHARE / 2;

/* A feature that reaches this far runs round the whole part, or is a crowd of them. */
static const double wide_radius = 0.45, crowd_radius = 0.3;

static const double pose_slack = 0.035;

typedef enum {
    EXACT,   /* nothing misses */
    OVERALL, /* features miss, or the whole is a little uneven */
    PATTERN  /* as overall, and most of the features repeat too */
} rule;

typedef struct {
    e3_search search; /* with the metric below, whose data points to this */
    const e3_search *probes;
    const e3_survey *survey;
    const e3_findings *findings;
    e3_exact *exact;
    e3_group paired; /* one under which the vertices pair up, or C1 */
    int anchor;      /* the exception on which a pattern is looked for */
    e3_group probed; /* what the probes accept */
    rule rule;
    int uneven_order; /* the highest that may be uneven; with E3SYM_MAX_ORDER, any turn */
    bool joining;
    e3_group group; /* so far */
    /* Groups that failed the pass twice running. A glance lets them by, since a fit to the
     * counterexamples gets those just within the floor. */
    int barred_count;
    e3_group barred[MOST_REFUTATIONS];
} growth;

/* ---- The rules ---- */

static double extent_along(const e3_surface *surface, vec3 direction) {
    vec3 own = mat3_apply(surface->moments.vectors, direction);
    const double *moments = surface->moments.values;
    return sqrt(12 * e3_max(own.x * own.x * moments[0] + own.y * own.y * moments[1] +
                                own.z * own.z * moments[2],
                            0));
}

/* The probes' 0.75% of the diameter is about 3% of an ordinary shape's thickness. A thin shape is
 * held to the same. */
static const double thin_extent = 0.25, slight_share = 0.03, deep_share = 0.075;

/* Whether at most `most` of the surface misses; or, with `for_section`, whether little of it lands
 * far off for the section there. It stops as soon as too much has. */
static bool few_miss(e3_exact *exact, const e3_isometry *move, double most, bool for_section) {
    enum {
        STEP = 16
    };
    double missed = 0;
    for (int first = 0; first < SHARE_SAMPLES; first += STEP) {
        e3_miss places[STEP];
        for (int i = 0; i < STEP; i++)
            places[i] = e3_sample_place(exact, first + i);
        e3_exact_land(exact, move, places, STEP);
        for (int i = 0; i < STEP; i++) {
            if (!e3_is_miss(exact, &places[i]))
                continue;
            double depth =
                places[i].excess /
                extent_along(exact->surface, vec3_widen(exact->surface->surfels[first + i].normal));
            missed += !for_section || depth > deep_share ? 1 : depth > slight_share ? 1.0 / 3 : 0;
        }
        double expected = most * (first + STEP);
        if (missed > e3_min(most * SHARE_SAMPLES, expected + 3 * sqrt(expected) + 1))
            return false;
        if (missed == 0 && expected >= 5)
            return true;
    }
    return true;
}

static bool is_thin(const growth *g) {
    const e3_surface *surface = g->exact->surface;
    return extent_along(surface,
                        surface->moments.vectors.row[g->search.cloud->info.dimensions - 1]) <
           thin_extent;
}

static bool probes_accept(const growth *g, const e3_isometry *move, const e3_group *cyclic) {
    return (cyclic && e3_group_contains(&g->probed, cyclic, pose_slack)) ||
           g->probes->metric->verify(g->probes, move, 1, 0.5).need <= g->probes->tolerance;
}

static bool features_repeat(e3_exact *exact, const e3_isometry *move) {
    e3_miss places[E3_LANDING_BATCH];
    /* By area, since a pass lists all of one feature, and only a sample of many. */
    const e3_miss *next = exact->misses.items, *last = next + exact->misses.count - 1;
    const double least_share = 1e-9; /* for a corner, which has none */
    double total = 0, passed = 0;
    int missed = 0;
    for (const e3_miss *miss = next; miss <= last; miss++)
        total += miss->share + least_share;
    for (int i = 0; i < E3_LANDING_BATCH; i++) {
        for (; next < last &&
               passed + next->share + least_share < (i + 0.5) * total / E3_LANDING_BATCH;
             next++)
            passed += next->share + least_share;
        places[i] = *next;
    }
    e3_exact_land(exact, move, places, E3_LANDING_BATCH);
    for (int i = 0; i < E3_LANDING_BATCH; i++)
        missed += e3_is_miss(exact, &places[i]);
    return missed < 0.4 * E3_LANDING_BATCH;
}

static bool passes(const growth *g, const e3_isometry *move) {
    if (g->rule == EXACT ? !e3_exact_glance(g->exact, move, 0, 0)
                         : g->rule == PATTERN && !features_repeat(g->exact, move))
        return false;
    e3_group cyclic;
    bool finite = e3_group_of_isometry(move, 1e-6, &cyclic);
    /* Only the probes see labels and colours. */
    if (g->exact->surface->marks && !probes_accept(g, move, finite ? &cyclic : NULL))
        return false;
    if (g->rule == EXACT)
        return true;
    bool known =
        finite ? e3_group_contains(&g->probed, &cyclic, pose_slack) : !e3_group_size(&g->probed);
    bool may_be_uneven =
        g->uneven_order == E3SYM_MAX_ORDER || (finite && cyclic.order <= g->uneven_order);
    if (known && may_be_uneven)
        return !is_thin(g) || few_miss(g->exact, move, E3_FEATURE_SHARE, true);
    if (few_miss(g->exact, move, known ? E3_FEATURE_SHARE : raising_share, false))
        return true;
    /* The product of a symmetry that is uneven and one that has features is both. */
    return !known && may_be_uneven && g->joining &&
           few_miss(g->exact, move, E3_FEATURE_SHARE, true) && probes_accept(g, move, NULL);
}

static e3_fit verify(const e3_search *search, const e3_isometry *moves, int count, double effort) {
    (void)effort;
    growth *g = *(growth *const *)search->metric_data;
    g->joining = count > 1;
    for (int i = 0; i < count; i++)
        if (!passes(g, &moves[i]))
            return (e3_fit){.need = INFINITY};
    return (e3_fit){0};
}

static void refine(const e3_search *search, e3_group *group, double effort) {
    (void)effort;
    e3_exact_refine((*(growth *const *)search->metric_data)->exact, group);
}

static const e3_metric metric = {.refine = refine, .verify = verify};

/* ---- Growing ---- */

static void join(growth *g, const e3_group *candidate) {
    e3_group before = g->group;
    e3_try_join(&g->search, &g->group, candidate);
    for (int i = 0; i < g->barred_count && g->rule == EXACT; i++)
        if (e3_group_contains(&g->group, &g->barred[i], E3_POSE_REACH))
            g->group = before;
}

/* A candidate is worth a fit if it nearly holds, and at least lessens each counterexample. Among
 * the many of a gear, some always nearly hold. */
static void offer(growth *g, const e3_group *candidate, bool one_of_many) {
    e3_isometry move;
    if (e3_group_contains(&g->group, candidate, pose_slack) ||
        !e3_group_witnesses(candidate, 1, &move))
        return;
    if (g->rule == OVERALL ? !one_of_many || few_miss(g->exact, &move, 2 * E3_FEATURE_SHARE, false)
        : g->rule == PATTERN
            ? features_repeat(g->exact, &move)
            : e3_exact_glance(g->exact, &move, one_of_many ? 2 * g->exact->floor : E3_POSE_REACH,
                              0.75))
        join(g, candidate);
}

static void offer_elements(growth *g, const e3_group *whole) {
    int size = e3_group_size(whole);
    for (int i = 1; i < size && e3_group_size(&g->group) != size; i++) {
        e3_isometry move = e3_group_element(whole, i);
        e3_group cyclic;
        if (e3_group_of_isometry(&move, 1e-6, &cyclic)) {
            cyclic.center = whole->center;
            offer(g, &cyclic, size > 8);
        }
    }
}

static e3sym_status offer_about(growth *g, vec3 axis, vec3 center) {
    e3_group round = e3_group_of_rotation(axis, center, 0),
             across = e3_group_of_mirror(axis, center);
    bool planar = g->search.cloud->info.dimensions == 2;
    offer(g, &round, false);
    if (!planar)
        offer(g, &across, false);
    if (e3_group_contains(&g->group, &round, pose_slack))
        return E3SYM_OK;
    const e3_exact *exact = g->exact;
    e3_miss anchor =
        g->rule == PATTERN
            ? e3_exact_anchor(exact, &round, exact->misses.items, exact->misses.count,
                              &g->findings->exceptions[g->anchor])
            : e3_exact_anchor(exact, &round, exact->counterexamples,
                              g->rule == EXACT ? (size_t)e3_counterexample_count(exact) : 0, NULL);
    e3_groups found = {0};
    E3_TRY(e3_propose_by_orbit(g->exact->surface->mesh, &round, vec3_widen(anchor.point),
                               anchor.triangle, !planar, &found, g->search.task));
    for (size_t i = 0, first = 0; i < found.count; i++) {
        /* Mirrors and half turns come by azimuth, and past a few steps of the group's own turn they
         * repeat. */
        const e3_group *next = &found.items[i];
        first = next->family == found.items[first].family && next->order == found.items[first].order
                    ? first
                    : i;
        double step = fabs(vec3_dot(g->group.frame.row[2], axis)) > 0.99 && g->group.order > 2
                          ? E3_PI / g->group.order
                          : E3_PI;
        if (acos(e3_clamp(vec3_dot(next->frame.row[2], found.items[first].frame.row[2]), -1, 1)) <=
            3 * step)
            offer(g, next, found.count > 8);
    }
    return E3SYM_OK;
}

/* A ball has only its features to say where its axes are: through one, or between two. */
static e3sym_status offer_on_ball(growth *g, vec3 center) {
    const e3_findings *findings = g->findings;
    for (int i = 0; i < findings->exception_count; i++) {
        vec3 first = vec3_unit(vec3_sub(findings->exceptions[0].center, center));
        vec3 other = vec3_unit(vec3_sub(findings->exceptions[i].center, center));
        vec3 axes[] = {vec3_add(first, other), vec3_sub(first, other), vec3_cross(first, other)};
        for (int k = 0; k < 3; k++)
            if (vec3_length(axes[k]) > pose_slack)
                E3_TRY(offer_about(g, vec3_unit(axes[k]), center));
    }
    return E3SYM_OK;
}

/* Every exact symmetry keeps the centroid and the principal axes, whatever the probes found. */
static e3sym_status offer_principal(growth *g) {
    const e3_surface *surface = g->exact->surface;
    bool planar = g->search.cloud->info.dimensions == 2;
    for (int k = 0; k < 3; k++)
        if (g->survey->unsure_about[k])
            E3_TRY(offer_about(g, surface->moments.vectors.row[k], surface->centroid));
    offer_elements(
        g, &(e3_group){planar ? E3_CNV : E3_DNH, 2, surface->moments.vectors, surface->centroid});
    return E3SYM_OK;
}

static e3sym_status offer_parts_of(growth *g, const e3_group *whole) {
    if (whole->family == E3_KH)
        return offer_on_ball(g, whole->center);
    if (whole->family < E3_T ? whole->order > HIGHEST_UNEVEN_ORDER : whole->family >= E3_CINFV)
        return offer_about(g, whole->frame.row[2], whole->center);
    offer_elements(g, whole);
    return E3SYM_OK;
}

static bool pass_generators(e3_exact *exact, const e3_group *group, e3_misses *misses) {
    e3_isometry moves[3];
    bool all = true;
    int count = e3_group_generating_moves(group, moves);
    for (int i = 0; i < count && (all || misses); i++)
        all &= e3_exact_pass(exact, &moves[i], misses,
                             (group->order == 1 || group->order == 2 ? 1 : 2) * LISTED_MISSES);
    return all;
}

/* From `sure`, which has had the pass. */
static e3sym_status grow_exact(growth *g, const e3_group *sure, const e3_group *overall) {
    e3_group failed = e3_group_trivial();
    g->rule = EXACT;
    for (int round = 0; round < MOST_REFUTATIONS; round++) {
        g->group = *sure;
        offer(g, &g->paired, false);
        if (!e3_group_contains(sure, overall, pose_slack))
            E3_TRY(offer_parts_of(g, overall));
        E3_TRY(offer_principal(g));
        /* At a tolerance of the caller's, distances alone decide, and the probes also ask for
         * normals. */
        for (int i = 0; i < g->findings->miss_count &&
                        (g->exact->tolerance > g->exact->floor || g->exact->rims_unknown);
             i++)
            offer(g, &g->findings->misses[i].group, false);
        E3_TRY(e3_task_progress(g->search.task, "verify", 0.9));
        if (g->group.family == sure->family && g->group.order == sure->order)
            break;
        e3_exact_polish(g->exact, &g->group);
        if (pass_generators(g->exact, &g->group, NULL))
            return E3SYM_OK;
        if (e3_group_contains(&failed, &g->group, E3_POSE_REACH))
            g->barred[g->barred_count++] = g->group;
        failed = g->group;
    }
    g->group = *sure;
    return E3SYM_OK;
}

static e3sym_status grow_overall(growth *g) {
    const e3_findings *findings = g->findings;
    g->rule = OVERALL;
    g->group = g->probed;
    g->uneven_order = HIGHEST_UNEVEN_ORDER;
    if (e3_measure(&g->search, &g->group, 1).need > 0) {
        /* What matches goes first: a prism of 17 sides is no uneven one of 6. */
        g->group = e3_group_trivial();
        g->uneven_order = 0;
        E3_TRY(offer_parts_of(g, &g->probed));
        E3_TRY(offer_principal(g));
        /* Unevenness that excuses three turns of a round shape excuses all, and shows no order. */
        bool round = !e3_group_size(&g->probed), plain = g->group.order == 1 || g->group.order == 2;
        g->uneven_order = E3SYM_MAX_ORDER;
        if (round && plain && e3_measure(&g->search, &g->probed, 1).need == 0)
            g->group = g->probed;
        g->uneven_order = g->group.order > HIGHEST_UNEVEN_ORDER ? 0
                          : round                               ? 2
                                                                : HIGHEST_UNEVEN_ORDER;
        if (g->uneven_order)
            E3_TRY(offer_parts_of(g, &g->probed));
    }
    for (const e3_finding *miss = findings->misses; miss < findings->misses + findings->miss_count;
         miss++)
        if (miss->fit.matched >= 1 - 1.5 * raising_share)
            offer(g, &miss->group, false);
    return E3SYM_OK;
}

static e3sym_status find_features(growth *g, e3_findings *findings) {
    e3_exact *exact = g->exact;
    exact->misses.count = 0;
    findings->exception_count = 0;
    /* A join may hold of the large faces while its pose is still rough. */
    if (!e3_group_contains(&g->probed, &findings->overall, pose_slack) ||
        !e3_group_contains(&findings->overall, &g->probed, pose_slack))
        e3_exact_refine(exact, &findings->overall);
    e3_exact_polish(exact, &findings->overall);
    if (pass_generators(exact, &findings->overall, &exact->misses))
        findings->group = findings->overall;
    return e3_exact_status(exact);
}

/* The part of the overall group under which most of its features repeat, or C1 if that is neither a
 * ring of 3 or more nor a grid. Many features that lie close are listed as one that is wide. */
static e3sym_status grow_pattern(growth *g, const e3_findings *findings) {
    int anchors = e3_min_int(findings->exception_count, 3);
    bool crowded = anchors && findings->exceptions->radius > crowd_radius;
    bool many = anchors == 3 || crowded;
    g->rule = PATTERN;
    g->group = findings->group;
    many &= g->exact->misses.count > 0;
    for (g->anchor = 0; many && g->anchor < anchors && g->group.order && g->group.order < 3;
         g->anchor++)
        E3_TRY(offer_parts_of(g, &findings->overall));
    bool grid =
        (crowded || findings->exception_count >= FEWEST_IN_GRID) && e3_group_size(&g->group) >= 4;
    if (!many || (g->group.order && g->group.order < 3 && !grid))
        g->group = e3_group_trivial();
    return E3SYM_OK;
}

/* A ring of bolt holes is a part of the design, and no exception to a round flange. */
static e3sym_status take_pattern(growth *g, e3_findings *findings) {
    E3_TRY(grow_pattern(g, findings));
    if (e3_group_size(&g->group) == 1 ||
        e3_group_contains(&g->group, &findings->overall, pose_slack))
        return E3SYM_OK;
    findings->overall = g->group;
    E3_TRY(find_features(g, findings));
    return e3_list_features(g->exact, findings);
}

/* Such holes may be at the edge of what the probes overlook, and those then accept some turns and
 * mirrors by luck. So a part that is round but for them is asked for their pattern first. */
static e3sym_status grow_round_pattern(growth *g, e3_findings *findings) {
    g->group = findings->group = e3_group_trivial();
    if (!g->survey->nearly_round || g->survey->isotropic || g->survey->teeth ||
        g->probed.family >= E3_T)
        return E3SYM_OK;
    e3_isometry turn;
    findings->overall = g->survey->round;
    e3_exact_refine(g->exact, &findings->overall);
    e3_group_witnesses(&findings->overall, 1, &turn);
    if (!few_miss(g->exact, &turn, 2 * E3_FEATURE_SHARE, false))
        return E3SYM_OK;
    E3_TRY(find_features(g, findings));
    E3_TRY(e3_list_features(g->exact, findings));
    return grow_pattern(g, findings);
}

/* A near miss names the tolerance that its deepest feature needs, or is none. */
static void describe_near_misses(e3_exact *exact, const e3_search *search, e3_findings *findings) {
    for (e3_finding *miss = findings->misses; miss < findings->misses + findings->miss_count;
         miss++) {
        e3_isometry move;
        if (isinf(miss->fit.need) || !e3_group_witnesses(&miss->group, 1, &move))
            continue;
        miss->fit.need = INFINITY;
        if (e3_group_contains(&findings->overall, &miss->group, pose_slack))
            continue;
        /* The probes' robust fit gives up one face to match another. Its place in the group that it
         * would join is what the tolerance must accept. */
        e3_group joined;
        if (e3_group_join(&findings->overall, &miss->group, pose_slack, &joined) &&
            e3_group_size(&joined)) {
            move = e3_group_nearest_element(&joined, &move);
            e3_group_of_isometry(&move, 1e-6, &miss->group);
            miss->fit.largest = 0;
        }
        e3_exact_describe(exact, &move, 0, &miss->fit);
        double need = 1.01 * miss->fit.largest; /* a climb ends a little short of the top */
        miss->fit.need = need > e3_near_reach(search) ? INFINITY : need;
    }
}

static e3sym_status judge(growth *g, e3_findings *findings) {
    E3_TRY(grow_round_pattern(g, findings));
    if (e3_group_size(&g->group) == 1)
        E3_TRY(grow_overall(g));
    findings->overall = g->group;
    findings->group = e3_group_trivial();
    E3_TRY(find_features(g, findings));
    if (findings->overall.family == E3_KH)
        E3_TRY(e3_list_features(g->exact, findings));
    E3_TRY(grow_exact(g, &findings->group, &findings->overall));
    /* The sag of a sculpt's facets lets a pose pass a little short of where its vertices pair up.
     */
    e3_group paired = g->group;
    if (e3_exact_is_short_of_vertices(g->exact, &paired) &&
        e3_exact_pair_vertices(g->exact, &paired)) {
        e3_exact_polish(g->exact, &paired);
        g->group = pass_generators(g->exact, &paired, NULL) ? paired : g->group;
    }
    findings->group = g->group;
    if (e3_group_contains(&findings->group, &findings->overall, pose_slack)) {
        findings->overall = findings->group;
        g->exact->misses.count = 0;
    } else if (!e3_group_contains(&findings->overall, &findings->group, pose_slack)) {
        g->rule = OVERALL;
        e3_try_join(&g->search, &g->group, &findings->overall);
        findings->overall = g->group;
        E3_TRY(find_features(g, findings));
    }
    E3_TRY(e3_list_features(g->exact, findings));
    E3_TRY(take_pattern(g, findings));
    /* What runs round the whole part, as a tray's rim does, is its design too. */
    const e3_exception *largest = findings->exceptions;
    if (findings->exception_count && findings->asymmetry == 0 && largest->radius > wide_radius &&
        largest->kind == E3SYM_EXCEPTION_FEATURE && e3_group_has_mirror(&findings->group)) {
        findings->overall = findings->group;
        findings->exception_count = 0;
    }
    describe_near_misses(g->exact, g->probes, findings);
    /* A mirror that only the probes accept is still the best one. */
    vec3 normals[E3_MAX_AXES];
    if (!e3_group_has_mirror(&findings->overall) && e3_group_mirrors(&g->probed, normals) &&
        findings->miss_count < E3_MAX_FINDINGS) {
        e3_finding *best = &findings->misses[findings->miss_count++];
        best->group = e3_group_of_mirror(normals[0], g->probed.center);
        best->fit = e3_measure(g->probes, &best->group, 1);
        best->fit.need = INFINITY;
    }
    return e3_exact_status(g->exact);
}

/* Where the probes accept nothing, their best mirror may still be exact in the vertices. */
static e3_group pair_vertices(e3_exact *exact, const e3_findings *findings) {
    for (int i = 0, tried = 0;
         i < findings->miss_count && tried < 2 && !e3_group_has_mirror(&findings->group); i++) {
        e3_group mirror = findings->misses[i].group;
        if (e3_group_is_mirror(&mirror) && ++tried && e3_exact_pair_vertices(exact, &mirror))
            return mirror;
    }
    return e3_group_trivial();
}

e3sym_status e3_judge_designed(e3_search *search, const e3_survey *survey, e3_findings *findings) {
    growth g = {.search = *search,
                .probes = search,
                .survey = survey,
                .findings = findings,
                .probed = findings->group};
    g.search.metric = &metric;
    growth *data = &g;
    g.search.metric_data = &data;
    E3_TRY(e3_exact_new(search, &g.exact));
    e3_isometry move;
    bool any = e3_group_witnesses(&g.probed, 1, &move);
    g.paired = pair_vertices(g.exact, findings);
    if (e3_group_size(&g.paired) == 1 && !e3_is_designed(g.exact, any ? &move : NULL))
        return e3_exact_status(g.exact);
    e3_exact_refine(g.exact, &g.probed);
    search->exact = g.exact;
    return judge(&g, findings);
}
