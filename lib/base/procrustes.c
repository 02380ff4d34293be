#include "base/procrustes.h"

#include "base/lapack.h"
#include "base/solve.h"

enum {
    MOST = E3SYM_MAX_DIMENSIONS
};

/* Squared radians. A direction that turns by less has no centre of its own. */
static const double still_turn = 1e-3;

void e3_procrustes_add(e3_procrustes *sums, const double *from, const double *to, double weight) {
    sums->weight += weight;
    for (int i = 0; i < sums->dimensions; i++) {
        sums->from[i] += weight * from[i];
        sums->to[i] += weight * to[i];
        for (int j = 0; j < sums->dimensions; j++)
            sums->products[i][j] += weight * to[i] * from[j];
    }
}

/* The centre c solves (I - L) c = shift, by least squares. Damping keeps it near the origin along
 * the directions that L leaves alone, and repeating the step takes its bias from the others. */
static void find_center(const e3_procrustes *sums, e3_motion *motion) {
    int n = sums->dimensions;
    double mean[MOST], moved[MOST], lhs[MOST * MOST] = {0}, rhs[MOST] = {0};
    for (int i = 0; i < n; i++) {
        mean[i] = sums->from[i] / sums->weight;
        motion->center[i] = motion->slip[i] = 0;
    }
    for (int step = 0; step < 3; step++) {
        e3_motion_apply(motion, mean, moved);
        for (int i = 0; i < n; i++) {
            rhs[i] = 0;
            for (int j = 0; j < n; j++) {
                rhs[i] +=
                    ((i == j) - motion->linear[j][i]) * (sums->to[j] / sums->weight - moved[j]);
                lhs[i * n + j] =
                    (i == j) * (2 + still_turn) - motion->linear[i][j] - motion->linear[j][i];
            }
        }
        e3_solve_definite(n, lhs, rhs);
        for (int i = 0; i < n; i++)
            motion->center[i] += rhs[i];
    }
}

/* With the covariance C = U S V^T, the best fit is U V^T. The leading eigenvectors of
 * [0 C; C^T 0] are the columns of U above those of V, over the root of 2. */
bool e3_procrustes_solve(const e3_procrustes *sums, double thinness, e3_motion *motion) {
    int n = sums->dimensions, side = 2 * n;
    double block[4 * MOST * MOST], values[2 * MOST], weight = sums->weight;
    double habit = e3_max(thinness * thinness, 1e-7);
    if (!(weight > 0))
        return false;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            double covariance =
                (sums->products[i][j] - sums->to[i] * sums->from[j] / weight) / weight;
            block[i * side + n + j] = block[(n + j) * side + i] =
                covariance + habit * motion->linear[i][j];
            block[i * side + j] = block[(n + i) * side + n + j] = 0;
        }
    if (!e3_symmetric_eigen(side, block, values) || values[n - 1] < 1e-3 * habit)
        return false;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            motion->linear[i][j] = 0;
            for (int k = 0; k < n; k++)
                motion->linear[i][j] += 2 * block[k * side + i] * block[k * side + n + j];
        }
    find_center(sums, motion);
    return true;
}
