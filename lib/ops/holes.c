/* The scraps whose images land far from all the data mark the holes. Those nearby that land beside
 * the data, and not over it, then close each hole up to its rim. */
#include "ops/holes.h"

enum {
    NONE = -1,
    MOST_PROBES = 30000
};

/* In units of a scan's reach. Chance leaves almost no gap as wide as the first. */
static const double WIDEST_CHANCE_GAP = 1.7, NARROWEST_GAP = 0.4;
/* Data is still data if it is up to this many times as widely spaced as its copy. Points that are
 * sparser yet are strays. */
static const double SPARSEST = 4;

static double hole_width(const e3_hole_search *job, const e3_scrap *scrap) {
    if (job->body->kind == E3_BODY_DISCRETE)
        return scrap->radius;
    return job->skin.mesh ? job->tolerance
                          : e3_max(job->tolerance, WIDEST_CHANCE_GAP * scrap->radius);
}

static e3_cover landing_at(const e3_hole_search *job, const e3_scrap *scrap, vec3f query,
                           vec3f nearest) {
    vec3 offset = vec3_sub(vec3_widen(query), vec3_widen(nearest));
    if (vec3_length(offset) > hole_width(job, scrap))
        return E3_FAR;
    if (job->body->kind == E3_BODY_DISCRETE)
        return E3_COVERED;
    vec3 own = job->skin.mesh ? vec3_unit(e3_body_area_vector(job->body, scrap->owner))
                              : vec3_widen(job->skin.normals[scrap->owner]);
    double aside = vec3_length(vec3_across(offset, mat3_apply(job->move.linear, own)));
    double least =
        job->skin.mesh ? 0.5 * vec3_length(offset) + E3_COINCIDENT : NARROWEST_GAP * scrap->radius;
    return aside > least ? E3_BESIDE : E3_COVERED;
}

/* Whether a query lies among the points round a site, which are sparser than those it came from. */
static bool is_among_sparser(const e3_skin *skin, const e3_scrap *scrap, e3_neighbour found) {
    double reach = skin->reaches[found.index];
    return reach <= SPARSEST * scrap->radius &&
           found.squared_distance <= e3_square(WIDEST_CHANCE_GAP * reach);
}

/* Lowers each landing to what it is on this skin. */
static void land_on(const e3_hole_search *job, const e3_skin *skin, int first, int count) {
    vec3f queries[E3_BLOCK_SIZE] = {0};
    int asked[E3_BLOCK_SIZE], asked_count = 0;
    double cap = 0;
    for (int i = first * job->stride; i < (first + count) * job->stride; i += job->stride)
        if (job->landings[i] != E3_COVERED) {
            queries[asked_count] =
                vec3_narrow(e3_move(&job->move, vec3_widen(job->scraps[i].middle)));
            asked[asked_count++] = i;
            cap = e3_max(cap, hole_width(job, &job->scraps[i]));
        }
    e3_foot feet[E3_BLOCK_SIZE];
    e3_neighbour found[E3_BLOCK_SIZE] = {0};
    if (skin->mesh)
        e3_triangle_tree_nearest(skin->mesh, queries, asked_count, (float)cap, (float)E3_COINCIDENT,
                                 feet);
    else
        e3_kdtree_nearest(&skin->tree, queries, asked_count,
                          (float)(skin->reaches ? SPARSEST * cap : cap), found);
    for (int k = 0; k < asked_count; k++) {
        if ((skin->mesh ? feet[k].triangle : found[k].index) < 0)
            continue;
        vec3f nearest = skin->mesh ? feet[k].point : skin->body->points[found[k].index];
        e3_cover here = landing_at(job, &job->scraps[asked[k]], queries[k], nearest);
        if (here == E3_FAR && skin->reaches &&
            is_among_sparser(skin, &job->scraps[asked[k]], found[k]))
            here = E3_BESIDE;
        job->landings[asked[k]] = (uint8_t)e3_min_int(job->landings[asked[k]], (int)here);
    }
}

static void land_block(const void *context, int first, int count) {
    const e3_hole_search *job = context;
    for (int i = first; i < first + count; i++)
        job->landings[(ptrdiff_t)i * job->stride] = E3_FAR;
    land_on(job, &job->skin, first, count);
    if (job->earlier.body)
        land_on(job, &job->earlier, first, count);
}

/* Lands every stride-th scrap, and counts those that are far. */
static e3sym_status land_scraps(e3_hole_search *job, int stride, int *far, e3_stage stage,
                                e3_task *task) {
    int count = job->scrap_count / stride;
    job->stride = stride;
    E3_TRY(e3_for_blocks(land_block, job, count, stage, task));
    *far = 0;
    for (ptrdiff_t i = 0; i < count; i++)
        *far += job->landings[i * stride] == E3_FAR;
    return E3SYM_OK;
}

static void rim_block(const void *context, int first, int count) {
    const e3_hole_search *job = context;
    for (int i = first; i < first + count; i++) {
        const e3_scrap *scrap = &job->scraps[i];
        e3_neighbour found = {NONE, 0};
        if (job->landings[i] != E3_BESIDE)
            continue;
        double reach = 2 * hole_width(job, scrap) + (job->skin.mesh ? 2 * scrap->radius : 0);
        e3_kdtree_nearest(&job->holes, &scrap->middle, 1, (float)reach, &found);
        job->landings[i] = found.index == NONE ? E3_COVERED : E3_FAR;
    }
}

static e3sym_status close_to_rims(e3_hole_search *job, int far, e3_stage stage, e3_task *task) {
    vec3f *middles = E3_NEW(&task->scratch, vec3f, far);
    if (!middles)
        return e3_out_of_memory(task->error);
    for (int i = 0, filled = 0; filled < far; i++)
        if (job->landings[i] == E3_FAR)
            middles[filled++] = job->scraps[i].middle;
    E3_TRY(e3_kdtree_build(&job->holes, middles, far, &task->scratch, task));
    return e3_for_blocks(rim_block, job, job->scrap_count, stage, task);
}

e3sym_status e3_land_in_holes(e3_hole_search *job, bool *any, e3_stage stage, e3_task *task) {
    /* A sample of the scraps is enough to tell that there is nothing to add. */
    int stride = job->scrap_count / MOST_PROBES + 1, far;
    E3_TRY(land_scraps(job, stride, &far, (e3_stage){stage.name, stage.from, stage.from}, task));
    if (far && stride > 1)
        E3_TRY(land_scraps(job, 1, &far, stage, task));
    *any = far > 0;
    return far ? close_to_rims(job, far, (e3_stage){stage.name, stage.to, stage.to}, task)
               : E3SYM_OK;
}
