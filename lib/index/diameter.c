/* A long chord first, then only the points far enough from its middle to end a longer one (after
 * Malandain and Boissonnat, 2002). */
#include "index/diameter.h"

#include "base/random.h"
#include "index/farthest.h"

typedef struct {
    vec3f from, to;
    double length;
} chord;

static chord longest_from(const e3_columns *points, vec3f from, e3_farthest_fn *farthest) {
    vec3f to = e3_columns_get(points, farthest(points, from, NULL));
    return (chord){from, to, vec3_distance(vec3_widen(from), vec3_widen(to))};
}

static chord lengthen(const e3_columns *points, chord best, e3_farthest_fn *farthest) {
    for (int round = 0; round < 8; round++) {
        chord next = longest_from(points, best.to, farthest);
        if (next.length <= best.length)
            break;
        best = next;
    }
    return best;
}

/* |a - b| <= |a - m| + |b - m|, so both ends of a longer chord are this far from any m. */
static void keep_possible_ends(e3_columns *points, chord best, e3_farthest_fn *farthest) {
    vec3f middle =
        vec3_narrow(vec3_scale(vec3_add(vec3_widen(best.from), vec3_widen(best.to)), 0.5));
    double least = 0.9999 * e3_max(best.length - longest_from(points, middle, farthest).length, 0);
    float least_squared = (float)(least * least);
    int kept = 0;
    for (int i = 0; i < points->count; i++) {
        vec3f point = e3_columns_get(points, i);
        float x = point.x - middle.x, y = point.y - middle.y, z = point.z - middle.z;
        e3_columns_set(points, kept, point);
        kept += x * x + y * y + z * z >= least_squared;
    }
    points->count = kept;
}

e3sym_status e3_diameter(const vec3f *points, int count, int most_ends, double *diameter,
                         e3_task *task) {
    e3_arena mark = task->scratch;
    e3_columns ends;
    if (!e3_columns_new(&ends, count, &task->scratch))
        return e3_out_of_memory(task->error);
    for (int i = 0; i < count; i++)
        e3_columns_set(&ends, i, points[i]);

    e3_farthest_fn *farthest = E3_KERNEL(task->simd, e3_farthest);
    chord best = lengthen(&ends, longest_from(&ends, points[0], farthest), farthest);
    keep_possible_ends(&ends, best, farthest);

    int starts = e3_min_int(ends.count, most_ends);
    e3_columns few = ends;
    if (starts < ends.count) {
        e3_random random = {0};
        if (!e3_columns_new(&few, e3_min_int(ends.count, 16 * starts), &task->scratch))
            return e3_out_of_memory(task->error);
        for (int i = 0; i < few.count; i++)
            e3_columns_set(
                &few, i,
                e3_columns_get(&ends, (int)e3_random_below(&random, (uint32_t)ends.count)));
    }
    chord rival = {.length = -1};
    for (int i = 0; i < starts; i++) {
        chord next = longest_from(&few, e3_columns_get(&few, i), farthest);
        rival = next.length > rival.length ? next : rival;
    }
    *diameter = starts ? e3_max(best.length, lengthen(&ends, rival, farthest).length) : best.length;
    e3_arena_rewind(&task->scratch, mark);
    return E3SYM_OK;
}
