/* The few calls of assimp that are needed, found at run time. */
#pragma once

#include "io/source.h"

#include <assimp/cimport.h>

typedef struct {
    __typeof__(aiImportFileExWithProperties) *import;
    __typeof__(aiCreatePropertyStore) *create_settings;
    __typeof__(aiSetImportPropertyInteger) *set;
    __typeof__(aiGetErrorString) *last_error;
    __typeof__(aiAttachLogStream) *listen;
} e3_assimp;

/* The library stays loaded, so only the first call is slow. */
e3sym_status e3_load_assimp(e3_source *source, e3_assimp *assimp);
