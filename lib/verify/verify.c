/* A symmetry holds when nearly all of the shape lands within the tolerance, and most of it with
 * normals that agree. Both become one number: the least tolerance that accepts it. */
#include "verify/verify.h"

#include "base/select.h"
#include "verify/landing.h"

enum {
    FIRST_PROBES = 128
};

#define landing_share TUNE("QD", 0.99)
#define agreeing_share TUNE("QN", 0.85)

/* The facets of a 24-sided cylinder differ by 15 degrees, which 1% must accept. */
static const double tolerance_per_radian = 0.01 / (18 * E3_PI / 180);

/* No search looks farther than this, and a probe that finds nothing counts as this far. */
static double cap_for(const e3_search *search) {
    return e3_max(0.1, 2 * search->tolerance);
}

double e3_tolerance_for_tilt(double sine) {
    return asin(e3_min(sine, 1)) * tolerance_per_radian;
}

typedef struct {
    float distances[E3_MAX_PROBES], tilts[E3_MAX_PROBES];
    int count;
} evidence;

static void gather(const e3_search *search, const e3_isometry *move, int end, evidence *seen) {
#pragma omp parallel for num_threads(search->task->threads)                                        \
    schedule(static, 1) if (search->task->threads > 1)
    for (int first = seen->count; first < end; first += E3_LANDING_BATCH) {
        e3_landing landings[E3_LANDING_BATCH];
        int count = e3_min_int(E3_LANDING_BATCH, end - first);
        e3_land(search->cloud->surface, move, first, count, cap_for(search), landings);
        for (int i = 0; i < count; i++) {
            seen->distances[first + i] = (float)landings[i].distance;
            seen->tilts[first + i] = (float)landings[i].tilt;
        }
    }
    seen->count = end;
}

static e3_fit judge(const e3_search *search, evidence *seen) {
    e3_fit fit = {0};
    double doubt = search->cloud->surface->doubt;
    for (int i = 0; i < seen->count; i++) {
        fit.rms += e3_square(seen->distances[i]);
        fit.largest = e3_max(fit.largest, seen->distances[i]);
        fit.matched += seen->distances[i] <= search->tolerance;
    }
    fit.rank = fit.rms = sqrt(fit.rms / seen->count);
    fit.matched /= seen->count;
    float *distances = seen->distances;
    double warp = TUNE("KW", 3) * e3_quantile(distances, seen->count, 0.5);
    double most = e3_quantile(distances, seen->count, TUNE("QM", 0.9));
    double nearly_all = e3_quantile(distances, seen->count, landing_share - doubt) - warp;
    
    double tilt = e3_tolerance_for_tilt(e3_quantile(seen->tilts, seen->count, agreeing_share));
    fit.need = e3_max(e3_max(most, tilt), nearly_all);
    return fit;
}

/* Whether more probes could change the verdict at the default tolerance. The count of those that
 * miss is about Poisson. */
static bool is_plain(const e3_search *search, const evidence *seen, e3_fit fit) {
    double usual = search->cloud->tolerance;
    int missed = 0;
    for (int i = 0; i < seen->count; i++)
        missed += seen->distances[i] > usual;
    double allowed = (1 - landing_share + search->cloud->surface->doubt) * seen->count;
    if (missed > allowed + 3 * sqrt(allowed) + 1)
        return true;
    if (fit.largest < TUNE("CLOSE", 0.25) * usual * seen->count / FIRST_PROBES &&
        fit.largest < usual)
        return true;
    return missed < allowed - 2 * sqrt(allowed) && fit.need < 0.8 * usual;
}

static e3_fit verify_one(const e3_search *search, const e3_isometry *move, int most) {
    evidence seen;
    seen.count = 0;
    for (int end = FIRST_PROBES;; end *= 2) {
        gather(search, move, e3_min_int(end, most), &seen);
        e3_fit fit = judge(search, &seen);
        if (end >= most || is_plain(search, &seen, fit))
            return fit;
    }
}

e3_fit e3_verify_surface(const e3_search *search, const e3_teeth *teeth, const e3_isometry *moves,
                         int count, double effort) {
    int most = e3_min_int(search->cloud->surface->probe_count,
                          (int)e3_max(effort * effort * TUNE("MP", 2048), FIRST_PROBES));
    e3_fit worst = {.matched = 1};
    for (int i = 0; i < count; i++) {
        e3_fit fit = verify_one(search, &moves[i], most);
        if (teeth)
            fit.need = e3_max(fit.need, e3_teeth_need(teeth, &moves[i]));
        worst = (e3_fit){e3_max(worst.rms, fit.rms),         e3_max(worst.largest, fit.largest),
                         e3_min(worst.matched, fit.matched), e3_max(worst.need, fit.need),
                         e3_max(worst.rank, fit.rank),       0};
    }
    return worst;
}
