#include "propose/e3sym/samples.h"

#include "index/farthest.h"

static const vec3f far_away = {1e6F, 1e6F, 1e6F};

e3sym_status e3_samples_pick(e3_samples *samples, const vec3f *points, int count, int wanted,
                             double unit, e3_task *task) {
    wanted = e3_min_int(wanted, count);
    int padded = e3_padded(wanted);
    e3_columns own;
    int32_t *order = E3_NEW(&task->scratch, int32_t, wanted);
    if (!order || !e3_columns_new(&own, padded, &task->scratch))
        return e3_out_of_memory(task->error);
    E3_TRY(e3_farthest_first(points, count, wanted, order, task));
    *samples = (e3_samples){wanted, own.x, own.y, own.z, .source = order, .unit = unit};
    for (int i = 0; i < wanted; i++)
        samples->center = vec3_step(samples->center, 1.0 / wanted, vec3_widen(points[order[i]]));
    for (int i = 0; i < wanted; i++)
        e3_columns_set(&own, i,
                       vec3_narrow(e3_samples_inward(samples, vec3_widen(points[order[i]]))));
    for (int i = wanted; i < padded; i++)
        e3_columns_set(&own, i, far_away);
    return E3SYM_OK;
}

e3sym_status e3_samples_tree(const e3_samples *samples, e3_kdtree *tree, e3_task *task) {
    vec3f *points = E3_NEW(&task->scratch, vec3f, samples->count);
    if (!points)
        return e3_out_of_memory(task->error);
    for (int i = 0; i < samples->count; i++)
        points[i] = e3_sample(samples, i);
    return e3_kdtree_build(tree, points, samples->count, &task->scratch, task);
}

e3sym_status e3_samples_of_surface(e3_samples *samples, const e3_surface *surface, int wanted,
                                   e3_task *task) {
    int count;
    int32_t *chosen = E3_NEW(&task->scratch, int32_t, wanted);
    vec3f *points = E3_NEW(&task->scratch, vec3f, wanted);
    if (!chosen || !points)
        return e3_out_of_memory(task->error);
    E3_TRY(e3_surface_spread(surface, wanted, chosen, &count, task));
    for (int i = 0; i < count; i++)
        points[i] = surface->surfels[chosen[i]].point;
    E3_TRY(e3_samples_pick(samples, points, count, count, e3_box_unit(e3_box_of(points, count)),
                           task));
    for (int i = 0; i < count; i++)
        samples->source[i] = chosen[samples->source[i]];
    return E3SYM_OK;
}
