#include "fit/partial/scene.h"

#include "base/radix_sort.h"
#include "base/random.h"
#include "base/select.h"

enum {
    WALL_SAMPLES = 256,
    PRIORITY_BITS = 16
};

/* Two samples are on one wall within this height and this cosine. */
static const float wall_height = 0.012F, wall_cosine = 0.96F;
/* A wall with this share of the surface is large. */
static const float large_wall = 0.03F;

e3sym_status e3_scene_sample(e3_scene *scene, const e3sym_cloud *cloud, int most, e3_task *task) {
    const e3_surface *surface = cloud->surface;
    int count = e3_min_int(surface->count, most);
    *scene = (e3_scene){.surface = surface,
                        .dimensions = cloud->info.dimensions,
                        .simd = task->simd,
                        .count = count,
                        .points = E3_NEW(&task->scratch, vec3f, count),
                        .patches = E3_NEW(&task->scratch, e3_patch, count)};
    float *reaches = E3_NEW(&task->scratch, float, count);
    if (!scene->points || !scene->patches || !reaches)
        return e3_out_of_memory(task->error);
    for (int i = 0; i < count; i++)
        scene->points[i] = surface->surfels[i].point;
    if (count == surface->count && !surface->mesh)
        scene->tree = surface->tree;
    else
        E3_TRY(e3_kdtree_build(&scene->tree, scene->points, count, &task->scratch, task));
    E3_TRY(e3_fit_patches(&scene->tree, scene->dimensions, 0, scene->patches, task));
    for (int i = 0; i < count; i++)
        reaches[i] = scene->patches[i].reach;
    scene->spacing = E3_SPACING_PER_REACH * e3_quantile(reaches, count, 0.5);
    return E3SYM_OK;
}

static void set_probe(e3_probes *probes, int i, const e3_scene *scene, int sample, float plain) {
    const e3_patch *patch = &scene->patches[sample];
    vec3f point = scene->points[sample];
    probes->point[0][i] = point.x;
    probes->point[1][i] = point.y;
    probes->point[2][i] = point.z;
    probes->normal[0][i] = patch->normal.x;
    probes->normal[1][i] = patch->normal.y;
    probes->normal[2][i] = patch->normal.z;
    probes->rough[i] = e3_patch_roughness(patch);
    probes->plain[i] = plain;
    probes->sample[i] = sample;
}

/* The share of the first `count` probes that lie in a sample's tangent plane. */
static float wall_share(const e3_probes *probes, int count, vec3f point, vec3f normal) {
    float level = point.x * normal.x + point.y * normal.y + point.z * normal.z;
    int on_wall = 0;
    for (int i = 0; i < count; i++) {
        float height = probes->point[0][i] * normal.x + probes->point[1][i] * normal.y +
                       probes->point[2][i] * normal.z - level;
        float cosine = probes->normal[0][i] * normal.x + probes->normal[1][i] * normal.y +
                       probes->normal[2][i] * normal.z;
        on_wall += (fabsf(height) < wall_height) & (fabsf(cosine) > wall_cosine);
    }
    return (float)on_wall / (float)count;
}

/* A wall maps onto itself and onto any other wall, so its middle is drawn less often. The order is
 * a weighted shuffle (Efraimidis and Spirakis, 2006). */
static e3sym_status choose_probes(e3_scene *scene, e3_task *task) {
    int pool = e3_min_int(scene->count, E3_SCENE_PROBES);
    e3_probes *probes = scene->probes = E3_NEW(&task->scratch, e3_probes, 1);
    e3_keyed *order = E3_NEW(&task->scratch, e3_keyed, 2 * pool);
    float *plain = scene->plain = E3_NEW(&task->scratch, float, 2 * pool);
    if (!probes || !order || !plain)
        return e3_out_of_memory(task->error);
    scene->worth = plain + pool;
    int witnesses = e3_min_int(pool, WALL_SAMPLES);
    for (int i = 0; i < witnesses; i++)
        set_probe(probes, i, scene, i, 0);
    e3_random random = {1};
    for (int i = 0; i < pool; i++) {
        const e3_patch *patch = &scene->patches[i];
        float wall = wall_share(probes, witnesses, scene->points[i], patch->normal) / large_wall;
        float inside = e3_ramp((float)vec3_length(e3_patch_inward(patch)), 0.375F, 0.125F);
        plain[i] = inside * e3_unit_clamp(wall);
        /* A sparse sample stands for more of the shape, but is less sure of its normal. */
        scene->worth[i] = sqrtf(scene->surface->shares[i]) + 1e-9F;
        float weight = (1 - plain[i] * (1 - 1 / sqrtf(1 + 1.5F * wall))) * scene->worth[i];
        float delay = -logf(1 - (float)e3_random_uniform(&random) * 0.9999F);
        order[i] = (e3_keyed){(uint32_t)(delay / (delay + weight + 1e-9F) * 0xffff), i};
    }
    order = e3_radix_sort(order, order + pool, pool, PRIORITY_BITS, 1);
    probes->count = e3_max_int(pool / 16 * 16, 16);
    for (int i = 0; i < probes->count; i++)
        set_probe(probes, i, scene, order[i % pool].index, plain[order[i % pool].index]);
    return E3SYM_OK;
}

e3sym_status e3_scene_index(e3_scene *scene, e3_task *task) {
    e3_scene_find_directions(scene);
    E3_TRY(choose_probes(scene, task));
    return e3_scene_build_grid(scene, task);
}
