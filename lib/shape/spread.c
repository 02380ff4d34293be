#include "index/farthest.h"
#include "shape/surface.h"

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
    int size = e3_min_int(surface->count, POOL_PER_CHOICE * wanted);
    vec3f *pool = E3_NEW(&task->scratch, vec3f, size);
    if (!pool)
        return e3_out_of_memory(task->error);
    for (int i = 0; i < size; i++)
        pool[i] = surface->surfels[i].point;
    return e3_farthest_first(pool, size, wanted, chosen, task);
}
