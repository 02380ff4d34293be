/* The separate objects of a scene, and the ground that they stand on. */
#pragma once

#include "shape/body.h"

enum {
    E3_ON_GROUND = -1,
    E3_IN_NO_PIECE = -2
};

/* It lives in the task's scratch. */
typedef struct {
    e3_body body;
    int count;
    int32_t *piece_of; /* for each of a mesh's triangles, or else for each site */
    bool has_ground;
    vec3 up; /* the ground is up . x + offset = 0, in the input's coordinates */
    double offset;
} e3_pieces;

e3sym_status e3_find_pieces(e3_pieces *pieces, const e3sym_shape *shape, e3_task *task);
