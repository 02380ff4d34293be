/* One element at a time, the scraps whose images land far from all the data mark the holes. Those
 * nearby that land beside the data, and not over it, then close each hole up to its rim. */
#include "ops/chosen.h"
#include "ops/draft.h"
#include "ops/scraps.h"

enum {
    NONE = -1,
    MOST_PROBES = 30000
};

/* In units of a scan's reach. Chance leaves almost no gap as wide as the first. */
static const double WIDEST_CHANCE_GAP = 1.5, NARROWEST_GAP = 0.4;
static const double COINCIDENT = 1e-6, LEAST_TOLERANCE = 1e-3;

typedef enum {
    COVERED,
    BESIDE,
    FAR
} landing;

typedef struct {
    const e3_body *body;
    double tolerance;
    e3_skin skin;
    e3_scrap *scraps;
    int scrap_count;
    uint8_t *landings;
    e3_draft added;

    /* For the current element. */
    e3_isometry move;
    int stride;
    e3_skin earlier; /* of what other elements added; its body is NULL if that is nothing */
    e3_body loose;
    e3_kdtree holes;
} completion;

static double hole_width(const completion *job, const e3_scrap *scrap) {
    if (job->body->kind == E3_BODY_DISCRETE)
        return scrap->radius;
    return job->skin.mesh ? job->tolerance
                          : e3_max(job->tolerance, WIDEST_CHANCE_GAP * scrap->radius);
}

static landing landing_at(const completion *job, const e3_scrap *scrap, vec3f query,
                          vec3f nearest) {
    vec3 offset = vec3_sub(vec3_widen(query), vec3_widen(nearest));
    if (vec3_length(offset) > hole_width(job, scrap))
        return FAR;
    if (job->body->kind == E3_BODY_DISCRETE)
        return COVERED;
    vec3 own = job->skin.mesh ? vec3_unit(e3_body_area_vector(job->body, scrap->owner))
                              : vec3_widen(job->skin.normals[scrap->owner]);
    double aside = vec3_length(vec3_across(offset, mat3_apply(job->move.linear, own)));
    double least =
        job->skin.mesh ? 0.5 * vec3_length(offset) + COINCIDENT : NARROWEST_GAP * scrap->radius;
    return aside > least ? BESIDE : COVERED;
}

/* Lowers each landing to what it is on this skin. */
static void land_on(const completion *job, const e3_skin *skin, int first, int count) {
    vec3f queries[E3_BLOCK_SIZE] = {0};
    int asked[E3_BLOCK_SIZE], asked_count = 0;
    double cap = 0;
    for (int i = first * job->stride; i < (first + count) * job->stride; i += job->stride)
        if (job->landings[i] != COVERED) {
            queries[asked_count] =
                vec3_narrow(e3_move(&job->move, vec3_widen(job->scraps[i].middle)));
            asked[asked_count++] = i;
            cap = e3_max(cap, hole_width(job, &job->scraps[i]));
        }
    e3_foot feet[E3_BLOCK_SIZE];
    e3_neighbour found[E3_BLOCK_SIZE];
    if (skin->mesh)
        e3_triangle_tree_nearest(skin->mesh, queries, asked_count, (float)cap, (float)COINCIDENT,
                                 feet);
    else
        e3_kdtree_nearest(&skin->tree, queries, asked_count, (float)cap, found);
    for (int k = 0; k < asked_count; k++) {
        if ((skin->mesh ? feet[k].triangle : found[k].index) < 0)
            continue;
        vec3f nearest = skin->mesh ? feet[k].point : skin->body->points[found[k].index];
        landing here = landing_at(job, &job->scraps[asked[k]], queries[k], nearest);
        job->landings[asked[k]] = (uint8_t)e3_min_int(job->landings[asked[k]], (int)here);
    }
}

static void land_block(const void *context, int first, int count) {
    const completion *job = context;
    for (int i = first; i < first + count; i++)
        job->landings[(ptrdiff_t)i * job->stride] = FAR;
    land_on(job, &job->skin, first, count);
    if (job->earlier.body)
        land_on(job, &job->earlier, first, count);
}

/* Lands every stride-th scrap, and counts those that are far. */
static e3sym_status land_scraps(completion *job, int stride, int *far, e3_stage stage,
                                e3_task *task) {
    int count = job->scrap_count / stride;
    job->stride = stride;
    E3_TRY(e3_for_blocks(land_block, job, count, stage, task));
    *far = 0;
    for (ptrdiff_t i = 0; i < count; i++)
        *far += job->landings[i * stride] == FAR;
    return E3SYM_OK;
}

static void rim_block(const void *context, int first, int count) {
    const completion *job = context;
    for (int i = first; i < first + count; i++) {
        const e3_scrap *scrap = &job->scraps[i];
        e3_neighbour found = {NONE, 0};
        if (job->landings[i] != BESIDE)
            continue;
        double reach = 2 * hole_width(job, scrap) + (job->skin.mesh ? 2 * scrap->radius : 0);
        e3_kdtree_nearest(&job->holes, &scrap->middle, 1, (float)reach, &found);
        job->landings[i] = found.index == NONE ? COVERED : FAR;
    }
}

/* Leaves each scrap either FAR, to be added, or COVERED. */
static e3sym_status close_to_rims(completion *job, int far, e3_stage stage, e3_task *task) {
    vec3f *middles = E3_NEW(&task->scratch, vec3f, far);
    if (!middles)
        return e3_out_of_memory(task->error);
    for (int i = 0, filled = 0; filled < far; i++)
        if (job->landings[i] == FAR)
            middles[filled++] = job->scraps[i].middle;
    E3_TRY(e3_kdtree_build(&job->holes, middles, far, &task->scratch, task));
    return e3_for_blocks(rim_block, job, job->scrap_count, stage, task);
}

/* The number of a new point, or that of a vertex of the shape that is already there. */
static uint32_t add_image(completion *job, vec3 point, uint32_t site) {
    const e3_body *body = job->body;
    vec3 image = e3_move(&job->move, point);
    vec3f query = vec3_narrow(image);
    e3_foot foot = {.triangle = NONE};
    if (job->skin.mesh)
        e3_triangle_tree_nearest(job->skin.mesh, &query, 1, (float)COINCIDENT, 0, &foot);
    for (int k = 0; foot.triangle != NONE && k < 3; k++)
        if (vec3_distance(e3_body_corner(body, foot.triangle, k), image) < COINCIDENT)
            return body->sources[body->triangles[foot.triangle][k]];
    return (uint32_t)body->shape.point_count +
           e3_draft_add_point(&job->added, image, body->sources[site]);
}

/* `numbers` has those of the images of the sites, so that triangles share them. */
static void add_scrap(completion *job, e3_scrap scrap, int32_t *numbers) {
    vec3 corners[3];
    uint32_t c[3];
    e3_scrap_corners(job->body, &scrap, corners);
    for (int k = 0; k < 3; k++) {
        uint32_t site = job->body->triangles[scrap.owner][k];
        bool at_site = vec3_distance(corners[k], e3_body_exact(job->body, site)) == 0;
        c[k] = at_site && numbers[site] != NONE ? (uint32_t)numbers[site]
                                                : add_image(job, corners[k], site);
        if (at_site)
            numbers[site] = (int32_t)c[k];
    }
    bool improper = e3_is_improper(&job->move);
    e3_draft_add_triangle(&job->added, c[0], c[1 + improper], c[2 - improper],
                          job->body->triangle_sources[scrap.owner]);
}

static e3sym_status add_triangles(completion *job, e3_task *task) {
    int32_t *numbers = E3_NEW(&task->scratch, int32_t, job->body->count);
    if (!numbers)
        return e3_out_of_memory(task->error);
    memset(numbers, NONE, (size_t)job->body->count * sizeof *numbers);
    for (int first = 0, end = 0; first < job->scrap_count; first = end) {
        int owner = job->scraps[first].owner, far = 0;
        for (; end < job->scrap_count && job->scraps[end].owner == owner; end++)
            far += job->landings[end] == FAR;
        if (far == end - first)
            add_scrap(job, (e3_scrap){.owner = owner, .splits = 1}, numbers);
        for (int i = first; far < end - first && i < end; i++)
            if (job->landings[i] == FAR)
                add_scrap(job, job->scraps[i], numbers);
    }
    return E3SYM_OK;
}

static e3sym_status add_far_scraps(completion *job, e3_task *task) {
    if (job->skin.mesh)
        E3_TRY(add_triangles(job, task));
    for (int i = 0; !job->skin.mesh && i < job->scrap_count; i++)
        if (job->landings[i] == FAR) {
            uint32_t site = (uint32_t)job->scraps[i].owner;
            add_image(job, e3_body_exact(job->body, site), site);
        }
    return e3_draft_check(&job->added, task->error);
}

/* Indexes all that has been added, as loose triangles or points. */
static e3sym_status index_added(completion *job, e3_task *task) {
    e3_body *loose = &job->loose;
    const e3_draft *added = &job->added;
    size_t given = job->body->shape.point_count;
    size_t count = job->skin.mesh ? 3 * added->triangle_count : added->point_count;
    uint32_t *corners = E3_NEW(&task->scratch, uint32_t, job->skin.mesh ? count : 0);
    if (!corners || !(loose->points = E3_NEW(&task->scratch, vec3f, count)))
        return e3_out_of_memory(task->error);
    job->earlier = (e3_skin){.body = count ? loose : NULL};
    if (!count)
        return E3SYM_OK;
    for (size_t i = 0; i < count; i++) {
        size_t point = job->skin.mesh ? added->triangles[i / 3].corners[i % 3] : given + i;
        loose->points[i] = point < given ? job->body->points[job->body->site_of[point]]
                                         : vec3_narrow(added->points[point - given].point);
        if (job->skin.mesh)
            corners[i] = (uint32_t)i;
    }
    if (job->skin.mesh)
        return e3_triangle_tree_build(&job->earlier.mesh, loose->points, corners,
                                      (int)added->triangle_count, &task->scratch, task);
    return e3_kdtree_build(&job->earlier.tree, loose->points, (int)count, &task->scratch, task);
}

/* Sets *far to 0 if the element adds nothing, which a sample of the scraps is enough to tell. */
static e3sym_status apply_element(completion *job, int *far, e3_stage stage, e3_task *task) {
    int stride = job->scrap_count / MOST_PROBES + 1;
    E3_TRY(land_scraps(job, stride, far, (e3_stage){stage.name, stage.from, stage.from}, task));
    if (*far && stride > 1)
        E3_TRY(land_scraps(job, 1, far, stage, task));
    if (!*far)
        return E3SYM_OK;
    E3_TRY(close_to_rims(job, *far, (e3_stage){stage.name, stage.to, stage.to}, task));
    return add_far_scraps(job, task);
}

/* An order of the elements in which each is far from the one before, so that few large patches
 * fill a hole, and not many thin ones. */
static int scattering_step(int size) {
    for (int step = (int)(0.382 * size) + 1;; step++) {
        int a = size, b = step;
        while (b) {
            int rest = a % b;
            a = b;
            b = rest;
        }
        if (a == 1)
            return step;
    }
}

static e3sym_status fill_holes(completion *job, const e3_chosen *chosen, e3_task *task) {
    e3_group finite = e3_finite_part(&chosen->group);
    int size = chosen->closed ? e3_group_size(&finite) : 2, step = scattering_step(size);
    e3_arena mark = task->scratch;
    for (int i = 1; i < size; i++) {
        job->move = chosen->closed ? e3_group_element(&finite, i * step % size) : chosen->main;
        e3_stage stage = {"fill", 0.3 + 0.7 * (i - 1) / (size - 1), 0.3 + 0.7 * i / (size - 1)};
        int far;
        E3_TRY(apply_element(job, &far, stage, task));
        if (far && i + 1 < size) {
            e3_arena_rewind(&task->scratch, mark);
            E3_TRY(index_added(job, task));
        }
    }
    return E3SYM_OK;
}

static e3sym_status complete(const e3sym_shape *shape, const e3sym_symmetry *symmetry,
                             e3sym_repair **repair, e3_task *task) {
    E3_REQUIRE(task, repair, "the place for the repair");
    e3_chosen chosen;
    E3_TRY(e3_choose(&chosen, shape, symmetry, false, task));
    if (chosen.body.kind == E3_BODY_DISCRETE)
        E3_TRY(e3_body_weld(&chosen.body, task));
    completion job = {.body = &chosen.body, .tolerance = e3_max(chosen.tolerance, LEAST_TOLERANCE)};
    E3_TRY(e3_task_progress(task, "index", 0));
    E3_TRY(e3_skin_create(&job.skin, job.body, task));
    E3_TRY(e3_cut_scraps(&job.skin, 2 * job.tolerance, &job.scraps, &job.scrap_count, task));
    if (!(job.landings = E3_NEW(&task->scratch, uint8_t, job.scrap_count)))
        return e3_out_of_memory(task->error);
    e3sym_status status = fill_holes(&job, &chosen, task);
    if (status == E3SYM_OK)
        status = e3_repair_of_shape(job.body, NULL, &job.added, repair, task);
    e3_draft_free(&job.added);
    return status;
}

e3sym_status e3sym_complete(const e3sym_shape *shape, const e3sym_symmetry *symmetry,
                            const e3sym_options *options, e3sym_repair **repair,
                            e3sym_error *error) {
    if (repair)
        *repair = NULL;
    E3_RUN_TASK(options, error, complete(shape, symmetry, repair, &task));
}
