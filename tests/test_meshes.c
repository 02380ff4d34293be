/* The groups of whole meshes, the tolerance, and labels, colours and weights on a surface. */
#include "base/matrix.h"
#include "support/detect.h"
#include "support/forms.h"
#include "support/require.h"
#include "support/suite.h"

#include <string.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof *(array)))

static const char *const names[] = {"chair",
                                    "table",
                                    "aeroplane",
                                    "pot",
                                    "plate",
                                    "knife",
                                    "blob",
                                    "vase",
                                    "cylinder",
                                    "sphere",
                                    "gear:9",
                                    "gear:47",
                                    "gear:128",
                                    "helical-gear:31",
                                    "bevel-gear:60",
                                    "propeller:3",
                                    "propeller:11",
                                    "Ci",
                                    "C2",
                                    "C5",
                                    "C4v",
                                    "C3h",
                                    "S4",
                                    "S10",
                                    "D2",
                                    "D7",
                                    "D2d",
                                    "D5d",
                                    "D6h",
                                    "T",
                                    "Td",
                                    "Th",
                                    "O",
                                    "Oh",
                                    "I",
                                    "Ih"};

static const char *group_of(const e3sym_result *result) {
    return e3sym_result_summary(result)->group;
}

START_TEST(a_posed_mesh_has_its_true_group_and_mirrors) {
    e3_random random = {(uint64_t)_i};
    e3_solid solid = make_shape(names[_i], (uint64_t)_i);
    pose_randomly(&solid, &random);
    char expected[32];
    e3_group_name(&solid.group, 3, expected);
    e3sym_result *result = detect_solid(&solid, NULL);
    ck_assert_msg(strcmp(group_of(result), expected) == 0, "%s: %s, not %s", names[_i],
                  group_of(result), expected);
    vec3 normals[E3_MAX_AXES];
    int mirrors = e3_group_mirrors(&solid.group, normals);
    for (size_t i = 0; i < (size_t)mirrors; i++) {
        const e3sym_plane *plane = e3sym_result_plane(result, i);
        ck_assert(plane && plane->fit.holds && is_true_mirror(&solid, plane, 0.005));
    }
    const e3sym_plane *next = e3sym_result_plane(result, (size_t)mirrors);
    ck_assert(!next || (mirrors == 0 && !next->fit.holds && next->fit.rms <= 0.02));
    e3sym_result_free(result);
    e3_solid_free(&solid);
}
END_TEST

/* A box whose sides are nearly equal has a near miss for each. */
static e3_solid box_of(vec3 size) {
    e3_solid box = {0};
    for (int corner = 0; corner < 8; corner++)
        e3_solid_add_point(&box, (vec3){(corner & 1) * size.x, (corner >> 1 & 1) * size.y,
                                        (corner >> 2) * size.z});
    static const uint32_t sides[6][4] = {{0, 1, 3, 2}, {4, 5, 7, 6}, {0, 1, 5, 4},
                                         {2, 3, 7, 6}, {0, 2, 6, 4}, {1, 3, 7, 5}};
    for (int side = 0; side < 6; side++) {
        e3_solid_add_triangle(&box, sides[side][0], sides[side][1], sides[side][2]);
        e3_solid_add_triangle(&box, sides[side][0], sides[side][2], sides[side][3]);
    }
    return box;
}

START_TEST(a_prism_of_24_sides_is_round_and_one_of_12_is_not) {
    uint32_t sides = _i % 2 ? 24 : 12;
    double height = _i < 2 ? 0.1 : 3;
    e3_solid prism = {0};
    for (uint32_t k = 0; k < sides; k++) {
        double angle = 2 * E3_PI * k / sides;
        uint32_t next = 2 * ((k + 1) % sides);
        e3_solid_add_point(&prism, (vec3){cos(angle), sin(angle), 0});
        e3_solid_add_point(&prism, (vec3){cos(angle), sin(angle), height});
        e3_solid_add_triangle(&prism, 2 * k, next, next + 1);
        e3_solid_add_triangle(&prism, 2 * k, next + 1, 2 * k + 1);
    }
    e3sym_result *result = detect_solid(&prism, NULL);
    ck_assert_str_eq(group_of(result), sides == 24 ? "Dinfh" : "D12h");
    e3sym_result_free(result);
    e3_solid_free(&prism);
}
END_TEST

START_TEST(an_exact_mesh_keeps_its_group_at_a_tiny_tolerance) {
    static const char *const exact[] = {"chair", "table", "gear:31", "propeller:4", "Td", "D3d"};
    e3_random random = {(uint64_t)_i};
    e3_solid solid = make_shape(exact[_i], 1);
    pose_randomly(&solid, &random);
    char expected[32];
    e3_group_name(&solid.group, 3, expected);
    e3sym_options options = default_options();
    options.tolerance = 2e-5;
    e3sym_result *result = detect_solid(&solid, &options);
    ck_assert_str_eq(group_of(result), expected);
    e3sym_result_free(result);
    e3_solid_free(&solid);
}
END_TEST

START_TEST(a_near_miss_holds_at_the_tolerance_that_it_names) {
    e3_solid box = box_of((vec3){1, 1.045, 1.6});
    e3sym_result *result = detect_solid(&box, NULL);
    ck_assert_str_eq(group_of(result), "D2h");
    const e3sym_near *near = e3sym_result_near(result, 0);
    ck_assert(near && !near->fit.holds);
    e3sym_options options = default_options();
    for (int enough = 0; enough <= 1; enough++) {
        options.tolerance = near->fit.tolerance * (enough ? 1 : 0.9);
        e3sym_result *again = detect_solid(&box, &options);
        ck_assert_str_eq(group_of(again), enough ? "D4h" : "D2h");
        e3sym_result_free(again);
    }
    e3sym_result_free(result);
    e3_solid_free(&box);
}
END_TEST

static bool has_element(const e3sym_result *result, const e3sym_element *wanted) {
    const e3sym_element *element;
    for (size_t i = 0; (element = e3sym_result_element(result, i)); i++) {
        double gap = 0;
        for (int entry = 0; entry < 16; entry++)
            gap = e3_max(gap, fabs(element->matrix[entry] - wanted->matrix[entry]));
        if (gap < 0.15)
            return true;
    }
    return false;
}

START_TEST(what_holds_still_holds_at_a_larger_tolerance) {
    static const char *const shapes[] = {"chair",       "pot",   "gear:20",
                                         "propeller:3", "table", "knife"};
    e3_solid solid =
        _i < COUNT_OF(shapes) ? make_shape(shapes[_i], 2) : box_of((vec3){1, 1.02, 1.1});
    e3sym_options options = default_options();
    e3sym_result *tighter = NULL;
    for (int step = 0; step < 9; step++) {
        options.tolerance = 0.0005 * (1 << step);
        e3sym_result *result = detect_solid(&solid, &options);
        size_t order = e3sym_result_summary(result)->order;
        if (tighter && order) {
            ck_assert_uint_ne(e3sym_result_summary(tighter)->order, 0);
            for (size_t i = 0; i < e3sym_result_summary(tighter)->element_count; i++)
                ck_assert_msg(has_element(result, e3sym_result_element(tighter, i)),
                              "%s, then %s at %g", group_of(tighter), group_of(result),
                              options.tolerance);
        }
        e3sym_result_free(tighter);
        tighter = result;
    }
    e3sym_result_free(tighter);
    e3_solid_free(&solid);
}
END_TEST

enum {
    WITH_COLORS_IGNORED,
    WITH_COLORS,
    WITH_LABELS,
    WITH_WEIGHTS
};

START_TEST(a_label_on_a_can_breaks_its_symmetry) {
    e3_solid can = make_shape("cylinder", 0);
    for (int times = 0; times < 3; times++)
        subdivide(&can);
    e3_random random = {5};
    if (_i >= 4)
        sample_surface(&can, 20000, &random);
    int kind = _i % 4;
    uint8_t *colors = calloc(can.point_count, 3);
    int32_t *labels = calloc(can.point_count, sizeof *labels);
    float *weights = calloc(can.point_count, sizeof *weights);
    REQUIRE(colors && labels && weights);
    for (size_t i = 0; i < can.point_count; i++) {
        vec3 p = can.points[i];
        labels[i] = p.z > can.group.center.z && fabs(atan2(p.y, p.x)) < 1;
        colors[3 * i] = labels[i] ? 220 : 30;
        weights[i] = labels[i] ? 0 : 1;
    }
    e3sym_shape shape = e3_solid_shape(&can);
    shape.colors = colors;
    shape.labels = kind == WITH_LABELS ? labels : NULL;
    shape.weights = kind == WITH_WEIGHTS ? weights : NULL;
    e3sym_options options = default_options();
    options.use_colors = kind == WITH_COLORS;
    e3sym_result *result = detect_shape(&shape, &options);
    ck_assert_str_eq(group_of(result), kind == WITH_COLORS_IGNORED ? "Dinfh" : "Cs");
    if (kind != WITH_COLORS_IGNORED)
        ck_assert_double_gt(fabs(e3sym_result_plane(result, 0)->normal[1]), 0.998);
    e3sym_result_free(result);
    free(colors);
    free(labels);
    free(weights);
    e3_solid_free(&can);
}
END_TEST

START_TEST(a_given_mirror_is_scored_and_refined) {
    e3_solid chair = make_shape("chair", 3);
    e3_solid_place(&chair, mat3_identity(), 50, (vec3){7, 0, 0});
    e3sym_cloud *cloud = cloud_of(&chair, NULL);
    const double exact[16] = {-1, 0, 0, 14, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};
    double c = cos(0.08), s = sin(0.08), refined[16];
    const double rough[16] = {-c, -s, 0, 15, -s, c, 0, 15 * tan(0.04), 0, 0, 1, 0, 0, 0, 0, 1};
    e3sym_fit fit;
    REQUIRE_OK(e3sym_check(cloud, exact, NULL, NULL, &fit, &error));
    ck_assert(fit.holds && fit.rms < 1e-5);
    REQUIRE_OK(e3sym_check(cloud, rough, NULL, NULL, &fit, &error));
    ck_assert(!fit.holds && fit.tolerance > 0.01);
    REQUIRE_OK(e3sym_check(cloud, rough, NULL, refined, &fit, &error));
    ck_assert(fit.holds);
    for (int entry = 0; entry < 16; entry++)
        ck_assert_double_eq_tol(refined[entry], exact[entry], entry % 4 == 3 ? 0.02 : 1e-3);
    const double scaling[16] = {2, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};
    ck_assert_int_eq(e3sym_check(cloud, scaling, NULL, NULL, &fit, NULL), E3SYM_ERROR_ARGUMENT);
    e3sym_cloud_free(cloud);
    e3_solid_free(&chair);
}
END_TEST

START_TEST(refining_a_turn_keeps_a_true_order_and_finds_a_rough_one) {
    e3_solid gear = make_shape(_i ? "propeller:3" : "bevel-gear:16", 1);
    e3sym_cloud *cloud = cloud_of(&gear, NULL);
    double angle = 2 * E3_PI / (_i ? 3 : 16), given[16], refined[16];
    e3_isometry turn = {mat3_rotation(vec3_unit((vec3){0.02, 0, 1}), angle + 0.02 * _i), {0, 0, 0}};
    e3_matrix_store(&turn, 3, given);
    e3sym_fit fit;
    REQUIRE_OK(e3sym_check(cloud, given, NULL, refined, &fit, &error));
    ck_assert(fit.holds);
    ck_assert_double_eq_tol(atan2(refined[4], refined[0]), angle, 1e-4);
    e3sym_cloud_free(cloud);
    e3_solid_free(&gear);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("meshes");
    TCase *cases = tcase_create("groups");
    tcase_add_loop_test(cases, a_posed_mesh_has_its_true_group_and_mirrors, 0, COUNT_OF(names));
    tcase_add_loop_test(cases, a_prism_of_24_sides_is_round_and_one_of_12_is_not, 0, 4);
    tcase_add_loop_test(cases, an_exact_mesh_keeps_its_group_at_a_tiny_tolerance, 0, 6);
    tcase_add_test(cases, a_near_miss_holds_at_the_tolerance_that_it_names);
    tcase_add_loop_test(cases, what_holds_still_holds_at_a_larger_tolerance, 0, 7);
    tcase_add_loop_test(cases, a_label_on_a_can_breaks_its_symmetry, 0, 8);
    tcase_add_test(cases, a_given_mirror_is_scored_and_refined);
    tcase_add_loop_test(cases, refining_a_turn_keeps_a_true_order_and_finds_a_rough_one, 0, 2);
    suite_add_tcase(suite, cases);
    return suite;
}
