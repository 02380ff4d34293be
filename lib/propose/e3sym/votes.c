#include "propose/e3sym/votes.h"

#include "propose/e3sym/clustering.h"
#include "propose/e3sym/election.h"
#include "propose/e3sym/validation.h"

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

static e3sym_status hold_election(const e3_search *search, int sample_count, int k,
                                  e3_election *election) {
    return e3_election_hold(election, search->cloud->surface, search->model, sample_count, k,
                            search->task);
}

/* A point on a mirror is its own match, and the mirror lies across one of its patch's axes. Only so
 * can a sheet thinner than the samples' spacing vote for the plane that it lies in. */
static void cast_own_planes(const e3_election *election, e3_ballot *ballot) {
    const e3_embedding *embedding = &election->embeddings[E3_ENCODERS - 1];
    for (int i = 0; i < embedding->count; i++) {
        vec3 normal = vec3_widen(embedding->frames[i].axes[2]);
        double offset = -vec3_dot(normal, vec3_widen(e3_sample(&election->samples, i)));
        if (fabs(offset) < through_center)
            e3_ballot_cast(ballot, (e3_plane){normal, offset});
    }
}

static int heaviest_vote(const e3_vote_graph *graph, const uint64_t *spent) {
    int heaviest = -1;
    float weight = -1;
    for (int i = 0; i < graph->ballot->count; i++)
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
    E3_TRY(e3_nearby_make(&nearby, graph->ballot, task));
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
        E3_KERNEL(task->simd, e3_find_nearby)(graph->ballot, plane, 3 * graph->distance, &nearby);
        for (int word = 0; word < graph->words; word++)
            spent[word] |= nearby.set[word] | graph->neighbours[peak * graph->words + word];
    }
    return E3SYM_OK;
}

e3sym_status e3_propose_votes(const e3_search *search, e3_candidates *candidates) {
    e3_task *task = search->task;
    e3_arena mark = task->scratch;
    e3_election election;
    E3_TRY(hold_election(search, task->options.sample_count, 1, &election));
    e3_ballot ballot;
    E3_TRY(e3_election_ballot(&election, task->options.partial ? INFINITY : off_center, &ballot,
                              task));
    cast_own_planes(&election, &ballot);
    e3_vote_graph graph;
    E3_TRY(e3_vote_graph_make(&graph, &ballot, task->options.cluster_distance, task));
    E3_TRY(propose_peaks(&graph, &election.samples, candidates, task));
    e3_arena_rewind(&task->scratch, mark);
    return E3SYM_OK;
}

static e3sym_status clustered_planes(const e3_election *election, e3_plane *planes, int *votes,
                                     int *count, e3_task *task) {
    e3_ballot ballot;
    E3_TRY(e3_election_ballot(election, INFINITY, &ballot, task));
    e3_vote_graph graph;
    e3_clusters clusters;
    E3_TRY(e3_cluster_votes(&ballot, &graph, &clusters, task));
    e3_nearby nearby;
    E3_TRY(e3_nearby_make(&nearby, &ballot, task));
    for (*count = 0; *count < clusters.count; ++*count) {
        e3_plane center =
            e3_cluster_center(&graph, clusters.items[*count].vote, task->simd, &nearby);
        planes[*count] = in_cloud(&election->samples, center);
        votes[*count] = nearby.count;
    }
    return E3SYM_OK;
}

e3sym_status e3_paper_planes(const e3_search *search, e3_findings *findings) {
    _Static_assert((int)E3_MAX_CLUSTERS <= (int)E3_MAX_FINDINGS, "each cluster may be a finding");
    e3_task *task = search->task;
    e3_arena mark = task->scratch;
    e3_election election;
    E3_TRY(hold_election(search, task->options.sample_count, 1, &election));
    e3_plane planes[E3_MAX_CLUSTERS];
    int votes[E3_MAX_CLUSTERS], count;
    E3_TRY(clustered_planes(&election, planes, votes, &count, task));
    findings->plane_count = e3_validate_planes(search->cloud->surface, election.samples.unit,
                                               &task->options, planes, votes, count);
    e3_arena_rewind(&task->scratch, mark);
    for (int i = 0; i < findings->plane_count; i++) {
        e3_group mirror = mirror_of(planes[i]);
        findings->planes[i] = (e3_finding){mirror, e3_measure(search, &mirror, 1)};
    }
    return E3SYM_OK;
}

/* The encoders take turns, and a match that both name is listed once. */
static void merge_matches(const e3_election *election, int sample, int32_t *merged) {
    int k = election->k, count = 0;
    for (int turn = 0; turn < E3_ENCODERS * k && count < k; turn++) {
        int encoder = E3_ENCODERS - 1 - turn % E3_ENCODERS, listed = 0;
        int32_t match = election->matches[encoder][(size_t)sample * k + turn / E3_ENCODERS];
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
    e3_election election;
    E3_TRY(hold_election(search, wanted, k, &election));
    int count = election.samples.count;
    *matches = (e3_feature_matches){count, k, election.samples.source,
                                    E3_NEW(&search->task->scratch, int32_t, (size_t)count * k)};
    if (!matches->matches)
        return e3_out_of_memory(search->task->error);
    for (int sample = 0; sample < count; sample++)
        merge_matches(&election, sample, matches->matches + (size_t)sample * k);
    return E3SYM_OK;
}
