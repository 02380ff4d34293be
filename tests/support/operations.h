/* What the tests of the operations share. A failure ends the program. */
#pragma once

#include "base/random.h"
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

double area_of(const e3sym_shape *mesh);
double volume_of(const e3sym_shape *mesh);

/* Whether every edge is crossed as often in one direction as in the other. */
bool is_closed(const e3sym_shape *mesh);

/* Splits some triangles at an inner point, so that no vertex there has a partner. */
void retessellate(e3_solid *mesh, e3_random *random);

/* A closed, lumpy ball with the solid's group and a tessellation that lacks it. */
e3_solid ball_like(const e3_solid *solid);
