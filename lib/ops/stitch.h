/* Closing the rims of a mesh: joining those that face each other, and filling what is left. */
#pragma once

#include "base/table.h"
#include "ops/builder.h"

/* An edge that a new triangle is to have. It runs against the open half-edge beside it. */
typedef struct {
    uint32_t from, to;
    int32_t triangle; /* the builder's one beside it */
    int32_t next, previous;
    int32_t loop;  /* the first link of the loop that it was traced in; -1 if that does not close */
    int32_t avoid; /* a triangle whose link should not come next, or -1 */
    uint8_t side;  /* 0 or 1: links of different sides are joined */
    bool open;     /* it belongs to a true border, which is neither joined nor filled */
    bool joined, done;
} e3_link;

typedef struct {
    e3_builder *builder;
    E3_ARRAY(e3_link) links;
    /* The edges that join two vertices of the rims already. A second one would have four faces. */
    E3_ARRAY(uint64_t) taken;
    e3_table table; /* of those, once the links are traced */
} e3_rims;

/* A failure goes to the builder. */
void e3_rims_add(e3_rims *rims, e3_link link);

/* Chains the links into loops. */
e3sym_status e3_rims_trace(e3_rims *rims);

/* The rims of all that the builder holds, traced. With `surplus`, two triangles that are wound
 * against each other count as two rims. */
e3sym_status e3_rims_create(e3_rims *rims, e3_builder *builder, bool surplus);

/* Puts rungs between the two sides wherever they run against each other, at most `reach`
 * apart. That cuts the gap between them into small loops. */
e3sym_status e3_rims_join(e3_rims *rims, double reach);

/* The area vector of the loop that a link is in: along the normal, and twice as long as the area.
 */
vec3 e3_loop_area_vector(const e3_rims *rims, int link);

/* Triangulates the loop that a link is in, and marks its links as done. */
e3sym_status e3_fill_loop(e3_rims *rims, int link);

/* The same, by a fan about a new vertex in its middle. A failure goes to the builder. */
void e3_fan_loop(const e3_rims *rims, int link);

/* Triangulates the region that the loops bound in a plane, holes and all, to face `normal`. */
e3sym_status e3_fill_plane(e3_rims *rims, vec3 normal);
