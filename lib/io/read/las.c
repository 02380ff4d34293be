/* ASPRS LAS 1.0 to 1.4, with point formats 0 to 10. */
#include "io/read/columns.h"

/* Where the header's fields are. */
enum {
    MINOR_VERSION_AT = 25,
    DATA_START_AT = 96,
    FORMAT_AT = 104,
    RECORD_SIZE_AT = 105,
    COUNT_AT = 107,
    SCALE_AT = 131,
    OFFSET_AT = 155,
    HEADER_SIZE = 227,
    LONG_COUNT_AT = 247, /* since 1.4 */
    LONG_HEADER_SIZE = 255
};

enum {
    COMPRESSED = 0xc0, /* bits of the format that LAZ sets */
    FIRST_WIDE_FORMAT = 6,
    INTENSITY_AT = 12,
    CLASS_AT = 15,
    CLASS_BITS = 0x1f,
    WIDE_CLASS_AT = 16
};

enum {
    INTENSITY = 3,
    CLASSIFICATION,
    RED,
    COLUMN_COUNT = RED + 3
};

static const struct {
    uint8_t size, color_at; /* 0 for no colour */
} point_formats[] = {{20, 0}, {28, 0},  {26, 20}, {34, 28}, {57, 0}, {63, 28},
                     {30, 0}, {36, 30}, {38, 30}, {59, 0},  {67, 30}};

typedef struct {
    unsigned format;
    size_t record_size;
    uint64_t count;
    double scale[3], offset[3];
} las_header;

/* Leaves the source at the first point. */
static e3sym_status read_header(e3_source *source, las_header *header) {
    if (!e3_source_load(source, HEADER_SIZE) || !e3_starts_with(source->window, "LASF"))
        return e3_damaged(source, "it does not start with a whole LAS header");
    bool is_long =
        source->window.at[MINOR_VERSION_AT] >= 4 && e3_source_load(source, LONG_HEADER_SIZE);
    if (source->status)
        return source->status;
    const char *bytes = source->window.at;
    header->format = (uint8_t)bytes[FORMAT_AT];
    header->record_size = e3_uint16_at(bytes + RECORD_SIZE_AT);
    header->count = is_long ? e3_uint64_at(bytes + LONG_COUNT_AT) : 0;
    header->count = header->count ? header->count : e3_uint32_at(bytes + COUNT_AT);
    memcpy(header->scale, bytes + SCALE_AT, sizeof header->scale);
    memcpy(header->offset, bytes + OFFSET_AT, sizeof header->offset);
    uint32_t start = e3_uint32_at(bytes + DATA_START_AT);
    if (header->format & COMPRESSED)
        return e3_damaged(source, "it is compressed as LAZ: convert it to LAS with laszip or PDAL");
    if (header->format >= sizeof point_formats / sizeof *point_formats)
        return e3_damaged(source, "its point format, %u, is unknown", header->format);
    if (header->record_size < point_formats[header->format].size || start < HEADER_SIZE)
        return e3_damaged(source, "the sizes in its header are too small for its point format");
    if (!e3_source_skip(source, start))
        return e3_cut_short(source, header->count, "points");
    return e3_source_check_count(source, header->count, E3SYM_MAX_POINTS, header->record_size,
                                 "points");
}

static void decode(const las_header *header, const char *record, double *row) {
    for (size_t axis = 0; axis < 3; axis++)
        row[axis] = (int32_t)e3_uint32_at(record + axis * sizeof(int32_t)) * header->scale[axis] +
                    header->offset[axis];
    row[INTENSITY] = e3_uint16_at(record + INTENSITY_AT);
    row[CLASSIFICATION] = header->format < FIRST_WIDE_FORMAT ? record[CLASS_AT] & CLASS_BITS
                                                             : (uint8_t)record[WIDE_CLASS_AT];
    const char *color = record + point_formats[header->format].color_at;
    for (size_t channel = 0; channel < 3; channel++)
        row[RED + channel] = e3_uint16_at(color + channel * sizeof(uint16_t));
}

e3sym_status e3_read_las(e3_reader *reader) {
    las_header header = {0};
    E3_TRY(read_header(reader->source, &header));
    e3_column described[COLUMN_COUNT] = {{.name = "x", .type = E3_FLOAT64},
                                         {.name = "y", .type = E3_FLOAT64},
                                         {.name = "z", .type = E3_FLOAT64},
                                         {.name = "intensity", .type = E3_UINT16},
                                         {.name = "classification", .type = E3_UINT8},
                                         {.name = "red", .type = E3_UINT16},
                                         {.name = "green", .type = E3_UINT16},
                                         {.name = "blue", .type = E3_UINT16}};
    e3_column_plan columns = {.columns = described,
                              .count = point_formats[header.format].color_at ? COLUMN_COUNT : RED,
                              .is_parsed = true};
    reader->file->unread |= E3_OTHER_DATA;
    E3_TRY(e3_columns_plan(reader, &columns, header.count));
    for (uint64_t point = 0; point < header.count; point++) {
        const char *record = e3_source_take(reader->source, header.record_size);
        if (!record)
            return e3_cut_short(reader->source, header.count, "points");
        double row[COLUMN_COUNT];
        decode(&header, record, row);
        E3_TRY(e3_columns_add_row(reader, &columns, row));
    }
    return E3SYM_OK;
}
