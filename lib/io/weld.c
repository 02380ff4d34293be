#include "io/weld.h"

#include "base/random.h"

typedef struct {
    double place[3];
    uint64_t color;
} vertex;

static vertex vertex_at(const e3sym_file *file, size_t point) {
    vertex found = {0};
    for (size_t axis = 0; axis < 3; axis++) /* adding 0 turns -0 into 0 */
        found.place[axis] = 0.0 + (file->shape.scalar == E3SYM_FLOAT32
                                       ? ((const float *)file->points.items)[3 * point + axis]
                                       : ((const double *)file->points.items)[3 * point + axis]);
    if (file->colors.count)
        memcpy(&found.color, (const uint8_t *)file->colors.items + 3 * point, 3);
    return found;
}

static uint64_t hash_of(const vertex *key) {
    uint64_t hash = key->color;
    for (int axis = 0; axis < 3; axis++)
        hash = e3_hash(hash ^ e3_uint64_at((const char *)&key->place[axis]));
    return hash;
}

static bool is_same(const vertex *a, vertex b) {
    bool same = a->color == b.color;
    for (int axis = 0; axis < 3; axis++)
        same &= e3_uint64_at((const char *)&a->place[axis]) ==
                e3_uint64_at((const char *)&b.place[axis]);
    return same;
}

static void move_item(e3_list *list, size_t size, size_t from, size_t to) {
    if (list->count)
        memmove((char *)list->items + to * size, (char *)list->items + from * size, size);
}

/* `slots` is an open hash table of new indices plus one. */
static void merge(e3sym_file *file, uint32_t *slots, size_t mask, uint32_t *new_index) {
    size_t count = e3_file_point_count(file), kept = 0;
    for (size_t point = 0; point < count; point++) {
        vertex key = vertex_at(file, point);
        size_t slot = hash_of(&key) & mask;
        while (slots[slot] && !is_same(&key, vertex_at(file, slots[slot] - 1)))
            slot = (slot + 1) & mask;
        if (!slots[slot]) {
            move_item(&file->points, 3 * e3_scalar_size(file->shape.scalar), point, kept);
            move_item(&file->colors, 3, point, kept);
            slots[slot] = (uint32_t)++kept;
        }
        new_index[point] = slots[slot] - 1;
    }
    file->points.count = 3 * kept;
    file->colors.count = file->colors.count ? 3 * kept : 0;
    uint32_t *corners = file->corners.items;
    for (size_t corner = 0; corner < file->corners.count; corner++)
        corners[corner] = new_index[corners[corner]];
}

static bool move_to_corners(e3_attribute_lists *attribute, const e3_list *corners) {
    return !attribute->values.count || attribute->indices.count ||
           e3_list_append(&attribute->indices, corners->items, corners->count, sizeof(uint32_t));
}

bool e3_weld(e3sym_file *file) {
    size_t count = e3_file_point_count(file), slot_count = 2;
    while (slot_count < count + count / 2)
        slot_count *= 2;
    e3_list table = {0};
    bool ready = e3_list_pad(&table, slot_count + count, sizeof(uint32_t), 0) &&
                 move_to_corners(&file->normals, &file->corners) &&
                 move_to_corners(&file->texture_coordinates, &file->corners);
    if (ready)
        merge(file, table.items, slot_count - 1, (uint32_t *)table.items + slot_count);
    e3_list_free(&table);
    return ready;
}
