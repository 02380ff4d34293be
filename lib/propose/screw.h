/* The axis and the advance of a thread, a worm or a spring, from at most E3_MAX_PROBES samples. */
#pragma once

#include "shape/surface.h"

/* False if under a third of the samples slide along any helix. */
bool e3_find_screw_axis(const e3_surfel *samples, int count, vec3 *direction, vec3 *point);

typedef struct {
    double advance; /* in one turn; negative for a left hand, and 0 where no wave stands out */
    int starts;
    double length; /* of the samples along the axis */
} e3_thread;

/* False if memory runs out. */
bool e3_find_thread(const e3_surfel *samples, int count, vec3 direction, vec3 point,
                    e3_thread *thread, e3_arena *arena);
