#include "base/arena.h"

#include "base/os.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum {
    ALIGNMENT = 64,
    READ_AHEAD = 64,
    HUGE_PAGE = 2 << 20
};

/* With a block for each request, the sanitizers see each array's bounds, and a test can fail each
 * request in turn. */
#ifdef E3_SEPARATE_BLOCKS
static const size_t least_block = 0, least_apart = 1;
#else
static const size_t least_block = (size_t)96 * 1024;
/* A smaller array is not worth a second malloc. */
static const size_t least_apart = (size_t)8 << 20;
#endif

struct e3_block {
    e3_block *older;
    unsigned char *start;
    size_t capacity, total; /* the second with the older blocks */
    void *apart;            /* the memory of a block that holds one array, until that is released */
};

/* Faulting in small pages takes a third of the time that a mesh of 100,000 triangles needs. So once
 * an arena would fill a huge page, its middling arrays share blocks of those, which double. */
static e3_block *new_block(e3_block *older, size_t bytes) {
    size_t before = older ? older->total : 0;
    bool alone = bytes >= least_apart,
         shared = !alone && bytes > least_block && before + bytes > HUGE_PAGE;
    size_t grown = before + bytes < least_apart ? before + bytes : least_apart;
    size_t capacity = shared                ? grown + -grown % HUGE_PAGE
                      : bytes > least_block ? bytes
                                            : least_block;
    size_t alignment = shared ? HUGE_PAGE : ALIGNMENT, padded = alignment + capacity + READ_AHEAD;
    e3_block *block = malloc(sizeof *block + (alone ? 0 : padded));
    unsigned char *memory = !block ? NULL : alone ? malloc(padded) : (unsigned char *)(block + 1);
    if (!memory) {
        free(block);
        return NULL;
    }
    *block = (e3_block){older, memory + (-(uintptr_t)memory % alignment), capacity,
                        before + capacity, alone ? memory : NULL};
    if (alone)
        e3_advise_huge_pages(memory, padded);
    else if (shared)
        e3_advise_huge_range(block->start, capacity);
    return block;
}

void *e3_arena_alloc(e3_arena *arena, size_t count, size_t size) {
    if (size && count > SIZE_MAX / 4 / size)
        return NULL;
    size_t bytes = (count * size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (!arena->newest || arena->newest->capacity - arena->used < bytes) {
        e3_block *block = new_block(arena->newest, bytes);
        if (!block)
            return NULL;
        *arena = (e3_arena){block, 0};
    }
    arena->used += bytes;
    return arena->newest->start + (arena->used - bytes);
}

void *e3_arena_zeroed(e3_arena *arena, size_t count, size_t size) {
    void *memory = e3_arena_alloc(arena, count, size);
    return memory ? memset(memory, 0, count * size) : NULL;
}

void e3_arena_release(e3_arena *arena, const void *array) {
    for (e3_block *block = arena->newest; block; block = block->older)
        if (block->start == array) {
            free(block->apart);
            block->apart = NULL;
        }
}

void e3_arena_rewind(e3_arena *arena, e3_arena mark) {
    for (e3_block *block = arena->newest; block != mark.newest;) {
        e3_block *older = block->older;
        free(block->apart);
        free(block);
        block = older;
    }
    *arena = mark;
}

void e3_arena_free(e3_arena *arena) {
    e3_arena_rewind(arena, (e3_arena){0});
}
