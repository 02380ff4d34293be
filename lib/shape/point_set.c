/* Preparing a discrete set, and finding its nearest points.
 *
 * The points are sorted by their distance from the centroid, and grouped by label. A rare label is
 * searched through its own few points, outward from the query's radius; a common one through a
 * kd-tree, which above three dimensions holds the points' shadows. */
#include "shape/point_set.h"

#include "base/lapack.h"
#include "base/radix_sort.h"
#include "base/random.h"
#include "base/select.h"
#include "base/table.h"
#include "shape/cloud.h"
#include "shape/marks.h"
#include "shape/shape.h"

enum {
    MOST = E3SYM_MAX_DIMENSIONS,
    SPACING_PROBES = 256,
    SCAN_ALWAYS = 32, /* so few points are scanned faster than a tree is searched */
    SCAN_SOON = 512,  /* and so few, faster than it gives 16 neighbours */
    SCAN_AT_NEED = 4096,
    MOST_NEIGHBOURS = 256,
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

typedef struct {
    const e3sym_shape *shape;
    const e3sym_options *options;
    size_t point;
} repeat_query;

static bool is_repeat(const void *wanted, uint32_t other) {
    const repeat_query *q = wanted;
    for (int axis = 0; axis < q->shape->dimensions; axis++)
        if (e3_shape_coordinate(q->shape, q->point, axis) !=
            e3_shape_coordinate(q->shape, other, axis))
            return false;
    return e3_marks_match(e3_mark_of(q->shape, q->point, q->options),
                          e3_mark_of(q->shape, other, q->options));
}

e3sym_status e3_distinct_points(const e3sym_shape *shape, int most, uint32_t *indices, int *count,
                                e3_task *task) {
    e3_arena mark = task->scratch;
    e3_table table;
    if (!e3_table_new(&table, (size_t)most, &task->scratch))
        return e3_out_of_memory(task->error);
    *count = 0;
    for (uint32_t i = 0; i < shape->point_count && *count < most; i++) {
        uint64_t label = shape->labels ? (uint32_t)shape->labels[i] : 0;
        repeat_query query = {shape, &task->options, i};
        if (e3_shape_uses(shape, i) &&
            e3_table_intern(&table, e3_hash(hash_of(shape, i) + label), is_repeat, &query, i) == i)
            indices[(*count)++] = i;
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
    for (ptrdiff_t i = 0; i < n; i++) {
        memcpy(set->axes[i], moments + i * n, (size_t)n * sizeof *moments);
        set->spreads[i] = sqrt(e3_max(values[i], 0) / set->count);
    }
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

static e3sym_status group_by_label(e3sym_cloud *cloud, const vec3f *shadows, bool labelled,
                                   e3_task *task) {
    e3_point_set *set = cloud->points;
    int count = set->count;
    e3_keyed *keys = E3_NEW(&task->scratch, e3_keyed, (size_t)count * (labelled ? 2 : 1));
    set->peers = E3_NEW(&cloud->arena, int32_t, count);
    set->peer_ranges = E3_NEW(&cloud->arena, e3_peer_range, count);
    set->peer_keys = E3_NEW(&cloud->arena, e3_peer_key, count);
    if (!keys || !set->peers || !set->peer_keys || !set->peer_ranges)
        return e3_out_of_memory(task->error);
    for (int i = 0; i < count; i++)
        keys[i] = (e3_keyed){(uint32_t)set->marks[i].label, i};
    if (labelled)
        keys = e3_radix_sort(keys, keys + count, count, 32, task->threads);
    for (int first = 0, end = 0; first < count; first = end) {
        while (end < count && keys[end].key == keys[first].key)
            end++;
        for (int i = first; i < end; i++) {
            set->peers[i] = keys[i].index;
            set->peer_keys[i] =
                (e3_peer_key){shadows[keys[i].index], (float)set->radii[keys[i].index]};
            set->peer_ranges[keys[i].index] = (e3_peer_range){first, end - first};
        }
    }
    return E3SYM_OK;
}

static e3sym_status index_points(e3sym_cloud *cloud, bool labelled, e3_task *task) {
    e3_point_set *set = cloud->points;
    vec3f *shadows = E3_NEW(&task->scratch, vec3f, set->count);
    if (!shadows)
        return e3_out_of_memory(task->error);
    for (int i = 0; i < set->count; i++)
        shadows[i] = e3_point_shadow(set, e3_point_at(set, i));
    E3_TRY(group_by_label(cloud, shadows, labelled, task));
    return e3_kdtree_build(&set->tree, shadows, set->count, &cloud->arena, task);
}

static double find_spacing(const e3_point_set *set, bool of_peers) {
    float gaps[SPACING_PROBES];
    int count = e3_min_int(set->count, SPACING_PROBES);
    for (int i = 0; i < count; i++) {
        int index = e3_points_probe(set, i, count);
        e3_point_filter others = {index, index, NULL};
        gaps[i] =
            (float)(of_peers ? e3_points_search(set, e3_point_at(set, index), others, 1).distance
                             : e3_points_gap(set, index));
    }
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
    E3_TRY(index_points(cloud, shape->labels != NULL, task));
    set->spacing = find_spacing(set, false);
    set->peer_spacing = e3_points_are_labelled(set) ? find_spacing(set, true) : set->spacing;
    cloud->info.spacing = set->spacing * cloud->info.diameter;
    cloud->tolerance =
        e3_clamp(tolerance_per_spacing * set->spacing, least_tolerance, most_tolerance);
    set->rank = find_rank(set, cloud->tolerance);
    return E3SYM_OK;
}

/* ---- The nearest point ---- */

static const float rounding = 1e-6F; /* of a shadow or a radius */

typedef struct {
    const e3_point_set *set;
    const double *place;
    e3_point_filter filter;
    int best;
    double squared;
} query;

/* With any mark, the point to pass over takes with it those at the very same place. */
static inline void consider(query *q, int index) {
    const e3_point_set *set = q->set;
    const double *point = e3_point_at(set, index), *place = q->place;
    double squared = set->dimensions == 3
                         ? e3_square(point[0] - place[0]) + e3_square(point[1] - place[1]) +
                               e3_square(point[2] - place[2])
                         : e3_squared_distance(point, place, set->dimensions);
    if (squared < q->squared && index != q->filter.skip &&
        (!q->filter.among || q->filter.among[index]) &&
        (q->filter.like < 0 ? squared > 0 || q->filter.skip < 0
                            : e3_marks_match(set->marks[index], set->marks[q->filter.like]))) {
        q->best = index;
        q->squared = squared;
    }
}

/* Looks at ever more of the nearest shadows, until the rest are too far. False if it gave up. */
static bool search_tree(query *q, int most) {
    vec3f shadow = e3_point_shadow(q->set, q->place);
    e3_neighbour found[MOST_NEIGHBOURS];
    for (int k = q->filter.skip < 0 ? 1 : 4; k <= most; k *= k == 1 ? 16 : 4) {
        float cap = (float)sqrt(q->squared) + rounding;
        if (k == 1)
            e3_kdtree_nearest(&q->set->tree, &shadow, 1, cap, found);
        int count =
            k == 1 ? found->index >= 0 : e3_kdtree_k_nearest(&q->set->tree, shadow, k, cap, found);
        for (int i = 0; i < count; i++)
            consider(q, found[i].index);
        if (count < k || sqrt((double)found[k - 1].squared_distance) + 2e-7 >= sqrt(q->squared))
            return true;
    }
    return false;
}

int e3_peers_within(const e3_point_set *set, e3_peer_range range, double radius) {
    int low = 0, high = range.count;
    while (low < high) {
        int middle = low + (high - low) / 2;
        if (set->peer_keys[range.first + middle].radius > radius)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Two points are at least as far apart as their radii, and as their shadows.
 * One that is all but at the place ends the search. */
static void scan_peers(query *q, e3_peer_range range) {
    const int32_t *peers = q->set->peers + range.first;
    if (range.count <= SCAN_ALWAYS) {
        for (int i = 0; i < range.count; i++)
            consider(q, peers[i]);
        return;
    }
    const e3_peer_key *keys = q->set->peer_keys + range.first;
    float radius = (float)sqrt(e3_dot(q->place, q->place, q->set->dimensions));
    vec3f at = e3_point_shadow(q->set, q->place);
    double same_place = e3_min(q->set->peer_spacing / 1000, q->set->spacing / 50);
    float reach = (float)sqrt(q->squared) + rounding;
    int middle = e3_peers_within(q->set, range, radius);
    for (int step = 1; step >= -1; step -= 2)
        for (int i = middle - (step < 0);
             i >= 0 && i < range.count && fabsf(keys[i].radius - radius) <= reach; i += step) {
            vec3f way = {keys[i].shadow.x - at.x, keys[i].shadow.y - at.y, keys[i].shadow.z - at.z};
            if (way.x * way.x + way.y * way.y + way.z * way.z > reach * reach)
                continue;
            consider(q, peers[i]);
            if (q->best >= 0 && q->squared < same_place * same_place)
                return;
            reach = (float)sqrt(q->squared) + rounding;
        }
}

e3_partner e3_points_search(const e3_point_set *set, const double *place, e3_point_filter filter,
                            double cap) {
    query q = {set, place, filter, -1, cap * cap};
    e3_peer_range range =
        filter.like < 0 ? (e3_peer_range){0, set->count} : set->peer_ranges[filter.like];
    bool rare =
        range.count <= SCAN_ALWAYS || (range.count <= SCAN_SOON && range.count < set->count / 8);
    int most = range.count > SCAN_AT_NEED                   ? MOST_NEIGHBOURS
               : range.count > SCAN_SOON || filter.like < 0 ? 16
                                                            : 4;
    if (rare || (!search_tree(&q, most) && range.count <= SCAN_AT_NEED)) {
        for (int i = 0; filter.like < 0 && i < set->count; i++)
            consider(&q, i);
        if (filter.like >= 0)
            scan_peers(&q, range);
    }
    return (e3_partner){q.best, q.best < 0 ? cap : sqrt(q.squared)};
}

e3_partner e3_points_nearest(const e3_point_set *set, const double *place, int like, double cap) {
    return e3_points_search(set, place, (e3_point_filter){like, -1, NULL}, cap);
}

double e3_points_gap(const e3_point_set *set, int index) {
    return e3_points_search(set, e3_point_at(set, index), (e3_point_filter){-1, index, NULL}, 1)
        .distance;
}
