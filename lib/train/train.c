/* The training loop. */
#include "train/checkpoint.h"
#include "train/lesson.h"
#include "train/settings.h"
#include "train/syllabus.h"

enum {
    SHAPES_PER_CHECKPOINT = 1024
};

typedef struct {
    e3_lesson lesson;
    e3sym_status status;
    e3sym_error error;
} outcome;

typedef struct {
    e3_task *task;
    e3sym_training training;
    e3_syllabus syllabus;
    e3_perturbation perturbation;
    e3_checkpoint *state;
    outcome *outcomes; /* one for each shape of a batch */
} run;

static e3sym_status study(const run *self, bool validating, uint64_t place, e3_lesson *lesson,
                          e3_task *task) {
    e3_specimen *specimen = E3_NEW(&task->scratch, e3_specimen, 1);
    if (!specimen)
        return e3_out_of_memory(task->error);
    e3_exercise exercise = {&self->state->model, specimen, .perturbation = &self->perturbation};
    E3_TRY((validating ? e3_syllabus_held_out : e3_syllabus_taught)(
        &self->syllabus, place, specimen, &exercise.random, task->error));
    if (validating)
        return e3_matching_exam(&exercise, lesson, task);
    return self->training.recipe == E3SYM_RECIPE_PAPER
               ? e3_paper_lesson(&exercise, lesson, task)
               : e3_matching_lesson(&exercise, lesson, task);
}

/* A shape to a thread. The lessons are added in order, so the threads do not show in the sum. */
static e3sym_status study_batch(const run *self, bool validating, uint64_t first, int count,
                                e3_lesson *sum) {
#pragma omp parallel for schedule(dynamic) num_threads(self->task->threads)
    for (int i = 0; i < count; i++) {
        outcome *own = &self->outcomes[i];
        e3_task task = {.error = &own->error,
                        .options = self->task->options,
                        .threads = 1,
                        .simd = self->task->simd};
        own->lesson = (e3_lesson){0};
        own->status =
            e3_task_end(&task, study(self, validating, first + (uint64_t)i, &own->lesson, &task));
    }
    for (const outcome *own = self->outcomes; own < self->outcomes + count; own++) {
        if (own->status != E3SYM_OK)
            return e3_fail(self->task->error, own->status, "%s", own->error.message);
        sum->loss += own->lesson.loss;
        sum->found += own->lesson.found;
        for (int i = 0; i < E3_WEIGHTS; i++)
            sum->gradient.weights[i] += own->lesson.gradient.weights[i] / (float)count;
    }
    return E3SYM_OK;
}

static e3sym_status validate(const run *self) {
    int count = e3_min_int(self->syllabus.held_out, self->training.epoch_size);
    e3_lesson sum = {0};
    for (int first = 0; first < count; first += self->training.batch_size)
        E3_TRY(study_batch(self, true, (uint64_t)first,
                           e3_min_int(self->training.batch_size, count - first), &sum));
    self->state->validation = (float)(sum.found / count);
    return E3SYM_OK;
}

static e3sym_status take_step(const run *self) {
    const e3sym_training *training = &self->training;
    e3_checkpoint *state = self->state;
    uint64_t place = (uint64_t)state->epoch * (uint64_t)training->epoch_size + state->shape;
    double done = (double)place / training->epoch_size / training->epochs;
    E3_TRY(e3_task_progress(self->task, "train", done));
    int count = e3_min_int(training->batch_size, training->epoch_size - (int)state->shape);
    e3_lesson sum = {0};
    E3_TRY(study_batch(self, false, place, count, &sum));

    int steps_per_epoch = (training->epoch_size - 1) / training->batch_size + 1;
    int step_of_epoch = (int)state->shape / training->batch_size + 1;
    /* The paper's rate is constant. */
    double decay = training->recipe == E3SYM_RECIPE_PAPER ? 1 : (1 + cos(E3_PI * done)) / 2;
    e3_adam_step(&state->adam, &sum.gradient,
                 (double)state->epoch * steps_per_epoch + step_of_epoch,
                 training->learning_rate * decay, &state->model);
    state->loss_sum += (float)sum.loss;
    state->shape += (uint32_t)count;
    if (!e3_model_is_sound(&state->model))
        return e3_fail(self->task->error, E3SYM_ERROR_ARGUMENT,
                       "training diverged: lower the learning rate");
    return E3SYM_OK;
}

static e3sym_status save(const run *self) {
    const char *path = self->training.checkpoint;
    return path ? e3_checkpoint_save(self->state, path, self->task->error) : E3SYM_OK;
}

static e3sym_status report(const run *self, bool resumed) {
    const e3sym_training *training = &self->training;
    const e3_checkpoint *state = self->state;
    e3sym_epoch epoch = {(int)state->epoch, training->epochs, state->loss, state->validation,
                         resumed};
    if (training->on_epoch && training->on_epoch(training->on_epoch_user, &epoch))
        return e3_fail(self->task->error, E3SYM_ERROR_CANCELLED, "cancelled");
    return E3SYM_OK;
}

static e3sym_status finish_epoch(const run *self) {
    e3_checkpoint *state = self->state;
    uint32_t size = (uint32_t)self->training.epoch_size;
    for (uint32_t saved = state->shape; state->shape < size;) {
        if (state->shape - saved >= SHAPES_PER_CHECKPOINT) {
            E3_TRY(save(self));
            saved = state->shape;
        }
        E3_TRY(take_step(self));
    }
    E3_TRY(validate(self));
    state->loss = state->loss_sum / (float)size;
    state->loss_sum = 0;
    state->shape = 0;
    state->epoch++;
    E3_TRY(save(self));
    return report(self, false);
}

/* The first checkpoint is written before any work, so that a path that cannot be written costs
 * nothing. */
static e3sym_status start(const run *self) {
    const e3sym_training *training = &self->training;
    const e3sym_corpus *corpus = self->syllabus.corpus;
    uint64_t fingerprint = e3_training_fingerprint(training, &self->task->options) ^
                           (corpus ? corpus->fingerprint : 0);
    self->state->run[0] = (uint32_t)fingerprint;
    self->state->run[1] = (uint32_t)(fingerprint >> 32);
    e3_model_randomize(&self->state->model, training->seed);
    bool resumed = false;
    if (training->checkpoint)
        E3_TRY(
            e3_checkpoint_resume(self->state, training->checkpoint, &resumed, self->task->error));
    if (!resumed) {
        E3_TRY(validate(self));
        E3_TRY(save(self));
    }
    return report(self, resumed);
}

static e3sym_status train(const e3sym_corpus *corpus, const e3sym_training *theirs,
                          e3sym_model **model, e3_task *task) {
    if (corpus && !corpus->count)
        return e3_fail(task->error, E3SYM_ERROR_SHAPE, "there are no shapes to train on");
    run self = {task, .syllabus = e3_syllabus_of(corpus, 0)};
    const e3sym_training *training = &self.training;
    E3_TRY(e3_training_read(theirs, self.syllabus.taught, &self.training, task->error));
    self.syllabus.seed = training->seed;
    self.state = E3_ZEROED(&task->scratch, e3_checkpoint, 1);
    self.outcomes = E3_NEW(&task->scratch, outcome, training->batch_size);
    if (!self.state || !self.outcomes)
        return e3_out_of_memory(task->error);
    if (training->recipe == E3SYM_RECIPE_PAPER)
        E3_TRY(e3_perturbation_make(&self.perturbation, training->top_k_draws,
                                    training->top_k_sigma, training->seed, task));
    E3_TRY(start(&self));
    while (self.state->epoch < (uint32_t)training->epochs)
        E3_TRY(finish_epoch(&self));
    E3_TRY(e3_task_progress(task, "train", 1));
    return e3_model_copy(&self.state->model, model, task->error);
}

e3sym_status e3sym_train(const e3sym_corpus *corpus, const e3sym_training *training,
                         const e3sym_options *options, e3sym_model **model, e3sym_error *error) {
    if (!model)
        return e3_fail(error, E3SYM_ERROR_ARGUMENT, "the place for the model is NULL");
    *model = NULL;
    e3_task task;
    E3_TRY(e3_task_begin(&task, options, error));
    return e3_task_end(&task, train(corpus, training, model, &task));
}
