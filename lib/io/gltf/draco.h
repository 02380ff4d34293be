/* KHR_draco_mesh_compression, through e3sym-import. */
#pragma once

#include "io/gltf/document.h"

#define E3_GLTF_DRACO "KHR_draco_mesh_compression"

/* Gives each compressed primitive plain accessors, and removes the extension. */
e3sym_status e3_gltf_expand_draco(e3_gltf *gltf);
