/* The pipeline of E3Sym (Li, Zhang, Li, Lai and Gao, ICCV 2023): each sample votes for the plane
 * between itself and the sample with the nearest feature. The votes then either propose mirrors to
 * the common search, or are clustered and validated as in the paper. */
#include "propose/e3sym/votes.h"
#include "base/select.h"
#include "fit/landing.h"
#include "propose/e3sym/samples.h"
#include "propose/e3sym/symgroup.h"
#include "propose/e3sym/top_k.h"

/* ---- Matches and votes ---- */

e3sym_status e3_match_samples(e3_matching *matching, const e3_surface *surface,
                              const e3sym_model *model, int sample_count, int k, e3_task *task) {
    const e3_samples *samples = &matching->samples;
    matching->k = k;
    E3_TRY(e3_samples_of_surface(&matching->samples, surface, sample_count, task));
    for (int encoder = 0; encoder < E3_ENCODERS; encoder++) {
        int32_t *matches = E3_NEW(&task->scratch, int32_t, (size_t)samples->count * (size_t)k);
        if (!matches)
            return e3_out_of_memory(task->error);
        matching->matches[encoder] = matches;
        e3_embedding_job job = {model ? model : e3sym_model_default(), encoder, samples,
                                .count = samples->count};
        E3_TRY(e3_embed(&job, &matching->embeddings[encoder], task));
        E3_TRY(e3_top_k(samples, &matching->embeddings[encoder], k, matches, task));
    }
    return E3SYM_OK;
}

e3sym_status e3_cast_votes(const e3_matching *matching, double reach, e3_votes *votes,
                           e3_task *task) {
    const e3_samples *samples = &matching->samples;
    int each = samples->count * matching->k;
    E3_TRY(e3_votes_new(votes, E3_ENCODERS * each + samples->count, task));
    for (int encoder = 0; encoder < E3_ENCODERS; encoder++)
        for (int i = 0; i < each; i++) {
            int match = matching->matches[encoder][i];
            if (match < 0)
                continue;
            e3_plane plane = e3_plane_between(vec3_widen(e3_sample(samples, i / matching->k)),
                                              vec3_widen(e3_sample(samples, match)));
            if (fabs(plane.offset) < reach)
                e3_votes_add(votes, plane);
        }
    return E3SYM_OK;
}

/* ---- Validation: the paper's section 3.3 ---- */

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

static verdict assess(const e3_surface *surface, double unit, e3_plane plane, int votes,
                      const e3_task *task) {
    const e3sym_options *options = &task->options;
    e3_isometry mirror =
        e3_isometry_about(mat3_mirror(plane.normal), vec3_scale(plane.normal, -plane.offset));
    e3_surface_pair pair = e3_surface_on_itself(surface);
    float distances[PROBES];
    int probes = e3_land_distances(&pair, &mirror, PROBES, farthest * unit, distances, task);
    double error = 0, inliers = 0;
    for (int i = 0; i < probes; i++) {
        error += e3_square(distances[i] / unit) / probes;
        inliers += distances[i] < inlier_distance * unit ? 1.0 / probes : 0;
    }
    if (!options->partial)
        return (verdict){plane, error, error <= options->error_limit};
    double least = options->inlier_ratio > 0 ? options->inlier_ratio : default_inlier_ratio;
    return (verdict){plane, -inliers * pow(votes, vote_power), inliers >= least};
}

/* Puts the planes in order, and keeps the best and those others that pass: by their symmetry
 * distance error or, on a partial shape, their inlier ratio. It drops a plane within 30 degrees of
 * a better one. `unit` is the paper's, in the cloud's frame. Returns how many are left. */
static int validate_planes(const e3_surface *surface, double unit, e3_plane *planes,
                           const int *supports, int count, const e3_task *task) {
    verdict verdicts[E3_MAX_CLUSTERS];
    for (int i = 0, sorted = 0; i < count; i++) {
        verdict next = assess(surface, unit, planes[i], supports[i], task);
        E3_INSERT_SORTED(verdicts, sorted, count, next, .shortfall, <);
    }
    int kept = 0;
    for (int i = 0; i < count; i++) {
        bool rivals_best =
            task->options.partial ||
            verdicts[i].shortfall <= times_best * verdicts[0].shortfall + negligible_error;
        if (i == 0 || (verdicts[i].passes && rivals_best &&
                       !e3_plane_is_near_any(verdicts[i].plane, planes, kept)))
            planes[kept++] = verdicts[i].plane;
    }
    return kept;
}

/* ---- Planes ---- */

enum {
    MOST_PROPOSALS = 12,
    FEWEST_VOTES = 3, /* for a proposal, unless it is the first */
    WEAKEST = 16      /* times fewer votes than the first */
};

/* In the paper's units. A whole shape's mirror passes through its centroid, which the samples' own
 * misses by less than `off_center`. */
static const double off_center = 0.1, through_center = 0.03;

static e3_group mirror_of(e3_plane plane) {
    return e3_group_of_mirror(plane.normal, vec3_scale(plane.normal, -plane.offset));
}

static e3_plane in_cloud(const e3_samples *samples, e3_plane plane) {
    plane.offset = plane.offset * samples->unit - vec3_dot(plane.normal, samples->center);
    return plane;
}

static e3sym_status match_samples(const e3_search *search, int sample_count, int k,
                                  e3_matching *matching) {
    return e3_match_samples(matching, search->cloud->surface, search->model, sample_count, k,
                            search->task);
}

/* A point on a mirror is its own match, and the mirror lies across one of its patch's axes. Only so
 * can a sheet thinner than the samples' spacing vote for the plane that it lies in. */
static void cast_own_planes(const e3_matching *matching, e3_votes *votes) {
    const e3_embedding *embedding = &matching->embeddings[E3_ENCODERS - 1];
    for (int i = 0; i < embedding->count; i++) {
        vec3 normal = vec3_widen(embedding->frames[i].axes[2]);
        double offset = -vec3_dot(normal, vec3_widen(e3_sample(&matching->samples, i)));
        if (fabs(offset) < through_center)
            e3_votes_add(votes, (e3_plane){normal, offset});
    }
}

static int heaviest_vote(const e3_vote_graph *graph, const uint64_t *spent) {
    int heaviest = -1;
    float weight = -1;
    for (int i = 0; i < graph->votes->count; i++)
        if (graph->weights[i] > weight && !e3_set_has(spent, i)) {
            heaviest = i;
            weight = graph->weights[i];
        }
    return heaviest;
}

/* Connected components would merge mirrors that a ring of stray votes joins, as it does around any
 * axis of rotation. So each peak of the graph's weights is proposed. */
static e3sym_status propose_peaks(const e3_vote_graph *graph, const e3_samples *samples,
                                  e3_candidates *candidates, e3_task *task) {
    e3_nearby nearby;
    E3_TRY(e3_nearby_make(&nearby, graph->votes, task));
    uint64_t *spent = E3_ZEROED(&task->scratch, uint64_t, graph->words);
    if (!spent)
        return e3_out_of_memory(task->error);
    for (int proposed = 0, fewest = 0; proposed < MOST_PROPOSALS; proposed++) {
        int peak = heaviest_vote(graph, spent);
        if (peak < 0 || graph->degrees[peak] < fewest)
            break;
        fewest = e3_max_int(fewest, e3_max_int(FEWEST_VOTES, graph->degrees[peak] / WEAKEST));
        e3_plane plane = e3_cluster_center(graph, peak, task->simd, &nearby);
        e3_candidates_add(candidates, mirror_of(in_cloud(samples, plane)));
        E3_KERNEL(task->simd, e3_find_nearby)(graph->votes, plane, 3 * graph->distance, &nearby);
        for (int word = 0; word < graph->words; word++)
            spent[word] |= nearby.set[word] | graph->neighbours[peak * graph->words + word];
    }
    return E3SYM_OK;
}

e3sym_status e3_propose_votes(const e3_search *search, e3_candidates *candidates) {
    e3_task *task = search->task;
    e3_arena mark = task->scratch;
    e3_matching matching;
    E3_TRY(match_samples(search, task->options.sample_count, 1, &matching));
    e3_votes votes;
    E3_TRY(e3_cast_votes(&matching, task->options.partial ? INFINITY : off_center, &votes, task));
    cast_own_planes(&matching, &votes);
    E3_TRY(e3_votes_sort(&votes, task));
    e3_vote_graph graph;
    E3_TRY(e3_vote_graph_make(&graph, &votes, task->options.cluster_distance, task));
    E3_TRY(propose_peaks(&graph, &matching.samples, candidates, task));
    e3_arena_rewind(&task->scratch, mark);
    return E3SYM_OK;
}

static e3sym_status clustered_planes(const e3_matching *matching, e3_plane *planes, int *supports,
                                     int *count, e3_task *task) {
    e3_votes votes;
    E3_TRY(e3_cast_votes(matching, INFINITY, &votes, task));
    e3_vote_graph graph;
    e3_clusters clusters;
    E3_TRY(e3_cluster_votes(&votes, &graph, &clusters, task));
    e3_nearby nearby;
    E3_TRY(e3_nearby_make(&nearby, &votes, task));
    for (*count = 0; *count < clusters.count; ++*count) {
        e3_plane center =
            e3_cluster_center(&graph, clusters.items[*count].vote, task->simd, &nearby);
        planes[*count] = in_cloud(&matching->samples, center);
        supports[*count] = nearby.count;
    }
    return E3SYM_OK;
}

e3sym_status e3_paper_planes(const e3_search *search, e3_findings *findings) {
    _Static_assert((int)E3_MAX_CLUSTERS <= (int)E3_MAX_FINDINGS, "each cluster may be a finding");
    e3_task *task = search->task;
    e3_arena mark = task->scratch;
    e3_matching matching;
    E3_TRY(match_samples(search, task->options.sample_count, 1, &matching));
    e3_plane planes[E3_MAX_CLUSTERS];
    int supports[E3_MAX_CLUSTERS], count;
    E3_TRY(clustered_planes(&matching, planes, supports, &count, task));
    findings->plane_count = validate_planes(search->cloud->surface, matching.samples.unit, planes,
                                            supports, count, task);
    e3_arena_rewind(&task->scratch, mark);
    for (int i = 0; i < findings->plane_count; i++) {
        e3_group mirror = mirror_of(planes[i]);
        findings->planes[i] = (e3_finding){mirror, e3_measure(search, &mirror, 1)};
    }
    return E3SYM_OK;
}

/* The encoders take turns, and a match that both name is listed once. */
static void merge_matches(const e3_matching *matching, int sample, int32_t *merged) {
    int k = matching->k, count = 0;
    for (int turn = 0; turn < E3_ENCODERS * k && count < k; turn++) {
        int encoder = E3_ENCODERS - 1 - turn % E3_ENCODERS, listed = 0;
        int32_t match = matching->matches[encoder][(size_t)sample * k + turn / E3_ENCODERS];
        while (listed < count && merged[listed] != match)
            listed++;
        if (match >= 0 && listed == count)
            merged[count++] = match;
    }
    while (count < k)
        merged[count++] = -1;
}

e3sym_status e3_match_features(const e3_search *search, int wanted, int k,
                               e3_feature_matches *matches) {
    e3_matching matching;
    E3_TRY(match_samples(search, wanted, k, &matching));
    int count = matching.samples.count;
    *matches = (e3_feature_matches){count, k, matching.samples.source,
                                    E3_NEW(&search->task->scratch, int32_t, (size_t)count * k)};
    if (!matches->matches)
        return e3_out_of_memory(search->task->error);
    for (int sample = 0; sample < count; sample++)
        merge_matches(&matching, sample, matches->matches + (size_t)sample * k);
    return E3SYM_OK;
}
