#include "support/detect.h"
#include "support/forms.h"
#include "support/operations.h"
#include "support/require.h"
#include "support/suite.h"

#include <stdlib.h>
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

START_TEST(much_is_made_up_only_by_a_symmetry_that_is_sure_or_chosen) {
    e3_solid vase = make_shape("vase", 1), piece = {0};
    e3sym_result *result = detect_solid(&vase, NULL);
    ((e3sym_overall *)e3sym_result_overall(result))->confidence = 0.6;
    sample_surface(&vase, 6000, &(e3_random){1});
    for (size_t i = 0; i < vase.point_count; i++)
        if (vase.points[i].x > 0.03)
            e3_solid_add_point(&piece, vase.points[i]);
    e3sym_shape shape = e3_solid_shape(&piece);
    e3sym_symmetry symmetry = symmetry_of(result);
    e3sym_repair *repair;
    ck_assert_int_eq(e3sym_complete(&shape, &symmetry, NULL, &repair, NULL),
                     E3SYM_ERROR_NO_SYMMETRY);
    symmetry.choice = E3SYM_CHOOSE_OVERALL;
    REQUIRE_OK(e3sym_complete(&shape, &symmetry, NULL, &repair, &error));
    ck_assert_uint_gt(repair->added_points, piece.point_count / 2);
    e3sym_repair_free(repair);
    e3sym_result_free(result);
    e3_solid_free(&piece);
    e3_solid_free(&vase);
}
END_TEST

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
    e3sym_shape given = e3_solid_shape(&cut), all = e3_solid_shape(&whole);
    ck_assert_double_lt(area_of(&given), 0.97 * area_of(&all));
    e3sym_repair *repair = completed(&cut, result);
    e3_solid made = solid_of(&repair->shape);
    ck_assert_double_eq_tol(area_of(&repair->shape) / area_of(&all), 1, 0.015);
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

/* An egg with a mirror in x = 0, but for some natural unevenness. With a wall, it is hollow. */
static e3_solid uneven_egg(double wall) {
    e3_solid egg = make_shape("sphere", 1);
    subdivide(&egg);
    e3_solid_place(&egg, e3_random_rotation(&(e3_random){2}), 1, (vec3){0, 0, 0});
    for (size_t i = 0; i < egg.point_count; i++) {
        vec3 p = vec3_unit(egg.points[i]);
        egg.points[i] =
            vec3_scale(p, 1 + 0.1 * p.y + 0.2 * p.z * p.z + 0.015 * sin(4 * p.x + 3 * p.y));
    }
    e3_solid outer = copy_of(&egg);
    for (size_t i = 0; wall > 0 && i < outer.point_count; i++)
        e3_solid_add_point(&egg, vec3_scale(outer.points[i], 1 - wall));
    for (size_t i = 0; wall > 0 && i < outer.triangle_count; i++) {
        uint32_t *c = outer.triangles[i], count = (uint32_t)outer.point_count;
        e3_solid_add_triangle(&egg, c[0] + count, c[2] + count, c[1] + count);
    }
    e3_solid_free(&outer);
    return egg;
}

static const vec3 defects[2] = {{0.95, 0.3, 0.1}, {-0.7, -0.4, 0.6}};

static e3sym_repair *mended(const e3_solid *solid, const vec3 *at, int patch_only) {
    double matrix[16];
    e3sym_shape shape = e3_solid_shape(solid);
    e3sym_symmetry mirror = symmetry_of_matrix(matrix);
    e3sym_repair *repair;
    REQUIRE_OK(e3sym_mirror_matrix(3, (double[]){1, 0, 0}, 0, matrix, &error));
    REQUIRE_OK(
        e3sym_complete_at(&shape, &mirror, at ? &at->x : NULL, patch_only, NULL, &repair, &error));
    return repair;
}

/* Of a solid egg, and through both sides of a thin wall. */
START_TEST(holes_are_closed_and_unevenness_is_left) {
    e3_solid whole = uneven_egg(_i ? 0.03 : 0), holed = copy_of(&whole);
    e3sym_repair *repair = mended(&whole, NULL, 0);
    ck_assert(repair->only_moved);
    e3sym_repair_free(repair);
    holed.triangle_count = 0;
    for (size_t i = 0; i < whole.triangle_count; i++) {
        vec3 p = whole.points[whole.triangles[i][0]];
        if (vec3_distance(p, defects[0]) > 0.35 && vec3_distance(p, defects[1]) > 0.3)
            memcpy(holed.triangles[holed.triangle_count++], whole.triangles[i],
                   sizeof *holed.triangles);
    }
    e3sym_shape all = e3_solid_shape(&whole);
    repair = mended(&holed, NULL, 0);
    ck_assert(is_closed(&repair->shape) && !repair->open_edges);
    ck_assert_double_eq_tol(area_of(&repair->shape) / area_of(&all), 1, 0.003);
    ck_assert_double_eq_tol(volume_of(&repair->shape) / volume_of(&all), 1, 0.01);
    e3sym_repair *one = mended(&holed, &defects[1], 0);
    ck_assert(one->open_edges && one->added_triangles);
    for (size_t i = holed.point_count; i < one->shape.point_count; i++)
        ck_assert_double_lt(vec3_distance(((const vec3 *)one->shape.points)[i], defects[1]), 0.5);
    e3sym_repair_free(one);
    e3sym_repair_free(repair);
    e3_solid_free(&holed);
    e3_solid_free(&whole);
}
END_TEST

static int by_value(const void *a, const void *b) {
    return (*(const uint64_t *)a > *(const uint64_t *)b) -
           (*(const uint64_t *)a < *(const uint64_t *)b);
}

static int repeated_half_edges(const e3sym_shape *mesh) {
    size_t count = 3 * mesh->triangle_count;
    const vec3 *points = mesh->points;
    uint64_t *edges = calloc(count, sizeof *edges);
    for (size_t i = 0; i < count; i++)
        edges[i] = 3 * e3_hash_point(vec3_narrow(points[mesh->triangles[i]])) +
                   e3_hash_point(vec3_narrow(points[mesh->triangles[i % 3 == 2 ? i - 2 : i + 1]]));
    qsort(edges, count, sizeof *edges, by_value);
    int repeats = 0;
    for (size_t i = 1; i < count; i++)
        repeats += edges[i] == edges[i - 1];
    free(edges);
    return repeats;
}

/* The rim of the hole has teeth and islands. */
START_TEST(a_mended_mesh_has_two_faces_at_each_edge) {
    e3_random random = {(uint64_t)_i};
    e3_solid egg = uneven_egg(0);
    size_t kept = 0;
    for (size_t i = 0; i < egg.triangle_count; i++)
        if (vec3_distance(egg.points[egg.triangles[i][0]], defects[0]) >
            0.3 + 0.15 * e3_random_uniform(&random))
            memmove(egg.triangles[kept++], egg.triangles[i], sizeof *egg.triangles);
    egg.triangle_count = kept;
    e3sym_repair *repair = mended(&egg, NULL, 0);
    ck_assert(is_closed(&repair->shape));
    ck_assert_int_eq(repeated_half_edges(&repair->shape), 0);
    e3sym_repair_free(repair);
    e3_solid_free(&egg);
}
END_TEST

/* An uneven dish, as a mesh and as points, that reaches farther on one side: a little, or much. */
START_TEST(a_wandering_outline_is_left_and_a_lost_part_is_not) {
    bool lost = _i % 2;
    e3_solid cap = {0};
    for (int column = -20; column <= (lost ? 30 : 23); column++)
        for (int row = -20; row <= 20; row++) {
            double x = column / 40.0, y = row / 40.0;
            uint32_t v = e3_solid_add_point(
                &cap, (vec3){x, y, x * x / 2 + y * y / 3 + 0.003 * sin(7 * x + 5 * y)});
            if (column > -20 && row > -20) {
                e3_solid_add_triangle(&cap, v, v - 41, v - 1);
                e3_solid_add_triangle(&cap, v - 1, v - 41, v - 42);
            }
        }
    if (_i / 2)
        sample_surface(&cap, 20000, &(e3_random){1});
    e3sym_repair *repair = mended(&cap, NULL, 0), *asked = mended(&cap, &(vec3){-0.5, 0, 0.1}, 0);
    ck_assert_uint_gt(asked->added_points, 0);
    ck_assert_int_eq(repair->added_points > 0, lost);
    e3sym_repair_free(asked);
    e3sym_repair_free(repair);
    e3_solid_free(&cap);
}
END_TEST

/* A piece is sliced off, or a swelling of the same size grows. */
START_TEST(a_break_is_mended_and_a_swelling_is_not_copied) {
    e3_solid whole = uneven_egg(0), changed = copy_of(&whole);
    vec3 way = vec3_unit(defects[0]);
    for (size_t i = 0; i < whole.point_count; i++) {
        double beyond = e3_max(0, vec3_dot(whole.points[i], way) - 0.8);
        changed.points[i] = vec3_step(whole.points[i], _i ? beyond : -beyond, way);
    }
    e3sym_shape all = e3_solid_shape(&whole), given = e3_solid_shape(&changed);
    double lost = volume_of(&all) - volume_of(&given);
    e3sym_repair *repair = mended(&changed, NULL, 0);
    ck_assert_int_eq(repair->only_moved, _i);
    if (!_i) {
        e3sym_repair *patch = mended(&changed, &defects[0], 1);
        ck_assert(repair->removed_triangles && is_closed(&repair->shape) &&
                  is_closed(&patch->shape));
        ck_assert_double_eq_tol(area_of(&repair->shape) / area_of(&all), 1, 0.005);
        ck_assert_double_eq_tol(volume_of(&patch->shape) / lost, 1, 0.1);
        ck_assert_double_eq_tol(volume_of(&repair->shape),
                                volume_of(&given) + volume_of(&patch->shape), 1e-3);
        e3sym_repair_free(patch);
    }
    e3sym_repair_free(repair);
    e3_solid_free(&changed);
    e3_solid_free(&whole);
}
END_TEST

/* Balls at `count` corners of a hexagon. One alone says nothing of the other corners. */
START_TEST(a_lost_piece_comes_back_if_its_copies_agree) {
    double matrix[16];
    e3_solid ball = make_shape("sphere", 1), ring = {0};
    int count = _i ? 5 : 1;
    e3_solid_append(&ring, &ball, mat3_identity(), (vec3){0, 0, 0});
    for (int i = 0; i < count; i++)
        e3_solid_append(&ring, &ball, mat3_rotation((vec3){0, 0, 1}, i * E3_PI / 3),
                        (vec3){3 * cos(i * E3_PI / 3), 3 * sin(i * E3_PI / 3), 0});
    e3sym_shape shape = e3_solid_shape(&ring);
    e3sym_symmetry turn = symmetry_of_matrix(matrix);
    REQUIRE_OK(
        e3sym_rotation_matrix(3, (double[]){0, 0, 1}, (double[3]){0}, E3_PI / 3, matrix, &error));
    e3sym_repair *repair;
    REQUIRE_OK(e3sym_complete(&shape, &turn, NULL, &repair, &error));
    ck_assert_double_eq_tol(volume_of(&repair->shape) / volume_of(&shape), _i ? 7.0 / 6 : 1, 1e-6);
    e3sym_repair_free(repair);
    e3_solid_free(&ring);
    e3_solid_free(&ball);
}
END_TEST

START_TEST(an_uneven_scan_gets_no_second_skin) {
    e3_solid scan = uneven_egg(0);
    for (size_t i = 0; i < scan.point_count; i++)
        scan.points[i].x *= scan.points[i].x > 0 ? 1.15 : 1;
    sample_surface(&scan, 20000, &(e3_random){4});
    e3sym_repair *repair = mended(&scan, NULL, 0);
    ck_assert_uint_eq(repair->added_points, 0);
    e3sym_repair_free(repair);
    e3_solid_free(&scan);
}
END_TEST

START_TEST(lost_landmarks_go_in_their_own_rows) {
    const vec3 whole[] = {{-1, 0, 0}, {1, 0, 0},   {-2, 3, 1}, {2, 3, 1}, {-3, 5, -2},
                          {3, 5, -2}, {-4, -3, 2}, {4, -3, 2}, {0, 8, 0}};
    e3_solid set = {0};
    for (int i = 0; i < 9; i++)
        e3_solid_add_point(&set, i == 1 || i == 4 ? (vec3){NAN, NAN, NAN} : whole[i]);
    e3sym_repair *repair = mended(&set, NULL, 0);
    ck_assert(repair->only_moved && repair->filled_points == 2 && repair->sources[4] == 4);
    for (int i = 0; i < 9; i++)
        ck_assert_double_lt(vec3_distance(((const vec3 *)repair->shape.points)[i], whole[i]),
                            1e-12);
    e3sym_repair_free(repair);
    e3_solid_free(&set);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("complete");
    TCase *quick = tcase_create("complete"), *slow = tcase_create("scans");
    int count = sizeof shapes / sizeof *shapes;
    tcase_add_loop_test(quick, a_cut_mesh_gets_its_area_back, 0, count);
    tcase_add_test(quick, a_sparser_side_is_no_hole);
    tcase_add_test(quick, a_missing_atom_comes_back_once_with_its_label);
    tcase_add_loop_test(quick, holes_are_closed_and_unevenness_is_left, 0, 2);
    tcase_add_loop_test(quick, a_mended_mesh_has_two_faces_at_each_edge, 0, 10);
    tcase_add_loop_test(quick, a_wandering_outline_is_left_and_a_lost_part_is_not, 0, 4);
    tcase_add_loop_test(quick, a_break_is_mended_and_a_swelling_is_not_copied, 0, 2);
    tcase_add_loop_test(quick, a_lost_piece_comes_back_if_its_copies_agree, 0, 2);
    tcase_add_test(quick, an_uneven_scan_gets_no_second_skin);
    tcase_add_test(quick, lost_landmarks_go_in_their_own_rows);
    tcase_add_test(slow, much_is_made_up_only_by_a_symmetry_that_is_sure_or_chosen);
    tcase_add_loop_test(slow, a_cut_scan_comes_within_a_hundredth_of_the_whole, 0, count);
    tcase_set_tags(slow, "slow");
    suite_add_tcase(suite, quick);
    suite_add_tcase(suite, slow);
    return suite;
}
