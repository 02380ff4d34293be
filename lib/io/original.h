/* Editing a text file of points without losing any of it.
 *
 * The handle keeps the file's bytes. To write an edit, the file's reader goes over them again, and
 * this time marks each number that moves with the points. The text is then copied with just those
 * replaced, so its comments, other columns and later frames all stay. */
#pragma once

#include "io/read/reader.h"
#include "io/vectors.h"
#include "io/write/writer.h"

typedef struct e3_original {
    e3_text bytes;
    const char *extension;
    e3sym_read_options options;
    e3_read_fn *read;
    e3_write_fn *rewrite;
    bool takes_columns; /* it is a table with a header */
} e3_original;

/* What a reader tells of the text while it goes over it again. */
typedef struct e3_edit {
    char separator; /* of cells */
    bool has_decimal_comma;
    bool is_fixed;         /* a coordinate fills ten columns, with four decimals */
    bool only_moves;       /* other lines refer to the points by their numbers */
    bool respells_missing; /* a lost point is written as one that could be real after a move */
    bool has_unturned;     /* some numbers should turn with the points, but it is not known how */

    e3_list marks, values, rows;
} e3_edit;

/* A reader's first step. `rewrite` is e3_rewrite_text, unless the format has its own way. */
e3sym_status e3_keep_original(e3_reader *reader, e3_read_fn *read, e3_write_fn *rewrite);

/* These do nothing unless reader->edit is set. A failure stays in the source's status. */

/* The line of the shape's next point, and its coordinates there. */
void e3_mark_point(e3_reader *reader, e3_text line, const e3_text *cells);

/* Other numbers: the 2 or 3 of a vector, or the 9 of a tensor, or its 6 in Voigt's order. */
void e3_mark_quantity(e3_reader *reader, e3_quantity quantity, const e3_text *cells, int count);

/* The number of the points that follow. */
void e3_mark_count(e3_reader *reader, e3_text cell);

/* Where added columns go, in the header or a point's row, and how many cells it lacks there. */
void e3_mark_end(e3_reader *reader, const char *end, int lacking, bool is_header);

/* What says that the line's point is lost. It becomes a 2, as in FCSV, when the point is found. */
void e3_mark_status(e3_reader *reader, e3_text cell);

/* Whether an output with this extension would have the format of a source that kept its text. */
bool e3_is_original_format(const e3sym_file *source, e3_text extension);

/* Whether the output differs from such a source only in its points, and in columns that the
 * source can take. */
bool e3_can_rewrite(const e3_output *output);
e3_write_fn e3_rewrite_text;

/* Whether the output's points are the source's, in their order. */
bool e3_only_moves(const e3_output *output);
