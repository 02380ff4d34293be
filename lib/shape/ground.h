/* The ground, floor or table that a scan's objects stand on. */
#pragma once

#include "shape/frame.h"
#include "shape/surface.h"

/* The plane up . x = level, in the cloud's frame. */
typedef struct {
    vec3 up; /* of unit length, toward what stands on it */
    double level;
    double band;   /* the ground lies within this height of the plane */
    vec3 center;   /* of its samples */
    double radius; /* about the centre */
    double share;  /* of the surface */
} e3_ground;

/* False where the surface has none. A thin table top passes for one too, so a caller that knows
 * more should treat it as a hypothesis. `up` is a unit vector in the cloud's frame, or NULL. */
bool e3_find_ground(const e3_surface *surface, const vec3 *up, e3_ground *ground);

/* It serves any point of the cloud's frame: a sample, a vertex or the middle of a triangle. */
static inline bool e3_is_on_ground(const e3_ground *ground, vec3 point) {
    return vec3_dot(ground->up, point) - ground->level < ground->band;
}

/* The samples above the ground, with no probes and no tree, in a `frame` of their own that is not
 * turned. They live in the task's scratch. */
e3sym_status e3_lift_off_ground(const e3_surface *all, const e3_ground *ground,
                                const e3_surface **above, e3_frame *frame, e3_task *task);
