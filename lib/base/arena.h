/* Memory that is freed all at once, so that no error path has anything to undo. */
#pragma once

#include <stddef.h>

typedef struct e3_block e3_block;

/* Zero is an empty arena. One thread uses it at a time. */
typedef struct {
    e3_block *newest;
    size_t used;
} e3_arena;

/* Not cleared, aligned to 64 bytes, and followed by 64 bytes that a vector load may read. Gives
 * NULL when memory runs out or the size overflows. */
void *e3_arena_alloc(e3_arena *arena, size_t count, size_t size);
void *e3_arena_zeroed(e3_arena *arena, size_t count, size_t size);

/* Frees a large array early. A small one, or one that is not the arena's, stays. */
void e3_arena_release(e3_arena *arena, const void *array);

/* Frees what was allocated since `mark`, an earlier copy of the arena. */
void e3_arena_rewind(e3_arena *arena, e3_arena mark);
void e3_arena_free(e3_arena *arena);

#define E3_NEW(arena, type, count) ((type *)e3_arena_alloc(arena, (size_t)(count), sizeof(type)))
#define E3_ZEROED(arena, type, count)                                                              \
    ((type *)e3_arena_zeroed(arena, (size_t)(count), sizeof(type)))
