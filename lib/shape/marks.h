/* Labels and colours on a surface. */
#pragma once

#include "shape/surface.h"

/* Wherever a shape's colours come from: its points, its triangles or its textures. */
typedef struct {
    const e3sym_shape *shape; /* from e3_shape_read */
    e3sym_paint paint;        /* whole and checked; empty where there is none */
} e3_colors;

/* Reads the paint in the task's options. It fails on a texture or an index that is not valid. */
e3sym_status e3_colors_read(e3_colors *colors, const e3sym_shape *shape, e3_task *task);

bool e3_has_colors(const e3_colors *colors);

/* Fails if the task's options ask for colours and the shape has none. */
e3sym_status e3_colors_require(const e3sym_shape *shape, e3_task *task);

/* Red, green and blue from 0 to 255, at the place with these barycentric weights in one of the
 * shape's triangles. False where the triangle has no colour. */
bool e3_color_at(const e3_colors *colors, size_t triangle, const double weights[3], vec3 *color);

/* The marks of a point, and of a place in a triangle. They have a colour if the options ask. */
e3_mark e3_mark_of(const e3sym_shape *shape, size_t point, const e3sym_options *options);
e3_mark e3_mark_at(const e3_colors *colors, size_t triangle, const double weights[3],
                   const e3sym_options *options);

bool e3_marks_match(e3_mark a, e3_mark b);

/* A number from 0.2 to 1.8 that is alike for marks that match and usually differs otherwise. As a
 * weight, it lets moments and harmonics see a pattern that the geometry lacks. */
float e3_mark_tint(e3_mark mark);
