/* The paper's metrics, on a box whose answers can be worked out. */
#include "e3sym.h"
#include "samples/parts.h"
#include "support/require.h"
#include "support/suite.h"

/* 2 by 3 by 6, so that its diagonal is 7, and centred on (100, 0, 0). */
static void add_box(e3sym_score *score, const double *found, size_t found_count,
                    size_t truth_count) {
    static const double truth[] = {2, 0, 0, -200, 0, 1, 0, 0};
    e3_solid box = {0};
    e3_add_box(&box, (vec3){99, -1.5, -3}, (vec3){101, 1.5, 3});
    e3sym_shape shape = e3_solid_shape(&box);
    REQUIRE_OK(e3sym_score_add(score, &shape, found, found_count, truth, truth_count, &error));
    e3_solid_free(&box);
}

static e3sym_score empty_score(void) {
    e3sym_score score;
    e3sym_score_init(&score, sizeof score);
    return score;
}

START_TEST(hits_extras_and_misses_add_up) {
    e3sym_score score = empty_score();
    /* A hit with the other sign, a plane within 30 degrees of it, and an unlabelled mirror. */
    add_box(&score, (const double[]){-1, 0, 0, 100, 1, 0.3, 0, -100, 0, 0, 1, 0}, 3, 2);
    ck_assert_uint_eq(score.planes, 2);
    ck_assert_double_eq_tol(score.f_score, 2.0 / 4, 1e-12);
    ck_assert_double_lt(score.sde, 1e-12);
    add_box(&score, NULL, 0, 1);
    ck_assert_double_eq_tol(score.f_score, 2.0 / 5, 1e-12);
    ck_assert(score.shapes == 2 && score.valid_firsts == 1);
}
END_TEST

START_TEST(a_shifted_plane_passes_some_thresholds) {
    e3sym_score score = empty_score();
    add_box(&score, (const double[]){1, 0, 0, -100 - 7 * 0.055}, 1, 1);
    ck_assert_double_eq_tol(score.f_score, 15.0 / 20, 1e-12);
    ck_assert_uint_eq(score.valid_firsts, 0);
}
END_TEST

/* The image moves by 0.02 along x. The two faces across x, half of the area, miss by that much. */
START_TEST(the_error_is_in_square_diagonals) {
    e3sym_score score = empty_score();
    add_box(&score, (const double[]){1, 0, 0, -100.01}, 1, 1);
    ck_assert_double_eq_tol(score.sde / e3_square(0.02 / 7), 0.5, 0.03);
}
END_TEST

START_TEST(a_plane_needs_a_normal) {
    e3sym_score score = empty_score();
    e3sym_shape shape;
    e3sym_shape_init(&shape, sizeof shape);
    e3sym_error error;
    ck_assert_int_eq(
        e3sym_score_add(&score, &shape, (const double[]){0, 0, 0, 1}, 1, NULL, 0, &error),
        E3SYM_ERROR_ARGUMENT);
    ck_assert_str_eq(error.message, "a plane is not finite, or its normal is zero");
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("score");
    TCase *cases = tcase_create("score");
    tcase_add_test(cases, hits_extras_and_misses_add_up);
    tcase_add_test(cases, a_shifted_plane_passes_some_thresholds);
    tcase_add_test(cases, the_error_is_in_square_diagonals);
    tcase_add_test(cases, a_plane_needs_a_normal);
    suite_add_tcase(suite, cases);
    return suite;
}
