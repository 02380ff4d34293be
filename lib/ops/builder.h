/* The mesh builder: the points and triangles that an operation is making, each with where it came
 * from, and the e3sym_repair that they become. */
#pragma once

#include "base/array.h"
#include "e3sym.h"
#include "group/group.h"
#include "shape/body.h"

typedef struct {
    vec3 point;      /* in the body's frame */
    uint32_t source; /* among the shape's points */
    uint16_t copy;   /* the group's element that took it here */
} e3_vertex;

typedef struct {
    uint32_t of[3];
} e3_corners;

typedef struct {
    uint32_t source;     /* among the shape's triangles */
    float weights[3][3]; /* of each corner, in that triangle */
} e3_origin;

static inline e3_origin e3_whole_triangle(uint32_t source) {
    return (e3_origin){source, {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
}

/* It grows in the task's scratch, which must not be rewound past it. Once memory has run out, or a
 * limit is passed, `failure` stays set and nothing more is added, so a maker checks once. */
typedef struct {
    e3_task *task;
    E3_ARRAY(e3_vertex) vertices;
    E3_ARRAY(e3_corners) triangles;
    E3_ARRAY(e3_origin) origins; /* of the triangles */
    size_t
        repeated; /* so many of the first vertices stand for their copies under the whole group */
    e3sym_status failure;
} e3_builder;

/* Makes room for so many more. False after a failure. */
bool e3_builder_reserve(e3_builder *builder, size_t vertices, size_t triangles);

/* Returns its index. */
uint32_t e3_add_vertex(e3_builder *builder, e3_vertex vertex);

/* It leaves out one that has a corner twice. */
void e3_add_triangle(e3_builder *builder, e3_corners corners, e3_origin origin, bool reversed);

e3sym_status e3_builder_check(const e3_builder *builder);

static inline vec3 e3_builder_point(const e3_builder *builder, uint32_t vertex) {
    return builder->vertices.items[vertex].point;
}

/* Along the normal, and twice as long as the area. */
static inline vec3 e3_builder_area_vector(const e3_builder *builder, size_t triangle) {
    const uint32_t *c = builder->triangles.items[triangle].of;
    vec3 first = e3_builder_point(builder, c[0]);
    return vec3_cross(vec3_sub(e3_builder_point(builder, c[1]), first),
                      vec3_sub(e3_builder_point(builder, c[2]), first));
}

static inline e3_vertex e3_vertex_of_site(const e3_body *body, const vec3f *moves, size_t site) {
    vec3 own = e3_body_exact(body, site);
    return (e3_vertex){moves ? vec3_add(own, vec3_widen(moves[site])) : own, body->sources[site],
                       0};
}

/* A builder with the body's sites, moved unless `moves` is NULL, and its triangles. */
e3sym_status e3_builder_of_body(e3_builder *builder, const e3_body *body, const vec3f *moves,
                                e3_task *task);

/* A body to query, in the frame of `like`. It has no sources, and borrows the triangles. */
e3sym_status e3_body_of_builder(e3_body *body, const e3_builder *builder, const e3_body *like);

/* Drops the vertices of a mesh that no triangle uses. */
e3sym_status e3_builder_compact(e3_builder *builder);

/* The same for either direction. */
static inline uint64_t e3_edge_key(uint32_t a, uint32_t b) {
    return a < b ? (uint64_t)a << 32 | b : (uint64_t)b << 32 | a;
}

/* Splits each edge that `where` gives a share between 0 and 1 for, at that share of the way from
 * its lower vertex to its higher. The new vertices come last. */
typedef double e3_split_fn(const void *context, const e3_builder *builder, uint32_t lower,
                           uint32_t higher);
e3sym_status e3_builder_split(e3_builder *builder, e3_split_fn *where, const void *context);

/* What a repair is made of. */
typedef struct {
    const e3_body *body;
    const e3_group *group;
    const e3_isometry *step; /* the one element that is not the identity, if there is no group */
    const e3_builder *built; /* may be NULL if the input is kept */

    /* The input comes first. Its points stand for the first body->count vertices of a mesh. */
    bool keeps_input;
    const vec3 *places;    /* then a new place for each site, or NULL */
    const bool *removed;   /* and which of the body's triangles are gone, or NULL */
    size_t first_triangle; /* of `built`: those before it are the input's */
    const int32_t *rows;   /* for each added vertex, the input's point that it replaces, or -1 */

    size_t added_triangles, open_edges;
    double largest_move; /* in the body's frame */
    vec3 side;
} e3_outcome;

e3sym_status e3_repair_create(const e3_outcome *outcome, e3sym_repair **repair, e3_task *task);
