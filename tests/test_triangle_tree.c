#include "base/matrix.h"
#include "base/random.h"
#include "index/kdtree_packets.h"
#include "index/triangle_tree.h"
#include "support/require.h"
#include "support/suite.h"

enum {
    QUERIES = 200
};

static const double rounding = 1e-6;

typedef struct {
    vec3f *vertices;
    uint32_t *corners;
    int count;
} soup;

static vec3 near(e3_random *random, vec3 point, double distance) {
    return vec3_step(point, distance, e3_random_direction(random));
}

static double small_number(e3_random *random, double decades) {
    return pow(10, -decades * e3_random_uniform(random));
}

/* Plain triangles, needles, caps, segments and points of every size, in any order of corners. */
static soup make_soup(int count, e3_random *random, e3_arena *arena) {
    soup s = {E3_NEW(arena, vec3f, 3 * count), E3_NEW(arena, uint32_t, 3 * count), count};
    for (int i = 0; i < count; i++) {
        double size = small_number(random, 3), width = size * small_number(random, 7);
        vec3 a = near(random, (vec3){0}, e3_random_uniform(random) / 2), b = near(random, a, size);
        vec3 middle = vec3_step(a, e3_random_uniform(random), vec3_sub(b, a));
        vec3 thirds[] = {near(random, a, size), near(random, b, width), near(random, middle, width),
                         middle, b};
        vec3 corner[] = {a, i % 17 == 9 ? a : b, i % 17 == 9 ? a : thirds[i % 5]};
        for (int k = 0; k < 3; k++) {
            s.vertices[3 * i + k] = vec3_narrow(corner[(k + i) % 3]);
            s.corners[3 * i + k] = (uint32_t)(3 * (i % 11 == 10 ? i / 2 : i) + k);
        }
    }
    return s;
}

static vec3 corner_of(const soup *s, int triangle, int k) {
    return vec3_widen(s->vertices[s->corners[3 * triangle + k % 3]]);
}

static double distance_to_segment(vec3 point, vec3 a, vec3 b) {
    vec3 direction = vec3_unit(vec3_sub(b, a));
    if (vec3_dot(vec3_sub(point, a), direction) > 0 && vec3_dot(vec3_sub(point, b), direction) < 0)
        return vec3_length(vec3_across(vec3_sub(point, a), direction));
    return fmin(vec3_distance(point, a), vec3_distance(point, b));
}

/* The point is over the face if the three triangles that it makes with the edges turn one way. */
static double distance_to_triangle(const soup *s, int triangle, vec3 point) {
    vec3 first = corner_of(s, triangle, 0);
    vec3 normal = vec3_unit(vec3_cross(vec3_sub(corner_of(s, triangle, 1), first),
                                       vec3_sub(corner_of(s, triangle, 2), first)));
    double least = INFINITY;
    int turns = 0;
    for (int k = 0; k < 3; k++) {
        vec3 a = corner_of(s, triangle, k), b = corner_of(s, triangle, k + 1);
        least = fmin(least, distance_to_segment(point, a, b));
        turns += vec3_dot(vec3_cross(vec3_sub(a, point), vec3_sub(b, point)), normal) > 0;
    }
    return turns == 3 ? fabs(vec3_dot(vec3_sub(point, first), normal)) : least;
}

static void make_queries(const soup *s, e3_random *random, vec3f *queries) {
    for (int i = 0; i < QUERIES; i++) {
        int triangle = (int)e3_random_below(random, (uint32_t)s->count);
        vec3 point = corner_of(s, triangle, 0);
        for (int k = 1; k < 3; k++)
            point = vec3_step(point, e3_random_uniform(random),
                              vec3_sub(corner_of(s, triangle, k), point));
        queries[i] = vec3_narrow(near(random, point, i % 4 ? small_number(random, 4) : 0));
    }
}

static void check_foot(const soup *s, vec3 query, e3_foot foot, double truth, float cap,
                       float enough) {
    if (foot.index < 0) {
        ck_assert_double_gt(truth, cap - rounding);
        ck_assert_float_eq(foot.squared_distance, cap * cap);
        return;
    }
    double distance = sqrt((double)foot.squared_distance);
    ck_assert_double_le(distance, fmin(fmax(truth, enough), cap) + rounding);
    ck_assert_double_eq_tol(distance, vec3_distance(query, vec3_widen(foot.point)), rounding);
    ck_assert_double_le(distance_to_triangle(s, foot.index, vec3_widen(foot.point)), rounding);
}

/* Adds a far grid of so many plain triangles that the tree is searched by packets. */
static soup with_grid(const soup *s, e3_arena *arena) {
    enum {
        SIDE = 260
    };
    int used = 3 * s->count;
    soup all = {E3_NEW(arena, vec3f, used + SIDE * SIDE),
                E3_NEW(arena, uint32_t, used + 6 * SIDE * SIDE), s->count};
    memcpy(all.vertices, s->vertices, (size_t)used * sizeof *s->vertices);
    memcpy(all.corners, s->corners, (size_t)used * sizeof *s->corners);
    for (uint32_t row = 0, v = (uint32_t)used; row < SIDE; row++)
        for (uint32_t column = 0; column < SIDE; column++, v++) {
            all.vertices[v] = (vec3f){(float)row / 100, (float)column / 100, 4};
            if (!row || !column)
                continue;
            uint32_t quad[] = {v, v - 1, v - SIDE, v - 1, v - SIDE - 1, v - SIDE};
            memcpy(all.corners + 3 * all.count, quad, sizeof quad);
            all.count += 2;
        }
    return all;
}

/* Runs of 1 to 70 queries, each near the run's first. */
static void gather_in_runs(vec3f *queries, e3_random *random) {
    for (int first = 0, size = 1; first < QUERIES; first += size, size = size * 3 % 71)
        for (int i = first + 1; i < e3_min_int(first + size, QUERIES); i++)
            queries[i] =
                vec3_narrow(near(random, vec3_widen(queries[first]), small_number(random, 4) / 20));
}

enum {
    IN_PACKETS = 300
};

static const int counts[] = {1, 2, 15, 16, 17, 256, 257, IN_PACKETS, 1000, 4097};

START_TEST(every_kernel_agrees_with_brute_force) {
    static const float limits[][2] = {{INFINITY, 0}, {0.05F, 0}, {0.05F, 0.01F}, {0.01F, 0.05F}};
    e3_random random = {(uint64_t)_i};
    e3_task task = {.threads = 1};
    soup s = make_soup(counts[_i], &random, &task.scratch);
    if (s.count == 1000) /* Fine detail, which crowds into one cell of the first grid. */
        for (int i = 0; i < 2400; i++)
            s.vertices[i] = vec3_narrow(vec3_scale(vec3_widen(s.vertices[i]), 1e-3));
    vec3f queries[QUERIES];
    double truth[QUERIES];
    make_queries(&s, &random, queries);
    if (s.count == IN_PACKETS)
        gather_in_runs(queries, &random);
    for (int i = 0; i < QUERIES; i++) {
        truth[i] = INFINITY;
        for (int triangle = 0; triangle < s.count; triangle++)
            truth[i] = fmin(truth[i], distance_to_triangle(&s, triangle, vec3_widen(queries[i])));
    }
    if (s.count == IN_PACKETS)
        s = with_grid(&s, &task.scratch);
    for (task.simd = E3_SIMD_REFERENCE; task.simd <= e3_simd_best(); task.simd++) {
        e3_triangle_tree *tree;
        ck_assert(
            !e3_triangle_tree_build(&tree, s.vertices, s.corners, s.count, &task.scratch, &task));
        for (size_t k = 0; k < sizeof limits / sizeof *limits; k++) {
            e3_foot found[QUERIES];
            e3_triangle_tree_nearest(tree, queries, QUERIES, limits[k][0], limits[k][1], found);
            for (int i = 0; i < QUERIES; i++)
                check_foot(&s, vec3_widen(queries[i]), found[i], truth[i], limits[k][0],
                           limits[k][1]);
        }
        e3_foot none[2];
        e3_triangle_tree_nearest(tree, (vec3f[]){{NAN, 0, 0}, {0, INFINITY, 0}}, 2, INFINITY, 0,
                                 none);
        ck_assert(none[0].index == -1 && none[1].index == -1);
    }
    e3_arena_free(&task.scratch);
}

/* The grid is crumpled, so that its triangles face every way and none is a sliver. */
START_TEST(packets_find_what_the_references_do) {
    e3_random random = {2};
    e3_task task = {.threads = 1};
    soup none = make_soup(1, &random, &task.scratch), s = with_grid(&none, &task.scratch);
    int points = (int)s.corners[3 * s.count - 6] + 1;
    for (int i = 3; i < points; i++)
        s.vertices[i].z = (float)e3_random_uniform(&random) / 50;
    vec3f queries[QUERIES], facings[QUERIES];
    make_queries(&s, &random, queries);
    gather_in_runs(queries, &random);
    for (int i = 0; i < QUERIES; i++)
        facings[i] = vec3_narrow(e3_random_direction(&random));
    e3_kdtree sites;
    task.simd = e3_simd_best();
    ck_assert(!e3_kdtree_build(&sites, s.vertices, points, &task.scratch, &task));
    e3_foot feet[2][QUERIES];
    e3_neighbour nearest[2][QUERIES];
    for (task.simd = E3_SIMD_REFERENCE; task.simd <= e3_simd_best(); task.simd++) {
        int tuned = task.simd != E3_SIMD_REFERENCE, met = 0;
        e3_triangle_tree *tree;
        ck_assert(
            !e3_triangle_tree_build(&tree, s.vertices, s.corners, s.count, &task.scratch, &task));
        e3_triangle_tree_facing(tree, queries, facings, QUERIES, 0.03F, feet[tuned]);
        E3_KERNEL(task.simd, e3_kd_packets)
        (&sites, e3_kdtree_leaf_width(&sites), queries, QUERIES, 0.03F, nearest[tuned]);
        for (int i = 0; i < QUERIES; i++) {
            met += feet[tuned][i].index >= 0;
            ck_assert_float_eq_tol(sqrtf(feet[tuned][i].squared_distance),
                                   sqrtf(feet[0][i].squared_distance), rounding);
            ck_assert_int_eq(nearest[tuned][i].index, nearest[0][i].index);
            ck_assert_float_eq_tol(nearest[tuned][i].squared_distance,
                                   nearest[0][i].squared_distance, 1e-9);
        }
        ck_assert(met > QUERIES / 10 && met < QUERIES);
    }
    e3_arena_free(&task.scratch);
}

/* The wall of an extruded part is of needles with a right angle, and a point on its cap lies level
 * with their ends. The query is in the needle's plane, and far nearer to another triangle. */
START_TEST(a_needle_does_not_reach_along_its_short_edge) {
    e3_random random = {3};
    e3_task task = {.threads = 1};
    for (int trial = 0; trial < 2000; trial++) {
        mat3 axes = mat3_frame(e3_random_direction(&random), e3_random_direction(&random));
        vec3 end = vec3_scale(axes.row[0], 0.25), query = vec3_step(end, 0.05, axes.row[1]),
             other = vec3_step(query, 0.01, axes.row[2]);
        const vec3 points[] = {vec3_scale(end, -1),
                               end,
                               vec3_step(end, 1e-4 * small_number(&random, 1), axes.row[1]),
                               other,
                               vec3_step(other, 0.01, axes.row[0]),
                               vec3_step(other, 0.01, axes.row[1])};
        vec3f vertices[6];
        for (int i = 0; i < 6; i++)
            vertices[i] = vec3_narrow(points[i]);
        const uint32_t corners[] = {0, 1, 2, 3, 4, 5};
        const vec3f place = vec3_narrow(query);
        for (task.simd = E3_SIMD_REFERENCE; task.simd <= e3_simd_best(); task.simd++) {
            e3_triangle_tree *tree;
            e3_foot foot;
            REQUIRE(!e3_triangle_tree_build(&tree, vertices, corners, 2, &task.scratch, &task));
            e3_triangle_tree_nearest(tree, &place, 1, 1, 0, &foot);
            ck_assert_double_eq_tol(sqrtf(foot.squared_distance), 0.01, rounding);
        }
        e3_arena_free(&task.scratch);
    }
}
END_TEST

START_TEST(threads_change_no_bit) {
    e3_random random = {1};
    e3_task task = {.simd = e3_simd_best()};
    soup s = make_soup(150000, &random, &task.scratch);
    vec3f queries[QUERIES];
    make_queries(&s, &random, queries);
    e3_foot found[2][QUERIES];
    for (int run = 0; run < 2; run++) {
        e3_triangle_tree *tree;
        task.threads = 1 + 2 * run;
        ck_assert(
            !e3_triangle_tree_build(&tree, s.vertices, s.corners, s.count, &task.scratch, &task));
        /* Which triangle is near enough first depends on the whole order of the tree. */
        e3_triangle_tree_nearest(tree, queries, QUERIES, 1, 0.05F, found[run]);
    }
    ck_assert_mem_eq(found[0], found[1], sizeof found[0]);
    e3_arena_free(&task.scratch);
}

Suite *test_suite(void) {
    Suite *suite = suite_create("triangle tree");
    TCase *cases = tcase_create("nearest");
    tcase_add_loop_test(cases, every_kernel_agrees_with_brute_force, 0,
                        sizeof counts / sizeof *counts);
    tcase_add_test(cases, packets_find_what_the_references_do);
    tcase_add_test(cases, a_needle_does_not_reach_along_its_short_edge);
    tcase_add_test(cases, threads_change_no_bit);
    suite_add_tcase(suite, cases);
    return suite;
}
