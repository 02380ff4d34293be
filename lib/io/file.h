/* What a file held. Readers fill the lists, and the public structs then point into them. */
#pragma once

#include "base/arena.h"
#include "e3sym_io.h"
#include "io/binary.h"
#include "io/list.h"

#include <sys/stat.h>

#define E3_NO_INDEX UINT32_MAX
#define E3_MOLECULE_FORMAT "molecule"
#define E3_GREY 200 /* the level of a point or face that has no colour where others do */

/* The kinds of things that a file may have and an output may lack. */
typedef enum {
    E3_FACES = 1 << 0,
    E3_POLYGONS = 1 << 1,
    E3_VERTEX_ORDER = 1 << 2,
    E3_COLORS = 1 << 3,
    E3_FACE_COLORS = 1 << 4,
    E3_NORMALS = 1 << 5,
    E3_TEXTURE_COORDINATES = 1 << 6,
    E3_MATERIALS = 1 << 7,
    E3_GROUPS = 1 << 8,
    E3_LINES = 1 << 9,
    E3_LABELS = 1 << 10,
    E3_LABEL_NAMES = 1 << 11,
    E3_WEIGHTS = 1 << 12,
    E3_PROPERTIES = 1 << 13,
    E3_SENSOR = 1 << 14,
    E3_ANIMATION = 1 << 15,
    E3_OTHER_DATA = 1 << 16
} e3_feature;

typedef struct {
    e3_list values;  /* float, all components in a row */
    e3_list indices; /* uint32_t, one a corner; or empty */
} e3_attribute_lists;

typedef struct {
    const char *name;
    e3_type type;   /* in the file */
    e3_list values; /* double */
} e3_property_list;

/* A line that only the file's own format can say, such as an OBJ's "usemtl wood". */
typedef struct {
    size_t face; /* the one that it comes before */
    const char *text;
    e3_feature feature;
} e3_statement;

/* Each list counts single numbers. */
struct e3sym_file {
    e3sym_shape shape;
    e3sym_file_info info;
    e3_arena arena; /* for what does not grow */

    e3_list points;      /* as shape.scalar and shape.dimensions say */
    e3_list colors;      /* uint8_t */
    e3_list labels;      /* int32_t */
    e3_list label_names; /* const char * */
    e3_list weights;     /* float */
    e3_list properties;  /* e3_property_list */
    e3_list corners;     /* uint32_t */
    e3_list face_sizes;  /* uint32_t; empty while all faces are triangles */
    e3_list face_colors; /* uint8_t */
    e3_list triangles;   /* uint32_t; empty if the corners serve */
    e3_list statements;  /* e3_statement */
    e3_attribute_lists normals, texture_coordinates;

    size_t face_count;
    double sensor[3];
    unsigned unread; /* e3_feature flags for what the file had and this lacks */
    struct stat identity;
};

/* NULL if memory runs out. */
e3sym_file *e3_file_create(void);

/* Points the shape and the info at the lists. False if memory runs out. */
bool e3_file_publish(e3sym_file *file, bool with_attributes);

static inline size_t e3_file_point_count(const e3sym_file *file) {
    return file->points.count / (size_t)file->shape.dimensions;
}

static inline size_t e3_scalar_size(e3sym_scalar scalar) {
    return scalar == E3SYM_FLOAT32 ? sizeof(float) : sizeof(double);
}
