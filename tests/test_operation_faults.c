/* Each operation on each kind of shape, out of memory at each allocation and cancelled at each
 * step.
 */
#include "faults/faults.h"
#include "support/detect.h"
#include "support/scenes.h"
#include "support/suite.h"

#include <stdio.h>

enum {
    POINTS = 400
};

static void on_each_scene(const named_call *operation,
                          long torment(const char *, call_fn *, const trial *)) {
    for (scene_kind kind = 0; kind < OPERATION_SCENES; kind++) {
        scene s = scene_of(kind, POINTS);
        e3sym_result *result = detect_shape(&s.trial.shape, &s.trial.options);
        s.trial.result = result;
        char name[80];
        snprintf(name, sizeof name, "%s of %s", operation->name, s.name);
        if (!operation->needs_mesh || s.trial.shape.triangles)
            torment(name, operation->run, &s.trial);
        e3sym_result_free(result);
        scene_free(&s);
    }
}

START_TEST(an_operation_survives_each_failed_allocation) {
    on_each_scene(&operations[_i], fail_each_allocation);
}

START_TEST(an_operation_stops_at_each_step) {
    on_each_scene(&operations[_i], cancel_at_each_step);
}

Suite *test_suite(void) {
    Suite *suite = suite_create("faults in operations");
    TCase *tests = tcase_create("faults");
    tcase_add_loop_test(tests, an_operation_survives_each_failed_allocation, 0, OPERATION_COUNT);
    tcase_add_loop_test(tests, an_operation_stops_at_each_step, 0, OPERATION_COUNT);
    suite_add_tcase(suite, tests);
    return suite;
}
