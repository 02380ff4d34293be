#include "detect/partial_metric.h"

#include "detect/partial.h"
#include "fit/partial/overlap.h"
#include "fit/partial/viewpoint.h"

enum {
    WITNESSES = 3
};

e3_fit e3_fit_of(const e3_evidence *evidence) {
    double odds = e3_log_odds(evidence);
    return (e3_fit){.rms = evidence->rms,
                    .largest = evidence->largest,
                    .matched = evidence->matched,
                    .need = odds > 0 ? evidence->need : 1,
                    .rank = -odds,
                    .confidence = e3_chance(odds)};
}

/* An exact angle keeps its own order, where more slack would find a lower one. */
static bool is_element(const e3_group *group, const e3_isometry *move) {
    static const double exact = 1e-6, typed = 2e-3, pose_slack = 0.02;
    e3_group part;
    return (e3_group_of_isometry(move, exact, &part) || e3_group_of_isometry(move, typed, &part)) &&
           e3_group_contains(group, &part, pose_slack);
}

static e3_fit verify(const e3_search *search, const e3_isometry *moves, int count, double effort) {
    const e3_partial *partial = search->metric_data;
    e3_fit worst = {.rank = -INFINITY};
    for (int i = 0; i < count; i++) {
        e3_evidence evidence = e3_weigh_fairly(&partial->scene, &moves[i], search->tolerance,
                                               (int)(2 * effort * E3_WEIGHED_SAMPLES));
        e3_fit fit = e3_fit_of(&evidence);
        if (fit.confidence < partial->confidence && is_element(&partial->established, &moves[i])) {
            fit.confidence = partial->confidence;
            fit.need = e3_min(evidence.need, search->tolerance);
        }
        worst = fit.rank > worst.rank ? fit : worst;
    }
    return worst;
}

static void refine(const e3_search *search, e3_group *group, double effort) {
    static const e3_look rough[] = {
        {256, 0.04F, false}, {256, 0.025F, false}, {256, 0.015F, false}};
    static const e3_look fine[] = {{256, 0.01F, true}, {512, 0.007F, true}, {1024, 0.005F, true}};
    const e3_partial *partial = search->metric_data;
    for (size_t i = 0; i < sizeof fine / sizeof *fine; i++) {
        e3_isometry moves[WITNESSES];
        int count = e3_group_witnesses(group, WITNESSES, moves);
        if (!count)
            return;
        e3_look look = effort < 1 ? rough[i] : fine[i];
        look.probes = look.probes / count / 16 * 16;
        e3_overlap_climb(&partial->scene, group, moves, count, look);
    }
}

static const e3_metric partial_metric = {refine, verify};

static e3sym_status set_camera(const e3_search *search, e3_scene *scene) {
    const double *sensor = search->task->options.sensor;
    e3_viewpoint viewpoint;
    bool found = sensor && scene->dimensions == 3;
    if (found) {
        vec3 at = e3_frame_inward(&search->cloud->frame, (vec3){sensor[0], sensor[1], sensor[2]});
        viewpoint = (e3_viewpoint){vec3_unit(vec3_scale(at, -1)), 1 / vec3_length(at), 1, true};
        found = vec3_length(at) > E3_LEAST_DISTANCE;
    } else {
        E3_TRY(e3_find_viewpoint(scene, &viewpoint, &found, search->task));
    }
    return found ? e3_camera_new(&viewpoint, scene->points, scene->patches, scene->count,
                                 &scene->camera, search->task)
                 : E3SYM_OK;
}

e3sym_status e3_partial_begin(e3_search *search, e3_partial **partial) {
    e3_task *task = search->task;
    e3_partial *made = *partial = E3_NEW(&task->scratch, e3_partial, 1);
    if (!made)
        return e3_out_of_memory(task->error);
    search->metric = &partial_metric;
    search->metric_data = made;
    E3_TRY(e3_scene_sample(&made->scene, search->cloud, E3_SCENE_SAMPLES, task));
    E3_TRY(e3_scene_index(&made->scene, task));
    E3_TRY(set_camera(search, &made->scene));
    E3_TRY(e3_task_progress(task, "propose", 0.1));
    made->wheel = (e3_wheel){.group = e3_group_trivial()};
    if (task->options.method == E3SYM_METHOD_AUTO)
        E3_TRY(e3_find_wheel(&made->scene, search->tolerance, &made->wheel, task));
    made->established = made->wheel.group;
    made->complete = false;
    made->confidence = made->wheel.confidence;
    return E3SYM_OK;
}

e3sym_status e3_partial_metric(e3_search *search) {
    e3_partial *partial;
    return e3_partial_begin(search, &partial);
}
