/* The kd-tree beside nanoflann and libkdtree++, on one thread, on points of a chair. */
#include "index/kdtree.h"
#include "peers/kdtrees.h"
#include "support/forms.h"
#include "support/require.h"
#include "support/timing.h"

enum {
    QUERIES = 10000,
    K = 16,
    POINTS_IN_A_BALL = 60
};

typedef struct {
    e3_task task;
    int count;
    vec3f *points, *queries;
    float radius;
    e3_kdtree tree;
    e3_neighbour *found;
    const peer_kdtree *peer; /* NULL for ours */
    void *theirs;
} race;

static void build(void *context) {
    race *r = context;
    if (r->peer) {
        r->peer->free(r->peer->build(&r->points->x, r->count));
        return;
    }
    e3_arena arena = {0};
    e3_kdtree tree;
    REQUIRE(e3_kdtree_build(&tree, r->points, r->count, &arena, &r->task) == E3SYM_OK);
    e3_arena_free(&arena);
}

static void nearest(void *context) {
    race *r = context;
    if (!r->peer)
        e3_kdtree_nearest(&r->tree, r->queries, QUERIES, INFINITY, r->found);
    for (int i = 0; r->peer && i < QUERIES; i++)
        r->peer->nearest(r->theirs, &r->queries[i].x);
}

static void k_nearest(void *context) {
    race *r = context;
    for (int i = 0; i < QUERIES; i++)
        if (r->peer)
            r->peer->kth_nearest(r->theirs, &r->queries[i].x, K);
        else
            e3_kdtree_k_nearest(&r->tree, r->queries[i], K, INFINITY, r->found);
}

static void within(void *context) {
    race *r = context;
    for (int i = 0; i < QUERIES; i++)
        if (r->peer)
            r->peer->count_within(r->theirs, &r->points[i].x, r->radius);
        else
            e3_kdtree_within(&r->tree, r->points[i], r->radius, r->found);
}

/* The queries lie within about 1% of the surface, as they do when a shape is matched to itself. */
static vec3f *chair_points(int count, double noise, e3_arena *arena) {
    e3_random random = {(uint64_t)count + (noise > 0)};
    e3_solid chair = e3_make_chair(1);
    sample_surface(&chair, (size_t)count, &random);
    add_noise(&chair, noise, &random);
    vec3f *points = E3_NEW(arena, vec3f, count);
    REQUIRE(points);
    for (int i = 0; i < count; i++)
        points[i] = vec3_narrow(chair.points[i]);
    e3_solid_free(&chair);
    return points;
}

static void compare(race *r, const char *job, timed_fn *run, void *const *trees) {
    char title[80];
    snprintf(title, sizeof title, "kd-tree of %d points: %s", r->count, job);
    print_heading(title);
    double baseline = 0;
    for (int i = 0; i <= PEER_KDTREES; i++) {
        r->peer = i < PEER_KDTREES ? &peer_kdtrees[i] : NULL;
        r->theirs = r->peer ? trees[i] : NULL;
        if (r->peer && run == k_nearest && !r->peer->kth_nearest)
            continue;
        double seconds = seconds_for(run, r);
        baseline = i == 0 ? seconds : baseline;
        print_timing(r->peer ? r->peer->name : "e3sym", seconds, baseline);
    }
}

static void run_races(int count) {
    race r = {.count = count};
    REQUIRE(e3_task_begin(&r.task, NULL, NULL) == E3SYM_OK);
    r.task.threads = 1;
    e3_arena *arena = &r.task.scratch;
    r.points = chair_points(count, 0, arena);
    r.queries = chair_points(QUERIES, 0.01, arena);
    r.found = E3_NEW(arena, e3_neighbour, count + E3_LEAF_SIZE);
    REQUIRE(r.found && e3_kdtree_build(&r.tree, r.points, count, arena, &r.task) == E3SYM_OK);
    e3_kdtree_k_nearest(&r.tree, r.points[0], POINTS_IN_A_BALL, INFINITY, r.found);
    r.radius = sqrtf(r.found[POINTS_IN_A_BALL - 1].squared_distance);
    void *trees[PEER_KDTREES];
    for (int i = 0; i < PEER_KDTREES; i++)
        trees[i] = peer_kdtrees[i].build(&r.points->x, count);

    compare(&r, "build", build, trees);
    compare(&r, "nearest", nearest, trees);
    compare(&r, "16 nearest", k_nearest, trees);
    compare(&r, "ball of about 60", within, trees);
    for (int i = 0; i < PEER_KDTREES; i++)
        peer_kdtrees[i].free(trees[i]);
    e3_task_end(&r.task, E3SYM_OK);
}

int main(void) {
    run_races(10000);
    run_races(1000000);
    return 0;
}
