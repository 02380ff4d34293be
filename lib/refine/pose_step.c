#include "refine/pose_step.h"

enum {
    UNKNOWNS = 6
};

/* Damping holds still what the symmetry or the shape leaves free, such as a slide along a tube. A
 * turn gets less, since that of a needle about its axis is weak but real. */
static const double turn_damping = 1e-6, shift_damping = 1e-4;

/* With D x = x + w cross x + v, the residual n . (T p - q) changes by
 * w . (T p cross n - p cross R^T n) + v . (n - R^T n), where R is the linear part of T. */
void e3_pose_step_add(e3_pose_step *step, const e3_isometry *move, vec3 point, vec3 target,
                      vec3 normal, double weight) {
    vec3 moved = e3_move(move, point), back = mat3_apply_transposed(move->linear, normal);
    vec3 turn = vec3_sub(vec3_cross(moved, normal), vec3_cross(point, back));
    vec3 shift = vec3_sub(normal, back);
    double slope[UNKNOWNS] = {turn.x, turn.y, turn.z, shift.x, shift.y, shift.z};
    double residual = vec3_dot(normal, vec3_sub(moved, target));
    for (int i = 0; i < UNKNOWNS; i++) {
        step->rhs[i] -= weight * slope[i] * residual;
        for (int j = 0; j < UNKNOWNS; j++)
            step->lhs[i][j] += weight * slope[i] * slope[j];
    }
}

void e3_pose_step_merge(e3_pose_step *step, const e3_pose_step *other) {
    for (int i = 0; i < UNKNOWNS; i++) {
        step->rhs[i] += other->rhs[i];
        for (int j = 0; j < UNKNOWNS; j++)
            step->lhs[i][j] += other->lhs[i][j];
    }
}

/* Gaussian elimination, which needs no pivoting on a positive definite matrix. */
static void solve(e3_pose_step system, double solution[UNKNOWNS]) {
    for (int i = 0; i < UNKNOWNS; i++)
        for (int row = i + 1; row < UNKNOWNS; row++) {
            double factor = system.lhs[row][i] / system.lhs[i][i];
            for (int j = i; j < UNKNOWNS; j++)
                system.lhs[row][j] -= factor * system.lhs[i][j];
            system.rhs[row] -= factor * system.rhs[i];
        }
    for (int i = UNKNOWNS - 1; i >= 0; i--) {
        solution[i] = system.rhs[i];
        for (int j = i + 1; j < UNKNOWNS; j++)
            solution[i] -= system.lhs[i][j] * solution[j];
        solution[i] /= system.lhs[i][i];
    }
}

double e3_pose_step_apply(const e3_pose_step *step, int dimensions, e3_group *group) {
    e3_pose_step system = *step;
    double trace = 0;
    for (int i = 0; i < UNKNOWNS; i++)
        trace += system.lhs[i][i];
    if (!(trace > 1e-30))
        return 0;

    for (int i = 0; i < UNKNOWNS; i++) {
        bool leaves_plane = dimensions == 2 && (i == 0 || i == 1 || i == 5);
        for (int j = 0; leaves_plane && j < UNKNOWNS; j++)
            system.lhs[i][j] = system.lhs[j][i] = system.rhs[i] = 0;
        system.lhs[i][i] += (i < 3 ? turn_damping : shift_damping) * trace;
    }
    double motion[UNKNOWNS];
    solve(system, motion);

    vec3 turn = {motion[0], motion[1], motion[2]}, shift = {motion[3], motion[4], motion[5]};
    double angle = vec3_length(turn);
    mat3 rotation = mat3_rotation(vec3_unit(turn), angle);
    group->frame = mat3_frame(mat3_apply(rotation, group->frame.row[2]),
                              mat3_apply(rotation, group->frame.row[0]));
    group->center = vec3_add(mat3_apply(rotation, group->center), shift);
    return angle + 2 * vec3_length(shift);
}
