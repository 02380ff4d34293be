/* Scoring an isometry that the caller gives. */
#include "base/matrix.h"
#include "detect/kinds.h"
#include "detect/points.h"
#include "detect/report.h"

static e3_isometry to_own_frame(const e3_frame *frame, const e3_isometry *given) {
    return (e3_isometry){
        mat3_multiply(frame->turn, mat3_multiply(given->linear, mat3_transposed(frame->turn))),
        e3_frame_inward(frame, e3_move(given, e3_frame_outward(frame, (vec3){0, 0, 0})))};
}

static e3_isometry to_input_frame(const e3_frame *frame, const e3_isometry *own) {
    mat3 linear =
        mat3_multiply(mat3_transposed(frame->turn), mat3_multiply(own->linear, frame->turn));
    vec3 center = e3_frame_outward(frame, (vec3){0, 0, 0});
    return (e3_isometry){linear,
                         vec3_sub(e3_frame_outward(frame, own->shift), mat3_apply(linear, center))};
}

/* Refines the cyclic group that the move generates. Its angle may be exact or a rough guess, so
 * each reading of it is tried, and the one that fits best is kept. */
static e3_isometry refine_move(const e3_search *search, const e3_isometry *given) {
    static const double slacks[] = {1e-5, 2e-3, 0.05};
    e3_isometry best = *given;
    double least_rank = INFINITY;
    int last_size = 0;
    for (size_t i = 0; i < sizeof slacks / sizeof *slacks; i++) {
        e3_group group;
        if (!e3_group_of_isometry(given, slacks[i], &group) || e3_group_size(&group) == last_size)
            continue;
        last_size = e3_group_size(&group);
        search->metric->refine(search, &group, 0.25);
        search->metric->refine(search, &group, 0.25);
        search->metric->refine(search, &group, 1);
        e3_isometry move = e3_group_nearest_element(&group, given);
        double rank = search->metric->verify(search, &move, 1, 1).rank;
        if (rank < least_rank) {
            least_rank = rank;
            best = move;
        }
    }
    return best;
}

static e3sym_status check(e3_search *search, const double *matrix, double *refined,
                          e3sym_fit *fit) {
    const e3sym_cloud *cloud = search->cloud;
    if (!matrix || !fit)
        return e3_fail(search->task->error, E3SYM_ERROR_ARGUMENT,
                       "the matrix or the place for its fit is NULL");
    E3_TRY(e3_matrix_require_isometry(matrix, cloud->info.dimensions, search->task->error));
    if (cloud->info.dimensions > 3)
        return e3_check_points(search, matrix, refined, fit);
    const e3_kind *kind = e3_kind_of(cloud);
    E3_TRY(kind->set_metric(search));
    e3_isometry given = e3_matrix_load(matrix, cloud->info.dimensions);
    e3_isometry move = to_own_frame(&cloud->frame, &given);
    if (!e3_frame_reaches(move.shift))
        return e3_fail(search->task->error, E3SYM_ERROR_LIMIT,
                       "the matrix moves the shape by more than 1e15 diameters");
    if (refined) {
        move = refine_move(search, &move);
        e3_isometry fitted = to_input_frame(&cloud->frame, &move);
        e3_matrix_store(&fitted, cloud->info.dimensions, refined);
    }
    e3_fit found = search->metric->verify(search, &move, 1, 1);
    if (kind->confirm)
        E3_TRY(kind->confirm(search, &move, &found));
    *fit = e3_report_fit(search, found);
    return E3SYM_OK;
}

e3sym_status e3sym_check(const e3sym_cloud *cloud, const double *matrix,
                         const e3sym_options *options, double *refined, e3sym_fit *fit,
                         e3sym_error *error) {
    e3_task task;
    e3_search search;
    E3_TRY(e3_task_begin(&task, options, error));
    e3sym_status status = e3_search_begin(&search, cloud, &task);
    return e3_task_end(&task, status == E3SYM_OK ? check(&search, matrix, refined, fit) : status);
}
