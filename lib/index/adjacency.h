/* Which triangles of a mesh meet at each vertex and across each edge. Vertices at one place count
 * as one, so a file that gives each triangle its own is joined up too. */
#pragma once

#include "base/arena.h"
#include "base/vec3.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    const vec3f *vertices;
    const uint32_t *corners;
    uint32_t *welded; /* for each vertex, the first at its place */
    uint32_t *starts; /* a welded vertex v has the triangles from starts[v] up to starts[v + 1] */
    int32_t *triangles;
} e3_adjacency;

/* It borrows the arrays, and lives in `arena`. False when memory runs out. */
bool e3_adjacency_build(e3_adjacency *adjacency, const vec3f *vertices, int vertex_count,
                        const uint32_t *corners, int count, e3_arena *arena);

/* The welded vertex at a corner, counted round the triangle any number of times. */
static inline uint32_t e3_vertex_at(const e3_adjacency *adjacency, int triangle, int corner) {
    return adjacency->welded[adjacency->corners[3 * (size_t)triangle + corner % 3]];
}

/* The neighbour across the edge from `corner` to the next one. */
typedef struct {
    int32_t triangle; /* -1 at a rim; of several, the one that continues the surface best */
    uint32_t apex;    /* its vertex that is not on the edge */
    double cosine;    /* of the angle by which the surface bends there */
} e3_across;

e3_across e3_across_edge(const e3_adjacency *adjacency, int triangle, int corner);
