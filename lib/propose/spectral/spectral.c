/* The assignments of a surface: a fixed number of samples, each with its best matches. */
#include "propose/spectral/spectral.h"

#include "propose/e3sym/votes.h"
#include "propose/spectral/alignment.h"
#include "propose/survey.h"

enum {
    SAMPLES = 512,
    MATCHES = E3_MAX_ASSIGNMENTS / SAMPLES,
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
