/* SymGroup, Algorithm 1 of the E3Sym paper: votes closer than tau are joined, each large connected
 * component is a cluster, and its heaviest node is its plane. DBSCAN and Mean-Shift, which the
 * paper's ablation sets against it, work on the same graph. */
#include "propose/e3sym/symgroup.h"
#include "base/parallel.h"
#include "base/radix_sort.h"
#include "base/select.h"
#include <string.h>

/* ---- Votes ---- */

static const float far_offset = 1e6F;

e3sym_status e3_votes_new(e3_votes *votes, int most, e3_task *task) {
    size_t room = (size_t)e3_set_words(most) * E3_SET_BITS;
    float *numbers = E3_ZEROED(&task->scratch, float, 4 * room);
    float(*leans)[2] = e3_arena_alloc(&task->scratch, (size_t)e3_set_words(most), sizeof *leans);
    if (!numbers || !leans)
        return e3_out_of_memory(task->error);
    *votes = (e3_votes){0, numbers, numbers + room, numbers + 2 * room, numbers + 3 * room, leans};
    for (size_t i = 0; i < room; i++)
        votes->offset[i] = far_offset;
    return E3SYM_OK;
}

void e3_votes_add(e3_votes *votes, e3_plane plane) {
    int index = votes->count++;
    votes->x[index] = (float)plane.normal.x;
    votes->y[index] = (float)plane.normal.y;
    votes->z[index] = (float)plane.normal.z;
    votes->offset[index] = (float)plane.offset;
    float lean = e3_plane_lean(plane), *span = votes->leans[index / E3_SET_BITS];
    span[0] = index % E3_SET_BITS ? (float)e3_min(span[0], lean) : lean;
    span[1] = index % E3_SET_BITS ? (float)e3_max(span[1], lean) : lean;
}

e3sym_status e3_votes_sort(e3_votes *votes, e3_task *task) {
    const e3_votes unsorted = *votes;
    int count = votes->count;
    e3_keyed *order = E3_NEW(&task->scratch, e3_keyed, 2 * count);
    if (!order)
        return e3_out_of_memory(task->error);
    E3_TRY(e3_votes_new(votes, count, task));
    for (int i = 0; i < count; i++)
        order[i] = (e3_keyed){(uint32_t)(e3_plane_lean(e3_vote_at(&unsorted, i)) * UINT8_MAX), i};
    order = e3_radix_sort(order, order + count, count, 8, 1);
    for (int i = 0; i < count; i++)
        e3_votes_add(votes, e3_vote_at(&unsorted, order[i].index));
    return E3SYM_OK;
}

e3sym_status e3_nearby_make(e3_nearby *nearby, const e3_votes *votes, e3_task *task) {
    *nearby = (e3_nearby){.set = E3_NEW(&task->scratch, uint64_t, e3_set_words(votes->count))};
    return nearby->set ? E3SYM_OK : e3_out_of_memory(task->error);
}

void e3_find_nearby_reference(const e3_votes *votes, e3_plane plane, float distance,
                              e3_nearby *nearby) {
    memset(nearby->set, 0, (size_t)e3_set_words(votes->count) * sizeof *nearby->set);
    nearby->count = 0;
    nearby->weight = 0;
    for (int i = 0; i < votes->count; i++) {
        double between = e3_plane_distance(plane, e3_vote_at(votes, i));
        if (between < distance) {
            e3_set_add(nearby->set, i);
            nearby->count++;
            nearby->weight += (float)(1 - between);
        }
    }
}

e3_plane e3_votes_mean(const e3_votes *votes, e3_plane plane, float distance, e3_simd simd,
                       e3_nearby *nearby) {
    E3_KERNEL(simd, e3_find_nearby)(votes, plane, distance, nearby);
    e3_plane sum = {0};
    for (int word = 0; word < e3_set_words(votes->count); word++)
        for (uint64_t bits = nearby->set[word]; bits; bits &= bits - 1) {
            e3_plane vote = e3_vote_at(votes, e3_set_lowest(word, bits));
            double sign = copysign(1, e3_plane_dot(vote, plane));
            sum = (e3_plane){vec3_step(sum.normal, sign, vote.normal),
                             sum.offset + sign * vote.offset};
        }
    double length = vec3_length(sum.normal);
    return length > 0 ? (e3_plane){vec3_unit(sum.normal), sum.offset / length} : plane;
}

/* ---- The graph and its components ---- */

typedef struct {
    const e3_vote_graph *graph;
    e3_simd simd;
} link_job;

static void link_votes(const void *context, int first, int count) {
    const link_job *job = context;
    const e3_vote_graph *graph = job->graph;
    e3_find_nearby_fn *find_nearby = E3_KERNEL(job->simd, e3_find_nearby);
    for (ptrdiff_t i = first; i < first + count; i++) {
        e3_nearby nearby = {.set = graph->neighbours + i * graph->words};
        find_nearby(graph->votes, e3_vote_at(graph->votes, (int)i), graph->distance, &nearby);
        graph->degrees[i] = nearby.count;
        graph->weights[i] = nearby.weight - 1;
    }
}

e3sym_status e3_vote_graph_make(e3_vote_graph *graph, const e3_votes *votes, double distance,
                                e3_task *task) {
    e3_arena *arena = &task->scratch;
    int count = votes->count, words = e3_set_words(count);
    *graph = (e3_vote_graph){votes, (float)distance, .words = words};
    graph->neighbours = E3_NEW(arena, uint64_t, count * words);
    graph->degrees = E3_NEW(arena, int32_t, count);
    graph->weights = E3_NEW(arena, float, count);
    if (!graph->neighbours || !graph->degrees || !graph->weights)
        return e3_out_of_memory(task->error);
    e3_parallel(link_votes, &(link_job){graph, task->simd}, count, 128, task->threads);
    return E3SYM_OK;
}

e3_plane e3_cluster_center(const e3_vote_graph *graph, int vote, e3_simd simd, e3_nearby *nearby) {
    e3_plane plane = e3_vote_at(graph->votes, vote);
    for (int pass = 0; pass < 2; pass++)
        plane = e3_votes_mean(graph->votes, plane, 2 * graph->distance, simd, nearby);
    return plane;
}

void e3_clusters_add(e3_clusters *clusters, e3_cluster cluster) {
    E3_INSERT_SORTED(clusters->items, clusters->count, E3_MAX_CLUSTERS, cluster, .size, >);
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
    return (e3_cluster){e3_vote_at(graph->votes, heaviest), heaviest, size};
}

/* The connected components of `least_size` votes or more, and the largest one in any case. Only a
 * node of `least_degree` or more starts a component or carries it further. */
static e3sym_status find_components(const e3_vote_graph *graph, int least_degree, int least_size,
                                    e3_clusters *clusters, e3_task *task) {
    int count = graph->votes->count;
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

/* ---- The other methods ---- */

/* Mean-Shift (Comaniciu and Meer, 2002), with a flat kernel of radius tau. A cluster is the votes
 * that climb to one mode. */

enum {
    MOST_STEPS = 20
};

static const double settled = 1e-3; /* a step this small, as a share of tau, ends the climb */

static e3_plane climb(const e3_vote_graph *graph, int vote, e3_simd simd, e3_nearby *nearby) {
    e3_plane plane = e3_vote_at(graph->votes, vote);
    for (int step = 0; step < MOST_STEPS && graph->degrees[vote] > 1; step++) {
        e3_plane before = plane;
        plane = e3_votes_mean(graph->votes, plane, graph->distance, simd, nearby);
        if (e3_plane_distance(plane, before) < settled * graph->distance)
            break;
    }
    return plane;
}

static e3sym_status mean_shift(const e3_vote_graph *graph, int least_size, e3_clusters *clusters,
                               e3_task *task) {
    e3_nearby nearby;
    E3_TRY(e3_nearby_make(&nearby, graph->votes, task));
    e3_cluster *modes = E3_NEW(&task->scratch, e3_cluster, graph->votes->count);
    if (!modes)
        return e3_out_of_memory(task->error);
    int count = 0, largest = 0;
    for (int vote = 0; vote < graph->votes->count; vote++) {
        e3_plane top = climb(graph, vote, task->simd, &nearby);
        e3_cluster *mode = modes;
        while (mode < modes + count && e3_plane_distance(mode->plane, top) > graph->distance / 2)
            mode++;
        if (mode == modes + count)
            modes[count++] = (e3_cluster){top, vote, 0};
        if (graph->weights[vote] > graph->weights[mode->vote])
            mode->vote = vote;
        largest = e3_max_int(largest, ++mode->size);
    }
    clusters->count = 0;
    for (int i = 0; i < count; i++)
        if (modes[i].size >= least_size ||
            (modes[i].size == largest && !clusters->count && largest < least_size))
            e3_clusters_add(clusters, modes[i]);
    return E3SYM_OK;
}

/* The default xi, as a share of the votes: the best in the paper's sweep. */
static const double least_share = 72.0 / 1024;

e3sym_status e3_cluster_votes(const e3_votes *votes, e3_vote_graph *graph, e3_clusters *clusters,
                              e3_task *task) {
    const e3sym_options *options = &task->options;
    int least_size =
        options->cluster_size ? options->cluster_size : (int)ceil(least_share * votes->count);
    E3_TRY(e3_vote_graph_make(graph, votes, options->cluster_distance, task));
    if (options->clustering == E3SYM_CLUSTER_SYMGROUP)
        return find_components(graph, 0, least_size, clusters, task);
    if (options->clustering == E3SYM_CLUSTER_MEAN_SHIFT)
        return mean_shift(graph, least_size, clusters, task);
    /* DBSCAN (Ester, Kriegel, Sander and Xu, 1996), with xi for the neighbours of a core point. */
    int densest = 0;
    for (int i = 0; i < votes->count; i++)
        densest = e3_max_int(densest, graph->degrees[i]);
    return find_components(graph, e3_min_int(least_size, densest), 0, clusters, task);
}
