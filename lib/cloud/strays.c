/* A stray point is far from its neighbours, and they do not lie along a sheet or a wire. The second
 * test tells it from the thinly sampled side of a scan. */
#include "cloud/strays.h"

#include "base/select.h"
#include "cloud/noise.h"

enum {
    BULK_POINTS = 512
};

static const double bulk_share = 0.98, far_factor = 8;
#define lonely_factor TUNE("LONELY", 1.7)
static const float isolated_factor = 6;
#define thin_ratio TUNE("THIN", 0.2)
#define least_clutter TUNE("LEASTCL", 0.002)

static double radius_of(vec3f point) {
    return vec3_length(vec3_widen(point));
}

void e3_mask_far_points(e3_surface *surface) {
    float radii[BULK_POINTS];
    int count = e3_min_int(surface->count, BULK_POINTS);
    for (int i = 0; i < count; i++)
        radii[i] = (float)radius_of(surface->points[i]);
    /* Of a handful of points, the bulk still leaves out the farthest. */
    double bulk = count > 8 ? e3_min(bulk_share, 1 - 1.0 / (count - 1)) : 1;
    double limit = far_factor * e3_quantile(radii, count, bulk);
    for (int i = 0; i < surface->count; i++)
        if (radius_of(surface->points[i]) > limit)
            surface->shares[i] = 0;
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

/* The corners of a thinly sampled side are rough too, but its sheets lie beside them. */
static bool has_sheet_beside(const e3_surface *surface, const e3_patch *patches, int sample) {
    e3_neighbour near[E3_PATCH_NEIGHBOURS];
    float reach = patches[sample].reach;
    int found = e3_kdtree_k_nearest(&surface->tree, surface->points[sample], E3_PATCH_NEIGHBOURS, reach, near);
    for (int k = 0; k < found; k++)
        if (reach < 1.5F * patches[near[k].index].reach && is_on_sheet_or_wire(&patches[near[k].index]))
            return true;
    return false;
}

static bool is_lonely(const e3_surface *surface, const e3_patch *patches, int sample, double limit) {
    return patches[sample].reach > limit && !is_on_sheet_or_wire(&patches[sample]) && !has_sheet_beside(surface, patches, sample);
}

/* A thin leg also has a long reach, but not a wide gap to its very nearest neighbour. */
static bool is_cluttered(const e3_surface *surface, const e3_patch *patches, float usual_reach) {
    int evidence = 0;
    for (int i = 0; i < surface->count; i++)
        evidence += patches[i].gap > usual_reach && patches[i].thickness > 0.4F * patches[i].length &&
                    is_lonely(surface, patches, i, 2 * usual_reach);
    return evidence > e3_max(least_clutter * surface->count, 2);
}

bool e3_mask_strays(e3_surface *surface, const e3_patch *patches, bool *cluttered) {
    int count = surface->count, strays = 0;
    float usual_reach = e3_patch_quantile(patches, count, e3_patch_reach, 0.5);
    float usual_thickness = e3_patch_quantile(patches, count, e3_patch_thickness, 0.5);
    /* The fringe of a noisy surface is sparse too, and must not be peeled off layer by layer. */
    bool noisy = e3_noise_hides_surface(patches, count), again = *cluttered;
    if (noisy && again)
        return false;
    *cluttered = again || is_cluttered(surface, patches, usual_reach);
    double limit = usual_reach * (!*cluttered ? isolated_factor : noisy ? TUNE("NLONELY", 2.5) : lonely_factor);
    for (int i = 0; i < count && strays < count / 2; i++) {
        const e3_patch *patch = &patches[i];
        bool stray = (*cluttered || patch->gap > 0.5 * limit) && is_lonely(surface, patches, i, limit);
        if (stray || (again && hovers(patch, usual_thickness))) {
            surface->shares[i] = 0;
            strays++;
        }
    }
    return strays > 0;
}
