/* Rough axes of a scene. Each guess is a Cinfv group. */
#pragma once

#include "fit/partial/scene.h"

enum {
    E3_ROUND_GUESSES = 5,
    E3_VOTED_AXES = 3
};

/* A flat scene turns about z alone. */
static inline int e3_axis_direction_count(const e3_scene *scene) {
    return scene->dimensions == 2 ? 1 : scene->direction_count;
}

static inline vec3 e3_axis_direction(const e3_scene *scene, int index) {
    return scene->dimensions == 2 ? (vec3){0, 0, 1} : scene->directions[index];
}

/* The lines that the most normals meet, as all do on a surface of revolution. Returns how many. */
int e3_guess_round_axes(const e3_scene *scene, e3_group guesses[E3_ROUND_GUESSES]);

/* Along the scene's directions, the axes about which the most pairs of probes are turns of each
 * other, best first. Returns how many. */
int e3_vote_for_axes(const e3_scene *scene, e3_group guesses[E3_VOTED_AXES]);
