/* Whether a scene is a piece of a surface of revolution. */
#pragma once

#include "propose/partial/profile.h"

/* Fits the most promising of some rough axes, which it may move and reorder. Where the scene is
 * nowhere near round, fit->axis is trivial. */
e3sym_status e3_fit_round(const e3_scene *scene, e3_group *guesses, int count, e3_profile_fit *fit,
                          e3_task *task);

/* Whether a sphere explains a round scene as well as its axis does. If so, sets *ball to Kh. */
bool e3_fit_ball(const e3_scene *scene, const e3_profile_fit *fit, e3_group *ball);
