/* The best mirrors of a set that need have none: each is tried as the one between two points. */
#include "propose/point_guesses.h"
#include "shape/marks.h"

#include <string.h>

enum {
    MOST = E3SYM_MAX_DIMENSIONS,
    PAIRED_POINTS = 96,
    TRIED = 160,
    TRIED_IF_PARTIAL = 1024,
    KEPT = 6,
    KEPT_IF_PARTIAL = 32,
    SCORE_PROBES = 64
};

static const double same_cosine = 0.98, same_offset = 0.05;

typedef struct {
    int a, b;
    double cost;
} pair;

typedef struct {
    double normal[MOST], offset, cost;
} mirror;

/* Keeps the `most` cheapest, cheapest first. */
static void keep_pair(pair *list, int *count, int most, pair next) {
    if (*count == most && next.cost >= list[most - 1].cost)
        return;
    int place = *count < most ? (*count)++ : most - 1;
    for (; place > 0 && list[place - 1].cost > next.cost; place--)
        list[place] = list[place - 1];
    list[place] = next;
}

/* Far apart, which fixes the normal well, and equally far from the centroid. */
static int likely_pairs(const e3_point_set *set, int most, pair *pairs) {
    int count = 0, points = e3_min_int(set->count, PAIRED_POINTS);
    for (int a = 0; a < points; a++)
        for (int b = 0; b < a; b++) {
            double squared =
                e3_squared_distance(e3_point_at(set, a), e3_point_at(set, b), set->dimensions);
            double cost = (fabs(set->radii[a] - set->radii[b]) + 0.02) / sqrt(squared);
            if (squared > 0 && e3_marks_match(set->marks[a], set->marks[b]))
                keep_pair(pairs, &count, most, (pair){a, b, cost});
        }
    return count;
}

static void motion_of(const mirror *m, int dimensions, e3_motion *motion) {
    double point[MOST];
    for (int i = 0; i < dimensions; i++)
        point[i] = m->offset * m->normal[i];
    e3_motion_mirror(motion, dimensions, m->normal, point);
}

/* It stops once past `bound`. A partial set's lost partners cost a fixed amount each. */
static double cost_of(const e3_search *search, const mirror *m, double bound) {
    const e3_point_set *set = search->cloud->points;
    int probes = e3_min_int(set->count, SCORE_PROBES);
    double cap = search->task->options.partial ? set->spacing / 4 : 1, sum = 0;
    e3_motion motion;
    motion_of(m, set->dimensions, &motion);
    for (int i = 0; i < probes && sum <= bound; i++)
        sum += e3_points_partner(set, &motion, e3_points_probe(set, i, probes), cap).distance;
    return sum;
}

/* Keeps the `most` cheapest, cheapest first, and of two that are alike only the cheaper. */
static void try_mirror(const e3_search *search, mirror *list, int *count, int most, mirror next) {
    int n = search->cloud->info.dimensions, place = *count;
    for (int i = *count - 1; i >= 0; i--) {
        double cosine = e3_dot(list[i].normal, next.normal, n);
        if (fabs(cosine) > same_cosine && fabs(list[i].offset - cosine * next.offset) < same_offset)
            place = i;
    }
    place = e3_min_int(place, most - 1);
    double bound = place < *count ? list[place].cost : INFINITY;
    next.cost = cost_of(search, &next, bound);
    if (next.cost >= bound)
        return;
    *count += place == *count;
    for (; place > 0 && list[place - 1].cost > next.cost; place--)
        list[place] = list[place - 1];
    list[place] = next;
}

e3sym_status e3_guess_mirrors(const e3_search *search, e3_guesses *guesses) {
    const e3_point_set *set = search->cloud->points;
    bool partial = search->task->options.partial;
    int n = set->dimensions, most = partial ? KEPT_IF_PARTIAL : KEPT, count = 0;
    pair pairs[TRIED_IF_PARTIAL];
    mirror best[KEPT_IF_PARTIAL], next = {.offset = 0};
    for (int axis = 0; axis < n; axis++) {
        memcpy(next.normal, set->axes[axis], sizeof next.normal);
        try_mirror(search, best, &count, most, next);
    }
    int pair_count = likely_pairs(set, partial ? TRIED_IF_PARTIAL : TRIED, pairs);
    for (int i = 0; i < pair_count; i++) {
        const double *a = e3_point_at(set, pairs[i].a), *b = e3_point_at(set, pairs[i].b);
        for (int axis = 0; axis < n; axis++)
            next.normal[axis] = a[axis] - b[axis];
        e3_orthonormalize(next.normal, n, NULL, 0);
        next.offset = partial ? (e3_dot(next.normal, a, n) + e3_dot(next.normal, b, n)) / 2 : 0;
        try_mirror(search, best, &count, most, next);
    }
    for (int i = 0; i < count; i++) {
        e3_motion motion;
        motion_of(&best[i], n, &motion);
        E3_TRY(e3_guesses_add(guesses, &motion, search->task));
    }
    return E3SYM_OK;
}
