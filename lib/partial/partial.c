#include "partial/partial.h"

#include "partial/evidence.h"
#include "partial/mirrors.h"
#include "partial/overlap.h"
#include "partial/viewpoint.h"
#include "result/report.h"

static e3_fit fit_of(const e3_evidence *evidence) {
    double odds = e3_log_odds(evidence);
    return (e3_fit){evidence->rms, evidence->largest, evidence->matched,
                    odds > 0 ? evidence->need : 1, -odds, 1 / (1 + exp(-odds))};
}

static e3_fit verify(const e3_search *search, const e3_isometry *moves, int count, double effort) {
    e3_fit worst = {.rank = -INFINITY};
    for (int i = 0; i < count; i++) {
        e3_evidence evidence = e3_weigh(search->metric_data, &moves[i], search->tolerance, effort);
        e3_fit fit = fit_of(&evidence);
        worst = fit.rank > worst.rank ? fit : worst;
    }
    return worst;
}

static void refine(const e3_search *search, e3_group *group, double effort) {
    static const float widths[] = {0.03F, 0.02F, 0.01F, 0.006F, 0.004F};
    for (int i = 0; i < 5; i++) {
        e3_isometry moves[3];
        int count = e3_group_witnesses(group, 3, moves);
        if (count)
            e3_overlap_climb(search->metric_data, group, moves, count,
                             (e3_look){effort < 1 ? 256 : 512, widths[i], i > 2});
    }
}

static const e3_metric partial_metric = {refine, verify};

static e3sym_status set_camera(const e3_search *search, e3_scene *scene) {
    e3_task *task = search->task;
    const double *sensor = task->options.sensor;
    e3_viewpoint viewpoint;
    bool found = sensor && scene->dimensions == 3;
    if (found) {
        vec3 at = e3_frame_inward(&search->cloud->frame, (vec3){sensor[0], sensor[1], sensor[2]});
        viewpoint = (e3_viewpoint){vec3_unit(vec3_scale(at, -1)), 1 / vec3_length(at), 1, true};
    } else {
        E3_TRY(e3_find_viewpoint(scene, &viewpoint, &found, task));
    }
    return found ? e3_camera_new(&viewpoint, scene->points, scene->patches, scene->count,
                                 &scene->camera, task)
                 : E3SYM_OK;
}

e3sym_status e3_partial_metric(e3_search *search) {
    e3_task *task = search->task;
    e3_scene *scene = E3_NEW(&task->scratch, e3_scene, 1);
    if (!scene)
        return e3_out_of_memory(task->error);
    search->metric = &partial_metric;
    search->metric_data = scene;
    E3_TRY(e3_scene_sample(scene, search->cloud, task));
    E3_TRY(e3_scene_choose_probes(scene, task));
    E3_TRY(e3_scene_build_grid(scene, task));
    e3_scene_find_directions(scene);
    return set_camera(search, scene);
}

e3sym_status e3_detect_partial(e3_search *search) {
    e3_task *task = search->task;
    e3_findings *findings = E3_NEW(&task->scratch, e3_findings, 1);
    if (!findings)
        return e3_out_of_memory(task->error);
    e3_findings_init(findings);
    E3_TRY(e3_partial_metric(search));
    e3_group finalists[E3_FINALISTS];
    int count;
    E3_TRY(e3_find_mirrors(search->metric_data, NULL, task->options.refine, finalists, &count, task));
    for (int i = 0; i < count; i++) {
        e3_fit fit = e3_measure(search, &finalists[i], 1);
        if (i == 0 || fit.rank < findings->planes[0].fit.rank)
            findings->planes[0] = (e3_finding){finalists[i], fit};
        findings->plane_count = 1;
    }
    if (count && findings->planes[0].fit.need <= search->tolerance)
        findings->group = findings->planes[0].group;
    return e3_report(search, findings);
}

e3sym_status e3_looks_incomplete(const e3_search *search, bool *incomplete) {
    e3_scene scene;
    e3_viewpoint viewpoint;
    E3_TRY(e3_scene_sample(&scene, search->cloud, search->task));
    return e3_find_viewpoint(&scene, &viewpoint, incomplete, search->task);
}
