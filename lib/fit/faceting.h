/* How far a mesh lies from the smooth surface that its facets stand for.
 *
 * A facet is a flat run of triangles. One of width w, whose neighbours turn from it by the angle t,
 * is a chord that lies w t / 8 from its arc: its sag. Only gentle or uneven bends count, so a face
 * of 24 or more facets is round, and a regular prism of fewer is a prism. Most facets are never
 * asked about, so each is measured at the first question. One thread uses it at a time. */
#pragma once

#include "base/array.h"
#include "index/adjacency.h"
#include "shape/mesh.h"

/* That of 24 facets about a whole shape's diameter, which no round face exceeds. */
#define E3_MOST_SAG 0.0043

typedef struct {
    int first, count; /* in `members` */
    float sag;        /* negative until it is measured */
    int met_by;       /* the latest neighbour that has counted its bend to this one */
} e3_facet;

/* It starts as zero, with its mesh and arena. */
typedef struct {
    const e3_mesh *mesh;
    e3_arena *arena;
    bool failed; /* memory ran out, and every answer since has been that of a flat mesh */
    e3_adjacency adjacency;
    int32_t *facet_of;     /* for each triangle, its facet's number plus 1, or 0 */
    uint8_t *edges, *fans; /* what the floods have learnt, by triangle and by vertex */
    int32_t *members;
    int member_count;
    E3_ARRAY(e3_facet) facets;
    float *vertex_sags; /* plus 1e-30, so that 0 is one that is not measured */
} e3_faceting;

/* NULL if memory has run out. */
const e3_adjacency *e3_faceting_adjacency(e3_faceting *faceting);

/* The sag in the middle of a triangle, and the most about its corners: the rim of a flat cap is as
 * coarse as the round wall below it. */
double e3_sag_within(e3_faceting *faceting, int triangle);
double e3_sag_around(e3_faceting *faceting, int triangle);
