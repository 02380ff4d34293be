/* Where the table is in a text file, and how it is written, as its first lines show. */
#pragma once

#include "io/read/cells.h"
#include "io/source.h"

enum {
    E3_MOST_CELLS = E3SYM_MAX_COLUMNS + 1 /* one more shows that a line is past the limit */
};

typedef struct {
    e3_text text;
    size_t number;
    bool is_comment;
} e3_sample_line;

typedef struct {
    char separator;
    int width;
    e3_text *names;     /* one a column, any of which may be empty; NULL if there is no header */
    int64_t promised;   /* the count of rows, if one stands above them; otherwise -1 */
    size_t count_line;  /* where it stands, or 0 */
    size_t header_line; /* the same */
    int unnamed;        /* how many columns come before the header's first name */
    bool has_titles;    /* or comments, above the rows */

    const e3_sample_line *rows; /* the first ones, with any comments among them */
    size_t row_count;
    e3_cell *cells; /* room for E3_MOST_CELLS */
} e3_table_layout;

/* Reads the source from its start. What it finds lives in the arena. */
e3sym_status e3_find_table_layout(e3_source *source, e3_arena *arena, e3_table_layout *layout);

/* 0, 1 or 2 for a name such as "X", "pos_y" or "Z (mm)"; otherwise -1. */
int e3_axis_named(e3_text name);
