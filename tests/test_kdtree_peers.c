#include "base/random.h"
#include "index/kdtree.h"
#include "peers/kdtrees.h"
#include "support/suite.h"

enum {
    POINTS = 5000,
    QUERIES = 500,
    K = 12
};

START_TEST(agrees_with_a_peer) {
    static vec3f points[POINTS];
    static e3_neighbour found[POINTS + E3_LEAF_SIZE];
    const float radius = 0.2F, rounding = 1e-6F;
    const peer_kdtree *peer = &peer_kdtrees[_i];
    e3_random random = {1};
    for (int i = 0; i < POINTS; i++)
        points[i] = vec3_narrow(e3_random_direction(&random));
    e3_task task;
    e3_kdtree tree;
    ck_assert_int_eq(e3_task_begin(&task, NULL, NULL), E3SYM_OK);
    ck_assert_int_eq(e3_kdtree_build(&tree, points, POINTS, &task.scratch, &task), E3SYM_OK);
    void *theirs = peer->build(&points->x, POINTS);

    for (int i = 0; i < QUERIES; i++) {
        vec3f query = vec3_narrow(vec3_scale(e3_random_direction(&random), 0.7 + 0.001 * i));
        e3_kdtree_nearest(&tree, &query, 1, INFINITY, found);
        ck_assert_float_eq_tol(found->squared_distance, peer->nearest(theirs, &query.x), rounding);
        int count = e3_kdtree_within(&tree, query, radius, found);
        ck_assert_int_ge(count, peer->count_within(theirs, &query.x, radius - rounding));
        ck_assert_int_le(count, peer->count_within(theirs, &query.x, radius + rounding));
        ck_assert_int_eq(e3_kdtree_k_nearest(&tree, query, K, INFINITY, found), K);
        if (peer->kth_nearest)
            ck_assert_float_eq_tol(found[K - 1].squared_distance,
                                   peer->kth_nearest(theirs, &query.x, K), rounding);
    }
    peer->free(theirs);
    e3_task_end(&task, E3SYM_OK);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("kdtree peers");
    TCase *tests = tcase_create("kdtree peers");
    tcase_add_loop_test(tests, agrees_with_a_peer, 0, PEER_KDTREES);
    suite_add_tcase(suite, tests);
    return suite;
}
