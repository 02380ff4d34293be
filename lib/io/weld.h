/* Shared vertices for formats that give each face its own. */
#pragma once

#include "base/table.h"
#include "io/file.h"

/* Merges the points that are equal in place and colour, keeping the order of their first copies.
 * Normals and texture coordinates move to the corners. False if memory runs out. */
bool e3_weld(e3sym_file *file);

enum {
    E3_WELD_BATCH = 192
};

/* Welds points as they are read. Set the first field, and free the arena in the end. */
typedef struct {
    size_t corner_count; /* in all */
    e3_table table;
    e3_arena arena;
} e3_welder;

/* Adds to `points` those of a batch that it lacks, and gives each one's number there. False if
 * memory runs out. */
bool e3_weld_floats(e3_welder *welder, e3_list *points, float *batch, size_t count,
                    uint32_t *numbers);
