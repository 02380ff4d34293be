/* The parts of spectral self-alignment, and the method on surfaces. */
#include "base/lapack.h"
#include "fit/one_to_one.h"
#include "propose/spectral/affinity.h"
#include "support/detect.h"
#include "support/forms.h"
#include "support/require.h"
#include "support/suite.h"

enum {
    CORNERS = 7,
    SIZE = CORNERS * CORNERS,
    BLOCK = E3_MAX_EIGENVALUES
};

/* Every assignment between the corners of a heptagon. */
static e3_affinity heptagon_affinity(e3_task *task) {
    double points[2 * CORNERS];
    e3_assignment assignments[SIZE];
    for (int i = 0; i < SIZE; i++) {
        double angle = 2 * E3_PI * i / CORNERS;
        vec3_store((vec3){cos(angle) / 2, sin(angle) / 2, 0}, 2,
                   points + 2 * (ptrdiff_t)(i % CORNERS));
        assignments[i] = (e3_assignment){i / CORNERS, i % CORNERS};
    }
    e3_alignment_problem problem = {.dimensions = 2,
                                    .points = points,
                                    .count = SIZE,
                                    .assignments = assignments,
                                    .sigma = 0.01};
    e3_affinity affinity;
    REQUIRE(e3_task_begin(task, NULL, NULL) == E3SYM_OK);
    REQUIRE(e3_affinity_build(&problem, &affinity, task) == E3SYM_OK);
    return affinity;
}

START_TEST(repeated_eigenvalues_match_a_dense_solver) {
    e3_task task;
    e3_affinity affinity = heptagon_affinity(&task);
    double dense[SIZE * SIZE] = {0}, values[SIZE];
    for (int i = 0; i < SIZE; i++)
        for (int e = affinity.starts[i]; e < affinity.starts[i + 1]; e++)
            dense[i * SIZE + affinity.entries[e].column] = affinity.entries[e].value;
    ck_assert(e3_symmetric_eigen(SIZE, dense, values));
    e3_eigenvectors eigen;
    REQUIRE(e3_leading_eigenvectors(&affinity, &eigen, &task) == E3SYM_OK);
    /* The 14 symmetries span 13 dimensions: the turns and the mirrors have the same sum. */
    ck_assert_int_ge(eigen.count, 13);
    for (int k = 0; k < 13; k++)
        ck_assert_double_eq_tol(eigen.values[k], values[k], 1e-3);
    e3_task_end(&task, E3SYM_OK);
}
END_TEST

static void assert_same_rows(const e3_eigenrow *a, const e3_eigenrow *b, int count) {
    for (int i = 0; i < count * BLOCK; i++)
        REQUIRE(fabsf(a[i / BLOCK].of[i % BLOCK] - b[i / BLOCK].of[i % BLOCK]) < 1e-2F);
}

START_TEST(kernels_match_their_references) {
    e3_task task;
    e3_affinity affinity = heptagon_affinity(&task);
    e3_random random = {1};
    e3_eigenrow block[SIZE], products[2][SIZE], grams[2][BLOCK];
    for (int i = 0; i < SIZE * BLOCK; i++)
        block[i / BLOCK].of[i % BLOCK] = (float)e3_random_normal(&random);
    for (e3_simd level = E3_SIMD_NARROW; level <= task.simd; level++) {
        e3_affinity_multiply_reference(&affinity, block, 0, SIZE, products[0]);
        E3_KERNEL(level, e3_affinity_multiply)(&affinity, block, 0, SIZE, products[1]);
        assert_same_rows(products[0], products[1], SIZE);
        e3_block_gram_reference(block, products[0], SIZE, grams[0]);
        E3_KERNEL(level, e3_block_gram)(block, products[0], SIZE, grams[1]);
        assert_same_rows(grams[0], grams[1], BLOCK);
        e3_block_mix_reference(products[0], SIZE, block);
        E3_KERNEL(level, e3_block_mix)(products[1], SIZE, block);
        assert_same_rows(products[0], products[1], SIZE);
    }
    e3_task_end(&task, E3SYM_OK);
}
END_TEST

START_TEST(affinities_match_their_reference) {
    e3_random random = {4};
    double points[3 * SIZE];
    vec3f normals[SIZE];
    e3_assignment assignments[SIZE];
    for (int i = 0; i < SIZE; i++) {
        vec3_store(e3_random_direction(&random), 3, points + 3 * (ptrdiff_t)i);
        normals[i] = vec3_narrow(e3_random_direction(&random));
        assignments[i] = (e3_assignment){i / 2, (int32_t)e3_random_below(&random, SIZE)};
    }
    e3_alignment_problem problem = {3, points, normals, NULL, SIZE, assignments, 0.3};
    e3_task task;
    e3_affinity plain, tuned;
    REQUIRE(e3_task_begin(&task, NULL, NULL) == E3SYM_OK);
    e3_simd best = task.simd;
    task.simd = E3_SIMD_REFERENCE;
    REQUIRE(e3_affinity_build(&problem, &plain, &task) == E3SYM_OK);
    ck_assert_int_gt(plain.starts[SIZE], 4 * (intmax_t)SIZE);
    for (task.simd = E3_SIMD_NARROW; task.simd <= best; task.simd++) {
        REQUIRE(e3_affinity_build(&problem, &tuned, &task) == E3SYM_OK);
        ck_assert_int_eq(tuned.starts[SIZE], plain.starts[SIZE]);
        for (int e = 0; e < plain.starts[SIZE]; e++) {
            ck_assert_int_eq(tuned.entries[e].column, plain.entries[e].column);
            ck_assert_float_eq_tol(tuned.entries[e].value, plain.entries[e].value, 1e-4F);
        }
    }
    e3_task_end(&task, E3SYM_OK);
}
END_TEST

START_TEST(lapack_is_given_no_bad_argument) {
    double matrix[] = {1, NAN, NAN, 1}, values[2];
    ck_assert(!e3_symmetric_eigen(0, matrix, values));
    ck_assert(!e3_symmetric_eigen(E3_MAX_EIGEN_SIZE + 1, matrix, values));
    ck_assert(!e3_symmetric_eigen(2, matrix, values));
}
END_TEST

static double cheapest_from(const float *costs, int row, unsigned used) {
    double best = row == CORNERS ? 0 : INFINITY;
    for (int j = 0; row < CORNERS && j < CORNERS; j++)
        if (!(used >> j & 1))
            best = e3_min(best,
                          costs[row * CORNERS + j] + cheapest_from(costs, row + 1, used | 1U << j));
    return best;
}

START_TEST(one_to_one_is_the_cheapest_permutation) {
    e3_random random = {2};
    for (int trial = 0; trial < 50; trial++) {
        float costs[SIZE];
        int rows[CORNERS];
        for (int i = 0; i < SIZE; i++)
            costs[i] = (float)e3_random_below(&random, 20);
        e3_one_to_one(costs, CORNERS, rows);
        double sum = 0;
        unsigned used = 0;
        for (int j = 0; j < CORNERS; j++) {
            sum += costs[rows[j] * CORNERS + j];
            used |= 1U << rows[j];
        }
        ck_assert_uint_eq(used, (1U << CORNERS) - 1);
        ck_assert_double_eq(sum, cheapest_from(costs, 0, 0));
    }
}
END_TEST

START_TEST(finds_the_group_of_a_surface) {
    static const char *const cases[][2] = {
        {"chair", "Cs"}, {"table", "C2v"}, {"C3", "C3"}, {"S4", "S4"}, {"D5", "D5"}};
    e3_random random = {3};
    e3_solid solid = make_shape(cases[_i][0], 1);
    pose_randomly(&solid, &random);
    e3sym_options options = default_options();
    options.method = E3SYM_METHOD_SPECTRAL;
    e3sym_result *result = detect_solid(&solid, &options);
    ck_assert_str_eq(e3sym_result_summary(result)->group, cases[_i][1]);
    const e3sym_alignment *first = e3sym_result_alignment(result, 0);
    ck_assert(first && !first->is_false && first->pair_count > 20 && !first->pairs);
    e3sym_result_free(result);
    e3_solid_free(&solid);
}
END_TEST

START_TEST(finds_the_group_of_an_outline) {
    enum {
        COUNT = 2000
    };
    static double points[2 * COUNT];
    for (ptrdiff_t i = 0; i < COUNT; i++) {
        double angle = 2 * E3_PI * (double)i / COUNT, radius = 1 + 0.3 * cos(3 * angle + 1);
        vec3_store((vec3){radius * cos(angle), radius * sin(angle), 0}, 2, points + 2 * i);
    }
    e3sym_shape shape;
    e3sym_shape_init(&shape, sizeof shape);
    shape.points = points;
    shape.point_count = COUNT;
    shape.dimensions = 2;
    e3sym_options options = default_options();
    options.method = E3SYM_METHOD_SPECTRAL;
    e3sym_result *result = detect_shape(&shape, &options);
    ck_assert_str_eq(e3sym_result_summary(result)->group, "D3");
    e3sym_result_free(result);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("spectral");
    TCase *all = tcase_create("all");
    tcase_add_test(all, repeated_eigenvalues_match_a_dense_solver);
    tcase_add_test(all, kernels_match_their_references);
    tcase_add_test(all, affinities_match_their_reference);
    tcase_add_test(all, lapack_is_given_no_bad_argument);
    tcase_add_test(all, one_to_one_is_the_cheapest_permutation);
    tcase_add_loop_test(all, finds_the_group_of_a_surface, 0, 5);
    tcase_add_test(all, finds_the_group_of_an_outline);
    suite_add_tcase(suite, all);
    return suite;
}
