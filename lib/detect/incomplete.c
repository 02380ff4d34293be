/* A shape looks incomplete when it is one layer that could be seen from one place, or when a sure
 * mirror would fill a large gap in it. */
#include "detect/partial.h"
#include "fit/partial/evidence.h"
#include "fit/partial/viewpoint.h"
#include "propose/partial/mirrors.h"

enum {
    SAMPLES = 4096,
    WEIGHED_MIRRORS = 4
};

static const double least_odds = 1;
static const float least_gap = 0.05F;

static e3sym_status find_gap(e3_scene *scene, double tolerance, bool *found, e3_task *task) {
    e3_group mirrors[E3_FINALISTS];
    int count;
    E3_TRY(e3_scene_index(scene, task));
    E3_TRY(e3_find_mirrors(scene, NULL, true, mirrors, &count, task));
    for (int i = 0; i < e3_min_int(count, WEIGHED_MIRRORS) && !*found; i++) {
        e3_isometry move = e3_group_element(&mirrors[i], 1);
        e3_evidence evidence = e3_weigh(scene, &move, tolerance, E3_WEIGHED_SAMPLES / 2);
        *found = e3_log_odds(&evidence) > least_odds && evidence.terms[E3_UNSEEN] > least_gap;
    }
    return E3SYM_OK;
}

e3sym_status e3_looks_incomplete(const e3_search *search, bool *incomplete) {
    e3_task *task = search->task;
    e3_arena mark = task->scratch;
    e3_scene scene;
    e3_viewpoint viewpoint;
    E3_TRY(e3_scene_sample(&scene, search->cloud, SAMPLES, task));
    E3_TRY(e3_find_viewpoint(&scene, &viewpoint, incomplete, task));
    *incomplete = *incomplete && !e3_is_flat(&scene);
    if (!*incomplete)
        E3_TRY(find_gap(&scene, search->tolerance, incomplete, task));
    e3_arena_rewind(&task->scratch, mark);
    return E3SYM_OK;
}
