#include "shape/body.h"

#include "base/parallel.h"
#include "base/random.h"
#include "base/table.h"
#include "shape/point_set.h"

enum {
    UNUSED = -1,
    USABLE = -2,
    USED = 0
};

static e3sym_status choose_kind(e3_body *body, const e3sym_result *result, e3_task *task) {
    e3sym_kind kind = task->options.kind;
    if (result) {
        const e3sym_cloud_info *cloud = &e3sym_result_summary(result)->cloud;
        if (cloud->dimensions != body->shape.dimensions)
            return e3_fail(task->error, E3SYM_ERROR_ARGUMENT,
                           "the result has %d dimensions, but the shape has %d", cloud->dimensions,
                           body->shape.dimensions);
        kind = kind == E3SYM_KIND_AUTO ? cloud->kind : kind;
    }
    bool discrete = kind == E3SYM_KIND_DISCRETE;
    if (kind == E3SYM_KIND_AUTO && !body->shape.triangle_count)
        E3_TRY(e3_looks_discrete(&body->shape, &discrete, task));
    body->kind = discrete                     ? E3_BODY_DISCRETE
                 : body->shape.triangle_count ? E3_BODY_MESH
                                              : E3_BODY_SCAN;
    return E3SYM_OK;
}

typedef struct {
    vec3 low, high;
    int count;
} extent;

typedef struct {
    const e3_body *body;
    extent *blocks;
} marking;

static const extent nothing = {
    {INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}, 0};

static void mark_usable(const void *context, int first, int count) {
    const marking *job = context;
    const e3sym_shape shape = job->body->shape;
    extent box = nothing;
    for (size_t i = (size_t)first; count--; i++) {
        vec3 p = e3_shape_point(&shape, i);
        bool usable = isfinite(p.x) && isfinite(p.y) && isfinite(p.z) &&
                      (!shape.weights || shape.weights[i] > 0);
        job->body->site_of[i] = usable ? USABLE : UNUSED;
        if (usable)
            box = (extent){vec3_least(box.low, p), vec3_greatest(box.high, p), box.count + 1};
    }
    job->blocks[first / E3_LONG_BLOCK] = box;
}

/* Keeps the triangles whose corners are all usable, and marks those corners as used. */
static void choose_triangles(e3_body *body) {
    int32_t *marks = body->site_of, kept = 0;
    const uint32_t *corners = body->shape.triangles;
    for (size_t i = 0, count = body->shape.triangle_count; i < count; i++, corners += 3) {
        uint32_t a = corners[0], b = corners[1], c = corners[2];
        if (marks[a] == UNUSED || marks[b] == UNUSED || marks[c] == UNUSED)
            continue;
        marks[a] = marks[b] = marks[c] = USED;
        body->triangle_sources[kept++] = (uint32_t)i;
    }
    body->triangle_count = kept;
}

/* The same where all points are usable. Threads may mark one corner at once. */
static void keep_triangles(const void *context, int first, int count) {
    const e3_body body = *(const e3_body *)context;
    for (size_t i = (size_t)first; count--; i++) {
        for (size_t k = 0; k < 3; k++)
            __atomic_store_n(&body.site_of[body.shape.triangles[3 * i + k]], USED,
                             __ATOMIC_RELAXED);
        body.triangle_sources[i] = (uint32_t)i;
    }
}

static void renumber_corners(e3_body *body) {
    body->triangles = body->renumbered;
    for (int i = 0; i < body->triangle_count; i++)
        for (size_t k = 0; k < 3; k++)
            body->triangles[i][k] =
                (uint32_t)
                    body->site_of[body->shape.triangles[3 * (size_t)body->triangle_sources[i] + k]];
}

/* Numbers the sites, where those are not all the points, and returns their box. */
static extent number_sites(e3_body *body, int32_t wanted) {
    extent box = nothing;
    for (size_t i = 0; i < body->shape.point_count; i++) {
        body->site_of[i] = body->site_of[i] == wanted ? box.count : UNUSED;
        if (body->site_of[i] == UNUSED)
            continue;
        body->sources[box.count] = (uint32_t)i;
        vec3 p = e3_shape_point(&body->shape, i);
        box = (extent){vec3_least(box.low, p), vec3_greatest(box.high, p), box.count + 1};
    }
    renumber_corners(body);
    return box;
}

static void place_sites(const void *context, int first, int count) {
    const e3_body body = *(const e3_body *)context;
    for (int i = first; (size_t)body.count == body.shape.point_count && i < first + count; i++)
        body.sources[i] = (uint32_t)(body.site_of[i] = i);
    for (int i = first; i < first + count; i++)
        body.points[i] = vec3_narrow(e3_body_exact(&body, (size_t)i));
}

static e3sym_status choose_sites(e3_body *body, e3_task *task) {
    int count = (int)body->shape.point_count, blocks = e3_block_count(count, E3_LONG_BLOCK);
    marking job = {body, E3_NEW(&task->scratch, extent, blocks)};
    if (!job.blocks)
        return e3_out_of_memory(task->error);
    e3_parallel(mark_usable, &job, count, E3_LONG_BLOCK, task->threads);
    extent box = nothing;
    for (const extent *b = job.blocks; b < job.blocks + blocks; b++)
        box = (extent){vec3_least(box.low, b->low), vec3_greatest(box.high, b->high),
                       box.count + b->count};
    bool mesh = body->kind == E3_BODY_MESH, all = box.count == count;
    if (mesh && all)
        e3_parallel(keep_triangles, body, body->triangle_count = (int)body->shape.triangle_count,
                    E3_LONG_BLOCK, task->threads);
    else if (mesh)
        choose_triangles(body);
    for (int i = 0; mesh && i < count; i++)
        all &= body->site_of[i] == USED;
    if (!all)
        box = number_sites(body, mesh ? USED : USABLE);
    if (!(body->count = box.count))
        return e3_fail(task->error, E3SYM_ERROR_SHAPE, "no %s of the shape is finite and unmasked",
                       mesh ? "triangle" : "point");
    vec3 sides = vec3_sub(box.high, box.low);
    body->center = vec3_step(box.low, 0.5, sides);
    body->size = hypot(hypot(sides.x, sides.y), sides.z);
    if (body->size == 0)
        return e3_fail(task->error, E3SYM_ERROR_SHAPE, "all the shape's points are equal");
    if (!isnormal(body->size))
        return e3_fail(task->error, E3SYM_ERROR_LIMIT, "the shape is too large or too small");
    e3_parallel(place_sites, body, body->count, E3_LONG_BLOCK, task->threads);
    return E3SYM_OK;
}

e3sym_status e3_body_create(e3_body *body, const e3sym_shape *shape, const e3sym_result *result,
                            e3_task *task) {
    *body = (e3_body){0};
    E3_TRY(e3_shape_read(shape, &body->shape, task->error));
    if (body->shape.dimensions > 3)
        return e3_fail(task->error, E3SYM_ERROR_LIMIT,
                       "this operation needs 2 or 3 dimensions, and the shape has %d",
                       body->shape.dimensions);
    E3_TRY(choose_kind(body, result, task));
    size_t points = body->shape.point_count, triangles = body->shape.triangle_count;
    body->points = E3_NEW(&task->scratch, vec3f, points);
    body->sources = E3_NEW(&task->scratch, uint32_t, points);
    body->site_of = E3_NEW(&task->scratch, int32_t, points);
    body->renumbered = e3_arena_alloc(&task->scratch, triangles, sizeof *body->triangles);
    body->triangle_sources = E3_NEW(&task->scratch, uint32_t, triangles);
    if (!body->points || !body->sources || !body->site_of || !body->renumbered ||
        !body->triangle_sources)
        return e3_out_of_memory(task->error);
    body->triangles =
        body->kind == E3_BODY_MESH ? (uint32_t(*)[3])body->shape.triangles : body->renumbered;
    return choose_sites(body, task);
}

/* Points in one cell of a grid that is finer than floats are equal. The grid is offset so that no
 * round number lies between two cells. */
typedef struct {
    int32_t x, y, z, label;
} cell;

static cell cell_of(const e3_body *body, int site) {
    vec3 p = vec3_step((vec3){0x1p26 + 0.37, 0x1p26 + 0.37, 0x1p26 + 0.37}, 0x1p26,
                       e3_body_exact(body, (size_t)site));
    return (cell){(int32_t)p.x, (int32_t)p.y, (int32_t)p.z,
                  body->shape.labels ? body->shape.labels[body->sources[site]] : 0};
}

typedef struct {
    const e3_body *body;
    cell wanted;
} cell_search;

static bool is_in_cell(const void *context, uint32_t site) {
    const cell_search *search = context;
    cell own = cell_of(search->body, (int)site);
    return !memcmp(&own, &search->wanted, sizeof own);
}

static uint64_t hash_of(cell of) {
    return e3_hash(e3_hash((uint64_t)of.x << 32 | (uint32_t)of.y) + (uint32_t)of.z);
}

e3sym_status e3_body_weld(e3_body *body, e3_task *task) {
    if (body->welded)
        return E3SYM_OK;
    e3_arena mark = task->scratch;
    e3_table table;
    int32_t *numbers = E3_NEW(&task->scratch, int32_t, body->count);
    if (!numbers || !e3_table_new(&table, (size_t)body->count, &task->scratch))
        return e3_out_of_memory(task->error);
    int kept = 0;
    for (int i = 0; i < body->count; i++) {
        cell_search search = {body, cell_of(body, i)};
        numbers[i] = (int32_t)e3_table_intern(&table, hash_of(search.wanted), is_in_cell, &search,
                                              (uint32_t)kept);
        if (numbers[i] == kept) {
            body->points[kept] = body->points[i];
            body->sources[kept++] = body->sources[i];
        }
    }
    body->welded = true;
    if (kept < body->count) {
        for (size_t i = 0; i < body->shape.point_count; i++)
            body->site_of[i] = body->site_of[i] == UNUSED ? UNUSED : numbers[body->site_of[i]];
        renumber_corners(body);
    }
    body->count = kept;
    e3_arena_rewind(&task->scratch, mark);
    return E3SYM_OK;
}

void *e3_gather(const void *from, size_t size, const uint32_t *sources, size_t count,
                e3_arena *arena, bool *failed) {
    char *to = from ? e3_arena_alloc(arena, count, size) : NULL;
    *failed |= from && !to;
    for (size_t i = 0; to && i < count; i++)
        memcpy(to + i * size, (const char *)from + sources[i] * size, size);
    return to;
}

bool e3_gather_attributes(const e3sym_shape *from, const uint32_t *sources, e3sym_shape *to,
                          e3_arena *arena) {
    bool failed = false;
    to->labels =
        e3_gather(from->labels, sizeof *to->labels, sources, to->point_count, arena, &failed);
    to->weights =
        e3_gather(from->weights, sizeof *to->weights, sources, to->point_count, arena, &failed);
    to->colors = e3_gather(from->colors, 3, sources, to->point_count, arena, &failed);
    return !failed;
}
