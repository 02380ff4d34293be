#include "support/detect.h"
#include "support/forms.h"
#include "support/operations.h"
#include "support/require.h"
#include "support/suite.h"

static const char *const shapes[] = {"pot", "table", "propeller:3", "gear:9", "C2", "C3h",
                                     "Td",  "Ci",    "S4",          "D3",     "O"};

static e3sym_repair *symmetrized(const e3_solid *solid, const e3sym_symmetry *symmetry,
                                 e3sym_blend blend, const double *side) {
    e3sym_shape shape = e3_solid_shape(solid);
    e3sym_repair *repair;
    REQUIRE_OK(e3sym_symmetrize(&shape, symmetry, blend, side, NULL, &repair, &error));
    return repair;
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

static void assert_exact(const e3sym_repair *repair, const e3sym_result *result, const char *name) {
    e3sym_symmetry element = symmetry_of(result);
    const e3sym_summary *summary = e3sym_result_summary(result);
    element.choice = E3SYM_CHOOSE_ELEMENT;
    for (element.index = 1; element.index < summary->element_count;
         element.index += 1 + element.index / 4) {
        double residual = largest_residual(&repair->shape, &element) / summary->cloud.diameter;
        /* The vertices of a seam may close a gap that has no area, and need not pair. */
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

static const char *const groups[] = {"Cs", "Ci",  "C2", "C5", "C2h", "C3h", "S4",
                                     "S6", "C3v", "D2", "D3", "D2d", "D3h", "T",
                                     "Td", "Th",  "O",  "Oh", "I"};

START_TEST(a_closed_mesh_stays_closed) {
    e3_solid solid = make_shape(groups[_i], 2), ball = ball_like(&solid);
    e3sym_shape given = e3_solid_shape(&ball);
    e3sym_result *result = detect_solid(&solid, NULL);
    e3sym_symmetry symmetry = symmetry_of(result);
    for (e3sym_blend blend = 0; blend <= E3SYM_BLEND_KEEP_SIDE; blend++) {
        e3sym_repair *repair = symmetrized(&ball, &symmetry, blend, NULL);
        ck_assert(!repair->only_moved);
        ck_assert_msg(is_closed(&repair->shape), "%s has a crack", groups[_i]);
        ck_assert_double_eq_tol(area_of(&repair->shape) / area_of(&given), 1, 0.01);
        ck_assert_double_eq_tol(volume_of(&repair->shape) / volume_of(&given), 1, 0.01);
        e3sym_repair_free(repair);
    }
    e3sym_repair *piece;
    REQUIRE_OK(e3sym_sector(&given, &symmetry, NULL, NULL, &piece, &error));
    ck_assert_msg(is_closed(&piece->shape) && piece->added_triangles, "%s is open", groups[_i]);
    ck_assert_str_eq(piece->group, groups[_i]);
    ck_assert_double_eq_tol(
        (double)piece->matrix_count * volume_of(&piece->shape) / volume_of(&given), 1, 0.01);
    e3sym_repair_free(piece);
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

/* A barrel of quads, each split along the same diagonal, so that its triangles have no mirror. */
static e3_solid quad_ball(int rows, int columns) {
    e3_solid ball = {0};
    for (int i = 0; i <= rows; i++)
        for (int k = 0; k < columns; k++) {
            double down = E3_PI * (i + 0.5) / (rows + 1), round = 2 * E3_PI * k / columns;
            e3_solid_add_point(
                &ball, (vec3){sin(down) * sin(round), 1.3 * sin(down) * cos(round), cos(down)});
            uint32_t a = (uint32_t)(i * columns + k),
                     b = (uint32_t)(i * columns + (k + 1) % columns);
            if (i < rows) {
                e3_solid_add_triangle(&ball, a, b, b + (uint32_t)columns);
                e3_solid_add_triangle(&ball, a, b + (uint32_t)columns, a + (uint32_t)columns);
            }
        }
    return ball;
}

START_TEST(a_round_bore_is_not_drawn_to_its_axis) {
    double matrix[16];
    e3_solid wheel = quad_ball(4, 51), bore = quad_ball(2, 40);
    e3_solid_append(&wheel, &bore, mat3_scale(mat3_identity(), 0.05), (vec3){0, 0, 0});
    for (size_t i = 0; i < wheel.point_count; i++)
        wheel.points[i].y /= 1.3;
    e3sym_symmetry turn = symmetry_of_matrix(matrix);
    REQUIRE_OK(e3sym_rotation_matrix(3, (double[]){0, 0, 1}, (double[3]){0}, 2 * E3_PI / 51, matrix,
                                     &error));
    e3sym_repair *repair = symmetrized(&wheel, &turn, E3SYM_BLEND_AVERAGE, NULL);
    ck_assert_double_lt(repair->largest_move, 1e-3);
    e3sym_repair_free(repair);
    e3_solid_free(&bore);
    e3_solid_free(&wheel);
}
END_TEST

START_TEST(a_nudged_ear_pairs_by_its_quads) {
    double matrix[16];
    e3_solid head = quad_ball(30, 60);
    e3sym_symmetry mirror = symmetry_of_matrix(matrix);
    REQUIRE_OK(e3sym_mirror_matrix(3, (double[]){1, 0, 0}, 0, matrix, &error));
    for (size_t i = 0; i < head.point_count; i++) {
        double nearness =
            e3_max(0, 1 - e3_square(vec3_distance(head.points[i], (vec3){1, 0, 0}) / 0.6));
        head.points[i] = vec3_step(head.points[i], nearness * nearness, (vec3){0.1, 0.15, 0.2});
    }
    e3sym_repair *repair = symmetrized(&head, &mirror, E3SYM_BLEND_AVERAGE, NULL);
    ck_assert(repair->only_moved);
    const vec3 *made = repair->shape.points;
    for (size_t i = 0; i < head.point_count; i++) {
        vec3 twin = head.points[i - i % 60 + (60 - i % 60) % 60];
        vec3 mean = vec3_scale(vec3_add(head.points[i], (vec3){-twin.x, twin.y, twin.z}), 0.5);
        ck_assert_double_lt(vec3_distance(made[i], mean), 1e-12);
    }
    e3sym_repair_free(repair);
    e3_solid_free(&head);
}
END_TEST

START_TEST(the_side_without_the_hole_is_copied_with_its_weights) {
    double matrix[16], sign = _i ? 1 : -1;
    e3_solid ball = quad_ball(20, 41);
    e3sym_symmetry mirror = symmetry_of_matrix(matrix);
    REQUIRE_OK(e3sym_mirror_matrix(3, (double[]){0, 1, 0}, 0, matrix, &error));
    size_t kept = 0;
    for (size_t i = 0; i < ball.triangle_count; i++)
        if (vec3_distance(ball.points[ball.triangles[i][0]], (vec3){0, 1.3 * sign, 0}) > 0.3)
            memmove(ball.triangles[kept++], ball.triangles[i], sizeof *ball.triangles);
    ball.triangle_count = kept;
    e3sym_repair *repair = symmetrized(&ball, &mirror, E3SYM_BLEND_KEEP_SIDE, NULL);
    ck_assert_double_eq_tol(repair->side[1], -sign, 1e-9);
    ck_assert_double_eq_tol(repair->largest_move, 0.28, 0.08); /* the hole's radius */
    const vec3 *made = repair->shape.points;
    for (size_t i = 0; i < 3 * repair->shape.triangle_count; i++) {
        vec3 source = {0, 0, 0};
        for (size_t k = 0; k < 3; k++)
            source = vec3_step(source, repair->corner_weights[3 * i + k],
                               ball.points[ball.triangles[repair->triangle_sources[i / 3]][k]]);
        uint32_t corner = repair->shape.triangles[i];
        source.y *= repair->matrices[16 * repair->copies[corner] + 5];
        ck_assert_double_lt(vec3_distance(source, made[corner]), 1e-5);
    }
    e3sym_repair_free(repair);
    e3_solid_free(&ball);
}
END_TEST

START_TEST(a_group_is_placed_by_its_name) {
    const double points[][3] = {
        {0, 0, 0}, {1.06, 1, 0.95}, {-1, -1.08, 1}, {-0.93, 1, -1}, {1, -1, -1.1}};
    e3sym_shape methane;
    e3sym_shape_init(&methane, sizeof methane);
    methane.points = points;
    methane.point_count = 5;
    methane.labels = (const int32_t[]){6, 1, 1, 1, 1};
    e3sym_result *result = detect_shape(&methane, NULL), *after;
    e3sym_symmetry named = symmetry_of(result);
    named.choice = E3SYM_CHOOSE_NAMED;
    e3sym_options tight;
    e3sym_options_init(&tight, sizeof tight);
    tight.tolerance = 1e-5;
    e3sym_repair *repair;
    for (const char **name = (const char *[]){"Td", "C3v", "D2d", "C2", NULL}; (named.name = *name);
         name++) {
        REQUIRE_OK(
            e3sym_symmetrize(&methane, &named, E3SYM_BLEND_AVERAGE, NULL, NULL, &repair, &error));
        after = detect_shape(&repair->shape, &tight);
        ck_assert_str_eq(e3sym_result_summary(after)->group, *name);
        ck_assert_double_lt(repair->largest_move, 0.15);
        e3sym_result_free(after);
        e3sym_repair_free(repair);
    }
    named.name = "oh";
    ck_assert_int_eq(
        e3sym_symmetrize(&methane, &named, E3SYM_BLEND_AVERAGE, NULL, NULL, &repair, NULL),
        E3SYM_ERROR_NO_SYMMETRY);
    named.name = "C2x";
    ck_assert_int_eq(
        e3sym_symmetrize(&methane, &named, E3SYM_BLEND_AVERAGE, NULL, NULL, &repair, NULL),
        E3SYM_ERROR_ARGUMENT);
    e3sym_result_free(result);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("symmetrize");
    TCase *cases = tcase_create("symmetrize");
    int count = sizeof shapes / sizeof *shapes;
    tcase_add_loop_test(cases, vertices_that_pair_up_only_move, 0, count);
    tcase_add_loop_test(cases, any_other_surface_is_cut_and_copied, 0, 2 * count);
    tcase_add_loop_test(cases, a_closed_mesh_stays_closed, 0, sizeof groups / sizeof *groups);
    tcase_add_test(cases, the_side_asked_for_is_kept);
    tcase_add_test(cases, a_given_turn_keeps_its_high_order);
    tcase_add_test(cases, a_round_bore_is_not_drawn_to_its_axis);
    tcase_add_test(cases, a_round_mesh_gets_rounder);
    tcase_add_test(cases, landmarks_pair_or_are_refused);
    tcase_add_test(cases, a_nudged_ear_pairs_by_its_quads);
    tcase_add_loop_test(cases, the_side_without_the_hole_is_copied_with_its_weights, 0, 2);
    tcase_add_test(cases, a_group_is_placed_by_its_name);
    suite_add_tcase(suite, cases);
    return suite;
}
