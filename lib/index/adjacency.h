/* Which triangles of a mesh meet at each vertex and across each edge. */
#pragma once

#include "base/table.h"
#include "base/task.h"
#include "base/vec3.h"

/* The first vertex at this one's place, of those that the table has been given. */
uint32_t e3_first_at_place(const e3_table *table, const vec3f *vertices, uint32_t vertex);

/* ---- By place: a file that gives each triangle its own vertices is joined up too ---- */

typedef struct {
    const vec3f *vertices;
    uint32_t *corners; /* welded: each is the first vertex at its place */
    uint32_t *starts;  /* a welded vertex v has the triangles from starts[v] up to starts[v + 1] */
    int32_t *triangles;
} e3_adjacency;

/* It borrows the vertices, and lives in `arena`. False when memory runs out. */
bool e3_adjacency_build(e3_adjacency *adjacency, const vec3f *vertices, int vertex_count,
                        const uint32_t *corners, int count, e3_arena *arena);

/* The welded vertex at a corner, counted round the triangle any number of times. */
static inline uint32_t e3_vertex_at(const e3_adjacency *adjacency, int triangle, int corner) {
    return adjacency->corners[3 * (size_t)triangle + corner % 3];
}

/* The neighbour across the edge from `corner` to the next one. */
typedef struct {
    int32_t triangle; /* -1 at a rim; of several, the one that continues the surface best */
    uint32_t apex;    /* its vertex that is not on the edge */
    double cosine;    /* of the angle by which the surface bends there */
} e3_across;

e3_across e3_across_edge(const e3_adjacency *adjacency, int triangle, int corner);

/* Whether there is none. */
bool e3_is_rim(const e3_adjacency *adjacency, int triangle, int corner);

/* ---- By number: half-edge 3 t + k runs from corner k of triangle t to the next ---- */

/* In place of a twin. */
enum {
    E3_OPEN = -1, /* on a rim. An edge with an odd number of triangles has one such half. */
    E3_IRREGULAR =
        -2 /* the edge has over two triangles, or two that are wound against each other */
};

typedef struct {
    const uint32_t *corners;
    int count;
    int32_t *firsts, *outgoing; /* those from vertex v are outgoing[firsts[v]] up to the next's */
    int32_t *twins;
    uint32_t *targets; /* the ends of the outgoing ones */
} e3_edges;

/* They live in the task's scratch, and borrow the corners. */
e3sym_status e3_edges_create(e3_edges *edges, const uint32_t *corners, int triangle_count,
                             int vertex_count, e3_task *task);

/* Round a vertex that is inside the surface each neighbour comes twice, once in each direction, so
 * both of these sums come to zero. */
typedef struct {
    uint32_t parity, balance;
} e3_one_ring;

void e3_sum_rings(e3_one_ring *rings, int vertex_count, const uint32_t *corners,
                  int triangle_count);

static inline bool e3_is_flawed(e3_one_ring ring) {
    return ring.parity | ring.balance;
}

/* The edges of only the triangles that touch a flawed vertex, which is far quicker. Those between
 * two such vertices have their true twins. `owners` gets each triangle's number in the whole. */
e3sym_status e3_edges_at_flaws(e3_edges *edges, const uint32_t *corners, int triangle_count,
                               const e3_one_ring *rings, int vertex_count, int32_t **owners,
                               e3_task *task);

static inline int e3_edge_next(int edge) {
    return edge % 3 == 2 ? edge - 2 : edge + 1;
}

static inline int e3_edge_previous(int edge) {
    return edge % 3 == 0 ? edge + 2 : edge - 1;
}

static inline uint32_t e3_edge_from(const e3_edges *edges, int edge) {
    return edges->corners[edge];
}

static inline uint32_t e3_edge_to(const e3_edges *edges, int edge) {
    return edges->corners[e3_edge_next(edge)];
}

/* Whether a half-edge is one of those that outnumber the ones against them. They bound the mesh if
 * it is wound one way, also where two rims run together. */
bool e3_edge_is_surplus(const e3_edges *edges, int edge);

/* A half-edge from one vertex to another, or -1. */
int e3_edge_between(const e3_edges *edges, uint32_t from, uint32_t to);
