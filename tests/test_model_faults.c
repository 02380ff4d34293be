/* Models, features and training, out of memory at each allocation and cancelled at each step. */
#include "e3sym.h"
#include "faults/faults.h"
#include "samples/parts.h"
#include "support/folder.h"
#include "support/scenes.h"
#include "support/suite.h"

static e3sym_status save_and_load(trial *t) {
    e3sym_model *model = unset_handle(), *loaded = unset_handle();
    e3sym_status status = checked(e3sym_model_initial(1, &model, &t->error), &model);
    if (!status)
        status = e3sym_model_save(model, t->path, &t->error);
    e3sym_model_free(model);
    if (status)
        return status;
    status = checked(e3sym_model_load(t->path, &loaded, &t->error), &loaded);
    e3sym_model_free(loaded);
    return status;
}

static e3sym_status score(trial *t) {
    const double planes[] = {1, 0, 0, 0, 0, 1, 0, 0};
    e3sym_score totals;
    e3sym_score_init(&totals, sizeof totals);
    e3sym_status status = e3sym_score_add(&totals, &t->shape, planes, 2, planes, 1, &t->error);
    note_numbers(t, (double[]){totals.f_score, totals.sde}, 2);
    return status;
}

static const named_call calls[] = {
    {"features", call_features, false},
    {"training by matching", call_train_matching, false},
    {"the paper's training", call_train_paper, false},
    {"saving and loading", save_and_load, false},
    {"scoring", score, false},
};

static long torment_call(const named_call *call,
                         long torment(const char *, call_fn *, const trial *)) {
    scene s = scene_of(SCENE_CLOUD, 400);
    s.trial.path = temporary_path("state");
    s.trial.options.sample_count = 64;
    s.trial.options.patch_size = 8;
    long count = torment(call->name, call->run, &s.trial);
    scene_free(&s);
    return count;
}

START_TEST(a_call_survives_each_failed_allocation) {
    ck_assert_int_gt(torment_call(&calls[_i], fail_each_allocation), 0);
}

START_TEST(a_call_stops_at_each_step) {
    ck_assert_int_gt(torment_call(&calls[_i], cancel_at_each_step), 0);
}

Suite *test_suite(void) {
    const int calls_with_progress = 3;
    Suite *suite = suite_create("faults in models and training");
    TCase *tests = tcase_create("faults");
    tcase_add_loop_test(tests, a_call_survives_each_failed_allocation, 0, E3_COUNT_OF(calls));
    tcase_add_loop_test(tests, a_call_stops_at_each_step, 0, calls_with_progress);
    suite_add_tcase(suite, tests);
    return suite;
}
