/* A shape to write, joined with what its source file adds to it. */
#pragma once

#include "base/error.h"
#include "base/vec3.h"
#include "io/file.h"

#include <stdio.h>

typedef struct {
    e3sym_attribute held;     /* held.indices is NULL unless it is to be written by corner */
    const uint32_t *by_point; /* the value of each point; NULL if corners of one point disagree */
} e3_output_attribute;

typedef struct {
    const char *name; /* of letters, digits and underscores */
    e3_type type;     /* one that PLY has, and that holds every value */
    const char *values;
    e3_type held_as;
    bool is_sources; /* the values belong to the source's points */
} e3_output_property;

typedef struct {
    const char *path;
    e3sym_shape shape;
    const e3sym_file *source; /* may be NULL */
    const uint32_t *origins;
    const double *transform;
    bool is_mirrored;
    bool is_single;         /* the coordinates are written as float32 */
    bool fits_single;       /* float32 would move no point noticeably */
    double low[3], high[3]; /* the bounds of the finite points, as written */
    size_t kept_faces;      /* the source's polygons, which stand for the first triangles */
    size_t face_count;
    e3_output_attribute normals, texture_coordinates;
    e3_output_property *properties, *labels; /* the labels are among the properties, or NULL */
    size_t property_count;
    unsigned features; /* the e3_feature flags of all that the shape or its source has */
    unsigned at_hand;  /* those that a format could be given */
} e3_output;

/* `options` is whole. What it allocates is in the arena. */
e3sym_status e3_output_prepare(const char *path, const e3sym_shape *shape,
                               const e3sym_write_options *options, e3_arena *arena,
                               e3_output *output, e3sym_error *error);

/* Fills as many numbers as the shape has dimensions, and at least three. */
void e3_output_point(const e3_output *output, size_t point, double *coordinates);
const uint8_t *e3_output_color(const e3_output *output, size_t point);
vec3f e3_output_normal(const e3_output *output, size_t index);
const float *e3_output_texture(const e3_output *output, size_t index);
double e3_output_value(const e3_output *output, const e3_output_property *property, size_t point);

/* The label's text, or NULL if it has none. */
const char *e3_output_label_name(const e3_output *output, size_t point);

/* Zero is the place before the first face. */
typedef struct {
    size_t next;  /* the number of the face after this */
    size_t size;  /* of this one */
    size_t first; /* its first corner, counted through the source's polygons and on */
    const uint32_t *points;
    const uint8_t *color;
    bool is_kept;
} e3_face;

bool e3_output_next_face(const e3_output *output, e3_face *face);

/* Which corner of a face is written in the given place. */
static inline size_t e3_output_corner(const e3_output *output, size_t size, size_t place) {
    return output->is_mirrored && place ? size - place : place;
}

/* The index of a corner's value, or E3_NO_INDEX. */
uint32_t e3_output_index(const e3_output_attribute *attribute, const e3_face *face, size_t corner);
