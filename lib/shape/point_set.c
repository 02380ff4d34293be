#include "shape/point_set.h"

#include "base/lapack.h"
#include "base/radix_sort.h"
#include "base/random.h"
#include "base/select.h"
#include "shape/cloud.h"
#include "shape/marks.h"
#include "shape/shape.h"

enum {
    MOST = E3SYM_MAX_DIMENSIONS,
    SPACING_PROBES = 256,
    DIAMETER_PAIRS =
        1 << 24 /* only a round set of many points has more that could be the longest */
};

/* The default tolerance stays far below the spacing, so that no point is taken for its neighbour.
 * The floor is what floats resolve. */
static const double tolerance_per_spacing = 0.15, most_tolerance = 0.007, least_tolerance = 2e-6;

static uint64_t hash_of(const e3sym_shape *shape, size_t point) {
    uint64_t hash = 0;
    for (int axis = 0; axis < shape->dimensions; axis++) {
        double value = e3_shape_coordinate(shape, point, axis) + 0.0; /* -0 becomes 0 */
        uint64_t bits;
        memcpy(&bits, &value, sizeof bits);
        hash = e3_hash(hash + bits + 1);
    }
    return hash;
}

static bool is_repeat(const e3sym_shape *shape, size_t a, size_t b, const e3sym_options *options) {
    for (int axis = 0; axis < shape->dimensions; axis++)
        if (e3_shape_coordinate(shape, a, axis) != e3_shape_coordinate(shape, b, axis))
            return false;
    return e3_marks_match(e3_mark_of(shape, a, options), e3_mark_of(shape, b, options));
}

e3sym_status e3_distinct_points(const e3sym_shape *shape, int most, uint32_t *indices, int *count,
                                e3_task *task) {
    size_t slots = 2 * (size_t)most + 1;
    e3_arena mark = task->scratch;
    uint32_t *table = E3_ZEROED(&task->scratch, uint32_t, slots); /* a point's index plus 1 */
    if (!table)
        return e3_out_of_memory(task->error);
    *count = 0;
    for (size_t i = 0; i < shape->point_count && *count < most; i++) {
        if (!e3_shape_uses(shape, i))
            continue;
        uint64_t label = shape->labels ? (uint32_t)shape->labels[i] : 0;
        size_t slot = e3_hash(hash_of(shape, i) + label) % slots;
        while (table[slot] && !is_repeat(shape, table[slot] - 1, i, &task->options))
            slot = (slot + 1) % slots;
        if (!table[slot]) {
            table[slot] = (uint32_t)i + 1;
            indices[(*count)++] = (uint32_t)i;
        }
    }
    e3_arena_rewind(&task->scratch, mark);
    return E3SYM_OK;
}

/* The centroid, and for now half the box's longest side as the diameter. Working in halves and in
 * units of that side, nothing overflows. */
static void find_centroid(const e3sym_shape *shape, const uint32_t *indices, int count,
                          e3_frame *frame) {
    *frame = (e3_frame){.turn = mat3_identity()};
    for (int axis = 0; axis < shape->dimensions; axis++) {
        double low = INFINITY, high = -INFINITY, sum = 0;
        for (int i = 0; i < count; i++) {
            low = e3_min(low, e3_shape_coordinate(shape, indices[i], axis));
            high = e3_max(high, e3_shape_coordinate(shape, indices[i], axis));
        }
        double middle = low / 2 + high / 2, half = high / 2 - low / 2;
        for (int i = 0; half > 0 && i < count; i++)
            sum += (e3_shape_coordinate(shape, indices[i], axis) - middle) / half;
        frame->center[axis] = middle + sum / count * half;
        frame->diameter = e3_max(frame->diameter, half);
    }
}

static double place_inward(const e3sym_shape *shape, size_t point, const e3_frame *frame,
                           double *place) {
    for (int axis = 0; axis < shape->dimensions; axis++)
        place[axis] =
            (e3_shape_coordinate(shape, point, axis) - frame->center[axis]) / frame->diameter;
    return sqrt(e3_dot(place, place, shape->dimensions));
}

static e3sym_status copy_outermost_first(e3sym_cloud *cloud, const e3sym_shape *shape,
                                         const uint32_t *indices, e3_task *task) {
    e3_point_set *set = cloud->points;
    int count = set->count;
    e3_keyed *keys = E3_NEW(&task->scratch, e3_keyed, 2 * (size_t)count);
    set->coordinates = E3_NEW(&cloud->arena, double, (size_t)count *(size_t)set->dimensions);
    set->radii = E3_NEW(&cloud->arena, double, count);
    set->weights = E3_NEW(&cloud->arena, float, count);
    set->marks = E3_NEW(&cloud->arena, e3_mark, count);
    set->sources = E3_NEW(&cloud->arena, uint32_t, count);
    if (!keys || !set->coordinates || !set->radii || !set->weights || !set->marks || !set->sources)
        return e3_out_of_memory(task->error);
    for (int i = 0; i < count; i++) {
        double place[MOST];
        float radius = (float)place_inward(shape, indices[i], &cloud->frame, place);
        uint32_t bits;
        memcpy(&bits, &radius, sizeof bits);
        keys[i] = (e3_keyed){~bits, (int32_t)indices[i]};
    }
    keys = e3_radix_sort(keys, keys + count, count, 32, task->threads);
    for (int i = 0; i < count; i++) {
        size_t source = set->sources[i] = (uint32_t)keys[i].index;
        set->radii[i] = place_inward(shape, source, &cloud->frame,
                                     set->coordinates + (ptrdiff_t)i * set->dimensions);
        set->weights[i] = shape->weights ? shape->weights[source] : 1;
        set->marks[i] = e3_mark_of(shape, source, &task->options);
    }
    return E3SYM_OK;
}

/* Two points are no farther apart than the sum of their radii. */
static double find_diameter(const e3_point_set *set) {
    double longest = 0;
    for (int i = 0, pairs = 0; i < set->count && pairs < DIAMETER_PAIRS; i++) {
        double squared = longest * longest;
        for (int j = i + 1; j < set->count && set->radii[i] + set->radii[j] > longest; j++, pairs++)
            squared = e3_max(squared, e3_squared_distance(e3_point_at(set, i), e3_point_at(set, j),
                                                          set->dimensions));
        longest = sqrt(squared);
    }
    return longest;
}

static void scale_to_diameter(e3sym_cloud *cloud) {
    e3_point_set *set = cloud->points;
    double diameter = find_diameter(set);
    for (int i = 0; i < set->count; i++)
        set->radii[i] /= diameter;
    for (size_t i = 0; i < (size_t)set->count * (size_t)set->dimensions; i++)
        set->coordinates[i] /= diameter;
    cloud->info.diameter = cloud->frame.diameter *= diameter;
}

static bool find_axes(e3_point_set *set) {
    int n = set->dimensions;
    double moments[MOST * MOST] = {0}, values[MOST];
    for (int point = 0; point < set->count; point++)
        for (int i = 0; i < n; i++)
            for (int j = 0; j < n; j++)
                moments[i * n + j] += e3_point_at(set, point)[i] * e3_point_at(set, point)[j];
    if (!e3_symmetric_eigen(n, moments, values))
        return false;
    for (ptrdiff_t i = 0; i < n; i++)
        memcpy(set->axes[i], moments + i * n, (size_t)n * sizeof *moments);
    return true;
}

/* A point at a height above a mirror lands twice that far from itself. */
static int find_rank(const e3_point_set *set, double tolerance) {
    int rank = 0;
    for (int i = 0; i < set->count; i++) {
        double squared_height = 0;
        for (int axis = set->dimensions - 1; axis >= rank; axis--) {
            squared_height +=
                e3_square(e3_dot(set->axes[axis], e3_point_at(set, i), set->dimensions));
            if (4 * squared_height > tolerance * tolerance)
                rank = axis + 1;
        }
    }
    return rank;
}

static e3sym_status index_points(e3sym_cloud *cloud, e3_task *task) {
    e3_point_set *set = cloud->points;
    vec3f *shadows = E3_NEW(&task->scratch, vec3f, set->count);
    if (!shadows)
        return e3_out_of_memory(task->error);
    for (int i = 0; i < set->count; i++)
        shadows[i] = e3_point_shadow(set, e3_point_at(set, i));
    return e3_kdtree_build(&set->tree, shadows, set->count, &cloud->arena, task);
}

static double find_spacing(const e3_point_set *set) {
    float gaps[SPACING_PROBES];
    int count = e3_min_int(set->count, SPACING_PROBES);
    for (int i = 0; i < count; i++)
        gaps[i] = (float)e3_points_gap(set, e3_points_probe(set, i, count));
    return e3_quantile(gaps, count, 0.5);
}

static e3sym_status load_points(e3sym_cloud *cloud, const e3sym_shape *shape, e3_task *task) {
    e3_point_set *set = cloud->points;
    uint32_t *indices = E3_NEW(&task->scratch, uint32_t, shape->point_count);
    if (!indices)
        return e3_out_of_memory(task->error);
    E3_TRY(e3_distinct_points(shape, (int)shape->point_count, indices, &set->count, task));
    if (set->count == 0)
        return e3_fail(task->error, E3SYM_ERROR_SHAPE,
                       "the shape has no finite point with a weight above 0");
    find_centroid(shape, indices, set->count, &cloud->frame);
    bool single = cloud->info.points == 1;
    if (single)
        cloud->frame.diameter = 1;
    if (cloud->frame.diameter == 0)
        return e3_fail(task->error, E3SYM_ERROR_SHAPE, "all the shape's points are equal");
    E3_TRY(copy_outermost_first(cloud, shape, indices, task));
    if (!single)
        scale_to_diameter(cloud);
    if (!isfinite(cloud->frame.diameter) || !find_axes(set))
        return e3_fail(task->error, E3SYM_ERROR_LIMIT, "the shape's size does not fit in a double");
    return E3SYM_OK;
}

e3sym_status e3_point_set_prepare(e3sym_cloud *cloud, const e3sym_shape *shape, e3_task *task) {
    e3_point_set *set = cloud->points = E3_ZEROED(&cloud->arena, e3_point_set, 1);
    if (!set)
        return e3_out_of_memory(task->error);
    set->dimensions = shape->dimensions;
    cloud->info = (e3sym_cloud_info){.dimensions = shape->dimensions, .kind = E3SYM_KIND_DISCRETE};
    for (size_t i = 0; i < shape->point_count; i++) {
        cloud->info.points += e3_shape_uses(shape, i);
        cloud->info.skipped += !e3_shape_is_finite(shape, i);
    }
    E3_TRY(load_points(cloud, shape, task));
    E3_TRY(index_points(cloud, task));
    set->spacing = find_spacing(set);
    cloud->info.spacing = set->spacing * cloud->info.diameter;
    cloud->tolerance =
        e3_clamp(tolerance_per_spacing * set->spacing, least_tolerance, most_tolerance);
    set->rank = find_rank(set, cloud->tolerance);
    return E3SYM_OK;
}
