#include "ops/builder.h"

#include "base/matrix.h"
#include "base/parallel.h"
#include "base/random.h"
#include "base/table.h"

enum {
    NONE = -1
};

bool e3_builder_reserve(e3_builder *builder, size_t vertices, size_t triangles) {
    e3_arena *arena = &builder->task->scratch;
    if (builder->vertices.count + vertices > E3SYM_MAX_POINTS ||
        builder->triangles.count + triangles > E3SYM_MAX_TRIANGLES)
        builder->failure = E3SYM_ERROR_LIMIT;
    if (!builder->failure && !(E3_RESERVE(&builder->vertices, vertices, arena) &&
                               E3_RESERVE(&builder->triangles, triangles, arena) &&
                               E3_RESERVE(&builder->origins, triangles, arena)))
        builder->failure = E3SYM_ERROR_MEMORY;
    return !builder->failure;
}

uint32_t e3_add_vertex(e3_builder *builder, e3_vertex vertex) {
    if (!e3_builder_reserve(builder, 1, 0))
        return 0;
    builder->vertices.items[builder->vertices.count] = vertex;
    return (uint32_t)builder->vertices.count++;
}

void e3_add_triangle(e3_builder *builder, e3_corners corners, e3_origin origin, bool reversed) {
    const uint32_t *c = corners.of;
    if (c[0] == c[1] || c[1] == c[2] || c[2] == c[0] || !e3_builder_reserve(builder, 0, 1))
        return;
    builder->triangles.items[builder->triangles.count++] =
        (e3_corners){{c[0], c[1 + reversed], c[2 - reversed]}};
    e3_origin *added = &builder->origins.items[builder->origins.count++];
    *added = origin;
    for (int k = 1; reversed && k < 3; k++)
        memcpy(added->weights[k], origin.weights[3 - k], sizeof origin.weights[k]);
}

e3sym_status e3_builder_check(const e3_builder *builder) {
    if (builder->failure == E3SYM_ERROR_LIMIT)
        return e3_fail(builder->task->error, E3SYM_ERROR_LIMIT,
                       "the new shape would be past the limit of %d points and %d triangles",
                       E3SYM_MAX_POINTS, E3SYM_MAX_TRIANGLES);
    return builder->failure ? e3_out_of_memory(builder->task->error) : E3SYM_OK;
}

e3sym_status e3_builder_of_body(e3_builder *builder, const e3_body *body, const vec3f *moves,
                                e3_task *task) {
    *builder = (e3_builder){.task = task};
    size_t count = (size_t)body->count, triangles = (size_t)body->triangle_count;
    /* Room that is not used costs no memory, and saves a copy when a cut or a patch is added. */
    if (!e3_builder_reserve(builder, count + count / 4, triangles + triangles / 4))
        return e3_builder_check(builder);
    for (size_t i = 0; i < count; i++)
        builder->vertices.items[i] = e3_vertex_of_site(body, moves, i);
    for (size_t i = 0; i < triangles; i++) {
        memcpy(builder->triangles.items[i].of, body->triangles[i], sizeof *body->triangles);
        builder->origins.items[i] = e3_whole_triangle(body->triangle_sources[i]);
    }
    builder->vertices.count = count;
    builder->triangles.count = builder->origins.count = triangles;
    return E3SYM_OK;
}

e3sym_status e3_body_of_builder(e3_body *body, const e3_builder *builder, const e3_body *like) {
    E3_TRY(e3_builder_check(builder));
    *body = (e3_body){.shape = like->shape,
                      .kind = like->kind,
                      .center = like->center,
                      .size = like->size,
                      .welded = true,
                      .count = (int)builder->vertices.count,
                      .points = E3_NEW(&builder->task->scratch, vec3f, builder->vertices.count),
                      .triangle_count = (int)builder->triangles.count,
                      .triangles = (uint32_t(*)[3])builder->triangles.items};
    if (!body->points)
        return e3_out_of_memory(builder->task->error);
    for (int i = 0; i < body->count; i++)
        body->points[i] = vec3_narrow(builder->vertices.items[i].point);
    return E3SYM_OK;
}

e3sym_status e3_builder_compact(e3_builder *builder) {
    e3_arena *arena = &builder->task->scratch, mark = *arena;
    uint32_t *numbers = E3_ZEROED(arena, uint32_t, builder->vertices.count), kept = 0;
    if (!numbers)
        return e3_out_of_memory(builder->task->error);
    for (size_t i = 0; i < builder->triangles.count; i++)
        for (int k = 0; k < 3; k++)
            numbers[builder->triangles.items[i].of[k]] = 1;
    for (size_t i = 0; i < builder->vertices.count; i++)
        if (numbers[i]) {
            builder->vertices.items[kept] = builder->vertices.items[i];
            numbers[i] = kept++;
        }
    for (size_t i = 0; i < builder->triangles.count; i++)
        for (uint32_t *c = builder->triangles.items[i].of, k = 0; k < 3; k++)
            c[k] = numbers[c[k]];
    builder->vertices.count = kept;
    e3_arena_rewind(arena, mark);
    return E3SYM_OK;
}

/* ---- Splitting edges ---- */

typedef struct {
    e3_builder *builder;
    e3_split_fn *where;
    const void *context;
    uint32_t old_count;
    e3_table table;
    uint64_t *keys, wanted; /* the edge of each new vertex */
} splitter;

static bool is_wanted_edge(const void *context, uint32_t number) {
    const splitter *job = context;
    return job->keys[number] == job->wanted;
}

/* The share of the way from a to b, or 0 if the edge stays whole. */
static double split_share(const splitter *job, uint32_t a, uint32_t b) {
    if (a >= job->old_count || b >= job->old_count)
        return 0;
    double share = job->where(job->context, job->builder, a < b ? a : b, a < b ? b : a);
    return !(share > 0 && share < 1) ? 0 : a < b ? share : 1 - share;
}

static uint32_t vertex_on_edge(splitter *job, uint32_t a, uint32_t b, double share) {
    e3_builder *builder = job->builder;
    uint32_t next = (uint32_t)builder->vertices.count - job->old_count;
    job->keys[next] = job->wanted = e3_edge_key(a, b);
    uint32_t found = e3_table_intern(&job->table, e3_hash(job->wanted), is_wanted_edge, job, next);
    if (found == next) {
        e3_vertex vertex = builder->vertices.items[share < 0.5 ? a : b];
        vec3 from = e3_builder_point(builder, a);
        vertex.point = vec3_step(from, share, vec3_sub(e3_builder_point(builder, b), from));
        e3_add_vertex(builder, vertex);
    }
    return job->old_count + found;
}

/* Splits the longest edge that needs it, and appends one half. False if none does. */
static bool split_triangle(splitter *job, size_t triangle) {
    e3_builder *builder = job->builder;
    e3_corners corners = builder->triangles.items[triangle];
    double share = 0, longest = 0;
    int from = NONE;
    for (int k = 0; k < 3; k++) {
        uint32_t a = corners.of[k], b = corners.of[(k + 1) % 3];
        double here = split_share(job, a, b);
        double length =
            here > 0 ? vec3_distance(e3_builder_point(builder, a), e3_builder_point(builder, b))
                     : 0;
        if (length > longest) {
            longest = length;
            share = here;
            from = k;
        }
    }
    if (from == NONE)
        return false;
    int to = (from + 1) % 3;
    e3_origin origin = builder->origins.items[triangle], *kept = &builder->origins.items[triangle];
    for (int k = 0; k < 3; k++)
        origin.weights[from][k] = kept->weights[to][k] =
            (float)((1 - share) * origin.weights[from][k] + share * origin.weights[to][k]);
    corners.of[from] = builder->triangles.items[triangle].of[to] =
        vertex_on_edge(job, corners.of[from], corners.of[to], share);
    e3_add_triangle(builder, corners, origin, false);
    return true;
}

e3sym_status e3_builder_split(e3_builder *builder, e3_split_fn *where, const void *context) {
    e3_task *task = builder->task;
    splitter job = {builder, where, context, .old_count = (uint32_t)builder->vertices.count};
    E3_ARRAY(uint32_t) touched = {0};
    size_t most = 0, count = builder->triangles.count;
    for (size_t i = 0; i < count; i++) {
        size_t before = most;
        for (uint32_t *c = builder->triangles.items[i].of, k = 0; k < 3; k++)
            most += split_share(&job, c[k], c[(k + 1) % 3]) > 0;
        if (most > before && !E3_PUSH(&touched, &task->scratch, (uint32_t)i))
            return e3_out_of_memory(task->error);
    }
    if (!e3_builder_reserve(builder, most, most))
        return e3_builder_check(builder);
    job.keys = E3_NEW(&task->scratch, uint64_t, most + 1);
    if (!job.keys || !e3_table_new(&job.table, most, &task->scratch))
        return e3_out_of_memory(task->error);
    for (size_t i = 0; i < touched.count; i++)
        while (split_triangle(&job, touched.items[i]))
            ;
    for (size_t i = count; i < builder->triangles.count; i++)
        while (split_triangle(&job, i))
            ;
    return e3_builder_check(builder);
}

/* ---- The repair ---- */

typedef struct {
    e3sym_repair public;
    e3_arena arena; /* holds this struct too */
} storage;

void e3sym_repair_free(e3sym_repair *repair) {
    if (repair) {
        e3_arena arena = ((storage *)repair)->arena;
        e3_arena_free(&arena);
    }
}

typedef struct {
    const e3_outcome *outcome;
    e3_builder built;
    size_t first_vertex, kept_points; /* the new points are the vertices from the first on */
    size_t repeats;                   /* of those before it, where no input is kept */
    double *points;
    uint32_t *sources, *corners, *triangle_sources;
    uint16_t *copies;
    float *weights;
    size_t point_count, triangle_count;
} assembly;

static void keep_points(const void *context, int first, int count) {
    const assembly *job = context;
    const e3_body *body = job->outcome->body;
    size_t dimensions = (size_t)body->shape.dimensions;
    for (size_t i = (size_t)first; i < (size_t)first + (size_t)count; i++) {
        bool moved = job->outcome->places && body->site_of[i] >= 0;
        vec3_store(moved ? e3_body_outward(body, job->outcome->places[body->site_of[i]])
                         : e3_shape_point(&body->shape, i),
                   (int)dimensions, job->points + dimensions * i);
        job->sources[i] = (uint32_t)i;
    }
}

static void repeat_points(const void *context, int first, int count) {
    const assembly *job = context;
    const e3_body *body = job->outcome->body;
    for (size_t copy = 0; copy < job->repeats; copy++) {
        e3_isometry move = e3_group_element(job->outcome->group, (int)copy);
        size_t place = copy * job->built.repeated + (size_t)first;
        for (const e3_vertex *own = job->built.vertices.items + first, *end = own + count;
             own < end; own++, place++) {
            vec3_store(e3_body_outward(body, e3_move(&move, own->point)), body->shape.dimensions,
                       job->points + (size_t)body->shape.dimensions * place);
            job->sources[place] = own->source;
            job->copies[place] = (uint16_t)copy;
        }
    }
}

/* Returns how many took the place of one of the input's. */
static size_t add_points(assembly *job) {
    const e3_outcome *outcome = job->outcome;
    size_t dimensions = (size_t)outcome->body->shape.dimensions, filled = 0;
    for (size_t i = job->first_vertex; i < job->built.vertices.count; i++) {
        const e3_vertex *vertex = &job->built.vertices.items[i];
        int32_t row = outcome->rows ? outcome->rows[i - job->first_vertex] : NONE;
        size_t place = row == NONE ? job->point_count++ : (size_t)row;
        vec3_store(e3_body_outward(outcome->body, vertex->point), (int)dimensions,
                   job->points + dimensions * place);
        filled += row != NONE;
        if (row == NONE) {
            job->sources[place] = vertex->source;
            job->copies[place] = vertex->copy;
        }
    }
    return filled;
}

static void put_triangle(assembly *job, const uint32_t *corners, const e3_origin *origin) {
    memcpy(job->corners + 3 * job->triangle_count, corners, 3 * sizeof *corners);
    if (job->weights)
        memcpy(job->weights + 9 * job->triangle_count, origin->weights, sizeof origin->weights);
    job->triangle_sources[job->triangle_count++] = origin->source;
}

/* Returns how many of the input's were left out. */
static size_t put_triangles(assembly *job) {
    const e3_outcome *outcome = job->outcome;
    const e3_body *body = outcome->body;
    size_t given = outcome->keeps_input ? body->shape.triangle_count : 0;
    for (size_t i = 0, own = 0; i < given; i++) {
        bool takes_part = own < (size_t)body->triangle_count && body->triangle_sources[own] == i;
        e3_origin origin = e3_whole_triangle((uint32_t)i);
        if (!(takes_part && outcome->removed && outcome->removed[own]))
            put_triangle(job, body->shape.triangles + 3 * i, &origin);
        own += takes_part;
    }
    size_t removed = given - job->triangle_count;
    for (size_t i = outcome->first_triangle; i < job->built.triangles.count; i++) {
        e3_corners corners = job->built.triangles.items[i];
        for (uint32_t *c = corners.of; c < corners.of + 3; c++)
            *c = *c < job->first_vertex ? body->sources[*c]
                                        : (uint32_t)(*c - job->first_vertex + job->kept_points);
        put_triangle(job, corners.of, &job->built.origins.items[i]);
    }
    return removed;
}

static bool describe_group(const e3_outcome *outcome, e3sym_repair *repair, e3_arena *arena) {
    const e3_body *body = outcome->body;
    int dimensions = body->shape.dimensions, numbers = (dimensions + 1) * (dimensions + 1);
    int count = outcome->step ? 2 : e3_group_parts(outcome->group);
    double *matrices = E3_NEW(arena, double, count *numbers);
    for (int i = 0; matrices && i < count; i++) {
        e3_isometry move =
            i && outcome->step ? *outcome->step : e3_group_element(outcome->group, i);
        move.shift =
            vec3_sub(e3_body_outward(body, move.shift), mat3_apply(move.linear, body->center));
        e3_matrix_store(&move, dimensions, matrices + i * numbers);
    }
    repair->matrices = matrices;
    repair->matrix_count = (size_t)count;
    e3_group_name(outcome->group, dimensions, repair->group);
    vec3_store(vec3_unit(outcome->side), 3, repair->side);
    return matrices;
}

static bool assemble(assembly *job, e3sym_repair *repair, e3_arena *arena, int threads) {
    const e3_outcome *outcome = job->outcome;
    const e3sym_shape *input = &outcome->body->shape;
    size_t repeated = job->repeats * job->built.repeated;
    size_t new_points = repeated + job->built.vertices.count - job->first_vertex;
    size_t new_triangles = job->built.triangles.count - outcome->first_triangle;
    size_t points = job->kept_points + new_points;
    size_t triangles = (outcome->keeps_input ? input->triangle_count : 0) + new_triangles;
    job->points = E3_NEW(arena, double, points *(size_t)input->dimensions);
    job->sources = E3_NEW(arena, uint32_t, points);
    job->copies = E3_ZEROED(arena, uint16_t, new_points ? points : 0);
    job->corners = E3_NEW(arena, uint32_t, 3 * triangles);
    job->triangle_sources = E3_NEW(arena, uint32_t, triangles);
    job->weights = new_triangles ? E3_NEW(arena, float, 9 * triangles) : NULL;
    if (!job->points || !job->sources || !job->copies || !job->corners || !job->triangle_sources ||
        (new_triangles && !job->weights))
        return false;
    e3_parallel(keep_points, job, (int)job->kept_points, E3_LONG_BLOCK, threads);
    e3_parallel(repeat_points, job, (int)job->built.repeated, E3_LONG_BLOCK, threads);
    job->point_count = job->kept_points + repeated;
    size_t filled = add_points(job), removed = put_triangles(job);
    *repair = (e3sym_repair){
        .shape = {.size = sizeof repair->shape,
                  .dimensions = input->dimensions,
                  .points = job->points,
                  .point_count = job->point_count,
                  .triangles = job->triangle_count ? job->corners : NULL,
                  .triangle_count = job->triangle_count},
        .sources = job->sources,
        .triangle_sources = job->triangle_count ? job->triangle_sources : NULL,
        .only_moved = outcome->keeps_input && new_points == filled && !new_triangles && !removed,
        .added_points = outcome->keeps_input ? new_points - filled : 0,
        .added_triangles = outcome->keeps_input ? new_triangles : outcome->added_triangles,
        .largest_move = outcome->largest_move * outcome->body->size,
        .corner_weights = job->weights,
        .copies = new_points > filled ? job->copies : NULL,
        .removed_triangles = removed,
        .filled_points = filled,
        .open_edges = outcome->open_edges};
    return e3_gather_attributes(input, job->sources, &repair->shape, arena) &&
           describe_group(outcome, repair, arena);
}

e3sym_status e3_repair_create(const e3_outcome *outcome, e3sym_repair **repair, e3_task *task) {
    assembly job = {.outcome = outcome,
                    .kept_points = outcome->keeps_input ? outcome->body->shape.point_count : 0};
    if (outcome->built) {
        E3_TRY(e3_builder_check(outcome->built));
        job.built = *outcome->built;
        job.first_vertex = outcome->keeps_input && job.built.triangles.count
                               ? (size_t)outcome->body->count
                               : job.built.repeated;
        job.repeats = (size_t)e3_group_size(outcome->group);
    }
    e3_arena arena = {0};
    storage *made = E3_NEW(&arena, storage, 1);
    if (!made || !assemble(&job, &made->public, &arena, task->threads)) {
        e3_arena_free(&arena);
        return e3_out_of_memory(task->error);
    }
    made->arena = arena;
    *repair = &made->public;
    return E3SYM_OK;
}
