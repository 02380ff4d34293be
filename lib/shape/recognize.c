/* Telling a discrete set from samples of a surface or an outline.
 *
 * Few points are always discrete. More are only if they show a structure that sampling does not
 * make, and that is looked for in one patch, so that a large scan costs a single pass. */
#include "base/eigen3.h"
#include "base/parallel.h"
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
    PARALLEL_POINTS = 8192
};

typedef struct {
    vec3 offset;
    double squared;
    int32_t label;
} neighbour;

/* Keeps the `most` nearest, nearest first. */
static void keep_nearest(neighbour *list, int *count, int most, neighbour next) {
    int place = *count < most ? (*count)++ : most;
    for (; place > 0 && list[place - 1].squared > next.squared; place--)
        if (place < most)
            list[place] = list[place - 1];
    if (place < most)
        list[place] = next;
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

static int neighbours_of(const neighbour *patch, int count, int index, neighbour *near) {
    int found = 0;
    for (int j = 0; j < count; j++) {
        vec3 offset = vec3_sub(patch[j].offset, patch[index].offset);
        double squared = vec3_dot(offset, offset);
        if (squared > 0 && (found < NEIGHBOURS || squared < near[found - 1].squared))
            keep_nearest(near, &found, NEIGHBOURS, (neighbour){offset, squared, patch[j].label});
    }
    return found;
}

static e3_eigen3 spread_of(const neighbour *near, int count) {
    mat3 moments = {0};
    for (int j = 0; j < count; j++)
        moments = mat3_add_outer(moments, vec3_unit(near[j].offset), vec3_unit(near[j].offset));
    return e3_eigen3_of(mat3_scale(moments, 1.0 / count));
}

static texture texture_of(const neighbour *patch, int count, int dimensions) {
    texture sum = {0};
    neighbour near[INNER][NEIGHBOURS];
    float gaps[INNER];
    for (int i = 0; i < INNER; i++) {
        if (i >= count || neighbours_of(patch, count, i, near[i]) < NEIGHBOURS)
            return sum;
        gaps[i] = (float)sqrt(near[i][0].squared);
    }
    double usual = e3_quantile(gaps, INNER, 0.5), share = 1.0 / INNER;
    for (int i = 0; i < INNER; i++) {
        double gap = sqrt(near[i][0].squared);
        sum.even += share * (fabs(gap - usual) < 0.06 * usual);
        sum.crowded += share * (gap < 0.5 * usual);
        sum.mixed += share * (near[i][0].label != patch[i].label);
        sum.trivalent += share * (near[i][2].squared < 1.3 * near[i][0].squared &&
                                  near[i][3].squared > 2 * near[i][2].squared);
        sum.filled += share * (spread_of(near[i], NEIGHBOURS).values[dimensions - 1] > 0.22);
        sum.chained += share * (spread_of(near[i], 2).values[1] < 0.1);
    }
    return sum;
}

typedef struct {
    int count;
    neighbour nearest[PATCH];
} patch_part;

typedef struct {
    const e3sym_shape *shape;
    vec3 seed;
    double size;
    int part_size;
    patch_part *parts;
} patch_search;

static void search_part(const void *context, int first, int length) {
    const patch_search job = *(const patch_search *)context;
    const e3sym_shape shape = *job.shape;
    neighbour *nearest = job.parts[first / job.part_size].nearest;
    int count = 0;
    for (size_t i = (size_t)first; i < (size_t)first + (size_t)length; i++) {
        vec3 offset = vec3_scale(vec3_sub(e3_shape_point(&shape, i), job.seed), 1 / job.size);
        double squared = vec3_dot(offset, offset);
        if ((count < PATCH || squared < nearest[PATCH - 1].squared) && e3_shape_uses(&shape, i))
            keep_nearest(nearest, &count, PATCH,
                         (neighbour){offset, squared, shape.labels ? shape.labels[i] : 0});
    }
    job.parts[first / job.part_size].count = count;
}

/* About `seed`, in units of `size`. Parts of a large shape are searched side by side. */
static e3sym_status gather_patch(const e3sym_shape *shape, vec3 seed, double size,
                                 patch_part **patch, e3_task *task) {
    int count = (int)shape->point_count;
    int threads = e3_threads_for(task, shape->point_count, PARALLEL_POINTS);
    patch_search job = {shape, seed, size, e3_block_count(count, threads),
                        E3_ZEROED(&task->scratch, patch_part, threads)};
    if (!(*patch = job.parts))
        return e3_out_of_memory(task->error);
    e3_parallel(search_part, &job, count, job.part_size, threads);
    /* Ties keep the points' order, so the number of parts does not show. */
    for (const patch_part *part = job.parts + 1; part < job.parts + threads; part++)
        for (int i = 0; i < part->count; i++)
            keep_nearest(job.parts->nearest, &job.parts->count, PATCH, part->nearest[i]);
    return E3SYM_OK;
}

/* No segmented surface has so many labels in one patch, but a polymer's atoms do. */
static bool has_many_labels(const patch_part *patch) {
    int distinct = 0;
    for (int i = 0; i < patch->count; i++) {
        int earlier = 0;
        while (patch->nearest[earlier].label != patch->nearest[i].label)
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
    patch_part *patch;
    E3_TRY(gather_patch(shape, e3_shape_point(shape, indices[middle]), size, &patch, task));
    texture t = texture_of(patch->nearest, patch->count, shape->dimensions);
    bool atoms = t.mixed > 0.35 && (t.crowded == 0 || has_many_labels(patch));
    bool lattice = t.even > 0.9 && (t.trivalent > 0.6 || t.filled > 0.9);
    *discrete =
        atoms || lattice || (distinct <= SOME && t.chained < 0.8 && has_shells(radii, count));
    return E3SYM_OK;
}
