/* Scoring the caller's isometry on a point set. */
#include "detect/points.h"
#include "detect/report.h"
#include "fit/match.h"

/* The frame of a point set only shifts and scales, so the linear part stays as it is. */
static void to_own_frame(const e3_frame *frame, const double *matrix, int n, e3_motion *motion) {
    e3_motion_identity(motion, n);
    for (int i = 0; i < n; i++, matrix += n + 1) {
        for (int j = 0; j < n; j++)
            motion->linear[i][j] = matrix[j];
        motion->slip[i] =
            (e3_dot(matrix, frame->center, n) + matrix[n] - frame->center[i]) / frame->diameter;
    }
}

static void to_matrix(const e3_frame *frame, const e3_motion *motion, double *matrix) {
    int n = motion->dimensions;
    double origin[E3SYM_MAX_DIMENSIONS] = {0}, shift[E3SYM_MAX_DIMENSIONS];
    e3_motion_apply(motion, origin, shift);
    for (int i = 0; i < n; i++, matrix += n + 1) {
        for (int j = 0; j < n; j++)
            matrix[j] = motion->linear[i][j];
        matrix[n] =
            frame->center[i] + frame->diameter * shift[i] - e3_dot(matrix, frame->center, n);
    }
    for (int j = 0; j <= n; j++)
        matrix[j] = j == n;
}

e3sym_status e3_check_points(e3_search *search, const double *matrix, double *refined,
                             e3sym_fit *fit) {
    int n = search->cloud->info.dimensions;
    e3_motion motion;
    to_own_frame(&search->cloud->frame, matrix, n, &motion);
    if (!(e3_dot(motion.slip, motion.slip, n) < 1e30))
        return e3_fail(search->task->error, E3SYM_ERROR_LIMIT,
                       "the matrix moves the shape by more than 1e15 diameters");
    if (refined) {
        e3_points_fit(search, &motion);
        to_matrix(&search->cloud->frame, &motion, refined);
    }
    *fit = e3_report_fit(search, e3_points_measure(search, &motion, 1));
    return E3SYM_OK;
}
