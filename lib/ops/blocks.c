#include "ops/blocks.h"

#include "base/vec3.h"

enum {
    ITEMS_BETWEEN_REPORTS = 1024 * E3_BLOCK_SIZE,
    FEWEST_FOR_THREADS = 8 * E3_BLOCK_SIZE
};

e3sym_status e3_for_blocks(e3_block_fn *run, const void *context, int count, e3_stage stage,
                           e3_task *task) {
    for (int start = 0; start < count; start += ITEMS_BETWEEN_REPORTS) {
        E3_TRY(e3_task_progress(task, stage.name,
                                stage.from + (stage.to - stage.from) * start / count));
        int end = e3_min_int(start + ITEMS_BETWEEN_REPORTS, count);
#pragma omp parallel for schedule(dynamic, 4)                                                      \
    num_threads(task->threads) if (count >= FEWEST_FOR_THREADS)
        for (int first = start; first < end; first += E3_BLOCK_SIZE)
            run(context, first, e3_min_int(E3_BLOCK_SIZE, end - first));
    }
    return E3SYM_OK;
}
