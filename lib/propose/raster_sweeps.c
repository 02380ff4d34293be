/* Moments and sweeps.
 *
 * Every symmetry of a whole subject passes through its centroid, and unless its moments are equal
 * it keeps the principal axes. So those are tried first. A sweep over all directions then finds the
 * mirrors and the two- and three-fold axes that moments cannot, which generate the cubic and
 * icosahedral groups. About each axis, a sweep over orders counts its folds, and one over the
 * directions across it finds the mirrors and half turns that lie between them. */
#include "propose/raster_sweeps.h"

#include "base/parallel.h"
#include "base/select.h"

enum {
    DIRECTIONS = 1200, /* 4 degrees apart, which moves a rim by one step of the middle level */
    RING_DIRECTIONS = 360,
    GLANCE = 32,    /* probes for every direction */
    LOOK = 160,     /* and for the best eighth of them */
    PEAKS = 4,      /* of each sweep */
    MOST_ORDER = 96 /* a higher one has under six steps to a period, at a picture's rim */
};

static const double nearly_round = 0.15; /* a mismatch */
static const vec3 origin = {0, 0, 0};

static double turn_mismatch(const e3_jet_probes *probes, const e3_group *about, double share) {
    e3_isometry move =
        e3_isometry_about(mat3_rotation(about->frame.row[2], 2 * E3_PI * share), about->center);
    return e3_mismatch(probes, &move);
}

/* Of the turn of an order, in lowest terms, that is nearest below a share of the circle. */
static double stride_mismatch(const e3_jet_probes *probes, const e3_group *about, int order,
                              double share) {
    int stride = e3_max_int((int)(share * order), 1);
    while (e3_common_divisor(stride, order) > 1)
        stride--;
    return turn_mismatch(probes, about, (double)stride / order);
}

/* The highest order whose turns all fit about as well as any, or 1; and the mismatch of an
 * arbitrary turn. One turn screens each order. Orders near the true one share some of its turns, so
 * the few that pass are tried at more. */
static int order_about(const e3_jet_probes *probes, const e3_group *about, int most,
                       double *chance) {
    static const double shares[] = {0, 0.5, 0.13, 0.23, 0.31};
    float mismatches[MOST_ORDER + 1], sorted[MOST_ORDER];
    for (int order = 2; order <= most; order++)
        sorted[order - 2] = mismatches[order] =
            (float)stride_mismatch(probes, about, order, 0.1 + 0.4 * fmod(order * 0.618, 1));
    *chance = e3_quantile(sorted, most - 1, 0.6);
    double least = e3_quantile(sorted, most - 1, 0), limit = least + 0.3 * (*chance - least);
    for (int order = most; order > 1 && least < 0.75 * *chance; order--) {
        bool fits = mismatches[order] <= limit;
        for (size_t i = 0; fits && i < sizeof shares / sizeof *shares; i++)
            fits = stride_mismatch(probes, about, order, shares[i]) <= limit;
        if (fits)
            return order;
    }
    return 1;
}

/* A sweep of one kind of element over directions: all of them, or those across an axis. */
typedef struct {
    const e3_level *level;
    int order;        /* 1 for a mirror */
    const mat3 *ring; /* whose z is that axis, or NULL */
    int count;
    double shift; /* of a mirror from the centroid */
    float *mismatches, cutoff;
} sweep;

static vec3 direction_of(const sweep *s, int index) {
    double angle = E3_PI * index / s->count;
    return s->ring ? mat3_apply_transposed(*s->ring, (vec3){cos(angle), sin(angle), 0})
                   : e3_spiral_direction(index, s->count);
}

static void look(const void *context, int first, int count) {
    const sweep *s = context;
    bool again = s->cutoff < INFINITY;
    e3_jet_probes probes = e3_level_probes(s->level, again ? LOOK : GLANCE);
    for (int i = first; i < first + count; i++) {
        if (again && s->mismatches[i] > s->cutoff) {
            s->mismatches[i] = INFINITY;
            continue;
        }
        vec3 way = direction_of(s, i);
        e3_isometry move = e3_isometry_about(s->order > 1 ? mat3_rotation(way, 2 * E3_PI / s->order)
                                                          : mat3_mirror(way),
                                             vec3_scale(way, s->shift));
        s->mismatches[i] = (float)e3_mismatch(&probes, &move);
    }
}

/* Gives the directions of the best peaks, and how many there are. */
static int run_sweep(sweep s, vec3 *peaks, int most, int threads) {
    float mismatches[DIRECTIONS], sorted[DIRECTIONS];
    s.mismatches = mismatches;
    s.count = s.ring ? RING_DIRECTIONS : DIRECTIONS;
    s.cutoff = INFINITY;
    e3_parallel(look, &s, s.count, 200, threads);
    memcpy(sorted, mismatches, (size_t)s.count * sizeof *sorted);
    s.cutoff = e3_quantile(sorted, s.count, 0.125);
    e3_parallel(look, &s, s.count, 200, threads);
    double apart = cos(s.ring ? 0.04 : 0.2);
    int found = 0;
    while (found < most) {
        int best = 0;
        for (int i = 1; i < s.count; i++)
            best = mismatches[i] < mismatches[best] ? i : best;
        if (!(mismatches[best] < 0.9F))
            break;
        vec3 way = peaks[found++] = direction_of(&s, best);
        for (int i = 0; i < s.count; i++)
            if (mismatches[i] < INFINITY && fabs(vec3_dot(direction_of(&s, i), way)) > apart)
                mismatches[i] = INFINITY;
    }
    return found;
}

static void add_peaks(const e3_search *search, sweep s, int most, e3_candidates *candidates) {
    vec3 peaks[PEAKS];
    int count = run_sweep(s, peaks, most, search->task->threads);
    for (int i = 0; i < count; i++)
        e3_candidates_add(
            candidates, s.order > 1 ? e3_group_of_rotation(peaks[i], origin, s.order)
                                    : e3_group_of_mirror(peaks[i], vec3_scale(peaks[i], s.shift)));
}

static void add_across(const e3_search *search, vec3 axis, e3_candidates *candidates) {
    const e3_raster *raster = search->cloud->raster;
    mat3 ring = mat3_frame(axis, raster->axes.row[0]);
    if (!raster->handed)
        add_peaks(search,
                  (sweep){.level = &raster->levels[raster->clear], .order = 1, .ring = &ring}, 2,
                  candidates);
    if (raster->dimensions == 3)
        add_peaks(search,
                  (sweep){.level = &raster->levels[raster->clear], .order = 2, .ring = &ring}, 2,
                  candidates);
}

/* Adds the turn about an axis, its prime parts, and what may lie across it or flip along it. */
static void add_axis(const e3_search *search, e3_group guess, e3_candidates *candidates) {
    const e3_raster *raster = search->cloud->raster;
    vec3 axis = guess.frame.row[2];
    e3_jet_probes probes = e3_level_probes(&raster->levels[raster->clear], 2 * LOOK);
    double chance;
    int order = order_about(&probes, &guess, MOST_ORDER / (raster->dimensions - 1), &chance);
    if (chance < nearly_round)
        e3_candidates_add(candidates, e3_group_of_rotation(axis, guess.center, 0));
    else if (order == 1 && raster->dimensions == 3)
        return;
    if (order > 1)
        e3_candidates_add(candidates, e3_group_of_rotation(axis, guess.center, order));
    for (int part = 2; part < order; part++)
        if (order % part == 0)
            e3_candidates_add(candidates, e3_group_of_rotation(axis, guess.center, part));
    add_across(search, axis, candidates);
    if (order > 1 && raster->dimensions == 3 && !raster->handed)
        e3_candidates_add(candidates, (e3_group){E3_S2N, order, guess.frame, guess.center});
}

static void sweep_volume(const e3_search *search, e3_candidates *candidates) {
    const e3_raster *raster = search->cloud->raster;
    for (int k = 0; k < 3; k++) {
        e3_group guess = e3_group_of_rotation(raster->axes.row[k], origin, 0);
        /* Fitting any turn brings an axis of high order near enough to count its folds. */
        e3_jet_probes probes = e3_level_probes(&raster->levels[E3_LEVELS - 1], 4 * LOOK);
        e3_group fitted = guess;
        e3_refine_on_level(&probes, 3, &fitted);
        add_axis(search, turn_mismatch(&probes, &fitted, 0.38) < nearly_round ? fitted : guess,
                 candidates);
        if (!raster->handed)
            e3_candidates_add(candidates, e3_group_of_mirror(raster->axes.row[k], origin));
    }
    const e3_level *coarse = &raster->levels[E3_LEVELS - 1];
    /* A lesion, or a field of view that cuts one side off, moves the centroid off the mirror. */
    for (int side = -2; side <= 2 && !raster->handed; side++)
        add_peaks(search, (sweep){.level = coarse, .order = 1, .shift = side * coarse->step},
                  side ? 1 : PEAKS, candidates);
    if (!raster->handed) {
        add_peaks(search, (sweep){.level = coarse - 1, .order = 1}, PEAKS, candidates);
        e3_candidates_add(candidates, (e3_group){E3_S2N, 1, mat3_identity(), origin});
    }
    for (int order = 2; order <= 3; order++) {
        int first = candidates->count;
        add_peaks(search, (sweep){.level = coarse - 1, .order = order}, PEAKS, candidates);
        if (candidates->count == first)
            continue;
        e3_group best = candidates->groups[first];
        search->metric->refine(search, &best, 0.25);
        add_axis(search, best, candidates);
    }
}

e3sym_status e3_propose_raster_sweeps(const e3_search *search, e3_candidates *candidates) {
    if (search->cloud->raster->dimensions == 3)
        sweep_volume(search, candidates);
    else
        add_axis(search, e3_group_of_rotation((vec3){0, 0, 1}, origin, 2), candidates);
    return E3SYM_OK;
}
