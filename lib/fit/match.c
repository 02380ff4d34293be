#include "fit/match.h"

#include "base/procrustes.h"
#include "base/select.h"
#include "fit/one_to_one.h"
#include "shape/marks.h"

#include <string.h>

enum {
    MOST_FITS = 12
};

static const double farthest = 1;        /* no miss counts for more than the diameter */
static const double partial_share = 0.6; /* of a partial set's moved points, this many must land */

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
    float misses[E3_LEAST_PROBES];
    int probes = e3_min_int(set->count, E3_LEAST_PROBES), count = 0;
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

/* Where a mirror fits landmarks badly, as in a turned face, nearest points share partners and
 * mislead. Then this pairs them one to one, at the least total distance, and returns the mean
 * distance. The weights make least squares lower that too. For any other motion it returns 0. */
static double pair_one_to_one(const e3_search *search, const e3_motion *motion, double largest,
                              e3_pairing *pairing) {
    const e3_point_set *set = search->cloud->points;
    int count = set->count;
    double moved[E3SYM_MAX_DIMENSIONS], sum = 0, total = 0;
    if (count > E3_MOST_ONE_TO_ONE || search->task->options.partial || largest < set->spacing / 2 ||
        e3_motion_classify(motion, 1e-3, moved) != E3SYM_MIRROR)
        return 0;
    float costs[E3_MOST_ONE_TO_ONE * E3_MOST_ONE_TO_ONE];
    for (int i = 0; i < count; i++) {
        e3_motion_apply(motion, e3_point_at(set, i), moved);
        for (int j = 0; j < count; j++)
            costs[i * count + j] =
                (float)sqrt(e3_squared_distance(moved, e3_point_at(set, j), set->dimensions)) +
                (e3_marks_match(set->marks[i], set->marks[j]) ? 0 : (float)count);
    }
    e3_one_to_one(costs, count, pairing->from);
    pairing->count = count;
    for (int j = 0; j < count; j++) {
        double miss = costs[pairing->from[j] * count + j],
               weight = e3_min(set->weights[pairing->from[j]], set->weights[j]);
        pairing->to[j] = j;
        pairing->weights[j] = weight / (1 + 4 * miss / set->spacing);
        sum += weight * miss;
        total += weight;
    }
    return sum / total;
}

e3_fit e3_points_measure(const e3_search *search, const e3_motion *motion, double effort) {
    const e3_point_set *set = search->cloud->points;
    double share = effort < 1 ? effort * effort * effort : 1, total = 0, mean = 0;
    int probes = e3_min_int(set->count, e3_max_int(E3_LEAST_PROBES, (int)(share * set->count)));
    e3_fit fit = {0};
    for (int i = 0; i < probes; i++) {
        int index = e3_points_probe(set, i, probes);
        double miss = e3_points_partner(set, motion, index, farthest).distance;
        double weight = set->weights[index];
        total += weight;
        mean += weight * miss;
        fit.rms += weight * miss * miss;
        fit.matched += weight * (miss <= search->tolerance);
        fit.largest = e3_max(fit.largest, miss);
    }
    fit.rms = sqrt(fit.rms / total);
    fit.confidence = fit.matched /= total;
    bool partial = search->task->options.partial;
    fit.need = partial ? partial_need(set, motion) : fit.largest;
    e3_pairing pairing;
    fit.rank = partial
                   ? fit.need + 0.1 * fit.rms
                   : e3_max(mean / total, pair_one_to_one(search, motion, fit.largest, &pairing));
    return fit;
}

void e3_points_pair(const e3_search *search, const e3_motion *motion, e3_pairing *pairing) {
    const e3_point_set *set = search->cloud->points;
    int probes = e3_min_int(set->count, E3_LEAST_PROBES);
    double cap = search->task->options.partial ? 2 * partial_need(set, motion) + 1e-9 : farthest;
    double largest = 0;
    pairing->count = 0;
    for (int i = 0; i < probes; i++) {
        int from = e3_points_probe(set, i, probes);
        e3_partner partner = e3_points_partner(set, motion, from, cap);
        int to = partner.index;
        if (to < 0)
            continue;
        largest = e3_max(largest, partner.distance);
        pairing->from[pairing->count] = from;
        pairing->to[pairing->count] = to;
        pairing->weights[pairing->count++] = e3_min(set->weights[from], set->weights[to]);
    }
    pair_one_to_one(search, motion, largest, pairing);
}

void e3_points_fit(const e3_search *search, e3_motion *motion) {
    const e3_point_set *set = search->cloud->points;
    e3_pairing pairing, before = {0};
    for (int round = 0; round < MOST_FITS; round++, before = pairing) {
        e3_points_pair(search, motion, &pairing);
        e3_procrustes sums = {.dimensions = set->dimensions};
        for (int i = 0; i < pairing.count; i++)
            e3_procrustes_add(&sums, e3_point_at(set, pairing.from[i]),
                              e3_point_at(set, pairing.to[i]), pairing.weights[i]);
        if (!e3_procrustes_solve(&sums, search->cloud->tolerance, motion) ||
            (before.count == pairing.count &&
             !memcmp(before.to, pairing.to, (size_t)pairing.count * sizeof *pairing.to)))
            return;
    }
}
