/* VTK's legacy format: statements on lines of their own, each followed by its values, as text or
 * as big-endian bytes. */
#include "io/read/vtk.h"

typedef struct {
    e3_vtk_piece *in;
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
static e3sym_status read_values(legacy *file, e3_text type, int64_t tuples, e3_vtk_array *values) {
    e3_vtk_piece *in = file->in;
    e3_source *source = in->reader->source;
    bool is_string = e3_is_among(type, "string utf8_string"), is_bit = e3_is(type, "bit");
    values->type = is_bit ? E3_UINT8 : e3_vtk_find_type(type);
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
        char *to = file->is_text ? NULL : e3_vtk_add_bytes(in, taken);
        E3_TRY(file->is_text ? e3_vtk_add_text(in, line) : source->status);
        if (to)
            memcpy(to, line.at, taken);
    }
    e3_vtk_end_array(in, values, file->is_text, true);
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
static e3sym_status read_cells(legacy *file, e3_text line, e3_vtk_cells *list) {
    int64_t counts[2];
    E3_TRY(take_count(file, &line, INT64_MAX, &counts[0]));
    E3_TRY(take_count(file, &line, INT64_MAX, &counts[1]));
    *list = (e3_vtk_cells){.corners = {.name = "", .width = 1},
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

static e3sym_status read_data(legacy *file, const char *type, int64_t tuples, e3_vtk_array values) {
    e3_vtk_piece *in = file->in;
    if (!type || !values.name)
        return e3_no_memory(in->reader->source);
    E3_TRY(read_values(file, e3_text_of(type), tuples, &values));
    if (values.meaning == E3_VTK_POINTS ||
        (file->is_point_data && values.width && tuples == file->tuples))
        return e3_vtk_keep_point_array(in, values);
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
                         (e3_vtk_array){.name = name, .width = (int)width}));
    }
    return E3SYM_OK;
}

static e3sym_status read_attribute(legacy *file, e3_text keyword, e3_text line) {
    e3_source *source = file->in->reader->source;
    e3_vtk_array values = {.name = keep_word(file, &line)};
    int64_t width = e3_is_among(keyword, "normals vectors")                              ? 3
                    : e3_is(keyword, "tensors")                                          ? 9
                    : e3_is(keyword, "tensors6")                                         ? 6
                    : e3_is_among(keyword, "scalars global_ids pedigree_ids edge_flags") ? 1
                                                                                         : 0;
    int64_t tuples = file->tuples;
    values.meaning = e3_is(keyword, "normals")               ? E3_VTK_NORMALS
                     : e3_is(keyword, "color_scalars")       ? E3_VTK_COLORS
                     : e3_is(keyword, "texture_coordinates") ? E3_VTK_TEXTURE_COORDINATES
                                                             : E3_VTK_PLAIN;
    bool is_table = e3_is(keyword, "lookup_table");
    if (!width && !values.meaning && !is_table)
        return e3_expected(source, keyword, "one of VTK's keywords");
    if (!width)
        E3_TRY(take_count(file, &line, is_table ? INT64_MAX : E3SYM_MAX_COLUMNS,
                          is_table ? &tuples : &width));
    const char *type =
        is_table || values.meaning == E3_VTK_COLORS ? "unsigned_char" : keep_word(file, &line);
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
    e3_vtk_piece *in = file->in;
    int64_t count;
    if (e3_vtk_find_cell_list(keyword) >= 0)
        return read_cells(file, line, &in->cells[e3_vtk_find_cell_list(keyword)]);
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
                         (e3_vtk_array){.name = "points", .meaning = E3_VTK_POINTS, .width = 3});
    if (e3_is(keyword, "cell_types")) {
        in->cells[E3_VTK_CELL_LISTS - 1].kinds = (e3_vtk_array){.name = "", .width = 1};
        return read_values(file, e3_text_of("int"), count, &in->cells[E3_VTK_CELL_LISTS - 1].kinds);
    }
    file->is_point_data = e3_is(keyword, "point_data");
    file->tuples = count;
    return E3SYM_OK;
}

e3sym_status e3_vtk_read_legacy(e3_vtk_piece *in) {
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
        if (e3_is_among(keyword, "point_data cell_data") && !e3_vtk_wants_point_data(in->reader))
            break;
        E3_TRY(read_statement(&file, keyword, line));
    }
    return e3_vtk_end_piece(in);
}
