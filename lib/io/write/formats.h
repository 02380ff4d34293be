/* Which writer takes which path. */
#pragma once

#include "io/text.h"
#include "io/write/writer.h"

typedef struct {
    e3_write_fn *write; /* NULL where only an edit of such a file can be written */
    int most_dimensions;
    e3_text extension;
    bool is_gzipped;
} e3_output_format;

/* `stated` is an extension in place of the path's, and `source` the file that is edited. Either may
 * be NULL. */
e3sym_status e3_find_output_format(const char *path, const char *stated, const e3sym_file *source,
                                   e3_output_format *format, e3sym_error *error);

/* Fails if the format cannot hold the output. It takes the source's own writer if it can. */
e3sym_status e3_fit_output_format(const char *path, const e3_output *output,
                                  e3_output_format *format, e3sym_error *error);

e3sym_status e3_write_format(const e3_output_format *format, e3_writer *writer);
