/* Eigenvectors of a symmetric 3x3 matrix. */
#pragma once

#include "base/vec3.h"

typedef struct {
    double values[3]; /* largest first */
    mat3 vectors;     /* one a row, in the same order, as a right-handed frame */
} e3_eigen3;

e3_eigen3 e3_eigen3_of(mat3 symmetric);

/* The last of those, of a covariance whose least eigenvalue lies apart. */
vec3 e3_thinnest_direction(mat3 c);
