/* Telling a discrete set from samples of a surface or an outline.
 *
 * Few points are always discrete. More are only if they show a structure that sampling does not
 * make, and that is looked for in one patch, so that a large scan costs a single pass. */
#include "base/eigen3.h"
#include "base/parallel.h"
#include "base/radix_sort.h"
#include "base/select.h"
#include "shape/point_set.h"
#include "shape/shape.h"

#include <stdlib.h>

enum {
    FEW = 128,      /* the largest orbit of a polyhedron's group has 120 points */
    SOME = 400,     /* up to here, exact shells about the centroid count as structure */
    MANY = 4000000, /* past this, only a labelled set may be discrete */
    PATCH = 192,    /* points about one place */
    INNER = 24,     /* of which this many have their neighbours looked at */
    NEIGHBOURS = 12,
    HELD = 4 * PATCH,
    PARALLEL_POINTS = 8192
};

static const double lattice_evenness = 0.9;

typedef struct {
    vec3 offset;
    double squared;
    int32_t label;
} neighbour;

/* The `most` nearest others of one of a patch's points. False if it has fewer. */
static bool find_neighbours(const neighbour *patch, int count, int index, int most,
                            neighbour *near) {
    int found = 0;
    for (int j = 0; j < count && index < count; j++) {
        vec3 offset = vec3_sub(patch[j].offset, patch[index].offset);
        neighbour next = {offset, vec3_dot(offset, offset), patch[j].label};
        if (next.squared > 0)
            E3_INSERT_SORTED(near, found, most, next, .squared, <);
    }
    return found == most;
}

/* Shares of the patch's inner points. */
typedef struct {
    double even;      /* whose nearest neighbour is at the usual distance */
    double crowded;   /* whose nearest neighbour is at under half of it */
    double mixed;     /* whose nearest neighbour has another label */
    double trivalent; /* with three neighbours and then a gap, as in graphene */
    double filled;    /* with neighbours in every direction of the space */
    double chained;   /* with neighbours along a line */
} texture;

static e3_eigen3 spread_of(const neighbour *near, int count) {
    mat3 moments = {0};
    for (int j = 0; j < count; j++)
        moments = mat3_add_outer(moments, vec3_unit(near[j].offset), vec3_unit(near[j].offset));
    return e3_eigen3_of(mat3_scale(moments, 1.0 / count));
}

/* The last three are left at 0 for an uneven patch, unless `in_full`. */
static texture texture_of(const neighbour *patch, int count, int dimensions, bool in_full) {
    texture sum = {0};
    neighbour near[NEIGHBOURS];
    float gaps[INNER];
    const double share = 1.0 / INNER;
    for (int i = 0; i < INNER; i++) {
        if (!find_neighbours(patch, count, i, 1, near))
            return (texture){0};
        gaps[i] = (float)sqrt(near->squared);
        sum.mixed += share * (near->label != patch[i].label);
    }
    double usual = e3_quantile(gaps, INNER, 0.5);
    for (int i = 0; i < INNER; i++) {
        sum.even += share * (fabs(gaps[i] - usual) < 0.06 * usual);
        sum.crowded += share * (gaps[i] < 0.5 * usual);
    }
    for (int i = 0; i < INNER && (in_full || sum.even > lattice_evenness); i++) {
        if (!find_neighbours(patch, count, i, NEIGHBOURS, near))
            return (texture){0};
        sum.trivalent += share * (near[2].squared < 1.3 * near[0].squared &&
                                  near[3].squared > 2 * near[2].squared);
        sum.filled += share * (spread_of(near, NEIGHBOURS).values[dimensions - 1] > 0.22);
        sum.chained += share * (spread_of(near, 2).values[1] < 0.1);
    }
    return sum;
}

/* The nearest points so far, by the bits of their squared distances. */
typedef struct {
    int count;
    e3_keyed held[HELD];
} shortlist;

/* Cuts it down to a patch, and returns the key to beat. Ties keep the points' order. */
static uint32_t shorten(shortlist *list) {
    e3_keyed spare[HELD];
    const e3_keyed *sorted = e3_radix_sort(list->held, spare, list->count, 31, 1);
    list->count = e3_min_int(list->count, PATCH);
    memmove(list->held, sorted, sizeof *sorted * (size_t)list->count);
    return list->count == PATCH ? list->held[PATCH - 1].key : UINT32_MAX;
}

typedef struct {
    const e3sym_shape *shape;
    vec3 seed;
    double size;
    int part_size;
    shortlist *parts;
} patch_search;

static inline neighbour neighbour_at(const patch_search *job, const e3sym_shape *shape, int index) {
    vec3 offset =
        vec3_scale(vec3_sub(e3_shape_point(shape, (size_t)index), job->seed), 1 / job->size);
    return (neighbour){offset, vec3_dot(offset, offset), shape->labels ? shape->labels[index] : 0};
}

static void search_part(const void *context, int first, int length) {
    const patch_search job = *(const patch_search *)context;
    const e3sym_shape shape = *job.shape;
    shortlist *list = &job.parts[first / job.part_size];
    uint32_t bound = UINT32_MAX;
    list->count = 0;
    for (int i = first; i < first + length; i++) {
        union {
            float squared;
            uint32_t bits;
        } key = {(float)neighbour_at(&job, &shape, i).squared};
        if (key.bits >= bound || !e3_shape_uses(&shape, (size_t)i))
            continue;
        list->held[list->count++] = (e3_keyed){key.bits, i};
        bound = list->count == HELD ? shorten(list) : bound;
    }
    shorten(list);
}

/* About `seed`, in units of `size`, nearest first. Parts of a large shape are searched side by
 * side.
 */
static e3sym_status gather_patch(const e3sym_shape *shape, vec3 seed, double size,
                                 neighbour patch[PATCH], int *count, e3_task *task) {
    int points = (int)shape->point_count;
    int threads = e3_threads_for(task, shape->point_count, PARALLEL_POINTS);
    patch_search job = {shape, seed, size, e3_block_count(points, threads),
                        E3_NEW(&task->scratch, shortlist, threads)};
    shortlist *all = job.parts;
    if (!all)
        return e3_out_of_memory(task->error);
    e3_parallel(search_part, &job, points, job.part_size, threads);
    for (int part = 1; part < e3_block_count(points, job.part_size); part++) {
        for (int i = 0; i < job.parts[part].count; i++)
            all->held[all->count++] = job.parts[part].held[i];
        shorten(all);
    }
    for (*count = 0; *count < all->count; ++*count)
        patch[*count] = neighbour_at(&job, shape, all->held[*count].index);
    return E3SYM_OK;
}

/* No segmented surface has so many labels in one patch, but a polymer's atoms do. */
static bool has_many_labels(const neighbour *patch, int count) {
    int distinct = 0;
    for (int i = 0; i < count; i++) {
        int earlier = 0;
        while (patch[earlier].label != patch[i].label)
            earlier++;
        distinct += earlier == i;
    }
    return distinct >= PATCH / 8;
}

static vec3 mean_of(const e3sym_shape *shape, const uint32_t *indices, int count) {
    vec3 mean = {0, 0, 0};
    for (int i = 0; i < count; i++)
        mean = vec3_step(mean, 1.0 / count, e3_shape_point(shape, indices[i]));
    return mean;
}

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Points that a symmetry relates are equally far from the centroid; on a sphere, all are. */
static bool has_shells(double *radii, int count) {
    qsort(radii, (size_t)count, sizeof *radii, ascending);
    int in_shells = 0;
    for (int start = 0, end = 0; start < count; start = end) {
        while (end < count && radii[end] - radii[start] <= 1e-5 * radii[count - 1])
            end++;
        end = e3_max_int(end, start + 1);
        in_shells += end - start > 1 && end - start <= FEW ? end - start : 0;
    }
    return in_shells > 0.8 * count;
}

/* Points spread through the shape's list, for a shape of too many to use them all. */
static int spread_indices(const e3sym_shape *shape, uint32_t *indices, int count) {
    int kept = 0;
    for (size_t i = 0; i < FEW; i++) {
        size_t index = (2 * i + 1) * shape->point_count / (2 * (size_t)FEW);
        if (e3_shape_uses(shape, index))
            indices[kept++] = (uint32_t)index;
    }
    return kept ? kept : count;
}

e3sym_status e3_looks_discrete(const e3sym_shape *shape, bool *discrete, e3_task *task) {
    uint32_t indices[SOME + 1];
    int distinct = 0;
    E3_TRY(e3_distinct_points(shape, SOME + 1, indices, &distinct, task));
    *discrete = shape->dimensions > 3 || distinct <= FEW;
    if (*discrete || (shape->point_count > MANY && !shape->labels))
        return E3SYM_OK;

    int count = distinct > SOME ? spread_indices(shape, indices, distinct) : distinct, middle = 0;
    vec3 mean = mean_of(shape, indices, count);
    double radii[SOME + 1], size = 0;
    for (int i = 0; i < count; i++) {
        radii[i] = vec3_distance(e3_shape_point(shape, indices[i]), mean);
        middle = radii[i] < radii[middle] ? i : middle;
        size = e3_max(size, radii[i]);
    }
    neighbour patch[PATCH];
    int gathered = 0;
    E3_TRY(
        gather_patch(shape, e3_shape_point(shape, indices[middle]), size, patch, &gathered, task));
    texture t = texture_of(patch, gathered, shape->dimensions, distinct <= SOME);
    bool atoms = t.mixed > 0.35 && (t.crowded == 0 || has_many_labels(patch, gathered));
    bool lattice = t.even > lattice_evenness && (t.trivalent > 0.6 || t.filled > 0.9);
    *discrete =
        atoms || lattice || (distinct <= SOME && t.chained < 0.8 && has_shells(radii, count));
    return E3SYM_OK;
}
