/* The part of space whose copies under a finite group fill it once: the points nearer to one
 * direction than to any of its images (a Dirichlet domain). Its walls pass through the centre. */
#pragma once

#include "group/group.h"
#include "shape/body.h"

enum {
    E3_MAX_WALLS = 16,
    E3_MAX_POLYGON = 3 + 2 * E3_MAX_WALLS
};

/* A point this near a wall is on it: rounding to floats moves one about a tenth as far. */
#define E3_ON_WALL 1e-6

typedef struct {
    vec3 normal; /* points inward */
    int element; /* takes the sector to its neighbour across this wall */
} e3_wall;

typedef struct {
    vec3 center, side;
    int size, wall_count;
    e3_isometry *elements; /* the identity first */
    e3_wall walls[E3_MAX_WALLS];
} e3_sector;

/* It lives in the task's scratch. Where `side` is NULL, it is the sector with the most sites. */
e3sym_status e3_sector_create(e3_sector *sector, const e3_body *body, const e3_group *group,
                              const vec3 *side, e3_task *task);

/* How far inside the wall. */
static inline double e3_wall_height(const e3_sector *sector, int wall, vec3 point) {
    return vec3_dot(sector->walls[wall].normal, vec3_sub(point, sector->center));
}

/* How far inside the sector; negative outside. */
double e3_sector_depth(const e3_sector *sector, vec3 point);

/* Moves a point exactly onto the walls that it is on. */
vec3 e3_sector_snap(const e3_sector *sector, vec3 point);

typedef struct {
    int count;
    struct {
        vec3 point;
        uint32_t tag; /* a new corner takes that of the nearer end of its edge */
        bool is_new;
    } corners[E3_MAX_POLYGON];
} e3_polygon;

/* Cuts a convex polygon down to the side of a plane that the normal points to. */
void e3_polygon_clip(e3_polygon *polygon, vec3 normal, vec3 point);
