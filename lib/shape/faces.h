/* The faces of a mesh: its smooth runs of triangles. */
#pragma once

#include "shape/mesh.h"

typedef struct {
    double area;
    vec3 center, normal; /* the mean of the normals, which is shorter where it is curved */
    mat3 spread;
    double size; /* the root of the trace of that */
} e3_smooth_face;

typedef struct {
    int count;
    e3_smooth_face *items;
    int32_t *face_of; /* for each triangle. Faces are numbered in the order of their first ones. */
    bool has_flats; /* a tenth of its edges lie within flat faces, so it was drawn and not measured
                     */
    bool is_convex; /* it is closed and its edges bend one way, so it has no thread and no teeth */
} e3_faces;

/* They live in the task's scratch. */
e3sym_status e3_find_faces(const e3_mesh *mesh, e3_faces *faces, e3_task *task);

static inline bool e3_face_is_flat(const e3_smooth_face *face) {
    return vec3_length(face->normal) > 0.995;
}
