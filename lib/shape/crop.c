/* Points outside the regions lose their weight. A triangle that the edge of a region crosses is
 * halved until its pieces lie on one side, or are too small to matter. */
#include "shape/crop.h"

#include "base/array.h"
#include "base/motion.h"
#include "shape/marks.h"
#include "shape/shape.h"

/* Of the shape's size, or of a region that is kept: well within a mesh's tolerance. */
static const double finest_piece = 0.004;

e3sym_status e3sym_region_from(const double *numbers, size_t count, int dimensions, int exclude,
                               e3sym_region *region, e3sym_error *error) {
    size_t n = (size_t)dimensions;
    if (!numbers || !region || dimensions < 2 || dimensions > 3)
        return e3_fail(error, E3SYM_ERROR_ARGUMENT,
                       "a region needs its numbers, and a shape of 2 or 3 dimensions");
    if (count != 2 * n && (count != n + 1 || !(numbers[n] > 0)))
        return e3_fail(error, E3SYM_ERROR_ARGUMENT,
                       "a region is a centre and a positive radius (%zu numbers), or two opposite "
                       "corners (%zu)",
                       n + 1, 2 * n);
    *region = (e3sym_region){.exclude = exclude, .radius = count == 2 * n ? 0 : numbers[n]};
    for (size_t i = 0; i < n; i++) {
        double other = numbers[count == 2 * n ? n + i : i];
        region->low[i] = e3_min(other, numbers[i]);
        region->high[i] = e3_max(numbers[i], other);
    }
    return E3SYM_OK;
}

double e3_depth_in_regions(const e3sym_options *options, int dimensions, vec3 point,
                           double margin) {
    const double at[] = {point.x, point.y, point.z};
    double kept = -INFINITY, spared = INFINITY;
    bool any_only = false;
    for (const e3sym_region *r = options->regions; r < options->regions + options->region_count;
         r++) {
        double outside = 0, inside = INFINITY;
        for (int i = 0; i < dimensions; i++) {
            double within = e3_min(at[i] - r->low[i], r->high[i] - at[i]);
            outside += e3_square(e3_min(within, 0));
            inside = e3_min(inside, within);
        }
        double depth = r->radius + (outside > 0 ? -sqrt(outside) : inside);
        any_only |= !r->exclude;
        kept = r->exclude ? kept : e3_max(kept, depth);
        spared = r->exclude ? e3_min(spared, -depth - margin) : spared;
    }
    return any_only ? e3_min(kept, spared) : spared;
}

/* A point of a triangle, by its barycentric weights. */
typedef struct {
    vec3 weights;
    uint32_t number;
} corner;

typedef struct {
    corner corners[3];
    uint32_t source;
} piece;

typedef struct {
    const e3sym_shape *shape;
    e3_task *task;
    E3_ARRAY(piece) pieces;
    size_t point_count;
    double finest;
} cropping;

static vec3 place_of(const e3sym_shape *shape, uint32_t triangle, vec3 weights) {
    const uint32_t *c = shape->triangles + 3 * (size_t)triangle;
    vec3 a = e3_shape_point(shape, c[0]);
    return vec3_step(vec3_step(a, weights.y, vec3_sub(e3_shape_point(shape, c[1]), a)), weights.z,
                     vec3_sub(e3_shape_point(shape, c[2]), a));
}

static bool keep_inside(cropping *c, piece p, double finest) {
    vec3 at[3], middle = {0, 0, 0};
    for (int k = 0; k < 3; k++) {
        at[k] = place_of(c->shape, p.source, p.corners[k].weights);
        middle = vec3_step(middle, 1.0 / 3, at[k]);
    }
    int longest = 0;
    for (int k = 1; k < 3; k++)
        if (vec3_distance(at[k], at[(k + 1) % 3]) >
            vec3_distance(at[longest], at[(longest + 1) % 3]))
            longest = k;
    double size = vec3_distance(at[longest], at[(longest + 1) % 3]);
    double depth = e3_depth_in_regions(&c->task->options, c->shape->dimensions, middle, 0);
    finest = finest > 0 ? finest : e3_max(c->finest, 1e-5 * size);
    if (!(fabs(depth) < 0.7 * size && size > finest))
        return !(depth >= 0) || E3_PUSH(&c->pieces, &c->task->scratch, p);
    corner half = {
        vec3_scale(vec3_add(p.corners[longest].weights, p.corners[(longest + 1) % 3].weights), 0.5),
        (uint32_t)c->point_count++};
    piece other = p;
    p.corners[longest] = other.corners[(longest + 1) % 3] = half;
    return c->point_count <= E3SYM_MAX_POINTS && keep_inside(c, p, finest) &&
           keep_inside(c, other, finest);
}

/* A copy of an array with `size` bytes for each of the new items. `sources` is NULL for triangles.
 */
static const void *carried(const cropping *c, const void *from, size_t size,
                           const uint32_t *sources, bool *failed) {
    size_t count = sources ? c->point_count : c->pieces.count;
    char *to = from ? e3_arena_alloc(&c->task->scratch, count, size) : NULL;
    *failed |= from && !to;
    for (size_t i = 0; to && i < count; i++)
        memcpy(to + i * size,
               (const char *)from + size * (sources ? sources[i] : c->pieces.items[i].source),
               size);
    return to;
}

static bool carry_paint(const cropping *c, const e3sym_paint *given) {
    e3_arena *arena = &c->task->scratch;
    e3sym_paint *paint = E3_NEW(arena, e3sym_paint, 1);
    float *uvs = given->triangle_uvs ? E3_NEW(arena, float, 6 * c->pieces.count) : NULL;
    bool failed = !paint || (given->triangle_uvs && !uvs);
    if (failed)
        return false;
    for (size_t i = 0; uvs && i < 6 * c->pieces.count; i++) {
        const piece *p = &c->pieces.items[i / 6];
        const float *from = given->triangle_uvs + 6 * (size_t)p->source + i % 2;
        uvs[i] = (float)vec3_dot(p->corners[i / 2 % 3].weights, (vec3){from[0], from[2], from[4]});
    }
    *paint = *given;
    paint->size = sizeof *paint;
    paint->triangle_uvs = uvs;
    paint->triangle_colors = carried(c, given->triangle_colors, 3, NULL, &failed);
    paint->triangle_textures = carried(c, given->triangle_textures, sizeof(int32_t), NULL, &failed);
    c->task->options.paint = paint;
    return !failed;
}

/* A new point takes the label, weight and colour of the nearest corner of its triangle. */
static bool rebuild(const cropping *c, e3sym_shape *shape) {
    e3_arena *arena = &c->task->scratch;
    vec3 *points = E3_ZEROED(arena, vec3, c->point_count);
    uint32_t *sources = E3_ZEROED(arena, uint32_t, c->point_count),
             *triangles = E3_NEW(arena, uint32_t, 3 * c->pieces.count);
    bool failed = !points || !sources || !triangles;
    for (size_t i = 0; !failed && i < 3 * c->pieces.count; i++) {
        const piece *p = &c->pieces.items[i / 3];
        vec3 w = p->corners[i % 3].weights;
        uint32_t number = triangles[i] = p->corners[i % 3].number;
        sources[number] = shape->triangles[3 * (size_t)p->source + (w.x >= e3_max(w.y, w.z) ? 0
                                                                    : w.y >= w.z            ? 1
                                                                                            : 2)];
        points[number] = number < shape->point_count ? e3_shape_point(shape, number)
                                                     : place_of(shape, p->source, w);
    }
    if (failed)
        return false;
    *shape = (e3sym_shape){sizeof *shape,
                           points,
                           c->point_count,
                           sizeof *points,
                           E3SYM_FLOAT64,
                           shape->dimensions,
                           triangles,
                           c->pieces.count,
                           carried(c, shape->labels, sizeof(int32_t), sources, &failed),
                           carried(c, shape->weights, sizeof(float), sources, &failed),
                           carried(c, shape->colors, 3, sources, &failed)};
    return !failed;
}

static e3sym_status crop_mesh(e3sym_shape *shape, size_t *kept, e3_task *task) {
    cropping c = {shape, task, .point_count = shape->point_count, .finest = INFINITY};
    e3_colors colors;
    E3_TRY(e3_colors_read(&colors, shape, task));
    vec3 low = {INFINITY, INFINITY, INFINITY}, high = vec3_scale(low, -1);
    for (size_t i = 0; i < shape->point_count; i++)
        if (e3_shape_is_finite(shape, i)) {
            low = vec3_least(low, e3_shape_point(shape, i));
            high = vec3_greatest(high, e3_shape_point(shape, i));
        }
    c.finest = finest_piece * vec3_distance(low, high);
    for (const e3sym_region *r = task->options.regions;
         r < task->options.regions + task->options.region_count; r++) {
        double size = 2 * r->radius + sqrt(e3_squared_distance(r->low, r->high, shape->dimensions));
        c.finest = r->exclude || size == 0 ? c.finest : e3_min(c.finest, finest_piece * size);
    }
    bool made = true;
    for (uint32_t t = 0; made && t < shape->triangle_count; t++) {
        const uint32_t *corners = shape->triangles + 3 * (size_t)t;
        made = keep_inside(
            &c,
            (piece){{{{1, 0, 0}, corners[0]}, {{0, 1, 0}, corners[1]}, {{0, 0, 1}, corners[2]}}, t},
            0);
    }
    *kept = c.pieces.count;
    made = made && (!task->options.paint || carry_paint(&c, &colors.paint)) && rebuild(&c, shape);
    return made ? E3SYM_OK : e3_out_of_memory(task->error);
}

static e3sym_status crop_points(e3sym_shape *shape, size_t *kept, e3_task *task) {
    float *weights = E3_NEW(&task->scratch, float, shape->point_count);
    if (!weights)
        return e3_out_of_memory(task->error);
    for (size_t i = 0; i < shape->point_count; i++) {
        bool inside = e3_depth_in_regions(&task->options, shape->dimensions,
                                          e3_shape_point(shape, i), 0) >= 0;
        weights[i] = !inside ? 0 : shape->weights ? shape->weights[i] : 1;
        *kept += inside;
    }
    shape->weights = weights;
    return E3SYM_OK;
}

e3sym_status e3_crop(e3sym_shape *shape, e3_task *task) {
    size_t kept = 0;
    if (shape->dimensions > 3)
        return e3_fail(task->error, E3SYM_ERROR_ARGUMENT,
                       "a region needs a shape of 2 or 3 dimensions");
    E3_TRY((shape->triangle_count ? crop_mesh : crop_points)(shape, &kept, task));
    return kept ? E3SYM_OK
                : e3_fail(task->error, E3SYM_ERROR_SHAPE, "the regions leave nothing of the shape");
}
