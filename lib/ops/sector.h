/* The part of space whose copies under a finite group fill it once, the piece of a body that lies
 * in it, and the whole that the copies of such a piece make. */
#pragma once

#include "ops/builder.h"
#include "ops/chosen.h"
#include "ops/query.h"

typedef struct {
    vec3 normal; /* points inward */
    int element; /* takes the sector to its neighbour across this wall */
    bool is_mirror;
} e3_wall;

/* Its walls pass through the centre. */
typedef struct {
    vec3 center, side; /* `side` is a direction within it */
    int size, wall_count;
    e3_isometry *elements; /* the identity first */
    e3_wall walls[3];
} e3_sector;

/* A sector of a finite group, in the task's scratch: the one towards `side`, which has as many
 * numbers as the body has dimensions, or where that is NULL the most complete. */
e3sym_status e3_sector_create(e3_sector *sector, const e3_chosen *chosen, const e3_query *query,
                              const e3_group *group, const double *side, e3_task *task);

/* How far inside the wall. */
static inline double e3_wall_height(const e3_sector *sector, int wall, vec3 point) {
    return vec3_dot(sector->walls[wall].normal, vec3_sub(point, sector->center));
}

/* How far inside the sector; negative outside. */
static inline double e3_sector_depth(const e3_sector *sector, vec3 point) {
    double depth = INFINITY;
    for (int wall = 0; wall < sector->wall_count; wall++)
        depth = e3_min(depth, e3_wall_height(sector, wall, point));
    return depth;
}

/* Copies one sector of the body, with its sites moved unless `moves` is NULL, into all the
 * others, and closes the seams. Sets how many edges of the whole are open. A scan's body is
 * left without its points. */
e3sym_status e3_tile(const e3_query *query, const vec3f *moves, const e3_sector *sector,
                     e3_builder *whole, size_t *open_edges, e3_task *task);
