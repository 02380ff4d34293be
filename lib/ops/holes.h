/* What a mesh lacks: the faces of its breaks, and the patches that close its holes. */
#pragma once

#include "ops/builder.h"
#include "ops/chosen.h"
#include "ops/query.h"

enum {
    E3_WARP_SAMPLES = 512
};

/* A smooth displacement through samples of it, by inverse distances (Shepard, 1968). It bends a
 * copy to meet the rim of a hole. Zero is none. */
typedef struct {
    int count;
    float places[3][E3_WARP_SAMPLES], shifts[3][E3_WARP_SAMPLES];
} e3_warp;

void e3_warp_add(e3_warp *warp, vec3 place, vec3 shift);

/* The displacement at a point. Detail finer than `softness` is evened out. */
vec3 e3_warp_at(const e3_warp *warp, vec3 point, double softness);

typedef struct {
    e3_chosen chosen;
    e3_query query;
    int size;              /* of the list below */
    e3_isometry *elements; /* the identity first */
    const vec3 *at;        /* only the defect nearest this is wanted, unless it is NULL */
    e3_task *task;
} e3_completion;

/* Whether a piece of the copy that runs from a rim out to its own rim, `depth` away, shows only
 * that the outline of a scan wanders. Scanned faces and skulls have strips up to 6% of their size
 * deep. */
static inline bool e3_is_fringe(const e3_completion *job, double depth, double area) {
    return !job->at && depth < (area > 3 * depth * depth ? 2.5 : 1) * E3_UNEVENNESS;
}

/* Sets *removed to NULL, or to which of a solid's triangles are the faces of a break. */
e3sym_status e3_find_breaks(const e3_completion *job, bool **removed);

/* A closed mesh of several pieces may lack a whole one, as a fan lacks a blade, and have no rim. If
 * so, the empty builder gets the body and then, from *first_new on, the triangles of those. */
e3sym_status e3_add_lost_pieces(const e3_completion *job, e3_builder *mesh, size_t *first_new);

/* Adds patches to a builder that holds the body, less the faces of any breaks, and sets how many
 * edges stay open. */
e3sym_status e3_fill_holes(const e3_completion *job, e3_builder *mesh, size_t *open_edges);
