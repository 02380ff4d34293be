/* A counting sort lists the half-edges at each vertex, and each finds its twin at the end that has
 * fewer, so that the hub of a large fan costs nothing. */
#include "ops/edges.h"

#include "base/parallel.h"

static int valence(const e3_edges *edges, uint32_t vertex) {
    return edges->firsts[vertex + 1] - edges->firsts[vertex];
}

/* The half-edges that join the ends of one. */
typedef struct {
    int with, against, later; /* how many run each way, and how many of the first are past it */
    int opposite;
} bundle;

static inline bundle bundle_of(const e3_edges *edges, int edge) {
    uint32_t from = e3_edge_from(edges, edge), to = e3_edge_to(edges, edge);
    int reversed = valence(edges, to) < valence(edges, from);
    uint32_t hub = reversed ? to : from, other = reversed ? from : to;
    bundle found = {0};
    for (int i = edges->firsts[hub]; i < edges->firsts[hub + 1]; i++) {
        int out = edges->outgoing[i], in = e3_edge_previous(out);
        bool leaves = e3_edge_to(edges, out) == other, comes = e3_edge_from(edges, in) == other;
        bool with = reversed ? comes : leaves, against = reversed ? leaves : comes;
        found.with += with;
        found.against += against;
        found.later += with & ((reversed ? in : out) > edge);
        found.opposite = against ? reversed ? out : in : found.opposite;
    }
    return found;
}

bool e3_edge_is_surplus(const e3_edges *edges, int edge) {
    if (edges->twins[edge] >= 0)
        return false;
    bundle all = bundle_of(edges, edge);
    return all.later < all.with - all.against;
}

static int twin_of(const e3_edges *edges, int edge) {
    bundle all = bundle_of(edges, edge);
    if (all.with == 1 && all.against == 1 && all.opposite != edge)
        return all.opposite;
    return (all.with + all.against) % 2 && all.with > all.against && !all.later ? E3_OPEN
                                                                                : E3_IRREGULAR;
}

static void find_twins(const void *context, int first, int count) {
    const e3_edges *edges = context;
    for (int edge = first; edge < first + count; edge++)
        edges->twins[edge] = twin_of(edges, edge);
}

e3sym_status e3_edges_create(e3_edges *edges, const uint32_t *corners, int triangle_count,
                             int vertex_count, e3_task *task) {
    int count = 3 * triangle_count;
    *edges = (e3_edges){.corners = corners,
                        .count = count,
                        .firsts = E3_ZEROED(&task->scratch, int32_t, vertex_count + 2),
                        .outgoing = E3_NEW(&task->scratch, int32_t, count),
                        .twins = E3_NEW(&task->scratch, int32_t, count)};
    if (!edges->firsts || !edges->outgoing || !edges->twins)
        return e3_out_of_memory(task->error);
    for (int edge = 0; edge < count; edge++)
        edges->firsts[corners[edge] + 2]++;
    for (int vertex = 2; vertex < vertex_count + 2; vertex++)
        edges->firsts[vertex] += edges->firsts[vertex - 1];
    for (int edge = 0; edge < count; edge++)
        edges->outgoing[edges->firsts[corners[edge] + 1]++] = edge;
    e3_parallel(find_twins, edges, count, 1 << 15, task->threads);
    for (int edge = 0; edge < count; edge++)
        edges->open_count += edges->twins[edge] == E3_OPEN;
    return E3SYM_OK;
}

int e3_edge_between(const e3_edges *edges, uint32_t from, uint32_t to) {
    for (int i = edges->firsts[from]; i < edges->firsts[from + 1]; i++)
        if (e3_edge_to(edges, edges->outgoing[i]) == to)
            return edges->outgoing[i];
    return -1;
}
