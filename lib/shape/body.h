/* The caller's shape at full resolution, as the operations see it.
 *
 * A site is a point that takes part. Positions are in the body's frame, where the bounding box is
 * centred and has a diagonal of 1. */
#pragma once

#include "base/task.h"
#include "shape/shape.h"

enum {
    E3_LONG_BLOCK = 1 << 14 /* of a parallel loop that does little for each site */
};

typedef enum {
    E3_BODY_MESH,
    E3_BODY_SCAN,
    E3_BODY_DISCRETE
} e3_body_kind;

typedef struct {
    e3sym_shape shape; /* from e3_shape_read */
    e3_body_kind kind;
    vec3 center; /* input = center + size * own */
    double size;
    bool welded;

    int count;
    vec3f *points;
    uint32_t *sources; /* the shape's first point at each site */
    int32_t *site_of;  /* for each of the shape's points, or -1 */

    int triangle_count;
    uint32_t (*triangles)[3]; /* of sites; the shape's own if they are the same, so never written */
    uint32_t (*renumbered)[3]; /* room for them otherwise */
    uint32_t *triangle_sources;
} e3_body;

/* It lives in the task's scratch. A result, which may be NULL, settles whether points are discrete.
 */
e3sym_status e3_body_create(e3_body *body, const e3sym_shape *shape, const e3sym_result *result,
                            e3_task *task);

/* Makes one site of equal points with equal labels, as along a texture's seam. */
e3sym_status e3_body_weld(e3_body *body, e3_task *task);

/* Items of `size` bytes, or NULL where `from` is. *failed says if memory ran out. */
void *e3_gather(const void *from, size_t size, const uint32_t *sources, size_t count,
                e3_arena *arena, bool *failed);

/* Gives a new shape the labels, weights and colours of its points' sources. */
bool e3_gather_attributes(const e3sym_shape *from, const uint32_t *sources, e3sym_shape *to,
                          e3_arena *arena);

static inline vec3 e3_body_inward(const e3_body *body, vec3 input) {
    return vec3_scale(vec3_sub(input, body->center), 1 / body->size);
}

static inline vec3 e3_body_outward(const e3_body *body, vec3 own) {
    return vec3_step(body->center, body->size, own);
}

/* With all the precision of the input. */
static inline vec3 e3_body_exact(const e3_body *body, size_t site) {
    return e3_body_inward(body, e3_shape_point(&body->shape, body->sources[site]));
}

/* Asks for one of the shape's points, which a scan's sites come to in no order. */
__attribute__((always_inline)) static inline void e3_body_prefetch(const e3_body *body,
                                                                   size_t point) {
    __builtin_prefetch((const char *)body->shape.points + point * body->shape.point_stride);
}

static inline vec3 e3_body_corner(const e3_body *body, int triangle, int corner) {
    return vec3_widen(body->points[body->triangles[triangle][corner]]);
}

static inline vec3 e3_body_middle(const e3_body *body, int triangle) {
    vec3 two = vec3_add(e3_body_corner(body, triangle, 0), e3_body_corner(body, triangle, 1));
    return vec3_scale(vec3_add(two, e3_body_corner(body, triangle, 2)), 1.0 / 3);
}

/* Along the normal, and twice as long as the area. */
static inline vec3 e3_body_area_vector(const e3_body *body, int triangle) {
    vec3 first = e3_body_corner(body, triangle, 0);
    return vec3_cross(vec3_sub(e3_body_corner(body, triangle, 1), first),
                      vec3_sub(e3_body_corner(body, triangle, 2), first));
}

/* Edge 3 t + k runs from corner k of triangle t to the next. */
static inline vec3 e3_body_edge(const e3_body *body, int edge) {
    return vec3_sub(e3_body_corner(body, edge / 3, (edge + 1) % 3),
                    e3_body_corner(body, edge / 3, edge % 3));
}
