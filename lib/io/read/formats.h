/* Which reader takes which file. */
#pragma once

#include "io/read/reader.h"

typedef struct {
    const char *name;
    const char *extensions; /* with spaces between them */
    const char *signature;  /* what every such file starts with, or NULL */
    e3_read_fn *read;
} e3_format;

/* What follows the last dot of a path's last part; or `stated`, if that is not NULL. */
e3_text e3_extension(const char *path, const char *stated);

/* The same for an input, which passes over a last ".gz". */
e3_text e3_input_extension(const char *path, const char *stated);

/* NULL if no reader takes it. */
const e3_format *e3_format_named(e3_text extension);

/* Inflates a gzip stream. Then goes by the extension, and where that is unknown by the first bytes.
 */
e3sym_status e3_choose_format(e3_source *source, const char *stated, const e3_format **format);
