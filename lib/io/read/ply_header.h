/* The header of a PLY file, and the values that only an edit of it needs. It lasts as long as the
 * file's handle. */
#pragma once

#include "base/array.h"
#include "io/read/columns.h"

typedef struct e3_ply_property {
    struct e3_ply_property *next;
    const char *name;
    e3_type type;
    bool is_list;
    e3_type count_type;
    bool is_kept; /* the shape does not hold its values, or not exactly */
    bool is_color;
    e3_type kept_type; /* one that holds them all */
    size_t longest;    /* of its lists */
} e3_ply_property;

typedef struct e3_ply_element {
    struct e3_ply_element *next;
    const char *name;
    uint64_t count;
    e3_ply_property *properties;
    int property_count;
    bool has_lists;
    size_t least_size; /* of a binary record, with its lists empty */
    bool keeps;
    E3_ARRAY(double) kept;   /* record after record, with its length before a list */
    E3_ARRAY(size_t) starts; /* of each record there */
} e3_ply_element;

typedef struct e3_ply_header {
    bool is_text, is_big_endian;
    e3_ply_element *elements;
    e3_ply_element *vertices, *faces;     /* the latter is the first with polygons, or NULL */
    const char *label_name, *weight_name; /* of the properties that were read as those, or NULL */
} e3_ply_header;

e3sym_status e3_read_ply_header(e3_reader *reader, e3_ply_header *header);

/* The first whose name is among these words, or NULL. `element` may be NULL. */
e3_ply_property *e3_ply_find(const e3_ply_element *element, const char *names);
