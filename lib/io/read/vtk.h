/* VTK's surfaces and point sets, as Kitware's "VTK File Formats" gives them. The legacy format
 * (vtk) and XML (vtp, vtu) are read into the same arrays, a piece at a time. */
#pragma once

#include "base/array.h"
#include "io/read/columns.h"

typedef enum {
    E3_VTK_PLAIN,
    E3_VTK_POINTS,
    E3_VTK_NORMALS,
    E3_VTK_COLORS,
    E3_VTK_TEXTURE_COORDINATES
} e3_vtk_meaning;

typedef struct {
    const char *name;
    e3_vtk_meaning meaning;
    e3_type type;
    int width;
    size_t offset, count; /* among the piece's bytes, and of single values */
} e3_vtk_array;

typedef struct {
    int kind; /* of every cell, or 0 if `kinds` says */
    e3_vtk_array kinds, corners;
    e3_vtk_array ends;
    bool is_counted; /* there are no ends: a count comes before each cell's corners */
} e3_vtk_cells;

enum {
    E3_VTK_CELL_LISTS = 5
};

typedef struct {
    e3_reader *reader;
    e3_column_plan columns;
    uint64_t room; /* for how many more bytes of arrays */

    e3_list bytes; /* little-endian */
    E3_ARRAY(e3_vtk_array) point_arrays;
    e3_vtk_cells cells[E3_VTK_CELL_LISTS];
} e3_vtk_piece;

e3sym_status e3_vtk_read_legacy(e3_vtk_piece *in);
e3sym_status e3_vtk_read_xml(e3_vtk_piece *in);

/* Adds the piece to the shape, and empties it. */
e3sym_status e3_vtk_end_piece(e3_vtk_piece *in);

/* Each takes either format's word. They give -1 and E3_TYPE_COUNT for any other. */
int e3_vtk_find_cell_list(e3_text name);
e3_type e3_vtk_find_type(e3_text name);

/* NULL on a failure, which is then in the source's status. */
char *e3_vtk_add_bytes(e3_vtk_piece *in, uint64_t count);

/* Text is read as doubles. */
e3sym_status e3_vtk_add_text(e3_vtk_piece *in, e3_text text);

/* The array is what was added since its offset. */
void e3_vtk_end_array(e3_vtk_piece *in, e3_vtk_array *values, bool is_text, bool is_big_endian);
e3sym_status e3_vtk_keep_point_array(e3_vtk_piece *in, e3_vtk_array values);
bool e3_vtk_wants_point_data(const e3_reader *reader);
