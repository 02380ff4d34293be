/* One element at a time adds the images that fall into holes. */
#include "ops/chosen.h"
#include "ops/draft.h"
#include "ops/holes.h"

enum {
    NONE = -1
};

static const double LEAST_TOLERANCE = 1e-3;

typedef struct {
    e3_hole_search search;
    e3_draft added;
    e3_body loose; /* the points of search.earlier */
} completion;

/* The number of a new point, or that of a vertex of the shape that is already there. */
static uint32_t add_image(completion *job, vec3 point, uint32_t site) {
    const e3_body *body = job->search.body;
    vec3 image = e3_move(&job->search.move, point);
    vec3f query = vec3_narrow(image);
    e3_foot foot = {.triangle = NONE};
    if (job->search.skin.mesh)
        e3_triangle_tree_nearest(job->search.skin.mesh, &query, 1, (float)E3_COINCIDENT, 0, &foot);
    for (int k = 0; foot.triangle != NONE && k < 3; k++)
        if (vec3_distance(e3_body_corner(body, foot.triangle, k), image) < E3_COINCIDENT)
            return body->sources[body->triangles[foot.triangle][k]];
    return (uint32_t)body->shape.point_count +
           e3_draft_add_point(&job->added, image, body->sources[site]);
}

/* `numbers` has those of the images of the sites, so that triangles share them. */
static void add_scrap(completion *job, e3_scrap scrap, int32_t *numbers) {
    vec3 corners[3];
    uint32_t c[3];
    e3_scrap_corners(job->search.body, &scrap, corners);
    for (int k = 0; k < 3; k++) {
        uint32_t site = job->search.body->triangles[scrap.owner][k];
        bool at_site = vec3_distance(corners[k], e3_body_exact(job->search.body, site)) == 0;
        c[k] = at_site && numbers[site] != NONE ? (uint32_t)numbers[site]
                                                : add_image(job, corners[k], site);
        if (at_site)
            numbers[site] = (int32_t)c[k];
    }
    bool improper = e3_is_improper(&job->search.move);
    e3_draft_add_triangle(&job->added, c[0], c[1 + improper], c[2 - improper],
                          job->search.body->triangle_sources[scrap.owner]);
}

static e3sym_status add_triangles(completion *job, e3_task *task) {
    int32_t *numbers = E3_NEW(&task->scratch, int32_t, job->search.body->count);
    if (!numbers)
        return e3_out_of_memory(task->error);
    memset(numbers, NONE, (size_t)job->search.body->count * sizeof *numbers);
    for (int first = 0, end = 0; first < job->search.scrap_count; first = end) {
        int owner = job->search.scraps[first].owner, far = 0;
        for (; end < job->search.scrap_count && job->search.scraps[end].owner == owner; end++)
            far += job->search.landings[end] == E3_FAR;
        if (far == end - first)
            add_scrap(job, (e3_scrap){.owner = owner, .splits = 1}, numbers);
        for (int i = first; far < end - first && i < end; i++)
            if (job->search.landings[i] == E3_FAR)
                add_scrap(job, job->search.scraps[i], numbers);
    }
    return E3SYM_OK;
}

static e3sym_status add_far_scraps(completion *job, e3_task *task) {
    if (job->search.skin.mesh)
        E3_TRY(add_triangles(job, task));
    for (int i = 0; !job->search.skin.mesh && i < job->search.scrap_count; i++)
        if (job->search.landings[i] == E3_FAR) {
            uint32_t site = (uint32_t)job->search.scraps[i].owner;
            add_image(job, e3_body_exact(job->search.body, site), site);
        }
    return e3_draft_check(&job->added, task->error);
}

/* Indexes all that has been added, as loose triangles or points. */
static e3sym_status index_added(completion *job, e3_task *task) {
    e3_body *loose = &job->loose;
    const e3_draft *added = &job->added;
    size_t given = job->search.body->shape.point_count;
    size_t count = job->search.skin.mesh ? 3 * added->triangle_count : added->point_count;
    uint32_t *corners = E3_NEW(&task->scratch, uint32_t, job->search.skin.mesh ? count : 0);
    if (!corners || !(loose->points = E3_NEW(&task->scratch, vec3f, count)))
        return e3_out_of_memory(task->error);
    job->search.earlier = (e3_skin){.body = count ? loose : NULL};
    if (!count)
        return E3SYM_OK;
    for (size_t i = 0; i < count; i++) {
        size_t point = job->search.skin.mesh ? added->triangles[i / 3].corners[i % 3] : given + i;
        loose->points[i] = point < given
                               ? job->search.body->points[job->search.body->site_of[point]]
                               : vec3_narrow(added->points[point - given].point);
        if (job->search.skin.mesh)
            corners[i] = (uint32_t)i;
    }
    if (job->search.skin.mesh)
        return e3_triangle_tree_build(&job->search.earlier.mesh, loose->points, corners,
                                      (int)added->triangle_count, &task->scratch, task);
    return e3_kdtree_build(&job->search.earlier.tree, loose->points, (int)count, &task->scratch,
                           task);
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
        job->search.move =
            chosen->closed ? e3_group_element(&finite, i * step % size) : chosen->main;
        e3_stage stage = {"fill", 0.3 + 0.7 * (i - 1) / (size - 1), 0.3 + 0.7 * i / (size - 1)};
        bool any;
        E3_TRY(e3_land_in_holes(&job->search, &any, stage, task));
        if (any)
            E3_TRY(add_far_scraps(job, task));
        if (any && i + 1 < size) {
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
    completion job = {
        .search = {.body = &chosen.body, .tolerance = e3_max(chosen.tolerance, LEAST_TOLERANCE)}};
    E3_TRY(e3_task_progress(task, "index", 0));
    E3_TRY(e3_skin_create(&job.search.skin, job.search.body, task));
    E3_TRY(e3_cut_scraps(&job.search.skin, 2 * job.search.tolerance, &job.search.scraps,
                         &job.search.scrap_count, task));
    if (!(job.search.landings = E3_NEW(&task->scratch, uint8_t, job.search.scrap_count)))
        return e3_out_of_memory(task->error);
    e3sym_status status = fill_holes(&job, &chosen, task);
    if (status == E3SYM_OK)
        status = e3_repair_of_shape(job.search.body, NULL, &job.added, repair, task);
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
