#include "shape/facets.h"

#include "base/random.h"
#include "index/triangle_tree.h"
#include "shape/shape.h"

enum {
    BLOCK = 2048, /* triangles a partial sum; fixed, so that threads do not change the rounding */
    NAME_PARTS = 2
};

/* In the first frame, where the usual corner is 1 from the origin. */
static const double speck_distance = 30, speck_share = 1e-3;

/* Takes the mass from each triangle of one part of the names that repeats an earlier one. */
static void unmark_part(const e3_facets *f, const uint64_t *names, uint64_t part, uint32_t *slots,
                        size_t slot_count) {
    memset(slots, 0, slot_count * sizeof *slots);
    for (int first = 0; first < f->count; first += BLOCK) {
        int own[BLOCK], count = 0;
        for (int t = first; t < e3_min_int(f->count, first + BLOCK); t++) {
            own[count] = t;
            count += names[t] % NAME_PARTS == part;
        }
        for (int i = 0; i < count; i++) {
            uint64_t name = names[own[i]];
            size_t slot = name >> 32 & (slot_count - 1);
            while (slots[slot] && names[slots[slot] - 1] != name)
                slot = (slot + 1) & (slot_count - 1);
            if (slots[slot])
                f->masses[own[i]] = 0;
            else
                slots[slot] = (uint32_t)own[i] + 1;
        }
    }
}

/* Models often list a face once for each side, but not every face. Counting those twice would drag
 * the centroid off the symmetry. A triangle is named by its corners' places, in any order. */
static e3sym_status unmark_repeats(const e3_facets *f, e3_task *task) {
    e3_arena mark = task->scratch;
    size_t slot_count = 16;
    while (slot_count < 2 * (size_t)f->count)
        slot_count *= 2;
    uint32_t *slots = E3_NEW(&task->scratch, uint32_t, NAME_PARTS * slot_count);
    uint64_t *places = E3_NEW(&task->scratch, uint64_t, f->shape->point_count);
    uint64_t *names = E3_NEW(&task->scratch, uint64_t, f->count);
    if (!slots || !places || !names)
        return e3_out_of_memory(task->error);
#pragma omp parallel num_threads(task->threads) if (f->count > 4 * BLOCK)
    {
#pragma omp for
        for (size_t i = 0; i < f->shape->point_count; i++)
            places[i] = e3_hash_point(f->vertices[i]);
#pragma omp for
        for (int t = 0; t < f->count; t++) {
            const uint32_t *corner = f->corners + 3 * (size_t)t;
            names[t] = places[corner[0]] + places[corner[1]] + places[corner[2]];
        }
#pragma omp for
        for (size_t part = 0; part < NAME_PARTS; part++)
            unmark_part(f, names, part, slots + part * slot_count, slot_count);
    }
    e3_arena_rewind(&task->scratch, mark);
    return E3SYM_OK;
}

typedef struct {
    e3_moments moments;
    double area, far_mass;
} totals;

static bool is_far(vec3 a, vec3 b, vec3 c) {
    return e3_min(vec3_dot(a, a), e3_min(vec3_dot(b, b), vec3_dot(c, c))) >
           e3_square(speck_distance);
}

/* A triangle's second moment is area/12 (a a^T + b b^T + c c^T + s s^T), with s = a + b + c. Only
 * those that still have a mass are weighed. */
static totals weigh_block(const e3_facets *f, int first, int end, double heaviest, bool drop_far) {
    const float *w = f->shape->weights;
    double weight = 0, area = 0, far_mass = 0, xx = 0, yy = 0, zz = 0, xy = 0, xz = 0, yz = 0;
    vec3 sum = {0, 0, 0};
    for (int t = first; t < end; t++) {
        if (f->masses[t] == 0)
            continue;
        const uint32_t *corner = f->corners + 3 * (size_t)t;
        vec3 a = vec3_widen(f->vertices[corner[0]]), b = vec3_widen(f->vertices[corner[1]]);
        vec3 c = vec3_widen(f->vertices[corner[2]]), s = vec3_add(vec3_add(a, b), c);
        vec3 normal = vec3_cross(vec3_sub(b, a), vec3_sub(c, a));
        double length = vec3_length(normal);
        double share =
            w ? ((double)w[corner[0]] + w[corner[1]] + w[corner[2]]) / (3 * heaviest) : 1;
        float mass = (float)(length / 2 * share);
        bool far = is_far(a, b, c), kept = mass > 0 && !(far && drop_far);
        f->masses[t] = kept ? mass : 0;
        if (!kept)
            continue;
        f->normals[t] = vec3_narrow(vec3_scale(normal, 1 / length));
        area += length / 2;
        far_mass += far ? mass : 0;
        weight += mass;
        sum = vec3_step(sum, mass, s);
        xx += mass * (a.x * a.x + b.x * b.x + c.x * c.x + s.x * s.x);
        yy += mass * (a.y * a.y + b.y * b.y + c.y * c.y + s.y * s.y);
        zz += mass * (a.z * a.z + b.z * b.z + c.z * c.z + s.z * s.z);
        xy += mass * (a.x * a.y + b.x * b.y + c.x * c.y + s.x * s.y);
        xz += mass * (a.x * a.z + b.x * b.z + c.x * c.z + s.x * s.z);
        yz += mass * (a.y * a.z + b.y * b.z + c.y * c.z + s.y * s.z);
    }
    mat3 second = {{{xx, xy, xz}, {xy, yy, yz}, {xz, yz, zz}}};
    return (totals){
        {weight, vec3_scale(sum, 1.0 / 3), mat3_scale(second, 1.0 / 12)}, area, far_mass};
}

/* Returns the mass of the far triangles. */
static double weigh(e3_facets *f, totals *parts, int blocks, bool drop_far, const e3_task *task) {
    double heaviest = e3_shape_heaviest(f->shape), far_mass = 0;
#pragma omp parallel for num_threads(task->threads) if (blocks > 1)
    for (int block = 0; block < blocks; block++)
        parts[block] = weigh_block(f, block * BLOCK, e3_min_int(f->count, (block + 1) * BLOCK),
                                   heaviest, drop_far);
    f->moments = (e3_moments){0};
    f->area = 0;
    for (const totals *part = parts; part < parts + blocks; part++) {
        f->area += part->area;
        far_mass += part->far_mass;
        e3_moments_merge(&f->moments, &part->moments);
    }
    return far_mass;
}

static e3sym_status drop_massless(e3_facets *f, e3_task *task) {
    int kept = 0;
    while (kept < f->count && f->masses[kept] > 0)
        kept++;
    if (kept == f->count)
        return E3SYM_OK;
    uint32_t *corners = E3_NEW(&task->scratch, uint32_t, 3 * (size_t)f->count);
    if (!corners)
        return e3_out_of_memory(task->error);
    memcpy(corners, f->corners, 3 * sizeof *corners * (size_t)kept);
    for (int t = kept; t < f->count; t++)
        if (f->masses[t] > 0) {
            memcpy(corners + 3 * (size_t)kept, f->corners + 3 * (size_t)t, 3 * sizeof *corners);
            f->masses[kept] = f->masses[t];
            f->normals[kept++] = f->normals[t];
        }
    f->corners = corners;
    f->count = kept;
    return E3SYM_OK;
}

e3sym_status e3_select_facets(e3_facets *facets, e3_task *task) {
    facets->count = (int)facets->shape->triangle_count;
    facets->corners = facets->shape->triangles;
    int blocks = (facets->count + BLOCK - 1) / BLOCK;
    facets->masses = E3_NEW(&task->scratch, float, facets->count);
    totals *parts = E3_NEW(&task->scratch, totals, blocks);
    if (!facets->masses || !parts)
        return e3_out_of_memory(task->error);
    for (int t = 0; t < facets->count; t++)
        facets->masses[t] = 1;
    if (facets->count <= E3_MOST_MODELLED_TRIANGLES)
        E3_TRY(unmark_repeats(facets, task));
    double far_mass = weigh(facets, parts, blocks, false, task);
    if (far_mass > 0 && far_mass < speck_share * facets->moments.weight)
        weigh(facets, parts, blocks, true, task);
    if (!(facets->moments.weight > 0))
        return e3_fail(task->error, E3SYM_ERROR_SHAPE, "no triangle of the mesh has any area");
    return drop_massless(facets, task);
}
