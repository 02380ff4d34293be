/* Points become a surface: strays and noise are removed, and each sample gets its disc. */
#include "base/parallel.h"
#include "base/select.h"
#include "shape/draw.h"
#include "shape/noise.h"
#include "shape/prepare.h"
#include "shape/probes.h"
#include "shape/strays.h"

#include <string.h>

enum {
    LEAST_SAMPLES = 10
};

/* A true symmetry of a scan seems to miss by up to about this much of its noise or its spacing. */
static const double least_tolerance = 0.01, tolerance_per_spacing = 0.8, tolerance_per_noise = 0.5;
/* For each stray that is found, so many stay hidden beside the surface. */
static const double doubt_per_stray = 0.08;

/* k points within the reach r leave each an area of pi r^2 / k. */
static double spacing_of(double reach, int dimensions) {
    return reach *
           (dimensions == 2 ? 2.0 / E3_PATCH_NEIGHBOURS : sqrt(E3_PI / E3_PATCH_NEIGHBOURS));
}

static e3sym_status index_samples(e3sym_cloud *cloud, e3_patch *patches, e3_task *task) {
    e3_surface *surface = cloud->surface;
    int dimensions = cloud->info.dimensions;
    e3_drop_samples(surface);
    if (surface->count < LEAST_SAMPLES)
        return e3_fail(task->error, E3SYM_ERROR_SHAPE,
                       "too few points: a surface needs %d that differ, and this one has %d",
                       LEAST_SAMPLES, surface->count);
    e3_moments moments = e3_surface_moments(surface, task);
    e3_frame change;
    E3_TRY(e3_frame_settle(&cloud->frame, surface->points, surface->count, &moments, dimensions,
                           &change, task));
    e3_frame_apply(&change, surface->points, surface->count, task);
    E3_TRY(e3_kdtree_build(&surface->tree, surface->points, surface->count, &cloud->arena, task));
    return e3_fit_patches(&surface->tree, dimensions, 0, patches, task);
}

static e3sym_status index_without_strays(e3sym_cloud *cloud, e3_patch *patches, bool *cluttered,
                                         e3_task *task) {
    int drawn = cloud->surface->count;
    e3_mask_far_points(cloud->surface);
    E3_TRY(index_samples(cloud, patches, task));
    E3_TRY(e3_task_progress(task, "prepare", 0.3));
    if (e3_mask_strays(cloud->surface, patches, cluttered))
        E3_TRY(index_samples(cloud, patches, task));
    cloud->info.strays = 1 - (double)cloud->surface->count / drawn;
    if (*cluttered)
        e3_mask_suspects(cloud->surface, patches);
    return E3SYM_OK;
}

static float gap_of(const e3_patch *patch) {
    return patch->gap;
}

static float gap_per_reach(const e3_patch *patch) {
    return patch->gap / patch->reach;
}

/* In an evenly thinned cloud no place on the surface is farther from a sample than the samples are
 * from each other, which is a much tighter bound than random samples allow. Otherwise infinity. */
static float widest_hole(const e3_patch *patches, int count) {
    float low = e3_patch_quantile(patches, count, gap_of, 0.05),
          high = e3_patch_quantile(patches, count, gap_of, 0.95);
    bool even = high < 2 * low && e3_patch_quantile(patches, count, gap_per_reach, 0.75) > 0.4;
    return even ? e3_patch_quantile(patches, count, gap_of, 0.1) : INFINITY;
}

typedef struct {
    e3_surfel *surfels;
    const vec3f *points;
    const e3_patch *patches;
    float spacing_per_reach;
} disc_job;

static void set_surfels(const void *context, int first, int count) {
    const disc_job job = *(const disc_job *)context;
    for (int i = first; i < first + count; i++) {
        const e3_patch *patch = &job.patches[i];
        float hair = 0.02F * patch->reach; /* a line has no width, and no normal */
        job.surfels[i] =
            (e3_surfel){job.points[i], patch->normal, job.spacing_per_reach * patch->reach,
                        patch->thickness, (patch->thickness + hair) / (patch->width + hair)};
    }
}

/* The spacing of the thinly sampled side counts, though it has few of the points. */
static double widest_common_spacing(const e3_surface *surface) {
    float radii[E3_MAX_PROBES];
    for (int i = 0; i < surface->probe_count; i++)
        radii[i] = surface->surfels[surface->probes[i]].radius;
    return 0.8 * e3_quantile(radii, surface->probe_count, 0.7);
}

static double tolerance_of(const e3_surface *surface, bool smoothed) {
    double for_noise = smoothed ? tolerance_per_noise * surface->noise : 0;
    double for_spacing = isinf(surface->hole) ? tolerance_per_spacing * surface->spacing : 0;
    return e3_max(least_tolerance, e3_max(for_noise, for_spacing));
}

e3sym_status e3_scan_prepare(e3sym_cloud *cloud, const e3sym_shape *shape, e3_task *task) {
    e3_surface *surface = cloud->surface;
    int dimensions = shape->dimensions;
    E3_TRY(e3_draw_samples(cloud, shape, task));
    e3_patch *patches = E3_NEW(&task->scratch, e3_patch, surface->count);
    vec3f *points = E3_NEW(&task->scratch, vec3f, surface->count);
    if (!patches || !points)
        return e3_out_of_memory(task->error);
    bool cluttered, smoothed;
    E3_TRY(index_without_strays(cloud, patches, &cluttered, task));
    double usual_spacing =
        spacing_of(e3_patch_quantile(patches, surface->count, e3_patch_reach, 0.5), dimensions);
    surface->hole = widest_hole(patches, surface->count);
    surface->doubt = doubt_per_stray * cloud->info.strays;

    if (surface->count <= E3_MOST_KEPT_PATCHES) {
        e3_patch *kept = E3_NEW(&cloud->arena, e3_patch, surface->count);
        if (!kept)
            return e3_out_of_memory(task->error);
        surface->patches = memcpy(kept, patches, sizeof *kept * (size_t)surface->count);
    }
    memcpy(points, surface->points, sizeof *points * (size_t)surface->count);
    E3_TRY(e3_remove_noise(surface, dimensions, patches, points, &smoothed, &cloud->arena, task));
    surface->patches = smoothed ? NULL : surface->patches;
    e3_parallel(set_surfels,
                &(disc_job){surface->surfels, points, patches, (float)spacing_of(1, dimensions)},
                surface->count, E3_PARALLEL_SAMPLES, task->threads);
    E3_TRY(e3_share_by_area(surface, dimensions, patches, smoothed, task));
    e3_choose_probes(surface, !shape->weights && !cluttered);
    surface->spacing = e3_max(usual_spacing, widest_common_spacing(surface));

    cloud->tolerance = tolerance_of(surface, smoothed);
    cloud->info.spacing = usual_spacing * cloud->frame.diameter;
    cloud->info.noise = surface->noise * cloud->frame.diameter;
    return E3SYM_OK;
}

e3sym_status e3_surface_thin(const e3_surface *surface, int dimensions, const e3_surface **thinned,
                             e3_task *task) {
    int count = surface->patches ? surface->count : e3_min_int(surface->count, E3_THINNED_SAMPLES);
    e3_surface *thin = E3_NEW(&task->scratch, e3_surface, 1);
    vec3f *points = E3_NEW(&task->scratch, vec3f, surface->patches ? 0 : count);
    e3_patch *patches = E3_NEW(&task->scratch, e3_patch, surface->patches ? 0 : count);
    if (!thin || !points || !patches)
        return e3_out_of_memory(task->error);
    *thin = *surface;
    *thinned = thin;
    thin->probe_count = 0;
    if (!surface->patches) {
        thin->count = count;
        thin->mesh = NULL;
        thin->points = points;
        thin->patches = patches;
        for (int i = 0; i < count; i++)
            points[i] = surface->surfels[i].point;
        if (count != surface->tree.count)
            E3_TRY(e3_kdtree_build(&thin->tree, points, count, &task->scratch, task));
        E3_TRY(e3_fit_patches(&thin->tree, dimensions, 0, patches, task));
    }
    thin->spacing =
        E3_SPACING_PER_REACH * e3_patch_quantile(thin->patches, count, e3_patch_reach, 0.5);
    return E3SYM_OK;
}
