/* Through a window of deviation w, a sheet with noise s has the thickness t = s w / sqrt(s^2 +
 * w^2). The window grows until the flatter patches look flat, and then s = t / sqrt(1 - t^2 / w^2).
 */
#include "shape/noise.h"

enum {
    SMOOTHING_PASSES = 2,
    LEAST_KEPT = 4096
};

/* Edges and double walls look thick too, so only the flatter patches tell of noise. */
static const double flatter_share = 0.2;

/* Of thickness to length: from the first, noise hides the surface; at the second, it shows again.
 */
static const double hidden_ratio = 0.38, resolved_ratio = 0.48;
static const double window_growth = 1.4, widest_window = 0.12;

/* With samples farther apart than this allows, noise cannot be told from the shape itself. */
static const double coarsest_start = 0.055;

/* Less noise than this fits in the tolerance, and may be two walls that smoothing would merge. */
static const double least_smoothed_noise = 0.0065;

/* All the points set the first means. The smoothed sheet has no detail finer than the window, so it
 * keeps only enough samples for a window to hold this weight of them. */
static const double smoothed_weight = 30;

static float flatness_ratio(const e3_patch *patch) {
    return patch->thickness / (patch->length + 1e-20F);
}

static double noise_of(const e3_patch *patches, int count) {
    double ratio = e3_min(e3_patch_quantile(patches, count, flatness_ratio, flatter_share), 0.8);
    return e3_patch_quantile(patches, count, e3_patch_thickness, flatter_share) /
           sqrt(1 - ratio * ratio);
}

/* Along a sheet, a shift to the mean would only gather the points into clumps. */
static void shift_to_means(vec3f *points, const e3_patch *patches, int count) {
    for (int i = 0; i < count; i++) {
        const e3_patch *patch = &patches[i];
        vec3 shift = vec3_widen(patch->shift),
             along = vec3_across(shift, vec3_widen(patch->normal));
        double sheet = 1 - e3_square(patch->thickness / (patch->width + 1e-20));
        points[i] = vec3_narrow(vec3_add(vec3_widen(points[i]), vec3_step(shift, -sheet, along)));
    }
}

/* If it widens the window, only `*count` patches are left, a sample at that width. */
static e3sym_status widen_window(const e3_surface *surface, int dimensions, e3_patch *patches,
                                 int *count, double *window, e3_task *task) {
    double too_thick = hidden_ratio, narrowest = *window;
    while (narrowest <= coarsest_start && *window * window_growth < widest_window &&
           e3_patch_quantile(patches, *count, flatness_ratio, flatter_share) > too_thick) {
        *window *= window_growth;
        too_thick = resolved_ratio;
        E3_TRY(e3_sample_patches(&surface->tree, dimensions, (float)*window, patches, count, task));
    }
    return e3_task_progress(task, "prepare", 0.7);
}

static float weight_of(const e3_patch *patch) {
    return patch->weight;
}

/* Fins that lie closer than the samples look as thick as noise. But noise has a fringe: along any
 * direction its 32 outermost points spread over about a deviation, where a clean face ends sharply.
 */
static bool has_sharp_faces(const e3_surface *surface, double noise) {
    enum {
        OUTERMOST = 32
    };
    int sharp = 0;
    for (int side = 0; side < 6 && surface->count > 100 * OUTERMOST; side++) {
        vec3 way = vec3_scale(mat3_identity().row[side / 2], side % 2 ? -1 : 1);
        double farthest = -INFINITY;
        int within = 0;
        for (int i = 0; i < surface->count; i++)
            farthest = e3_max(farthest, vec3_dot(way, vec3_widen(surface->points[i])));
        for (int i = 0; i < surface->count; i++)
            within += vec3_dot(way, vec3_widen(surface->points[i])) > farthest - 0.1 * noise;
        sharp += within >= OUTERMOST;
    }
    return sharp > 0;
}

/* The patches of the first samples, as many as a smoothed sheet would keep. `*count` comes as the
 * size of a sample of the patches. */
static e3sym_status fit_kept(const e3_surface *surface, int dimensions, double window,
                             e3_patch *patches, int *count, e3_task *task) {
    double kept =
        surface->count * smoothed_weight / e3_patch_quantile(patches, *count, weight_of, 0.5);
    *count = (int)e3_min(e3_max(kept, LEAST_KEPT), surface->count);
    e3_kdtree centers = surface->tree;
    if (*count < surface->count)
        E3_TRY(e3_kdtree_build(&centers, surface->points, *count, &task->scratch, task));
    return e3_fit_some_patches(&surface->tree, &centers, dimensions, (float)window, patches, task);
}

e3sym_status e3_remove_noise(e3_surface *surface, int dimensions, e3_patch *patches, vec3f *points,
                             bool *smoothed, e3_arena *arena, e3_task *task) {
    int count = surface->count;
    double narrowest = E3_RADIUS_PER_REACH * e3_patch_quantile(patches, count, e3_patch_reach, 0.5),
           window = narrowest;
    E3_TRY(widen_window(surface, dimensions, patches, &count, &window, task));
    /* A sample of the leaves tells the noise only to a fifth. */
    *smoothed = window > narrowest && noise_of(patches, count) >= 0.8 * least_smoothed_noise;
    if (*smoothed)
        E3_TRY(fit_kept(surface, dimensions, window, patches, &count, task));
    bool all_fitted = *smoothed && count == surface->count;
    surface->noise = noise_of(patches, count);
    *smoothed &= surface->noise >= least_smoothed_noise;
    bool crowded = *smoothed && has_sharp_faces(surface, surface->noise);
    *smoothed &= !crowded;
    if (crowded || (!*smoothed && window > narrowest && !all_fitted)) {
        E3_TRY(
            e3_fit_patches(&surface->tree, dimensions, crowded ? 0 : (float)window, patches, task));
        surface->noise = noise_of(patches, surface->count);
    }
    for (int i = 0; crowded && i < surface->count; i++)
        surface->crowded_gap += patches[i].gap / surface->count;
    if (!*smoothed)
        return E3SYM_OK;
    double kept = (double)count / surface->count;
    surface->count = count;
    for (int pass = 0; pass < SMOOTHING_PASSES; pass++) {
        shift_to_means(points, patches, count);
        E3_TRY(e3_kdtree_build(&surface->tree, points, count, arena, task));
        E3_TRY(e3_fit_patches(&surface->tree, dimensions, (float)(0.6 * window), patches, task));
    }
    /* The smoothed sheet is thin, but only as sure as a mean of so many noisy points. */
    for (int i = 0; i < count; i++)
        patches[i].thickness = (float)sqrt(0.3 * e3_square(patches[i].thickness) +
                                           e3_square(surface->noise) * kept / patches[i].weight);
    return E3SYM_OK;
}
