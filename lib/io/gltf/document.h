/* A glTF 2.0 document: its JSON, and the bytes of each buffer view. Reading, editing and writing
 * all work on this. */
#pragma once

#include "io/file.h"
#include "io/source.h"

#include <jansson.h>

/* OpenGL's numbers, which glTF uses. */
enum {
    E3_GL_POINTS = 0,
    E3_GL_TRIANGLES = 4,
    E3_GL_STRIP = 5,
    E3_GL_FAN = 6
};

/* Zero but for `source` is an empty one. */
typedef struct e3_gltf {
    json_t *json;
    e3_list views; /* e3_text; `at` is NULL for one that lies outside its buffer */
    e3_arena arena, scratch;
    e3_source *source;  /* takes the errors, and keeps the first */
    uint64_t allowance; /* the bytes that it may still expand to */
} e3_gltf;

/* Reads glTF or GLB from its source, with the buffers that it names. Unless it `lasts`, its views
 * may point into the source. */
e3sym_status e3_gltf_load(e3_gltf *gltf, bool lasts);
void e3_gltf_free(e3_gltf *gltf);

/* Writes it with one buffer, as GLB or as JSON that holds its data. */
e3sym_status e3_gltf_put(e3_gltf *gltf, FILE *stream, bool as_glb);

/* Takes from the allowance, or fails. */
e3sym_status e3_gltf_spend(e3_gltf *gltf, uint64_t count, uint64_t size);

/* The bytes of a "data:" URI; `at` is NULL if it is damaged. */
e3sym_status e3_gltf_decode_data(e3_gltf *gltf, const char *uri, e3_text *bytes);

/* The file name in any other URI, or NULL if memory runs out. */
const char *e3_gltf_file_name(e3_arena *arena, const char *uri);

/* ---- JSON. These take NULL for any value, as something that is absent. ---- */

/* SIZE_MAX unless it is a whole number that is not negative. */
size_t e3_json_index(const json_t *value);

static inline json_t *e3_gltf_at(const e3_gltf *gltf, const char *array, size_t index) {
    return json_array_get(json_object_get(gltf->json, array), index);
}

static inline size_t e3_gltf_count(const e3_gltf *gltf, const char *array) {
    return json_array_size(json_object_get(gltf->json, array));
}

static inline json_t *e3_gltf_item(const e3_gltf *gltf, const char *array, const json_t *index) {
    return e3_gltf_at(gltf, array, e3_json_index(index));
}

/* The bytes of the holder's "bufferView"; `at` is NULL if there are none. */
static inline e3_text e3_gltf_view(const e3_gltf *gltf, const json_t *holder) {
    size_t view = e3_json_index(json_object_get(holder, "bufferView"));
    return view < gltf->views.count ? ((const e3_text *)gltf->views.items)[view] : (e3_text){0};
}

static inline json_t *e3_gltf_extension(const json_t *object, const char *name) {
    return json_object_get(json_object_get(object, "extensions"), name);
}

/* Leaves the values as they are unless the member is an array. */
void e3_json_numbers(const json_t *object, const char *key, double *values, size_t count);

/* These take over `value`, which is NULL if it could not be made. A failure stays in the source.
 * The second makes the array if there is none, and gives the new item's index. */
void e3_gltf_set(e3_gltf *gltf, json_t *object, const char *key, json_t *value);
json_int_t e3_gltf_append(e3_gltf *gltf, json_t *object, const char *array, json_t *value);

void e3_gltf_set_integer(e3_gltf *gltf, json_t *object, const char *key, json_int_t value);

/* Removes its name from the lists of those that are used and required. */
void e3_gltf_drop_extension(e3_gltf *gltf, const char *name);

/* ---- Accessors ---- */

typedef struct {
    const char *data; /* NULL if there is no such accessor */
    size_t count, stride;
    int width;
    e3_type type;
    bool is_normalized;
} e3_accessor;

/* Of one item, in bytes. */
static inline size_t e3_accessor_size(const e3_accessor *accessor) {
    return (size_t)accessor->width * e3_type_size(accessor->type);
}

/* All but `data`, with the stride of packed values. */
e3sym_status e3_gltf_describe(e3_gltf *gltf, const json_t *index, e3_accessor *accessor);

/* An index of NULL gives one that is all zero. A sparse one is filled out in the scratch arena. It
 * is an error to have fewer items or components than these. */
e3sym_status e3_gltf_accessor(e3_gltf *gltf, const json_t *index, size_t least_count,
                              int least_width, e3_accessor *accessor);

/* The integer that stands for 1. */
static inline double e3_accessor_unit(const e3_accessor *accessor) {
    static const double largest[E3_TYPE_COUNT] = {INT8_MAX,   UINT8_MAX, INT16_MAX,
                                                  UINT16_MAX, INT32_MAX, UINT32_MAX};
    return accessor->is_normalized ? largest[accessor->type] : 1;
}

static inline double e3_accessor_value(const e3_accessor *accessor, size_t item, int component) {
    const char *at = accessor->data + item * accessor->stride;
    if (accessor->type == E3_FLOAT32)
        return e3_float_at(at + (size_t)component * sizeof(float));
    double value =
        e3_value_at(at + (size_t)component * e3_type_size(accessor->type), accessor->type, false);
    return accessor->is_normalized ? e3_max(value / e3_accessor_unit(accessor), -1) : value;
}

static inline vec3 e3_accessor_vector(const e3_accessor *accessor, size_t item) {
    return (vec3){e3_accessor_value(accessor, item, 0), e3_accessor_value(accessor, item, 1),
                  e3_accessor_value(accessor, item, 2)};
}

/* Room for the values of one whose count, width and type are set, cleared; or NULL. It sets `data`
 * and `stride`, which for a vertex attribute is a multiple of four. */
char *e3_gltf_allocate(e3_gltf *gltf, e3_accessor *accessor, bool is_attribute);

/* Each writes over the item at `slot`, or for SIZE_MAX adds one, and gives its index. The bytes
 * must last as long as the document. An accessor of three floats gets its bounds. */
json_int_t e3_gltf_put_view(e3_gltf *gltf, e3_text bytes, size_t slot);
json_int_t e3_gltf_put_accessor(e3_gltf *gltf, const e3_accessor *accessor, bool is_attribute,
                                size_t slot, size_t view_slot);
