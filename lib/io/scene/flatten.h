/* A scene as one mesh, with the transforms of its nodes applied in double precision. */
#pragma once

#include "io/scene/sandbox.h"

#include <assimp/scene.h>

typedef struct {
    bool ignores_root; /* its transform only converts the file's units and up axis */
    bool has_linear_colors;
    bool wants_attributes;
    uint64_t most_bytes; /* that the mesh may take */
} e3_flattening;

/* Writes the mesh as binary PLY. The verdict's flags are the e3_feature flags of what it lacks. */
void e3_flatten(const struct aiScene *scene, const e3_flattening *how, FILE *output,
                e3_verdict *verdict);
