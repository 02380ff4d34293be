#include "index/adjacency.h"

#include "base/array.h"
#include "base/parallel.h"
#include "base/random.h"

#include <string.h>

enum {
    MOST_SCANNED = 32,
    MOST_ON_EDGE = 15 /* of the others; a face that is listed for both sides counts twice */
};

typedef struct {
    const vec3f *vertices;
    vec3f place;
} vertex_query;

static bool is_at_place(const void *wanted, uint32_t vertex) {
    const vertex_query *query = wanted;
    vec3f a = query->vertices[vertex], b = query->place;
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

uint32_t e3_first_at_place(const e3_table *table, const vec3f *vertices, uint32_t vertex) {
    return e3_table_intern(table, e3_hash_point(vertices[vertex]), is_at_place,
                           &(vertex_query){vertices, vertices[vertex]}, vertex);
}

/* Lists each corner's number over `divisor` by its vertex, in a counting sort. `starts` is zeroed.
 * Keeping the ranks spares the second pass a wait for each of its own stores. */
static inline void list_by_vertex(const uint32_t *corners, int count, int vertex_count, int divisor,
                                  uint32_t *ranks, uint32_t *starts, int32_t *list) {
    for (int i = 0; i < count; i++)
        ranks[i] = starts[corners[i] + 1]++;
    for (int v = 0; v < vertex_count; v++)
        starts[v + 1] += starts[v];
    for (int i = 0; i < count; i++)
        list[starts[corners[i]] + ranks[i]] = i / divisor;
}

bool e3_adjacency_build(e3_adjacency *adjacency, const vec3f *vertices, int vertex_count,
                        const uint32_t *corners, int count, e3_arena *arena) {
    e3_adjacency a = {vertices, E3_NEW(arena, uint32_t, 3 * count),
                      E3_ZEROED(arena, uint32_t, vertex_count + 1),
                      E3_NEW(arena, int32_t, 3 * count)};
    e3_arena mark = *arena;
    uint32_t *welded = E3_NEW(arena, uint32_t, e3_max_int(vertex_count, 3 * count));
    e3_table table;
    if (!a.corners || !a.starts || !a.triangles || !welded ||
        !e3_table_new(&table, (size_t)vertex_count, arena))
        return false;
    for (uint32_t v = 0; v < (uint32_t)vertex_count; v++)
        welded[v] = e3_first_at_place(&table, vertices, v);
    for (int i = 0; i < 3 * count; i++)
        a.corners[i] = welded[corners[i]];
    list_by_vertex(a.corners, 3 * count, vertex_count, 3, welded, a.starts, a.triangles);
    e3_arena_rewind(arena, mark);
    *adjacency = a;
    return true;
}

/* The other triangles on an edge, and the vertex of each that is not on it. */
typedef struct {
    uint32_t from, to, own;
    int count;
    int32_t triangles[MOST_ON_EDGE + 1];
    uint32_t apexes[MOST_ON_EDGE + 1];
} wings;

static inline void find_wings(const e3_adjacency *adjacency, int triangle, int corner, wings *w) {
    const e3_adjacency a = *adjacency;
    uint32_t one = e3_vertex_at(&a, triangle, corner), two = e3_vertex_at(&a, triangle, corner + 1);
    uint32_t own = e3_vertex_at(&a, triangle, corner + 2);
    /* The hub of a fan has too many triangles to look through for each of its edges. */
    uint32_t from =
        a.starts[one + 1] - a.starts[one] > a.starts[two + 1] - a.starts[two] ? two : one;
    uint32_t to = one ^ two ^ from;
    int count = 0;
    for (uint32_t i = a.starts[from], end = a.starts[from + 1]; i < end; i++) {
        const uint32_t *c = a.corners + 3 * (size_t)(w->triangles[count] = a.triangles[i]);
        uint32_t p = c[0], q = c[1], r = c[2], apex = w->apexes[count] = p ^ q ^ r ^ one ^ two;
        count += ((p == to) | (q == to) | (r == to)) & (apex != own) & (count < MOST_ON_EDGE);
    }
    w->from = from, w->to = to, w->own = own, w->count = count;
}

bool e3_is_rim(const e3_adjacency *adjacency, int triangle, int corner) {
    wings w;
    find_wings(adjacency, triangle, corner, &w);
    return !w.count;
}

e3_across e3_across_edge(const e3_adjacency *adjacency, int triangle, int corner) {
    const vec3f *vertices = adjacency->vertices;
    wings w;
    find_wings(adjacency, triangle, corner, &w);
    vec3 start = vec3_widen(vertices[w.from]), edge = vec3_sub(vec3_widen(vertices[w.to]), start);
    vec3 normal = vec3_cross(edge, vec3_sub(vec3_widen(vertices[w.own]), start));
    e3_across best = {-1, 0, -2};
    for (int i = 0; i < w.count; i++) {
        vec3 theirs = vec3_cross(vec3_sub(vec3_widen(vertices[w.apexes[i]]), start), edge);
        double cosine = vec3_dot(normal, theirs) /
                        sqrt(vec3_dot(normal, normal) * vec3_dot(theirs, theirs) + 1e-300);
        if (cosine > best.cosine)
            best = (e3_across){w.triangles[i], w.apexes[i], cosine};
    }
    return best;
}

/* ---- Half-edges. Each finds its twin at the end that has fewer, as above. ---- */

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

/* How many half-edges go from one vertex to another, and the place of the last in the list. */
static inline int count_between(const e3_edges *edges, uint32_t from, uint32_t to, int *place) {
    int count = 0;
    for (int i = edges->firsts[from]; i < edges->firsts[from + 1]; i++) {
        count += edges->targets[i] == to;
        *place = edges->targets[i] == to ? i : *place;
    }
    return count;
}

static void find_twins(const void *context, int first, int count) {
    const e3_edges *edges = context;
    for (uint32_t from = (uint32_t)first; from < (uint32_t)(first + count); from++)
        for (int i = edges->firsts[from], place = 0; i < edges->firsts[from + 1]; i++) {
            uint32_t to = edges->targets[i];
            bool plain = from != to && valence(edges, from) + valence(edges, to) <= MOST_SCANNED &&
                         count_between(edges, from, to, &place) == 1 &&
                         count_between(edges, to, from, &place) == 1;
            edges->twins[edges->outgoing[i]] =
                plain ? edges->outgoing[place] : twin_of(edges, edges->outgoing[i]);
        }
}

e3sym_status e3_edges_create(e3_edges *edges, const uint32_t *corners, int triangle_count,
                             int vertex_count, e3_task *task) {
    int count = 3 * triangle_count;
    *edges = (e3_edges){.corners = corners,
                        .count = count,
                        .firsts = E3_ZEROED(&task->scratch, int32_t, vertex_count + 1),
                        .outgoing = E3_NEW(&task->scratch, int32_t, count),
                        .targets = E3_NEW(&task->scratch, uint32_t, count),
                        .twins = E3_NEW(&task->scratch, int32_t, count)};
    if (!edges->firsts || !edges->outgoing || !edges->targets || !edges->twins)
        return e3_out_of_memory(task->error);
    list_by_vertex(corners, count, vertex_count, 1, edges->targets, (uint32_t *)edges->firsts,
                   edges->outgoing);
    for (int i = 0; i < count; i++)
        edges->targets[i] = e3_edge_to(edges, edges->outgoing[i]);
    e3_parallel(find_twins, edges, vertex_count, 1 << 14, task->threads);
    return E3SYM_OK;
}

void e3_sum_rings(e3_one_ring *rings, int vertex_count, const uint32_t *corners,
                  int triangle_count) {
    memset(rings, 0, (size_t)vertex_count * sizeof *rings);
    for (int i = 0; i < triangle_count; i++) {
        const uint32_t c[3] = {corners[3 * i], corners[3 * i + 1], corners[3 * i + 2]};
        const uint32_t scatter = 0x9e3779b1U; /* so that different neighbours seldom cancel */
        for (int k = 0; k < 3; k++) {
            uint32_t next = scatter * c[(k + 1) % 3], previous = scatter * c[(k + 2) % 3];
            rings[c[k]].parity ^= next ^ previous;
            rings[c[k]].balance += (next ^ next >> 15) - (previous ^ previous >> 15);
        }
    }
}

e3sym_status e3_edges_at_flaws(e3_edges *edges, const uint32_t *corners, int triangle_count,
                               const e3_one_ring *rings, int vertex_count, int32_t **owners,
                               e3_task *task) {
    E3_ARRAY(int32_t) listed = {0};
    for (int i = 0; i < triangle_count; i++) {
        const uint32_t *c = corners + 3 * i;
        if ((e3_is_flawed(rings[c[0]]) || e3_is_flawed(rings[c[1]]) || e3_is_flawed(rings[c[2]])) &&
            !E3_PUSH(&listed, &task->scratch, i))
            return e3_out_of_memory(task->error);
    }
    uint32_t *own = E3_NEW(&task->scratch, uint32_t, 3 * listed.count);
    if (!own)
        return e3_out_of_memory(task->error);
    for (size_t i = 0; i < listed.count; i++)
        memcpy(own + 3 * i, corners + 3 * listed.items[i], 3 * sizeof *own);
    *owners = listed.items;
    return e3_edges_create(edges, own, (int)listed.count, listed.count ? vertex_count : 0, task);
}

int e3_edge_between(const e3_edges *edges, uint32_t from, uint32_t to) {
    for (int i = edges->firsts[from]; i < edges->firsts[from + 1]; i++)
        if (edges->targets[i] == to)
            return edges->outgoing[i];
    return -1;
}
