#include "base/matrix.h"
#include "base/sized.h"
#include "ops/canonical.h"

static const e3sym_pose defaults = {.size = sizeof defaults, .up = E3SYM_Z, .mirror = E3SYM_X};

void e3sym_pose_init(e3sym_pose *pose, size_t size) {
    e3_sized_init(pose, size, &defaults, sizeof defaults);
}

static e3sym_status check_pose(e3sym_pose *pose, int dimensions, e3_task *task) {
    if (dimensions == 2)
        pose->up = E3SYM_Z;
    if ((unsigned)pose->up > E3SYM_Z || (unsigned)pose->mirror > E3SYM_Z)
        return e3_fail(task->error, E3SYM_ERROR_ARGUMENT, "a direction of the pose is unknown");
    if (pose->up == pose->mirror)
        return e3_fail(task->error, E3SYM_ERROR_ARGUMENT,
                       "the main axis and the mirror's normal cannot have the same direction");
    return E3SYM_OK;
}

static double lowest_along(const e3_body *body, vec3 direction) {
    double lowest = INFINITY;
    for (int i = 0; i < body->count; i++)
        lowest = e3_min(lowest, vec3_dot(direction, e3_body_exact(body, (size_t)i)));
    return lowest;
}

static e3sym_status align(const e3sym_shape *shape, const e3sym_symmetry *symmetry,
                          const e3sym_pose *asked, double *matrix, e3_task *task) {
    E3_REQUIRE(task, matrix, "the place for the matrix");
    e3sym_pose pose = defaults;
    E3_TRY(e3_sized_read(asked, &pose, sizeof pose, "e3sym_pose", task->error));
    e3_chosen chosen;
    E3_TRY(e3_choose(&chosen, shape, symmetry, true, task));
    const e3_body *body = &chosen.body;
    E3_TRY(e3_require_closed(&chosen, task));
    E3_TRY(check_pose(&pose, body->shape.dimensions, task));
    E3_TRY(e3_task_progress(task, "align", 0.3));
    e3_isometry motion;
    E3_TRY(e3_canonical_motion(&chosen, &motion, task));

    mat3 axes = mat3_identity();
    mat3 convention = mat3_transposed(mat3_frame(axes.row[pose.up], axes.row[pose.mirror]));
    motion = (e3_isometry){mat3_multiply(convention, motion.linear),
                           mat3_apply(convention, motion.shift)};
    if (pose.ground) {
        int up = body->shape.dimensions == 2 ? pose.mirror == E3SYM_X : (int)pose.up;
        double lowest = lowest_along(body, motion.linear.row[up]);
        motion.shift = vec3_step(vec3_across(motion.shift, axes.row[up]), -lowest, axes.row[up]);
    }
    motion.shift =
        vec3_sub(vec3_scale(motion.shift, body->size), mat3_apply(motion.linear, body->center));
    e3_matrix_store(&motion, body->shape.dimensions, matrix);
    return E3SYM_OK;
}

e3sym_status e3sym_align(const e3sym_shape *shape, const e3sym_symmetry *symmetry,
                         const e3sym_pose *pose, const e3sym_options *options, double *matrix,
                         e3sym_error *error) {
    E3_RUN_TASK(options, error, align(shape, symmetry, pose, matrix, &task));
}
