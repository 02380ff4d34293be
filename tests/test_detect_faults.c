/* Detection of each kind, out of memory at each allocation and cancelled at each step. */
#include "e3sym.h"
#include "faults/faults.h"
#include "support/scenes.h"
#include "support/suite.h"

enum {
    POINTS = 400
};

START_TEST(detection_survives_each_failed_allocation) {
    scene s = scene_of(_i, POINTS);
    ck_assert_int_gt(fail_each_allocation(s.name, call_detect, &s.trial), 0);
    scene_free(&s);
}

START_TEST(detection_stops_at_each_step) {
    scene s = scene_of(_i, POINTS);
    ck_assert_int_gt(cancel_at_each_step(s.name, call_detect, &s.trial), 0);
    scene_free(&s);
}

static const char *sample_name;

static e3sym_status call_sample(trial *t) {
    e3sym_sample *sample = unset_handle();
    e3sym_status status = checked(e3sym_sample_create(sample_name, 0, &sample, &t->error), &sample);
    if (!status)
        note_shape(t, e3sym_sample_shape(sample));
    e3sym_sample_free(sample);
    return status;
}

START_TEST(samples_survive_each_failed_allocation) {
    for (size_t i = 0; (sample_name = e3sym_sample_name(i)); i++)
        fail_each_allocation(sample_name, call_sample, &(trial){0});
    sample_name = "Ih";
    fail_each_allocation(sample_name, call_sample, &(trial){0});
}

Suite *test_suite(void) {
    Suite *suite = suite_create("faults in detection");
    TCase *tests = tcase_create("faults");
    tcase_add_loop_test(tests, detection_survives_each_failed_allocation, 0, SCENE_COUNT);
    tcase_add_loop_test(tests, detection_stops_at_each_step, 0, SCENE_COUNT);
    tcase_add_test(tests, samples_survive_each_failed_allocation);
    suite_add_tcase(suite, tests);
    return suite;
}
