/* A polygon's triangles, by ear clipping. */
#pragma once

#include "base/vec3.h"

#include <stdint.h>

typedef struct e3_ear {
    vec3 point;      /* in a polygon of at most about unit size */
    uint32_t vertex; /* one that touches itself has the same at two corners */
    int32_t link;    /* the caller's own */
    uint8_t side;    /* a diagonal between different sides of a gap is preferred */
    /* The clipper sets the rest. */
    int32_t blocker; /* among the sorted corners: the last that lay within it */
    double x, y;
    struct e3_ear *before, *after; /* NULL once it is clipped */
} e3_ear;

typedef struct {
    double x, y;
    const e3_ear *corner;
} e3_sorted_ear;

typedef struct {
    e3_ear *corners;       /* anticlockwise about the normal */
    e3_sorted_ear *sorted; /* scratch, as long */
    int count;             /* it falls as they are clipped */
    int64_t steps_left;    /* it gives up once its search has used them */
    void *context;
    bool (*is_taken)(const void *context, uint32_t a, uint32_t b); /* of a diagonal; may be NULL */
    void (*clip)(void *context, const e3_ear *ear);
} e3_polygon;

/* The plane across a normal. Its x is along no likely edge, so that sorting by it spreads corners.
 */
static inline mat3 e3_polygon_frame(vec3 normal) {
    return mat3_frame(vec3_length(normal) > 0 ? normal : (vec3){0, 0, 1}, (vec3){0.53, 0.31, 0.79});
}

/* Twice the area of three things with an x and a y, positive if they turn left. */
#define E3_TURN(a, b, c) (((b).x - (a).x) * ((c).y - (a).y) - ((b).y - (a).y) * ((c).x - (a).x))

/* Clips until two corners are left, or all diagonals are taken. Returns one that is left. */
const e3_ear *e3_clip_ears(e3_polygon *polygon, mat3 frame);
