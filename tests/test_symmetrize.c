#include "support/detect.h"
#include "support/forms.h"
#include "support/operations.h"
#include "support/require.h"
#include "support/suite.h"

static const char *const shapes[] = {"pot", "table", "propeller:3", "gear:9", "C2", "C3h",
                                     "Td",  "Ci",    "S4",          "D3",     "O"};

enum {
    WATERTIGHT_SHAPES = 8 /* the first ones, whose sectors meet only at mirrors or along one axis */
};

static e3sym_repair *symmetrized(const e3_solid *solid, const e3sym_symmetry *symmetry,
                                 e3sym_blend blend, const double *side) {
    e3sym_shape shape = e3_solid_shape(solid);
    e3sym_repair *repair;
    REQUIRE_OK(e3sym_symmetrize(&shape, symmetry, blend, side, NULL, &repair, &error));
    return repair;
}

/* Splits some triangles at an inner point, so that no vertex there has a partner. */
static void retessellate(e3_solid *mesh, e3_random *random) {
    for (size_t i = 0, count = mesh->triangle_count; i < count; i++) {
        if (e3_random_below(random, 3))
            continue;
        uint32_t a = mesh->triangles[i][0], b = mesh->triangles[i][1], c = mesh->triangles[i][2];
        vec3 inner = vec3_step(vec3_step(vec3_scale(mesh->points[a], 0.25), 0.35, mesh->points[b]),
                               0.4, mesh->points[c]);
        uint32_t middle = mesh->triangles[i][2] = e3_solid_add_point(mesh, inner);
        e3_solid_add_triangle(mesh, b, c, middle);
        e3_solid_add_triangle(mesh, c, a, middle);
    }
}

/* Unlike noise, it keeps together the vertices that coincide. */
static void ripple(e3_solid *solid, double share) {
    double size = diagonal_of(solid);
    for (size_t i = 0; i < solid->point_count; i++) {
        vec3 p = vec3_scale(solid->points[i], 40 / size);
        solid->points[i] = vec3_step(solid->points[i], share * size,
                                     (vec3){sin(p.y + 1), sin(p.z + 2), sin(p.x + 3)});
    }
}

/* A closed, lumpy ball with the solid's group and a tessellation that lacks it. */
static e3_solid ball_like(const e3_solid *solid) {
    e3_solid ball = make_shape("sphere", 1);
    retessellate(&ball, &(e3_random){6});
    e3_solid_place(&ball, e3_random_rotation(&(e3_random){5}), 1, (vec3){0, 0, 0});
    int size = e3_group_size(&solid->group);
    for (size_t i = 0; i < ball.point_count; i++) {
        double lump = 0;
        for (int g = 0; g < size; g++)
            lump +=
                sin(vec3_dot(mat3_apply(e3_group_element(&solid->group, g).linear, ball.points[i]),
                             (vec3){3, 5, 7}) +
                    1) /
                size;
        ball.points[i] = vec3_step(solid->group.center, 1 + 0.2 * lump, ball.points[i]);
    }
    return ball;
}

/* Zero if every edge is crossed as often in one direction as in the other. */
static uint64_t openness(const e3sym_shape *mesh) {
    uint64_t sum = 0;
    for (size_t i = 0; i < 3 * mesh->triangle_count; i++) {
        uint64_t from = mesh->triangles[i], to = mesh->triangles[i % 3 == 2 ? i - 2 : i + 1];
        sum += e3_hash(from << 32 | to) - e3_hash(to << 32 | from);
    }
    return sum;
}

static void assert_exact(const e3sym_repair *repair, const e3sym_result *result, const char *name) {
    e3sym_symmetry element = symmetry_of(result);
    const e3sym_summary *summary = e3sym_result_summary(result);
    element.choice = E3SYM_CHOOSE_ELEMENT;
    for (element.index = 1; element.index < summary->element_count;
         element.index += 1 + element.index / 4) {
        double residual = largest_residual(&repair->shape, &element) / summary->cloud.diameter;
        ck_assert_msg(residual < (repair->only_moved ? 1e-12 : 1e-4),
                      "%s: element %zu misses by %g", name, element.index, residual);
    }
}

START_TEST(vertices_that_pair_up_only_move) {
    e3_random random = {1};
    e3_solid solid = make_shape(shapes[_i], 1);
    pose_randomly(&solid, &random);
    e3sym_result *result = detect_solid(&solid, NULL);
    e3sym_symmetry symmetry = symmetry_of(result);
    ripple(&solid, 2e-4);
    for (e3sym_blend blend = 0; blend <= E3SYM_BLEND_MOVE_ONLY; blend++) {
        e3sym_repair *repair = symmetrized(&solid, &symmetry, blend, NULL);
        ck_assert_msg(repair->only_moved, "%s", shapes[_i]);
        ck_assert_mem_eq(repair->shape.triangles, solid.triangles,
                         solid.triangle_count * sizeof *solid.triangles);
        ck_assert_double_lt(repair->largest_move, 1e-3 * diagonal_of(&solid));
        assert_exact(repair, result, shapes[_i]);
        e3sym_repair_free(repair);
    }
    e3sym_result_free(result);
    e3_solid_free(&solid);
}
END_TEST

START_TEST(any_other_surface_is_cut_and_copied) {
    e3_random random = {2};
    const char *name = shapes[_i / 2];
    e3_solid clean = make_shape(name, 2);
    pose_randomly(&clean, &random);
    e3sym_result *result = detect_solid(&clean, NULL);
    e3sym_symmetry symmetry = symmetry_of(result);
    e3_solid solid = copy_of(&clean);
    if (_i % 2)
        sample_surface(&solid, 3000, &random);
    else
        retessellate(&solid, &random);
    ripple(&solid, 4e-4);
    for (e3sym_blend blend = 0; blend <= E3SYM_BLEND_KEEP_SIDE; blend++) {
        e3sym_repair *repair = symmetrized(&solid, &symmetry, blend, NULL);
        e3_solid made = solid_of(&repair->shape);
        assert_exact(repair, result, name);
        double stray = farthest_from(&made, &clean) / diagonal_of(&clean);
        ck_assert_msg(stray < (_i % 2 ? 0.02 : 0.002), "%s strays by %g", name, stray);
        if (made.triangle_count)
            ck_assert_double_lt(farthest_from(&clean, &made), 0.002 * diagonal_of(&clean));

        e3_solid_free(&made);
        e3sym_repair_free(repair);
    }
    e3sym_result_free(result);
    e3_solid_free(&solid);
    e3_solid_free(&clean);
}
END_TEST

START_TEST(a_closed_mesh_stays_closed) {
    e3_solid solid = make_shape(shapes[_i], 2), ball = ball_like(&solid);
    e3sym_result *result = detect_solid(&solid, NULL);
    e3sym_symmetry symmetry = symmetry_of(result);
    for (e3sym_blend blend = 0; blend <= E3SYM_BLEND_KEEP_SIDE; blend++) {
        e3sym_repair *repair = symmetrized(&ball, &symmetry, blend, NULL);
        ck_assert(!repair->only_moved);
        ck_assert_msg(openness(&repair->shape) == 0, "%s has a crack", shapes[_i]);
        e3sym_repair_free(repair);
    }
    e3sym_result_free(result);
    e3_solid_free(&ball);
    e3_solid_free(&solid);
}
END_TEST

START_TEST(the_side_asked_for_is_kept) {
    double matrix[16];
    e3_solid solid = make_shape("chair", 1);
    e3sym_symmetry mirror = true_element(&solid, 1, matrix);
    double span = 0;
    for (size_t i = 0; i < solid.point_count; i++) {
        span = e3_max(span, solid.points[i].x);
        solid.points[i].x *= solid.points[i].x > 0 ? 1.01 : 1;
    }
    const struct {
        e3sym_blend blend;
        double side, stretch;
    } cases[] = {{E3SYM_BLEND_KEEP_SIDE, 1, 1.01},
                 {E3SYM_BLEND_KEEP_SIDE, -1, 1},
                 {E3SYM_BLEND_AVERAGE, 1, 1.005}};
    for (int k = 0; k < 3; k++) {
        e3sym_repair *repair =
            symmetrized(&solid, &mirror, cases[k].blend, (double[]){cases[k].side, 0, 0});
        double reach = 0;
        for (size_t i = 0; i < repair->shape.point_count; i++)
            reach = e3_max(reach, ((const double *)repair->shape.points)[3 * i]);
        ck_assert_double_eq_tol(reach, span * cases[k].stretch, 1e-9);
        e3sym_repair_free(repair);
    }
    e3_solid_free(&solid);
}
END_TEST

START_TEST(a_given_turn_keeps_its_high_order) {
    double matrix[16];
    e3_solid gear = make_shape("gear:99", 1);
    e3sym_symmetry turn = symmetry_of_matrix(matrix);
    REQUIRE_OK(e3sym_rotation_matrix(3, (double[]){0, 0, 1}, (double[3]){0}, 2 * E3_PI / 99, matrix,
                                     &error));
    e3sym_repair *repair = symmetrized(&gear, &turn, E3SYM_BLEND_AVERAGE, NULL);
    ck_assert(repair->only_moved && repair->largest_move < 1e-12);
    e3sym_repair_free(repair);
    e3_solid_free(&gear);
}
END_TEST

START_TEST(a_round_mesh_gets_rounder) {
    e3_solid clean = make_shape("cylinder", 1), solid = copy_of(&clean);
    e3sym_result *result = detect_solid(&clean, NULL);
    e3sym_symmetry symmetry = symmetry_of(result);
    retessellate(&solid, &(e3_random){4});
    for (size_t i = 0; i < solid.point_count; i++) {
        solid.points[i].x *= 1.03;
        solid.points[i].y /= 1.03;
    }
    e3sym_repair *repair = symmetrized(&solid, &symmetry, E3SYM_BLEND_AVERAGE, NULL);
    e3_solid made = solid_of(&repair->shape);
    ck_assert(repair->only_moved);
    ck_assert_double_lt(farthest_from(&made, &clean), 0.4 * farthest_from(&solid, &clean));
    e3sym_repair_free(repair);
    e3sym_result_free(result);
    e3_solid_free(&made);
    e3_solid_free(&solid);
    e3_solid_free(&clean);
}
END_TEST

START_TEST(landmarks_pair_or_are_refused) {
    const double points[][2] = {{0.02, 3}, {1, 1}, {-1.04, 1}, {2, -1}, {-2, -1.02}, {3, 3}};
    double matrix[9];
    e3sym_shape shape;
    e3sym_shape_init(&shape, sizeof shape);
    shape.dimensions = 2;
    shape.points = points;
    shape.point_count = 5;
    e3sym_symmetry mirror = symmetry_of_matrix(matrix);
    REQUIRE_OK(e3sym_mirror_matrix(2, (double[]){1, 0}, 0, matrix, &error));
    e3sym_repair *repair;
    REQUIRE_OK(e3sym_symmetrize(&shape, &mirror, E3SYM_BLEND_AVERAGE, NULL, NULL, &repair, &error));
    const double wanted[] = {0, 3, 1.02, 1, -1.02, 1, 2, -1.01, -2, -1.01};
    for (int i = 0; i < 10; i++)
        ck_assert_double_eq_tol(((const double *)repair->shape.points)[i], wanted[i], 1e-14);
    e3sym_repair_free(repair);
    shape.point_count = 6;
    ck_assert_int_eq(
        e3sym_symmetrize(&shape, &mirror, E3SYM_BLEND_AVERAGE, NULL, NULL, &repair, NULL),
        E3SYM_ERROR_NO_SYMMETRY);
    ck_assert_ptr_null(repair);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("symmetrize");
    TCase *cases = tcase_create("symmetrize");
    int count = sizeof shapes / sizeof *shapes;
    tcase_add_loop_test(cases, vertices_that_pair_up_only_move, 0, count);
    tcase_add_loop_test(cases, any_other_surface_is_cut_and_copied, 0, 2 * count);
    tcase_add_loop_test(cases, a_closed_mesh_stays_closed, 0, WATERTIGHT_SHAPES);
    tcase_add_test(cases, the_side_asked_for_is_kept);
    tcase_add_test(cases, a_given_turn_keeps_its_high_order);
    tcase_add_test(cases, a_round_mesh_gets_rounder);
    tcase_add_test(cases, landmarks_pair_or_are_refused);
    suite_add_tcase(suite, cases);
    return suite;
}
