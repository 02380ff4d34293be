#include "io/read/table_layout.h"

enum {
    SAMPLE_LINES = 2048,
    SAMPLE_ROWS = 100,
    SAMPLE_BYTES = 1 << 20
};

/* Where two split the sample equally well, the earlier is meant. */
static const char separators[] = ";\t|, ";

typedef struct {
    e3_source *source;
    e3_arena *arena;
    e3_table_layout *layout;
    e3_sample_line *lines;
    size_t count;
    int numbers, first_number; /* of the fullest row: how many it has, and the first's column */
    bool has_number[E3_MOST_CELLS];
} sample;

static e3sym_status take_sample(sample *head) {
    size_t rows = 0, bytes = 0;
    e3_text line;
    E3_TRY(e3_source_start_text(head->source));
    while (head->count < SAMPLE_LINES && rows < SAMPLE_ROWS && bytes < SAMPLE_BYTES &&
           e3_source_line(head->source, &line)) {
        if (!e3_length(e3_trimmed(line)))
            continue;
        bool is_comment = e3_take_comment_mark(&line);
        if (!e3_keep_text(head->arena, &line))
            return e3_no_memory(head->source);
        head->lines[head->count++] = (e3_sample_line){line, head->source->line, is_comment};
        rows += !is_comment && strpbrk(line.at, "0123456789");
        bytes += e3_length(line);
    }
    head->source->line = 0;
    return head->source->status;
}

static int split(const sample *head, size_t line, char separator) {
    e3_cell *cells = head->layout->cells;
    return e3_filled_width(cells,
                           e3_split_cells(head->lines[line].text, separator, cells, E3_MOST_CELLS));
}

static int count_kind(const sample *head, int width, e3_cell_kind kind) {
    return e3_count_cells(head->layout->cells, width, kind);
}

/* The number of cells in a line that could be a row; otherwise 0. Numbers that have run together
 * in one cell show that the separator is another. */
static int row_width(const sample *head, size_t line, char separator) {
    int width = head->lines[line].is_comment ? 0 : split(head, line, separator);
    for (const e3_cell *cell = head->layout->cells; cell < head->layout->cells + width; cell++)
        for (const char *at = cell->text.at; cell->kind == E3_CELL_NUMERAL && at < cell->text.end;
             at++)
            if (e3_is_blank(*at) || *at == ';')
                return 0;
    return count_kind(head, width, E3_CELL_NUMBER) >= 2 ? width : 0;
}

/* Rows agree if they are equally wide. Tabs that only line columns up leave empty cells in other
 * places in each row, so between tabs those must agree too. */
static int pattern_of(const sample *head, int width, char separator) {
    int pattern = width;
    for (int i = 0; separator == '\t' && i < width; i++)
        if (!e3_length(head->layout->cells[i].text))
            pattern = (pattern * 31 + i + 1) % E3_MOST_CELLS;
    return pattern;
}

/* Takes the separator and width that the most lines agree on, and returns how many do. Of two
 * widths, the later wins, since titles come first. */
static size_t choose_separator(const sample *head) {
    size_t best = 0;
    for (const char *separator = separators; *separator; separator++) {
        uint16_t votes[E3_MOST_CELLS + 1] = {0};
        for (size_t line = 0; line < head->count; line++) {
            int width = row_width(head, line, *separator);
            size_t count = width ? ++votes[pattern_of(head, width, *separator)] : 0;
            if (count && count + (*separator == head->layout->separator) > best) {
                best = count;
                head->layout->separator = *separator;
                head->layout->width = width;
            }
        }
    }
    return best;
}

/* Gives the first of the rows with the most numbers. */
static size_t find_fullest_row(sample *head) {
    const e3_table_layout *layout = head->layout;
    size_t fullest = 0;
    for (size_t line = 0; line < head->count; line++) {
        if (row_width(head, line, layout->separator) != layout->width ||
            count_kind(head, layout->width, E3_CELL_NUMBER) <= head->numbers)
            continue;
        fullest = line;
        head->numbers = count_kind(head, layout->width, E3_CELL_NUMBER);
        for (head->first_number = 0; layout->cells[head->first_number].kind != E3_CELL_NUMBER;)
            head->first_number++;
    }
    return fullest;
}

int e3_axis_named(e3_text name) {
    static const char *const words[] = {"x easting east", "y northing north",
                                        "z elevation elev height altitude alt depth"};
    int axis = -1;
    for (e3_text word; e3_length(word = e3_take_letters(&name));) {
        if (e3_is_among(word, "normal normals n norm scalar error err std sd sigma dev"))
            return -1;
        for (int i = 0; i < 3 && axis < 0; i++)
            axis = e3_is_among(word, words[i]) ? i : -1;
    }
    return axis;
}

/* Splits a header. Between blanks, a unit in brackets is no column. */
static int split_names(const sample *head, size_t line) {
    e3_cell *cells = head->layout->cells;
    int count = split(head, line, head->layout->separator), kept = 0;
    for (int i = 0; i < count; i++)
        if (head->layout->separator != ' ' ||
            !(e3_starts_with(cells[i].text, "(") || e3_starts_with(cells[i].text, "[")))
            cells[kept++] = cells[i];
    return kept;
}

/* The column of x, if the cells name both x and y and hold no number; otherwise -1. */
static int column_of_x(const sample *head, int count) {
    int x = -1;
    bool has_y = false;
    for (int i = count - 1; i >= 0; i--) {
        int axis = e3_axis_named(head->layout->cells[i].text);
        x = axis == 0 ? i : x;
        has_y |= axis == 1;
    }
    return has_y && !count_kind(head, count, E3_CELL_NUMBER) ? x : -1;
}

/* pandas heads unnamed columns ",0,1,2", above its index. */
static bool is_numbered_header(const sample *head, int count) {
    const e3_cell *cells = head->layout->cells;
    bool counts_up =
        count == head->layout->width && !e3_length(cells[0].text) && !head->first_number;
    for (int i = 1; i < count; i++)
        counts_up &= cells[i].value == i - 1;
    return counts_up;
}

static bool is_wording(const e3_cell *cell) {
    bool has_letter = false;
    for (const char *at = cell->text.at; at < cell->text.end; at++) {
        if (e3_is_digit(*at))
            return false;
        has_letter |= e3_is_letter(*at);
    }
    return has_letter && cell->kind == E3_CELL_TEXT;
}

/* Whether a line has no value wherever the fullest row has a number, but for an index, and yet is
 * neither empty nor a title that a spreadsheet has padded. */
static bool is_lost_point(const sample *head, size_t line) {
    const e3_table_layout *layout = head->layout;
    e3_cell *cells = layout->cells;
    int count = e3_split_cells(head->lines[line].text, layout->separator, cells, E3_MOST_CELLS);
    if (count < layout->width || count_kind(head, count, E3_CELL_MISSING) < 2)
        return false;
    bool is_spelled = false, is_named = false;
    for (int i = 0; i < count; i++) {
        bool is_missing = cells[i].kind == E3_CELL_MISSING;
        if (i < layout->width && head->has_number[i] && cells[i].kind == E3_CELL_TEXT)
            return false;
        is_spelled |= is_missing && e3_length(cells[i].text) > 1;
        is_named |= !is_missing;
    }
    return is_spelled || (is_named && (layout->names || (line && cells[0].kind == E3_CELL_NUMBER)));
}

/* A damaged first row must be reported, and not passed over as a title. */
static bool could_be_row(const sample *head, size_t line) {
    if (head->lines[line].is_comment || is_lost_point(head, line))
        return !head->lines[line].is_comment;
    int count = split(head, line, head->layout->separator);
    int numbers =
        count_kind(head, count, E3_CELL_NUMBER) + count_kind(head, count, E3_CELL_NUMERAL);
    if (count != head->layout->width)
        return numbers >= 2 && (numbers >= head->numbers || !count_kind(head, count, E3_CELL_TEXT));
    const e3_cell *first = &head->layout->cells[head->first_number];
    return !is_numbered_header(head, count) &&
           (first->kind == E3_CELL_NUMBER ||
            (numbers >= head->numbers - 1 && (numbers >= 2 || !is_wording(first))));
}

static e3sym_status keep_names(const sample *head, size_t line, int count, int shift) {
    e3_table_layout *layout = head->layout;
    layout->header_line = head->lines[line].number;
    layout->unnamed = shift;
    if (count + shift > layout->width && layout->separator != ' ' && count < E3SYM_MAX_COLUMNS)
        layout->width = count + shift; /* the last columns are often empty */
    layout->names = E3_NEW(head->arena, e3_text, layout->width);
    if (!layout->names)
        return e3_no_memory(head->source);
    for (int i = 0; i < layout->width; i++)
        layout->names[i] =
            i >= shift && i - shift < count ? layout->cells[i - shift].text : e3_text_of("");
    return E3SYM_OK;
}

/* Takes a line for the header if it names x and y. R writes no name above its quoted row names. */
static e3sym_status try_named_header(const sample *head, size_t line, bool rows_are_named) {
    const e3_table_layout *layout = head->layout;
    int count = split_names(head, line), x = column_of_x(head, count);
    int shift = rows_are_named && count == layout->width - 1;
    bool fits =
        count + shift == layout->width || (layout->separator == ' '   ? x == head->first_number
                                           : layout->separator == ',' ? count > layout->width
                                                                      : true);
    if (x < 0 || (!fits && head->lines[line].is_comment))
        return E3SYM_OK;
    if (fits)
        return keep_names(head, line, count, shift);
    head->source->line = head->lines[line].number;
    return e3_damaged(head->source, "the header has %d names, but the rows have %d columns%s",
                      count, layout->width,
                      layout->separator == ',' ? ": decimal commas need another separator" : "");
}

/* Finds the header, and gives the first row. */
static e3sym_status find_header(sample *head, size_t *first) {
    e3_table_layout *layout = head->layout;
    size_t fullest = find_fullest_row(head), below = fullest;
    split(head, fullest, layout->separator);
    for (int i = 0; i < layout->width; i++)
        head->has_number[i] = layout->cells[i].kind == E3_CELL_NUMBER;
    bool rows_are_named = layout->cells[0].is_quoted && !layout->cells[1].is_quoted;
    while (below && !layout->names)
        E3_TRY(try_named_header(head, --below, rows_are_named));
    for (*first = layout->names ? below + 1 : 0; *first < fullest && !could_be_row(head, *first);)
        ++*first;
    if (layout->names || !*first)
        return E3SYM_OK;
    int count = split_names(head, *first - 1), shift = rows_are_named && count == layout->width - 1;
    return count + shift == layout->width ? keep_names(head, *first - 1, count, shift) : E3SYM_OK;
}

e3sym_status e3_find_table_layout(e3_source *source, e3_arena *arena, e3_table_layout *layout) {
    *layout = (e3_table_layout){.cells = E3_NEW(arena, e3_cell, E3_MOST_CELLS), .promised = -1};
    sample head = {source, arena, layout, .lines = E3_NEW(arena, e3_sample_line, SAMPLE_LINES)};
    if (!layout->cells || !head.lines)
        return e3_no_memory(source);
    E3_TRY(take_sample(&head));
    if (!choose_separator(&head))
        return e3_damaged(source, "it has no rows of two or more plain numbers");
    if (layout->width > E3SYM_MAX_COLUMNS)
        return e3_too_large(source, "the table is past the limit of %d columns", E3SYM_MAX_COLUMNS);
    size_t first;
    E3_TRY(find_header(&head, &first));
    layout->rows = head.lines + first;
    layout->row_count = head.count - first;
    int64_t count;
    if (first && !head.lines[first - 1].is_comment &&
        e3_is_count(head.lines[first - 1].text, &count))
        layout->promised = count;
    layout->count_line = layout->promised < 0 ? 0 : head.lines[first - 1].number;
    layout->has_titles = first > (size_t)(layout->names != NULL) + (layout->promised >= 0);
    return E3SYM_OK;
}
