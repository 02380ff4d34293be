#include "ops/chosen.h"
#include "ops/partners.h"

typedef struct {
    e3_chosen chosen;
    int32_t *of_sites;
    int64_t *partners;
    double *distances;
} listing;

static void list_block(const void *context, int first, int count) {
    const listing *job = context;
    const e3_body *body = &job->chosen.body;
    for (int i = first; i < first + count; i++) {
        int site = body->site_of[i], partner = site < 0 ? -1 : job->of_sites[site];
        job->partners[i] = partner < 0 ? -1 : partner == site ? i : (int64_t)body->sources[partner];
        if (job->distances && partner < 0)
            job->distances[i] = NAN;
        else if (job->distances)
            job->distances[i] =
                body->size *
                vec3_distance(e3_move(&job->chosen.main, e3_body_exact(body, (size_t)site)),
                              e3_body_exact(body, (size_t)partner));
    }
}

static e3sym_status pairs(const e3sym_shape *shape, const e3sym_symmetry *symmetry, listing *job,
                          e3_task *task) {
    E3_REQUIRE(task, job->partners, "the place for the partners");
    E3_TRY(e3_choose(&job->chosen, shape, symmetry, false, task));
    e3_body *body = &job->chosen.body;
    if (body->kind == E3_BODY_DISCRETE)
        E3_TRY(e3_body_weld(body, task));
    e3_kdtree tree;
    E3_TRY(e3_task_progress(task, "index", 0));
    E3_TRY(e3_kdtree_build(&tree, body->points, body->count, &task->scratch, task));
    E3_TRY(e3_find_partners(body, &tree, &job->chosen.main, &job->of_sites,
                            (e3_stage){"pair", 0.4, 0.9}, task));
    return e3_for_blocks(list_block, job, (int)body->shape.point_count, (e3_stage){"pair", 0.9, 1},
                         task);
}

e3sym_status e3sym_pairs(const e3sym_shape *shape, const e3sym_symmetry *symmetry,
                         const e3sym_options *options, int64_t *partners, double *distances,
                         e3sym_error *error) {
    E3_RUN_TASK(
        options, error,
        pairs(shape, symmetry, &(listing){.partners = partners, .distances = distances}, &task));
}
