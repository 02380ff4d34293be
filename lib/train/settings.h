/* The defaults and the valid ranges of e3sym_training. */
#pragma once

#include "e3sym.h"

/* `theirs` may be NULL. It fills in all that was left to the recipe. `shapes` is how many there
 * are to train on, or 0 for generated ones. */
e3sym_status e3_training_read(const e3sym_training *theirs, int shapes, e3sym_training *ours,
                              e3sym_error *error);

/* It differs between runs that would give different weights from the same shapes. */
uint64_t e3_training_fingerprint(const e3sym_training *training, const e3sym_options *options);
