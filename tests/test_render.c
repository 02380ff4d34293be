#include "base/motion.h"
#include "e3sym.h"
#include "samples/parts.h"
#include "support/detect.h"
#include "support/forms.h"
#include "support/operations.h"
#include "support/require.h"
#include "support/suite.h"

enum {
    SIDE = 100
};

static int count_of(const uint8_t *pixels, int width, int panel,
                    bool (*is_wanted)(const uint8_t *)) {
    int count = 0;
    for (ptrdiff_t y = 0; y < SIDE; y++)
        for (ptrdiff_t x = 0; x < SIDE; x++)
            count += is_wanted(pixels + 3 * (y * width + (ptrdiff_t)panel * SIDE + x));
    return count;
}

static bool is_clay(const uint8_t *rgb) {
    return rgb[0] < 240 && rgb[0] > rgb[2] && rgb[0] < rgb[2] + 25;
}

static bool is_blue(const uint8_t *rgb) {
    return rgb[2] > rgb[0] + 20;
}

static bool is_red(const uint8_t *rgb) {
    return rgb[0] > rgb[1] + 40;
}

START_TEST(each_panel_shows_the_shape_its_plane_and_its_axis) {
    e3_solid solid = make_shape("vase", 1);
    e3sym_result *result = detect_solid(&solid, NULL);
    if (_i)
        sample_surface(&solid, 5000, &(e3_random){1});
    e3sym_shape shape = e3_solid_shape(&solid);
    static uint8_t pixels[3 * SIDE * 3 * SIDE];
    REQUIRE_OK(e3sym_render(&shape, result, 3 * SIDE, SIDE, NULL, pixels, &error));
    for (int panel = 0; panel < 3; panel++) {
        ck_assert_int_gt(count_of(pixels, 3 * SIDE, panel, is_clay), SIDE * SIDE / 40);
        ck_assert_int_gt(count_of(pixels, 3 * SIDE, panel, is_blue), 5);
        ck_assert_int_gt(count_of(pixels, 3 * SIDE, panel, is_red), 2);
    }
    ck_assert_int_eq(e3sym_render(&shape, result, 0, SIDE, NULL, pixels, NULL),
                     E3SYM_ERROR_ARGUMENT);
    e3sym_result_free(result);
    e3_solid_free(&solid);
}
END_TEST

static bool is_magenta(const uint8_t *rgb) {
    return rgb[0] > rgb[1] + 50 && rgb[2] > rgb[1] + 25;
}

START_TEST(an_exception_is_marked_where_it_is) {
    e3_solid solid = {0};
    e3_add_box(&solid, (vec3){-5, -3, 0}, (vec3){5, 3, 1});
    e3_add_box(&solid, (vec3){2.8, 0.8, 0.9}, (vec3){3.2, 1.2, 1.2});
    e3sym_shape shape = e3_solid_shape(&solid);
    e3sym_result *result = detect_shape(&shape, NULL);
    static uint8_t pixels[3 * SIDE * 3 * SIDE];
    REQUIRE_OK(e3sym_render(&shape, result, 3 * SIDE, SIDE, NULL, pixels, &error));
    for (int panel = 0; panel < 3; panel++)
        ck_assert_int_gt(count_of(pixels, 3 * SIDE, panel, is_magenta), 8);
    e3sym_glyphs *glyphs;
    REQUIRE_OK(e3sym_exception_glyphs_create(&shape, result, 0, NULL, &glyphs, &error));
    const e3sym_glyph *ball = e3sym_glyphs_get(glyphs, 0);
    ck_assert(ball && !e3sym_glyphs_get(glyphs, 1));
    ck_assert_str_eq(ball->name, "exception 1 (feature)");
    for (size_t i = 0; i < ball->shape.point_count; i++)
        ck_assert_double_lt(vec3_distance(vec3_load((const double *)ball->shape.points + 3 * i, 3),
                                          (vec3){3, 1, 1.1}),
                            0.8);
    e3sym_glyphs_free(glyphs);
    e3sym_result_free(result);
    e3_solid_free(&solid);
}
END_TEST

START_TEST(a_flat_shape_has_one_panel) {
    e3sym_shape shape;
    e3sym_shape_init(&shape, sizeof shape);
    shape.dimensions = 2;
    shape.point_count = 3;
    shape.points = (const double[]){0, 3, 1, 0, -1, 0};
    e3sym_result *result = detect_shape(&shape, NULL);
    static uint8_t pixels[3 * SIDE * 3 * SIDE];
    REQUIRE_OK(e3sym_render(&shape, result, 3 * SIDE, SIDE, NULL, pixels, &error));
    ck_assert_int_gt(count_of(pixels, 3 * SIDE, 1, is_blue), SIDE / 2);
    ck_assert_int_eq(count_of(pixels, 3 * SIDE, 2, is_blue), 0);
    e3sym_result_free(result);
}
END_TEST

START_TEST(glyphs_lie_on_their_planes_and_axes) {
    e3_solid solid = make_shape("gear:8", 1);
    pose_randomly(&solid, &(e3_random){1});
    e3sym_result *result = detect_solid(&solid, NULL);
    e3sym_shape shape = e3_solid_shape(&solid);
    e3sym_glyphs *glyphs;
    REQUIRE_OK(e3sym_glyphs_create(&shape, result, 4, NULL, &glyphs, &error));
    double size = e3sym_result_summary(result)->cloud.diameter;
    for (size_t i = 0; i < 4; i++) {
        const e3sym_glyph *sheet = e3sym_glyphs_get(glyphs, i),
                          *rod = e3sym_glyphs_get(glyphs, 4 + i);
        const e3sym_plane *plane = e3sym_result_plane(result, sheet->index);
        const e3sym_axis *axis = e3sym_result_axis(result, rod->index);
        const double *corners = sheet->shape.points;
        for (ptrdiff_t k = 0; k < 4; k++)
            ck_assert_double_eq_tol(e3_dot(plane->normal, corners + 3 * k, 3), -plane->offset,
                                    1e-9 * size);
        ck_assert_double_gt(sqrt(e3_squared_distance(corners, corners + 6, 3)), 0.9 * size);
        vec3 end = vec3_sub(vec3_load(rod->ends[0], 3), vec3_load(axis->point, 3));
        ck_assert_double_lt(vec3_length(vec3_across(end, vec3_load(axis->direction, 3))),
                            1e-9 * size);
    }
    ck_assert_str_eq(e3sym_glyphs_get(glyphs, 4)->name, "axis 1 (8-fold)");
    ck_assert_ptr_null(e3sym_glyphs_get(glyphs, 8));
    e3sym_glyphs_free(glyphs);
    e3sym_result_free(result);
    e3_solid_free(&solid);
}
END_TEST

START_TEST(the_ramp_runs_from_blue_to_red) {
    uint8_t colors[5][3];
    e3sym_color_ramp((const double[]){-2, 0, 2, INFINITY, NAN}, 5, 2, colors[0]);
    ck_assert(is_blue(colors[0]) && is_red(colors[2]));
    ck_assert(colors[1][0] == colors[1][2] && colors[4][0] < colors[1][0]);
    ck_assert_mem_eq(colors[2], colors[3], 3);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("render");
    TCase *cases = tcase_create("render");
    tcase_add_loop_test(cases, each_panel_shows_the_shape_its_plane_and_its_axis, 0, 2);
    tcase_add_test(cases, a_flat_shape_has_one_panel);
    tcase_add_test(cases, an_exception_is_marked_where_it_is);
    tcase_add_test(cases, glyphs_lie_on_their_planes_and_axes);
    tcase_add_test(cases, the_ramp_runs_from_blue_to_red);
    suite_add_tcase(suite, cases);
    return suite;
}
