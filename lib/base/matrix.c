#include "base/matrix.h"

#include "base/error.h"

static const double orthogonality_slack = 1e-3;

e3sym_status e3_matrix_require_isometry(const double *matrix, int dimensions, e3sym_error *error) {
    ptrdiff_t side = dimensions + 1;
    for (int i = 0; i < side; i++) {
        bool fits = i < dimensions ? isfinite(matrix[i * side + dimensions]) : true;
        fits &= fabs(matrix[dimensions * side + i] - (i == dimensions)) <= orthogonality_slack;
        for (int j = 0; i < dimensions && j < dimensions; j++)
            fits &= fabs(e3_dot(matrix + i * side, matrix + j * side, dimensions) - (i == j)) <=
                    orthogonality_slack;
        if (!fits)
            return e3_fail(
                error, E3SYM_ERROR_ARGUMENT,
                "the matrix is no isometry: it scales, shears, projects or is not finite");
    }
    return E3SYM_OK;
}

e3_isometry e3_matrix_load(const double *matrix, int dimensions) {
    mat3 linear = mat3_identity();
    double shift[3] = {0};
    for (ptrdiff_t i = 0; i < dimensions; i++) {
        linear.row[i] = vec3_load(matrix + i * (dimensions + 1), dimensions);
        shift[i] = matrix[i * (dimensions + 1) + dimensions];
    }
    return (e3_isometry){linear, vec3_load(shift, 3)};
}

void e3_matrix_store(const e3_isometry *move, int dimensions, double *matrix) {
    double shift[3];
    vec3_store(move->shift, 3, shift);
    ptrdiff_t side = dimensions + 1;
    for (int i = 0; i < e3_min_int(dimensions, 3); i++) {
        vec3_store(move->linear.row[i], dimensions, matrix + i * side);
        matrix[i * side + dimensions] = shift[i];
        matrix[dimensions * side + i] = 0;
    }
    matrix[side * side - 1] = 1;
}
