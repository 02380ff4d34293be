/* Counting the teeth of a wheel from a piece of its rim.
 *
 * In each thin slice across the axis, the rim's radius is a wave in the angle. Its strongest
 * harmonic is the number of teeth, however short the arc, once the centre is known. */
#pragma once

#include "fit/partial/scene.h"

typedef struct {
    int teeth;     /* 0 where the rim is smooth or irregular */
    bool straight; /* the teeth are in line from slice to slice, so they may have mirrors */
    vec3 spoke;    /* from the axis toward a tooth or a gap, in the middle of the arc */
} e3_rim;

e3sym_status e3_read_rim(const e3_scene *scene, const e3_group *axis, e3_rim *rim, e3_task *task);
