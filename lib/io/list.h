/* A file's points and faces as they are read. Unlike base/array.h it grows in place, since an
 * arena would keep each earlier copy of gigabytes. Zero is an empty one. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    void *items;
    size_t count, capacity;
} e3_list;

/* Makes room for `more` items of `size` bytes. False if memory runs out. */
bool e3_list_reserve(e3_list *list, size_t more, size_t size);
void e3_list_free(e3_list *list);

/* Adds `more` items, not cleared, and gives the first; or NULL if memory runs out. */
static inline void *e3_list_grow(e3_list *list, size_t more, size_t size) {
    if ((!list->items || list->capacity - list->count < more) && !e3_list_reserve(list, more, size))
        return NULL;
    list->count += more;
    return (char *)list->items + (list->count - more) * size;
}

#define E3_GROW(list, type, more) ((type *)e3_list_grow(list, (size_t)(more), sizeof(type)))

/* Adds items of `size` bytes, each byte set to `byte`, until there are `count`. */
bool e3_list_pad(e3_list *list, size_t count, size_t size, int byte);
bool e3_list_append(e3_list *list, const void *items, size_t count, size_t size);

#define E3_APPEND(list, item) e3_list_append(list, (const void *)&(item), 1, sizeof(item))
