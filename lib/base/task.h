/* What one public call hands down to all that it calls. */
#pragma once

#include "base/arena.h"
#include "base/cpu.h"
#include "base/error.h"

#include <fenv.h>
#include <stdbool.h>

typedef struct {
    e3_arena scratch;      /* freed when the call ends */
    e3sym_error *error;    /* may be NULL */
    e3sym_options options; /* whole and checked, whatever size the caller's struct has */
    int threads;           /* for num_threads(); no result may depend on it */
    e3_simd simd;
    fenv_t host_mode; /* the caller's floating-point mode, while the task runs in the default one */
    bool running;
} e3_task;

/* `options` may be NULL. e3_task_end must follow if this succeeds, and may if it fails. */
e3sym_status e3_task_begin(e3_task *task, const e3sym_options *options, e3sym_error *error);

/* Frees the scratch memory, restores the floating-point mode, and returns `status`. */
e3sym_status e3_task_end(e3_task *task, e3sym_status status);

/* Tells the caller's callback, and fails if it cancels. Never call it in a parallel region. */
e3sym_status e3_task_progress(e3_task *task, const char *stage, double done);

/* Fails, and names `what`, if the caller gave NULL for it. */
#define E3_REQUIRE(task, pointer, what)                                                            \
    do {                                                                                           \
        if (!(pointer))                                                                            \
            return e3_fail((task)->error, E3SYM_ERROR_ARGUMENT, what " is NULL");                  \
    } while (0)

/* The whole of a public function: `call` takes `&task`. */
#define E3_RUN_TASK(options, error, call)                                                          \
    e3_task task;                                                                                  \
    e3sym_status begun = e3_task_begin(&task, options, error);                                     \
    return e3_task_end(&task, begun == E3SYM_OK ? (call) : begun)
