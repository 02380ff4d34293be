/* Small positive definite systems of linear equations. */
#pragma once

/* Gaussian elimination, which needs no pivoting here, on the upper triangle of a symmetric `lhs`.
 * That is row-major and is spent; `rhs` becomes the solution. */
static inline void e3_solve_definite(int size, double *lhs, double *rhs) {
#pragma GCC unroll 6
    for (int i = 0; i < size; i++) {
        double inverse = lhs[i * size + i] = 1 / lhs[i * size + i];
#pragma GCC unroll 6
        for (int row = i + 1; row < size; row++) {
            double factor = lhs[i * size + row] * inverse;
            for (int j = row; j < size; j++)
                lhs[row * size + j] -= factor * lhs[i * size + j];
            rhs[row] -= factor * rhs[i];
        }
    }
    for (int i = size - 1; i >= 0; i--) {
        for (int j = i + 1; j < size; j++)
            rhs[i] -= lhs[i * size + j] * rhs[j];
        rhs[i] *= lhs[i * size + i];
    }
}
