/* The only files that assimp can open: the input, and the buffers that a glTF file names in its own
 * folder or below. This runs in the sandbox, which frees what it allocates. */
#pragma once

#include "io/text.h"

#include <assimp/cfileio.h>

typedef struct {
    const char *name; /* by which assimp knows the input */
    e3_text bytes;
    const char *path;  /* of the input, or NULL to allow no other file */
    uint64_t opened;   /* the size of the other files */
    char refused[200]; /* the first that could not be opened */
    bool is_out_of_memory;
} e3_access;

struct aiFileIO e3_file_system(e3_access *access);
