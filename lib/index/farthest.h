/* The kernel behind the diameter and even sampling: the point farthest from a place. */
#pragma once

#include "base/task.h"
#include "base/vec3.h"

typedef struct {
    int count;
    float *x, *y, *z;
} e3_columns;

/* Room for `count` points, or false when memory runs out. */
bool e3_columns_new(e3_columns *columns, int count, e3_arena *arena);

static inline vec3f e3_columns_get(const e3_columns *columns, int i) {
    return (vec3f){columns->x[i], columns->y[i], columns->z[i]};
}

static inline void e3_columns_set(const e3_columns *columns, int i, vec3f point) {
    columns->x[i] = point.x;
    columns->y[i] = point.y;
    columns->z[i] = point.z;
}

/* The index of the point farthest from `from`. With `gaps`, each point's squared distance is first
 * lowered to its gap, and stored there. `gaps` comes from an arena. */
typedef int e3_farthest_fn(const e3_columns *points, vec3f from, float *gaps);
E3_DECLARE_KERNEL(e3_farthest_fn, e3_farthest);

/* Farthest-point sampling: the indices of `wanted` of the points, each as far as can be from those
 * before it. */
e3sym_status e3_farthest_first(const vec3f *points, int count, int wanted, int32_t *order,
                               e3_task *task);
