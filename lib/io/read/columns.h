/* Points that come as records of named columns, as in PLY, PCD, LAS and tables. The names decide
 * which columns are coordinates, normals, colours, weights, labels or plain properties. */
#pragma once

#include "io/read/reader.h"

/* For each channel and each texture coordinate, the names that it goes by. */
extern const char *const e3_color_names[3], *const e3_texture_names[2];

typedef struct {
    const char *name; /* NULL for one that holds nothing to keep */
    e3_type type;     /* as the file declares it */
    size_t offset;    /* of the first record's value, in bytes */
    size_t stride;    /* from one record's value to the next */
    bool is_used;     /* set by the plan */
} e3_column;

typedef struct e3_route e3_route;

typedef struct {
    e3_column *columns;
    int count;
    bool is_parsed; /* the values come as doubles, through e3_columns_add_row */
    bool is_big_endian;
    int dimensions; /* with `axes`; 0 to go by the names x, y and z */
    int axes[E3SYM_MAX_DIMENSIONS];
    const char *labels; /* the column to use if the options name none, or NULL */

    e3_route *routes;
    int route_count;
    bool is_bare; /* a record is just a point, as the file handle keeps it */
} e3_column_plan;

/* The name of one of a quantity's `count` numbers: "force_y", or "stress_4". NULL if memory runs
 * out. */
const char *e3_component_name(e3_reader *reader, e3_text quantity, int index, int count);

/* The column that a name or a number from 1 stands for, or -1. `name` may be NULL. */
int e3_columns_find(const e3_column_plan *columns, const char *name);

/* What some rows show of a column that has no name. Zero is before any row. */
typedef struct {
    bool has_non_bytes;
    bool has_non_normals; /* it and the next two are not always a unit vector */
} e3_column_hint;

void e3_gather_hints(const double *row, int count, e3_column_hint *hints);

/* Scanners follow x, y and z, and then `skipped` columns, with a colour and a normal in either
 * order. This gives those their names. */
void e3_guess_attributes(const e3_reader *reader, e3_column_plan *columns,
                         const e3_column_hint *hints, int skipped);

/* Decides where each column goes, and makes room for `expected` points. */
e3sym_status e3_columns_plan(e3_reader *reader, e3_column_plan *columns, size_t expected);

e3sym_status e3_columns_add_row(e3_reader *reader, const e3_column_plan *columns,
                                const double *row);
e3sym_status e3_columns_add_records(e3_reader *reader, const e3_column_plan *columns,
                                    const char *records, size_t count);

/* Reads `count` binary records of `size` bytes from the source. */
e3sym_status e3_columns_read(e3_reader *reader, const e3_column_plan *columns, size_t size,
                             size_t count);
