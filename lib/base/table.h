/* The hash table: it finds the first of the items that are equal. The items stay in the caller's
 * arrays, and the table holds only their numbers. Open addressing, at most half full. */
#pragma once

#include "base/arena.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint32_t *slots; /* an item's number plus 1, or 0 */
    size_t mask;
} e3_table;

/* Whether the stored item `number` equals the one that is looked for. */
typedef bool e3_equals_fn(const void *wanted, uint32_t number);

/* Room for `most` items, or false when memory runs out. */
static inline bool e3_table_new(e3_table *table, size_t most, e3_arena *arena) {
    size_t count = 16;
    while (count < 2 * most)
        count *= 2;
    *table = (e3_table){E3_ZEROED(arena, uint32_t, count), count - 1};
    return table->slots != NULL;
}

static inline uint32_t *e3_table_slot(const e3_table *table, uint64_t hash, e3_equals_fn *equals,
                                      const void *wanted) {
    size_t slot = hash & table->mask;
    while (table->slots[slot] && !equals(wanted, table->slots[slot] - 1))
        slot = (slot + 1) & table->mask;
    return &table->slots[slot];
}

/* The number of the equal item, or -1. */
static inline int64_t e3_table_find(const e3_table *table, uint64_t hash, e3_equals_fn *equals,
                                    const void *wanted) {
    return (int64_t)*e3_table_slot(table, hash, equals, wanted) - 1;
}

/* The number of the equal item. Where there is none, it stores `number` and returns that. */
static inline uint32_t e3_table_intern(const e3_table *table, uint64_t hash, e3_equals_fn *equals,
                                       const void *wanted, uint32_t number) {
    uint32_t *slot = e3_table_slot(table, hash, equals, wanted);
    if (!*slot)
        *slot = number + 1;
    return *slot - 1;
}

/* Items that are known by a name of 64 bits, which is their hash too. */
typedef struct {
    const uint64_t *names;
    uint64_t name;
} e3_named;

static inline bool e3_has_name(const void *wanted, uint32_t number) {
    const e3_named *query = wanted;
    return query->names[number] == query->name;
}

static inline int64_t e3_table_find_name(const e3_table *table, const uint64_t *names,
                                         uint64_t name) {
    return e3_table_find(table, name, e3_has_name, &(e3_named){names, name});
}

/* The first item with the name of item `number`. */
static inline uint32_t e3_table_intern_name(const e3_table *table, const uint64_t *names,
                                            uint32_t number) {
    return e3_table_intern(table, names[number], e3_has_name, &(e3_named){names, names[number]},
                           number);
}
