/* Over seeded solids of aspect up to 300, with walls down to 0.3% of their size: no operation
 * changes an exact shape, or opens a closed one. */
#include "base/matrix.h"
#include "base/task.h"
#include "index/triangle_tree.h"
#include "support/forms.h"
#include "support/operations.h"
#include "support/require.h"
#include "support/suite.h"

enum {
    SEEDS = 24,
    FINE_ROWS = 6
};

/* A fluted tube with a flared end. It has a turn about z, and a mirror in y = 0. */
typedef struct {
    int order, columns, rows;
    double length, wall, flutes, flare;
} recipe;

static recipe draw_recipe(e3_random *random) {
    recipe r = {.order = 2 + (int)e3_random_below(random, 7),
                .rows = e3_random_below(random, 2) ? 1 : FINE_ROWS,
                .length = 2 * pow(300, 2 * e3_random_uniform(random) - 1),
                .flutes = 0.2 * e3_random_uniform(random)};
    r.columns = r.order * (3 + (int)e3_random_below(random, 6));
    r.flare = 0.2 * e3_min(r.length, 1) * e3_random_uniform(random);
    r.wall =
        e3_min(0.6, 0.003 * hypot(r.length, 2) * pow(30, e3_square(e3_random_uniform(random))));
    return r;
}

/* Its profile goes up the outside and down the inside. Its quads are flat, and split at random. */
static e3_solid tube_of(const recipe *r, e3_random *random) {
    e3_solid tube = {.group = e3_group_trivial()};
    uint32_t columns = (uint32_t)r->columns, stations = 2 * ((uint32_t)r->rows + 1);
    for (uint32_t i = 0; i < stations; i++)
        for (uint32_t k = 0; k < columns; k++) {
            bool inside = 2 * i >= stations;
            double up = (double)(inside ? stations - 1 - i : i) / r->rows,
                   angle = 2 * E3_PI * k / columns;
            double radius = (1 + r->flutes * cos(r->order * angle)) *
                            (1 + r->flare * up * up - inside * r->wall);
            e3_solid_add_point(&tube,
                               (vec3){radius * cos(angle), radius * sin(angle), r->length * up});
            uint32_t above = (i + 1) % stations * columns, next = (k + 1) % columns;
            uint32_t quad[4] = {i * columns + k, i * columns + next, above + next, above + k};
            uint32_t first = e3_random_below(random, 2);
            e3_solid_add_triangle(&tube, quad[first], quad[first + 1], quad[first + 2]);
            e3_solid_add_triangle(&tube, quad[first], quad[first + 2], quad[(first + 3) % 4]);
        }
    return tube;
}

typedef struct {
    recipe recipe;
    e3_solid solid;
    e3sym_shape shape;
    double matrix[16], size;
    e3sym_symmetry symmetry;
} subject;

/* The sides of a tube are pushed apart by `warp` times its wall. */
static void make_subject(subject *s, int seed, double warp) {
    e3_random random = {(uint64_t)seed};
    s->recipe = draw_recipe(&random);
    s->solid = tube_of(&s->recipe, &random);
    if (seed % 4 < 2)
        retessellate(&s->solid, &random);
    for (vec3 *p = s->solid.points; p < s->solid.points + s->solid.point_count; p++)
        p->x += warp * s->recipe.wall * sin(p->y + 0.5);
    s->solid.group = seed % 2
                         ? e3_group_of_mirror((vec3){0, 1, 0}, (vec3){0, 0, 0})
                         : e3_group_of_rotation((vec3){0, 0, 1}, (vec3){0, 0, 0}, s->recipe.order);
    pose_randomly(&s->solid, &random);
    s->symmetry = true_element(&s->solid, 1, s->matrix);
    s->shape = e3_solid_shape(&s->solid);
    s->size = diagonal_of(&s->solid);
}

static void assert_like(const subject *s, e3sym_repair *repair, double copies, double slack) {
    ck_assert(is_closed(&repair->shape) && !repair->open_edges);
    ck_assert_double_eq_tol(copies * volume_of(&repair->shape) / volume_of(&s->shape), 1, slack);
    if (copies == 1)
        ck_assert_double_eq_tol(area_of(&repair->shape) / area_of(&s->shape), 1, 2 * slack);
    e3sym_repair_free(repair);
}

START_TEST(an_exact_solid_does_not_change) {
    subject s;
    make_subject(&s, _i, 0);
    e3sym_repair *repair;
    for (e3sym_blend blend = 0; blend <= E3SYM_BLEND_MOVE_ONLY; blend++) {
        REQUIRE_OK(e3sym_symmetrize(&s.shape, &s.symmetry, blend, NULL, NULL, &repair, &error));
        ck_assert(repair->only_moved || blend == E3SYM_BLEND_KEEP_SIDE);
        ck_assert_double_lt(repair->largest_move, 2e-6 * s.size);
        assert_like(&s, repair, 1, 1e-3);
    }
    REQUIRE_OK(e3sym_complete(&s.shape, &s.symmetry, NULL, &repair, &error));
    ck_assert(repair->only_moved);
    assert_like(&s, repair, 1, 1e-9);

    REQUIRE_OK(e3sym_sector(&s.shape, &s.symmetry, NULL, NULL, &repair, &error));
    /* Caps that overlapped, or covered the bore, would have more area than the cut. */
    double caps = area_of(&repair->shape) - area_of(&s.shape) / (double)repair->matrix_count;
    double cut =
        2 * s.recipe.wall * s.recipe.length * e3_square(s.size / hypot(s.recipe.length, 2));
    ck_assert(caps > 0 && caps < 1.3 * cut);
    assert_like(&s, repair, (double)repair->matrix_count, 1e-3);

    double *distances = calloc(s.shape.point_count, sizeof *distances);
    e3sym_spread spread;
    REQUIRE_OK(e3sym_deviation(&s.shape, &s.symmetry, NULL, distances, &spread, &error));
    ck_assert_double_lt(spread.largest, 2e-6 * s.size);
    free(distances);
    e3_solid_free(&s.solid);
}
END_TEST

START_TEST(a_warped_solid_stays_closed_and_keeps_its_wall) {
    subject s;
    make_subject(&s, _i, 0);
    double warp = e3_min(0.03 / s.recipe.wall, 1.5);
    e3_solid_free(&s.solid);
    make_subject(&s, _i, warp);
    e3sym_repair *repair;
    REQUIRE_OK(
        e3sym_symmetrize(&s.shape, &s.symmetry, E3SYM_BLEND_AVERAGE, NULL, NULL, &repair, &error));
    assert_like(&s, repair, 1, 0.05);
    REQUIRE_OK(e3sym_complete(&s.shape, &s.symmetry, NULL, &repair, &error));
    ck_assert(repair->only_moved);
    e3sym_repair_free(repair);
    e3_solid_free(&s.solid);
}
END_TEST

/* A tube within a tube, and one beside them, are cut across. Caps that overlapped, or that covered
 * a bore, would have more area than the section. */
START_TEST(a_cap_has_the_holes_of_its_section) {
    e3_random random = {(uint64_t)_i};
    recipe r = draw_recipe(&random);
    r.length = 1;
    r.flare = 0;
    e3_solid tube = tube_of(&r, &random), all = copy_of(&tube);
    e3_solid_append(&all, &tube, (mat3){{{0.2, 0, 0}, {0, 0.2, 0}, {0, 0, 1}}}, (vec3){0, 0, 0});
    e3_solid_append(&all, &tube, mat3_identity(), (vec3){3, 0, 0});
    all.group = e3_group_of_mirror((vec3){0, 0, 1}, (vec3){0, 0, 0.5});
    double matrix[16];
    e3sym_shape shape = e3_solid_shape(&all);
    e3sym_symmetry mirror = true_element(&all, 1, matrix);
    e3sym_repair *half;
    REQUIRE_OK(e3sym_sector(&shape, &mirror, (double[]){0, 0, -1}, NULL, &half, &error));
    ck_assert(is_closed(&half->shape) && half->side[2] < 0);
    e3sym_shape caps = half->shape;
    caps.triangles += 3 * (caps.triangle_count - half->added_triangles);
    caps.triangle_count = half->added_triangles;
    ck_assert_double_eq_tol(area_of(&caps) / volume_of(&shape), 1, 1e-6);
    e3sym_repair_free(half);
    e3_solid_free(&all);
    e3_solid_free(&tube);
}
END_TEST

START_TEST(the_facing_search_agrees_with_its_reference) {
    enum {
        QUERIES = 200
    };
    e3_random random = {1};
    e3_solid tube = tube_of(&(recipe){3, 24, FINE_ROWS, 1, 0.02, 0.1, 0.1}, &random);
    vec3f points[2 * (FINE_ROWS + 1) * 24], queries[QUERIES], facings[QUERIES];
    for (size_t i = 0; i < tube.point_count; i++)
        points[i] = vec3_narrow(tube.points[i]);
    for (int i = 0; i < QUERIES; i++) {
        queries[i] = vec3_narrow(e3_random_direction(&random));
        facings[i] = vec3_narrow(e3_random_direction(&random));
    }
    e3_task task;
    e3_foot feet[2][QUERIES];
    REQUIRE(e3_task_begin(&task, NULL, NULL) == E3SYM_OK);
    for (int plain = 0; plain < 2; plain++) {
        e3_triangle_tree *tree;
        task.simd = plain ? E3_SIMD_REFERENCE : task.simd;
        REQUIRE(e3_triangle_tree_build(&tree, points, tube.triangles[0], (int)tube.triangle_count,
                                       &task.scratch, &task) == E3SYM_OK);
        e3_triangle_tree_facing(tree, queries, facings, QUERIES, 4, feet[plain]);
    }
    for (int i = 0; i < QUERIES; i++) {
        const uint32_t *c = tube.triangles[feet[0][i].index];
        vec3 normal = vec3_cross(vec3_sub(tube.points[c[1]], tube.points[c[0]]),
                                 vec3_sub(tube.points[c[2]], tube.points[c[0]]));
        ck_assert_double_gt(vec3_dot(vec3_unit(normal), vec3_widen(facings[i])), 0.499);
        ck_assert_float_eq_tol(feet[0][i].squared_distance, feet[1][i].squared_distance, 1e-5F);
    }
    e3_task_end(&task, E3SYM_OK);
    e3_solid_free(&tube);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("operations do no harm");
    TCase *cases = tcase_create("solids");
    tcase_add_loop_test(cases, an_exact_solid_does_not_change, 0, SEEDS);
    tcase_add_loop_test(cases, a_warped_solid_stays_closed_and_keeps_its_wall, 0, SEEDS);
    tcase_add_loop_test(cases, a_cap_has_the_holes_of_its_section, 0, SEEDS / 4);
    tcase_add_test(cases, the_facing_search_agrees_with_its_reference);
    suite_add_tcase(suite, cases);
    return suite;
}
