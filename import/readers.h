/* The readers of e3sym-import. Each writes its result to standard output. */
#pragma once

#include "io/verdict.h"

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

#define PAST_MEMORY "it expands past the limit for its size, or past the memory there is"

typedef void reader_fn(const char *bytes, size_t size);
reader_fn read_fbx, read_collada, read_draco, read_step;

extern e3_verdict verdict;

/* The most bytes that a mesh may take, with its instances. */
extern uint64_t most_mesh_bytes;

/* Call this before the first byte of the result. */
void begin_result(void);

/* Ends the program with this cause, and any detail after it. */
__attribute__((noreturn)) void refuse(e3_import_end end, const char *cause, const char *detail);

#ifdef __cplusplus
}
#endif
