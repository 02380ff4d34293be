/* Writes a file so that a failure or a kill leaves the earlier one whole: the bytes go to a pending
 * file (os.h), reach the disk, and only then take its name. */
#pragma once

#include "e3sym.h"

#include <stdio.h>

/* Writes the contents. It need not check its writes: the stream's error flag is read afterwards. */
typedef e3sym_status e3_contents_fn(FILE *stream, const void *context, e3sym_error *error);

e3sym_status e3_replace_file(const char *path, e3_contents_fn *contents, const void *context,
                             e3sym_error *error);

e3sym_status e3_replace_file_with(const char *path, const void *bytes, size_t count,
                                  e3sym_error *error);
