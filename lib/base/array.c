#include "base/array.h"

#include <string.h>

bool e3_array_grow(void *items, size_t *room, size_t wanted, size_t size, e3_arena *arena) {
    size_t count = wanted > 2 * *room + 8 ? wanted : 2 * *room + 8;
    void *old, *grown = e3_arena_alloc(arena, count, size);
    if (!grown)
        return false;
    memcpy(&old, items, sizeof old);
    if (*room)
        memcpy(grown, old, *room * size);
    memcpy(items, &grown, sizeof grown);
    *room = count;
    return true;
}
