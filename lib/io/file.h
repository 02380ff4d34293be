/* What a file held. Readers fill the lists, and the public structs then point into them. */
#pragma once

#include "base/arena.h"
#include "base/os.h"
#include "base/vec3.h"
#include "e3sym_io.h"
#include "io/binary.h"
#include "io/list.h"
#include "io/text.h"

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
    E3_OTHER_DATA = 1 << 16,
    E3_COMMENTS = 1 << 17,
    E3_ELEMENTS = 1 << 18 /* other data that an edit in the same format can keep */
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
    size_t point; /* the one that it comes before */
} e3_statement;

/* A PNG or JPEG picture. It is opened and decoded only when its colours are asked for. */
typedef struct {
    const char *name;    /* for messages; without `bytes`, also its path from the file's folder */
    e3_text bytes;       /* if the file holds it; they last as long as the file's handle */
    const char *problem; /* why it cannot be had, to follow its name in a message; or NULL */
} e3_image_source;

/* What a texture shows past its edges. */
typedef enum {
    E3_WRAP_REPEAT,
    E3_WRAP_CLAMP,
    E3_WRAP_MIRROR
} e3_wrap;

typedef struct {
    uint32_t image; /* among the file's, or E3_NO_INDEX; the texture coordinates say where */
    bool has_color;
    uint8_t color[3]; /* sRGB. It tints the image, if there is one. */
    e3_wrap wrap[2];
} e3_material;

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
    e3_list images;         /* e3_image_source */
    e3_list materials;      /* e3_material */
    e3_list face_materials; /* uint32_t, or E3_NO_INDEX; the last one holds for all later faces */

    size_t face_count;
    double sensor[3];
    unsigned unread;  /* e3_feature flags for what the file had and this lacks */
    const char *name; /* the path, or what stood for it */
    const char *path; /* the same from the root, if it is a file that may name others; or NULL */
    e3_path_info origin;
    int skipped; /* the e3sym_skip flags that it was read with */

    /* What only an edit in the same format uses. */
    e3_list tails; /* char: what follows the coordinates of an OBJ's vertices, each with a 0 */
    e3_list tail_starts; /* size_t, for each vertex up to the last that has any */
    e3_list face_words;  /* uint16_t: the two bytes after each triangle of an STL, likewise */
    const char *title;   /* the 80 bytes that start a binary STL */
    const char *unit;    /* a 3MF's, or NULL */
    size_t grid_rows;    /* of a PCD, or 0 */
    const struct e3_ply_header *ply;
    const struct e3_original *original; /* the text of a table or the like, for an edit of it */
    struct e3_gltf_scene *gltf; /* a glTF file's document, unless it was read for its shape alone */
};

/* NULL if memory runs out. */
e3sym_file *e3_file_create(void);

/* Points the shape and the info at the lists. False if memory runs out. */
bool e3_file_publish(e3sym_file *file, bool with_attributes);

/* From face number `face` on, faces have this material. False if memory runs out. */
bool e3_use_material(e3_list *face_materials, size_t face, uint32_t material);

/* Adds an image, and a material that is just that. False if memory runs out. */
bool e3_add_texture(e3sym_file *file, e3_image_source image);

/* Adds a line, trimmed, before the next point and face. False if memory runs out. */
bool e3_keep_statement(e3sym_file *file, e3_text line, e3_feature feature);

/* The face that a triangle is part of, and its corners among those of all faces. */
typedef struct {
    uint32_t face, corners[3];
} e3_triangle_origin;

/* One for each triangle of a published file, or NULL if memory runs out. */
e3_triangle_origin *e3_triangle_origins(const e3sym_file *file, e3_arena *arena);

static inline uint8_t e3_color_byte(double level) {
    return (uint8_t)(level > 0 ? e3_min(level, 1) * UINT8_MAX + 0.5 : 0);
}

static inline const char *e3_point_tail(const e3sym_file *file, size_t point) {
    return point < file->tail_starts.count
               ? (const char *)file->tails.items + ((const size_t *)file->tail_starts.items)[point]
               : "";
}

/* A text file may break the type that it declares, and PLY has no integers of 64 bits. Gives the
 * type if it can be written with this value, and otherwise one that can. */
static inline e3_type e3_type_that_holds(e3_type type, double value) {
    static const double lowest[] = {INT8_MIN, 0, INT16_MIN, 0, INT32_MIN, 0};
    static const double highest[] = {INT8_MAX,   UINT8_MAX, INT16_MAX,
                                     UINT16_MAX, INT32_MAX, UINT32_MAX};
    return type == E3_FLOAT32 || (type <= E3_UINT32 && value >= lowest[type] &&
                                  value <= highest[type] && value == floor(value))
               ? type
               : E3_FLOAT64;
}

static inline size_t e3_face_size(const e3sym_file *file, size_t face) {
    return file->face_sizes.count ? ((const uint32_t *)file->face_sizes.items)[face] : 3;
}

static inline size_t e3_file_point_count(const e3sym_file *file) {
    return file->points.count / (size_t)file->shape.dimensions;
}

static inline size_t e3_scalar_size(e3sym_scalar scalar) {
    return scalar == E3SYM_FLOAT32 ? sizeof(float) : sizeof(double);
}
