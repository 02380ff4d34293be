/* Runs e3sym-import, so that a file which crashes a reader or runs away cannot harm the host. */
#pragma once

#include "io/read/reader.h"
#include "io/verdict.h"

e3_read_fn e3_read_step;

/* `kind` is as in verdict.h. The result lies in the arena, and errors go to the source. */
e3sym_status e3_import(e3_source *source, const char *kind, e3_text input, e3_arena *arena,
                       e3_text *result, e3_verdict *verdict);
