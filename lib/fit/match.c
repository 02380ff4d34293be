/* A moved point set against itself: each point lands on the nearest one with its mark.
 *
 * That landing gives the exact verdict, in any dimension, and feeds the common ICP in two and
 * three. Above three, where there are no named groups to pose, a motion is fitted by Procrustes. */
#include "fit/match.h"

#include "base/parallel.h"
#include "base/procrustes.h"
#include "base/select.h"
#include "fit/icp.h"
#include "fit/one_to_one.h"
#include "shape/marks.h"

#include <string.h>

enum {
    LEAST_PROBES = 256,

    SUM_BLOCKS = 16,
    GENERATORS = 3,
    MOST_FITS = 12
};

/* A mirror that misses by more is no midline: faces that are turned aside stay under 7%. */
static const double most_paired_miss = 0.08;
static const double nearly_full = 0.7;   /* the effort of about 4,000 probes */
static const double farthest = 1;        /* no miss counts for more than the diameter */
static const double partial_share = 0.6; /* of a partial set's moved points, this many must land */

void e3_points_motion(const e3_point_set *set, const e3_isometry *move, e3_motion *motion) {
    e3_motion_set(motion, set->dimensions, move->linear, (vec3){0, 0, 0});
    vec3_store(move->shift, set->dimensions, motion->slip);
}

e3_partner e3_set_pair_land(const e3_set_pair *pair, const e3_isometry *move, int index,
                            double cap) {
    vec3 moved = e3_move(move, e3_set_pair_point(pair, index));
    int like = e3_set_pair_like(pair, index);
    return like < 0
               ? (e3_partner){-1, cap}
               : e3_points_nearest(pair->onto, (double[]){moved.x, moved.y, moved.z}, like, cap);
}

e3_partner e3_points_moved_partner(const e3_point_set *set, const e3_isometry *move, int index,
                                   double cap) {
    e3_set_pair pair = e3_set_on_itself(set);
    return e3_set_pair_land(&pair, move, index, cap);
}

e3_partner e3_points_partner(const e3_point_set *set, const e3_motion *motion, int index,
                             double cap) {
    double moved[E3SYM_MAX_DIMENSIONS];
    e3_motion_apply(motion, e3_point_at(set, index), moved);
    return e3_points_nearest(set, moved, index, cap);
}

/* The stride is a prime above the number of probes, so it visits each, inner and outer in turn. */
int e3_points_land_within(const e3_point_set *set, const e3_motion *motion, double cap,
                          int probes) {
    int count = e3_min_int(set->count, probes);
    for (int i = 0; i < count; i++)
        if (e3_points_partner(set, motion, e3_points_probe(set, (i * 53 + 5) % count, count), cap)
                .index < 0)
            return i;
    return probes;
}

/* The distance within which enough of a partial set lands. A point that stays in place is no
 * evidence, since any three lie in a mirror, so such points count only where all do. */
static double partial_need(const e3_point_set *set, const e3_motion *motion) {
    float misses[LEAST_PROBES];
    int probes = e3_min_int(set->count, LEAST_PROBES), count = 0;
    double largest = 0;
    for (int i = 0; i < probes; i++) {
        int index = e3_points_probe(set, i, probes);
        e3_partner partner = e3_points_partner(set, motion, index, farthest);
        largest = e3_max(largest, partner.distance);
        if (partner.index != index || partner.distance > 0.1 * set->spacing)
            misses[count++] = (float)partner.distance;
    }
    /* Any two points mirror each other, so it takes two pairs. */
    return count < 4 ? largest : e3_quantile(misses, count, e3_max(partial_share, 3.5 / count));
}

/* ---- Pairing one to one ---- */

typedef struct {
    int partners[E3_MOST_ONE_TO_ONE];
    double weights[E3_MOST_ONE_TO_ONE]; /* with which least squares lowers the total distance */
} pairing;

/* Where a mirror fits landmarks badly, as in a turned face, nearest points share partners and
 * mislead. That shows as many that miss by a good part of the spacing. */
static bool needs_pairing(const e3_search *search, const e3_motion *motion) {
    const e3_point_set *set = search->cloud->points;
    double normal[E3SYM_MAX_DIMENSIONS];
    if (set->count > E3_MOST_ONE_TO_ONE || search->task->options.partial ||
        e3_motion_classify(motion, 1e-3, normal) != E3SYM_MIRROR)
        return false;
    int missing = 0;
    double mean = 0;
    for (int i = 0; i < set->count; i++) {
        double miss = e3_points_partner(set, motion, i, farthest).distance;
        missing += miss > set->spacing / 4;
        mean += miss / set->count;
    }
    return 3 * missing > set->count && mean < most_paired_miss;
}

/* At the least total distance. Returns the mean distance. */
static double pair_one_to_one(const e3_point_set *set, const e3_motion *motion, pairing *pairs) {
    int count = e3_max_int(set->count, 1), rows[E3_MOST_ONE_TO_ONE];
    double moved[E3SYM_MAX_DIMENSIONS], sum = 0, total = 0;
    float costs[E3_MOST_ONE_TO_ONE * E3_MOST_ONE_TO_ONE];
    for (int i = 0; i < count; i++) {
        e3_motion_apply(motion, e3_point_at(set, i), moved);
        for (int j = 0; j <= i; j++) /* a mirror is its own inverse */
            costs[i * count + j] = costs[j * count + i] =
                (float)sqrt(e3_squared_distance(moved, e3_point_at(set, j), set->dimensions)) +
                (e3_marks_match(set->marks[i], set->marks[j]) ? 0 : (float)count);
    }
    e3_one_to_one(costs, count, rows);
    for (int j = 0; j < count; j++) {
        double miss = costs[rows[j] * count + j];
        double weight = e3_min(set->weights[rows[j]], set->weights[j]);
        pairs->partners[rows[j]] = j;
        pairs->weights[rows[j]] = weight / (1 + 4 * miss / set->spacing);
        sum += weight * miss;
        total += weight;
    }
    return sum / total;
}

/* ---- The verdict ---- */

typedef struct {
    double total, misses, squares, matched, largest;
} miss_sums;

typedef struct {
    const e3_search *search;
    const e3_motion *motion;
    int probes, block_size;
    miss_sums *blocks;
} measurement;

static void measure_block(const void *context, int first, int count) {
    const measurement *job = context;
    const e3_point_set *set = job->search->cloud->points;
    double tolerance = job->search->cloud->tolerance;
    miss_sums sums = {0};
    for (int i = first; i < first + count; i++) {
        /* Peers in a row share their partners' memory, and a tight cap is searched faster. */
        int index =
            job->probes == set->count ? set->peers[i] : e3_points_probe(set, i, job->probes);
        bool lands = sums.largest < tolerance;
        double miss =
            e3_points_partner(set, job->motion, index, lands ? tolerance : farthest).distance;
        if (lands && miss >= tolerance)
            miss = e3_points_partner(set, job->motion, index, farthest).distance;
        double weight = set->weights[index];
        sums.total += weight;
        sums.misses += weight * miss;
        sums.squares += weight * miss * miss;
        sums.matched += weight * (miss <= job->search->tolerance);
        sums.largest = e3_max(sums.largest, miss);
    }
    job->blocks[first / job->block_size] = sums;
}

static miss_sums sum_misses(const e3_search *search, const e3_motion *motion, int probes) {
    miss_sums blocks[SUM_BLOCKS], sums = {0};
    measurement job = {search, motion, probes, e3_block_count(probes, SUM_BLOCKS), blocks};
    e3_parallel(measure_block, &job, probes, job.block_size,
                e3_threads_for(search->task, (size_t)probes, E3_MANY_POINTS));
    for (int i = 0; i < e3_block_count(probes, job.block_size); i++)
        sums = (miss_sums){sums.total + blocks[i].total, sums.misses + blocks[i].misses,
                           sums.squares + blocks[i].squares, sums.matched + blocks[i].matched,
                           e3_max(sums.largest, blocks[i].largest)};
    return sums;
}

e3_fit e3_points_measure(const e3_search *search, const e3_motion *motion, double effort) {
    const e3_point_set *set = search->cloud->points;
    bool partial = search->task->options.partial;
    int probes = effort < 1 ? (int)(effort * effort * E3_MANY_POINTS / 2) : E3_MANY_POINTS;
    probes = e3_min_int(set->count, e3_max_int(LEAST_PROBES, probes));
    miss_sums sums = sum_misses(search, motion, probes);
    if (effort >= 1 && probes < set->count && !partial && sums.largest <= search->tolerance)
        sums = sum_misses(search, motion, set->count);
    e3_fit fit = {.rms = sqrt(sums.squares / sums.total),
                  .largest = sums.largest,
                  .matched = sums.matched / sums.total,
                  .need = partial ? partial_need(set, motion) : sums.largest,
                  .rank = sums.misses / sums.total};
    fit.confidence = fit.matched;
    pairing pairs;
    if (partial)
        fit.rank = fit.need + 0.1 * fit.rms;
    else if (fit.largest > set->spacing / 4 && needs_pairing(search, motion))
        fit.rank = pair_one_to_one(set, motion, &pairs);
    return fit;
}

/* What the generators do to every point bounds what the others do, so those get a sample. */
static e3_fit verify(const e3_search *search, const e3_isometry *moves, int count, double effort) {
    e3_fit worst = {.matched = 1, .confidence = 1};
    for (int m = 0; m < count; m++) {
        e3_motion motion;
        e3_points_motion(search->cloud->points, &moves[m], &motion);
        e3_fit fit = e3_points_measure(search, &motion,
                                       m < GENERATORS ? effort : e3_min(effort, nearly_full));
        worst = (e3_fit){.rms = e3_max(worst.rms, fit.rms),
                         .largest = e3_max(worst.largest, fit.largest),
                         .matched = e3_min(worst.matched, fit.matched),
                         .need = e3_max(worst.need, fit.need),
                         .rank = e3_max(worst.rank, fit.rank),
                         .confidence = e3_min(worst.confidence, fit.confidence)};
    }
    return worst;
}

/* ---- Refinement ---- */

typedef struct {
    e3_set_pair sets;
    int probes;
    const pairing *pairs;  /* where the partners are given, or NULL for the nearest */
    const int32_t *points; /* the probes, or NULL for some from all over */
} probed_set;

static void land(const void *shape, const e3_isometry *move, int first, int count, double cap,
                 e3_landing *landings) {
    const probed_set *probed = shape;
    const e3_set_pair *sets = &probed->sets;
    for (int i = 0; i < count; i++) {
        int from = probed->points ? probed->points[first + i]
                                  : e3_points_probe(sets->from, first + i, probed->probes);
        e3_partner to = probed->pairs ? (e3_partner){probed->pairs->partners[from], 0}
                                      : e3_set_pair_land(sets, move, from, cap);
        landings[i] = (e3_landing){.from = e3_set_pair_point(sets, from), .distance = to.distance};
        if (to.index < 0)
            continue;
        landings[i].target = e3_point_vec3(sets->onto, to.index);
        landings[i].weight = probed->pairs
                                 ? probed->pairs->weights[from]
                                 : e3_min(sets->from->weights[from], sets->onto->weights[to.index]);
    }
}

void e3_set_pair_fit(const e3_set_pair *pair, const int32_t *points, int count, e3_isometry *move,
                     double from, double to) {
    probed_set probed = {*pair, e3_min_int(count, pair->from->count), NULL, points};
    e3_icp_plan plan = {.shape = &probed,
                        .land = land,
                        .dimensions = pair->onto->dimensions,
                        .probes = probed.probes,
                        .rounds = 16,
                        .first_scale = from,
                        .least_scale = to,
                        .settled = to / 256};
    e3_icp_between(&plan, move, 1);
}

/* The scale falls to a fraction of the tolerance, so that a point with no partner has no pull. */
void e3_refine_on_points(const e3_search *search, e3_group *group, double effort) {
    const e3_point_set *set = search->cloud->points;
    double tolerance = search->cloud->tolerance;
    probed_set probed = {e3_set_on_itself(set),
                         e3_min_int(set->count, effort < 1 ? LEAST_PROBES / 2 : 2 * LEAST_PROBES),
                         NULL, NULL};
    e3_icp_plan plan = {.shape = &probed,
                        .land = land,
                        .dimensions = set->dimensions,
                        .probes = probed.probes,
                        .rounds = effort < 1 ? 6 : 16,
                        .witnesses = GENERATORS,
                        .every_probe = true,
                        .first_scale = e3_max(tolerance, e3_min(set->peer_spacing / 2, 0.1)),
                        .least_scale = tolerance / 4,
                        .settled = tolerance / (effort < 1 ? 16 : 1024)};
    e3_icp(&plan, group, 1);
}

static void refine(const e3_search *search, e3_group *group, double effort) {
    const e3_point_set *set = search->cloud->points;
    double tolerance = search->cloud->tolerance;
    pairing pairs;
    probed_set probed = {e3_set_on_itself(set), set->count, &pairs, NULL};
    e3_icp_plan plan = {.shape = &probed,
                        .land = land,
                        .dimensions = set->dimensions,
                        .probes = set->count,
                        .rounds = 1,
                        .witnesses = 1,
                        .first_scale = farthest,
                        .least_scale = farthest};
    e3_refine_on_points(search, group, effort);
    for (int round = 0; e3_group_is_mirror(group) && round < (effort < 1 ? 2 : MOST_FITS);
         round++) {
        e3_group before = *group;
        e3_isometry move = e3_group_element(group, 1);
        e3_motion motion;
        e3_points_motion(set, &move, &motion);
        if (!round && !needs_pairing(search, &motion))
            return;
        pair_one_to_one(set, &motion, &pairs);
        e3_icp(&plan, group, 1);
        if (e3_group_contains(&before, group, tolerance / 8))
            return;
    }
}

static e3_fit verify_sample(const e3_search *search, const e3_isometry *moves, int count,
                            double effort) {
    return verify(search, moves, count, e3_min(effort, nearly_full));
}

const e3_metric e3_point_metric = {.refine = refine, .verify = verify};
const e3_metric e3_point_sample_metric = {.refine = refine, .verify = verify_sample};

void e3_points_fit(const e3_search *search, e3_motion *motion) {
    const e3_point_set *set = search->cloud->points;
    int probes = e3_min_int(set->count, LEAST_PROBES), partners[LEAST_PROBES] = {0};
    bool changed = true;
    for (int round = 0; changed && round < MOST_FITS; round++) {
        double cap =
            search->task->options.partial ? 2 * partial_need(set, motion) + 1e-9 : farthest;
        pairing pairs;
        bool paired = needs_pairing(search, motion) && pair_one_to_one(set, motion, &pairs) > 0;
        e3_procrustes sums = {.dimensions = set->dimensions};
        changed = false;
        for (int i = 0; i < probes; i++) {
            int from = e3_points_probe(set, i, probes);
            int to =
                paired ? pairs.partners[from] : e3_points_partner(set, motion, from, cap).index;
            changed |= to != partners[i];
            partners[i] = to;
            if (to >= 0)
                e3_procrustes_add(&sums, e3_point_at(set, from), e3_point_at(set, to),
                                  paired ? pairs.weights[from]
                                         : e3_min(set->weights[from], set->weights[to]));
        }
        changed &= e3_procrustes_solve(&sums, search->cloud->tolerance, motion);
    }
}
