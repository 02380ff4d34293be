/* Fitting and judging a rotation of a fragment.
 *
 * A fragment may cover too small an arc for most of a group's turns to overlap it at all. So these
 * use short turns, and try each both ways. The group is Cn or Cinfv. */
#pragma once

#include "fit/partial/scene.h"

/* A few cheap steps of ICP from a rough pose. Returns the overlap before the last. */
float e3_climb_turns_roughly(const e3_scene *scene, e3_group *group);

void e3_climb_turns(const e3_scene *scene, e3_group *group);

/* Shares of the samples, each by the better of its two images. */
typedef struct {
    float match;  /* land on the surface */
    float turned; /* do so with another normal; a flat sheet has none */
    float adrift; /* land far from it, and face the way that they move, as a handle does */
} e3_repeats;

e3_repeats e3_count_repeats(const e3_scene *scene, const e3_group *group, int samples);

/* Of the samples that could show a turn to be wrong, the share that bear it out. */
static inline float e3_repeating_share(e3_repeats repeats) {
    return repeats.turned / (1.03F - repeats.match + repeats.turned);
}
