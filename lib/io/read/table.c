/* The rows of a text table: XYZ, PTS, CSV and their kin. */
#include "io/read/molecule.h"
#include "io/read/table_columns.h"

#include <math.h>

/* How the coordinates have been written. Alone, "1,234" could have a decimal comma or a mark
 * between thousands. */
typedef struct {
    size_t comma_line; /* the first with a comma in a number */
    bool has_point, has_plain, comma_is_decimal;
} marks;

typedef struct {
    e3_reader *reader;
    e3_table_layout layout;
    e3_table_columns meaning;
    double *row;
    int64_t row_count, promised;
    size_t remark_line; /* of text among the rows, which only the end of the table may have */
    marks seen;
} table;

static void note_marks(table *in, e3_text number) {
    const char *mark = number.at + (*number.at == '-' || *number.at == '+'), *digits = mark;
    while (mark < number.end && e3_is_digit(*mark))
        mark++;
    if (mark == number.end) {
        in->seen.has_plain = true;
    } else if (*mark == '.') {
        in->seen.has_point = true;
    } else if (*mark == ',') {
        in->seen.comma_line = in->seen.comma_line ? in->seen.comma_line : in->reader->source->line;
        in->seen.comma_is_decimal |= number.end - mark != 4 || mark - digits > 3 || *digits == '0';
    }
}

static e3sym_status check_marks(table *in) {
    const marks *seen = &in->seen;
    if (!seen->comma_line || seen->comma_is_decimal ||
        !(seen->has_point || (seen->has_plain && in->layout.separator != ';')))
        return E3SYM_OK;
    in->reader->source->line = seen->comma_line;
    return e3_damaged(in->reader->source, "a comma could mark decimals or thousands: save the "
                                          "numbers with a decimal point and no other mark");
}

static e3sym_status check_row(table *in, int count) {
    e3_source *source = in->reader->source;
    const e3_table_layout *layout = &in->layout;
    const e3_column_plan *columns = &in->meaning.columns;
    int extra = count - layout->width;
    if (count < in->meaning.least_width ||
        (extra > 0 && e3_count_cells(layout->cells + layout->width, extra, E3_CELL_NUMBER)))
        return e3_damaged(source, "the row has %d columns, but the others have %d", count,
                          layout->width);
    for (int axis = 0; axis < columns->dimensions; axis++) {
        const e3_cell *cell = &layout->cells[columns->axes[axis]];
        if (columns->axes[axis] >= count)
            return e3_damaged(source, "the row ends before column %d", columns->axes[axis] + 1);
        if (cell->kind == E3_CELL_NUMBER)
            note_marks(in, cell->text);
        else if (cell->kind != E3_CELL_MISSING)
            return e3_damaged(source, "expected a plain number in column %d, but found \"%.*s\"",
                              columns->axes[axis] + 1, E3_QUOTED(cell->text));
    }
    return E3SYM_OK;
}

static e3sym_status add_row(table *in, int count) {
    const e3_cell *cells = in->layout.cells;
    if (in->remark_line) {
        in->reader->source->line = in->remark_line;
        return e3_damaged(in->reader->source, "expected a row of numbers, but found text");
    }
    E3_TRY(check_row(in, count));
    for (int i = 0; i < in->layout.width; i++)
        in->row[i] = i < count ? cells[i].value : NAN;
    int column = in->meaning.text_labels;
    if (column >= 0) {
        e3_text name = column < count ? cells[column].text : e3_text_of("");
        int32_t label;
        E3_TRY(e3_name_label(in->reader, in->meaning.are_symbols ? e3_element_of(name) : name,
                             &label));
        in->row[column] = label;
    }
    in->row_count++;
    return e3_columns_add_row(in->reader, &in->meaning.columns, in->row);
}

static bool repeats_header(const table *in, int count) {
    const e3_table_layout *layout = &in->layout;
    bool same = layout->names && count == layout->width;
    for (int i = 0; same && i < count; i++)
        same = e3_length(layout->names[i]) == e3_length(layout->cells[i].text) &&
               !memcmp(layout->names[i].at, layout->cells[i].text.at, e3_length(layout->names[i]));
    return same;
}

static bool is_remark(const table *in, int count) {
    const e3_cell *cells = in->layout.cells;
    int x = in->meaning.columns.axes[0];
    if (cells[0].kind == E3_CELL_TEXT &&
        e3_is_among(e3_before(cells[0].text, ':'), "total totals sum mean average"))
        return true;
    return (x >= count || cells[x].kind == E3_CELL_TEXT) &&
           e3_count_cells(cells, count, E3_CELL_TEXT) &&
           !e3_count_cells(cells, count, E3_CELL_NUMBER);
}

static e3sym_status read_line(table *in, e3_text line) {
    if (e3_take_comment_mark(&line))
        return E3SYM_OK;
    int count = e3_split_cells(line, in->layout.separator, in->layout.cells, E3_MOST_CELLS);
    int64_t more;
    if (!count)
        return E3SYM_OK;
    if (in->row_count == in->promised && e3_is_count(line, &more)) { /* the next scan of a PTS */
        in->promised += more;
        return E3SYM_OK;
    }
    if (!is_remark(in, count))
        return add_row(in, count);
    if (!in->remark_line && !repeats_header(in, count))
        in->remark_line = in->reader->source->line;
    return E3SYM_OK;
}

e3sym_status e3_read_table(e3_reader *reader) {
    e3_source *source = reader->source;
    if (e3_holds_molecule(source))
        return e3_read_molecule(reader);
    table in = {.reader = reader};
    E3_TRY(e3_find_table_layout(source, &reader->scratch, &in.layout));
    E3_TRY(e3_find_table_columns(reader, &in.layout, &in.meaning));
    in.promised = in.layout.promised;
    in.row = E3_NEW(&reader->scratch, double, in.layout.width);
    if (!in.row)
        return e3_no_memory(source);
    E3_TRY(e3_source_start_text(source));
    for (e3_text line; e3_source_line(source, &line);)
        if (source->line >= in.layout.rows->number)
            E3_TRY(read_line(&in, line));
    return in.row_count < in.promised ? e3_cut_short(source, in.promised, "points")
                                      : check_marks(&in);
}
