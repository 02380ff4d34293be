#include "base/parallel.h"

#include "base/vec3.h"

#include <omp.h>

enum {
    ITEMS_BETWEEN_REPORTS = 1024 * E3_BLOCK_SIZE,
    FEWEST_FOR_THREADS = 8 * E3_BLOCK_SIZE
};

/* Not omp_get_thread_num, which in a serial loop would give the host's own number. */
static _Thread_local int thread_number;
static _Thread_local bool in_team;

int e3_thread_number(void) {
    return thread_number;
}

static void run_range(e3_block_fn *run, const void *context, int start, int end, int size,
                      int threads) {
    if (threads < 2 || end - start <= size || in_team) {
        int outer = thread_number;
        thread_number = 0;
        for (int first = start; first < end; first += size)
            run(context, first, e3_min_int(size, end - first));
        thread_number = outer;
        return;
    }
    int outer = thread_number;
#pragma omp parallel num_threads(threads)
    {
        thread_number = omp_get_thread_num();
        in_team = true;
#pragma omp for schedule(dynamic) nowait
        for (int first = start; first < end; first += size)
            run(context, first, e3_min_int(size, end - first));
        in_team = false;
    }
    thread_number = outer;
}

void e3_parallel(e3_block_fn *run, const void *context, int count, int size, int threads) {
    run_range(run, context, 0, count, size, threads);
}

e3sym_status e3_for_blocks(e3_block_fn *run, const void *context, int count, e3_stage stage,
                           e3_task *task) {
    for (int start = 0; start < count; start += ITEMS_BETWEEN_REPORTS) {
        E3_TRY(e3_task_progress(task, stage.name,
                                stage.from + (stage.to - stage.from) * start / count));
        run_range(run, context, start, e3_min_int(start + ITEMS_BETWEEN_REPORTS, count),
                  E3_BLOCK_SIZE, e3_threads_for(task, (size_t)count, FEWEST_FOR_THREADS));
    }
    return E3SYM_OK;
}
