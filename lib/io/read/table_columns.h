/* What each column of a text table means. */
#pragma once

#include "io/read/columns.h"
#include "io/read/table_layout.h"

typedef struct {
    e3_column_plan columns;
    int text_labels;  /* the column whose text gives the labels, or -1 */
    bool are_symbols; /* of chemical elements */
    int least_width;  /* of a whole row */
} e3_table_columns;

e3sym_status e3_find_table_columns(e3_reader *reader, const e3_table_layout *layout,
                                   e3_table_columns *table);
