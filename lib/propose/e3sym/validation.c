#include "propose/e3sym/validation.h"

#include "fit/landing.h"
#include "propose/e3sym/vote_graph.h"

enum {
    PROBES = 512
};

/* In the paper's units. */
static const double inlier_distance = 0.01, farthest = 0.1;
static const double default_inlier_ratio = 0.8; /* the paper's, for single views */

/* A thin or boxy shape passes the paper's error limit with almost any plane through its middle. A
 * true mirror also fits about as well as the best one does. */
static const double times_best = 2, negligible_error = 2e-6;

/* Votes decide between planes of a partial shape whose inlier ratios are close. */
static const double vote_power = 0.1;

typedef struct {
    e3_plane plane;
    double shortfall; /* lower is better */
    bool passes;
} verdict;

static verdict assess(const e3_surface *surface, double unit, const e3sym_options *options,
                      e3_plane plane, int votes) {
    e3_isometry mirror =
        e3_isometry_about(mat3_mirror(plane.normal), vec3_scale(plane.normal, -plane.offset));
    int probes = e3_min_int(PROBES, surface->probe_count);
    double error = 0, inliers = 0;
    for (int first = 0; first < probes; first += E3_LANDING_BATCH) {
        e3_landing landings[E3_LANDING_BATCH];
        int count = e3_min_int(E3_LANDING_BATCH, probes - first);
        e3_land_on_surface(surface, &mirror, first, count, farthest * unit, landings);
        for (int i = 0; i < count; i++) {
            error += e3_square(landings[i].distance / unit) / probes;
            inliers += landings[i].distance < inlier_distance * unit ? 1.0 / probes : 0;
        }
    }
    if (!options->partial)
        return (verdict){plane, error, error <= options->error_limit};
    double least = options->inlier_ratio > 0 ? options->inlier_ratio : default_inlier_ratio;
    return (verdict){plane, -inliers * pow(votes, vote_power), inliers >= least};
}

int e3_validate_planes(const e3_surface *surface, double unit, const e3sym_options *options,
                       e3_plane *planes, const int *votes, int count) {
    verdict verdicts[E3_MAX_CLUSTERS];
    for (int i = 0; i < count; i++) {
        verdict next = assess(surface, unit, options, planes[i], votes[i]);
        int place = i;
        for (; place > 0 && verdicts[place - 1].shortfall > next.shortfall; place--)
            verdicts[place] = verdicts[place - 1];
        verdicts[place] = next;
    }
    int kept = 0;
    for (int i = 0; i < count; i++) {
        bool rivals_best =
            options->partial ||
            verdicts[i].shortfall <= times_best * verdicts[0].shortfall + negligible_error;
        if (i == 0 || (verdicts[i].passes && rivals_best &&
                       !e3_plane_is_near_any(verdicts[i].plane, planes, kept)))
            planes[kept++] = verdicts[i].plane;
    }
    return kept;
}
