/* The overall symmetry of a point set: what it has but for natural unevenness and a few points.
 *
 * The common closure runs again under a robust rule. A move's scatter is the median miss of the
 * points that it moves, and a point that misses by several times that is an exception. In a dense
 * set any move lands near something, so the misses must also be too small for chance. For random
 * points in m dimensions, (nearest / second nearest)^m is uniform, whatever their density (Facco et
 * al., 2017). The evidence is the likelihood ratio of the best power law against that. */
#include "base/parallel.h"
#include "base/select.h"
#include "base/sets.h"
#include "detect/closure.h"
#include "detect/points.h"

#include <string.h>

enum {
    ROUGH_PROBES = 256,
    FULL_PROBES = 2048,
    GENERATORS = 3,
    MOST_TRACED = 400000 /* images of unmatched points; past it only the worst are listed */
};

/* The largest scatter, in diameters and in spacings. Frontal faces reach 3%. For a protein the
 * second is 2.2 Å, about where its chains are said to have different conformations. */
static const double most_scatter = 0.035, most_scatter_in_spacings = 1.5;
/* Gaussian noise passes this many medians once in 65,000 points of the plane. */
static const double exception_in_scatters = 4;
/* The share of points that may have no partner: in a set with no other symmetry, and beyond that to
 * raise a group. A point out of place counts twice, since its partner misses too. */
static const double most_unmatched = 0.25, raising_unmatched = 0.08;
/* A set that has one symmetry this many times more exactly than another lacks that by design. */
static const double twist_in_scatters = 2.2;

/* Odds of 1,000 to 1, and what a second test costs: with it, about 1% of random sets pass. */
static const double sure_evidence = 7, second_try = 1;

/* ---- The rule ---- */

typedef struct {
    double scatter, improper_scatter, cut, unmatched;
    double floor;     /* a miss within the tolerance is no exception */
    double dimension; /* of what the points lie on */
    bool is_chiral;   /* what holds has no improper element */
} limits;

typedef struct {
    int moved;
    double scatter, cut; /* the median miss of the points that move, and that of an exception */
    double rms, mean;    /* of the rest, and of all with exceptions at a fixed cost */
    double unmatched;
    double evidence; /* the log of the odds against chance */
    bool swaps;      /* an unmatched point lands on one of another label */
} agreement;

static double natural_scatter(const e3_point_set *set) {
    return e3_min(most_scatter, most_scatter_in_spacings * set->spacing);
}

/* Points that are strewn along a curve or over a sheet land near each other as in so many
 * dimensions, whatever the space. The distances to their own neighbours tell how many (Levina and
 * Bickel, 2004). Few points read low, so the rank stands unless they read as a curve or far below
 * it. It does for evenly spaced ones too, whose two nearest are about as near: chance puts nothing
 * there. */
static double dimension_of(const e3_point_set *set) {
    int probes = e3_min_int(set->count, ROUGH_PROBES);
    double wide = 1e-9, nearest = 1e-9;
    for (int i = 0; i < probes; i++) {
        e3_neighbour near[7];
        vec3f at = e3_point_shadow(set, e3_point_at(set, e3_points_probe(set, i, probes)));
        int last = e3_kdtree_k_nearest(&set->tree, at, 7, 2, near) - 1;
        if (last < 2 || near[1].squared_distance == 0)
            continue;
        nearest += log((double)near[2].squared_distance / near[1].squared_distance) / 2;
        for (int k = 1; k < last; k++)
            wide += log((double)near[last].squared_distance / near[k].squared_distance) / 2 /
                    (last - 1);
    }
    double estimate = probes / wide, error = 1 / sqrt(probes);
    bool stands = (estimate > 1.45 && estimate * (1 + 3 * error) >= set->rank) ||
                  probes / nearest * (1 - error) >= set->rank;
    return stands ? set->rank : e3_clamp(estimate, 1, set->rank);
}

/* A pair is seen from both of its ends, and the pose was fitted to one pair. The search could have
 * taken any pair of peers for that one. */
static double evidence_of(const e3_point_set *set, double mean_surprise, int moved) {
    double gain = mean_surprise > 1 ? mean_surprise - 1 - log(mean_surprise) : 0;
    return (moved / 2.0 - 1) * gain - log(set->count / 2.0) - 1;
}

/* Where landmarks crowd along curves, a partner is hardly nearer than the next point. A second
 * test asks how much farther the points land when they are also turned, within the ellipse of the
 * set's two longest axes, which changes nothing for a set that is merely long. It would take
 * points that are strewn along a thin ring off that ring, so those do not get it. */
static double gain_against_turns(const e3_point_set *set, const e3_isometry *move,
                                 const e3_partner *partners, int probes, double least) {
    static const double turn = 0.5;
    vec3 u = vec3_load(set->axes[0], set->dimensions), v = vec3_load(set->axes[1], set->dimensions);
    double aspect = set->spreads[0] / e3_max(set->spreads[1], 1e-9), sum = 0;
    int count = 0;
    for (int i = 0; probes > 0 && i < 2 * probes; i++) {
        int index = e3_points_probe(set, i / 2, probes);
        if (partners[i / 2].index == index)
            continue;
        vec3 p = e3_move(move, e3_point_vec3(set, index));
        double x = vec3_dot(p, u), y = vec3_dot(p, v), sine = sin(i % 2 ? turn : -turn);
        p = vec3_step(p, (cos(turn) - 1) * x - sine * aspect * y, u);
        p = vec3_step(p, (cos(turn) - 1) * y + sine / aspect * x, v);
        double miss = e3_points_nearest(set, (double[]){p.x, p.y, p.z}, index, 1).distance;
        sum += log(e3_max(miss, least) / e3_max(partners[i / 2].distance, least));
        count++;
    }
    return sum / count;
}

static agreement compare(const e3_search *search, const e3_isometry *move, double effort) {
    const e3_point_set *set = search->cloud->points;
    const limits *rule = search->metric_data;
    int probes = e3_min_int(set->count, effort < 1 ? ROUGH_PROBES : FULL_PROBES), inliers = 0;
    e3_partner partners[FULL_PROBES];
    float misses[FULL_PROBES];
    agreement a = {0};
    for (int i = 0; i < probes; i++) {
        int index = e3_points_probe(set, i, probes);
        partners[i] = e3_points_moved_partner(set, move, index, 1);
        if (partners[i].index != index)
            misses[a.moved++] = (float)partners[i].distance;
    }
    a.scatter = a.moved ? e3_quantile(misses, a.moved, 0.45) : 0;
    a.cut = e3_max(rule->floor, exception_in_scatters * a.scatter);
    /* Side chains stray by many scatters, and still lie by their partners. */
    double lost = e3_max(e3_min(a.cut, rule->cut),
                         e3_min(natural_scatter(set), (set->peer_spacing - set->spacing) / 3));
    double least = e3_max(a.scatter / 2, search->cloud->tolerance / 64), surprise = 0;
    for (int i = 0; i < probes; i++) {
        int index = e3_points_probe(set, i, probes);
        double miss = partners[i].distance;
        a.mean += e3_min(miss, 2 * most_scatter) / probes;
        a.rms += miss <= a.cut ? miss * miss : 0;
        inliers += miss <= a.cut;
        a.unmatched += (miss > lost) / (double)probes;
        if (a.scatter > natural_scatter(set))
            continue;
        vec3 moved = e3_move(move, e3_point_vec3(set, index));
        double place[] = {moved.x, moved.y, moved.z};
        if (miss > lost && e3_points_are_labelled(set) && !a.swaps) {
            int other = e3_points_nearest(set, place, -1, 0.75 * set->spacing).index;
            a.swaps = other >= 0 && set->marks[other].label != set->marks[index].label;
        }
        if (partners[i].index == index)
            continue;
        e3_point_filter others = {index, partners[i].index, NULL};
        double second = e3_points_search(set, place, others, 1).distance;
        surprise += rule->dimension * log(e3_max(second / e3_max(miss, least), 1));
    }
    a.rms = sqrt(a.rms / e3_max_int(inliers, 1));
    surprise /= e3_max_int(a.moved, 1);
    a.evidence = evidence_of(set, surprise, a.moved);
    if (surprise > 1 && a.evidence < sure_evidence && rule->dimension >= set->rank) {
        surprise = (surprise + 1 +
                    rule->dimension * gain_against_turns(set, move, partners, probes, least)) /
                   2;
        a.evidence = e3_max(a.evidence, evidence_of(set, surprise, a.moved) - second_try);
    }
    return a;
}

/* A mirror that would swap two kinds of atom meets a stereocentre, and no exception. */
static bool is_allowed(const limits *rule, const e3_isometry *move, const agreement *a) {
    bool improper = mat3_determinant(move->linear) < 0;
    return a->evidence > 0 && a->unmatched <= rule->unmatched &&
           a->scatter <= (improper ? rule->improper_scatter : rule->scatter) &&
           !(improper && rule->is_chiral && a->swaps);
}

/* The need is the scatter, and `largest` is the miss of an exception. */
static e3_fit verify(const e3_search *search, const e3_isometry *moves, int count, double effort) {
    const limits *rule = search->metric_data;
    e3_fit worst = {.matched = 1, .confidence = 1};
    for (int m = 0; m < count && isfinite(worst.need); m++) {
        agreement a = compare(search, &moves[m], m < GENERATORS ? effort : 0);
        /* What holds for every point needs no evidence: it may move none. */
        bool holds = a.unmatched == 0 && a.rms <= rule->floor / 2 && a.scatter <= rule->floor / 2;
        bool allowed = holds || is_allowed(rule, &moves[m], &a);
        worst = (e3_fit){.rms = e3_max(worst.rms, a.rms),
                         .largest = e3_max(worst.largest, a.cut),
                         .matched = e3_min(worst.matched, 1 - a.unmatched),
                         .need = allowed ? e3_max(worst.need, a.scatter) : INFINITY,
                         .rank = e3_max(worst.rank, a.moved ? a.mean : 1),
                         .confidence =
                             e3_min(worst.confidence, holds ? 1 : 1 / (1 + exp(-a.evidence)))};
    }
    return worst;
}

static const e3_metric robust_metric = {.refine = e3_refine_on_points, .verify = verify};

/* ---- Exceptions ---- */

typedef struct {
    vec3 place;
    e3sym_exception_kind kind;
    double depth;
} flaw;

typedef struct {
    const e3_search *search;
    const e3_point_set *set;
    double cut, reach; /* a miss past the first is a flaw; past the second, not a shifted point */
    int move_count;
    e3_isometry *moves;
    float *misses;
    uint8_t *alone, *done; /* for each point: at most half of its orbit is there; it is listed */
    E3_ARRAY(flaw) flaws;
} flaw_search;

static void measure_points(const void *context, int first, int count) {
    const flaw_search *s = context;
    for (int i = first; i < first + count; i++) {
        double worst = 0;
        for (int m = 0; m < s->move_count; m++)
            worst =
                e3_max(worst, e3_points_moved_partner(s->set, &s->moves[m], i, s->reach).distance);
        s->misses[i] = (float)worst;
    }
}

static int count_present(const flaw_search *s, int point) {
    int present = 0;
    for (int m = 0; m < s->move_count; m++)
        present += e3_points_moved_partner(s->set, &s->moves[m], point, s->cut).index >= 0;
    return present;
}

/* What stands, or fails to, where `point` has an image with no partner. In a pair neither side is
 * the rule. There the point farther from its neighbours is the loose one, or else the later; and a
 * point with no partner is extra if it is an atom, and otherwise shows a lost landmark. */
static flaw flaw_at(flaw_search *s, int point, vec3 image) {
    const e3_point_set *set = s->set;
    double place[] = {image.x, image.y, image.z};
    e3_partner loose =
        e3_points_search(set, place, (e3_point_filter){point, -1, s->alone}, s->reach);
    if (loose.index >= 0 && !s->done[loose.index]) {
        int chosen = loose.index;
        s->done[chosen] = 1;
        if (s->alone[point]) {
            double ratio = e3_points_gap(set, point) / e3_points_gap(set, chosen);
            bool later = set->sources[point] > set->sources[chosen];
            chosen = ratio > (later ? 0.75 : 1 / 0.75) ? point : chosen;
        }
        return (flaw){e3_point_vec3(set, chosen), E3SYM_EXCEPTION_FEATURE, loose.distance};
    }
    double depth = e3_points_nearest(set, place, -1, 1).distance;
    if (s->alone[point] && e3_points_are_labelled(set) && !s->search->cloud->info.skipped)
        return (flaw){e3_point_vec3(set, point), E3SYM_EXCEPTION_EXTRA, depth};
    return (flaw){image, E3SYM_EXCEPTION_MISSING, depth};
}

static bool list_vacancies(flaw_search *s, int point) {
    vec3 vacant[E3_MAX_ELEMENTS];
    int count = 0;
    for (int m = 0; m < s->move_count; m++) {
        int member = e3_points_moved_partner(s->set, &s->moves[m], point, s->cut).index;
        vec3 image = e3_move(&s->moves[m], e3_point_vec3(s->set, point));
        bool is_new = member < 0;
        for (int i = 0; is_new && i < count; i++)
            is_new = vec3_distance(vacant[i], image) > s->cut;
        if (is_new) {
            vacant[count++] = image;
            if (!E3_PUSH(&s->flaws, &s->search->task->scratch, flaw_at(s, point, image)))
                return false;
        } else if (member >= 0 && member != point) {
            s->done[member] = 1;
        }
    }
    s->done[point] = 1;
    return true;
}

/* The orbits that are mostly there go first, and claim the loose points near their vacancies. */
static bool list_flaws(flaw_search *s, double least_miss) {
    const e3_point_set *set = s->set;
    enum {
        HALF = 1,
        LESS = 2
    };
    for (int i = 0; i < set->count; i++) {
        int excess = s->misses[i] > least_miss ? 2 * count_present(s, i) - s->move_count : 1;
        s->alone[i] = excess > 0 ? 0 : excess == 0 ? HALF : LESS;
    }
    for (int turn = 0; turn <= LESS; turn++)
        for (int i = 0; i < set->count; i++) {
            if (s->misses[i] <= least_miss || s->alone[i] != turn || s->done[i])
                continue;
            flaw extra = {e3_point_vec3(set, i), E3SYM_EXCEPTION_EXTRA, s->misses[i]};
            if (turn == LESS ? !E3_PUSH(&s->flaws, &s->search->task->scratch, extra)
                             : !list_vacancies(s, i))
                return false;
        }
    return true;
}

/* Neighbouring flaws of one kind are one exception, such as a side chain or a ligand. */
static e3sym_status gather_flaws(const flaw_search *s, e3_findings *findings) {
    e3_task *task = s->search->task;
    int count = (int)s->flaws.count;
    const flaw *flaws = s->flaws.items;
    vec3f *places = E3_NEW(&task->scratch, vec3f, count);
    int32_t *parents = E3_NEW(&task->scratch, int32_t, count);
    e3_exception *parts = E3_ZEROED(&task->scratch, e3_exception, count);
    if (!places || !parents || !parts)
        return e3_out_of_memory(task->error);
    for (int i = 0; i < count; i++)
        places[parents[i] = i] = vec3_narrow(flaws[i].place);
    e3_kdtree tree;
    E3_TRY(e3_kdtree_build(&tree, places, count, &task->scratch, task));
    float link = (float)e3_min(2.5 * s->set->spacing, 0.1);
    for (int i = 0; i < count; i++) {
        e3_neighbour near[8];
        for (int k = e3_kdtree_k_nearest(&tree, places[i], 8, link, near); k-- > 0;)
            if (flaws[near[k].index].kind == flaws[i].kind)
                e3_unite(parents, i, near[k].index);
    }
    for (int i = 0; i < count; i++) {
        e3_exception *part = &parts[e3_set_of(parents, i)];
        part->kind = flaws[i].kind;
        part->center =
            vec3_step(part->center, 1 / ++part->share, vec3_sub(flaws[i].place, part->center));
        part->depth = e3_max(part->depth, flaws[i].depth);
    }
    for (int i = count - 1; i >= 0; i--) {
        e3_exception *part = &parts[e3_set_of(parents, i)];
        part->radius = e3_max(part->radius, vec3_distance(flaws[i].place, part->center) + s->cut);
        if (part == &parts[i]) {
            part->share /= s->set->count;
            e3_findings_add_exception(findings, *part);
        }
    }
    return E3SYM_OK;
}

static e3sym_status list_exceptions(const e3_search *search, double cut, e3_findings *findings) {
    const e3_point_set *set = search->cloud->points;
    const e3_group *group = &findings->overall;
    e3_task *task = search->task;
    int size = e3_group_parts(group);
    flaw_search s = {.search = search,
                     .set = set,
                     .cut = cut,
                     .reach = e3_max(2 * cut, e3_min(0.15, 6 * set->spacing)),
                     .moves = E3_NEW(&task->scratch, e3_isometry, size + GENERATORS),
                     .misses = E3_NEW(&task->scratch, float, 2 * (size_t)set->count),
                     .alone = E3_NEW(&task->scratch, uint8_t, set->count),
                     .done = E3_ZEROED(&task->scratch, uint8_t, set->count)};
    if (!s.moves || !s.misses || !s.alone || !s.done)
        return e3_out_of_memory(task->error);
    s.move_count = e3_group_witnesses(group, GENERATORS, s.moves);
    E3_TRY(e3_for_blocks(measure_points, &s, set->count, (e3_stage){"verify", 0.9, 0.95}, task));
    for (s.move_count = 0; s.move_count < size; s.move_count++)
        s.moves[s.move_count] = e3_group_element(group, s.move_count);
    float *sorted = memcpy(s.misses + set->count, s.misses, (size_t)set->count * sizeof(float));
    double spared = 1 - (double)MOST_TRACED / size / set->count;
    double least_miss = spared > 0 ? e3_quantile(sorted, set->count, spared) * (1 - 1e-6) : 0;
    if (!list_flaws(&s, e3_max(cut, least_miss)))
        return e3_out_of_memory(task->error);
    return s.flaws.count ? gather_flaws(&s, findings) : E3SYM_OK;
}

/* ---- The search ---- */

static bool has_improper(const e3_group *group) {
    return e3_group_symmetry_number(group) < e3_group_parts(group);
}

/* A further symmetry must be about as good as the best one. A landmark given as not finite is known
 * to be lost, and one more may be. */
static void tighten(const e3sym_cloud *cloud, const e3_fit *best, double allowed, limits *rule) {
    double count = cloud->points->count;
    allowed = e3_max(allowed, count >= 10 ? 1.01 / count : 0);
    rule->unmatched =
        e3_min(most_unmatched, 1 - best->matched + allowed + (double)cloud->info.skipped / count);
    double like_best = e3_max(twist_in_scatters * best->need, cloud->tolerance / 2);
    rule->improper_scatter = e3_min(rule->scatter, like_best);

    /* The chains of a protein are copies however they differ, since each atom has few peers. */
    double beyond_doubt = (cloud->points->peer_spacing - cloud->points->spacing) / 6;
    rule->scatter = e3_min(rule->scatter, e3_max(like_best, beyond_doubt));
    rule->cut = e3_max(e3_max(rule->floor, 0.75 * best->largest), 2 * beyond_doubt);
}

static e3sym_status collect_candidates(const e3_search *robust, const e3_findings *findings,
                                       e3_findings *wider) {
    const limits *rule = robust->metric_data;
    const e3_point_set *set = robust->cloud->points;
    e3_candidates *near = E3_NEW(&robust->task->scratch, e3_candidates, 1);
    if (!near)
        return e3_out_of_memory(robust->task->error);
    near->count = 0;
    for (int i = 0; i < findings->miss_count; i++)
        if (findings->misses[i].fit.rank < 4 * most_scatter)
            e3_candidates_add(near, findings->misses[i].group);
    E3_TRY(e3_grow(robust, near, wider));
    e3_guesses guesses = {0};
    if (robust->task->options.method != E3SYM_METHOD_AUTO || rule->unmatched * set->count < 1)
        return E3SYM_OK;
    E3_TRY(e3_guess_by_congruence(robust, &findings->group, rule->unmatched, &guesses));
    return e3_grow_by_guesses(robust, &guesses, e3_min(most_scatter, set->peer_spacing / 4), wider);
}

e3sym_status e3_find_points_overall(const e3_search *search, e3_findings *findings) {
    const e3_point_set *set = search->cloud->points;
    bool is_mask = false;
    E3_TRY(e3_find_mask_overall(search, findings, &is_mask));
    if (is_mask || set->count < 4)
        return E3SYM_OK;
    e3_findings *wider = E3_NEW(&search->task->scratch, e3_findings, 1);
    if (!wider)
        return e3_out_of_memory(search->task->error);
    e3_findings_init(wider);
    wider->group = findings->group;
    double natural = natural_scatter(set);
    limits rule = {natural,
                   natural,
                   1,
                   most_unmatched,
                   search->tolerance,
                   dimension_of(set),
                   !has_improper(&findings->group)};
    /* At no tolerance the closure only fits the candidates, and keeps them all as misses. */
    e3_search robust = *search;
    robust.metric = &robust_metric;
    robust.metric_data = &rule;
    robust.tolerance = 0;
    bool is_flat = e3_group_is_mirror(&findings->group) && set->rank < set->dimensions;
    bool has_none = e3_group_size(&findings->group) == 1 || is_flat;
    e3_fit best = e3_measure(&robust, &findings->group, 0);
    if (!has_none)
        tighten(search->cloud, &best, raising_unmatched, &rule);
    E3_TRY(collect_candidates(&robust, findings, wider));
    if (has_none) {
        best.rank = INFINITY;
        for (const e3_finding *miss = wider->misses; miss < wider->misses + wider->miss_count;
             miss++)
            if (isfinite(miss->fit.need) && miss->fit.rank < best.rank)
                best = e3_measure(&robust, &miss->group, 0);
        tighten(search->cloud, &best, 1.5 * raising_unmatched, &rule);
    }
    robust.tolerance = natural;
    E3_TRY(e3_settle(&robust, wider));
    if (e3_group_parts(&wider->group) == e3_group_parts(&findings->group))
        return E3SYM_OK;
    e3_fit fit = e3_measure(&robust, &wider->group, 1);
    findings->overall = wider->group;
    findings->confidence = fit.confidence;
    findings->asymmetry = fit.rms;
    return list_exceptions(search, fit.largest, findings);
}
