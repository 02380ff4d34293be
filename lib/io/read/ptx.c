/* Leica's PTX: scans one after another, each a grid of points in its scanner's own frame, under a
 * header with the matrix that registers it. */
#include "io/read/columns.h"

#include <math.h>

enum {
    MOST_VALUES = 7, /* x y z, the intensity and a colour */
    LEAST_POINT_SIZE = 5
};

typedef struct {
    int64_t columns, rows;
    double pose[8][4]; /* the scanner's place and axes; then the images of the axes and origin */
} scan_header;

static e3sym_status read_header(e3_source *source, e3_text line, scan_header *header) {
    if (!e3_is_count(line, &header->columns) || !e3_source_filled_line(source, &line) ||
        !e3_is_count(line, &header->rows))
        return e3_damaged(source, "expected a scan's counts of columns and rows");
    for (int i = 0; i < 8; i++)
        if (!e3_source_filled_line(source, &line) || e3_take_numbers(&line, header->pose[i], 4) < 3)
            return e3_damaged(source, "expected a row of the scanner's place, axes or matrix");
    double count = (double)header->columns * (double)header->rows;
    return e3_source_check_count(source, (uint64_t)fmin(count, (double)INT64_MAX), E3SYM_MAX_POINTS,
                                 LEAST_POINT_SIZE, "points");
}

/* A ray that met nothing is written as the scanner's own place. */
static e3sym_status read_point(e3_reader *reader, const scan_header *header,
                               e3_column_plan *columns, e3_text line) {
    double given[MOST_VALUES] = {0}, row[MOST_VALUES];
    int count = e3_take_numbers(&line, given, MOST_VALUES);
    if (count < 3)
        return e3_expected(reader->source, line, "a coordinate");
    bool is_hit = given[0] != 0 || given[1] != 0 || given[2] != 0;
    if (!columns->count) {
        columns->count = count == MOST_VALUES || count == 3 ? count : 4;
        E3_TRY(e3_columns_plan(reader, columns, 0));
    }
    memcpy(row, given, sizeof row);
    const double(*matrix)[4] = header->pose + 4;
    for (int axis = 0; axis < 3; axis++)
        row[axis] = is_hit ? given[0] * matrix[0][axis] + given[1] * matrix[1][axis] +
                                 given[2] * matrix[2][axis] + matrix[3][axis]
                           : NAN;
    return e3_columns_add_row(reader, columns, row);
}

e3sym_status e3_read_ptx(e3_reader *reader) {
    static const char *const names[MOST_VALUES] = {"x",   "y",     "z",   "intensity",
                                                   "red", "green", "blue"};
    e3_source *source = reader->source;
    e3sym_file *file = reader->file;
    e3_column described[MOST_VALUES];
    for (int i = 0; i < MOST_VALUES; i++)
        described[i] = (e3_column){.name = names[i], .type = i < 4 ? E3_FLOAT64 : E3_UINT8};
    e3_column_plan columns = {.columns = described, .is_parsed = true};
    E3_TRY(e3_source_start_text(source));
    for (e3_text line; e3_source_filled_line(source, &line);) {
        scan_header header;
        E3_TRY(read_header(source, line, &header));
        /* A single row is a plain list of points, under a header that says nothing. */
        memcpy(file->sensor, header.pose[7], sizeof file->sensor);
        bool is_one_view = !file->points.count && header.columns > 1 && header.rows > 1 &&
                           isfinite(file->sensor[0] + file->sensor[1] + file->sensor[2]);
        file->info.sensor = is_one_view ? file->sensor : NULL;
        int64_t count = header.columns * header.rows;
        for (int64_t point = 0; point < count; point++)
            E3_TRY(e3_source_filled_line(source, &line)
                       ? read_point(reader, &header, &columns, line)
                       : e3_cut_short(source, count, "points"));
    }
    return E3SYM_OK;
}
