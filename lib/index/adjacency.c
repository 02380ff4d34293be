#include "index/adjacency.h"

#include "base/random.h"
#include "base/table.h"

typedef struct {
    const vec3f *vertices;
    vec3f place;
} vertex_query;

static bool is_at_place(const void *wanted, uint32_t vertex) {
    const vertex_query *query = wanted;
    vec3f a = query->vertices[vertex], b = query->place;
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

bool e3_adjacency_build(e3_adjacency *adjacency, const vec3f *vertices, int vertex_count,
                        const uint32_t *corners, int count, e3_arena *arena) {
    size_t corner_count = 3 * (size_t)count;
    uint32_t *welded = E3_NEW(arena, uint32_t, vertex_count);
    uint32_t *starts = E3_ZEROED(arena, uint32_t, (size_t)vertex_count + 2);
    int32_t *triangles = E3_NEW(arena, int32_t, corner_count);
    e3_arena mark = *arena;
    e3_table table;
    if (!welded || !starts || !triangles || !e3_table_new(&table, (size_t)vertex_count, arena))
        return false;
    for (uint32_t v = 0; v < (uint32_t)vertex_count; v++)
        welded[v] = e3_table_intern(&table, e3_hash_point(vertices[v]), is_at_place,
                                    &(vertex_query){vertices, vertices[v]}, v);
    e3_arena_rewind(arena, mark);

    /* A counting sort, whose places move up by one as it fills them. */
    for (size_t i = 0; i < corner_count; i++)
        starts[welded[corners[i]] + 2]++;
    for (int v = 0; v < vertex_count; v++)
        starts[v + 2] += starts[v + 1];
    for (size_t i = 0; i < corner_count; i++)
        triangles[starts[welded[corners[i]] + 1]++] = (int32_t)(i / 3);
    *adjacency = (e3_adjacency){vertices, corners, welded, starts, triangles};
    return true;
}

e3_across e3_across_edge(const e3_adjacency *adjacency, int triangle, int corner) {
    const e3_adjacency a = *adjacency;
    uint32_t from = e3_vertex_at(&a, triangle, corner), to = e3_vertex_at(&a, triangle, corner + 1);
    uint32_t own = e3_vertex_at(&a, triangle, corner + 2);
    /* The hub of a fan has too many triangles to look through for each of its edges. */
    if (a.starts[from + 1] - a.starts[from] > a.starts[to + 1] - a.starts[to]) {
        uint32_t hub = from;
        from = to;
        to = hub;
    }
    vec3 start = vec3_widen(a.vertices[from]), edge = vec3_sub(vec3_widen(a.vertices[to]), start);
    vec3 normal = vec3_cross(edge, vec3_sub(vec3_widen(a.vertices[own]), start));
    e3_across best = {-1, 0, -2};
    for (uint32_t i = a.starts[from]; i < a.starts[from + 1]; i++) {
        int other = a.triangles[i];
        uint32_t p = e3_vertex_at(&a, other, 0), q = e3_vertex_at(&a, other, 1),
                 r = e3_vertex_at(&a, other, 2);
        uint32_t apex = p ^ q ^ r ^ from ^ to;
        if ((p != to && q != to && r != to) || apex == own)
            continue;
        vec3 theirs = vec3_cross(vec3_sub(vec3_widen(a.vertices[apex]), start), edge);
        double cosine = vec3_dot(normal, theirs) /
                        sqrt(vec3_dot(normal, normal) * vec3_dot(theirs, theirs) + 1e-300);
        if (cosine > best.cosine)
            best = (e3_across){other, apex, cosine};
    }
    return best;
}
