#include "shape/body.h"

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

/* Keeps the triangles whose corners are all usable, and marks those corners as used. */
static void choose_triangles(e3_body *body) {
    int32_t *marks = body->site_of;
    for (size_t i = 0; i < body->shape.triangle_count; i++) {
        const uint32_t *corners = body->shape.triangles + 3 * i;
        if (marks[corners[0]] == UNUSED || marks[corners[1]] == UNUSED ||
            marks[corners[2]] == UNUSED)
            continue;
        marks[corners[0]] = marks[corners[1]] = marks[corners[2]] = USED;
        memcpy(body->triangles[body->triangle_count], corners, sizeof *body->triangles);
        body->triangle_sources[body->triangle_count++] = (uint32_t)i;
    }
}

static void renumber_corners(e3_body *body, const int32_t *numbers) {
    for (int i = 0; i < body->triangle_count; i++)
        for (int corner = 0; corner < 3; corner++)
            body->triangles[i][corner] = (uint32_t)numbers[body->triangles[i][corner]];
}

static void choose_sites(e3_body *body) {
    const e3sym_shape *shape = &body->shape;
    bool mesh = body->kind == E3_BODY_MESH;
    for (size_t i = 0; i < shape->point_count; i++)
        body->site_of[i] = !e3_shape_uses(shape, i) ? UNUSED : mesh ? USABLE : USED;
    if (mesh)
        choose_triangles(body);
    for (size_t i = 0; i < shape->point_count; i++) {
        body->site_of[i] = body->site_of[i] == USED ? body->count : UNUSED;
        if (body->site_of[i] != UNUSED)
            body->sources[body->count++] = (uint32_t)i;
    }
    if ((size_t)body->count < shape->point_count)
        renumber_corners(body, body->site_of);
}

static e3sym_status set_frame(e3_body *body, e3_task *task) {
    if (!body->count)
        return e3_fail(task->error, E3SYM_ERROR_SHAPE, "no %s of the shape is finite and unmasked",
                       body->kind == E3_BODY_MESH ? "triangle" : "point");
    vec3 low = e3_shape_point(&body->shape, body->sources[0]), high = low;
    for (int i = 1; i < body->count; i++) {
        vec3 p = e3_shape_point(&body->shape, body->sources[i]);
        low = (vec3){e3_min(low.x, p.x), e3_min(low.y, p.y), e3_min(low.z, p.z)};
        high = (vec3){e3_max(high.x, p.x), e3_max(high.y, p.y), e3_max(high.z, p.z)};
    }
    vec3 extent = vec3_sub(high, low);
    body->center = vec3_step(low, 0.5, extent);
    body->size = hypot(hypot(extent.x, extent.y), extent.z);
    if (body->size == 0)
        return e3_fail(task->error, E3SYM_ERROR_SHAPE, "all the shape's points are equal");
    if (!isnormal(body->size))
        return e3_fail(task->error, E3SYM_ERROR_LIMIT, "the shape is too large or too small");
    for (int i = 0; i < body->count; i++)
        body->points[i] = vec3_narrow(e3_body_exact(body, (size_t)i));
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
    body->triangles = e3_arena_alloc(&task->scratch, triangles, sizeof *body->triangles);
    body->triangle_sources = E3_NEW(&task->scratch, uint32_t, triangles);
    if (!body->points || !body->sources || !body->site_of || !body->triangles ||
        !body->triangle_sources)
        return e3_out_of_memory(task->error);
    choose_sites(body);
    return set_frame(body, task);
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
        renumber_corners(body, numbers);
        for (size_t i = 0; i < body->shape.point_count; i++)
            body->site_of[i] = body->site_of[i] == UNUSED ? UNUSED : numbers[body->site_of[i]];
    }
    body->count = kept;
    e3_arena_rewind(&task->scratch, mark);
    return E3SYM_OK;
}
