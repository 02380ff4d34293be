/* VTK's surfaces and point sets, in the legacy format (vtk) and in XML (vtp, vtu), as Kitware's
 * "VTK File Formats" gives them. Both are read into the same arrays, a piece at a time. */
#include "base/array.h"
#include "io/read/columns.h"
#include "io/read/xml.h"

#include <math.h>
#include <zlib.h>

enum {
    NAME_BYTES = 64,
    DEFLATE_BEST_RATIO = 1032
};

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

typedef enum {
    PLAIN,
    POINTS,
    NORMALS,
    COLORS,
    TEXTURE_COORDINATES
} meaning;

typedef struct {
    const char *name;
    meaning meaning;
    e3_type type;
    int width;
    size_t offset, count; /* among the piece's bytes, and of single values */
} array;

typedef struct {
    int kind; /* of every cell, or 0 if `kinds` says */
    array kinds, corners;
    array ends;
    bool is_counted; /* there are no ends: a count comes before each cell's corners */
} cell_list;

enum {
    CELL_LISTS = 5
};
static const char *const cell_list_names[CELL_LISTS] = {"vertices verts", "lines", "polygons polys",
                                                        "triangle_strips strips", "cells"};
static const int cell_list_kinds[CELL_LISTS] = {POLY_VERTEX, POLY_LINE, POLYGON, TRIANGLE_STRIP, 0};

typedef struct {
    e3_reader *reader;
    e3_column_plan columns;
    uint64_t room; /* for how many more bytes of arrays */

    e3_list bytes; /* little-endian */
    E3_ARRAY(array) point_arrays;
    cell_list cells[CELL_LISTS];
} piece;

/* ---- From arrays to a shape ---- */

static double value_at(const piece *in, const array *values, size_t index) {
    return e3_value_at((const char *)in->bytes.items + values->offset +
                           index * e3_type_size(values->type),
                       values->type, false);
}

static void name_component(const array *values, int index, char *name) {
    static const char *const names[][3] = {[POINTS] = {"x", "y", "z"},
                                           [NORMALS] = {"nx", "ny", "nz"},
                                           [COLORS] = {"red", "green", "blue"},
                                           [TEXTURE_COORDINATES] = {"s", "t", "r"}};
    if (values->meaning && values->width > 1 && index < 3)
        (void)snprintf(name, NAME_BYTES, "%s", names[values->meaning][index]);
    else if (values->width == 3)
        (void)snprintf(name, NAME_BYTES, "%.40s_%c", values->name, 'x' + index);
    else
        (void)snprintf(name, NAME_BYTES, values->width > 1 ? "%.40s_%d" : "%.40s", values->name,
                       index);
}

/* Later pieces have the first one's arrays. */
static e3sym_status add_points(piece *in, size_t *point_count) {
    e3_reader *reader = in->reader;
    *point_count = 0;
    if (!in->point_arrays.count)
        return E3SYM_OK;
    const array *points = NULL, *end = in->point_arrays.items + in->point_arrays.count;
    int64_t width = 0;
    for (const array *at = in->point_arrays.items; at < end; width += at++->width)
        points = at->meaning == POINTS ? at : points;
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
    char *names = is_first ? E3_NEW(&reader->scratch, char, width *NAME_BYTES) : NULL;
    if (!in->columns.columns || (is_first && !names))
        return e3_no_memory(reader->source);
    int column = 0;
    for (const array *at = in->point_arrays.items; at < end; at++) {
        size_t size = e3_type_size(at->type);
        if (at->count != *point_count * (size_t)at->width || width != in->columns.count ||
            points->width != 3)
            return e3_damaged(reader->source, "its array \"%.40s\" does not match the points",
                              at->name);
        for (int i = 0; i < at->width; i++, column++) {
            e3_column *to = &in->columns.columns[column];
            if (is_first)
                name_component(at, i, names + (size_t)column * NAME_BYTES);
            *to = (e3_column){is_first ? names + (size_t)column * NAME_BYTES : to->name, at->type,
                              at->offset + (size_t)i * size, (size_t)at->width * size, false};
            if (at == points)
                in->columns.axes[i] = column;
        }
    }
    E3_TRY(is_first ? e3_columns_plan(reader, &in->columns, *point_count) : E3SYM_OK);
    in->columns.is_bare = false;
    return e3_columns_add_records(reader, &in->columns, in->bytes.items, *point_count);
}

/* Every other triangle of a strip is turned over, and a pixel lists its corners row by row. */
static e3sym_status add_cell(piece *in, const array *corners, size_t first, size_t size,
                             double kind, size_t point_count) {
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
static bool add_triangle(piece *in, const array *corners, size_t first, size_t point_count,
                         uint32_t base) {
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

static e3sym_status add_cells(piece *in, const cell_list *list, int kind, size_t point_count) {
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

static e3sym_status end_piece(piece *in) {
    size_t point_count;
    in->reader->source->line = 0;
    E3_TRY(add_points(in, &point_count));
    for (int i = 0; i < CELL_LISTS; i++)
        E3_TRY(add_cells(in, &in->cells[i], cell_list_kinds[i], point_count));
    memset(in->cells, 0, sizeof in->cells);
    in->point_arrays.count = in->bytes.count = 0;
    return E3SYM_OK;
}

/* ---- What both formats share ---- */

static int find_cell_list(e3_text name) {
    int found = CELL_LISTS - 1;
    while (found >= 0 && !e3_is_among(name, cell_list_names[found]))
        found--;
    return found;
}

static e3_type find_type(e3_text name) {
    static const char *const names[E3_TYPE_COUNT] = {
        "int8 char signed_char vtktypeint8", "uint8 unsigned_char vtktypeuint8",
        "int16 short vtktypeint16",          "uint16 unsigned_short vtktypeuint16",
        "int32 int vtkidtype vtktypeint32",  "uint32 unsigned_int vtktypeuint32",
        "int64 long vtktypeint64",           "uint64 unsigned_long vtktypeuint64",
        "float32 float vtktypefloat32",      "float64 double vtktypefloat64"};
    e3_type type = E3_INT8;
    while (type < E3_TYPE_COUNT && !e3_is_among(name, names[type]))
        type++;
    return type;
}

/* NULL on a failure, which is then in the source's status. */
static char *add_bytes(piece *in, uint64_t count) {
    char *added = count <= in->room ? E3_GROW(&in->bytes, char, count) : NULL;
    if (count > in->room)
        (void)e3_too_large(in->reader->source, "its arrays expand past the limit for its size");
    else if (!added)
        (void)e3_no_memory(in->reader->source);
    in->room -= added ? count : 0;
    return added;
}

/* Text is read as doubles. */
static e3sym_status add_text(piece *in, e3_text text) {
    for (double value; e3_take_number(&text, &value);) {
        char *to = add_bytes(in, sizeof value);
        if (!to)
            return in->reader->source->status;
        memcpy(to, &value, sizeof value);
    }
    return e3_skip_blanks(&text) ? e3_expected(in->reader->source, text, "a number") : E3SYM_OK;
}

/* The array is what was added since its offset. */
static void end_array(piece *in, array *values, bool is_text, bool is_big_endian) {
    if (!values->meaning && values->type == E3_UINT8 && (values->width == 3 || values->width == 4))
        values->meaning = COLORS;
    if (!values->meaning && values->width == 3 && e3_is(e3_text_of(values->name), "normals"))
        values->meaning = NORMALS;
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

static e3sym_status keep_point_array(piece *in, array values) {
    return E3_PUSH(&in->point_arrays, &in->reader->scratch, values)
               ? E3SYM_OK
               : e3_no_memory(in->reader->source);
}

static bool wants_point_data(const e3_reader *reader) {
    return e3_wants_attributes(reader) || e3_wants_colors(reader) || reader->options.weights ||
           reader->options.labels;
}

/* ---- The legacy format ---- */

typedef struct {
    piece *in;
    bool is_text, has_offsets, is_point_data;
    int64_t tuples; /* of each array in this section of data */
} legacy;

/* A binary string follows its length, whose top two bits say how many bytes that takes. */
static bool skip_string(legacy *file) {
    e3_source *source = file->in->reader->source;
    if (file->is_text)
        return e3_source_line(source, &(e3_text){0});
    const char *byte = e3_source_take(source, 1);
    uint64_t length = byte ? (uint8_t)*byte & 63 : 0;
    for (int left = byte ? (8 >> ((uint8_t)*byte >> 6)) - 1 : 0; left && byte; left--)
        length = (byte = e3_source_take(source, 1)) ? length << 8 | (uint8_t)*byte : 0;
    return byte && e3_source_skip(source, length);
}

/* An array that is not of numbers is passed over, and gets a width of 0. */
static e3sym_status read_values(legacy *file, e3_text type, int64_t tuples, array *values) {
    piece *in = file->in;
    e3_source *source = in->reader->source;
    bool is_string = e3_is_among(type, "string utf8_string"), is_bit = e3_is(type, "bit");
    values->type = is_bit ? E3_UINT8 : find_type(type);
    values->offset = in->bytes.count;
    if (values->type == E3_TYPE_COUNT && !is_string)
        return e3_expected(source, type, "a type");
    if ((double)tuples * values->width > (double)e3_source_left(source) * (is_bit ? 8 : 1))
        return e3_cut_short(source, tuples, "tuples");
    size_t count = (size_t)tuples * (size_t)values->width;
    if (is_string || (is_bit && !file->is_text)) {
        bool is_whole = is_string || e3_source_skip(source, (count + 7) / 8);
        for (size_t i = 0; is_string && is_whole && i < count; i++)
            is_whole = skip_string(file);
        values->width = 0;
        return is_whole ? E3SYM_OK : e3_cut_short(source, tuples, "tuples");
    }
    size_t size = count * (file->is_text ? sizeof(double) : e3_type_size(values->type));
    for (size_t done; (done = in->bytes.count - values->offset) < size;) {
        e3_text line;
        size_t taken = file->is_text ? e3_source_line(source, &line)
                                     : e3_source_take_records(source, 1, size - done, &line.at);
        if (!taken)
            return e3_cut_short(source, tuples, "tuples");
        char *to = file->is_text ? NULL : add_bytes(in, taken);
        E3_TRY(file->is_text ? add_text(in, line) : source->status);
        if (to)
            memcpy(to, line.at, taken);
    }
    end_array(in, values, file->is_text, true);
    return values->count == count
               ? E3SYM_OK
               : e3_damaged(source, "there are more values than their count says");
}

static e3sym_status take_count(legacy *file, e3_text *line, int64_t most, int64_t *count) {
    e3_text rest = *line;
    if (!e3_take_integer(line, count) || *count < 0)
        return e3_expected(file->in->reader->source, rest, "a count");
    return e3_source_check_count(file->in->reader->source, (uint64_t)*count, (uint64_t)most, 0,
                                 "values");
}

/* Passes over blank lines, and each METADATA block, which ends at one. */
static bool next_statement(legacy *file, e3_text *line) {
    for (bool is_metadata = false; e3_source_line(file->in->reader->source, line);) {
        *line = e3_trimmed(*line);
        is_metadata = e3_length(*line) && (is_metadata || e3_is(*line, "metadata"));
        if (e3_length(*line) && !is_metadata)
            return true;
    }
    return false;
}

/* From version 5, the cells are two arrays, and the first starts with a zero. */
static e3sym_status read_cells(legacy *file, e3_text line, cell_list *list) {
    int64_t counts[2];
    E3_TRY(take_count(file, &line, INT64_MAX, &counts[0]));
    E3_TRY(take_count(file, &line, INT64_MAX, &counts[1]));
    *list = (cell_list){.corners = {.name = "", .width = 1},
                        .ends = {.name = "", .width = 1},
                        .is_counted = !file->has_offsets};
    if (list->is_counted)
        return read_values(file, e3_text_of("int"), counts[1], &list->corners);
    for (int i = 0; i < 2; i++) {
        if (!next_statement(file, &line) ||
            !e3_is(e3_take_word(&line), i ? "connectivity" : "offsets"))
            return e3_damaged(file->in->reader->source, "expected OFFSETS and CONNECTIVITY");
        E3_TRY(read_values(file, e3_take_word(&line), counts[i], i ? &list->corners : &list->ends));
    }
    if (list->ends.count) {
        list->ends.offset += e3_type_size(list->ends.type);
        list->ends.count--;
    }
    return E3SYM_OK;
}

static e3sym_status read_data(legacy *file, const char *type, int64_t tuples, array values) {
    piece *in = file->in;
    if (!type || !values.name)
        return e3_no_memory(in->reader->source);
    E3_TRY(read_values(file, e3_text_of(type), tuples, &values));
    if (values.meaning == POINTS || (file->is_point_data && values.width && tuples == file->tuples))
        return keep_point_array(in, values);
    in->bytes.count = values.offset;
    in->reader->file->unread |= E3_OTHER_DATA;
    return E3SYM_OK;
}

/* A line lasts only until the next is read. NULL if memory runs out. */
static const char *keep_word(legacy *file, e3_text *line) {
    return e3_copy_text(&file->in->reader->scratch, e3_take_word(line));
}

static e3sym_status read_field(legacy *file, e3_text line) {
    int64_t count, width, tuples;
    e3_take_word(&line);
    E3_TRY(take_count(file, &line, INT64_MAX, &count));
    for (int64_t i = 0; i < count; i++) {
        if (!next_statement(file, &line))
            return e3_cut_short(file->in->reader->source, count, "arrays");
        if (e3_is(line, "NULL_ARRAY"))
            continue;
        const char *name = keep_word(file, &line);
        E3_TRY(take_count(file, &line, E3SYM_MAX_COLUMNS, &width));
        E3_TRY(take_count(file, &line, INT64_MAX, &tuples));
        E3_TRY(read_data(file, keep_word(file, &line), tuples,
                         (array){.name = name, .width = (int)width}));
    }
    return E3SYM_OK;
}

static e3sym_status read_attribute(legacy *file, e3_text keyword, e3_text line) {
    e3_source *source = file->in->reader->source;
    array values = {.name = keep_word(file, &line)};
    int64_t width = e3_is_among(keyword, "normals vectors")                              ? 3
                    : e3_is(keyword, "tensors")                                          ? 9
                    : e3_is(keyword, "tensors6")                                         ? 6
                    : e3_is_among(keyword, "scalars global_ids pedigree_ids edge_flags") ? 1
                                                                                         : 0;
    int64_t tuples = file->tuples;
    values.meaning = e3_is(keyword, "normals")               ? NORMALS
                     : e3_is(keyword, "color_scalars")       ? COLORS
                     : e3_is(keyword, "texture_coordinates") ? TEXTURE_COORDINATES
                                                             : PLAIN;
    bool is_table = e3_is(keyword, "lookup_table");
    if (!width && !values.meaning && !is_table)
        return e3_expected(source, keyword, "one of VTK's keywords");
    if (!width)
        E3_TRY(take_count(file, &line, is_table ? INT64_MAX : E3SYM_MAX_COLUMNS,
                          is_table ? &tuples : &width));
    const char *type =
        is_table || values.meaning == COLORS ? "unsigned_char" : keep_word(file, &line);
    if (e3_is(keyword, "scalars")) {
        E3_TRY(e3_skip_blanks(&line) ? take_count(file, &line, E3SYM_MAX_COLUMNS, &width)
                                     : E3SYM_OK);
        if (!next_statement(file, &line) || !e3_starts_with(line, "lookup_table"))
            return e3_damaged(source, "expected LOOKUP_TABLE after SCALARS");
    }
    values.width = is_table ? 4 : (int)width;
    bool was_point_data = file->is_point_data;
    file->is_point_data &= !is_table;
    e3sym_status status = read_data(file, type, tuples, values);
    file->is_point_data = was_point_data;
    return status;
}

static e3sym_status read_statement(legacy *file, e3_text keyword, e3_text line) {
    piece *in = file->in;
    int64_t count;
    if (find_cell_list(keyword) >= 0)
        return read_cells(file, line, &in->cells[find_cell_list(keyword)]);
    if (e3_is(keyword, "field"))
        return read_field(file, line);
    if (e3_is(keyword, "dataset"))
        return e3_is_among(e3_trimmed(line), "polydata unstructured_grid")
                   ? E3SYM_OK
                   : e3_expected(in->reader->source, line, "POLYDATA or UNSTRUCTURED_GRID");
    if (!e3_is_among(keyword, "points cell_types point_data cell_data"))
        return read_attribute(file, keyword, line);
    E3_TRY(take_count(file, &line, E3SYM_MAX_POINTS, &count));
    if (e3_is(keyword, "points"))
        return read_data(file, keep_word(file, &line), count,
                         (array){.name = "points", .meaning = POINTS, .width = 3});
    if (e3_is(keyword, "cell_types")) {
        in->cells[CELL_LISTS - 1].kinds = (array){.name = "", .width = 1};
        return read_values(file, e3_text_of("int"), count, &in->cells[CELL_LISTS - 1].kinds);
    }
    file->is_point_data = e3_is(keyword, "point_data");
    file->tuples = count;
    return E3SYM_OK;
}

static e3sym_status read_legacy(piece *in) {
    static const char start[] = "# vtk DataFile Version";
    e3_source *source = in->reader->source;
    legacy file = {.in = in};
    e3_text line;
    double version = 0;
    if (!e3_source_line(source, &line) || !e3_starts_with(line, start))
        return e3_damaged(source, "it does not start with \"%s\"", start);
    line.at += strlen(start);
    file.has_offsets = e3_take_number(&line, &version) && version >= 5;
    if (!e3_source_line(source, &line) || !next_statement(&file, &line) ||
        !e3_is_among(line, "ascii binary"))
        return e3_damaged(source, "expected a title, and then ASCII or BINARY");
    file.is_text = e3_is(line, "ascii");
    while (next_statement(&file, &line)) {
        e3_text keyword = e3_take_word(&line);
        if (e3_is_among(keyword, "point_data cell_data") && !wants_point_data(in->reader))
            break;
        E3_TRY(read_statement(&file, keyword, line));
    }
    return end_piece(in);
}

/* ---- XML ---- */

/* A DataArray, which is decoded once the start of the appended data is known. */
typedef struct {
    array values;
    int piece, cell_list; /* the latter is -1 for an array of the points */
    bool is_text, is_appended;
    e3_text data;
    int64_t offset;
} listed_array;

typedef struct {
    piece *in;
    e3_xml xml;
    e3_text bytes, appended;
    bool is_big_endian, is_compressed, is_raw;
    e3_type header_type;
    E3_ARRAY(listed_array) arrays;

    int piece, cell_list;
    bool is_in_points, is_in_point_data, is_in_array;
    const char *normals, *texture_coordinates; /* the names of those arrays */
} document;

/* Bytes as they are, or in base64, where the header and the data may each have their padding. */
typedef struct {
    e3_text rest;
    bool is_raw;
    uint32_t bits;
    int bit_count;
} byte_stream;

static bool take_bytes(byte_stream *stream, char *to, size_t count) {
    if (stream->is_raw && count <= e3_length(stream->rest)) {
        memcpy(to, stream->rest.at, count);
        stream->rest.at += count;
        return true;
    }
    byte_stream own = *stream; /* which the bytes that are written cannot alias */
    for (; !own.is_raw && count && own.rest.at < own.rest.end; own.rest.at++) {
        int digit = e3_base64_digit(*own.rest.at);
        if (digit < 0) {
            own.bit_count = *own.rest.at == '=' ? 0 : own.bit_count;
            continue;
        }
        own.bits = own.bits << 6 | (uint32_t)digit;
        own.bit_count += 6;
        if (own.bit_count >= 8) {
            own.bit_count -= 8;
            *to++ = (char)(own.bits >> own.bit_count);
            count--;
        }
    }
    *stream = own;
    return !count;
}

/* SIZE_MAX if the data ends. */
static size_t take_size(const document *file, byte_stream *stream) {
    char bytes[sizeof(uint64_t)] = {0};
    double size = take_bytes(stream, bytes, e3_type_size(file->header_type))
                      ? e3_value_at(bytes, file->header_type, file->is_big_endian)
                      : INFINITY;
    return size < (double)(SIZE_MAX / 2) ? (size_t)size : SIZE_MAX;
}

static e3sym_status damaged_array(const document *file, const listed_array *listed) {
    return e3_damaged(file->in->reader->source, "its array \"%.40s\" is damaged or cut short",
                      listed->values.name);
}

/* The header has the number of blocks, their size, the last one's if it is smaller, and then each
 * one's packed size. */
static e3sym_status add_blocks(const document *file, const listed_array *listed,
                               byte_stream sizes) {
    piece *in = file->in;
    size_t count = take_size(file, &sizes), whole = take_size(file, &sizes);
    size_t last = take_size(file, &sizes);
    byte_stream data = sizes;
    for (size_t block = 0; block < count; block++)
        if (take_size(file, &data) == SIZE_MAX)
            return damaged_array(file, listed);
    for (size_t block = 0; block < count; block++) {
        size_t packed = take_size(file, &sizes), size = last && block + 1 == count ? last : whole;
        if (packed > e3_length(data.rest) || size / DEFLATE_BEST_RATIO > packed || size > INT32_MAX)
            return damaged_array(file, listed);
        char *to = add_bytes(in, size + packed);
        if (!to)
            return in->reader->source->status;
        in->bytes.count -= packed;
        uLongf unpacked = (uLongf)size;
        int state = take_bytes(&data, to + size, packed)
                        ? uncompress((Bytef *)to, &unpacked, (Bytef *)to + size, (uLong)packed)
                        : Z_DATA_ERROR;
        if (state != Z_OK || unpacked != size)
            return state == Z_MEM_ERROR ? e3_no_memory(in->reader->source)
                                        : damaged_array(file, listed);
    }
    return E3SYM_OK;
}

static e3sym_status add_binary(const document *file, const listed_array *listed) {
    byte_stream stream = {.rest = listed->data};
    if (listed->is_appended && (uint64_t)listed->offset > e3_length(file->appended))
        return damaged_array(file, listed);
    if (listed->is_appended)
        stream = (byte_stream){{file->appended.at + listed->offset, file->appended.end},
                               .is_raw = file->is_raw};
    if (file->is_compressed)
        return add_blocks(file, listed, stream);
    size_t size = take_size(file, &stream);
    char *to = size <= e3_length(stream.rest) ? add_bytes(file->in, size) : NULL;
    return to && take_bytes(&stream, to, size) ? E3SYM_OK : damaged_array(file, listed);
}

static e3sym_status add_array(const document *file, const listed_array *listed) {
    piece *in = file->in;
    array values = listed->values;
    values.offset = in->bytes.count;
    E3_TRY(listed->is_text ? add_text(in, listed->data) : add_binary(file, listed));
    E3_TRY(in->reader->source->status);
    end_array(in, &values, listed->is_text, file->is_big_endian);
    if (listed->cell_list < 0)
        return keep_point_array(in, values);
    cell_list *list = &in->cells[listed->cell_list];
    e3_text name = e3_text_of(values.name);
    if (e3_is_among(name, "connectivity offsets types"))
        *(e3_is(name, "offsets") ? &list->ends
          : e3_is(name, "types") ? &list->kinds
                                 : &list->corners) = values;
    return E3SYM_OK;
}

/* What follows the present tag, up to the next. */
static e3_text text_after_tag(const document *file, char end) {
    e3_text rest = {file->bytes.at + e3_xml_tag_end(&file->xml), file->bytes.end};
    return e3_before(rest, end);
}

static e3sym_status list_array(document *file, const char **attributes) {
    e3_reader *reader = file->in->reader;
    e3_text name = e3_xml_text(attributes, "Name"), format = e3_xml_text(attributes, "format");
    listed_array listed = {.values.type = find_type(e3_xml_text(attributes, "type")),
                           .piece = file->piece,
                           .cell_list = file->cell_list,
                           .is_text = e3_is(format, "ascii"),
                           .is_appended = e3_is(format, "appended")};
    bool is_geometry = file->is_in_points || file->cell_list >= 0;
    if (!is_geometry && (!file->is_in_point_data || !wants_point_data(reader) ||
                         listed.values.type == E3_TYPE_COUNT)) {
        reader->file->unread |= E3_OTHER_DATA;
        return E3SYM_OK;
    }
    int64_t width = 1;
    e3_text components = e3_xml_text(attributes, "NumberOfComponents");
    if (listed.values.type == E3_TYPE_COUNT ||
        (e3_length(components) && !e3_is_count(components, &width)) || width > E3SYM_MAX_COLUMNS ||
        (listed.is_appended && !e3_is_count(e3_xml_text(attributes, "offset"), &listed.offset)))
        return e3_damaged(reader->source, "a DataArray has no type, width or offset");
    listed.data = text_after_tag(file, '<');
    listed.values.width = (int)width;
    listed.values.name = e3_copy_text(&reader->scratch, name);
    listed.values.meaning = file->is_in_points                       ? POINTS
                            : !e3_length(name)                       ? PLAIN
                            : e3_is(name, file->normals)             ? NORMALS
                            : e3_is(name, file->texture_coordinates) ? TEXTURE_COORDINATES
                                                                     : PLAIN;
    file->is_in_array = listed.values.name && E3_PUSH(&file->arrays, &reader->scratch, listed);
    return file->is_in_array ? E3SYM_OK : e3_no_memory(reader->source);
}

static e3sym_status begin_document(document *file, const char **attributes) {
    e3_source *source = file->in->reader->source;
    e3_text kind = e3_xml_text(attributes, "type"), packer = e3_xml_text(attributes, "compressor");
    file->is_big_endian = e3_is(e3_xml_text(attributes, "byte_order"), "BigEndian");
    file->header_type =
        e3_is(e3_xml_text(attributes, "header_type"), "UInt64") ? E3_UINT64 : E3_UINT32;
    file->is_compressed = e3_length(packer);
    if (!e3_is_among(kind, "PolyData UnstructuredGrid"))
        return e3_expected(source, kind, "PolyData or UnstructuredGrid");
    if (file->is_compressed && !e3_is(packer, "vtkZLibDataCompressor"))
        return e3_damaged(source, "%.*s is not supported: save it with ZLib", E3_QUOTED(packer));
    return E3SYM_OK;
}

static e3sym_status on_tag(void *context, const char *name, const char **attributes) {
    document *file = context;
    e3_arena *arena = &file->in->reader->scratch;
    e3_text tag = e3_text_of(name);
    if (e3_is(tag, "DataArray")) {
        file->is_in_array = false;
        return attributes ? list_array(file, attributes) : E3SYM_OK;
    }
    if (e3_is_among(tag, "InformationKey Value Array")) { /* these may come before the data */
        e3_text *data = file->is_in_array ? &file->arrays.items[file->arrays.count - 1].data : NULL;
        if (data && !attributes && e3_is(tag, "InformationKey") && !e3_length(e3_trimmed(*data)))
            *data = text_after_tag(file, '<');
        return E3SYM_OK;
    }
    file->is_in_points = attributes && e3_is(tag, "Points");
    file->is_in_point_data = attributes && e3_is(tag, "PointData");
    file->cell_list = attributes ? find_cell_list(tag) : -1;
    if (!attributes)
        return E3SYM_OK;
    file->piece += e3_is(tag, "Piece");
    if (file->is_in_point_data) {
        file->normals = e3_copy_text(arena, e3_xml_text(attributes, "Normals"));
        file->texture_coordinates = e3_copy_text(arena, e3_xml_text(attributes, "TCoords"));
        if (!file->normals || !file->texture_coordinates)
            return e3_no_memory(file->in->reader->source);
    }
    if (e3_is(tag, "AppendedData")) { /* raw bytes are no XML */
        const char *mark = text_after_tag(file, '_').end;
        file->appended = (e3_text){mark + (mark < file->bytes.end), file->bytes.end};
        file->is_raw = e3_is(e3_xml_text(attributes, "encoding"), "raw");
        file->xml.is_stopped = true;
    }
    return e3_is(tag, "VTKFile") ? begin_document(file, attributes) : E3SYM_OK;
}

static e3sym_status read_xml(piece *in) {
    e3_source *source = in->reader->source;
    size_t size = (size_t)e3_source_left(source);
    const char *start = e3_source_take(source, size);
    if (!start)
        return source->status;
    document file = {
        .in = in,
        .xml = {.source = source, .title = "its XML", .on_tag = on_tag, .context = &file},
        .bytes = {start, start + size},
        .appended = {start, start},
        .header_type = E3_UINT32,
        .cell_list = -1,
        .normals = "",
        .texture_coordinates = ""};
    E3_TRY(e3_xml_end(&file.xml, e3_xml_feed(&file.xml, file.bytes)));
    for (size_t i = 0; i < file.arrays.count; i++) {
        E3_TRY(add_array(&file, &file.arrays.items[i]));
        if (i + 1 == file.arrays.count ||
            file.arrays.items[i + 1].piece != file.arrays.items[i].piece)
            E3_TRY(end_piece(in));
    }
    return E3SYM_OK;
}

e3sym_status e3_read_vtk(e3_reader *reader) {
    e3_source *source = reader->source;
    piece in = {.reader = reader, .room = E3_BASE_MESH_BYTES + E3_MOST_EXPANSION * source->size};
    E3_TRY(e3_source_start_text(source));
    e3sym_status status =
        e3_starts_with(e3_trimmed(source->window), "<") ? read_xml(&in) : read_legacy(&in);
    e3_list_free(&in.bytes);
    return status;
}
