/* The half-edges of a triangle mesh. Half-edge 3 t + k runs from corner k of triangle t to the
 * next corner. */
#pragma once

#include "base/task.h"

#include <stdint.h>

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
