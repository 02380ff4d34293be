/* From VTK's arrays to a shape. */
#include "io/read/vtk.h"

/* VTK's numbers for the kinds of cell. */
enum {
    POLY_VERTEX = 2,
    POLY_LINE = 4,
    TRIANGLE = 5,
    TRIANGLE_STRIP = 6,
    POLYGON = 7,
    PIXEL = 8,
    QUAD = 9,
    QUADRATIC_TRIANGLE = 22,
    QUADRATIC_QUAD = 23
};

static const char *const cell_list_names[E3_VTK_CELL_LISTS] = {
    "vertices verts", "lines", "polygons polys", "triangle_strips strips", "cells"};
static const int cell_list_kinds[E3_VTK_CELL_LISTS] = {POLY_VERTEX, POLY_LINE, POLYGON,
                                                       TRIANGLE_STRIP, 0};

static double value_at(const e3_vtk_piece *in, const e3_vtk_array *values, size_t index) {
    return e3_value_at((const char *)in->bytes.items + values->offset +
                           index * e3_type_size(values->type),
                       values->type, false);
}

/* NULL if memory runs out. */
static const char *name_component(e3_reader *reader, const e3_vtk_array *values, int index) {
    static const char *const names[][3] = {[E3_VTK_POINTS] = {"x", "y", "z"},
                                           [E3_VTK_NORMALS] = {"nx", "ny", "nz"},
                                           [E3_VTK_COLORS] = {"red", "green", "blue"},
                                           [E3_VTK_TEXTURE_COORDINATES] = {"s", "t", "r"}};
    if (values->meaning && values->width > 1 && index < 3)
        return names[values->meaning][index];
    return e3_component_name(reader, e3_text_of(values->name), index, values->width);
}

/* Later pieces have the first one's arrays. */
static e3sym_status add_points(e3_vtk_piece *in, size_t *point_count) {
    e3_reader *reader = in->reader;
    *point_count = 0;
    if (!in->point_arrays.count)
        return E3SYM_OK;
    const e3_vtk_array *points = NULL, *end = in->point_arrays.items + in->point_arrays.count;
    int64_t width = 0;
    for (const e3_vtk_array *at = in->point_arrays.items; at < end; width += at++->width)
        points = at->meaning == E3_VTK_POINTS ? at : points;
    *point_count = points ? points->count / 3 : 0;
    if (!*point_count)
        return E3SYM_OK;
    if (width > E3SYM_MAX_COLUMNS)
        return e3_too_large(reader->source, "a point is past the limit of %d values",
                            E3SYM_MAX_COLUMNS);
    bool is_first = !in->columns.columns;
    if (is_first)
        in->columns = (e3_column_plan){.columns = E3_ZEROED(&reader->scratch, e3_column, width),
                                       .count = (int)width,
                                       .dimensions = 3};
    if (!in->columns.columns)
        return e3_no_memory(reader->source);
    int column = 0;
    for (const e3_vtk_array *at = in->point_arrays.items; at < end; at++) {
        size_t size = e3_type_size(at->type);
        if (at->count != *point_count * (size_t)at->width || width != in->columns.count ||
            points->width != 3)
            return e3_damaged(reader->source, "its array \"%.40s\" does not match the points",
                              at->name);
        for (int i = 0; i < at->width; i++, column++) {
            e3_column *to = &in->columns.columns[column];
            const char *name = is_first ? name_component(reader, at, i) : to->name;
            if (!name)
                return e3_no_memory(reader->source);
            *to = (e3_column){name, at->type, at->offset + (size_t)i * size,
                              (size_t)at->width * size, false};
            if (at == points)
                in->columns.axes[i] = column;
        }
    }
    E3_TRY(is_first ? e3_columns_plan(reader, &in->columns, *point_count) : E3SYM_OK);
    in->columns.is_bare = false;
    return e3_columns_add_records(reader, &in->columns, in->bytes.items, *point_count);
}

/* Every other triangle of a strip is turned over, and a pixel lists its corners row by row. */
static e3sym_status add_cell(e3_vtk_piece *in, const e3_vtk_array *corners, size_t first,
                             size_t size, double kind, size_t point_count) {
    e3_reader *reader = in->reader;
    e3_list *added = &reader->file->corners;
    size_t base = e3_file_point_count(reader->file) - point_count;
    if (kind <= POLY_LINE) {
        reader->file->unread |= kind > POLY_VERTEX ? E3_LINES : 0;
        return E3SYM_OK;
    }
    if (kind > QUAD && kind != QUADRATIC_TRIANGLE && kind != QUADRATIC_QUAD)
        return e3_damaged(reader->source,
                          "it has cells of type %.0f, which are no surface: extract that first",
                          kind);
    bool is_strip = kind == TRIANGLE_STRIP;
    size_t sides = is_strip ? 3 : kind > QUAD ? size / 2 : size;
    for (size_t face = 0; face + sides <= size && (is_strip || !face); face++) {
        size_t start = added->count;
        for (size_t i = 0; i < sides; i++) {
            bool is_swapped =
                (is_strip && face % 2 && i < 2) || (kind == PIXEL && size == 4 && i > 1);
            E3_TRY(e3_add_corner(reader, value_at(in, corners, first + face + (i ^ is_swapped)),
                                 point_count));
            ((uint32_t *)added->items)[added->count - 1] += (uint32_t)base;
        }
        E3_TRY(e3_end_face(reader, start));
    }
    return E3SYM_OK;
}

/* Takes the next cell at once if it is a sound triangle, as nearly all are. */
static bool add_triangle(e3_vtk_piece *in, const e3_vtk_array *corners, size_t first,
                         size_t point_count, uint32_t base) {
    e3sym_file *file = in->reader->file;
    size_t size = e3_type_size(corners->type);
    if (file->face_sizes.count || (corners->type != E3_INT32 && corners->type != E3_INT64))
        return false;
    const char *at = (const char *)in->bytes.items + corners->offset + first * size;
    uint32_t *to = (uint32_t *)file->corners.items + file->corners.count;
    for (int i = 0; i < 3; i++, at += size) {
        uint64_t point = size == sizeof(uint32_t) ? e3_uint32_at(at) : e3_uint64_at(at);
        if (point >= point_count)
            return false;
        to[i] = base + (uint32_t)point;
    }
    file->corners.count += 3;
    file->face_count++;
    return true;
}

static e3sym_status add_cells(e3_vtk_piece *in, const e3_vtk_cells *list, int kind,
                              size_t point_count) {
    e3_list *added = &in->reader->file->corners;
    uint32_t base = (uint32_t)(e3_file_point_count(in->reader->file) - point_count);
    size_t at = 0;
    for (size_t cell = 0; list->is_counted ? at < list->corners.count : cell < list->ends.count;
         cell++) {
        double end = list->is_counted ? value_at(in, &list->corners, at) + (double)(at + 1)
                                      : value_at(in, &list->ends, cell);
        at += list->is_counted;
        if (!(end >= (double)at && end <= (double)list->corners.count) ||
            (!kind && cell >= list->kinds.count))
            return e3_damaged(in->reader->source, "its lists of cells do not match");
        if (added->capacity - added->count < 3 &&
            !e3_list_reserve(added, list->corners.count + 3, sizeof base))
            return e3_no_memory(in->reader->source);
        double own = kind ? kind : value_at(in, &list->kinds, cell);
        if ((size_t)end - at != 3 || (own != TRIANGLE && own != POLYGON) ||
            !add_triangle(in, &list->corners, at, point_count, base))
            E3_TRY(add_cell(in, &list->corners, at, (size_t)end - at, own, point_count));
        at = (size_t)end;
    }
    return E3SYM_OK;
}

e3sym_status e3_vtk_end_piece(e3_vtk_piece *in) {
    size_t point_count;
    in->reader->source->line = 0;
    E3_TRY(add_points(in, &point_count));
    for (int i = 0; i < E3_VTK_CELL_LISTS; i++)
        E3_TRY(add_cells(in, &in->cells[i], cell_list_kinds[i], point_count));
    memset(in->cells, 0, sizeof in->cells);
    in->point_arrays.count = in->bytes.count = 0;
    return E3SYM_OK;
}

/* ---- What both formats share ---- */

int e3_vtk_find_cell_list(e3_text name) {
    int found = e3_list_with(name, cell_list_names, E3_VTK_CELL_LISTS);
    return found < E3_VTK_CELL_LISTS ? found : -1;
}

e3_type e3_vtk_find_type(e3_text name) {
    static const char *const names[E3_TYPE_COUNT] = {
        "int8 char signed_char vtktypeint8", "uint8 unsigned_char vtktypeuint8",
        "int16 short vtktypeint16",          "uint16 unsigned_short vtktypeuint16",
        "int32 int vtkidtype vtktypeint32",  "uint32 unsigned_int vtktypeuint32",
        "int64 long vtktypeint64",           "uint64 unsigned_long vtktypeuint64",
        "float32 float vtktypefloat32",      "float64 double vtktypefloat64"};
    return (e3_type)e3_list_with(name, names, E3_TYPE_COUNT);
}

char *e3_vtk_add_bytes(e3_vtk_piece *in, uint64_t count) {
    char *added = count <= in->room ? E3_GROW(&in->bytes, char, count) : NULL;
    if (count > in->room)
        (void)e3_too_large(in->reader->source, "its arrays expand past the limit for its size");
    else if (!added)
        (void)e3_no_memory(in->reader->source);
    in->room -= added ? count : 0;
    return added;
}

e3sym_status e3_vtk_add_text(e3_vtk_piece *in, e3_text text) {
    for (double value; e3_take_number(&text, &value);) {
        char *to = e3_vtk_add_bytes(in, sizeof value);
        if (!to)
            return in->reader->source->status;
        memcpy(to, &value, sizeof value);
    }
    return e3_skip_blanks(&text) ? e3_expected(in->reader->source, text, "a number") : E3SYM_OK;
}

void e3_vtk_end_array(e3_vtk_piece *in, e3_vtk_array *values, bool is_text, bool is_big_endian) {
    if (!values->meaning && values->type == E3_UINT8 && (values->width == 3 || values->width == 4))
        values->meaning = E3_VTK_COLORS;
    if (!values->meaning && values->width == 3 && e3_is(e3_text_of(values->name), "normals"))
        values->meaning = E3_VTK_NORMALS;
    values->type = is_text ? E3_FLOAT64 : values->type;
    size_t size = e3_type_size(values->type);
    values->count = (in->bytes.count - values->offset) / size;
    for (size_t i = 0; is_big_endian && !is_text && i < values->count; i++) {
        char *at = (char *)in->bytes.items + values->offset + i * size;
        if (size == sizeof(uint64_t))
            memcpy(at, &(uint64_t){__builtin_bswap64(e3_uint64_at(at))}, sizeof(uint64_t));
        else if (size == sizeof(uint32_t))
            memcpy(at, &(uint32_t){__builtin_bswap32(e3_uint32_at(at))}, sizeof(uint32_t));
        else if (size == sizeof(uint16_t))
            memcpy(at, &(uint16_t){__builtin_bswap16(e3_uint16_at(at))}, sizeof(uint16_t));
    }
}

e3sym_status e3_vtk_keep_point_array(e3_vtk_piece *in, e3_vtk_array values) {
    return e3_check_memory(in->reader->source,
                           E3_PUSH(&in->point_arrays, &in->reader->scratch, values));
}

bool e3_vtk_wants_point_data(const e3_reader *reader) {
    return e3_wants_attributes(reader) || e3_wants_colors(reader) || reader->options.weights ||
           reader->options.labels;
}

e3sym_status e3_read_vtk(e3_reader *reader) {
    e3_source *source = reader->source;
    e3_vtk_piece in = {.reader = reader,
                       .room = E3_BASE_MESH_BYTES + E3_MOST_EXPANSION * source->size};
    E3_TRY(e3_source_start_text(source));
    e3sym_status status = e3_starts_with(e3_trimmed(source->window), "<") ? e3_vtk_read_xml(&in)
                                                                          : e3_vtk_read_legacy(&in);
    e3_list_free(&in.bytes);
    return status;
}
