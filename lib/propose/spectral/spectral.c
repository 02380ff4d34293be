/* Spectral self-alignment as a source of candidates: the assignments of each kind of shape. */
#include "propose/spectral/spectral.h"
#include "propose/e3sym/votes.h"
#include "propose/point_guesses.h"
#include "propose/spectral/alignment.h"
#include "propose/survey.h"
#include "shape/marks.h"
#include <string.h>

/* ---- Surfaces ---- */

/* The assignments of a surface: a fixed number of samples, each with its best matches. */

enum {
    SAMPLES = 512,
    MATCHES = 3, /* the matrix grows as their square */
    OUTLINE_SAMPLES = 128,
    OUTLINE_MATCHES = E3_MAX_ASSIGNMENTS / OUTLINE_SAMPLES
};

static const double sample_sigma = 0.02; /* about half the distance between the samples */
static const double rough_slack = 0.12, fine_slack = 0.03; /* radians, for the order of a turn */

/* The encoder needs three dimensions. An outline's samples match by their distance from the
 * centroid instead. */
static e3sym_status match_by_radius(const e3_search *search, e3_feature_matches *matches) {
    const e3_surface *surface = search->cloud->surface;
    *matches = (e3_feature_matches){
        .k = OUTLINE_MATCHES,
        .samples = E3_NEW(&search->task->scratch, int32_t, OUTLINE_SAMPLES),
        .matches = E3_NEW(&search->task->scratch, int32_t, E3_MAX_ASSIGNMENTS)};
    if (!matches->samples || !matches->matches)
        return e3_out_of_memory(search->task->error);
    E3_TRY(e3_surface_spread(surface, OUTLINE_SAMPLES, matches->samples, &matches->count,
                             search->task));
    double radii[OUTLINE_SAMPLES];
    for (int i = 0; i < matches->count; i++)
        radii[i] =
            vec3_distance(vec3_widen(surface->points[matches->samples[i]]), surface->centroid);
    for (int i = 0; i < matches->count; i++) {
        bool used[OUTLINE_SAMPLES] = {false};
        used[i] = true;
        for (int m = 0; m < OUTLINE_MATCHES; m++) {
            int best = -1;
            for (int j = 0; j < matches->count; j++)
                if (!used[j] &&
                    (best < 0 || fabs(radii[j] - radii[i]) < fabs(radii[best] - radii[i])))
                    best = j;
            matches->matches[i * OUTLINE_MATCHES + m] = best;
            used[best < 0 ? i : best] = true;
        }
    }
    return E3SYM_OK;
}

static e3sym_status pose_problem(const e3_search *search, const e3_feature_matches *matches,
                                 e3_alignment_problem *problem) {
    const e3_surface *surface = search->cloud->surface;
    e3_arena *scratch = &search->task->scratch;
    ptrdiff_t n = search->cloud->info.dimensions;
    double *points = E3_NEW(scratch, double, matches->count *n);
    vec3f *normals = E3_NEW(scratch, vec3f, matches->count);
    uint32_t *sources = E3_NEW(scratch, uint32_t, matches->count);
    e3_assignment *assignments = E3_NEW(scratch, e3_assignment, matches->count * matches->k);
    if (!points || !normals || !sources || !assignments)
        return e3_out_of_memory(search->task->error);
    *problem = (e3_alignment_problem){.dimensions = (int)n,
                                      .points = points,
                                      .normals = normals,
                                      .sources = surface->sources ? sources : NULL,
                                      .assignments = assignments,
                                      .sigma = sample_sigma};
    for (int i = 0; i < matches->count; i++) {
        int sample = matches->samples[i];
        vec3_store(vec3_widen(surface->points[sample]), (int)n, points + i * n);
        normals[i] = surface->surfels[sample].normal;
        sources[i] = surface->sources ? surface->sources[sample] : 0;
        for (int m = i * matches->k; m < (i + 1) * matches->k; m++)
            if (matches->matches[m] >= 0)
                assignments[problem->count++] = (e3_assignment){i, matches->matches[m]};
    }
    return E3SYM_OK;
}

/* An alignment's angle is too rough to count a gear's teeth, so a turn about the axis of a toothed
 * shape takes its order from them. A rotoreflection of such a rough angle also offers its mirror.
 */
static void add_alignment(const e3_search *search, const e3_motion *motion,
                          e3_candidates *candidates) {
    const e3_survey *survey = search->task->options.partial ? NULL : search->metric_data;
    e3_isometry move = e3_motion_isometry(motion);
    e3_group rough, fine;
    if (!e3_group_of_isometry(&move, rough_slack, &rough))
        return;
    e3_candidates_add(candidates, rough);
    if (e3_group_of_isometry(&move, fine_slack, &fine) && fine.order != rough.order)
        e3_candidates_add(candidates, fine);
    vec3 axis = rough.frame.row[2];
    if (rough.family != E3_CN && rough.order > 2)
        e3_candidates_add(candidates, e3_group_of_mirror(axis, rough.center));
    if (!survey || !survey->teeth || rough.order == 1)
        return;
    vec3 round_axis = survey->round.frame.row[2];
    if (fabs(vec3_dot(axis, round_axis)) > cos(rough_slack))
        e3_candidates_add(candidates, e3_group_of_rotation(round_axis, survey->round.center,
                                                           survey->spectrum->fundamental));
}

/* The mirror of a thin plate moves no sample, so no assignment shows it. */
static void add_own_plane(const e3_search *search, e3_candidates *candidates) {
    const e3_surface *surface = search->cloud->surface;
    if (search->cloud->info.dimensions == 3 && surface->moments.values[2] < e3_square(sample_sigma))
        e3_candidates_add(candidates,
                          e3_group_of_mirror(surface->moments.vectors.row[2], surface->centroid));
}

e3sym_status e3_propose_spectral(const e3_search *search, e3_candidates *candidates) {
    e3_feature_matches matches;
    e3_alignment_problem problem;
    e3_alignments found;
    E3_TRY(search->cloud->info.dimensions == 2
               ? match_by_radius(search, &matches)
               : e3_match_features(search, SAMPLES, MATCHES, &matches));
    E3_TRY(pose_problem(search, &matches, &problem));
    E3_TRY(e3_self_align(&problem, &found, search->task));
    add_own_plane(search, candidates);
    for (int i = 0; i < found.count; i++)
        if (!found.alignments[i].is_false)
            add_alignment(search, &found.alignments[i].motion, candidates);
    found.problem = &problem;
    return search->publish(search, &found);
}

/* ---- Point sets ---- */

/* The assignments of a point set for spectral self-alignment: a few spread points, each with the
 * points that are most like it. */

enum {
    MOST_SOURCES = 32,
    LEAST_SOURCES = 10,
    POOL = 4096, /* the outermost points, among which sources and partners are sought */
    MOST_PARTNERS = 256,
    MOST_LOOSE_PARTNERS = 32
};

/* The partners of one source, nearest to its radius first, as long as they are within `window`.
 * The source itself is the first, so the identity is the strongest alignment. */
static int list_partners(const e3_point_set *set, int source, double window, int most,
                         e3_assignment *list) {
    int count = 0;
    for (int outer = source, inner = source + 1; count < most && inner - outer < POOL;) {
        double above = outer >= 0 ? fabs(set->radii[outer] - set->radii[source]) : INFINITY;
        double below = inner < set->count ? fabs(set->radii[source] - set->radii[inner]) : INFINITY;
        if (e3_min(above, below) > window)
            break;
        int next = above <= below ? outer-- : inner++;
        if (e3_marks_match(set->marks[source], set->marks[next]))
            list[count++] = (e3_assignment){source, next};
    }
    return count;
}

/* Each source is the point farthest from those before it, so that a few of them span the set. */
static int farthest_point(const e3_point_set *set, int last, float *gaps) {
    int best = 0;
    for (int i = 0; i < e3_min_int(set->count, POOL); i++) {
        double squared =
            e3_squared_distance(e3_point_at(set, i), e3_point_at(set, last), set->dimensions);
        gaps[i] = (float)e3_min(gaps[i], squared);
        best = gaps[i] > gaps[best] ? i : best;
    }
    return gaps[best] > 0 ? best : -1;
}

static int assign(const e3_search *search, double reach, e3_assignment *list) {
    const e3_point_set *set = search->cloud->points;
    /* A partial set's centroid says nothing, so there any point may be a partner. */
    bool partial = search->task->options.partial, loose = reach > 2 * search->cloud->tolerance;
    double window = partial ? 1 : loose ? 4 * reach : reach;
    int most = loose && !partial
                   ? MOST_LOOSE_PARTNERS
                   : e3_min_int(MOST_PARTNERS, E3_MAX_ASSIGNMENTS /
                                                   e3_max_int(LEAST_SOURCES, set->dimensions + 2));
    float gaps[POOL];
    for (int i = 0; i < POOL; i++)
        gaps[i] = INFINITY;
    int count = 0;
    for (int i = 0, source = 0;
         i < MOST_SOURCES && source >= 0 && count + most <= E3_MAX_ASSIGNMENTS; i++) {
        count += list_partners(set, source, window, most, list + count);
        source = farthest_point(set, source, gaps);
    }
    return count;
}

e3sym_status e3_guess_by_spectrum(const e3_search *search, double reach, bool publish,
                                  e3_guesses *guesses) {
    const e3_point_set *set = search->cloud->points;
    e3_assignment *list = E3_NEW(&search->task->scratch, e3_assignment, E3_MAX_ASSIGNMENTS);
    if (!list)
        return e3_out_of_memory(search->task->error);
    e3_alignment_problem problem = {.dimensions = set->dimensions,
                                    .points = set->coordinates,
                                    .sources = set->sources,
                                    .count = assign(search, reach, list),
                                    .assignments = list,
                                    .sigma = reach};
    e3_alignments found;
    E3_TRY(e3_self_align(&problem, &found, search->task));
    for (int i = 0; i < found.count; i++)
        if (!found.alignments[i].is_false)
            E3_TRY(e3_guesses_add(guesses, &found.alignments[i].motion, search->task));
    found.problem = &problem;
    return publish ? search->publish(search, &found) : E3SYM_OK;
}
