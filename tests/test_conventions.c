/* The numbers that docs/conventions.md and docs/limits.md promise. */
#include "base/threads.h"
#include "samples/parts.h"
#include "support/detect.h"
#include "support/forms.h"
#include "support/require.h"
#include "support/suite.h"

static void assert_group(const e3sym_shape *shape, const e3sym_options *options, const char *name) {
    e3sym_result *result = detect_shape(shape, options);
    ck_assert_str_eq(e3sym_result_summary(result)->group, name);
    e3sym_result_free(result);
}

START_TEST(a_normal_is_a_unit_whose_largest_coordinate_is_positive) {
    e3_random random = {(uint64_t)_i};
    e3_solid solid = make_shape("Oh", 0);
    solid.triangle_count *= (size_t)_i;
    pose_randomly(&solid, &random);
    e3sym_result *result = detect_solid(&solid, NULL);
    ck_assert_uint_eq(e3sym_result_summary(result)->plane_count, 9);
    for (size_t i = 0; i < 9; i++) {
        const double *n = e3sym_result_plane(result, i)->normal;
        ck_assert_double_eq_tol(vec3_length((vec3){n[0], n[1], n[2]}), 1, 1e-12);
        ck_assert_double_gt(fmax(n[0], fmax(n[1], n[2])), -fmin(n[0], fmin(n[1], n[2])));
    }
    e3sym_result_free(result);
    e3_solid_free(&solid);
}

START_TEST(the_tolerance_of_a_tube_and_a_plate) {
    e3_solid solid = {0};
    if (_i)
        e3_add_lathe(&solid, (e3_corner[]){{0, 0}, {10, 0}, {10, 6000}, {0, 6000}}, 4, 48);
    else
        e3_add_box(&solid, (vec3){0, 0, 0}, (vec3){100, 40, 5});
    e3sym_result *result = detect_solid(&solid, NULL);
    const e3sym_summary *summary = e3sym_result_summary(result);
    ck_assert_double_eq_tol(summary->tolerance * summary->cloud.diameter / (_i ? 0.2 : 0.04), 1,
                            0.25);
    e3sym_result_free(result);
    e3_solid_free(&solid);
}

START_TEST(colours_of_a_mesh_match_within_48) {
    e3_solid solid = make_shape("table", 0);
    uint8_t *colors = calloc(solid.point_count, 3);
    REQUIRE(colors);
    for (size_t i = 0; i < solid.point_count; i++)
        colors[3 * i + 1] = solid.points[i].x < 0 ? 0 : _i ? 70 : 47;
    e3sym_shape shape = e3_solid_shape(&solid);
    shape.colors = colors;
    e3sym_options options = default_options();
    assert_group(&shape, &options, "C2v");
    options.use_colors = 1;
    assert_group(&shape, &options, _i ? "Cs" : "C2v");
    free(colors);
    e3_solid_free(&solid);
}

START_TEST(a_weight_of_zero_removes_its_triangles) {
    e3_solid solid = {0};
    e3_add_box(&solid, (vec3){0, 0, 0}, (vec3){3, 2, 1});
    e3_add_box(&solid, (vec3){4, 3, 2}, (vec3){5, 7, 4});
    REQUIRE(solid.point_count <= 32);
    float weights[32];
    for (size_t i = 0; i < solid.point_count; i++)
        weights[i] = solid.points[i].x < 3.5 ? 1 : 0;
    e3sym_shape shape = e3_solid_shape(&solid);
    assert_group(&shape, NULL, "C1");
    shape.weights = weights;
    assert_group(&shape, NULL, "D2h");
    e3_solid_free(&solid);
}

START_TEST(exceptions_come_largest_first) {
    e3_solid solid = {0};
    e3_add_box(&solid, (vec3){-50, -30, 0}, (vec3){50, 30, 5});
    for (int i = 0; i < 4; i++) {
        vec3 low = {5 + 11 * i, 4 + 6 * i, 5};
        double side = 1 + (i * 3 + 1) % 4 * 0.5;
        e3_add_box(&solid, low, vec3_add(low, (vec3){side, side, side}));
    }
    e3sym_result *result = detect_solid(&solid, NULL);
    ck_assert_str_eq(e3sym_result_overall(result)->group, "D2h");
    ck_assert_uint_eq(e3sym_result_overall(result)->exception_count, 4);
    for (size_t i = 1; i < 4; i++)
        ck_assert_double_gt(e3sym_result_exception(result, i - 1)->share,
                            e3sym_result_exception(result, i)->share);
    e3sym_result_free(result);
    e3_solid_free(&solid);
}

START_TEST(the_highest_order_is_counted) {
    e3_solid ring = {0};
    for (int i = 0; i < E3SYM_MAX_ORDER; i++)
        e3_solid_add_point(&ring, e3_polar(1, 2 * E3_PI * i / E3SYM_MAX_ORDER, 0));
    e3sym_shape shape = e3_solid_shape(&ring);
    e3sym_options options = default_options();
    options.kind = E3SYM_KIND_DISCRETE;
    assert_group(&shape, &options, "D256h");
    e3_solid_free(&ring);
}

/* The arrays are far shorter than their counts, so a call that began its work would crash. */
START_TEST(a_size_past_its_limit_is_refused_unread) {
    e3_solid solid = make_shape("chair", 0);
    e3sym_shape shape = e3_solid_shape(&solid);
    if (_i)
        shape.triangle_count = E3SYM_MAX_TRIANGLES + 1;
    else
        shape.point_count = E3SYM_MAX_POINTS + 1;
    ck_assert_int_eq(e3sym_detect_shape(&shape, NULL, &(e3sym_result *){0}, NULL),
                     E3SYM_ERROR_LIMIT);
    ck_assert_int_eq(e3sym_diameter(&shape, NULL, &(double){0}, NULL), E3SYM_ERROR_LIMIT);
    e3_solid_free(&solid);
}

START_TEST(a_call_has_at_most_256_threads) {
    ck_assert_int_eq(e3_threads(1000), 256);
}

Suite *test_suite(void) {
    Suite *suite = suite_create("conventions");
    TCase *tests = tcase_create("conventions");
    tcase_add_loop_test(tests, a_normal_is_a_unit_whose_largest_coordinate_is_positive, 0, 2);
    tcase_add_loop_test(tests, the_tolerance_of_a_tube_and_a_plate, 0, 2);
    tcase_add_loop_test(tests, colours_of_a_mesh_match_within_48, 0, 2);
    tcase_add_test(tests, a_weight_of_zero_removes_its_triangles);
    tcase_add_test(tests, exceptions_come_largest_first);
    tcase_add_test(tests, the_highest_order_is_counted);
    tcase_add_loop_test(tests, a_size_past_its_limit_is_refused_unread, 0, 2);
    tcase_add_test(tests, a_call_has_at_most_256_threads);
    suite_add_tcase(suite, tests);
    return suite;
}
