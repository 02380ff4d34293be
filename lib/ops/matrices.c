/* Making and applying the matrices that the other calls take. */
#include "base/matrix.h"
#include "base/parallel.h"
#include "e3sym.h"
#include "shape/body.h"

static const double MIRROR_SLACK = 1e-3;

static e3sym_status check_call(int dimensions, int most, bool all_given, e3sym_error *error) {
    if (dimensions < 2 || dimensions > most)
        return e3_fail(error, E3SYM_ERROR_ARGUMENT, "there are %d dimensions, but must be 2 to %d",
                       dimensions, most);
    return all_given ? E3SYM_OK : e3_fail(error, E3SYM_ERROR_ARGUMENT, "an array is NULL");
}

e3sym_status e3sym_mirror_matrix(int dimensions, const double *normal, double offset,
                                 double *matrix, e3sym_error *error) {
    E3_TRY(check_call(dimensions, E3SYM_MAX_DIMENSIONS, normal && matrix, error));
    double squared = e3_dot(normal, normal, dimensions);
    if (!isnormal(squared) || !isfinite(offset))
        return e3_fail(error, E3SYM_ERROR_ARGUMENT, "the plane's normal is zero, or not finite");
    for (int row = 0; row <= dimensions; row++)
        for (int column = 0; column <= dimensions; column++) {
            double along = row < dimensions ? normal[row] / squared : 0;
            *matrix++ =
                (row == column) - 2 * along * (column < dimensions ? normal[column] : offset);
        }
    return E3SYM_OK;
}

e3sym_status e3sym_rotation_matrix(int dimensions, const double *direction, const double *point,
                                   double angle, double *matrix, e3sym_error *error) {
    E3_TRY(check_call(dimensions, 3, (direction || dimensions == 2) && point && matrix, error));
    vec3 axis = dimensions == 2 ? (vec3){0, 0, 1} : vec3_load(direction, 3);
    vec3 fixed = vec3_load(point, dimensions);
    if (!isnormal(vec3_dot(axis, axis)) || !isfinite(fixed.x + fixed.y + fixed.z + angle))
        return e3_fail(error, E3SYM_ERROR_ARGUMENT, "the axis is zero, or not finite");
    e3_isometry turn = e3_isometry_about(mat3_rotation(vec3_unit(axis), angle), fixed);
    e3_matrix_store(&turn, dimensions, matrix);
    return E3SYM_OK;
}

/* Row i of the identity less the matrix is 2 n[i] (n, offset). */
e3sym_status e3sym_matrix_plane(int dimensions, const double *matrix, double *normal,
                                double *offset, e3sym_error *error) {
    E3_TRY(check_call(dimensions, E3SYM_MAX_DIMENSIONS, matrix && normal && offset, error));
    E3_TRY(e3_matrix_require_isometry(matrix, dimensions, error));
    ptrdiff_t side = dimensions + 1, best = 0;
    double trace = 0;
    for (ptrdiff_t i = 0; i < dimensions; i++) {
        trace += matrix[i * side + i];
        best = matrix[i * side + i] < matrix[best * side + best] ? i : best;
    }
    const double *row = matrix + best * side;
    double scale = sqrt(2 * (1 - row[best])), along_normal = 0;
    for (int i = 0; i < dimensions; i++)
        normal[i] = ((i == best) - row[i]) / scale;
    for (ptrdiff_t i = 0; i < dimensions; i++)
        along_normal += normal[i] * e3_dot(matrix + i * side, normal, dimensions);
    *offset = -row[dimensions] / scale;
    if (!(fabs(trace - (dimensions - 2)) + fabs(along_normal + 1) <= MIRROR_SLACK))
        return e3_fail(error, E3SYM_ERROR_ARGUMENT, "the matrix is not that of a mirror");
    return E3SYM_OK;
}

typedef struct {
    e3sym_shape shape;
    const double *matrix;
    double *moved;
} transform_job;

static void transform_block(const void *context, int first, int count) {
    const transform_job *job = context;
    int dimensions = job->shape.dimensions;
    for (size_t i = (size_t)first; i < (size_t)first + (size_t)count; i++) {
        double point[E3SYM_MAX_DIMENSIONS], *moved = job->moved + i * (size_t)dimensions;
        for (int axis = 0; axis < dimensions; axis++)
            point[axis] = e3_shape_coordinate(&job->shape, i, axis);
        const double *row = job->matrix;
        for (int axis = 0; axis < dimensions; axis++, row += dimensions + 1)
            moved[axis] = e3_dot(row, point, dimensions) + row[dimensions];
    }
}

static e3sym_status transform(const e3sym_shape *shape, transform_job job, e3_task *task) {
    E3_TRY(e3_shape_read(shape, &job.shape, task->error));
    E3_REQUIRE(task, job.matrix && job.moved, "the matrix or the place for the points");
    return e3_for_blocks(transform_block, &job, (int)job.shape.point_count,
                         (e3_stage){"transform", 0, 1}, task);
}

e3sym_status e3sym_transform(const e3sym_shape *shape, const double *matrix,
                             const e3sym_options *options, double *moved, e3sym_error *error) {
    E3_RUN_TASK(options, error,
                transform(shape, (transform_job){.matrix = matrix, .moved = moved}, &task));
}
