#include "propose/e3sym/vote_graph.h"

e3sym_status e3_vote_graph_make(e3_vote_graph *graph, const e3_ballot *ballot, double distance,
                                e3_task *task) {
    e3_arena *arena = &task->scratch;
    int count = ballot->count, words = e3_set_words(count);
    *graph = (e3_vote_graph){ballot, (float)distance, .words = words};
    graph->neighbours = E3_NEW(arena, uint64_t, count * words);
    graph->degrees = E3_NEW(arena, int32_t, count);
    graph->weights = E3_NEW(arena, float, count);
    if (!graph->neighbours || !graph->degrees || !graph->weights)
        return e3_out_of_memory(task->error);
    e3_find_nearby_fn *find_nearby = E3_KERNEL(task->simd, e3_find_nearby);
#pragma omp parallel for num_threads(task->threads)
    for (int i = 0; i < count; i++) {
        e3_nearby nearby = {.set = graph->neighbours + i * words};
        find_nearby(ballot, e3_ballot_vote(ballot, i), graph->distance, &nearby);
        graph->degrees[i] = nearby.count;
        graph->weights[i] = nearby.weight - 1;
    }
    return E3SYM_OK;
}

e3_plane e3_cluster_center(const e3_vote_graph *graph, int vote, e3_simd simd, e3_nearby *nearby) {
    e3_plane plane = e3_ballot_vote(graph->ballot, vote);
    for (int pass = 0; pass < 2; pass++)
        plane = e3_ballot_mean(graph->ballot, plane, 2 * graph->distance, simd, nearby);
    return plane;
}

void e3_clusters_add(e3_clusters *clusters, e3_cluster cluster) {
    int place = clusters->count;
    for (; place > 0 && clusters->items[place - 1].size < cluster.size; place--)
        if (place < E3_MAX_CLUSTERS)
            clusters->items[place] = clusters->items[place - 1];
    if (place < E3_MAX_CLUSTERS)
        clusters->items[place] = cluster;
    clusters->count = e3_min_int(clusters->count + 1, E3_MAX_CLUSTERS);
}

/* Breadth-first search. */
static e3_cluster component_of(const e3_vote_graph *graph, int seed, int least_degree,
                               uint64_t *seen, int32_t *queue) {
    int size = 0, heaviest = seed;
    queue[size++] = seed;
    e3_set_add(seen, seed);
    for (int head = 0; head < size; head++) {
        int node = queue[head];
        heaviest = graph->weights[node] > graph->weights[heaviest] ? node : heaviest;
        if (graph->degrees[node] < e3_max_int(least_degree, 2))
            continue;
        const uint64_t *neighbours = graph->neighbours + node * graph->words;
        for (int word = 0; word < graph->words; word++) {
            for (uint64_t fresh = neighbours[word] & ~seen[word]; fresh; fresh &= fresh - 1)
                queue[size++] = e3_set_lowest(word, fresh);
            seen[word] |= neighbours[word];
        }
    }
    return (e3_cluster){e3_ballot_vote(graph->ballot, heaviest), heaviest, size};
}

e3sym_status e3_vote_components(const e3_vote_graph *graph, int least_degree, int least_size,
                                e3_clusters *clusters, e3_task *task) {
    int count = graph->ballot->count;
    uint64_t *seen = E3_ZEROED(&task->scratch, uint64_t, graph->words);
    int32_t *queue = E3_NEW(&task->scratch, int32_t, count);
    if (!seen || !queue)
        return e3_out_of_memory(task->error);
    clusters->count = 0;
    e3_cluster largest = {0};
    for (int seed = 0; seed < count; seed++) {
        if (e3_set_has(seen, seed) || graph->degrees[seed] < least_degree)
            continue;
        e3_cluster cluster = component_of(graph, seed, least_degree, seen, queue);
        largest = cluster.size > largest.size ? cluster : largest;
        if (cluster.size >= least_size)
            e3_clusters_add(clusters, cluster);
    }
    if (!clusters->count && largest.size)
        e3_clusters_add(clusters, largest);
    return E3SYM_OK;
}
