/* The storage of an e3sym_repair. */
#include "base/motion.h"
#include "ops/draft.h"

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

/* The attribute of each point's source, or NULL if there is no such attribute. */
static const void *gather(const void *values, size_t size, const e3sym_repair *repair,
                          e3_arena *arena, bool *failed) {
    char *gathered = values ? e3_arena_alloc(arena, repair->shape.point_count, size) : NULL;
    *failed |= values && !gathered;
    for (size_t i = 0; gathered && i < repair->shape.point_count; i++)
        memcpy(gathered + i * size, (const char *)values + repair->sources[i] * size, size);
    return gathered;
}

static void fill_points(const e3_body *body, size_t kept, const vec3 *moved, const e3_draft *draft,
                        double *points, uint32_t *sources) {
    int dimensions = body->shape.dimensions;
    for (size_t i = 0; i < kept + draft->point_count; i++, points += dimensions) {
        vec3 point = i >= kept ? e3_body_outward(body, draft->points[i - kept].point)
                     : moved && body->site_of[i] >= 0
                         ? e3_body_outward(body, moved[body->site_of[i]])
                         : e3_shape_point(&body->shape, i);
        vec3_store(point, dimensions, points);
        sources[i] = i >= kept ? draft->points[i - kept].source : (uint32_t)i;
    }
}

static void fill_triangles(const e3sym_shape *shape, size_t kept, const e3_draft *draft,
                           uint32_t *corners, uint32_t *sources) {
    for (size_t i = 0; i < kept + draft->triangle_count; i++) {
        memcpy(corners + 3 * i,
               i < kept ? shape->triangles + 3 * i : draft->triangles[i - kept].corners,
               3 * sizeof *corners);
        sources[i] = i < kept ? (uint32_t)i : draft->triangles[i - kept].source;
    }
}

static e3sym_status create(const e3_body *body, bool with_shape, const vec3 *moved,
                           const e3_draft *draft, e3sym_repair **repair, e3_task *task) {
    E3_TRY(e3_draft_check(draft, task->error));
    const e3sym_shape *input = &body->shape;
    size_t kept_points = with_shape ? input->point_count : 0;
    size_t kept_triangles = with_shape ? input->triangle_count : 0;
    e3sym_shape shape = {.size = sizeof shape,
                         .dimensions = input->dimensions,
                         .point_count = kept_points + draft->point_count,
                         .triangle_count = kept_triangles + draft->triangle_count};
    e3_arena arena = {0};
    storage *made = E3_ZEROED(&arena, storage, 1);
    double *points = E3_NEW(&arena, double, shape.point_count *(size_t)shape.dimensions);
    uint32_t *sources = E3_NEW(&arena, uint32_t, shape.point_count);
    uint32_t *corners = E3_NEW(&arena, uint32_t, 3 * shape.triangle_count);
    uint32_t *triangle_sources = E3_NEW(&arena, uint32_t, shape.triangle_count);
    bool failed = !made || !points || !sources || !corners || !triangle_sources;
    if (!failed) {
        fill_points(body, kept_points, moved, draft, points, sources);
        fill_triangles(input, kept_triangles, draft, corners, triangle_sources);
        shape.points = points;
        shape.triangles = shape.triangle_count ? corners : NULL;
        e3sym_repair *out = &made->public;
        *out = (e3sym_repair){.shape = shape,
                              .sources = sources,
                              .triangle_sources = shape.triangle_count ? triangle_sources : NULL,
                              .only_moved =
                                  with_shape && !draft->point_count && !draft->triangle_count,
                              .added_points = with_shape ? draft->point_count : 0,
                              .added_triangles = with_shape ? draft->triangle_count : 0};
        out->shape.labels = gather(input->labels, sizeof(int32_t), out, &arena, &failed);
        out->shape.weights = gather(input->weights, sizeof(float), out, &arena, &failed);
        out->shape.colors = gather(input->colors, 3, out, &arena, &failed);
    }
    if (failed) {
        e3_arena_free(&arena);
        return e3_out_of_memory(task->error);
    }
    made->arena = arena;
    *repair = &made->public;
    return E3SYM_OK;
}

e3sym_status e3_repair_of_draft(const e3_body *body, const e3_draft *draft, e3sym_repair **repair,
                                e3_task *task) {
    return create(body, false, NULL, draft, repair, task);
}

e3sym_status e3_repair_of_shape(const e3_body *body, const vec3 *moved, const e3_draft *added,
                                e3sym_repair **repair, e3_task *task) {
    return create(body, true, moved, added, repair, task);
}
