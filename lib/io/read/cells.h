/* The cells of one line of a text table. */
#pragma once

#include "io/text.h"

typedef enum {
    E3_CELL_MISSING, /* empty, or NA and its like */
    E3_CELL_NUMBER,
    E3_CELL_NUMERAL, /* digits and punctuation that make no number, such as 1,234.5 */
    E3_CELL_TEXT
} e3_cell_kind;

typedef struct {
    e3_text text; /* without its quotes and the blanks around it */
    e3_cell_kind kind;
    double value; /* NaN unless it is a number */
    bool is_quoted;
    const char *end; /* with its quotes and blanks */
} e3_cell;

/* Fills up to `most` cells, and returns how many. A `separator` of ' ' stands for any run of
 * blanks. */
int e3_split_cells(e3_text line, char separator, e3_cell *cells, int most);

/* How many there are before the empty ones at the end. */
int e3_filled_width(const e3_cell *cells, int count);

int e3_count_cells(const e3_cell *cells, int count, e3_cell_kind kind);

/* Whether a line is a comment. If so, it loses the mark. */
bool e3_take_comment_mark(e3_text *line);
