#include "support/detect.h"
#include "support/forms.h"
#include "support/operations.h"
#include "support/require.h"
#include "support/suite.h"

#include <string.h>

/* Moves the surface towards the z axis by `depth` at `site`, and by less up to 0.08 away. */
static void dent(e3_solid *solid, vec3 site, double depth) {
    vec3 inward = vec3_unit((vec3){-site.x, -site.y, 0});
    for (size_t i = 0; i < solid->point_count; i++) {
        double share = e3_min(vec3_distance(solid->points[i], site) / 0.08, 1);
        solid->points[i] =
            vec3_step(solid->points[i], depth * e3_square(1 - share * share), inward);
    }
}

/* As a mesh, as one that is inside out, and as a scan; each with a dent and with a bump. */
START_TEST(a_planted_dent_is_found_with_its_depth) {
    e3_random random = {1};
    e3_solid solid = make_shape("sphere", 1);
    e3sym_result *result = detect_solid(&solid, NULL);
    subdivide(&solid);
    if (_i / 2 == 2)
        sample_surface(&solid, 30000, &random);
    for (size_t i = 0; _i / 2 == 1 && i < solid.triangle_count; i++)
        memcpy(solid.triangles[i], (uint32_t[]){solid.triangles[i][1], solid.triangles[i][0]},
               2 * sizeof(uint32_t));
    vec3 site = solid.points[0];
    for (size_t i = 0; i < solid.point_count; i++)
        site = solid.points[i].x > site.x ? solid.points[i] : site;
    double depth = _i % 2 ? -0.02 : 0.02,
           *distances = calloc(solid.point_count + 1, sizeof *distances);
    dent(&solid, site, depth);
    e3sym_shape shape = e3_solid_shape(&solid);
    e3sym_symmetry symmetry = symmetry_of(result);
    e3sym_spread spread;
    REQUIRE_OK(e3sym_deviation(&shape, &symmetry, NULL, distances, &spread, &error));
    ck_assert_double_eq_tol(distances[spread.largest_point], -depth, 0.0015);
    ck_assert_double_eq_tol(spread.largest, 0.02, 0.0015);
    ck_assert_double_lt(vec3_distance(solid.points[spread.largest_point], site), 0.03);
    double sum = 0, elsewhere = 0;
    for (size_t i = 0; i < solid.point_count; i++) {
        sum += e3_square(distances[i]);
        if (vec3_distance(solid.points[i], site) > 0.09)
            elsewhere = e3_max(elsewhere, fabs(distances[i]));
    }
    ck_assert_double_lt(elsewhere, 0.003); /* the sphere's facets */
    ck_assert_double_eq_tol(spread.rms, sqrt(sum / (double)solid.point_count), 1e-9);
    free(distances);
    e3sym_result_free(result);
    e3_solid_free(&solid);
}
END_TEST

/* A flat strip from x = -1 to 2, with a wall of two triangles that stands on it. The wall's top
 * edge lies on a second strip, so that all its vertices are on the surface's copy. */
START_TEST(insides_count_and_what_is_past_a_rim_does_not) {
    const double points[][3] = {{-1, 0, 0},    {2, 0, 0},     {2, 1, 0},       {-1, 1, 0},
                                {-1, 0, 0.4},  {1, 0, 0.4},   {1, 1, 0.4},     {-1, 1, 0.4},
                                {0.5, 0.2, 0}, {0.5, 0.8, 0}, {0.5, 0.8, 0.4}, {0.5, 0.2, 0.4}};
    double matrix[16], distances[12];
    e3sym_shape shape;
    e3sym_shape_init(&shape, sizeof shape);
    shape.points = points;
    shape.point_count = 12;
    shape.triangles = (const uint32_t[]){0, 1, 2, 0, 2, 3, 4, 6, 5, 4, 7, 6, 8, 9, 10, 8, 10, 11};
    shape.triangle_count = 6;
    e3sym_symmetry mirror = symmetry_of_matrix(matrix);
    REQUIRE_OK(e3sym_mirror_matrix(3, (double[]){1, 0, 0}, 0, matrix, &error));
    e3sym_spread spread;
    REQUIRE_OK(e3sym_deviation(&shape, &mirror, NULL, distances, &spread, &error));
    ck_assert(isnan(distances[1]) && isnan(distances[2]) && fabs(distances[0]) < 1e-6);
    ck_assert_double_eq_tol(spread.largest, 0.2, 1e-3);
    ck_assert_uint_ge(spread.largest_point, 8);
}
END_TEST

START_TEST(points_that_take_no_part_have_no_distance_or_partner) {
    const double points[][3] = {{1, 0, 0}, {NAN, 0, 0}, {-1, 0, 0}, {0, 2, 0}, {5, 5, 5}};
    double matrix[16], distances[5];
    int64_t partners[5] = {0};
    e3sym_shape shape;
    e3sym_shape_init(&shape, sizeof shape);
    shape.points = points;
    shape.point_count = 5;
    shape.weights = (const float[]){1, 1, 1, 1, 0};
    e3sym_symmetry mirror = symmetry_of_matrix(matrix);
    REQUIRE_OK(e3sym_mirror_matrix(3, points[0], 0, matrix, &error));
    REQUIRE_OK(e3sym_deviation(&shape, &mirror, NULL, distances, NULL, &error));
    ck_assert(distances[0] == 0 && isnan(distances[1]) && isnan(distances[4]));
    REQUIRE_OK(e3sym_pairs(&shape, &mirror, NULL, partners, NULL, &error));
    ck_assert(!memcmp(partners, ((int64_t[]){2, -1, 0, 3, -1}), sizeof partners));
}
END_TEST

START_TEST(landmarks_pair_one_to_one_and_by_label) {
    /* The nearest point to the images of both 0 and 1 is 2. */
    const double points[][2] = {{1, 0}, {1, 0.1}, {-1, 0.06}, {-1, 0.2}, {0, 3}};
    double matrix[9];
    int64_t partners[5] = {0};
    e3sym_shape shape;
    e3sym_shape_init(&shape, sizeof shape);
    shape.dimensions = 2;
    shape.points = points;
    shape.point_count = 5;
    e3sym_symmetry mirror = symmetry_of_matrix(matrix);
    REQUIRE_OK(e3sym_mirror_matrix(2, points[0], 0, matrix, &error));
    REQUIRE_OK(e3sym_pairs(&shape, &mirror, NULL, partners, NULL, &error));
    ck_assert(!memcmp(partners, ((int64_t[]){2, 3, 0, 1, 4}), sizeof partners));
    shape.labels = (const int32_t[]){1, 2, 2, 1, 0};
    REQUIRE_OK(e3sym_pairs(&shape, &mirror, NULL, partners, NULL, &error));
    ck_assert(!memcmp(partners, ((int64_t[]){3, 2, 1, 0, 4}), sizeof partners));
}
END_TEST

START_TEST(a_symmetry_that_is_not_there_is_an_error) {
    e3_solid solid = make_shape("chair", 1);
    e3sym_result *result = detect_solid(&solid, NULL);
    e3sym_shape shape = e3_solid_shape(&solid);
    e3sym_symmetry symmetry = symmetry_of(result);
    double *distances = calloc(shape.point_count, sizeof *distances);
    symmetry.choice = E3SYM_CHOOSE_AXIS;
    ck_assert_int_eq(e3sym_deviation(&shape, &symmetry, NULL, distances, NULL, NULL),
                     E3SYM_ERROR_NO_SYMMETRY);
    symmetry.choice = E3SYM_CHOOSE_MATRIX;
    symmetry.matrix = (const double[16]){2, [5] = 1, [10] = 1, [15] = 1};
    ck_assert_int_eq(e3sym_deviation(&shape, &symmetry, NULL, distances, NULL, NULL),
                     E3SYM_ERROR_ARGUMENT);
    ck_assert_int_eq(e3sym_deviation(&shape, NULL, NULL, distances, NULL, NULL),
                     E3SYM_ERROR_ARGUMENT);
    free(distances);
    e3sym_result_free(result);
    e3_solid_free(&solid);
}
END_TEST

START_TEST(the_diameter_is_that_of_every_pair) {
    e3_random random = {(uint64_t)_i};
    e3_solid solid = make_shape((const char *[]){"sphere", "cylinder", "blob", "chair"}[_i % 4], 1);
    sample_surface(&solid, (size_t[]){2, 17, 1500}[_i / 4], &random);
    pose_randomly(&solid, &random);
    double longest = 0, diameter;
    for (size_t i = 0; i < solid.point_count; i++)
        for (size_t k = 0; k < i; k++)
            longest = e3_max(longest, vec3_distance(solid.points[i], solid.points[k]));
    e3sym_shape shape = e3_solid_shape(&solid);
    REQUIRE_OK(e3sym_diameter(&shape, NULL, &diameter, &error));
    ck_assert_double_eq_tol(diameter / longest, 1, 1e-13);
    e3_solid_free(&solid);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("deviation, pairs and diameter");
    TCase *cases = tcase_create("measures");
    tcase_add_loop_test(cases, a_planted_dent_is_found_with_its_depth, 0, 6);
    tcase_add_test(cases, insides_count_and_what_is_past_a_rim_does_not);
    tcase_add_test(cases, points_that_take_no_part_have_no_distance_or_partner);
    tcase_add_test(cases, landmarks_pair_one_to_one_and_by_label);
    tcase_add_test(cases, a_symmetry_that_is_not_there_is_an_error);
    tcase_add_loop_test(cases, the_diameter_is_that_of_every_pair, 0, 12);
    suite_add_tcase(suite, cases);
    return suite;
}
