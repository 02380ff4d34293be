/* A new glTF 2.0 document, built a mesh at a time. A failure stays in its source. */
#pragma once

#include "io/gltf/document.h"
#include "io/write/writer.h"

e3_write_fn e3_write_gltf;

/* For an empty document. */
void e3_gltf_begin(e3_gltf *scene);

/* `name` and `color`, which is sRGB with its opacity, may be NULL. */
void e3_gltf_add(e3_gltf *scene, e3_writer *writer, const char *name, const float *color);
