/* The header of a PLY file. */
#pragma once

#include "io/read/reader.h"

typedef struct e3_ply_property {
    struct e3_ply_property *next;
    const char *name;
    e3_type type;
    bool is_list;
    e3_type count_type;
} e3_ply_property;

typedef struct e3_ply_element {
    struct e3_ply_element *next;
    const char *name;
    uint64_t count;
    e3_ply_property *properties;
    int property_count;
    bool has_lists;
    size_t least_size; /* of a binary record, with its lists empty */
} e3_ply_element;

typedef struct {
    bool is_text, is_big_endian;
    e3_ply_element *elements;
} e3_ply_header;

e3sym_status e3_read_ply_header(e3_reader *reader, e3_ply_header *header);
