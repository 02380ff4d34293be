#include "base/motion.h"
#include "ops/chosen.h"
#include "ops/orbits.h"
#include "ops/skin.h"
#include "ops/tile.h"

enum {
    MOST_COPIES = 23
};

/* A copy that lands farther than this from the surface has met a hole, and has no say. */
static const float FARTHEST_CONTACT = 0.05F;

typedef struct {
    e3_skin skin;
    int copy_count;
    e3_isometry copies[MOST_COPIES];
    const e3_sector *sector; /* if not NULL, only the sites near it are wanted */
    double margin;
    vec3 *places;
} averaging;

/* Past the rim of a hole the nearest point lies to the side, and across a thin wall it faces the
 * other way. Neither is the same piece of surface. */
static bool is_counterpart(const averaging *job, const e3_isometry *copy, int site,
                           const e3_contact *contact) {
    if (!contact->found)
        return false;
    vec3 normal = mat3_apply(copy->linear, vec3_widen(job->skin.normals[site]));
    if (job->skin.mesh && job->skin.winding * vec3_dot(normal, contact->normal) < 0)
        return false;
    vec3 offset = contact->offset;
    return 10 * e3_square(vec3_dot(offset, normal)) >=
               vec3_dot(offset, offset) * vec3_dot(normal, normal) ||
           vec3_length(offset) < E3_ON_WALL;
}

static bool is_wanted(const averaging *job, int first, int count) {
    for (int i = 0; job->sector && i < count; i++)
        if (e3_sector_depth(job->sector, job->places[e3_skin_site(&job->skin, first + i)]) >
            -job->margin)
            return true;
    return !job->sector;
}

static void average_block(const void *context, int first, int count) {
    const averaging *job = context;
    if (!is_wanted(job, first, count))
        return;
    vec3 sums[E3_BLOCK_SIZE] = {0};
    int counts[E3_BLOCK_SIZE] = {0};
    e3_contact contacts[E3_BLOCK_SIZE];
    for (const e3_isometry *copy = job->copies; copy < job->copies + job->copy_count; copy++) {
        e3_skin_contacts(&job->skin, copy, first, count, FARTHEST_CONTACT, contacts);
        for (int i = 0; i < count; i++)
            if (is_counterpart(job, copy, e3_skin_site(&job->skin, first + i), &contacts[i])) {
                sums[i] =
                    vec3_add(sums[i], mat3_apply_transposed(copy->linear, contacts[i].offset));
                counts[i]++;
            }
    }
    for (int i = 0; i < count; i++) {
        vec3 *place = &job->places[e3_skin_site(&job->skin, first + i)];
        *place = vec3_step(*place, -1.0 / (counts[i] + 1), sums[i]);
    }
}

static double longest_edge(const e3_body *body) {
    double longest = 0;
    for (int i = 0; i < body->triangle_count; i++)
        for (int k = 0; k < 3; k++) {
            vec3 edge = vec3_sub(e3_body_corner(body, i, k), e3_body_corner(body, i, (k + 1) % 3));
            longest = e3_max(longest, vec3_dot(edge, edge));
        }
    return sqrt(longest);
}

/* Moves each site to the mean of the surface and its copies. */
static e3sym_status average_surfaces(const e3_chosen *chosen, const e3_sector *sector, vec3 *places,
                                     e3_task *task) {
    e3_arena mark = task->scratch;
    averaging job = {.sector = sector,
                     .margin = FARTHEST_CONTACT + (sector ? longest_edge(&chosen->body) : 0),
                     .places = places};
    job.copy_count = e3_chosen_copies(chosen, MOST_COPIES, job.copies);
    E3_TRY(e3_task_progress(task, "index", 0.3));
    E3_TRY(e3_skin_create(&job.skin, &chosen->body, task));
    E3_TRY(e3_for_blocks(average_block, &job, chosen->body.count, (e3_stage){"average", 0.5, 0.8},
                         task));
    e3_arena_rewind(&task->scratch, mark);
    return E3SYM_OK;
}

static double largest_move(const e3_body *body, const vec3 *places) {
    double largest = 0;
    for (int i = 0; i < body->count; i++)
        largest = e3_max(largest, vec3_distance(places[i], e3_body_exact(body, (size_t)i)));
    return largest * body->size;
}

static e3sym_status repair_by_tiling(const e3_body *body, const vec3 *places,
                                     const e3_sector *sector, e3sym_repair **repair,
                                     e3_task *task) {
    e3_draft whole = {0};
    e3sym_status status = e3_tile(body, places, sector, &whole, task);
    if (status == E3SYM_OK)
        status = e3_repair_of_draft(body, &whole, repair, task);
    e3_draft_free(&whole);
    return status;
}

static e3sym_status blend_body(const e3_chosen *chosen, e3sym_blend blend, const vec3 *side,
                               vec3 *places, e3sym_repair **repair, e3_task *task) {
    const e3_body *body = &chosen->body;
    bool keep = blend == E3SYM_BLEND_KEEP_SIDE, paired;
    e3_group finite = e3_finite_part(&chosen->group);
    e3_sector sector;
    E3_TRY(e3_sector_create(&sector, body, &finite, side, task));
    E3_TRY(e3_settle_orbits(body, &finite, keep ? &sector.side : NULL, places, &paired, task));
    if (paired)
        return e3_repair_of_shape(body, places, &(e3_draft){0}, repair, task);
    if (body->kind == E3_BODY_DISCRETE)
        return e3_fail(task->error, E3SYM_ERROR_NO_SYMMETRY,
                       "the points do not pair up under this symmetry; if some are missing, "
                       "complete the set first");
    /* No mesh is exactly round, so the mean of a round one keeps its vertices. */
    bool tiled = keep || (blend == E3SYM_BLEND_AVERAGE && e3_group_size(&chosen->group));
    for (int i = 0; i < body->count; i++)
        places[i] = e3_body_exact(body, (size_t)i);
    if (!keep)
        E3_TRY(average_surfaces(chosen, tiled ? &sector : NULL, places, task));
    return tiled ? repair_by_tiling(body, places, &sector, repair, task)
                 : e3_repair_of_shape(body, places, &(e3_draft){0}, repair, task);
}

static e3sym_status symmetrize(const e3sym_shape *shape, const e3sym_symmetry *symmetry,
                               e3sym_blend blend, const double *side, e3sym_repair **repair,
                               e3_task *task) {
    E3_REQUIRE(task, repair, "the place for the repair");
    if ((unsigned)blend > E3SYM_BLEND_MOVE_ONLY)
        return e3_fail(task->error, E3SYM_ERROR_ARGUMENT, "the way to blend is unknown");
    e3_chosen chosen;
    E3_TRY(e3_choose(&chosen, shape, symmetry, false, task));
    E3_TRY(e3_require_closed(&chosen, task));
    vec3 toward = side ? vec3_load(side, chosen.body.shape.dimensions) : (vec3){1, 0, 0};
    if (!isnormal(vec3_dot(toward, toward)))
        return e3_fail(task->error, E3SYM_ERROR_ARGUMENT,
                       "the side to keep is zero, or not finite");
    E3_TRY(e3_task_progress(task, "index", 0));
    if (chosen.body.kind != E3_BODY_SCAN)
        E3_TRY(e3_body_weld(&chosen.body, task));
    vec3 *places = E3_NEW(&task->scratch, vec3, chosen.body.count);
    if (!places)
        return e3_out_of_memory(task->error);
    E3_TRY(blend_body(&chosen, blend, side ? &toward : NULL, places, repair, task));
    (*repair)->largest_move = largest_move(&chosen.body, places);
    return E3SYM_OK;
}

e3sym_status e3sym_symmetrize(const e3sym_shape *shape, const e3sym_symmetry *symmetry,
                              e3sym_blend blend, const double *side, const e3sym_options *options,
                              e3sym_repair **repair, e3sym_error *error) {
    if (repair)
        *repair = NULL;
    E3_RUN_TASK(options, error, symmetrize(shape, symmetry, blend, side, repair, &task));
}
