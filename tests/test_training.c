/* Training through the public calls, on few and small samples. */
#include "propose/e3sym/model.h"
#include "support/detect.h"
#include "support/folder.h"
#include "support/forms.h"
#include "support/require.h"
#include "support/suite.h"
#include "train/corpus.h"

#include <string.h>

typedef struct {
    e3sym_training training;
    e3sym_options options;
    int steps_left; /* before the run is cancelled; negative for never */
    e3sym_epoch first, last;
    int reports;
    e3sym_error error;
} trial;

static int count_down(void *user, const char *stage, double done) {
    (void)stage, (void)done;
    return ((trial *)user)->steps_left-- == 0;
}

static int note_epoch(void *user, const e3sym_epoch *epoch) {
    trial *self = user;
    self->first = self->reports++ ? self->first : *epoch;
    self->last = *epoch;
    return 0;
}

static trial small_trial(e3sym_recipe recipe) {
    trial self = {.options = default_options(), .steps_left = -1};
    e3sym_training_init(&self.training, sizeof self.training);
    self.training.recipe = recipe;
    self.training.epochs = 2;
    self.training.epoch_size = 5;
    self.training.batch_size = 2;
    self.options.sample_count = 96;
    self.options.threads = 1;
    return self;
}

static e3sym_status attempt(trial *self, const e3sym_corpus *corpus, e3sym_model *weights) {
    self->reports = 0;
    self->options.progress = count_down;
    self->training.on_epoch = note_epoch;
    self->options.progress_user = self->training.on_epoch_user = self;
    e3sym_model *model;
    e3sym_status status =
        e3sym_train(corpus, &self->training, &self->options, &model, &self->error);
    if (model)
        *weights = *model;
    e3sym_model_free(model);
    return status;
}

static e3sym_model trained(trial *self, const e3sym_corpus *corpus) {
    e3sym_model model;
    ck_assert_msg(attempt(self, corpus, &model) == E3SYM_OK, "%s", self->error.message);
    return model;
}

static e3sym_corpus *corpus_of(int count) {
    e3sym_corpus *corpus;
    REQUIRE_OK(e3sym_corpus_create(&corpus, &error));
    for (int i = 0; i < count; i++) {
        e3_solid solid = make_shape(i % 2 ? "chair" : "table", (uint64_t)i);
        e3sym_shape shape = e3_solid_shape(&solid);
        REQUIRE_OK(e3sym_corpus_add(corpus, &shape, &error));
        e3_solid_free(&solid);
    }
    return corpus;
}

START_TEST(the_default_recipe_learns) {
    trial self = small_trial(E3SYM_RECIPE_MATCHING);
    self.options.sample_count = 256;
    self.training.epochs = 1;
    self.training.epoch_size = 256;
    trained(&self, NULL);
    ck_assert_double_gt(self.last.validation, 1.1 * self.first.validation);
}
END_TEST

START_TEST(no_epochs_give_the_initial_weights) {
    trial self = small_trial(E3SYM_RECIPE_MATCHING);
    self.training.epochs = 0;
    self.training.seed = 7;
    e3sym_model model = trained(&self, NULL), *initial;
    REQUIRE_OK(e3sym_model_initial(7, &initial, &error));
    ck_assert_mem_eq(&model, initial, sizeof model);
    e3sym_model_free(initial);
}
END_TEST

START_TEST(threads_do_not_change_the_weights) {
    trial self = small_trial((e3sym_recipe)_i);
    e3sym_model one = trained(&self, NULL), initial;
    self.options.threads = 4;
    e3sym_model four = trained(&self, NULL);
    ck_assert_mem_eq(&one, &four, sizeof one);
    e3_model_randomize(&initial, 0);
    ck_assert_mem_ne(&one, &initial, sizeof one);
}
END_TEST

START_TEST(a_stopped_run_resumes_to_the_same_weights) {
    e3sym_corpus *corpus = _i ? NULL : corpus_of(3);
    trial self = small_trial((e3sym_recipe)_i);
    e3sym_model unbroken = trained(&self, corpus), resumed;
    double loss = self.last.loss;
    self.training.checkpoint = temporary_path("run");
    for (int steps = 0; steps <= 6; steps += 2) {
        remove(self.training.checkpoint);
        self.steps_left = steps;
        ck_assert_int_eq(attempt(&self, corpus, &resumed), E3SYM_ERROR_CANCELLED);
        resumed = trained(&self, corpus);
        ck_assert(self.first.resumed && self.first.epoch == steps / 3 && self.last.loss == loss);
        ck_assert_mem_eq(&unbroken, &resumed, sizeof unbroken);
    }
    e3sym_corpus_free(corpus);
}
END_TEST

START_TEST(a_long_epoch_resumes_from_its_middle) {
    trial self = small_trial(E3SYM_RECIPE_MATCHING);
    self.options.sample_count = 16;
    self.training.epochs = 1;
    self.training.epoch_size = 1100;
    self.training.batch_size = 32;
    e3sym_model unbroken = trained(&self, NULL), resumed;
    self.training.checkpoint = temporary_path("run");
    self.steps_left = 33;
    ck_assert_int_eq(attempt(&self, NULL, &resumed), E3SYM_ERROR_CANCELLED);
    self.steps_left = 5;
    resumed = trained(&self, NULL);
    ck_assert_mem_eq(&unbroken, &resumed, sizeof unbroken);
}
END_TEST

START_TEST(another_run_does_not_take_the_checkpoint) {
    e3sym_corpus *corpus = corpus_of(1);
    trial self = small_trial(E3SYM_RECIPE_MATCHING);
    self.training.checkpoint = temporary_path("run");
    e3sym_model model = trained(&self, NULL);
    ck_assert_int_eq(attempt(&self, corpus, &model), E3SYM_ERROR_ARGUMENT);
    self.training.seed++;
    ck_assert_int_eq(attempt(&self, NULL, &model), E3SYM_ERROR_ARGUMENT);
    ck_assert_ptr_nonnull(strstr(self.error.message, self.training.checkpoint));
    self.training.checkpoint = temporary_file("notes", "my own notes", 12);
    ck_assert_int_eq(attempt(&self, NULL, &model), E3SYM_ERROR_FORMAT);
    e3sym_corpus_free(corpus);
}
END_TEST

START_TEST(wrong_input_is_refused) {
    e3sym_corpus *corpus = corpus_of(0);
    e3_solid few = make_shape("chair", 0);
    sample_surface(&few, 20, &(e3_random){1});
    e3sym_shape shape = e3_solid_shape(&few);
    ck_assert_int_eq(e3sym_corpus_add(corpus, &shape, NULL), E3SYM_ERROR_SHAPE);
    trial self = small_trial(E3SYM_RECIPE_MATCHING);
    e3sym_model model;
    ck_assert_int_eq(attempt(&self, corpus, &model), E3SYM_ERROR_SHAPE);
    self.training.learning_rate = NAN;
    ck_assert_int_eq(attempt(&self, NULL, &model), E3SYM_ERROR_ARGUMENT);
    e3_solid_free(&few);
    e3sym_corpus_free(corpus);
}
END_TEST

START_TEST(a_pass_takes_each_shape_once_and_none_that_is_held_out) {
    enum {
        SHAPES = 21
    };
    static e3_training_shape shape;
    e3sym_corpus *corpus = corpus_of(SHAPES);
    e3_dataset dataset = e3_dataset_of(corpus, 3);
    ck_assert_int_eq(dataset.held_out, 2);
    vec3f seen[SHAPES];
    for (int i = 0; i < SHAPES; i++) {
        e3_random random;
        uint64_t place = (uint64_t)(i < 2 ? i : dataset.training_count + i - 2);
        REQUIRE_OK((i < 2 ? e3_dataset_held_out : e3_dataset_training)(&dataset, place, &shape,
                                                                       &random, &error));
        seen[i] = shape.points[0];
        for (int earlier = 0; earlier < i; earlier++)
            ck_assert_mem_ne(&seen[i], &seen[earlier], sizeof *seen);
    }
    e3sym_corpus_free(corpus);
}
END_TEST

START_TEST(matching_prunes_half_of_the_channels) {
    trial self = small_trial(E3SYM_RECIPE_MATCHING);
    e3sym_corpus *corpus = corpus_of(1);
    e3sym_model model = trained(&self, corpus);
    ck_assert_int_eq(e3_live_channels(&model.layers[0]), E3_CHANNELS);
    self.options.sample_count = 32;
    self.training.epoch_size = 520;
    model = trained(&self, corpus);
    for (int encoder = 0; encoder < E3_ENCODERS; encoder++) {
        ck_assert_int_eq(e3_live_channels(&model.layers[encoder]), E3_PRUNED_CHANNELS);
        ck_assert(model.layers[encoder].second_bias[E3_PRUNED_CHANNELS - 1] != 0);
    }
    e3sym_corpus_free(corpus);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("training");
    TCase *cases = tcase_create("training"), *threads = tcase_create("threads"),
          *slow = tcase_create("slow");
    tcase_add_test(cases, no_epochs_give_the_initial_weights);
    tcase_add_loop_test(cases, a_stopped_run_resumes_to_the_same_weights, 0, 2);
    tcase_add_test(cases, another_run_does_not_take_the_checkpoint);
    tcase_add_test(cases, wrong_input_is_refused);
    tcase_add_test(cases, a_pass_takes_each_shape_once_and_none_that_is_held_out);
    tcase_add_loop_test(threads, threads_do_not_change_the_weights, 0, 2);
    tcase_set_tags(threads, "threads");
    tcase_add_test(slow, the_default_recipe_learns);
    tcase_add_test(slow, matching_prunes_half_of_the_channels);
    tcase_add_test(slow, a_long_epoch_resumes_from_its_middle);
    tcase_set_tags(slow, "slow");
    suite_add_tcase(suite, cases);
    suite_add_tcase(suite, threads);
    suite_add_tcase(suite, slow);
    return suite;
}
