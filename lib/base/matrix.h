/* The homogeneous, row-major matrices of the public API. */
#pragma once

#include "base/motion.h"

/* Fails unless the matrix is an isometry, to the precision of four printed decimals. */
e3sym_status e3_matrix_require_isometry(const double *matrix, int dimensions, e3sym_error *error);

/* For 2 or 3 dimensions. In 2, z stays as it is. */
e3_isometry e3_matrix_load(const double *matrix, int dimensions);
void e3_matrix_store(const e3_isometry *move, int dimensions, double *matrix);
