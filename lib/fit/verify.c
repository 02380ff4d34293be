/* A symmetry holds when nearly all of the shape lands within the tolerance, and most of it with
 * normals that agree. Both become one number: the least tolerance that accepts it. */
#include "fit/verify.h"

#include "base/parallel.h"
#include "base/select.h"
#include "fit/landing.h"

enum {
    FIRST_PROBES = 128,
    NEAR_MISS_PROBES = 256
};

static const double landing_share = 0.99, agreeing_share = 0.85;
static const double quiet_noise = 0.002;

/* The facets of a 24-sided cylinder differ by 15 degrees, which a mesh's 0.75% must accept. */
static const double tolerance_per_radian = 0.0075 / (17 * E3_PI / 180);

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

typedef struct {
    const e3_search *search;
    const e3_isometry *move;
    evidence *seen;
} gathering;

static void gather_batch(const void *context, int first, int count) {
    const gathering *job = context;
    e3_surface_pair pair = e3_surface_on_itself(job->search->cloud->surface);
    first += job->seen->count;
    E3_KERNEL(e3_landing_level(&pair, job->search->task), e3_surface_misses)
    (&pair, job->move, first, count, cap_for(job->search), job->seen->distances + first,
     job->seen->tilts + first);
}

static void gather(const e3_search *search, const e3_isometry *move, int end, evidence *seen) {
    int count = end - seen->count;
    e3_parallel(gather_batch, &(gathering){search, move, seen}, count, E3_LANDING_BATCH,
                e3_threads_for(search->task, (size_t)count, E3_PARALLEL_LANDINGS));
    seen->count = end;
}

double e3_sum_squared_misses(const e3_search *search, const e3_isometry *move, double enough) {
    evidence seen;
    seen.count = 0;
    double sum = 0;
    for (int i = 0, all = search->cloud->surface->probe_count; i < all && sum < enough; i++) {
        if (i == seen.count)
            gather(search, move, e3_min_int(i + E3_LANDING_BATCH, all), &seen);
        sum += e3_square(seen.distances[i]);
    }
    return sum;
}

/* A carved or scanned object is a little off everywhere, and its worst 1% only continues that. So
 * they count from three times the median on, unless a noisy scan's discs already allow for as much.
 */
static double need_for_distances(const e3_surface *surface, evidence *seen) {
    double nearly_all = e3_quantile(seen->distances, seen->count, landing_share - surface->doubt);
    if (surface->noise > quiet_noise)
        return nearly_all;
    double warp = 3 * e3_quantile(seen->distances, seen->count, 0.5);
    return e3_max(e3_quantile(seen->distances, seen->count, 0.9), nearly_all - warp);
}

static e3_fit weigh(const e3_search *search, evidence *seen) {
    e3_fit fit = {0};
    for (int i = 0; i < seen->count; i++) {
        fit.rms += e3_square(seen->distances[i]);
        fit.largest = e3_max(fit.largest, seen->distances[i]);
        fit.matched += seen->distances[i] <= search->tolerance;
    }
    fit.rank = fit.rms = sqrt(fit.rms / seen->count);
    fit.matched /= seen->count;
    fit.need = e3_max(need_for_distances(search->cloud->surface, seen),
                      e3_tolerance_for_tilt(e3_quantile(seen->tilts, seen->count, agreeing_share)));
    return fit;
}

/* Weighs the probes, unless more of them could still change the verdict at the default tolerance.
 * The count of those that miss is about Poisson. */
static bool weigh_if_plain(const e3_search *search, evidence *seen, e3_fit *fit) {
    double usual = search->cloud->tolerance;
    float close = (float)(usual * e3_min(0.25 * seen->count / FIRST_PROBES, 1));
    int missed = 0, off = 0;
    for (int i = 0; i < seen->count; i++) {
        missed += seen->distances[i] > (float)usual;
        off += seen->distances[i] >= close;
    }
    double allowed = (1 - landing_share + search->cloud->surface->doubt) * seen->count;
    bool many = missed > allowed + 3 * sqrt(allowed) + 1;
    if (off && !many && missed >= allowed - 2 * sqrt(allowed))
        return false;
    *fit = weigh(search, seen);
    return many ? seen->count >= NEAR_MISS_PROBES || fit->need > e3_near_reach(search)
                : !off || fit->need < 0.8 * usual;
}

static e3_fit verify_one(const e3_search *search, const e3_isometry *move, int most) {
    evidence seen;
    seen.count = 0;
    for (int end = FIRST_PROBES; end < most; end *= 2) {
        e3_fit fit;
        gather(search, move, end, &seen);
        if (weigh_if_plain(search, &seen, &fit))
            return fit;
    }
    gather(search, move, most, &seen);
    return weigh(search, &seen);
}

/* Where walls are crowded, any place among them is within the tolerance of one. But only a symmetry
 * makes the moved samples another fair sample of the surface, which lies as near the first as that
 * does to itself. True mirrors of heat sinks come to 1.03 of that gap at most, and false ones
 * to 1.08 or more. */
static double need_among_walls(const e3_search *search, const e3_isometry *move) {
    const e3_surface *surface = search->cloud->surface;
    double sum = 0;
    for (int first = 0; first < E3_MAX_PROBES; first += E3_LANDING_BATCH) {
        vec3f moved[E3_LANDING_BATCH];
        e3_foot feet[E3_LANDING_BATCH];
        e3_find_feet(surface, move, surface->points + first, sizeof(vec3f), E3_LANDING_BATCH,
                     4 * surface->crowded_gap, 0, moved, feet);
        for (int i = 0; i < E3_LANDING_BATCH; i++)
            sum += sqrtf(feet[i].squared_distance);
    }
    double ratio = sum / (E3_MAX_PROBES * surface->crowded_gap);
    return ratio > 1.06 ? ratio * search->cloud->tolerance : 0;
}

typedef struct {
    const e3_surface *surface;
    const e3_isometry *move; /* NULL to compare each probe with the others about it */
    float *steps;
} sounding;

/* For each probe, the least step across the sheet from its image to any of the samples there. */
static void measure_steps(const void *context, int first, int count) {
    enum {
        ABOUT = 16
    };
    const sounding *job = context;
    const e3_surface *surface = job->surface;
    for (int i = first; i < first + count; i++) {
        vec3 at = vec3_widen(surface->surfels[surface->probes[i]].point);
        at = job->move ? e3_move(job->move, at) : at;
        e3_neighbour near[ABOUT];
        int found = e3_kdtree_k_nearest(&surface->tree, vec3_narrow(at), ABOUT, 1, near);
        float least = 1;
        for (int k = !job->move; k < found; k++) {
            vec3 offset = vec3_sub(vec3_widen(surface->surfels[near[k].index].point), at);
            float step = (float)vec3_dot(offset, surface->moments.vectors.row[2]);
            least = fabsf(step) < fabsf(least) ? step : least;
        }
        job->steps[i] = least;
    }
}

/* How far the move shifts the sheet's highest or lowest level, as it does where one side has a rim.
 */
static double outermost_moved(const e3_surface *surface, const e3_isometry *move, int count) {
    float own[E3_MAX_PROBES], moved[E3_MAX_PROBES];
    for (int i = 0; i < count; i++) {
        vec3 at = vec3_widen(surface->surfels[surface->probes[i]].point);
        own[i] = (float)vec3_dot(at, surface->moments.vectors.row[2]);
        moved[i] = (float)vec3_dot(e3_move(move, at), surface->moments.vectors.row[2]);
    }
    const double edge = (1 - landing_share) / 2;
    return e3_max(fabsf(e3_quantile(own, count, edge) - e3_quantile(moved, count, edge)),
                  fabsf(e3_quantile(own, count, 1 - edge) - e3_quantile(moved, count, 1 - edge)));
}

/* Turned over, a tray or a lid that is thinner than the tolerance lands within it. Its heights show
 * the rim all the same, where that stands out from their scatter and from any warp. */
static double need_across_sheet(const e3_search *search, const e3_isometry *move) {
    static const double least_step = 5e-4, thin_share = 0.5;
    const e3_surface *surface = search->cloud->surface;
    vec3 across = surface->moments.vectors.row[2];
    double depth = sqrt(e3_max(surface->moments.values[2], 0)), usual = search->cloud->tolerance;
    bool sheet = !surface->mesh && depth < thin_share * usual && depth > least_step / 10 &&
                 surface->moments.values[1] > e3_square(8 * depth);
    if (!sheet || vec3_dot(across, mat3_apply(move->linear, across)) > -0.9)
        return 0;
    float steps[E3_MAX_PROBES / 2];
    int count = e3_min_int(surface->probe_count, E3_MAX_PROBES / 2),
        threads = search->task->threads;
    double step = 0, explained = e3_max(depth / 2, least_step);
    if (outermost_moved(surface, move, count) < explained)
        return 0;
    /* The pose was fitted to patches, which blur the two sides. */
    e3_isometry level = *move;
    e3_parallel(measure_steps, &(sounding){surface, &level, steps}, count / 4, E3_LANDING_BATCH,
                threads);
    level.shift = vec3_step(level.shift, e3_quantile(steps, count / 4, 0.5), across);
    for (int own = 0; own < 2; own++) {
        e3_parallel(measure_steps, &(sounding){surface, own ? NULL : &level, steps}, count,
                    E3_LANDING_BATCH, threads);
        for (int i = 0; i < count; i++)
            steps[i] = fabsf(steps[i]);
        double high = e3_quantile(steps, count, landing_share - surface->doubt);
        step = own ? step : high;
        if (step <= e3_max(explained, own ? 3 * high : 6 * e3_quantile(steps, count, 0.5)))
            return 0;
    }
    return 1.5 * usual;
}

e3_fit e3_verify_surface(const e3_search *search, const e3_teeth *teeth, const e3_isometry *moves,
                         int count, double effort) {
    effort = e3_will_be_exact(search) ? e3_min(effort, 0.5) : effort;
    int most = e3_min_int(search->cloud->surface->probe_count,
                          (int)e3_max(effort * effort * E3_MAX_PROBES, FIRST_PROBES));
    e3_fit worst = {.matched = 1};
    /* One move that is not even near settles it for all. */
    for (int i = 0; i < count && worst.need <= e3_near_reach(search); i++) {
        e3_fit fit = verify_one(search, &moves[i], most);
        if (search->cloud->surface->crowded_gap > 0 && fit.need <= e3_near_reach(search))
            fit.need = e3_max(fit.need, need_among_walls(search, &moves[i]));
        if (fit.need <= search->cloud->tolerance * 1.5)
            fit.need = e3_max(fit.need, need_across_sheet(search, &moves[i]));
        if (teeth)
            fit.need = e3_max(fit.need, e3_teeth_need(teeth, &moves[i]));
        worst = (e3_fit){e3_max(worst.rms, fit.rms),         e3_max(worst.largest, fit.largest),
                         e3_min(worst.matched, fit.matched), e3_max(worst.need, fit.need),
                         e3_max(worst.rank, fit.rank),       0};
    }
    return worst;
}
