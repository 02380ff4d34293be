/* Text tables: XYZ, PTS, CSV and their kin. The first rows show what each column means, and then
 * every line is a point, a lost point, a remark or a fault. */
#include "io/original.h"
#include "io/read/columns.h"
#include "io/read/molecule.h"
#include "io/read/table_layout.h"

#include <math.h>

/* What the sampled rows show of a column. */
typedef struct {
    bool has_numbers, has_text, has_non_symbols;
} evidence;

/* How the coordinates have been written. Alone, "1,234" could have a decimal comma or a mark
 * between thousands. */
typedef struct {
    size_t comma_line; /* the first with a comma in a number */
    bool has_point, has_plain, comma_is_decimal;
} marks;

typedef struct {
    e3_reader *reader;
    e3_table_layout layout;
    evidence *seen;
    e3_column_plan columns;
    int text_labels;            /* the column whose text gives the labels, or -1 */
    bool are_symbols;           /* of chemical elements */
    int least_width;            /* of a whole row */
    e3_vector_columns *vectors; /* beside the point, for an edit */
    int vector_count;

    double *row;
    int64_t row_count, promised;
    size_t remark_line; /* of text among the rows, which only the end of the table may have */
    marks marks;
} table;

/* ---- The columns ---- */

static void gather(table *in, e3_column_hint *hints) {
    const e3_table_layout *layout = &in->layout;
    for (const e3_sample_line *row = layout->rows; row < layout->rows + layout->row_count; row++) {
        const e3_cell *cells = layout->cells;
        int count = e3_filled_width(
            cells, e3_split_cells(row->text, layout->separator, layout->cells, layout->width));
        if (row->is_comment || e3_count_cells(cells, count, E3_CELL_NUMBER) < 2)
            continue;
        for (int i = 0; i < count; i++) {
            in->row[i] = cells[i].value;
            in->seen[i].has_numbers |=
                cells[i].kind == E3_CELL_NUMBER || cells[i].kind == E3_CELL_NUMERAL;
            in->seen[i].has_text |= cells[i].kind == E3_CELL_TEXT;
            in->seen[i].has_non_symbols |= !e3_is_element(cells[i].text);
        }
        e3_gather_hints(in->row, count, hints);
    }
}

static e3sym_status name_columns(e3_reader *reader, const e3_table_layout *layout,
                                 e3_column_plan *columns) {
    for (int i = 0; i < layout->width; i++) {
        bool is_named =
            layout->names && e3_length(layout->names[i]) && !e3_is_digit(*layout->names[i].at);
        const char *name = is_named ? e3_copy_text(&reader->scratch, layout->names[i])
                                    : e3_format_text(&reader->scratch, "column%d", i + 1);
        if (!name)
            return e3_no_memory(reader->source);
        columns->columns[i] = (e3_column){.name = name, .type = E3_FLOAT64};
    }
    return E3SYM_OK;
}

/* The shortest name wins, so "z" does over "height". Returns how many axes were named. */
static int find_named_axes(const e3_table_layout *layout, const bool *is_free, int *axes) {
    axes[0] = axes[1] = axes[2] = -1;
    for (int i = 0; layout->names && i < layout->width; i++) {
        int axis = is_free[i] ? e3_axis_named(layout->names[i]) : -1;
        if (axis >= 0 && (axes[axis] < 0 ||
                          (e3_length(layout->names[i]) < e3_length(layout->names[axes[axis]]) &&
                           (axis == 2 || e3_length(layout->names[i]) == 1))))
            axes[axis] = i;
    }
    return axes[0] < 0 || axes[1] < 0 ? 0 : axes[2] < 0 ? 2 : 3;
}

static bool is_index(const e3_table_layout *layout, int column) {
    return layout->names && !column &&
           (!e3_length(layout->names[0]) ||
            e3_is_among(layout->names[0], "id index idx no no. nr # point name label landmark"));
}

static e3sym_status choose_axes(e3_reader *reader, const e3_table_layout *layout,
                                const evidence *seen, e3_column_plan *columns) {
    bool is_free[E3SYM_MAX_COLUMNS];
    int weights = e3_columns_find(columns, reader->options.weights);
    int labels = e3_columns_find(columns, reader->options.labels);
    for (int i = 0; i < layout->width; i++)
        is_free[i] = i != weights && i != labels;
    int asked = reader->options.dimensions, named = find_named_axes(layout, is_free, columns->axes);
    int wanted = asked ? asked : named ? named : 3;
    int found = named < wanted ? named : wanted;
    for (int axis = 0; axis < found; axis++)
        is_free[columns->axes[axis]] = false;
    for (int i = found ? columns->axes[0] : 0; i < layout->width && found < wanted; i++)
        if (is_free[i] && seen[i].has_numbers && !is_index(layout, i))
            columns->axes[found++] = i;
    columns->dimensions = found;
    if (found < (asked ? asked : 2))
        return e3_damaged(reader->source,
                          "the table has too few columns of numbers for %d dimensions",
                          asked ? asked : 2);
    return E3SYM_OK;
}

/* A column of text is kept only as labels: those asked for, or else the symbols of elements. */
static void sort_out_text(table *in) {
    e3_column_plan *columns = &in->columns;
    const evidence *seen = in->seen;
    int labels = e3_columns_find(columns, in->reader->options.labels);
    in->text_labels = labels >= 0 && seen[labels].has_text ? labels : -1;
    for (int i = 0; i < columns->count; i++) {
        if (seen[i].has_numbers || i == labels)
            continue;
        if (seen[i].has_text && !seen[i].has_non_symbols && labels < 0 &&
            columns->dimensions == 3) {
            in->text_labels = labels = i;
            in->are_symbols = true;
            columns->labels = columns->columns[i].name;
        } else {
            columns->columns[i].name = NULL;
            in->reader->file->unread |= seen[i].has_text ? E3_OTHER_DATA : 0;
        }
    }
}

static e3sym_status find_vectors(table *in) {
    const e3_column_plan *columns = &in->columns;
    const char **names = E3_NEW(&in->reader->scratch, const char *, columns->count);
    in->vectors = E3_NEW(&in->reader->scratch, e3_vector_columns, columns->count);
    if (!names || !in->vectors)
        return e3_no_memory(in->reader->source);
    for (int i = 0; i < columns->count; i++)
        names[i] = columns->columns[i].name;
    for (int axis = 0; axis < columns->dimensions; axis++)
        names[columns->axes[axis]] = NULL;
    for (int i = 0; i < columns->count; i++) {
        e3_vector_columns found = e3_find_vector(names, columns->count, i, columns->dimensions);
        for (int axis = 0; found.quantity && axis < columns->dimensions; axis++)
            names[found.columns[axis]] = NULL;
        if (found.quantity)
            in->vectors[in->vector_count++] = found;
    }
    return E3SYM_OK;
}

static e3sym_status plan_columns(table *in) {
    e3_reader *reader = in->reader;
    const e3_table_layout *layout = &in->layout;
    e3_column_plan *columns = &in->columns;
    *columns = (e3_column_plan){.columns = E3_NEW(&reader->scratch, e3_column, layout->width),
                                .count = layout->width,
                                .is_parsed = true};
    e3_column_hint *hints = E3_ZEROED(&reader->scratch, e3_column_hint, layout->width);
    in->seen = E3_ZEROED(&reader->scratch, evidence, layout->width);
    in->row = E3_NEW(&reader->scratch, double, layout->width);
    if (!columns->columns || !hints || !in->seen || !in->row)
        return e3_no_memory(reader->source);
    gather(in, hints);
    E3_TRY(name_columns(reader, layout, columns));
    E3_TRY(choose_axes(reader, layout, in->seen, columns));
    /* A PTS file, which starts with a count, has an intensity after z. */
    if (!layout->names)
        e3_guess_attributes(reader, columns, hints,
                            layout->promised >= 0 && (layout->width - columns->axes[2]) % 3 == 2);
    sort_out_text(in);
    /* Between blanks, a missing cell would shift those after it. */
    for (int i = 0; layout->separator == ' ' && i < layout->width; i++)
        in->least_width = in->seen[i].has_numbers ? i + 1 : in->least_width;
    E3_TRY(reader->edit ? find_vectors(in) : E3SYM_OK);
    return e3_columns_plan(reader, columns, 0);
}

/* ---- The rows ---- */

static void note_marks(table *in, e3_text number) {
    const char *mark = number.at + (*number.at == '-' || *number.at == '+'), *digits = mark;
    while (mark < number.end && e3_is_digit(*mark))
        mark++;
    if (mark == number.end) {
        in->marks.has_plain = true;
    } else if (*mark == '.') {
        in->marks.has_point = true;
    } else if (*mark == ',') {
        in->marks.comma_line =
            in->marks.comma_line ? in->marks.comma_line : in->reader->source->line;
        in->marks.comma_is_decimal |= number.end - mark != 4 || mark - digits > 3 || *digits == '0';
    }
}

static e3sym_status check_marks(table *in) {
    const marks *seen = &in->marks;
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
    const e3_column_plan *columns = &in->columns;
    int extra = count - layout->width;
    if (count < in->least_width ||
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
    int column = in->text_labels;
    if (column >= 0) {
        e3_text name = column < count ? cells[column].text : e3_text_of("");
        int32_t label;
        E3_TRY(e3_name_label(in->reader, in->are_symbols ? e3_element_of(name) : name, &label));
        in->row[column] = label;
    }
    in->row_count++;
    return e3_columns_add_row(in->reader, &in->columns, in->row);
}

static bool repeats_header(const table *in, int count) {
    const e3_table_layout *layout = &in->layout;
    bool same = layout->names && count == layout->width;
    for (int i = 0; same && i < count; i++)
        same = e3_length(layout->names[i]) == e3_length(layout->cells[i].text) &&
               !memcmp(layout->names[i].at, layout->cells[i].text.at, e3_length(layout->names[i]));
    return same;
}

/* A name with nothing after it is a lost landmark, if it is where the other rows have theirs. */
static bool is_remark(const table *in, int count, int filled) {
    const e3_cell *cells = in->layout.cells;
    if (cells[0].kind == E3_CELL_TEXT &&
        e3_is_among(e3_before(cells[0].text, ':'), "total totals sum mean average"))
        return true;
    int x = in->columns.axes[0];
    if ((x < count && cells[x].kind == E3_CELL_NUMBER) ||
        !e3_count_cells(cells, filled, E3_CELL_TEXT) ||
        e3_count_cells(cells, filled, E3_CELL_NUMBER))
        return false;
    bool is_in_place = count >= in->layout.width;
    for (int i = 0; is_in_place && i < filled && i < in->layout.width; i++)
        is_in_place = cells[i].kind != E3_CELL_TEXT || in->seen[i].has_text;
    return x >= count || cells[x].kind == E3_CELL_TEXT || (x >= filled && !is_in_place);
}

/* Between blanks, a header may have more cells than the table has columns: their units. */
static void mark_end(table *in, int count, bool is_header) {
    const e3_table_layout *layout = &in->layout;
    int width = layout->width - (is_header ? layout->unnamed : 0);
    count = count < width || (is_header && layout->separator == ' ') ? count : width;
    if (count)
        e3_mark_end(in->reader, layout->cells[count - 1].end, width - count, is_header);
}

static void mark_row(table *in, e3_text line, int count) {
    e3_text cells[E3SYM_MAX_DIMENSIONS];
    for (int axis = 0; axis < in->columns.dimensions; axis++)
        cells[axis] = in->layout.cells[in->columns.axes[axis]].text;
    e3_mark_point(in->reader, line, cells);
    for (const e3_vector_columns *at = in->vectors; at < in->vectors + in->vector_count; at++) {
        for (int axis = 0; axis < in->columns.dimensions; axis++)
            cells[axis] = at->columns[axis] < count ? in->layout.cells[at->columns[axis]].text
                                                    : e3_text_of("");
        e3_mark_quantity(in->reader, at->quantity, cells, in->columns.dimensions);
    }
    mark_end(in, count, false);
}

static void mark_header(table *in, e3_text line) {
    e3_take_comment_mark(&line);
    mark_end(in, e3_split_cells(line, in->layout.separator, in->layout.cells, E3_MOST_CELLS), true);
}

static e3sym_status read_line(table *in, e3_text line) {
    e3_reader *reader = in->reader;
    if (e3_take_comment_mark(&line)) {
        reader->file->unread |= E3_COMMENTS;
        return E3SYM_OK;
    }
    int count = e3_split_cells(line, in->layout.separator, in->layout.cells, E3_MOST_CELLS);
    int filled = e3_filled_width(in->layout.cells, count);
    int64_t more;
    if (!filled)
        return E3SYM_OK;
    if (in->row_count == in->promised && e3_is_count(line, &more)) { /* the next scan of a PTS */
        in->promised += more;
        e3_mark_count(reader, e3_trimmed(line));
        return E3SYM_OK;
    }
    if (is_remark(in, count, filled)) {
        reader->file->unread |= E3_COMMENTS;
        if (repeats_header(in, filled))
            mark_end(in, count, true);
        else if (!in->remark_line)
            in->remark_line = reader->source->line;
        return E3SYM_OK;
    }
    E3_TRY(add_row(in, count));
    if (reader->edit)
        mark_row(in, line, count);
    return E3SYM_OK;
}

e3sym_status e3_read_table(e3_reader *reader) {
    e3_source *source = reader->source;
    E3_TRY(e3_keep_original(reader, e3_read_table, e3_rewrite_text));
    if (e3_holds_molecule(source))
        return e3_read_molecule(reader);
    table in = {.reader = reader};
    E3_TRY(e3_find_table_layout(source, &reader->scratch, &in.layout));
    E3_TRY(plan_columns(&in));
    in.promised = in.layout.promised;
    reader->file->unread |= in.layout.has_titles ? E3_COMMENTS : 0;
    E3_TRY(e3_source_start_text(source));
    for (e3_text line; e3_source_line(source, &line);)
        if (source->line >= in.layout.rows->number)
            E3_TRY(read_line(&in, line));
        else if (source->line == in.layout.count_line)
            e3_mark_count(reader, e3_trimmed(line));
        else if (source->line == in.layout.header_line)
            mark_header(&in, line);
    if (reader->original)
        reader->original->takes_columns = in.layout.names;
    if (reader->edit) {
        reader->edit->separator = in.layout.separator;
        reader->edit->has_decimal_comma = in.marks.comma_line;
    }
    return in.row_count < in.promised ? e3_cut_short(source, in.promised, "points")
                                      : check_marks(&in);
}
