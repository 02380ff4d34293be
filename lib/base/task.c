#include "base/task.h"

#include "base/options.h"
#include "base/threads.h"

e3sym_status e3_task_begin(e3_task *task, const e3sym_options *options, e3sym_error *error) {
    *task = (e3_task){.error = error, .simd = e3_simd_best()};
    E3_TRY(e3_options_read(options, &task->options, error));
    task->threads = e3_threads(task->options.threads);
    /* A host may trap on infinities, or round another way. */
    task->running = fegetenv(&task->host_mode) == 0 && fesetenv(FE_DFL_ENV) == 0;
    return E3SYM_OK;
}

e3sym_status e3_task_end(e3_task *task, e3sym_status status) {
    if (task->running)
        (void)fesetenv(&task->host_mode);
    task->running = false;
    e3_arena_free(&task->scratch);
    return status;
}

e3sym_status e3_task_progress(e3_task *task, const char *stage, double done) {
    const e3sym_options *options = &task->options;
    if (options->progress && options->progress(options->progress_user, stage, done))
        return e3_fail(task->error, E3SYM_ERROR_CANCELLED, "cancelled");
    return E3SYM_OK;
}
