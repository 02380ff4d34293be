/* Scoring an isometry that the caller gives. */
#include "base/matrix.h"
#include "detect/kinds.h"
#include "detect/points.h"
#include "detect/report.h"
#include "detect/whole.h"
#include "fit/exact.h"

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
        if (search->exact) {
            e3_exact_refine(search->exact, &group);
            e3_exact_polish(search->exact, &group);
        }
        e3_isometry move = e3_group_nearest_element(&group, given);
        double rank = search->metric->verify(search, &move, 1, 1).rank;
        if (rank < least_rank) {
            least_rank = rank;
            best = move;
        }
    }
    return best;
}

/* A mesh that is not designed keeps the verdict of its probes. So does a piece of one, where more
 * misses than features could. */
static e3sym_status check_exactly(e3_search *search, const e3_isometry *move, e3_fit *fit) {
    e3_exact *exact = search->exact;
    bool designed = e3_is_designed(exact, move), partial = search->task->options.partial;
    if (designed)
        e3_exact_pass(exact, move, &exact->misses, 4096);
    double missed = 0, probed = fit->need;
    for (size_t i = 0; i < exact->misses.count; i++)
        missed += exact->misses.items[i].share;
    designed &= !partial || missed < E3_FEATURE_SHARE;
    /* Only the probes see labels and colours, or weigh what little a piece shows. */
    fit->need = (exact->surface->marks || partial) && probed > search->tolerance ? probed : 0;
    if (designed || !partial)
        e3_exact_describe(exact, move, 1, fit);
    if (!designed) {
        fit->need = probed;
        search->exact = NULL;
    }
    return e3_exact_status(exact);
}

/* Detection passes only a group's generators, and their product may miss by the sum of what they
 * do. */
static e3sym_status accept_as_product(const e3_search *search, const e3_isometry *move,
                                      e3_fit *fit) {
    double tolerance = search->exact->tolerance;
    if (fit->need <= tolerance || fit->need > 3 * tolerance)
        return E3SYM_OK;
    e3_search whole = *search;
    e3_findings *findings = E3_NEW(&search->task->scratch, e3_findings, 1);
    if (!findings)
        return e3_out_of_memory(search->task->error);
    whole.exact = NULL;
    E3_TRY(e3_search_whole(&whole, findings));
    if (e3_group_size(&findings->group) == 1)
        return E3SYM_OK;
    e3_isometry element = e3_group_nearest_element(&findings->group, move);
    fit->need = e3_isometry_distance(&element, move) < tolerance / 4 ? tolerance : fit->need;
    return E3SYM_OK;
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
    E3_TRY(e3_kind_of(cloud)->set_metric(search));
    e3_isometry given = e3_matrix_load(matrix, cloud->info.dimensions);
    e3_isometry move = to_own_frame(&cloud->frame, &given);
    if (!e3_frame_reaches(move.shift))
        return e3_fail(search->task->error, E3SYM_ERROR_LIMIT,
                       "the matrix moves the shape by more than 1e15 diameters");
    if (cloud->surface && cloud->surface->mesh)
        E3_TRY(e3_exact_new(search, &search->exact));
    if (refined) {
        move = refine_move(search, &move);
        e3_isometry fitted = to_input_frame(&cloud->frame, &move);
        e3_matrix_store(&fitted, cloud->info.dimensions, refined);
    }
    e3_fit found = search->metric->verify(search, &move, 1, 1);
    if (search->exact)
        E3_TRY(check_exactly(search, &move, &found));
    if (search->exact)
        E3_TRY(accept_as_product(search, &move, &found));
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
