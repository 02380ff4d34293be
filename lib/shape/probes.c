#include "shape/probes.h"

#include "shape/prepare.h"

#include <string.h>

/* No sample stands for more than so many usual ones. The fringe of a noisy scan is sparse too, and
 * must not outweigh its surface. */
static const double most_area = 16;
static const double most_noisy_area = 4;

/* Weighing by area moves the centroid this far only if the density really varies. */
static const double uneven_shift = 0.04;
static const double widest_radius = 0.15;

static void settle_shares(e3_surface *surface, const e3_task *task) {
    double total = 0;
#pragma omp simd reduction(+ : total)
    for (int i = 0; i < surface->count; i++)
        total += surface->shares[i];
    float scale = (float)(surface->count / total);
    for (int i = 0; i < surface->count; i++)
        surface->shares[i] *= scale;
    e3_moments moments = e3_surface_moments(surface, task);
    e3_surface_set_moments(surface, &moments);
}

static void share_by_reach(e3_surface *surface, const e3_patch *patches, int dimensions,
                           const e3_task *task) {
    float per_usual = 1 / e3_patch_quantile(patches, surface->count, e3_patch_reach, 0.5);
    for (int i = 0; i < surface->count; i++) {
        float ratio = patches[i].reach * per_usual;
        surface->shares[i] *= (float)e3_min(dimensions == 2 ? ratio : ratio * ratio, most_area);
    }
    settle_shares(surface, task);
}

static float weight_of(const e3_patch *patch) {
    return patch->weight;
}

/* Patches of one radius measure density alike on sheets, wires and solids. */
static void share_by_weight(e3_surface *surface, const e3_patch *patches, double most,
                            const e3_task *task) {
    double usual = e3_patch_quantile(patches, surface->count, weight_of, 0.5);
    for (int i = 0; i < surface->count; i++)
        surface->shares[i] *= (float)e3_min(usual / patches[i].weight, most);
    settle_shares(surface, task);
}

e3sym_status e3_share_by_area(e3_surface *surface, int dimensions, e3_patch *patches, bool smoothed,
                              e3_task *task) {
    size_t bytes = sizeof(float) * (size_t)surface->count;
    float *given = E3_NEW(&task->scratch, float, surface->count);
    if (!given)
        return e3_out_of_memory(task->error);
    memcpy(given, surface->shares, bytes);
    if (smoothed)
        share_by_weight(surface, patches, most_noisy_area, task);
    else
        share_by_reach(surface, patches, dimensions, task);
    /* The frame's origin is the plain mean of the samples. */
    bool uneven = surface->uneven = vec3_length(surface->centroid) > uneven_shift;
    if (smoothed && !uneven) {
        memcpy(surface->shares, given, bytes);
        settle_shares(surface, task);
    } else if (uneven && !smoothed) {
        float radius = 1.5F * e3_patch_quantile(patches, surface->count, e3_patch_reach, 0.97);
        E3_TRY(e3_fit_patches(&surface->tree, dimensions, (float)e3_min(radius, widest_radius),
                              patches, task));
        memcpy(surface->shares, given, bytes);
        share_by_weight(surface, patches, 4 * most_area, task);
    }
    return E3SYM_OK;
}

/* Equal steps of share along the leaves of the tree are spread evenly in space. They are listed in
 * steps of the golden ratio, which spreads every prefix too. */
void e3_choose_probes(e3_surface *surface, bool all) {
    all &= surface->count <= E3_MAX_PROBES;
    int count = surface->probe_count = all ? surface->count : E3_MAX_PROBES;
    int32_t along[E3_MAX_PROBES + 2] = {0};
    const int32_t *order = surface->tree.source;
    double passed = 0.5, per_share = (double)count / surface->count;
    for (int at = 0, i = 0; at < surface->count; at++) {
        passed += all ? 1 : surface->shares[order[at]] * per_share;
        int end = at + 1 < surface->count ? e3_min_int((int)passed, count) : count;
        along[i] = along[i + 1] = order[at]; /* it seldom has more, so this spares a branch */
        for (i += 2; i < end; i++)
            along[i] = order[at];
        i = end;
    }
    int stride = e3_golden_stride(count);
    for (int i = 0, at = 0; i < count; i++) {
        surface->probes[i] = along[at];
        at += at + stride < count ? stride : stride - count;
    }
}
