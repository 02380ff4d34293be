/* The one call into LAPACK. */
#pragma once

#include <stdbool.h>

enum {
    E3_MAX_EIGEN_SIZE = 64
};

/* Replaces a symmetric matrix by its eigenvectors, one a row, largest eigenvalue first. False if
 * the size is out of range, a number is not finite, or the iteration does not converge. */
bool e3_symmetric_eigen(int size, double *matrix, double *values);
