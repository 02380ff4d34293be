/* The funnel from about a thousand rough mirrors to the few that deserve a close look. */
#pragma once

#include "propose/partial/guesses.h"

enum {
    E3_FINALISTS = 10
};

/* `given` holds the candidates to start from, or is NULL for the scene's own. Without `refine`, no
 * plane moves. */
e3sym_status e3_find_mirrors(const e3_scene *scene, const e3_candidates *given, bool refine,
                             e3_group finalists[E3_FINALISTS], int *count, e3_task *task);
