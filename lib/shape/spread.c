/* Farthest-point sampling. */
#include "index/farthest.h"
#include "shape/surface.h"

#include <float.h>

enum {
    POOL_PER_CHOICE = 8 /* a larger pool costs time, and hardly evens the spread further */
};

e3sym_status e3_surface_spread(const e3_surface *surface, int wanted, int32_t *chosen, int *count,
                               e3_task *task) {
    *count = e3_min_int(wanted, surface->count);
    if (*count == surface->count) {
        for (int i = 0; i < *count; i++)
            chosen[i] = i;
        return E3SYM_OK;
    }
    e3_arena mark = task->scratch;
    e3_columns pool;
    int size = e3_min_int(surface->count, POOL_PER_CHOICE * wanted);
    float *gaps = E3_NEW(&task->scratch, float, size);
    if (!gaps || !e3_columns_new(&pool, size, &task->scratch))
        return e3_out_of_memory(task->error);
    for (int i = 0; i < size; i++) {
        e3_columns_set(&pool, i, surface->surfels[i].point);
        gaps[i] = FLT_MAX;
    }
    e3_farthest_fn *farthest = E3_KERNEL(task->simd, e3_farthest);
    for (int i = 0, next = 0; i < wanted; i++) {
        chosen[i] = next;
        next = farthest(&pool, e3_columns_get(&pool, next), gaps);
    }
    e3_arena_rewind(&task->scratch, mark);
    return E3SYM_OK;
}
