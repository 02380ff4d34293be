/* Points become a surface: strays and noise are removed, and each sample gets its disc. */
#include "cloud/draw.h"
#include "cloud/noise.h"
#include "cloud/prepare.h"
#include "cloud/strays.h"

#include <stdio.h>
#include <string.h>

enum {
    LEAST_SAMPLES = 10,
    STRAY_PASSES = 3
};

#define least_tolerance TUNE("TOL", 0.01)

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
    e3_moments moments = e3_surface_moments(surface);
    e3_frame change;
    E3_TRY(e3_frame_settle(&cloud->frame, surface->points, surface->count, &moments, dimensions,
                           &change, task));
    e3_frame_apply(&change, surface->points, surface->count, task);
    E3_TRY(e3_kdtree_build(&surface->tree, surface->points, surface->count, &cloud->arena, task));
    return e3_fit_patches(&surface->tree, dimensions, 0, patches, task);
}

static e3sym_status index_without_strays(e3sym_cloud *cloud, e3_patch *patches, e3_task *task) {
    int drawn = cloud->surface->count;
    e3_mask_far_points(cloud->surface);
    bool cluttered = false;
    for (int pass = 0;; pass++) {
        E3_TRY(index_samples(cloud, patches, task));
        E3_TRY(e3_task_progress(task, "prepare", 0.3));
        if (pass == STRAY_PASSES || !e3_mask_strays(cloud->surface, patches, &cluttered))
            break;
    }
    cloud->info.strays = 1 - (double)cloud->surface->count / drawn;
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

/* A sample stands for the area about it, so a densely scanned side counts for no more. */
static void set_surfels(e3_surface *surface, const vec3f *points, const e3_patch *patches,
                        int dimensions, double blur) {
    double usual_reach = e3_patch_quantile(patches, surface->count, e3_patch_reach, 0.5), total = 0;
    surface->hole = widest_hole(patches, surface->count);
    for (int i = 0; i < surface->count; i++) {
        const e3_patch *patch = &patches[i];

        surface->surfels[i] =
            (e3_surfel){points[i], patch->normal, (float)spacing_of(patch->reach, dimensions),
                        patch->thickness, patch->width > 0 ? patch->thickness / patch->width : 1};
        double ratio = e3_min(patch->reach / usual_reach, 4);
        if (blur == 0)
            surface->shares[i] *= (float)(dimensions == 2 ? ratio : ratio * ratio);
        total += surface->shares[i];
    }
    for (int i = 0; i < surface->count; i++)
        surface->shares[i] *= (float)(surface->count / total);
}

/* Equal steps of share along the leaves of the tree are spread evenly in space. They are listed in
 * steps of the golden ratio, which spreads every prefix too. */
static void choose_probes(e3_surface *surface, bool weighted) {
    bool all = surface->count <= E3_MAX_PROBES && !weighted;
    int count = surface->probe_count = all ? surface->count : E3_MAX_PROBES;
    int32_t along[E3_MAX_PROBES];
    const int32_t *order = surface->tree.source;
    double passed = surface->shares[order[0]];
    for (int i = 0, at = 0; i < count; i++) {
        while (passed < (i + 0.5) * surface->count / count && at + 1 < surface->count)
            passed += surface->shares[order[++at]];
        along[i] = order[all ? i : at];
    }
    int stride = (int)(0.618 * count);
    for (int a = 0, b = 0; a != 1; stride += a != 1)
        for (a = stride, b = count; b;) {
            int rest = a % b;
            a = b;
            b = rest;
        }
    for (int i = 0; i < count; i++)
        surface->probes[i] = along[i * stride % count];
}

e3sym_status e3_scan_prepare(e3sym_cloud *cloud, const e3sym_shape *shape, e3_task *task) {
    e3_surface *surface = cloud->surface;
    E3_TRY(e3_draw_samples(cloud, shape, task));
    e3_patch *patches = E3_NEW(&task->scratch, e3_patch, surface->count);
    vec3f *smoothed = E3_NEW(&task->scratch, vec3f, surface->count);
    if (!patches || !smoothed)
        return e3_out_of_memory(task->error);
    E3_TRY(index_without_strays(cloud, patches, task));
    surface->spacing = spacing_of(e3_patch_quantile(patches, surface->count, e3_patch_reach, 0.5),
                                  shape->dimensions);

    double blur;
    memcpy(smoothed, surface->points, sizeof *smoothed * (size_t)surface->count);
    E3_TRY(
        e3_remove_noise(surface, shape->dimensions, patches, smoothed, &blur, &cloud->arena, task));
    set_surfels(surface, smoothed, patches, shape->dimensions, blur);
    choose_probes(surface, shape->weights != NULL);
    e3_moments moments = e3_surface_moments(surface);
    e3_surface_set_moments(surface, &moments);

    cloud->info.spacing = surface->spacing * cloud->frame.diameter;
    cloud->info.noise = surface->noise * cloud->frame.diameter;
    cloud->tolerance =
        e3_max(least_tolerance, blur > 0               ? TUNE("TN", 0.5) * surface->noise
                                : isinf(surface->hole) ? TUNE("TSP", 0.72) * surface->spacing
                                                       : 0);
    surface->doubt = TUNE("DSTRAY", 0.08) * cloud->info.strays;
    if (TUNE("DEBUG", 0))
        fprintf(stderr, "n %d strays %.3f spacing %.4f noise %.4f blur %.4f tol %.4f\n",
                surface->count, cloud->info.strays, surface->spacing, surface->noise, blur,
                cloud->tolerance);
    return E3SYM_OK;
}
