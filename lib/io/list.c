#include "io/list.h"

#include "base/os.h"

#include <stdlib.h>
#include <string.h>

enum {
    LEAST_CAPACITY = 64
};

bool e3_list_reserve(e3_list *list, size_t more, size_t size) {
    if (list->items && list->capacity - list->count >= more)
        return true;
    if (more > SIZE_MAX / 4 / size - list->count)
        return false;
    size_t capacity = list->capacity + list->capacity / 2 + LEAST_CAPACITY;
    capacity = capacity > list->count + more ? capacity : list->count + more;
    void *items = realloc(list->items, capacity * size);
    if (!items)
        return false;
    e3_advise_huge_pages(items, capacity * size);
    list->items = items;
    list->capacity = capacity;
    return true;
}

void e3_list_free(e3_list *list) {
    free(list->items);
    *list = (e3_list){0};
}

bool e3_list_pad(e3_list *list, size_t count, size_t size, int byte) {
    if (list->count >= count)
        return true;
    size_t more = count - list->count;
    void *added = e3_list_grow(list, more, size);
    return added && memset(added, byte, more * size);
}

bool e3_list_append(e3_list *list, const void *items, size_t count, size_t size) {
    void *added = e3_list_grow(list, count, size);
    return added && (!count || memcpy(added, items, count * size));
}
