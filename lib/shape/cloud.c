#include "shape/cloud.h"

#include "base/parallel.h"
#include "shape/crop.h"
#include "shape/marks.h"
#include "shape/prepare.h"
#include "shape/shape.h"

#include <stdlib.h>

enum {
    MOMENT_PARTS = 8 /* fixed, so that threads do not change the rounding */
};

e3sym_status e3_surface_reserve(e3sym_cloud *cloud, const e3sym_shape *shape, int count,
                                e3_task *task) {
    e3_surface *surface = cloud->surface;
    bool marked = shape->labels || task->options.use_colors;
    surface->count = count;
    surface->points = E3_NEW(&cloud->arena, vec3f, count);
    surface->surfels = E3_NEW(&cloud->arena, e3_surfel, count);
    surface->shares = E3_NEW(&cloud->arena, float, count);
    surface->marks = marked ? E3_NEW(&cloud->arena, e3_mark, count) : NULL;
    if (!surface->points || !surface->surfels || !surface->shares || (marked && !surface->marks))
        return e3_out_of_memory(task->error);
    return E3SYM_OK;
}

void e3_surface_set_moments(e3_surface *surface, const e3_moments *moments) {
    surface->centroid = e3_moments_mean(moments);
    surface->moments = e3_eigen3_of(e3_moments_covariance(moments));
}

typedef struct {
    const e3_surface *surface;
    e3_moments *parts;
} weighing;

static void weigh_parts(const void *context, int first, int count) {
    const weighing *job = context;
    const e3_surface *surface = job->surface;
    for (int part = first; part < first + count; part++) {
        int start = part * surface->count / MOMENT_PARTS,
            end = (part + 1) * surface->count / MOMENT_PARTS;
        job->parts[part] = (e3_moments){0};
        for (; start < end; start += E3_MOMENT_RUN) {
            e3_point_run run;
            int length = e3_min_int(end - start, E3_MOMENT_RUN);
            for (int i = 0; i < length; i++) {
                vec3f p = surface->points[start + i];
                run.x[i] = p.x, run.y[i] = p.y, run.z[i] = p.z;
                run.weight[i] = surface->shares[start + i];
            }
            for (int i = 0; surface->marks && i < length; i++)
                run.weight[i] *= e3_mark_tint(surface->marks[start + i]);
            e3_moments_add_run(&job->parts[part], &run, length);
        }
    }
}
E3_WIDEN(weigh_parts)

e3_moments e3_surface_moments(const e3_surface *surface, const e3_task *task) {
    e3_moments parts[MOMENT_PARTS];
    e3_parallel(E3_WIDEST(task->simd, weigh_parts), &(weighing){surface, parts}, MOMENT_PARTS, 1,
                e3_threads_for(task, (size_t)surface->count, E3_PARALLEL_SAMPLES));
    for (int part = 1; part < MOMENT_PARTS; part++)
        e3_moments_merge(parts, &parts[part]);
    return parts[0];
}

static void find_bounds(e3_surface *surface) {
    vec3f low = surface->points[0], high = low;
    for (int i = 1; i < surface->count; i++) {
        vec3f p = surface->points[i];
        low = (vec3f){p.x < low.x ? p.x : low.x, p.y < low.y ? p.y : low.y,
                      p.z < low.z ? p.z : low.z};
        high = (vec3f){p.x > high.x ? p.x : high.x, p.y > high.y ? p.y : high.y,
                       p.z > high.z ? p.z : high.z};
    }
    surface->low = low;
    surface->high = high;
}

static e3sym_status prepare_surface(e3sym_cloud *cloud, const e3sym_shape *shape, e3_task *task) {
    if (shape->dimensions > 3)
        return e3_fail(task->error, E3SYM_ERROR_ARGUMENT,
                       "a surface has 2 or 3 dimensions, but the shape has %d", shape->dimensions);
    cloud->surface = E3_ZEROED(&cloud->arena, e3_surface, 1);
    if (!cloud->surface)
        return e3_out_of_memory(task->error);
    cloud->info = (e3sym_cloud_info){.dimensions = shape->dimensions, .kind = E3SYM_KIND_SURFACE};
    E3_TRY(e3_frame_guess(shape, &cloud->frame, task->error));
    E3_TRY(shape->triangle_count ? e3_mesh_prepare(cloud, shape, task)
                                 : e3_scan_prepare(cloud, shape, task));
    find_bounds(cloud->surface);
    cloud->info.diameter = cloud->frame.diameter;
    return E3SYM_OK;
}

static e3sym_status prepare(e3sym_cloud *cloud, const e3sym_shape *theirs, e3_task *task) {
    e3sym_shape shape;
    E3_TRY(e3_shape_read(theirs, &shape, task->error));
    E3_TRY(e3_colors_require(&shape, task));
    E3_TRY(e3_task_progress(task, "prepare", 0));
    cloud->cropped = task->options.region_count > 0;
    if (cloud->cropped)
        E3_TRY(e3_crop(&shape, task));
    bool discrete = task->options.kind == E3SYM_KIND_DISCRETE;
    if (task->options.kind == E3SYM_KIND_AUTO && !shape.triangle_count)
        E3_TRY(e3_looks_discrete(&shape, &discrete, task));
    E3_TRY(discrete ? e3_point_set_prepare(cloud, &shape, task)
                    : prepare_surface(cloud, &shape, task));
    return e3_task_progress(task, "prepare", 1);
}

e3sym_status e3sym_cloud_create(const e3sym_shape *shape, const e3sym_options *options,
                                e3sym_cloud **cloud, e3sym_error *error) {
    if (!cloud)
        return e3_fail(error, E3SYM_ERROR_ARGUMENT, "the place for the cloud is NULL");
    *cloud = NULL;
    e3_task task;
    E3_TRY(e3_task_begin(&task, options, error));
    e3sym_cloud *made = calloc(1, sizeof *made);
    e3sym_status status = made ? prepare(made, shape, &task) : e3_out_of_memory(error);
    if (status == E3SYM_OK)
        *cloud = made;
    else
        e3sym_cloud_free(made);
    return e3_task_end(&task, status);
}

void e3sym_cloud_free(e3sym_cloud *cloud) {
    if (cloud)
        e3_arena_free(&cloud->arena);
    free(cloud);
}

const e3sym_cloud_info *e3sym_cloud_get_info(const e3sym_cloud *cloud) {
    return cloud ? &cloud->info : NULL;
}
