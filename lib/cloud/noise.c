/* Through a window of deviation w, a sheet with noise s has the thickness t = s w / sqrt(s^2 +
 * w^2). The window grows until the flatter patches look flat, and then s = t / sqrt(1 - t^2 / w^2).
 */
#include "cloud/noise.h"

#define flatter_share TUNE("FSHARE", 0.2)
#define resolved_ratio TUNE("RESOLVED", 0.48)
#define hidden_ratio TUNE("HIDDEN", 0.38)
#define widest_window TUNE("WIDEST", 0.12)
static const double window_growth = 1.4;

static float flatness_ratio(const e3_patch *patch) {
    return patch->thickness / (patch->length + 1e-20F);
}

bool e3_noise_hides_surface(const e3_patch *patches, int count) {
    return e3_patch_quantile(patches, count, flatness_ratio, flatter_share) > hidden_ratio;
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

e3sym_status e3_remove_noise(e3_surface *surface, int dimensions, e3_patch *patches,
                             vec3f *smoothed, double *blur, e3_arena *arena, e3_task *task) {
    int count = surface->count;
    double window = E3_RADIUS_PER_REACH * e3_patch_quantile(patches, count, e3_patch_reach, 0.5);
    *blur = 0;
    while (window * window_growth < widest_window &&
           e3_patch_quantile(patches, count, flatness_ratio, flatter_share) >
               (*blur > 0 ? resolved_ratio : hidden_ratio)) {
        *blur = window *= window_growth;
        E3_TRY(e3_fit_patches(&surface->tree, dimensions, (float)window, patches, task));
        E3_TRY(e3_task_progress(task, "prepare", 0.7));
    }
    surface->noise = noise_of(patches, count);
    if (surface->noise < TUNE("SMALL", 0.0065))
 *blur = 0;
 if (*blur == 0) return E3SYM_OK;
    for (int pass = 0; pass < TUNE("PASSES", 2); pass++) {
        shift_to_means(smoothed, patches, count);
        E3_TRY(e3_kdtree_build(&surface->tree, smoothed, count, arena, task));
        E3_TRY(e3_fit_patches(&surface->tree, dimensions, (float)(TUNE("REFIT", 0.6) * window),
                              patches, task));
    }
    /* The smoothed sheet is thin, but only as sure as a mean of so many noisy points. */
    for (int i = 0; i < count; i++) {
        patches[i].thickness = (float)hypot(patches[i].thickness, TUNE("KU", 0.7) * surface->noise /
                                                                      sqrtf(patches[i].weight));
    }
    return E3SYM_OK;
}
