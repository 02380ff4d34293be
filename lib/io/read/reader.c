#include "io/read/reader.h"

#include "base/random.h"

enum {
    ALL_BITS = 0xff /* in each byte of a float, a NaN */
};

e3sym_status e3_add_point(e3_reader *reader, const double *xyz) {
    double *point = E3_GROW(&reader->file->points, double, 3);
    if (!point)
        return e3_no_memory(reader->source);
    memcpy(point, xyz, 3 * sizeof *xyz);
    return E3SYM_OK;
}

e3sym_status e3_add_floats(e3_reader *reader, e3_list *list, const double *values, size_t count) {
    float *added = E3_GROW(list, float, count);
    if (!added)
        return e3_no_memory(reader->source);
    for (size_t i = 0; i < count; i++)
        added[i] = (float)values[i];
    return E3SYM_OK;
}

e3sym_status e3_add_color(e3_reader *reader, e3_list *levels, size_t index, const double *rgb) {
    if (!e3_list_pad(levels, 3 * index, sizeof(float), ALL_BITS))
        return e3_no_memory(reader->source);
    return e3_add_floats(reader, levels, rgb, 3);
}

e3sym_status e3_add_index(e3_reader *reader, e3_list *list, double point, uint64_t point_count) {
    if (!(point >= 0 && point < (double)point_count) || point != (uint32_t)point)
        return e3_damaged(reader->source,
                          "a face index of %.0f is out of range: there are %llu vertices", point,
                          (unsigned long long)point_count);
    uint32_t *corner = E3_GROW(list, uint32_t, 1);
    if (!corner)
        return e3_no_memory(reader->source);
    *corner = (uint32_t)point;
    return E3SYM_OK;
}

static e3sym_status note_face_size(e3_reader *reader, size_t size) {
    e3sym_file *file = reader->file;
    size_t earlier_triangles = file->face_count - file->face_sizes.count;
    uint32_t *sizes = E3_GROW(&file->face_sizes, uint32_t, earlier_triangles + 1);
    if (!sizes)
        return e3_no_memory(reader->source);
    for (size_t i = 0; i < earlier_triangles; i++)
        sizes[i] = 3;
    sizes[earlier_triangles] = (uint32_t)size;
    return E3SYM_OK;
}

static void shorten(e3_list *list, size_t count) {
    list->count = list->count < count ? list->count : count;
}

e3sym_status e3_end_face(e3_reader *reader, size_t first) {
    e3sym_file *file = reader->file;
    size_t size = file->corners.count - first;
    if (size < 3) {
        shorten(&file->corners, first);
        shorten(&file->normals.indices, first);
        shorten(&file->texture_coordinates.indices, first);
        shorten(&reader->face_color_levels, 3 * file->face_count);
        file->unread |= size ? E3_LINES : 0;
        return E3SYM_OK;
    }
    if (size > E3SYM_MAX_FACE_CORNERS)
        return e3_too_large(reader->source, "a face has %zu corners, past the limit of %d", size,
                            E3SYM_MAX_FACE_CORNERS);
    if (size != 3 || file->face_sizes.count)
        E3_TRY(note_face_size(reader, size));
    file->face_count++;
    return E3SYM_OK;
}

e3sym_status e3_add_statement(e3_reader *reader, e3_text line, e3_feature feature) {
    if (!e3_wants_attributes(reader))
        return E3SYM_OK;
    e3sym_file *file = reader->file;
    e3_statement statement = {file->face_count, e3_copy_text(&file->arena, e3_trimmed(line)),
                              feature};
    if (!statement.text || !e3_list_append(&file->statements, &statement, 1, sizeof statement))
        return e3_no_memory(reader->source);
    return E3SYM_OK;
}

/* A slot holds a label plus one, or 0 if it is free. */
static uint32_t *slot_for(const e3_reader *reader, e3_text name) {
    uint64_t hash = 0;
    for (const char *at = name.at; at < name.end; at++)
        hash = e3_hash(hash + (uint8_t)*at);
    const char *const *names = reader->file->label_names.items;
    for (uint32_t *slots = reader->label_slots.items;; hash++) {
        uint32_t *slot = &slots[hash % reader->label_slots.count];
        if (!*slot || (strlen(names[*slot - 1]) == e3_length(name) &&
                       !memcmp(names[*slot - 1], name.at, e3_length(name))))
            return slot;
    }
}

static bool make_room_for_label(e3_reader *reader) {
    const e3_list *names = &reader->file->label_names;
    if (2 * names->count < reader->label_slots.count)
        return true;
    reader->label_slots.count = 0;
    if (!e3_list_pad(&reader->label_slots, 4 * (names->count + 1), sizeof(uint32_t), 0))
        return false;
    for (uint32_t label = 0; label < names->count; label++)
        *slot_for(reader, e3_text_of(((const char **)names->items)[label])) = label + 1;
    return true;
}

e3sym_status e3_name_label(e3_reader *reader, e3_text name, int32_t *label) {
    if (!make_room_for_label(reader))
        return e3_no_memory(reader->source);
    name = e3_before(name, '\0');
    uint32_t *slot = slot_for(reader, name);
    if (!*slot) {
        const char *copy = e3_copy_text(&reader->file->arena, name);
        if (!copy || !e3_list_append(&reader->file->label_names, &copy, 1, sizeof copy))
            return e3_no_memory(reader->source);
        *slot = (uint32_t)reader->file->label_names.count;
    }
    *label = (int32_t)(*slot - 1);
    return E3SYM_OK;
}
