/* The growing array. It lives in an arena, which keeps its earlier copies: as much again, at most.
 */
#pragma once

#include "base/arena.h"

#include <stdbool.h>

/* Zero is an empty one. */
#define E3_ARRAY(type)                                                                             \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, room;                                                                        \
    }

/* Makes room for `more` items. False when memory runs out; the array is then as it was. */
#define E3_RESERVE(array, more, arena)                                                             \
    ((array)->count + (more) <= (array)->room ||                                                   \
     e3_array_grow(&(array)->items, &(array)->room, (array)->count + (more),                       \
                   sizeof *(array)->items, arena))

/* The item may be a compound literal. */
#define E3_PUSH(array, arena, ...)                                                                 \
    (E3_RESERVE(array, 1, arena) && ((array)->items[(array)->count++] = (__VA_ARGS__), true))

/* `items` is the address of the array's pointer. */
bool e3_array_grow(void *items, size_t *room, size_t wanted, size_t size, e3_arena *arena);
