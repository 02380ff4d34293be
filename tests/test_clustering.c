/* SymGroup and its two rivals, on votes whose clusters are known. */
#include "base/random.h"
#include "propose/e3sym/symgroup.h"
#include "support/network.h"
#include "support/suite.h"

static e3_plane turned(double angle) {
    return (e3_plane){{cos(angle), sin(angle), 0}, 0};
}

static e3_clusters clusters_of(const e3_votes *votes, e3sym_clustering method, int least_size,
                               e3_task *task) {
    task->options.clustering = method;
    task->options.cluster_size = least_size;
    task->options.cluster_distance = 0.05;
    e3_vote_graph graph;
    e3_clusters clusters;
    ck_assert(e3_cluster_votes(votes, &graph, &clusters, task) == E3SYM_OK);
    return clusters;
}

/* Half of them are written with the other sign. */
static void cast_around(e3_votes *votes, e3_plane plane, int count, e3_random *random) {
    for (int i = 0; i < count; i++) {
        vec3 normal = vec3_unit(vec3_step(plane.normal, 0.01, e3_random_direction(random)));
        double sign = i % 2 ? -1 : 1;
        e3_votes_add(votes, (e3_plane){vec3_scale(normal, sign), sign * plane.offset});
    }
}

START_TEST(large_clusters_come_out_of_stray_votes) {
    const e3_plane planes[] = {{{1, 0, 0}, 0.2}, {{1, 0, 0}, -0.2}, {{0, 0, 1}, 0}};
    e3_task task = begin_task();
    e3_random random = {1};
    e3_votes votes;
    ck_assert(e3_votes_new(&votes, 300, &task) == E3SYM_OK);
    cast_around(&votes, planes[2], 19, &random);
    cast_around(&votes, planes[1], 20, &random);
    cast_around(&votes, planes[0], 60, &random);
    while (votes.count < 300)
        e3_votes_add(&votes, (e3_plane){e3_random_direction(&random), 0.5});
    e3_clusters clusters = clusters_of(&votes, (e3sym_clustering)_i, 20, &task);
    ck_assert_int_eq(clusters.count, 2);
    for (int i = 0; i < 2; i++) {
        ck_assert_int_eq(clusters.items[i].size, i ? 20 : 60);
        ck_assert_double_lt(e3_plane_distance(clusters.items[i].plane, planes[i]), 0.011);
    }
    clusters = clusters_of(&votes, (e3sym_clustering)_i, 1000, &task);
    ck_assert_int_eq(clusters.count, 1);
    ck_assert_int_eq(clusters.items[0].size, 60);
    e3_task_end(&task, E3SYM_OK);
}
END_TEST

START_TEST(a_thin_chain_joins_components_but_not_dense_regions) {
    e3_task task = begin_task();
    e3_random random = {2};
    e3_votes votes;
    ck_assert(e3_votes_new(&votes, 100, &task) == E3SYM_OK);
    cast_around(&votes, turned(0), 30, &random);
    cast_around(&votes, turned(0.6), 40, &random);
    for (int link = 1; link < 20; link++)
        e3_votes_add(&votes, turned(0.03 * link));
    e3_clusters joined = clusters_of(&votes, E3SYM_CLUSTER_SYMGROUP, 20, &task);
    ck_assert_int_eq(joined.count, 1);
    ck_assert_int_eq(joined.items[0].size, votes.count);
    ck_assert_double_lt(e3_plane_distance(joined.items[0].plane, turned(0.6)), 0.035);
    ck_assert_int_eq(clusters_of(&votes, E3SYM_CLUSTER_DBSCAN, 20, &task).count, 2);
    e3_task_end(&task, E3SYM_OK);
}
END_TEST

START_TEST(no_votes_give_no_clusters) {
    e3_task task = begin_task();
    e3_votes votes;
    ck_assert(e3_votes_new(&votes, 10, &task) == E3SYM_OK);
    ck_assert_int_eq(clusters_of(&votes, (e3sym_clustering)_i, 0, &task).count, 0);
    e3_task_end(&task, E3SYM_OK);
}
END_TEST

START_TEST(a_full_list_keeps_the_largest) {
    e3_clusters clusters = {0};
    for (int i = 0; i < 100; i++)
        e3_clusters_add(&clusters, (e3_cluster){.size = i * 37 % 100});
    ck_assert_int_eq(clusters.count, E3_MAX_CLUSTERS);
    for (int i = 0; i < clusters.count; i++)
        ck_assert_int_eq(clusters.items[i].size, 99 - i);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("clustering");
    TCase *cases = tcase_create("clustering");
    tcase_add_loop_test(cases, large_clusters_come_out_of_stray_votes, 0, 3);
    tcase_add_test(cases, a_thin_chain_joins_components_but_not_dense_regions);
    tcase_add_loop_test(cases, no_votes_give_no_clusters, 0, 3);
    tcase_add_test(cases, a_full_list_keeps_the_largest);
    suite_add_tcase(suite, cases);
    return suite;
}
