/* What the reader of each format works with. */
#pragma once

#include "base/table.h"
#include "io/file.h"
#include "io/source.h"

typedef struct {
    e3_source *source;
    e3sym_file *file;
    e3sym_read_options options;
    e3_arena scratch;
    e3_list color_levels; /* float, three a point, on a scale that only the whole file shows */
    e3_list face_color_levels;
    e3_table label_table;         /* of the labels' names */
    struct e3_original *original; /* the file's, if it keeps its text */
    struct e3_edit *edit;         /* NULL unless it reads again, to write an edit; see original.h */
    bool needs_welding;
} e3_reader;

typedef e3sym_status e3_read_fn(e3_reader *reader);
e3_read_fn e3_read_ply, e3_read_obj, e3_read_stl, e3_read_off, e3_read_pcd, e3_read_las,
    e3_read_table, e3_read_gltf, e3_read_3mf, e3_read_fbx, e3_read_collada, e3_read_vtk,
    e3_read_npy, e3_read_ptx, e3_read_molfile, e3_read_fcsv, e3_read_markups, e3_read_tps;

static inline bool e3_wants_colors(const e3_reader *reader) {
    return !(reader->options.skip & E3SYM_SKIP_COLORS);
}
static inline bool e3_wants_attributes(const e3_reader *reader) {
    return !(reader->options.skip & E3SYM_SKIP_ATTRIBUTES);
}

/* For a file whose points are three doubles. */
e3sym_status e3_add_point(e3_reader *reader, const double *xyz);
e3sym_status e3_add_floats(e3_reader *reader, e3_list *list, const double *values, size_t count);

/* Sets the colour of the latest point or face, whose number is `index`. Those before it that had
 * none are grey. */
e3sym_status e3_add_color(e3_reader *reader, e3_list *levels, size_t index, const double *rgb);

/* Ends the face whose corners are those of file->corners from `first` on. One with fewer than three
 * is dropped. */
e3sym_status e3_end_face(e3_reader *reader, size_t first);

/* Adds a point's number, counted from 0, unless it is not below `point_count`. */
e3sym_status e3_add_index(e3_reader *reader, e3_list *list, double point, uint64_t point_count);

static inline e3sym_status e3_add_corner(e3_reader *reader, double point, uint64_t point_count) {
    return e3_add_index(reader, &reader->file->corners, point, point_count);
}

/* The number of a label that is text. Numbers are given in order of first use. */
e3sym_status e3_name_label(e3_reader *reader, e3_text name, int32_t *label);

/* Checks what the reader added, scales colours, welds, triangulates and publishes. */
e3sym_status e3_finish_file(e3_reader *reader);

/* Frees all but the file, and closes the source. */
void e3_end_reading(e3_reader *reader);
