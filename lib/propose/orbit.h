/* The symmetries about an axis that one point of a mesh allows. */
#pragma once

#include "base/array.h"
#include "base/task.h"
#include "group/group.h"
#include "shape/mesh.h"

typedef E3_ARRAY(e3_group) e3_groups;

/* Appends rotations, highest order first, and then the mirrors through the axis of `round`. With
 * `flips`, also what swaps the axis's ends about its centre. The point lies on `triangle`. */
e3sym_status e3_propose_by_orbit(const e3_mesh *mesh, const e3_group *round, vec3 point,
                                 int triangle, bool flips, e3_groups *found, e3_task *task);

/* Where the circle that a point sweeps about the axis crosses the mesh. */
typedef struct {
    double azimuth;       /* from the point, from 0 to 2 pi */
    bool alike, mirrored; /* the surface there is as at the point; or is its mirror image */
} e3_crossing;

typedef E3_ARRAY(e3_crossing) e3_crossings;

/* In order of azimuth, in the task's scratch. The circle is that of the point, with this normal, in
 * the frame of `round`; it need not be the mesh's own. */
e3sym_status e3_find_crossings(const e3_mesh *mesh, const e3_group *round, vec3 point, vec3 normal,
                               e3_crossings *crossings, e3_task *task);
