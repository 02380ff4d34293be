/* The surface query of the operations: a point's counterpart on a body's surface, or that it has
 * none because it lies past a rim. */
#pragma once

#include "base/parallel.h"
#include "index/kdtree_packets.h"
#include "index/triangle_tree.h"
#include "shape/body.h"

/* Points this close are one: rounding to floats moves a point about a tenth as far. */
#define E3_ROUNDING 1e-6

/* The two sides of a natural shape differ by up to this: healthy skulls and hips, by 1% RMS. */
#define E3_UNEVENNESS 0.03F

/* A mesh whose rims are shorter than this, in all, is a solid with a few flaws. */
#define E3_PINHOLES 0.1

/* In units of a scan's reach. Chance leaves almost no gap as wide as this. */
#define E3_WIDEST_CHANCE_GAP 1.7

/* It lives in the task's scratch. */
typedef struct {
    const e3_body *body;
    double tolerance; /* a point that is farther than this from the surface is off it */

    /* Of a mesh. */
    e3_triangle_tree *triangles;
    double area;
    float *edge_bounds;    /* no edge in each block of triangles is longer */
    float winding;         /* -1 if it is inside out, and otherwise 1 */
    bool sided;            /* whether its triangles agree on which side is out */
    e3_triangle_tree *rim; /* of its open edges, or NULL if it is closed */
    int32_t *rim_edges;    /* their half-edges */
    int rim_count;
    double rim_length;

    int32_t *order; /* of a large mesh's sites, by place; or NULL */

    /* Of points. */
    e3_kdtree points;
    float leaf_width;
    float *reaches; /* of a scan: how far a site's neighbours are */
    int shift;      /* 2^shift consecutive sites share a normal and a reach */

    vec3f *normals; /* of unit length or zero; NULL for a discrete set */
} e3_query;

/* It welds a mesh that has open edges, and puts a scan's sites in an order that follows space. */
e3sym_status e3_query_create(e3_query *query, e3_body *body, double tolerance, e3_task *task);

/* All that a mesh's query knows of it, without the tree that landing needs. */
e3sym_status e3_query_survey(e3_query *query, e3_body *body, double tolerance, e3_task *task);

/* Only the tree of the sites, for a query that has its body. A scan's take the tree's order. */
e3sym_status e3_query_index_points(e3_query *query, e3_task *task);

/* Frees that tree, which is nearly as large as a repair. Nothing can land on points afterwards. */
void e3_query_release_points(const e3_query *query, e3_task *task);

/* For up to E3_BLOCK_SIZE points. */
static inline void e3_query_nearest_sites(const e3_query *query, const vec3f *points, int count,
                                          float cap, e3_neighbour *found) {
    E3_KERNEL(query->points.simd, e3_kd_packets)
    (&query->points, query->leaf_width, points, count, cap, found);
}

/* Turns a scan's normals outward. Until then each has either sign. */
e3sym_status e3_query_orient(e3_query *query, e3_task *task);

/* Landings are twice as fast when each is near the one before. */
static inline int e3_query_site(const e3_query *query, int place) {
    return query->order ? query->order[place] : place;
}

static inline vec3 e3_query_normal(const e3_query *query, int site) {
    return query->normals ? vec3_widen(query->normals[site >> query->shift]) : (vec3){0, 0, 0};
}

static inline double e3_query_reach(const e3_query *query, int site) {
    return query->reaches ? query->reaches[site >> query->shift] : 0;
}

/* A batch of points, each with the normal that its counterpart should have, or zero for any. */
typedef struct {
    int count;
    vec3f points[E3_BLOCK_SIZE], normals[E3_BLOCK_SIZE];
    int32_t owners[E3_BLOCK_SIZE]; /* the site or triangle that each stands for */
} e3_batch;

static inline void e3_batch_add(e3_batch *batch, vec3 point, vec3 normal, int owner) {
    batch->points[batch->count] = vec3_narrow(point);
    batch->normals[batch->count] = vec3_narrow(normal);
    batch->owners[batch->count++] = owner;
}

/* Up to E3_BLOCK_SIZE sites from the query's order. */
void e3_batch_of_sites(e3_batch *batch, const e3_query *query, int first, int count);
void e3_batch_move(const e3_batch *batch, const e3_isometry *move, e3_batch *moved);

/* Points spread over the insides of the triangles from `triangle` up to `end`, but for those with
 * no edge as long as `least_edge`. */
typedef struct {
    const e3_query *query;
    double least_edge;
    int skip; /* so many triangles are passed over after each */
    int triangle, end, row, column;
} e3_interiors;

double e3_interior_spacing(const e3_query *query);

/* False once there are no more. */
bool e3_next_interiors(e3_interiors *walk, e3_batch *batch);

typedef enum {
    E3_ANY_SIDE,    /* the nearest point */
    E3_NOT_OPPOSED, /* unless that faces the other way, as across a thin wall */
    E3_SAME_SIDE    /* the nearest that faces the same way, to within 60 degrees */
} e3_sidedness;

typedef struct {
    vec3 offset;     /* from the surface to the point. A scan's site stands for a small disc. */
    vec3 normal;     /* of the surface, as it is wound: of unit length, or zero */
    double distance; /* the offset's length */
    int index;       /* the triangle or site; -1 if none is within the cap, and the rest is unset */
    bool facing;     /* false if it is only the nearest, as none nearby faces the right way */
    bool unknown;    /* the point lies past a rim */
} e3_contact;

void e3_query_land(const e3_query *query, const e3_batch *batch, e3_sidedness side, float cap,
                   e3_contact *contacts);

e3_contact e3_query_land_one(const e3_query *query, vec3 point, vec3 normal, e3_sidedness side,
                             float cap);

/* The images of the middles of E3_BLOCK_SIZE triangles, from all over the mesh. */
void e3_query_land_sample(const e3_query *query, const e3_isometry *move, float cap,
                          e3_contact *contacts);

/* Positive outside. */
static inline double e3_contact_height(const e3_query *query, const e3_contact *contact) {
    return copysign(contact->distance,
                    query->winding * vec3_dot(contact->offset, contact->normal) + 0.0);
}

/* Raises *farthest to the largest distance from one surface, moved unless that is NULL, to the
 * other. */
e3sym_status e3_query_farthest(const e3_query *from, const e3_isometry *move, const e3_query *to,
                               double *farthest, e3_task *task);
