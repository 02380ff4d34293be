/* A stray point is far from its neighbours, and they do not lie along a sheet or a wire. The second
 * test tells it from the thinly sampled side of a scan. */
#include "cloud/strays.h"

#include "base/select.h"

enum {
    QUANTILE_PATCHES = 512
};

static const double bulk_share = 0.98, far_factor = 8;
#define lonely_factor TUNE("LONELY", 1.7)
static const float isolated_factor = 6;
#define thin_ratio TUNE("THIN", 0.2)
#define least_clutter TUNE("LEASTCL", 0.01)

float e3_patch_quantile(const e3_patch *patches, int count, float (*property)(const e3_patch *),
                        double share) {
    float values[QUANTILE_PATCHES];
    count = e3_min_int(count, QUANTILE_PATCHES);
    for (int i = 0; i < count; i++)
        values[i] = property(&patches[i]);
    return e3_quantile(values, count, share);
}

float e3_patch_reach(const e3_patch *patch) {
    return patch->reach;
}

float e3_patch_thickness(const e3_patch *patch) {
    return patch->thickness;
}

static double radius_of(vec3f point) {
    return vec3_length(vec3_widen(point));
}

e3sym_status e3_mask_far_points(e3_surface *surface, e3_task *task) {
    (void)task;
    float radii[QUANTILE_PATCHES];
    int count = e3_min_int(surface->count, QUANTILE_PATCHES);
    for (int i = 0; i < count; i++)
        radii[i] = (float)radius_of(surface->points[i]);
    /* Of a handful of points, the bulk still leaves out the farthest. */
    double bulk = count > 8 ? e3_min(bulk_share, 1 - 1.0 / (count - 1)) : 1;
    double limit = far_factor * e3_quantile(radii, count, bulk);
    for (int i = 0; i < surface->count; i++)
        if (radius_of(surface->points[i]) > limit)
            surface->shares[i] = 0;
    return E3SYM_OK;
}

/* A lone point beside a surface also has a thin patch, but one whose mean is far from it. */
static bool is_on_sheet_or_wire(const e3_patch *patch) {
    bool thin =
        patch->thickness < thin_ratio * patch->width || patch->width < thin_ratio * patch->length;
    return thin && patch->weight > 3 && radius_of(patch->shift) < 0.4 * patch->reach;
}

/* Next to clutter that was removed, more of it hovers just off the surface. */
static bool hovers(const e3_patch *patch, float usual_thickness) {
    double height = fabs(vec3_dot(vec3_widen(patch->shift), vec3_widen(patch->normal)));
    return height > TUNE("HOVER", 1.3) * patch->thickness &&
           height > TUNE("HOVER2", 2) * usual_thickness;
}

e3sym_status e3_mask_strays(e3_surface *surface, const e3_patch *patches, bool cluttered, bool *any,
                            e3_task *task) {
    int count = surface->count;
    float usual_reach = e3_patch_quantile(patches, count, e3_patch_reach, 0.5);
    float usual_thickness = e3_patch_quantile(patches, count, e3_patch_thickness, 0.5);
    bool *stray = E3_NEW(&task->scratch, bool, count);
    if (!stray)
        return e3_out_of_memory(task->error);
    int stray_count = 0;
    bool isolated = false;
    for (int i = 0; i < count; i++) {
        const e3_patch *patch = &patches[i];
        stray[i] = patch->reach > lonely_factor * usual_reach && !is_on_sheet_or_wire(patch);
        if (stray[i]) {
            /* The corners of a thinly sampled side are rough too, but its sheets lie beside them.
             */
            e3_neighbour near[E3_PATCH_NEIGHBOURS];
            int found = e3_kdtree_k_nearest(&surface->tree, surface->points[i], E3_PATCH_NEIGHBOURS,
                                            patch->reach, near);
            int support = 0;
            for (int k = 0; k < found; k++) {
                const e3_patch *other = &patches[near[k].index];
                support += patch->reach < 1.5F * other->reach && is_on_sheet_or_wire(other);
            }
            stray[i] = !support;
        }
        stray[i] |= cluttered && hovers(patch, usual_thickness);
        isolated |= stray[i] && patch->reach > isolated_factor * usual_reach;
        stray_count += stray[i];
    }
    *any = (isolated || stray_count > least_clutter * count) && stray_count < count / 2;
    for (int i = 0; *any && i < count; i++)
        if (stray[i])
            surface->shares[i] = 0;
    return E3SYM_OK;
}
