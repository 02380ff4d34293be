#include "base/matrix.h"
#include "samples/parts.h"
#include "support/detect.h"
#include "support/forms.h"
#include "support/operations.h"
#include "support/require.h"
#include "support/suite.h"

static e3sym_bop *labels_of(const e3_solid *solid) {
    e3sym_shape shape = e3_solid_shape(solid);
    e3sym_bop *bop;
    REQUIRE_OK(e3sym_bop_create(&shape, NULL, &bop, &error));
    return bop;
}

START_TEST(rotations_are_listed_and_mirrors_are_not) {
    static const struct {
        const char *name, *group;
        size_t discrete, continuous;
    } cases[] = {{"chair", "C1", 0, 0},       {"pot", "C1", 0, 0},     {"table", "C2", 1, 0},
                 {"propeller:3", "C3", 2, 0}, {"gear:6", "D6", 11, 0}, {"vase", "Cinf", 0, 1},
                 {"cylinder", "Dinf", 1, 1},  {"sphere", "K", 0, 3}};
    e3_solid solid = make_shape(cases[_i].name, 1);
    pose_randomly(&solid, &(e3_random){(uint64_t)_i});
    e3sym_bop *bop = labels_of(&solid);
    ck_assert_str_eq(bop->group, cases[_i].group);
    ck_assert_uint_eq(bop->discrete_count, cases[_i].discrete);
    ck_assert_uint_eq(bop->continuous_count, cases[_i].continuous);
    for (size_t i = 0; i < bop->discrete_count; i++) {
        e3_isometry move = e3_matrix_load(bop->discrete + 16 * i, 3);
        e3_solid image = copy_of(&solid);
        e3_solid_place(&image, move.linear, 1, move.shift);
        ck_assert_double_gt(mat3_determinant(move.linear), 0);
        ck_assert_double_lt(farthest_from(&image, &solid), 0.005 * bop->diameter);
        e3_solid_free(&image);
    }
    e3sym_bop_free(bop);
    e3_solid_free(&solid);
}
END_TEST

START_TEST(hidden_parts_do_not_count) {
    e3_solid solid = {0};
    e3_add_box(&solid, (vec3){-1, -1, -1}, (vec3){1, 1, 1});
    e3_add_box(&solid, (vec3){-0.9, -0.5, -0.8}, (vec3){0.2, 0.9, 0.5});
    e3sym_bop *bop = labels_of(&solid);
    ck_assert_str_eq(bop->group, "O");
    ck_assert_double_eq_tol(bop->diameter, sqrt(12), 1e-14);
    ck_assert(bop->low[1] == -1 && bop->extent[2] == 2 && !bop->borderline);
    e3sym_bop_free(bop);
    e3_solid_free(&solid);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("bop");
    TCase *quick = tcase_create("bop"), *slow = tcase_create("shapes");
    tcase_add_test(quick, hidden_parts_do_not_count);
    tcase_add_loop_test(slow, rotations_are_listed_and_mirrors_are_not, 0, 8);
    tcase_set_tags(slow, "slow");
    suite_add_tcase(suite, quick);
    suite_add_tcase(suite, slow);
    return suite;
}
