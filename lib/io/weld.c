/* A hash table finds each point's first copy. A closed mesh has one vertex for six corners, so the
 * table starts at that size, where more of it stays in the cache, and doubles when it must. Points
 * come in batches, so that their slots are fetched together. */
#include "io/weld.h"

typedef struct {
    double place[3];
    uint64_t color;
} colored_place;

typedef struct {
    const char *known, *wanted;
    size_t size;
} query;

static inline bool is_wanted(const void *context, uint32_t number) {
    const query *asked = context;
    return !memcmp(asked->known + number * asked->size, asked->wanted, asked->size);
}

/* The two halves of a wide product, folded, depend on every bit of both factors. */
static inline uint64_t hash_of(const char *key, size_t size) {
    __extension__ typedef unsigned __int128 wide;
    uint64_t hash = e3_uint32_at(key + size - sizeof(uint32_t));
    for (size_t at = 0; at + sizeof hash <= size; at += sizeof hash) {
        wide product = (wide)(hash * UINT64_C(0xff51afd7ed558ccd) ^ e3_uint64_at(key + at)) *
                       UINT64_C(0x9e3779b97f4a7c15);
        hash = (uint64_t)(product >> 64) ^ (uint64_t)product;
    }
    return hash;
}

/* `keys` counts words of four bytes. Always inlined, so that `size` is a constant. */
__attribute__((always_inline)) static inline bool weld_batch(e3_welder *welder, e3_list *keys,
                                                             const char *batch, size_t count,
                                                             size_t size, uint32_t *numbers) {
    size_t words = size / sizeof(uint32_t), known = keys->count / words;
    if (!e3_list_reserve(keys, count * words, sizeof(uint32_t)))
        return false;
    char *items = keys->items;
    if (!welder->table.slots || 2 * (known + count) > welder->table.mask) {
        size_t expected = welder->corner_count / 6 + E3_WELD_BATCH;
        e3_arena_free(&welder->arena);
        if (!e3_table_new(&welder->table, known ? 2 * known + count : expected + expected / 16,
                          &welder->arena))
            return false;
        for (size_t i = 0; i < known; i++)
            e3_table_intern(&welder->table, hash_of(items + i * size, size), is_wanted,
                            &(query){items, items + i * size, size}, (uint32_t)i);
    }
    const e3_table table = welder->table;
    uint64_t hashes[E3_WELD_BATCH];
    for (size_t i = 0; i < count; i++) {
        hashes[i] = hash_of(batch + i * size, size);
        __builtin_prefetch(&table.slots[hashes[i] & table.mask]);
    }
    for (size_t i = 0; i < count; i++)
        __builtin_prefetch(items + table.slots[hashes[i] & table.mask] * size);
    /* Whether a point is new cannot be predicted, so no branch asks. It is stored as if it were,
     * and an empty slot leads to that copy. */
    for (size_t i = 0; i < count; i++, batch += size) {
        memcpy(items + known * size, batch, size);
        uint32_t *slot = &table.slots[hashes[i] & table.mask], number = *slot - 1;
        number = number < known ? number : (uint32_t)known;
        const query asked = {items, batch, size};
        if (!is_wanted(&asked, number)) {
            /* Its other corners come soon, so it changes places with the one that was in its way.
             */
            uint32_t *found = e3_table_slot(&table, hashes[i], is_wanted, &asked);
            number = *found ? *found - 1 : (uint32_t)known;
            *found = *slot;
        }
        *slot = number + 1;
        numbers[i] = number;
        known += number == known;
    }
    keys->count = known * words;
    return true;
}

bool e3_weld_floats(e3_welder *welder, e3_list *points, float *batch, size_t count,
                    uint32_t *numbers) {
    for (size_t i = 0; i < 3 * count; i++)
        batch[i] += 0.0F; /* turns -0 into 0 */
    return weld_batch(welder, points, (const char *)batch, count, 3 * sizeof(float), numbers);
}

static colored_place place_of(const e3sym_file *file, size_t point) {
    colored_place found = {0};
    for (size_t axis = 0; axis < 3; axis++)
        found.place[axis] = 0.0 + (file->shape.scalar == E3SYM_FLOAT32
                                       ? ((const float *)file->points.items)[3 * point + axis]
                                       : ((const double *)file->points.items)[3 * point + axis]);
    if (file->colors.count)
        memcpy(&found.color, (const uint8_t *)file->colors.items + 3 * point, 3);
    return found;
}

static void move_item(e3_list *list, size_t size, size_t from, size_t to) {
    if (list->count)
        memmove((char *)list->items + to * size, (char *)list->items + from * size, size);
}

static void merge(e3sym_file *file, const uint32_t *numbers) {
    size_t count = e3_file_point_count(file), kept = 0;
    for (size_t point = 0; point < count; point++)
        if (numbers[point] == kept) {
            move_item(&file->points, 3 * e3_scalar_size(file->shape.scalar), point, kept);
            move_item(&file->colors, 3, point, kept++);
        }
    file->points.count = 3 * kept;
    file->colors.count = file->colors.count ? 3 * kept : 0;
    uint32_t *corners = file->corners.items;
    for (size_t corner = 0; corner < file->corners.count; corner++)
        corners[corner] = numbers[corners[corner]];
}

static bool move_to_corners(e3_attribute_lists *attribute, const e3_list *corners) {
    return !attribute->values.count || attribute->indices.count ||
           e3_list_append(&attribute->indices, corners->items, corners->count, sizeof(uint32_t));
}

bool e3_weld(e3sym_file *file) {
    size_t count = e3_file_point_count(file);
    e3_welder welder = {.corner_count = count};
    e3_list keys = {0}, list = {0};
    uint32_t *numbers = E3_GROW(&list, uint32_t, count);
    bool done = numbers && move_to_corners(&file->normals, &file->corners) &&
                move_to_corners(&file->texture_coordinates, &file->corners);
    for (size_t first = 0, taken; done && first < count; first += taken) {
        colored_place batch[E3_WELD_BATCH];
        for (taken = 0; taken < E3_WELD_BATCH && first + taken < count; taken++)
            batch[taken] = place_of(file, first + taken);
        done =
            weld_batch(&welder, &keys, (const char *)batch, taken, sizeof *batch, numbers + first);
    }
    if (done)
        merge(file, numbers);
    e3_list_free(&keys);
    e3_list_free(&list);
    e3_arena_free(&welder.arena);
    return done;
}
