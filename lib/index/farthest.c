#include "index/farthest.h"

bool e3_columns_new(e3_columns *columns, int count, e3_arena *arena) {
    *columns = (e3_columns){count, E3_NEW(arena, float, count), E3_NEW(arena, float, count),
                            E3_NEW(arena, float, count)};
    return columns->x && columns->y && columns->z;
}

int e3_farthest_reference(const e3_columns *points, vec3f from, float *gaps) {
    int farthest = 0;
    float widest = -1;
    for (int i = 0; i < points->count; i++) {
        float x = points->x[i] - from.x, y = points->y[i] - from.y, z = points->z[i] - from.z;
        float gap = x * x + y * y + z * z;
        if (gaps)
            gap = gaps[i] = gaps[i] < gap ? gaps[i] : gap;
        if (gap > widest) {
            widest = gap;
            farthest = i;
        }
    }
    return farthest;
}

e3sym_status e3_farthest_first(const vec3f *points, int count, int wanted, int32_t *order,
                               e3_task *task) {
    e3_arena mark = task->scratch;
    e3_columns pool;
    float *gaps = E3_NEW(&task->scratch, float, count);
    if (!gaps || !e3_columns_new(&pool, count, &task->scratch))
        return e3_out_of_memory(task->error);
    for (int i = 0; i < count; i++) {
        e3_columns_set(&pool, i, points[i]);
        gaps[i] = INFINITY;
    }
    e3_farthest_fn *farthest = E3_KERNEL(task->simd, e3_farthest);
    for (int i = 0, next = 0; i < wanted; i++) {
        order[i] = next;
        gaps[next] = -1;
        next = farthest(&pool, points[next], gaps);
    }
    e3_arena_rewind(&task->scratch, mark);
    return E3SYM_OK;
}
