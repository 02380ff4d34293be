/* A generated shape as users bring it: posed, sampled, noisy, cluttered, cut or seen from one side.
 *
 * A solid without triangles is a cloud. Each call changes the solid in place and keeps its `group`
 * true of the whole, clean shape. Free it with e3_solid_free. */
#pragma once

#include "base/random.h"
#include "samples/shapes.h"

/* A name that e3sym_sample_create takes, such as "chair", "gear:47" or "D5h". */
e3_solid make_shape(const char *name, uint64_t seed);
e3_solid copy_of(const e3_solid *solid);

/* Of the bounding box along the axes. */
double diagonal_of(const e3_solid *solid);

/* Any turn, a scale from 0.01 to 100, and a shift of a few times the size. */
void pose_randomly(e3_solid *solid, e3_random *random);

/* Renumbers the points, and reorders the triangles. */
void shuffle(e3_solid *solid, e3_random *random);

/* Splits each triangle into four. */
void subdivide(e3_solid *mesh);

/* Replaces a mesh by points drawn by area. */
void sample_surface(e3_solid *mesh, size_t count, e3_random *random);

/* Replaces a mesh by at most `most` points that a depth camera sees, and returns where it stood. */
vec3 keep_one_view(e3_solid *mesh, size_t most, e3_random *random);

/* The same for a real one, which loses what it sees at a slope past `steepest`, and looks down. */
vec3 capture_view(e3_solid *mesh, size_t most, double steepest, e3_random *random);

/* Gaussian, in each coordinate, with a deviation of this share of the diagonal. */
void add_noise(e3_solid *solid, double share, e3_random *random);

/* Scatters this share of a cloud's points through its box. */
void add_clutter(e3_solid *cloud, double share, e3_random *random);

/* Removes this share of a cloud's points: those nearest to one of them. */
void cut_away(e3_solid *cloud, double share, e3_random *random);
