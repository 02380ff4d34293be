/* A shape to write, joined with what its source file adds to it. */
#pragma once

#include "base/error.h"
#include "base/vec3.h"
#include "io/file.h"
#include "io/vectors.h"
#include "shape/shape.h"

#include <stdio.h>

typedef struct {
    e3sym_attribute held;     /* held.indices is NULL unless it is to be written by corner */
    const uint32_t *by_point; /* the value of each point; NULL if corners of one point disagree */
} e3_output_attribute;

static inline double e3_moved_component(const e3_isometry *motion, e3_quantity quantity, vec3 value,
                                        int axis) {
    const double shift[3] = {motion->shift.x, motion->shift.y, motion->shift.z};
    return vec3_dot(motion->linear.row[axis], value) + (quantity == E3_PLACE ? shift[axis] : 0);
}

typedef struct {
    const char *name; /* of letters, digits and underscores */
    e3_type type;     /* one that PLY has, and that holds every value */
    const char *values;
    e3_type held_as;
    bool is_sources; /* the values belong to the source's points */
    e3_feature feature;
    const char *given_name;   /* in the source, or NULL */
    e3_vector_columns vector; /* among the source's properties: the one that this is part of */
    int axis;
} e3_output_property;

typedef struct {
    const char *path;
    e3sym_shape shape;
    const e3sym_file *source; /* may be NULL */
    const uint32_t *origins;
    const e3sym_repair *repair; /* NULL unless it made new points or triangles */
    const double *transform;
    bool is_mirrored;
    bool is_single;          /* the coordinates are written as float32 */
    bool fits_single;        /* float32 would move no point noticeably */
    double low[3], high[3];  /* the bounds of the finite points, as written */
    bool has_sources_points; /* they come first, in order */
    bool has_sources_faces;  /* and no others */
    bool has_sources_colors; /* it brings none of its own */
    bool knows_faces;        /* it can tell which of the source's faces its own come from */
    size_t face_count;
    const uint32_t *face_sizes, *face_corners; /* as in e3sym_file_info */
    const uint32_t *face_origins;              /* NULL if they are the source's own, or not known */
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

/* The step of that which finds the faces, normals and texture coordinates. False if memory runs
 * out. */
bool e3_output_carry(e3_output *output, e3_arena *arena);

static inline bool e3_output_is_from(const e3_output *output, const char *format) {
    return output->source && !strcmp(output->source->info.format, format);
}

/* The source's point that a point stands for, or E3_NO_INDEX for a new one. */
static inline size_t e3_output_origin(const e3_output *output, size_t point) {
    size_t origin = output->origins ? output->origins[point] : point;
    return origin < output->source->shape.point_count ? origin : E3_NO_INDEX;
}

/* One of the repair's isometries. This and the next are the identity above 3 dimensions. */
e3_isometry e3_output_copy(const e3_output *output, size_t copy);

/* What took a point's origin to where it is written: its copy, then the transform. E3_NO_INDEX
 * gives the transform alone. */
e3_isometry e3_output_motion(const e3_output *output, size_t point);

/* Fills as many numbers as the shape has dimensions, and at least three. */
void e3_output_any_point(const e3_output *output, size_t point, double *coordinates);

/* The same, and quicker for three dimensions. */
static inline void e3_output_point(const e3_output *output, size_t point, double *coordinates) {
    if (output->shape.dimensions != 3) {
        e3_output_any_point(output, point, coordinates);
        return;
    }
    vec3 p = e3_shape_point(&output->shape, point);
    coordinates[0] = p.x, coordinates[1] = p.y, coordinates[2] = p.z;
    const double *row = output->transform;
    for (int axis = 0; row && axis < 3; axis++, row += 4)
        coordinates[axis] = row[3] + row[0] * p.x + row[1] * p.y + row[2] * p.z;
}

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
    size_t first; /* its first corner, counted through all faces */
    const uint32_t *points;
    const uint8_t *color;
    size_t origin; /* the source's face, or E3_NO_INDEX */
} e3_face;

bool e3_output_next_face(const e3_output *output, e3_face *face);
e3_face e3_output_face(const e3_output *output, size_t number, size_t first);

typedef struct {
    uint32_t number, first;
    uint32_t statements; /* how many of the source's come before its origin */
} e3_grouped_face;

/* The faces, sorted so that each follows the same of the first `statement_count` statements as its
 * origin did. NULL if memory runs out. */
e3_grouped_face *e3_output_group_faces(const e3_output *output, size_t statement_count,
                                       e3_arena *arena);

/* Which corner of a face is written in the given place. */
static inline size_t e3_output_corner(const e3_output *output, size_t size, size_t place) {
    return output->is_mirrored && place ? size - place : place;
}

/* The index of a corner's value, or E3_NO_INDEX. */
uint32_t e3_output_index(const e3_output_attribute *attribute, const e3_face *face, size_t corner);

/* ---- The shape's triangles, where `knows_faces` ---- */

typedef struct {
    uint32_t triangle; /* of the source, or E3_NO_INDEX */
    float weights[3];  /* barycentric */
    int nearest;       /* the corner with the most weight */
} e3_corner_origin;

e3_corner_origin e3_output_corner_origin(const e3_output *output, size_t corner);

/* The share of its source that a triangle covers, negative if it is wound the other way. */
double e3_output_covered_share(const e3_output *output, size_t triangle);
uint16_t e3_output_triangle_copy(const e3_output *output, size_t triangle);

/* The normal for a corner of the triangle, given the one that it brings from the source. */
vec3 e3_output_corner_normal(const e3_output *output, size_t triangle, vec3 carried);
