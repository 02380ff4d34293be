#include "support/detect.h"
#include "support/forms.h"
#include "support/operations.h"
#include "support/require.h"
#include "support/suite.h"

#include <string.h>

static const char *const shapes[] = {"chair",
                                     "table",
                                     "blob",
                                     "gear:12",
                                     "gear:7",
                                     "propeller:3",
                                     "vase",
                                     "helical-gear:9",
                                     "bevel-gear:10",
                                     "Ci",
                                     "C2",
                                     "C2h",
                                     "C4h",
                                     "S4",
                                     "S6",
                                     "D2",
                                     "D2h",
                                     "D2d",
                                     "D3d",
                                     "D4d",
                                     "D3",
                                     "T",
                                     "Td",
                                     "Th",
                                     "O",
                                     "Oh",
                                     "I"};

static e3_solid aligned_copy(const e3_solid *solid, const e3sym_pose *pose) {
    e3sym_result *result = detect_solid(solid, NULL);
    e3sym_symmetry symmetry = symmetry_of(result);
    e3sym_shape shape = e3_solid_shape(solid);
    e3_solid moved = copy_of(solid);
    double matrix[16];
    REQUIRE_OK(e3sym_align(&shape, &symmetry, pose, NULL, matrix, &error));
    REQUIRE_OK(e3sym_transform(&shape, matrix, NULL, &moved.points->x, &error));
    e3sym_result_free(result);
    return moved;
}

static double miss_of(const e3_solid *solid, mat3 move) {
    e3_solid image = copy_of(solid);
    e3_solid_place(&image, move, 1, (vec3){0, 0, 0});
    double miss = farthest_from(&image, solid) / diagonal_of(solid);
    e3_solid_free(&image);
    return miss;
}

START_TEST(any_pose_gives_the_same_result) {
    e3_random random = {(uint64_t)_i};
    e3_solid solid = make_shape(shapes[_i], 1), first = aligned_copy(&solid, NULL);
    for (int trial = 0; trial < 3; trial++) {
        e3_solid_place(&solid, e3_random_rotation(&random), 1, e3_random_direction(&random));
        shuffle(&solid, &random);
        e3_solid again = aligned_copy(&solid, NULL);
        double miss = farthest_from(&again, &first);
        ck_assert_msg(miss < 3e-3, "%s moved by %g", shapes[_i], miss);
        e3_solid_free(&again);
    }
    e3_solid_free(&solid);
    e3_solid_free(&first);
}
END_TEST

START_TEST(x_is_a_mirror_and_z_the_main_axis) {
    static const struct {
        const char *name;
        int order;
    } cases[] = {{"chair", 1}, {"table", 2}, {"gear:7", 7}, {"gear:12", 12}, {"C3v", 3},
                 {"D2d", 2},   {"D3d", 3},   {"D4d", 4},    {"D2h", 2},      {"Td", 2},
                 {"Th", 2},    {"Oh", 4},    {"Ih", 2},     {"vase", 5}};
    e3_random random = {7};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        e3_solid solid = make_shape(cases[i].name, 2);
        pose_randomly(&solid, &random);
        e3_solid moved = aligned_copy(&solid, NULL);
        ck_assert_msg(miss_of(&moved, mat3_mirror((vec3){1, 0, 0})) < 2e-3, "%s", cases[i].name);
        ck_assert_msg(miss_of(&moved, mat3_rotation((vec3){0, 0, 1}, 2 * E3_PI / cases[i].order)) <
                          2e-3,
                      "%s", cases[i].name);
        e3_solid_free(&solid);
        e3_solid_free(&moved);
    }
}
END_TEST

START_TEST(other_conventions_are_followed) {
    e3_solid solid = make_shape("C3v", 3);
    pose_randomly(&solid, &(e3_random){3});
    e3sym_pose pose;
    e3sym_pose_init(&pose, sizeof pose);
    pose.up = E3SYM_Y;
    pose.mirror = E3SYM_Z;
    pose.ground = 1;
    e3_solid moved = aligned_copy(&solid, &pose);
    ck_assert_double_lt(miss_of(&moved, mat3_mirror((vec3){0, 0, 1})), 1e-3);
    ck_assert_double_lt(miss_of(&moved, mat3_rotation((vec3){0, 1, 0}, 2 * E3_PI / 3)), 1e-3);
    double lowest = INFINITY;
    for (size_t i = 0; i < moved.point_count; i++)
        lowest = e3_min(lowest, moved.points[i].y);
    ck_assert_double_eq_tol(lowest, 0, 1e-12 * diagonal_of(&moved));
    e3_solid_free(&solid);
    e3_solid_free(&moved);
}
END_TEST

START_TEST(a_mirror_line_goes_upright) {
    const double upright[][2] = {{0, 3}, {1, 1}, {-1, 1}, {2, -1}, {-2, -1}, {0, -2}};
    double first[6][2] = {0}, points[6][2], matrix[9];
    for (int turn = 0; turn < 7; turn++) {
        e3sym_shape shape;
        e3sym_shape_init(&shape, sizeof shape);
        shape.dimensions = 2;
        shape.point_count = 6;
        shape.points = upright;
        REQUIRE_OK(e3sym_rotation_matrix(2, NULL, (double[]){5, 8}, turn, matrix, &error));
        REQUIRE_OK(e3sym_transform(&shape, matrix, NULL, points[0], &error));
        shape.points = points;
        e3sym_result *result = detect_shape(&shape, NULL);
        e3sym_symmetry symmetry = symmetry_of(result);
        REQUIRE_OK(e3sym_align(&shape, &symmetry, NULL, NULL, matrix, &error));
        REQUIRE_OK(e3sym_transform(&shape, matrix, NULL, points[0], &error));
        if (!turn)
            memcpy(first, points, sizeof first);
        ck_assert_double_eq_tol(points[0][0], 0, 1e-9);
        for (int i = 0; i < 6; i++)
            ck_assert_double_eq_tol(points[i][0] + points[i][1], first[i][0] + first[i][1], 1e-9);
        e3sym_result_free(result);
    }
}
END_TEST

START_TEST(a_plane_survives_its_matrix) {
    double matrix[25], normal[4], offset;
    REQUIRE_OK(e3sym_mirror_matrix(4, (double[]){2, 0, 4, -4}, 3, matrix, &error));
    REQUIRE_OK(e3sym_matrix_plane(4, matrix, normal, &offset, &error));
    ck_assert_double_eq_tol(normal[0] * offset, 1.0 / 6, 1e-14);
    ck_assert_double_eq_tol(normal[3] * offset, -2.0 / 6, 1e-14);
    REQUIRE_OK(e3sym_rotation_matrix(3, (double[]){0, 0, 2}, (double[]){1, 0, 0}, E3_PI / 2, matrix,
                                     &error));
    ck_assert_double_eq_tol(matrix[7], -1, 1e-14);
    ck_assert_int_eq(e3sym_matrix_plane(3, matrix, normal, &offset, NULL), E3SYM_ERROR_ARGUMENT);
    ck_assert_int_eq(e3sym_mirror_matrix(3, (double[]){0, 0, 0}, 1, matrix, NULL),
                     E3SYM_ERROR_ARGUMENT);
}
END_TEST

START_TEST(the_nearest_pose_undoes_a_small_tilt) {
    e3_random random = {(uint64_t)_i};
    e3_solid solid = make_shape(shapes[_i], 1);
    e3_solid_place(&solid, mat3_rotation((vec3){0, 1, 0}, E3_PI / 2), 1, (vec3){0, 0, 0});
    e3_solid_place(&solid, mat3_rotation(e3_random_direction(&random), 0.05), 1,
                   (vec3){0.1, 0.2, 0.3});
    e3sym_pose pose;
    e3sym_pose_init(&pose, sizeof pose);
    pose.nearest = 1;
    e3_solid once = aligned_copy(&solid, &pose), twice = aligned_copy(&once, &pose);
    vec3 way = vec3_unit(vec3_sub(solid.points[0], solid.points[solid.point_count / 2]));
    ck_assert_double_lt(
        vec3_distance(way, vec3_unit(vec3_sub(once.points[0], once.points[solid.point_count / 2]))),
        0.052);
    ck_assert_double_lt(vec3_distance(once.points[0], twice.points[0]), 1e-3);
    if (e3_group_has_inversion(&solid.group))
        ck_assert_double_lt(miss_of(&once, mat3_scale(mat3_identity(), -1)), 1e-3);
    if (!strcmp(shapes[_i], "chair"))
        ck_assert_double_lt(miss_of(&once, mat3_mirror((vec3){0, 0, 1})), 1e-3);
    e3_solid_free(&twice);
    e3_solid_free(&once);
    e3_solid_free(&solid);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("align");
    TCase *quick = tcase_create("align"), *slow = tcase_create("every group");
    tcase_add_test(quick, x_is_a_mirror_and_z_the_main_axis);
    tcase_add_test(quick, other_conventions_are_followed);
    tcase_add_test(quick, a_mirror_line_goes_upright);
    tcase_add_test(quick, a_plane_survives_its_matrix);
    tcase_add_loop_test(slow, any_pose_gives_the_same_result, 0, sizeof shapes / sizeof *shapes);
    tcase_set_tags(slow, "slow");
    tcase_add_loop_test(quick, the_nearest_pose_undoes_a_small_tilt, 0,
                        sizeof shapes / sizeof *shapes);
    suite_add_tcase(suite, quick);
    suite_add_tcase(suite, slow);
    return suite;
}
