/* A stray point is far from its neighbours, and they do not lie along a sheet or a wire. So are
 * the corners on the thinly sampled side of a scan; but only clutter fills the space between. */
#include "shape/strays.h"

#include "base/random.h"
#include "base/select.h"

enum {
    BULK_POINTS = 512,
    VOID_PROBES = 64
};

static const double bulk_share = 0.98, far_factor = 8;
static const float thin_ratio = 0.2F;
static const double least_clutter = 0.002; /* a share of the points */

/* In usual reaches. */
static const float lonely_reach = 1.7F, isolated_reach = 6;

static double length_of(vec3f vector) {
    return vec3_length(vec3_widen(vector));
}

void e3_mask_far_points(e3_surface *surface) {
    float radii[BULK_POINTS];
    int count = e3_min_int(surface->count, BULK_POINTS);
    for (int i = 0; i < count; i++)
        radii[i] = (float)length_of(surface->points[i]);
    /* Of a handful of points, the bulk still leaves out the farthest. */
    double bulk = count > 8 ? e3_min(bulk_share, 1 - 1.0 / (count - 1)) : 1;
    double limit = far_factor * e3_quantile(radii, count, bulk);
    for (int i = 0; i < surface->count; i++)
        if (vec3_dot(vec3_widen(surface->points[i]), vec3_widen(surface->points[i])) >
            limit * limit)
            surface->shares[i] = 0;
}

/* A lone point beside a surface also has a thin patch, but one whose mean is far from it. */
static bool is_on_sheet_or_wire(const e3_patch *patch) {
    bool thin =
        patch->thickness < thin_ratio * patch->width || patch->width < thin_ratio * patch->length;
    return thin && patch->weight > 3 && length_of(patch->shift) < 0.4 * patch->reach;
}

static bool has_sheet_beside(const e3_surface *surface, const e3_patch *patches, int sample) {
    e3_neighbour near[E3_PATCH_NEIGHBOURS];
    float reach = patches[sample].reach;
    int found = e3_kdtree_k_nearest(&surface->tree, surface->points[sample], E3_PATCH_NEIGHBOURS,
                                    reach, near);
    for (int k = 0; k < found; k++)
        if (reach < 1.5F * patches[near[k].index].reach &&
            is_on_sheet_or_wire(&patches[near[k].index]))
            return true;
    return false;
}

static bool is_lonely(const e3_surface *surface, const e3_patch *patches, int sample,
                      double limit) {
    return patches[sample].reach > limit && !is_on_sheet_or_wire(&patches[sample]) &&
           !has_sheet_beside(surface, patches, sample);
}

/* The reach that the clutter has, or 0 if there is none. About halfway between two points of
 * clutter lies more of it; between two lonely points of a surface, and a step aside, lies mostly
 * empty space. */
static double clutter_reach(const e3_surface *surface, const e3_patch *patches, float usual_reach) {
    int lonely[2 * VOID_PROBES], count = 0, looked = 0;
    for (; looked < surface->count && count < 2 * VOID_PROBES; looked++) {
        /* A thin leg also has a long reach, but not a wide gap to its very nearest neighbour. */
        const e3_patch *patch = &patches[looked];
        if (patch->gap > 0.8F * usual_reach && patch->thickness > 0.4F * patch->length &&
            is_lonely(surface, patches, looked, lonely_reach * usual_reach))
            lonely[count++] = looked;
    }
    if (count < e3_max(least_clutter * looked, 8))
        return 0;
    float own[VOID_PROBES], between[VOID_PROBES];
    int pairs = count / 2;
    e3_random random = {0};
    for (int i = 0; i < pairs; i++) {
        vec3 sum = vec3_add(vec3_widen(surface->points[lonely[i]]),
                            vec3_widen(surface->points[lonely[pairs + i]]));
        e3_neighbour near[E3_PATCH_NEIGHBOURS];
        own[i] = patches[lonely[i]].reach;
        vec3 place = vec3_step(vec3_scale(sum, 0.5), 1.5 * own[i], e3_random_direction(&random));
        int found = e3_kdtree_k_nearest(&surface->tree, vec3_narrow(place), E3_PATCH_NEIGHBOURS,
                                        E3_LONGEST_REACH, near);
        between[i] = found ? sqrtf(near[found - 1].squared_distance) : E3_LONGEST_REACH;
    }
    float reach = e3_quantile(between, pairs, 0.8);
    return reach < 1.25 * e3_quantile(own, pairs, 0.8) ? reach : 0;
}

/* That of the median sample, unless clean sheets are sampled much more thinly somewhere: corners
 * among them are no strays. A twentieth of random samples reach 1.3 times as far as the median. */
static float usual_reach_of(const e3_patch *patches, int count) {
    float reaches[BULK_POINTS], median = e3_patch_quantile(patches, count, e3_patch_reach, 0.5);
    int sheets = 0;
    for (int i = 0; i < e3_min_int(count, BULK_POINTS); i++) {
        reaches[sheets] = patches[i].reach;
        sheets += is_on_sheet_or_wire(&patches[i]);
    }
    float longest = sheets < BULK_POINTS / 8 ? 0 : e3_quantile(reaches, sheets, 0.95);
    return longest > lonely_reach * median ? longest / 1.3F : median;
}

bool e3_mask_strays(e3_surface *surface, const e3_patch *patches, bool *cluttered) {
    int count = surface->count, strays = 0;
    float usual_reach = usual_reach_of(patches, count);
    double of_clutter = clutter_reach(surface, patches, usual_reach);
    *cluttered = of_clutter > 0;
    double limit = *cluttered ? e3_max(lonely_reach * usual_reach, 0.45 * of_clutter)
                              : isolated_reach * usual_reach;
    for (int i = 0; i < count && strays < count / 2; i++)
        if ((*cluttered || patches[i].gap > 0.7 * limit) && is_lonely(surface, patches, i, limit)) {
            surface->shares[i] = 0;
            strays++;
        }
    return strays > 0;
}

void e3_mask_suspects(e3_surface *surface, const e3_patch *patches) {
    float usual_reach = usual_reach_of(patches, surface->count);
    float usual_thickness = e3_patch_quantile(patches, surface->count, e3_patch_thickness, 0.5);
    for (int i = 0; i < surface->count; i++) {
        const e3_patch *patch = &patches[i];
        double height = fabs(vec3_dot(vec3_widen(patch->shift), vec3_widen(patch->normal)));
        bool hovers = height > patch->thickness && height > 2 * usual_thickness;
        bool apart = patch->gap > 0.7 * usual_reach && patch->reach > 1.2 * usual_reach;
        if ((hovers || apart) && !is_on_sheet_or_wire(patch))
            surface->shares[i] = 0;
    }
}
