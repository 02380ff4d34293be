/* An edit of a glTF file, written into its own document. */
#pragma once

#include "io/gltf/placement.h"
#include "io/write/writer.h"

/* Whether the output differs from a glTF source only in its points and triangles. */
bool e3_gltf_can_edit(const e3_output *output);

/* Fills an empty document. */
e3sym_status e3_gltf_edit(e3_gltf *gltf, e3_writer *writer, bool as_glb);

/* ---- Between edit.c and rebuild.c ---- */

typedef struct {
    const e3_output *output;
    const e3_gltf_scene *scene;
    e3_gltf original;                    /* the scene's, with scratch memory of this edit's own */
    e3_gltf *gltf;                       /* the one that is written */
    uint32_t *accessor_uses, *view_uses; /* of those in the original */
    uint32_t *latest_vertex;             /* at each point of the shape, or E3_NO_INDEX */
} e3_gltf_editor;

/* Points a member of the object at new values. They take the place of the old, if nothing else
 * uses those. */
void e3_gltf_replace(e3_gltf_editor *edit, json_t *object, const char *key,
                     const e3_accessor *accessor, bool is_attribute);

/* Where a vertex must be in its mesh, less its morphs, to be at this point of the shape. */
vec3f e3_gltf_unplace(const e3_gltf_editor *edit, size_t point, const e3_isometry *placement,
                      vec3 morphing, vec3 otherwise);

/* Gives a primitive the repaired shape's triangles, or without any its points, that came from the
 * piece. */
e3sym_status e3_gltf_rebuild(e3_gltf_editor *edit, const e3_gltf_piece *piece, json_t *primitive,
                             const uint32_t *items, size_t count);
