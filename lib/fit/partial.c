/* The index of a partial surface: probes in the order of how much they tell, a grid of nearest
 * samples, and the directions along which made things have their mirrors and axes. */
#include "fit/partial.h"

#include "base/parallel.h"
#include "base/radix_sort.h"
#include "base/random.h"
#include "base/select.h"

/* ---- Probes ---- */

enum {
    WALL_SAMPLES = 256,
    PRIORITY_BITS = 16
};

/* Two samples are on one wall within this height and this cosine. */
static const float wall_height = 0.012F, wall_cosine = 0.96F;
/* A wall with this share of the surface is large. */
static const float large_wall = 0.03F;

static void set_probe(e3_probes *probes, int i, const e3_partial *partial, int sample,
                      float plain) {
    const e3_patch *patch = &partial->surface->patches[sample];
    vec3f point = partial->surface->points[sample];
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

/* Sets `plain` to the share of the probes that lie in each sample's tangent plane. */
static void measure_walls(const void *context, int first, int count) {
    const e3_partial *partial = context;
    const e3_probes *probes = partial->probes;
    for (int sample = first; sample < first + count; sample++) {
        vec3f point = partial->surface->points[sample],
              normal = partial->surface->patches[sample].normal;
        float level = point.x * normal.x + point.y * normal.y + point.z * normal.z;
        int on_wall = 0;
        for (int i = 0; i < probes->count; i++) {
            float height = probes->point[0][i] * normal.x + probes->point[1][i] * normal.y +
                           probes->point[2][i] * normal.z - level;
            float cosine = probes->normal[0][i] * normal.x + probes->normal[1][i] * normal.y +
                           probes->normal[2][i] * normal.z;
            on_wall += (fabsf(height) < wall_height) & (fabsf(cosine) > wall_cosine);
        }
        partial->plain[sample] = (float)on_wall / (float)probes->count;
    }
}
E3_WIDEN(measure_walls)

/* A wall maps onto itself and onto any other wall, so its middle is drawn less often. The order is
 * a weighted shuffle (Efraimidis and Spirakis, 2006). */
static e3sym_status choose_probes(e3_partial *partial, e3_task *task) {
    int pool = e3_min_int(partial->surface->count, E3_PARTIAL_PROBES);
    e3_probes *probes = partial->probes = E3_NEW(&task->scratch, e3_probes, 1);
    e3_keyed *order = E3_NEW(&task->scratch, e3_keyed, 2 * pool);
    float *plain = partial->plain = E3_NEW(&task->scratch, float, 2 * pool);
    if (!probes || !order || !plain)
        return e3_out_of_memory(task->error);
    partial->worth = plain + pool;
    probes->count = e3_min_int(pool, WALL_SAMPLES);
    for (int i = 0; i < probes->count; i++)
        set_probe(probes, i, partial, i, 0);
    e3_parallel(E3_WIDEST(task->simd, measure_walls), partial, pool, E3_BLOCK_SIZE, task->threads);
    e3_random random = {1};
    for (int i = 0; i < pool; i++) {
        const e3_patch *patch = &partial->surface->patches[i];
        float wall = plain[i] / large_wall;
        float inside = e3_ramp((float)vec3_length(e3_patch_inward(patch)), 0.375F, 0.125F);
        plain[i] = inside * e3_unit_clamp(wall);
        /* A sparse sample stands for more of the shape, but is less sure of its normal. */
        partial->worth[i] = sqrtf(partial->surface->shares[i]) + 1e-9F;
        float weight = (1 - plain[i] * (1 - 1 / sqrtf(1 + 1.5F * wall))) * partial->worth[i];
        float delay = -logf(1 - (float)e3_random_uniform(&random) * 0.9999F);
        order[i] = (e3_keyed){(uint32_t)(delay / (delay + weight + 1e-9F) * 0xffff), i};
    }
    order = e3_radix_sort(order, order + pool, pool, PRIORITY_BITS, 1);
    probes->count = e3_max_int(pool / 16 * 16, 16);
    for (int i = 0; i < probes->count; i++)
        set_probe(probes, i, partial, order[i % pool].index, plain[order[i % pool].index]);
    return E3SYM_OK;
}

/* ---- The grid ---- */

enum {
    MARGIN = E3_GRID_REACH + 2, /* the outermost cells stay empty */
    MOST_SPLATS = 4096,
    FIELD_MAX = (1 << E3_PACKED_BITS) - 1
};

static int32_t pack(const float fields[3]) {
    int32_t packed = 0;
    for (int axis = 0; axis < 3; axis++)
        packed |= (int32_t)(fields[axis] + 0.5F) << axis * E3_PACKED_BITS;
    return packed;
}

void e3_grid_splat_reference(const e3_nearest_grid *grid, const float place[3], int32_t sample) {
    e3_splat_rows(grid, place, sample);
}

e3sym_status e3_partial_fill_grid(e3_partial *partial, e3_task *task) {
    e3_nearest_grid *grid = &partial->grid;
    int cells = grid->size[0] * grid->size[1] * grid->size[2];
    if (grid->cells)
        return E3SYM_OK;
    int32_t *empty = grid->cells = E3_NEW(&task->scratch, int32_t, cells);
    if (!empty)
        return e3_out_of_memory(task->error);
    for (int i = 0; i < cells; i++)
        empty[i] = E3_NO_SAMPLE;
    for (int i = 0; i < e3_min_int(partial->surface->count, MOST_SPLATS); i++) {
        float place[3] = {partial->surface->points[i].x, partial->surface->points[i].y,
                          partial->surface->points[i].z};
        for (int axis = 0; axis < 3; axis++)
            place[axis] = (place[axis] - grid->low[axis]) * E3_GRID_CELLS_PER_UNIT;
        E3_KERNEL(partial->simd, e3_grid_splat)(grid, place, i);
    }
    return E3SYM_OK;
}

static e3sym_status pack_samples(e3_partial *partial, e3_task *task) {
    e3_nearest_grid *grid = &partial->grid;
    float low[3] = {INFINITY, INFINITY, INFINITY}, high[3] = {-INFINITY, -INFINITY, -INFINITY};
    for (int i = 0; i < partial->surface->count; i++) {
        const float point[3] = {partial->surface->points[i].x, partial->surface->points[i].y,
                                partial->surface->points[i].z};
        for (int axis = 0; axis < 3; axis++) {
            low[axis] = point[axis] < low[axis] ? point[axis] : low[axis];
            high[axis] = point[axis] > high[axis] ? point[axis] : high[axis];
        }
    }
    for (int axis = 0; axis < 3; axis++) {
        grid->low[axis] = low[axis] - (MARGIN - 0.5F) / E3_GRID_CELLS_PER_UNIT;
        float extent = high[axis] - grid->low[axis];
        grid->size[axis] = (int)(extent * E3_GRID_CELLS_PER_UNIT) + MARGIN + 1;
        grid->step[axis] = extent / FIELD_MAX;
    }
    grid->points = E3_NEW(&task->scratch, int32_t, partial->surface->count);
    grid->normals = E3_NEW(&task->scratch, int32_t, partial->surface->count);
    if (!grid->points || !grid->normals)
        return e3_out_of_memory(task->error);
    const float per_step[3] = {1 / grid->step[0], 1 / grid->step[1], 1 / grid->step[2]};
    for (int i = 0; i < partial->surface->count; i++) {
        vec3f p = partial->surface->points[i], n = partial->surface->patches[i].normal;
        float point[3] = {p.x, p.y, p.z}, normal[3] = {n.x, n.y, n.z};
        for (int axis = 0; axis < 3; axis++) {
            point[axis] = (point[axis] - grid->low[axis]) * per_step[axis];
            normal[axis] = (normal[axis] + 1) * E3_PACKED_NORMAL_SCALE;
        }
        grid->points[i] = pack(point);
        grid->normals[i] = pack(normal);
    }
    return E3SYM_OK;
}

/* ---- Directions ---- */

enum {
    NORMALS = 384,
    MODES = 3
};

static const float mode_cosine = 0.995F, taken_cosine = 0.94F, same_cosine = 0.998F;
static const float least_mode = 2;

typedef struct {
    int count;
    float x[NORMALS], y[NORMALS], z[NORMALS], weight[NORMALS];
} normals;

static float cosine_of(const normals *all, int i, int j) {
    return all->x[i] * all->x[j] + all->y[i] * all->y[j] + all->z[i] * all->z[j];
}

static float kinship(const normals *all, int i, int j) {
    float excess = (fabsf(cosine_of(all, i, j)) - mode_cosine) / (1 - mode_cosine);
    return all->weight[j] * (excess + fabsf(excess)) / 2;
}

/* Finds the commonest normal, and takes those near it out of the running. */
static bool take_mode(normals *all, vec3 *mode) {
    int best = -1;
    float most = least_mode;
    for (int i = 0; i < all->count / 3; i++) {
        if (all->weight[i] == 0)
            continue;
        float sum = 0;
#pragma omp simd reduction(+ : sum)
        for (int j = 0; j < all->count; j++)
            sum += kinship(all, i, j);
        best = sum > most ? i : best;
        most = sum > most ? sum : most;
    }
    if (best < 0)
        return false;
    vec3 sum = {0, 0, 0};
    for (int j = 0; j < all->count; j++) {
        float cosine = cosine_of(all, best, j);
        sum =
            vec3_step(sum, kinship(all, best, j) * cosine, (vec3){all->x[j], all->y[j], all->z[j]});
        all->weight[j] = fabsf(cosine) > taken_cosine ? 0 : all->weight[j];
    }
    *mode = vec3_unit(sum);
    return true;
}

static int add_direction(vec3 *directions, int count, vec3 direction) {
    for (int i = 0; i < count; i++)
        if (fabs(vec3_dot(directions[i], direction)) > same_cosine)
            return count;
    directions[count] = direction;
    return count + 1;
}

static void find_directions(e3_partial *partial) {
    vec3 *directions = partial->directions;
    normals all = {.count = e3_min_int(partial->surface->count, NORMALS)};
    for (int i = 0; i < all.count; i++) {
        all.x[i] = partial->surface->patches[i].normal.x;
        all.y[i] = partial->surface->patches[i].normal.y;
        all.z[i] = partial->surface->patches[i].normal.z;
        all.weight[i] = e3_ramp(e3_patch_roughness(&partial->surface->patches[i]), 0.5F, 0);
    }
    int modes = 0;
    while (modes < MODES && take_mode(&all, &directions[modes]))
        modes++;
    int count = modes;
    for (int i = 0; i < modes; i++)
        for (int j = 0; j < (partial->dimensions == 2 ? 1 : i); j++) {
            vec3 other = partial->dimensions == 2 ? (vec3){0, 0, 1} : directions[j];
            count = add_direction(directions, count, vec3_unit(vec3_cross(directions[i], other)));
        }
    for (int i = 0; i < 3; i++) {
        vec3 axis = partial->surface->moments.vectors.row[i];
        if (partial->dimensions == 3 || fabs(axis.z) < 0.5)
            count = add_direction(directions, count, axis);
    }
    if (vec3_dot(partial->up, partial->up) > 0)
        count = add_direction(directions, count, partial->up);
    partial->direction_count = count;
}

/* ---- The whole index ---- */

e3sym_status e3_partial_prepare(e3_partial *partial, const e3sym_cloud *cloud,
                                const e3_ground *ground, vec3 up, e3_task *task) {
    *partial = (e3_partial){.dimensions = cloud->info.dimensions,
                            .simd = task->simd,
                            .frame = {.diameter = 1, .turn = mat3_identity()},
                            .whole = cloud->surface,
                            .up = up};
    if (ground)
        E3_TRY(e3_lift_off_ground(cloud->surface, ground, &partial->whole, &partial->frame, task));
    E3_TRY(e3_surface_thin(partial->whole, partial->dimensions, &partial->surface, task));
    find_directions(partial);
    E3_TRY(choose_probes(partial, task));
    return pack_samples(partial, task);
}
