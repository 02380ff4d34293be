#include "support/detect.h"
#include "support/forms.h"
#include "support/operations.h"
#include "support/require.h"
#include "support/suite.h"

#include <string.h>

static const char *const shapes[] = {"chair", "aeroplane", "table", "propeller:5", "vase"};

static e3sym_repair *completed(const e3_solid *solid, const e3sym_result *result) {
    e3sym_shape shape = e3_solid_shape(solid);
    e3sym_symmetry symmetry = symmetry_of(result);
    e3sym_repair *repair;
    REQUIRE_OK(e3sym_complete(&shape, &symmetry, NULL, &repair, &error));
    ck_assert_mem_eq(repair->shape.points, solid->points, solid->point_count * sizeof(vec3));
    return repair;
}

/* The part beyond x = 0.08 and above the middle is gone. */
static bool is_missing(vec3 point, double middle) {
    return point.x > 0.08 && point.z > middle;
}

static double middle_of(const e3_solid *solid) {
    double sum = 0;
    for (size_t i = 0; i < solid->point_count; i++)
        sum += solid->points[i].z;
    return sum / (double)solid->point_count - 0.03;
}

static double area_of(const e3_solid *mesh) {
    double area = 0;
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        const vec3 *p = mesh->points;
        const uint32_t *c = mesh->triangles[i];
        area += vec3_length(vec3_cross(vec3_sub(p[c[1]], p[c[0]]), vec3_sub(p[c[2]], p[c[0]]))) / 2;
    }
    return area;
}

START_TEST(a_cut_scan_comes_within_a_hundredth_of_the_whole) {
    e3_solid mesh = make_shape(shapes[_i], 1), whole = copy_of(&mesh), cut = {0};
    e3sym_result *result = detect_solid(&mesh, NULL);
    sample_surface(&whole, 60000, &(e3_random){1});
    double middle = middle_of(&whole), size = diagonal_of(&mesh);
    for (size_t i = 0; i < whole.point_count; i++)
        if (!is_missing(whole.points[i], middle))
            e3_solid_add_point(&cut, whole.points[i]);
    ck_assert_double_gt(farthest_from(&whole, &cut), 0.05 * size);
    e3sym_repair *repair = completed(&cut, result);
    e3_solid made = solid_of(&repair->shape);
    ck_assert_double_lt(farthest_from(&whole, &made), 0.011 * size);
    ck_assert_double_lt(farthest_from(&made, &mesh), 0.002 * size);
    ck_assert_double_eq_tol((double)made.point_count / (double)whole.point_count, 1, 0.03);
    e3sym_repair_free(repair);
    repair = completed(&whole, result);
    ck_assert_uint_eq(repair->added_points, 0);
    e3sym_repair_free(repair);
    e3sym_result_free(result);
    for (e3_solid **each = (e3_solid *[]){&mesh, &whole, &cut, &made, NULL}; *each; each++)
        e3_solid_free(*each);
}
END_TEST

START_TEST(a_cut_mesh_gets_its_area_back) {
    e3_solid whole = make_shape(shapes[_i], 1);
    e3sym_result *result = detect_solid(&whole, NULL);
    subdivide(&whole);
    e3_solid cut = copy_of(&whole);
    double middle = middle_of(&whole), size = diagonal_of(&whole);
    cut.triangle_count = 0;
    for (size_t i = 0; i < whole.triangle_count; i++)
        if (!is_missing(whole.points[whole.triangles[i][0]], middle) ||
            e3_min(whole.points[whole.triangles[i][1]].x, whole.points[whole.triangles[i][2]].x) <
                0.02)
            memcpy(cut.triangles[cut.triangle_count++], whole.triangles[i], sizeof *cut.triangles);
    ck_assert_double_lt(area_of(&cut), 0.95 * area_of(&whole));
    e3sym_repair *repair = completed(&cut, result);
    e3_solid made = solid_of(&repair->shape);
    ck_assert_double_eq_tol(area_of(&made) / area_of(&whole), 1, 0.015);
    ck_assert_double_lt(farthest_from(&whole, &made), 0.01 * size);
    ck_assert_double_lt(farthest_from(&made, &whole), 0.002 * size);
    e3sym_repair_free(repair);
    repair = completed(&whole, result);
    ck_assert_uint_eq(repair->added_triangles, 0);
    e3sym_repair_free(repair);
    e3sym_result_free(result);
    for (e3_solid **each = (e3_solid *[]){&whole, &cut, &made, NULL}; *each; each++)
        e3_solid_free(*each);
}
END_TEST

START_TEST(a_sparser_side_is_no_hole) {
    e3_random random = {3};
    e3_solid dense = make_shape("pot", 1), uneven = {0};
    e3sym_result *result = detect_solid(&dense, NULL);
    sample_surface(&dense, 30000, &random);
    for (size_t i = 0; i < dense.point_count; i++)
        if (dense.points[i].x < 0 || !e3_random_below(&random, 6))
            e3_solid_add_point(&uneven, dense.points[i]);
    e3sym_repair *repair = completed(&uneven, result);
    /* Only a strip beside the dense side is taken for the rim of a hole. */
    for (size_t i = uneven.point_count; i < repair->shape.point_count; i++)
        ck_assert_double_lt(((const double *)repair->shape.points)[3 * i], 0.1);
    e3sym_repair_free(repair);
    e3sym_result_free(result);
    e3_solid_free(&uneven);
    e3_solid_free(&dense);
}
END_TEST

START_TEST(a_missing_atom_comes_back_once_with_its_label) {
    const double points[][3] = {{0, 0, 1}, {1, 0, 0}, {0, 1, 0}, {-1, 0, 0}};
    double matrix[16];
    e3sym_shape shape;
    e3sym_shape_init(&shape, sizeof shape);
    shape.points = points;
    shape.point_count = 4;
    shape.labels = (const int32_t[]){7, 1, 1, 1};
    e3sym_symmetry turn = symmetry_of_matrix(matrix);
    REQUIRE_OK(e3sym_rotation_matrix(3, points[0], points[0], E3_PI / 2, matrix, &error));
    e3sym_repair *repair;
    REQUIRE_OK(e3sym_complete(&shape, &turn, NULL, &repair, &error));
    ck_assert_uint_eq(repair->added_points, 1);
    ck_assert_int_eq(repair->shape.labels[4], 1);
    ck_assert_double_eq_tol(((const double *)repair->shape.points)[13], -1, 1e-14);
    e3sym_repair_free(repair);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("complete");
    TCase *quick = tcase_create("complete"), *slow = tcase_create("scans");
    int count = sizeof shapes / sizeof *shapes;
    tcase_add_loop_test(quick, a_cut_mesh_gets_its_area_back, 0, count);
    tcase_add_test(quick, a_sparser_side_is_no_hole);
    tcase_add_test(quick, a_missing_atom_comes_back_once_with_its_label);
    tcase_add_loop_test(slow, a_cut_scan_comes_within_a_hundredth_of_the_whole, 0, count);
    tcase_set_tags(slow, "slow");
    suite_add_tcase(suite, quick);
    suite_add_tcase(suite, slow);
    return suite;
}
