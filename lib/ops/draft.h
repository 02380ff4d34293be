/* Points and triangles that an operation is making, each with where it came from. */
#pragma once

#include "e3sym.h"
#include "shape/body.h"

typedef struct {
    vec3 point;      /* in the body's frame */
    uint32_t source; /* among the shape's points */
} e3_draft_point;

typedef struct {
    uint32_t corners[3];
    uint32_t source; /* among the shape's triangles */
} e3_draft_triangle;

/* Zero is an empty draft. Once memory has run out, or the library's limits are passed, `failure`
 * stays set and nothing more is added, so a maker checks once, at the end. */
typedef struct {
    e3_draft_point *points;
    e3_draft_triangle *triangles;
    size_t point_count, triangle_count, point_room, triangle_room;
    e3sym_status failure;
} e3_draft;

/* Returns the point's index. */
uint32_t e3_draft_add_point(e3_draft *draft, vec3 point, uint32_t source);

/* It leaves out one with a corner twice. */
void e3_draft_add_triangle(e3_draft *draft, uint32_t a, uint32_t b, uint32_t c, uint32_t source);

e3sym_status e3_draft_check(const e3_draft *draft, e3sym_error *error);
void e3_draft_free(e3_draft *draft);

/* The draft alone, as the caller gets it. */
e3sym_status e3_repair_of_draft(const e3_body *body, const e3_draft *draft, e3sym_repair **repair,
                                e3_task *task);

/* The whole shape and then the draft, whose corners count from the shape's first point. `moved`
 * has a new place for each site, or is NULL. */
e3sym_status e3_repair_of_shape(const e3_body *body, const vec3 *moved, const e3_draft *added,
                                e3sym_repair **repair, e3_task *task);
