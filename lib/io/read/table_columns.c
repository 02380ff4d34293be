#include "io/read/table_columns.h"

#include "io/read/molecule.h"

#include <math.h>

enum {
    NAME_BYTES = 24
};

/* What the sampled rows show of a column. */
typedef struct {
    bool has_numbers, has_text;
    bool has_non_bytes, has_non_symbols;
    bool starts_normal; /* it and the next two make a unit vector in every row */
} evidence;

static bool is_unit_vector(const e3_cell *cells) {
    const double slack = 0.02;
    double square = 0;
    for (int i = 0; i < 3; i++)
        square += cells[i].value * cells[i].value;
    return fabs(square - 1) < slack || square == 0;
}

static void gather(const e3_table_layout *layout, evidence *seen) {
    for (int i = 0; i < layout->width; i++)
        seen[i].starts_normal = true;
    for (const e3_sample_line *row = layout->rows; row < layout->rows + layout->row_count; row++) {
        const e3_cell *cells = layout->cells;
        int count = e3_split_cells(row->text, layout->separator, layout->cells, layout->width);
        if (row->is_comment || e3_count_cells(cells, count, E3_CELL_NUMBER) < 2)
            continue;
        for (int i = 0; i < count; i++) {
            double value = cells[i].value;
            seen[i].has_numbers |=
                cells[i].kind == E3_CELL_NUMBER || cells[i].kind == E3_CELL_NUMERAL;
            seen[i].has_text |= cells[i].kind == E3_CELL_TEXT;
            seen[i].has_non_bytes |= !(value >= 0 && value <= UINT8_MAX && value == floor(value));
            seen[i].has_non_symbols |= !e3_is_element(cells[i].text);
            seen[i].starts_normal &= i + 3 <= count && is_unit_vector(cells + i);
        }
    }
}

static e3sym_status name_columns(e3_reader *reader, const e3_table_layout *layout,
                                 e3_column_plan *columns) {
    for (int i = 0; i < layout->width; i++) {
        char numbered[NAME_BYTES];
        (void)snprintf(numbered, sizeof numbered, "column%d", i + 1);
        bool is_named =
            layout->names && e3_length(layout->names[i]) && !e3_is_digit(*layout->names[i].at);
        const char *name =
            e3_copy_text(&reader->scratch, is_named ? layout->names[i] : e3_text_of(numbered));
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

static bool starts_color(const evidence *seen) {
    return !seen[0].has_non_bytes && !seen[1].has_non_bytes && !seen[2].has_non_bytes;
}

/* Without a header, scanners follow x, y and z with a colour and a normal in either order. A PTS
 * file, which starts with a count, has an intensity first. */
static void guess_attributes(const e3_reader *reader, const e3_table_layout *layout,
                             const evidence *seen, e3_column_plan *columns) {
    static const char *const names[2][3] = {{"red", "green", "blue"}, {"nx", "ny", "nz"}};
    bool is_found[2] = {false, false};
    int weights = e3_columns_find(columns, reader->options.weights);
    int labels = e3_columns_find(columns, reader->options.labels);
    int at = columns->axes[2] + 1;
    at += layout->promised >= 0 && (layout->width - at) % 3 == 1;
    for (; at + 3 <= layout->width; at++) {
        int kind = seen[at].starts_normal;
        bool is_asked = (weights >= at && weights < at + 3) || (labels >= at && labels < at + 3);
        if (is_asked || is_found[kind] || !(kind || starts_color(seen + at)))
            continue;
        for (int i = 0; i < 3; i++)
            columns->columns[at + i].name = names[kind][i];
        is_found[kind] = true;
        at += 2;
    }
}

/* A column of text is kept only as labels: those asked for, or else the symbols of elements. */
static void sort_out_text(e3_reader *reader, const e3_table_layout *layout, const evidence *seen,
                          e3_table_columns *table) {
    e3_column_plan *columns = &table->columns;
    int labels = e3_columns_find(columns, reader->options.labels);
    table->text_labels = labels >= 0 && seen[labels].has_text ? labels : -1;
    for (int i = 0; i < layout->width; i++) {
        if (seen[i].has_numbers || i == labels)
            continue;
        if (seen[i].has_text && !seen[i].has_non_symbols && labels < 0 &&
            columns->dimensions == 3) {
            table->text_labels = labels = i;
            table->are_symbols = true;
            columns->labels = columns->columns[i].name;
        } else {
            columns->columns[i].name = NULL;
            reader->file->unread |= seen[i].has_text ? E3_OTHER_DATA : 0;
        }
    }
}

e3sym_status e3_find_table_columns(e3_reader *reader, const e3_table_layout *layout,
                                   e3_table_columns *table) {
    *table = (e3_table_columns){
        .columns = {.columns = E3_NEW(&reader->scratch, e3_column, layout->width),
                    .count = layout->width,
                    .is_parsed = true}};
    e3_column_plan *columns = &table->columns;
    evidence *seen = E3_ZEROED(&reader->scratch, evidence, layout->width);
    if (!columns->columns || !seen)
        return e3_no_memory(reader->source);
    gather(layout, seen);
    E3_TRY(name_columns(reader, layout, columns));
    E3_TRY(choose_axes(reader, layout, seen, columns));
    if (!layout->names && columns->dimensions == 3)
        guess_attributes(reader, layout, seen, columns);
    sort_out_text(reader, layout, seen, table);
    /* Between blanks, a missing cell would shift those after it. */
    for (int i = 0; layout->separator == ' ' && i < layout->width; i++)
        table->least_width = seen[i].has_numbers ? i + 1 : table->least_width;
    return e3_columns_plan(reader, columns, 0);
}
