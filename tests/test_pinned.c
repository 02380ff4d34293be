/* Answers that a change of the code's layout must leave as they are. */
#include "support/detect.h"
#include "support/forms.h"
#include "support/suite.h"

static const struct {
    const char *name, *group;
    size_t planes, axes;
} pinned[] = {
    {"chair", "Cs", 1, 0},       {"table", "C2v", 2, 1},      {"aeroplane", "Cs", 1, 0},
    {"pot", "Cs", 1, 0},         {"vase", "Cinfv", 1, 1},     {"cylinder", "Dinfh", 2, 2},
    {"gear:23", "D23h", 24, 24}, {"propeller:5", "C5", 0, 1}, {"S4", "S4", 0, 1},
    {"D3d", "D3d", 3, 4},        {"Td", "Td", 6, 7},          {"Ih", "Ih", 15, 31},
};

enum {
    FORMS = 3
};

START_TEST(answers_stay) {
    int row = _i / FORMS, form = _i % FORMS;
    e3_random random = {(uint64_t)_i};
    e3_solid solid = make_shape(pinned[row].name, 1);
    e3sym_options options = default_options();
    if (form == 1)
        sample_surface(&solid, 20000, &random);
    options.partial = form == 2;
    pose_randomly(&solid, &random);

    e3sym_result *result = detect_solid(&solid, &options);
    const e3sym_summary *summary = e3sym_result_summary(result);
    size_t planes = 0;
    for (size_t i = 0; i < summary->plane_count; i++)
        if (e3sym_result_plane(result, i)->fit.holds) {
            ck_assert(is_true_mirror(&solid, e3sym_result_plane(result, i), 0.01));
            planes++;
        }
    ck_assert_str_eq(summary->group, pinned[row].group);
    ck_assert_uint_eq(planes, pinned[row].planes);
    ck_assert_uint_eq(summary->axis_count, pinned[row].axes);
    e3sym_result_free(result);
    e3_solid_free(&solid);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("pinned");
    TCase *answers = tcase_create("answers");
    tcase_add_loop_test(answers, answers_stay, 0, FORMS * (int)(sizeof pinned / sizeof *pinned));
    suite_add_tcase(suite, answers);
    return suite;
}
