/* A long loop in parallel, with progress and cancellation. */
#pragma once

#include "base/task.h"

enum {
    E3_BLOCK_SIZE = 256
};

/* Does the items from `first` up to `first + count`. Blocks are the same on any number of threads,
 * and none has more than E3_BLOCK_SIZE items. */
typedef void e3_block_fn(const void *context, int first, int count);

/* The part of a call's progress that a loop fills. */
typedef struct {
    const char *name;
    double from, to;
} e3_stage;

e3sym_status e3_for_blocks(e3_block_fn *run, const void *context, int count, e3_stage stage,
                           e3_task *task);
