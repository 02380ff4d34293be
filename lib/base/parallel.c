#include "base/parallel.h"

#include "base/vec3.h"

#include <omp.h>
#include <stdatomic.h>

enum {
    ITEMS_BETWEEN_REPORTS = 1024 * E3_BLOCK_SIZE,
    MOST_SHARES = 16,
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
    /* Each thread starts on a share of its own, which the loop before has left in its cache, and
     * then helps with the others. */
    int outer = thread_number, blocks = e3_block_count(end - start, size);
    int shares = e3_min_int(e3_min_int(threads, blocks), MOST_SHARES);
    struct {
        _Alignas(64) atomic_int taken;
    } counters[MOST_SHARES];
    for (int share = 0; share < shares; share++)
        atomic_init(&counters[share].taken, (int)((int64_t)blocks * share / shares));
#pragma omp parallel num_threads(threads)
    {
        thread_number = omp_get_thread_num();
        in_team = true;
        for (int turn = 0; turn < shares; turn++) {
            int share = (thread_number + turn) % shares,
                last = (int)((int64_t)blocks * (share + 1) / shares);
            for (int block; (block = atomic_fetch_add(&counters[share].taken, 1)) < last;)
                run(context, start + block * size, e3_min_int(size, end - start - block * size));
        }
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
