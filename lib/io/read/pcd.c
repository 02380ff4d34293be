/* The Point Cloud Library's PCD: text, binary, or binary compressed with LZF. */
#include "io/read/columns.h"

#include <lzf.h>
#include <math.h>

enum {
    LZF_BEST_RATIO = 88, /* three bytes repeat at most 264 */
    VIEWPOINT_NUMBERS = 7
};

typedef struct {
    e3_reader *reader;
    e3_text fields, sizes, types, counts; /* the header's lists, one word a field */
    int64_t width, height, points;
    bool is_text, is_compressed;
    e3_column_plan columns;
    int value_count;  /* in a row of text */
    int color_column; /* of a packed colour, or -1. Its green and blue are the last two columns. */
    size_t record_size;
} pcd;

/* Every file has a VIEWPOINT, so the default one says nothing. */
static void read_viewpoint(e3sym_file *file, e3_text line) {
    double pose[VIEWPOINT_NUMBERS];
    if (e3_take_numbers(&line, pose, VIEWPOINT_NUMBERS) < VIEWPOINT_NUMBERS ||
        !isfinite(pose[0] + pose[1] + pose[2]))
        return;
    memcpy(file->sensor, pose, sizeof file->sensor);
    for (int i = 0; i < VIEWPOINT_NUMBERS; i++)
        if (pose[i] != (i == 3)) {
            file->info.sensor = file->sensor;
            file->unread |= i >= 3 ? E3_OTHER_DATA : 0; /* which way it faced */
        }
}

static e3sym_status read_entry(pcd *in, e3_text keyword, e3_text line) {
    e3_text *list = e3_is_among(keyword, "fields columns") ? &in->fields
                    : e3_is(keyword, "size")               ? &in->sizes
                    : e3_is(keyword, "type")               ? &in->types
                    : e3_is(keyword, "count")              ? &in->counts
                                                           : NULL;
    int64_t *count = e3_is(keyword, "width")    ? &in->width
                     : e3_is(keyword, "height") ? &in->height
                     : e3_is(keyword, "points") ? &in->points
                                                : NULL;
    if (list) {
        *list = e3_before(line, '\0');
        return e3_check_memory(in->reader->source, e3_keep_text(&in->reader->scratch, list));
    }
    if (count && !e3_is_count(line, count))
        return e3_expected(in->reader->source, line, "a count");
    if (e3_is(keyword, "viewpoint"))
        read_viewpoint(in->reader->file, line);
    return E3SYM_OK;
}

static e3sym_status read_header(pcd *in) {
    e3_source *source = in->reader->source;
    E3_TRY(e3_source_start_text(source));
    for (e3_text line; e3_source_filled_line(source, &line);) {
        e3_text keyword = e3_take_word(&line);
        if (!e3_is(keyword, "data")) {
            E3_TRY(read_entry(in, keyword, line));
            continue;
        }
        e3_text encoding = e3_take_word(&line);
        in->is_text = e3_is(encoding, "ascii");
        in->is_compressed = e3_is(encoding, "binary_compressed");
        if (!in->is_text && !in->is_compressed && !e3_is(encoding, "binary"))
            return e3_expected(source, encoding, "ascii, binary or binary_compressed");
        if (in->points < 0 && __builtin_mul_overflow(in->width, in->height, &in->points))
            in->points = INT64_MAX;
        return e3_source_check_count(source, (uint64_t)in->points, E3SYM_MAX_POINTS, 0, "points");
    }
    return e3_damaged(source, "the file ends before its header's DATA line");
}

/* A header may leave out SIZE, TYPE or COUNT, which then say "one float". */
static e3sym_status take_field(pcd *in, e3_type *type, int64_t *count) {
    int64_t size = sizeof(float);
    *count = 1;
    e3_text kind = in->types.at ? e3_take_word(&in->types) : e3_text_of("F");
    if ((in->sizes.at && !e3_take_integer(&in->sizes, &size)) ||
        (in->counts.at && !e3_take_integer(&in->counts, count)) || !e3_length(kind) || *count < 0)
        return e3_damaged(in->reader->source,
                          "the header's SIZE, TYPE and COUNT do not match its FIELDS");
    if (*count > E3SYM_MAX_COLUMNS - in->columns.count)
        return e3_too_large(in->reader->source, "a point is past the limit of %d values",
                            E3SYM_MAX_COLUMNS);
    *type = e3_type_of_kind(e3_lower(*kind.at), (uint64_t)size);
    if (*type < E3_TYPE_COUNT)
        return E3SYM_OK;
    return e3_damaged(in->reader->source, "the header has an unknown type: %.*s of %lld bytes",
                      E3_QUOTED(kind), (long long)size);
}

/* Compressed data holds one field after another, and other data one point after another. */
static e3sym_status add_field(pcd *in, e3_text name) {
    e3_type type;
    int64_t count;
    E3_TRY(take_field(in, &type, &count));
    size_t size = e3_type_size(type),
           start = in->record_size * (in->is_compressed ? (size_t)in->points : 1);
    if (e3_is_among(name, "rgb rgba") && size == sizeof(uint32_t) && count == 1)
        in->color_column = in->columns.count;
    for (int i = 0; i < count; i++) {
        char *numbered = e3_format_text(&in->reader->scratch, count > 1 ? "%.*s_%d" : "%.*s",
                                        E3_QUOTED(name), i);
        if (!numbered)
            return e3_no_memory(in->reader->source);
        in->columns.columns[in->columns.count++] =
            (e3_column){.name = e3_is(name, "_") ? NULL : numbered,
                        .type = type,
                        .offset = start + (size_t)i * size,
                        .stride = (size_t)count * size};
    }
    in->record_size += (size_t)count * size;
    return E3SYM_OK;
}

/* The bytes of a packed colour are blue, green, red and opacity. */
static void unpack_color_column(pcd *in) {
    e3_column *columns = in->columns.columns, packed = columns[in->color_column];
    columns[in->color_column] =
        (e3_column){"red", E3_UINT8, packed.offset + 2, packed.stride, false};
    columns[in->columns.count++] =
        (e3_column){"green", E3_UINT8, packed.offset + 1, packed.stride, false};
    columns[in->columns.count++] =
        (e3_column){"blue", E3_UINT8, packed.offset, packed.stride, false};
}

static e3sym_status describe_columns(pcd *in) {
    e3_column_plan *columns = &in->columns;
    *columns =
        (e3_column_plan){.columns = E3_NEW(&in->reader->scratch, e3_column, E3SYM_MAX_COLUMNS + 2),
                         .is_parsed = in->is_text};
    if (!columns->columns)
        return e3_no_memory(in->reader->source);
    while (e3_skip_blanks(&in->fields))
        E3_TRY(add_field(in, e3_take_word(&in->fields)));
    in->value_count = columns->count;
    for (int i = 0; !in->is_compressed && i < columns->count; i++)
        columns->columns[i].stride = in->record_size;
    if (in->color_column >= 0)
        unpack_color_column(in);
    return E3SYM_OK;
}

/* In text, a packed colour is an integer, or the float that has its bits. */
static void unpack_color(const pcd *in, double *row) {
    double value = row[in->color_column];
    float single = (float)value;
    uint32_t bits = value >= 0 && value <= UINT32_MAX && value == floor(value)
                        ? (uint32_t)value
                        : e3_uint32_at((const char *)&single);
    row[in->color_column] = (uint8_t)(bits >> 16);
    row[in->value_count] = (uint8_t)(bits >> 8);
    row[in->value_count + 1] = (uint8_t)bits;
}

static e3sym_status read_text(pcd *in) {
    e3_source *source = in->reader->source;
    double *row = E3_NEW(&in->reader->scratch, double, in->columns.count);
    if (!row)
        return e3_no_memory(source);
    for (int64_t point = 0; point < in->points; point++) {
        e3_text line;
        if (!e3_source_filled_line(source, &line))
            return e3_cut_short(source, in->points, "points");
        if (e3_take_numbers(&line, row, in->value_count) < in->value_count)
            return e3_expected(source, line, "a number");
        if (in->color_column >= 0)
            unpack_color(in, row);
        E3_TRY(e3_columns_add_row(in->reader, &in->columns, row));
    }
    return E3SYM_OK;
}

static e3sym_status read_compressed(pcd *in) {
    e3_source *source = in->reader->source;
    const char *sizes = e3_source_take(source, 2 * sizeof(uint32_t));
    if (!sizes)
        return e3_cut_short(source, in->points, "points");
    uint32_t packed_size = e3_uint32_at(sizes), size = e3_uint32_at(sizes + sizeof(uint32_t));
    if (size != in->record_size * (uint64_t)in->points ||
        size > (uint64_t)packed_size * LZF_BEST_RATIO)
        return e3_damaged(source, "the size of the compressed data does not match the header");
    const char *packed = e3_source_take(source, packed_size);
    if (!packed)
        return e3_cut_short(source, in->points, "points");
    char *data = E3_NEW(&in->reader->scratch, char, size);
    if (!data)
        return e3_no_memory(source);
    if (size && lzf_decompress(packed, packed_size, data, size) != size)
        return e3_damaged(source, "the compressed data is damaged");
    E3_TRY(e3_columns_plan(in->reader, &in->columns, (size_t)in->points));
    return e3_columns_add_records(in->reader, &in->columns, data, (size_t)in->points);
}

e3sym_status e3_read_pcd(e3_reader *reader) {
    pcd in = {.reader = reader, .height = 1, .points = -1, .color_column = -1};
    E3_TRY(read_header(&in));
    E3_TRY(describe_columns(&in));
    reader->file->grid_rows = in.height && in.points % in.height == 0 ? (size_t)in.height : 1;
    if (!in.is_text)
        reader->source->line = 0;
    if (in.is_compressed)
        return read_compressed(&in);
    E3_TRY(e3_source_check_count(reader->source, (uint64_t)in.points, E3SYM_MAX_POINTS,
                                 in.is_text ? (size_t)in.value_count : in.record_size, "points"));
    E3_TRY(e3_columns_plan(reader, &in.columns, (size_t)in.points));
    return in.is_text ? read_text(&in)
                      : e3_columns_read(reader, &in.columns, in.record_size, (size_t)in.points);
}
