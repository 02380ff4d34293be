/* A triangle mesh under construction, with the symmetry that it is built to have. */
#pragma once

#include "group/group.h"

/* Zero is an empty solid. Once memory has run out, `failed` stays set and nothing more is added, so
 * a builder checks once, at the end. Triangles face outward. */
typedef struct {
    vec3 *points;
    uint32_t (*triangles)[3];
    size_t point_count, triangle_count;
    size_t point_room, triangle_room;
    e3_group group;
    bool failed;
} e3_solid;

void e3_solid_free(e3_solid *solid);

/* The solid's arrays as the library's input. A solid without triangles gives points alone. */
e3sym_shape e3_solid_shape(const e3_solid *solid);

/* Returns the point's index. */
uint32_t e3_solid_add_point(e3_solid *solid, vec3 point);
void e3_solid_add_triangle(e3_solid *solid, uint32_t a, uint32_t b, uint32_t c);

/* Adds a copy of another solid, taken through x -> linear x + shift. Any linear map will do. */
void e3_solid_append(e3_solid *solid, const e3_solid *part, mat3 linear, vec3 shift);

/* Takes the solid and its group through x -> scale (turn x) + shift. `turn` is orthogonal. */
void e3_solid_place(e3_solid *solid, mat3 turn, double scale, vec3 shift);
