/* Readies a glTF file for assimp, which refuses a whole file for a fault in a material or in its
 * padding, without saying why, and misreads some extensions. This runs in the sandbox, which frees
 * what it allocates. */
#pragma once

#include "io/scene/sandbox.h"

/* Replaces *bytes, of glTF or GLB, with the same geometry alone. The verdict gets any failure, and
 * the e3_feature flags of what was removed. */
void e3_strip_gltf(e3_text *bytes, e3_verdict *verdict);
