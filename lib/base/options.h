/* The defaults and the valid ranges of e3sym_options. */
#pragma once

#include "e3sym.h"

enum {
    E3_MAX_SAMPLE_COUNT = 4096,
    E3_MAX_PATCH_SIZE = 256
};

/* `theirs` may be NULL. */
e3sym_status e3_options_read(const e3sym_options *theirs, e3sym_options *ours, e3sym_error *error);
