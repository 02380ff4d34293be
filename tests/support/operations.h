/* What the tests of the operations share. A failure ends the program. */
#pragma once

#include "e3sym.h"
#include "samples/solid.h"

e3sym_symmetry symmetry_of(const e3sym_result *result);
e3sym_symmetry symmetry_of_matrix(const double *matrix);

/* One element of a solid's true group. `matrix` is where it is kept. */
e3sym_symmetry true_element(const e3_solid *solid, int index, double matrix[16]);

/* A copy of a shape, with the group C1. */
e3_solid solid_of(const e3sym_shape *shape);

/* The largest distance from a point of one to the surface, or the points, of the other. */
double farthest_from(const e3_solid *points, const e3_solid *target);

/* The largest distance from the image of a point to its partner. */
double largest_residual(const e3sym_shape *shape, const e3sym_symmetry *symmetry);
