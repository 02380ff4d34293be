/* A glTF 2.0 scene, built a mesh at a time and written as GLB. */
#pragma once

#include "io/write/writer.h"

#include <jansson.h>

typedef struct {
    json_t *document;
    e3_list data;
    bool is_out_of_memory; /* later steps then do nothing, and the last one fails */
} e3_gltf;

e3_gltf e3_gltf_begin(void);

/* `name` and `color`, which is sRGB with its opacity, may be NULL. */
void e3_gltf_add(e3_gltf *scene, e3_writer *writer, const char *name, const float *color);

/* Writes the scene unless `status` is a failure, and frees it. */
e3sym_status e3_gltf_end(e3_gltf *scene, e3_writer *writer, e3sym_status status);
