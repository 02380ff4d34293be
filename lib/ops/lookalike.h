/* The rotations of a mesh that a camera cannot tell apart. */
#pragma once

#include "group/group.h"
#include "shape/body.h"

/* A rotation counts if it changes no more than this share of a view. */
#define E3_CHANGE_LIMIT 0.2

typedef struct {
    e3_group group;  /* in the body's frame. Cinfv, Dinfh and Kh stand for their rotations. */
    double accepted; /* the share of a view that its worst rotation changes */
    double refused;  /* the least that any other changes, or 1 */
} e3_lookalikes;

/* A point has changed if it lands farther than `depth` from the mesh, in the body's frame. One that
 * lands much farther counts several times. */
e3sym_status e3_find_lookalikes(const e3_body *body, double depth, e3_lookalikes *found,
                                e3_task *task);
