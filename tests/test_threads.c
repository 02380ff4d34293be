/* Every call gives the same bits on 1, 2 and 4 threads. */
#include "base/threads.h"
#include "support/detect.h"
#include "support/scenes.h"
#include "support/suite.h"

enum {
    POINTS = 3000,
    LARGE = 150000 /* past the sizes below which a loop keeps to one thread */
};

static void assert_same_bits(const char *name, call_fn *call, const scene *s) {
    ck_assert_int_eq(e3_threads(4), 4);
    uint64_t on_one = 0;
    for (int threads = 1; threads <= 4; threads *= 2) {
        trial t = s->trial;
        t.options.threads = threads;
        ck_assert_msg(!call(&t), "%s of %s: %s", name, s->name, t.error.message);
        on_one = threads == 1 ? t.hash : on_one;
        ck_assert_msg(t.hash == on_one, "%s of %s differs on %d threads", name, s->name, threads);
    }
}

static void assert_same_operations(scene *s) {
    e3sym_result *result = detect_shape(&s->trial.shape, &s->trial.options);
    s->trial.result = result;
    for (const named_call *call = operations; call < operations + OPERATION_COUNT; call++)
        if (!call->needs_mesh || s->trial.shape.triangles)
            assert_same_bits(call->name, call->run, s);
    e3sym_result_free(result);
}

START_TEST(detection) {
    scene s = scene_of(_i, POINTS);
    assert_same_bits("detection", call_detect, &s);
    scene_free(&s);
}

START_TEST(each_operation) {
    scene s = scene_of(_i, POINTS);
    assert_same_operations(&s);
    scene_free(&s);
}

START_TEST(features_and_training) {
    scene s = scene_of(SCENE_CLOUD, POINTS);
    s.trial.options.sample_count = 128;
    assert_same_bits("features", call_features, &s);
    assert_same_bits("training by matching", call_train_matching, &s);
    assert_same_bits("the paper's training", call_train_paper, &s);
    scene_free(&s);
}

START_TEST(large_shapes) {
    scene s = scene_of(_i ? SCENE_CLOUD : SCENE_DENTED_MESH, LARGE);
    assert_same_bits("detection", call_detect, &s);
    assert_same_operations(&s);
    scene_free(&s);
}

Suite *test_suite(void) {
    Suite *suite = suite_create("threads");
    TCase *small = tcase_create("small"), *large = tcase_create("large");
    tcase_set_tags(small, "threads");
    tcase_add_loop_test(small, detection, 0, SCENE_COUNT);
    tcase_add_loop_test(small, each_operation, 0, OPERATION_SCENES);
    tcase_add_test(small, features_and_training);
    tcase_set_tags(large, "slow");
    tcase_add_loop_test(large, large_shapes, 0, 2);
    suite_add_tcase(suite, small);
    suite_add_tcase(suite, large);
    return suite;
}
