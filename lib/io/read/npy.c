/* NumPy's NPY (numpy.lib.format, versions 1 to 3): an array of numbers with a row for each point,
 * or a structured array whose fields name x and y. The header is a Python dictionary, as text. */
#include "io/read/columns.h"

#include <math.h>

enum {
    PREFIX_SIZE = 8,
    SAMPLE_ROWS = 100
};

typedef struct {
    e3_reader *reader;
    e3_column_plan columns;
    uint64_t points;
    size_t record_size;
    bool is_half; /* float16, which is widened first */
} array;

/* What follows a key and its colon; empty if there is no such key. */
static e3_text value_of(e3_text header, const char *key) {
    while (header.at < header.end && !e3_starts_with(header, key))
        header.at++;
    e3_take_until(&header, ':');
    return e3_trimmed(header);
}

static e3_text take_string(e3_text *text) {
    e3_take_until(text, '\'');
    return e3_take_until(text, '\'');
}

/* Takes the numbers up to a closing bracket. Gives their product, and the first two above 1. */
static int take_shape(e3_text *text, uint64_t *sides, double *product) {
    e3_text shape = e3_take_until(text, ')');
    int count = 0;
    *product = 1;
    while (shape.at < shape.end) {
        int64_t side;
        const char *end = e3_is_digit(*shape.at) ? e3_scan_integer(shape, &side) : NULL;
        shape.at = end ? end : shape.at + 1;
        *product *= end ? (double)side : 1;
        if (end && side != 1 && count++ < 2)
            sides[count - 1] = (uint64_t)side;
    }
    return count;
}

/* Reads a type such as "<f8". Any but a plain number is E3_TYPE_COUNT, with a size of 0 if it is
 * not even that of bytes. */
static e3_type read_type(array *in, e3_text code, size_t *size) {
    int64_t digits = 0;
    *size = 0;
    if (e3_length(code) < 3 || !e3_is_count((e3_text){code.at + 2, code.end}, &digits) ||
        digits > UINT16_MAX)
        return E3_TYPE_COUNT;
    char kind = (char)(code.at[1] == 'b' ? 'u' : code.at[1]);
    *size = (size_t)digits * (kind == 'U' ? 4 : 1);
    in->columns.is_big_endian |= *code.at == '>';
    return e3_type_of_kind(kind, *size);
}

static e3sym_status add_column(array *in, e3_text name, int number, e3_type type, size_t offset) {
    if (in->columns.count == E3SYM_MAX_COLUMNS)
        return e3_too_large(in->reader->source, "a point is past the limit of %d values",
                            E3SYM_MAX_COLUMNS);
    char *whole =
        e3_format_text(&in->reader->scratch, number ? "%.*s%d" : "%.*s", E3_QUOTED(name), number);
    if (!whole)
        return e3_no_memory(in->reader->source);
    in->columns.columns[in->columns.count++] = (e3_column){whole, type, offset, 0, false};
    return E3SYM_OK;
}

/* A field is ('name', 'type') or ('name', 'type', (shape)). */
static e3sym_status describe_fields(array *in, e3_text fields) {
    for (fields = e3_before(fields, ']'); e3_contains(fields, '(');) {
        e3_text name = take_string(&fields), code = take_string(&fields);
        uint64_t sides[2];
        double count;
        size_t size;
        take_shape(&fields, sides, &count);
        e3_type type = read_type(in, code, &size);
        if (!size || count > E3SYM_MAX_COLUMNS || in->record_size > E3SYM_MAX_LINE_BYTES)
            return e3_damaged(in->reader->source, "its field \"%.*s\" cannot be read",
                              E3_QUOTED(name));
        in->reader->file->unread |= type == E3_TYPE_COUNT && e3_length(name) ? E3_OTHER_DATA : 0;
        bool is_place =
            count <= 3 && count > 1 && e3_is_among(name, "xyz pos position point points");
        for (int i = 0; type != E3_TYPE_COUNT && i < count; i++)
            E3_TRY(add_column(in, is_place ? (e3_text){&"xyz"[i], &"xyz"[i + 1]} : name,
                              count > 1 && !is_place ? i + 1 : 0, type,
                              in->record_size + (size_t)i * size));
        in->record_size += (size_t)count * size;
    }
    for (int i = 0; i < in->columns.count; i++)
        in->columns.columns[i].stride = in->record_size;
    return E3SYM_OK;
}

/* An array of 2 or 3 long rows has a column for each point. */
static e3sym_status describe_matrix(array *in, e3_text code, const uint64_t *sides,
                                    bool is_fortran) {
    size_t size;
    e3_type type = read_type(in, code, &size);
    in->is_half = e3_is(code, "<f2");
    if (type == E3_TYPE_COUNT && !in->is_half)
        return e3_damaged(in->reader->source, "its type \"%.*s\" is no plain number",
                          E3_QUOTED(code));
    type = in->is_half ? E3_FLOAT32 : type;
    bool is_turned = sides[0] <= 3 && sides[1] > E3SYM_MAX_DIMENSIONS;
    uint64_t width = sides[!is_turned];
    size_t step = e3_type_size(type);
    in->points = sides[is_turned];
    in->record_size = (size_t)width * size;
    for (size_t i = 0; i < width; i++) {
        bool by_point = is_turned == is_fortran;
        E3_TRY(add_column(in, e3_text_of("column"), (int)i + 1, type,
                          i * step * (by_point ? 1 : (size_t)in->points)));
        in->columns.columns[i].stride = step * (by_point ? (size_t)width : 1);
    }
    return E3SYM_OK;
}

static e3sym_status choose_columns(array *in, const char *data) {
    e3_reader *reader = in->reader;
    e3_column_plan *columns = &in->columns;
    int weights = e3_columns_find(columns, reader->options.weights);
    int labels = e3_columns_find(columns, reader->options.labels);
    int asked = reader->options.dimensions;
    for (int i = 0; i < columns->count && columns->dimensions < (asked ? asked : 3); i++)
        if (i != weights && i != labels)
            columns->axes[columns->dimensions++] = i;
    if (columns->dimensions < 2)
        return e3_damaged(reader->source, "the array has too few columns for points");
    e3_column_hint *hints = E3_ZEROED(&reader->scratch, e3_column_hint, columns->count);
    double *row = E3_NEW(&reader->scratch, double, columns->count);
    if (!hints || !row)
        return e3_no_memory(reader->source);
    for (size_t point = 0; point < in->points && point < SAMPLE_ROWS; point++) {
        for (const e3_column *at = columns->columns; at < columns->columns + columns->count; at++)
            row[at - columns->columns] = e3_value_at(data + at->offset + point * at->stride,
                                                     at->type, columns->is_big_endian);
        e3_gather_hints(row, columns->count, hints);
    }
    e3_guess_attributes(reader, columns, hints, 0);
    return E3SYM_OK;
}

static const char *widen_halves(e3_arena *arena, const char *halves, size_t count) {
    float *values = E3_NEW(arena, float, count);
    for (size_t i = 0; values && i < count; i++)
        values[i] = e3_from_half(e3_uint16_at(halves + 2 * i));
    return (const char *)values;
}

static e3sym_status take_header(e3_source *source, e3_text *header) {
    const char *prefix = e3_source_take(source, PREFIX_SIZE);
    if (!prefix || memcmp(prefix, "\x93NUMPY", 6) != 0)
        return e3_damaged(source, "it does not start as an NPY file does");
    bool is_short = prefix[6] == 1;
    const char *length = e3_source_take(source, is_short ? 2 : 4);
    size_t size = !length ? 0 : is_short ? e3_uint16_at(length) : e3_uint32_at(length);
    header->at = size ? e3_source_take(source, size) : NULL;
    if (!header->at)
        return e3_damaged(source, "the file ends inside its header");
    header->end = header->at + size;
    return E3SYM_OK;
}

e3sym_status e3_read_npy(e3_reader *reader) {
    e3_source *source = reader->source;
    array in = {.reader = reader,
                .columns.columns = E3_NEW(&reader->scratch, e3_column, E3SYM_MAX_COLUMNS)};
    e3_text header;
    E3_TRY(in.columns.columns ? take_header(source, &header) : e3_no_memory(source));
    e3_text type = value_of(header, "'descr':"), shape = value_of(header, "'shape':");
    uint64_t sides[2] = {1, 1};
    double count;
    int rank = take_shape(&shape, sides, &count);
    bool has_fields = e3_starts_with(type, "[");
    if (!has_fields && rank != 2)
        return e3_damaged(
            source, "points need an array of N rows of coordinates, but it has %d axes", rank);
    in.points = (uint64_t)fmin(count, (double)INT64_MAX);
    E3_TRY(has_fields
               ? describe_fields(&in, type)
               : describe_matrix(&in, take_string(&type), sides,
                                 e3_starts_with(value_of(header, "'fortran_order':"), "True")));
    E3_TRY(e3_source_check_count(source, in.points, E3SYM_MAX_POINTS, in.record_size, "points"));
    size_t size = (size_t)in.points * in.record_size;
    const char *data = e3_source_take(source, size);
    if (data && in.is_half)
        data = widen_halves(&reader->scratch, data, size / 2);
    if (!data)
        return e3_no_memory(source);
    E3_TRY(has_fields ? E3SYM_OK : choose_columns(&in, data));
    E3_TRY(e3_columns_plan(reader, &in.columns, (size_t)in.points));
    return e3_columns_add_records(reader, &in.columns, data, (size_t)in.points);
}
