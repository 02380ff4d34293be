#include "io/read/reader.h"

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

e3sym_status e3_name_label(e3_reader *reader, e3_text name, int32_t *label) {
    e3_list *names = &reader->file->label_names;
    const char *const *known = names->items;
    if (2 * names->count >= reader->label_table.mask) {
        if (!e3_table_new(&reader->label_table, 2 * names->count, &reader->scratch))
            return e3_no_memory(reader->source);
        for (size_t i = 0; i < names->count; i++)
            e3_intern_name(&reader->label_table, known, e3_text_of(known[i]), (uint32_t)i);
    }
    name = e3_before(name, '\0');
    *label = (int32_t)e3_intern_name(&reader->label_table, known, name, (uint32_t)names->count);
    if ((size_t)*label < names->count)
        return E3SYM_OK;
    const char *copy = e3_copy_text(&reader->file->arena, name);
    return e3_check_memory(reader->source, copy && E3_APPEND(names, copy));
}

void e3_end_reading(e3_reader *reader) {
    e3_list_free(&reader->color_levels);
    e3_list_free(&reader->face_color_levels);
    e3_arena_free(&reader->scratch);
    e3_source_close(reader->source);
}
