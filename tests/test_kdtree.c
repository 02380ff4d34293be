#include "base/random.h"
#include "index/kdtree.h"
#include "support/suite.h"

#include <stdlib.h>

enum {
    QUERIES = 24,
    K = 20
};

typedef enum {
    SPHERE,
    LATTICE, /* full of ties */
    ONE_POINT,
    SORTED_LINE,
    LAYOUTS
} layout;

static const int sizes[] = {1, 2, 15, 16, 17, 33, 256, 257, 1000, 4097, 9000};
#define SIZES ((int)(sizeof sizes / sizeof *sizes))

typedef struct {
    e3_task task;
    e3_kdtree tree;
    vec3f *points;
    e3_neighbour *found;
    e3_random random;
} fixture;

static vec3f draw_point(layout kind, int index, int count, e3_random *random) {
    vec3 p = e3_random_direction(random);
    if (kind == LATTICE)
        p = (vec3){round(3 * p.x) / 4, round(3 * p.y) / 4, round(p.z)};
    if (kind == ONE_POINT)
        p = (vec3){0.1, 0.2, 0.3};
    if (kind == SORTED_LINE)
        p = (vec3){0, fabs(2.0 * index / count - 1), 0};
    return vec3_narrow(p);
}

static void begin(fixture *f, layout kind, int count, e3_simd simd, int threads) {
    ck_assert_int_eq(e3_task_begin(&f->task, NULL, NULL), E3SYM_OK);
    f->task.simd = simd;
    f->task.threads = threads;
    f->random = (e3_random){(uint64_t)count};
    f->points = E3_NEW(&f->task.scratch, vec3f, count);
    f->found = E3_NEW(&f->task.scratch, e3_neighbour, count + K + E3_LEAF_SIZE);
    for (int i = 0; i < count; i++)
        f->points[i] = draw_point(kind, i, count, &f->random);
    ck_assert_int_eq(e3_kdtree_build(&f->tree, f->points, count, &f->task.scratch, &f->task),
                     E3SYM_OK);
}

static double distance_to(const fixture *f, vec3f query, int index) {
    return vec3_distance(vec3_widen(query), vec3_widen(f->points[index]));
}

static int count_within(const fixture *f, vec3f query, double radius) {
    int count = 0;
    for (int i = 0; i < f->tree.count; i++)
        count += distance_to(f, query, i) <= radius;
    return count;
}

static const double rounding = 1e-6;

/* The neighbours are distinct points, at the distances that they claim. */
static void check_neighbours(const fixture *f, vec3f query, int count, float cap) {
    bool *seen = calloc((size_t)f->tree.count, sizeof *seen), right = seen;
    for (int i = 0; right && i < count; i++) {
        double distance = distance_to(f, query, f->found[i].index);
        right = !seen[f->found[i].index] && distance < cap + rounding &&
                fabs(distance - sqrtf(f->found[i].squared_distance)) < rounding;
        seen[f->found[i].index] = true;
    }
    free(seen);
    ck_assert(right);
}

static void check_searches(fixture *f, vec3f query, float cap) {
    int surely = count_within(f, query, cap - rounding);
    int count = e3_kdtree_within(&f->tree, query, cap, f->found);
    ck_assert_int_ge(count, surely);
    check_neighbours(f, query, count, cap);

    count = e3_kdtree_k_nearest(&f->tree, query, K, cap, f->found);
    ck_assert_int_ge(count, e3_min_int(surely, K));
    check_neighbours(f, query, count, cap);
    for (int i = 0; i < count; i++)
        ck_assert_int_le(count_within(f, query, sqrtf(f->found[i].squared_distance) - rounding), i);

    e3_neighbour nearest;
    e3_kdtree_nearest(&f->tree, &query, 1, cap, &nearest);
    ck_assert_int_eq(nearest.index >= 0, count > 0);
    ck_assert_float_eq(nearest.squared_distance, count ? f->found[0].squared_distance : cap * cap);
    f->found[0] = nearest;
    check_neighbours(f, query, count > 0, cap);
}

/* Queries go down the tree together. Those far off open many leaves. */
static void check_many_at_once(fixture *f, e3_random *random, float cap) {
    enum {
        MANY = 150
    };
    vec3f queries[MANY];
    e3_neighbour found[MANY];
    for (int i = 0; i < MANY; i++)
        queries[i] = vec3_narrow(vec3_scale(e3_random_direction(random), 0.01 * i));
    e3_kdtree_nearest(&f->tree, queries, MANY, cap, found);
    for (int i = 0; i < MANY; i++) {
        int count = e3_kdtree_k_nearest(&f->tree, queries[i], 1, cap, f->found);
        ck_assert(found[i].squared_distance == (count ? f->found[0].squared_distance : cap * cap));
    }
}

static void check_box(fixture *f, vec3f low, vec3f high) {
    const e3_kdtree *tree = &f->tree;
    int32_t *leaves = E3_NEW(&f->task.scratch, int32_t, tree->leaf_count + E3_LEAF_SIZE);
    int count = e3_kdtree_leaves_in_box(tree, low, high, leaves), next = 0, missed = 0;
    for (int leaf = 0; leaf < tree->leaf_count; leaf++) {
        if (next < count && leaves[next] == leaf) {
            next++;
            continue;
        }
        for (int i = tree->leaf_start[leaf]; i < tree->leaf_start[leaf + 1]; i++)
            missed += tree->x[i] >= low.x && tree->x[i] <= high.x && tree->y[i] >= low.y &&
                      tree->y[i] <= high.y && tree->z[i] >= low.z && tree->z[i] <= high.z;
    }
    ck_assert_int_eq(next, count);
    ck_assert_int_eq(missed, 0);
}

START_TEST(agrees_with_brute_force) {
    static const float caps[] = {0.05F, 0.4F, INFINITY};
    for (int simd = 0; simd <= (int)e3_simd_best(); simd++) {
        fixture f;
        begin(&f, (layout)(_i % LAYOUTS), sizes[_i / LAYOUTS], (e3_simd)simd, 1);
        for (int i = 0; i < QUERIES; i++) {
            vec3f q = vec3_narrow(
                vec3_scale(e3_random_direction(&f.random), 1.3 * e3_random_uniform(&f.random)));
            float cap = caps[i % 3];
            check_searches(&f, q, cap);
            check_box(&f, (vec3f){q.x - cap, q.y - cap, q.z - cap},
                      (vec3f){q.x + cap, q.y + cap, q.z + cap});
        }
        check_many_at_once(&f, &(e3_random){1}, _i % 2 ? 0.3F : INFINITY);
        e3_task_end(&f.task, E3SYM_OK);
    }
}
END_TEST

START_TEST(is_the_same_tree_on_every_path_and_thread_count) {
    enum {
        COUNT = 140001
    };
    fixture plain, tuned;
    begin(&plain, (layout)_i, COUNT, E3_SIMD_REFERENCE, 1);
    for (int simd = 0; simd <= (int)e3_simd_best(); simd++) {
        begin(&tuned, (layout)_i, COUNT, (e3_simd)simd, 2 + simd);
        ck_assert_mem_eq(plain.tree.source, tuned.tree.source, COUNT * sizeof(int32_t));
        e3_task_end(&tuned.task, E3SYM_OK);
    }
    e3_task_end(&plain.task, E3SYM_OK);
}
END_TEST

START_TEST(finds_a_point_at_a_cap_of_zero_and_none_for_nan) {
    for (int simd = 0; simd <= (int)e3_simd_best(); simd++) {
        fixture f;
        begin(&f, SPHERE, 300, (e3_simd)simd, 1);
        e3_kdtree_nearest(&f.tree, &f.points[7], 1, 0, f.found);
        ck_assert_int_eq(f.found[0].index, 7);
        e3_kdtree_nearest(&f.tree, &(vec3f){NAN, 0, 0}, 1, INFINITY, f.found);
        ck_assert_int_eq(f.found[0].index, -1);
        e3_task_end(&f.task, E3SYM_OK);
    }
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("kdtree");
    TCase *tests = tcase_create("kdtree");
    tcase_add_loop_test(tests, agrees_with_brute_force, 0, SIZES * LAYOUTS);
    tcase_add_loop_test(tests, is_the_same_tree_on_every_path_and_thread_count, 0, LAYOUTS);
    tcase_add_test(tests, finds_a_point_at_a_cap_of_zero_and_none_for_nan);
    suite_add_tcase(suite, tests);
    return suite;
}
