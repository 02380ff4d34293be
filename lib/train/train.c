/* The training loop: batches of shapes under Adam, with a checkpoint. All randomness comes from the
 * seed and a shape's place in the run, so a run that is resumed goes on as if it had never stopped.
 */
#include "train/train.h"
#include "base/error.h"
#include "base/os.h"
#include "base/parallel.h"
#include "base/ranges.h"
#include "base/sized.h"
#include "propose/e3sym/sealed_file.h"
#include "train/corpus.h"
#include "train/recipes.h"
#include <math.h>
#include <string.h>

/* ---- Settings ---- */

enum {
    MOST_EPOCHS = 1000000,
    MOST_BATCH_SIZE = 4096,
    LEAST_EPOCH_SIZE = 1024,
    PAPER_EPOCHS = 100,
    MATCHING_SHAPES = 16 * 1024 /* past this many the validation score no longer rises */
};

static const e3sym_training defaults = {
    .size = sizeof defaults,
    .epochs = -1,
    .top_k_draws = 1,
    .top_k_sigma = 1e-4,
};

void e3sym_training_init(e3sym_training *training, size_t size) {
    e3_sized_init(training, size, &defaults, sizeof defaults);
}

/* It fills in all that was left to the recipe. `shapes` is 0 for generated ones. */
static e3sym_status read_settings(const e3sym_training *theirs, int shapes, e3sym_training *ours,
                                  e3sym_error *error) {
    *ours = defaults;
    E3_TRY(e3_sized_read(theirs, ours, sizeof *ours, "e3sym_training", error));
    const e3_range ranges[] = {
        {"recipe", ours->recipe, E3SYM_RECIPE_MATCHING, E3SYM_RECIPE_PAPER},
        {"epochs", ours->epochs, -1, MOST_EPOCHS},
        {"epoch_size", ours->epoch_size, 0, E3SYM_MAX_TRAINING_SHAPES},
        {"batch_size", ours->batch_size, 0, MOST_BATCH_SIZE},
        {"learning_rate", ours->learning_rate, 0, 1},
        {"top_k_draws", ours->top_k_draws, 1, E3_MAX_DRAWS},
        {"top_k_sigma", ours->top_k_sigma, 1e-8, 1e3},
    };
    E3_TRY(e3_check_ranges(ranges, sizeof ranges / sizeof *ranges, error));
    bool paper = ours->recipe == E3SYM_RECIPE_PAPER;
    if (!ours->epoch_size)
        ours->epoch_size = e3_max_int(shapes, LEAST_EPOCH_SIZE);
    if (ours->epochs < 0)
        ours->epochs = paper ? PAPER_EPOCHS : (MATCHING_SHAPES - 1) / ours->epoch_size + 1;
    if (!ours->batch_size)
        ours->batch_size = paper ? 32 : 8;
    if (ours->learning_rate == 0)
        ours->learning_rate = paper ? 0.001 : 0.05;
    return E3SYM_OK;
}

e3sym_status e3sym_training_check(const e3sym_training *training, e3sym_error *error) {
    e3sym_training ours;
    return read_settings(training, 0, &ours, error);
}

/* It differs between runs that would give different weights from the same shapes. */
static uint64_t fingerprint_of(const e3sym_training *training, const e3sym_options *options) {
    const double settings[] = {
        training->recipe,         training->epochs,         training->epoch_size,
        training->batch_size,     training->learning_rate,  training->top_k_draws,
        training->top_k_sigma,    options->sample_count,    options->patch_size,
        options->patch_radius[0], options->patch_radius[1], options->cluster_distance,
        options->cluster_size,    options->clustering,      options->frame_averaging,
    };
    uint64_t fingerprint = e3_hash(training->seed);
    for (size_t i = 0; i < sizeof settings / sizeof *settings; i++) {
        uint64_t bits;
        memcpy(&bits, &settings[i], sizeof bits);
        fingerprint = e3_hash(fingerprint + bits + 1);
    }
    return fingerprint;
}

/* ---- The optimiser ---- */

static const double mean_decay = 0.9, square_decay = 0.999, epsilon = 1e-8;

void e3_adam_step(e3_adam *adam, const e3sym_model *gradient, double step, double rate,
                  e3sym_model *model) {
    double mean_bias = 1 - pow(mean_decay, step), square_bias = 1 - pow(square_decay, step);
    for (int i = 0; i < E3_WEIGHTS; i++) {
        double slope = gradient->weights[i];
        double mean = mean_decay * adam->mean.weights[i] + (1 - mean_decay) * slope;
        double square = square_decay * adam->square.weights[i] + (1 - square_decay) * slope * slope;
        adam->mean.weights[i] = (float)mean;
        adam->square.weights[i] = (float)square;
        model->weights[i] -=
            (float)(rate * mean / mean_bias / (sqrt(square / square_bias) + epsilon));
    }
}

static void move_channel(e3_layers *layers, int from, int to) {
    memmove(layers->second[to], layers->second[from], sizeof *layers->second);
    layers->second_bias[to] = layers->second_bias[from];
}

/* A third to two thirds of the channels die early under the matching loss. Keeping the half whose
 * weights matter most to it, by Optimal Brain Damage (LeCun, Denker and Solla, 1989) with Adam's
 * mean square for the curvature, halves the encoder's work. A channel of zeros gets no gradient. */
static void prune(e3sym_model *model, e3_adam *adam, int encoder) {
    e3_layers *all[] = {&model->layers[encoder], &adam->mean.layers[encoder],
                        &adam->square.layers[encoder]};
    double saliency[E3_CHANNELS] = {0};
    for (int channel = 0; channel < E3_CHANNELS; channel++)
        for (int unit = 0; unit < E3_HIDDEN; unit++)
            saliency[channel] +=
                e3_square(all[0]->second[channel][unit]) * all[2]->second[channel][unit];
    for (int channel = 0, kept = 0; channel < E3_CHANNELS; channel++) {
        int ahead = 0;
        for (int other = 0; other < E3_CHANNELS; other++)
            ahead += saliency[other] > saliency[channel] ||
                     (saliency[other] == saliency[channel] && other < channel);
        for (int i = 0; i < 3 && ahead < E3_PRUNED_CHANNELS; i++)
            move_channel(all[i], channel, kept);
        kept += ahead < E3_PRUNED_CHANNELS;
    }
    for (int i = 0; i < 3; i++)
        for (int channel = E3_PRUNED_CHANNELS; channel < E3_CHANNELS; channel++) {
            memset(all[i]->second[channel], 0, sizeof *all[i]->second);
            all[i]->second_bias[channel] = 0;
        }
}

/* ---- Checkpoints ---- */

typedef struct {
    uint32_t run[2];        /* a fingerprint of the settings and the shapes */
    uint32_t epoch, shape;  /* how many epochs are done, and how many shapes of the next */
    float loss_sum;         /* over those shapes */
    float loss, validation; /* of the last whole epoch */
    e3sym_model model;
    e3_adam adam;
} checkpoint;

static bool is_sound(const void *state) {
    return e3_model_is_sound(&((const checkpoint *)state)->model);
}

static const e3_sealed_kind checkpoint_file = {{'E', '3', 'S', 'Y', 'M', 'R', 'U', 'N'},
                                               "checkpoint",
                                               1,
                                               sizeof(checkpoint) / sizeof(uint32_t),
                                               is_sound};

/* The file must be of the same run. Where there is none, *found is false. */
static e3sym_status resume(checkpoint *state, const char *path, bool *found, e3sym_error *error) {
    *found = e3_stat(path).kind != E3_PATH_NONE;
    if (!*found)
        return E3SYM_OK;
    checkpoint saved;
    E3_TRY(e3_sealed_load(&checkpoint_file, path, &saved, error));
    if (memcmp(saved.run, state->run, sizeof saved.run) != 0)
        return e3_fail(error, E3SYM_ERROR_ARGUMENT,
                       "%s: the checkpoint is from a run with other shapes or settings; repeat "
                       "those, or remove it",
                       path);
    *state = saved;
    return E3SYM_OK;
}

enum {
    SHAPES_PER_CHECKPOINT = 1024,
    PRUNED_AFTER = 1024 /* shapes */
};

typedef struct {
    e3_loss loss;
    e3sym_status status;
    e3sym_error error;
} outcome;

typedef struct {
    e3_task *task;
    e3sym_training training;
    e3_dataset dataset;
    e3_perturbation perturbation;
    checkpoint *state;
    outcome *outcomes; /* one for each shape of a batch */
} run;

static e3sym_status evaluate(const run *self, bool validating, uint64_t place, e3_loss *loss,
                             e3_task *task) {
    e3_training_shape *shape = E3_NEW(&task->scratch, e3_training_shape, 1);
    if (!shape)
        return e3_out_of_memory(task->error);
    e3_example example = {&self->state->model, shape, .perturbation = &self->perturbation};
    E3_TRY((validating ? e3_dataset_held_out : e3_dataset_training)(&self->dataset, place, shape,
                                                                    &example.random, task->error));
    if (validating)
        return e3_matching_validation(&example, loss, task);
    return self->training.recipe == E3SYM_RECIPE_PAPER ? e3_paper_loss(&example, loss, task)
                                                       : e3_matching_loss(&example, loss, task);
}

typedef struct {
    const run *run;
    bool validating;
    uint64_t first;
} batch;

static void evaluate_in_batch(const void *context, int first, int count) {
    const batch *job = context;
    const e3_task *shared = job->run->task;
    for (int i = first; i < first + count; i++) {
        outcome *own = &job->run->outcomes[i];
        e3_task task = {
            .error = &own->error, .options = shared->options, .threads = 1, .simd = shared->simd};
        own->loss = (e3_loss){0};
        own->status = e3_task_end(&task, evaluate(job->run, job->validating,
                                                  job->first + (uint64_t)i, &own->loss, &task));
    }
}

/* A shape to a thread. The losses are added in order, so the threads do not show in the sum. */
static e3sym_status evaluate_batch(const run *self, bool validating, uint64_t first, int count,
                                   e3_loss *sum) {
    e3_parallel(evaluate_in_batch, &(batch){self, validating, first}, count, 1,
                self->task->threads);
    for (const outcome *own = self->outcomes; own < self->outcomes + count; own++) {
        if (own->status != E3SYM_OK)
            return e3_fail(self->task->error, own->status, "%s", own->error.message);
        sum->value += own->loss.value;
        sum->found += own->loss.found;
        for (int i = 0; i < E3_WEIGHTS; i++)
            sum->gradient.weights[i] += own->loss.gradient.weights[i] / (float)count;
    }
    return E3SYM_OK;
}

static e3sym_status validate(const run *self) {
    int count = e3_min_int(self->dataset.held_out, self->training.epoch_size);
    e3_loss sum = {0};
    for (int first = 0; first < count; first += self->training.batch_size)
        E3_TRY(evaluate_batch(self, true, (uint64_t)first,
                              e3_min_int(self->training.batch_size, count - first), &sum));
    self->state->validation = (float)(sum.found / count);
    return E3SYM_OK;
}

static e3sym_status take_step(const run *self) {
    const e3sym_training *training = &self->training;
    checkpoint *state = self->state;
    uint64_t place = (uint64_t)state->epoch * (uint64_t)training->epoch_size + state->shape;
    double done = (double)place / training->epoch_size / training->epochs;
    E3_TRY(e3_task_progress(self->task, "train", done));
    int count = e3_min_int(training->batch_size, training->epoch_size - (int)state->shape);
    e3_loss sum = {0};
    E3_TRY(evaluate_batch(self, false, place, count, &sum));

    int steps_per_epoch = (training->epoch_size - 1) / training->batch_size + 1;
    int step_of_epoch = (int)state->shape / training->batch_size + 1;
    /* The paper's rate is constant. */
    double decay = training->recipe == E3SYM_RECIPE_PAPER ? 1 : (1 + cos(E3_PI * done)) / 2;
    e3_adam_step(&state->adam, &sum.gradient,
                 (double)state->epoch * steps_per_epoch + step_of_epoch,
                 training->learning_rate * decay, &state->model);
    bool prunes = training->recipe == E3SYM_RECIPE_MATCHING && place < PRUNED_AFTER &&
                  place + (uint64_t)count >= PRUNED_AFTER;
    for (int encoder = 0; prunes && encoder < E3_ENCODERS; encoder++)
        prune(&state->model, &state->adam, encoder);
    state->loss_sum += (float)sum.value;
    state->shape += (uint32_t)count;
    if (!e3_model_is_sound(&state->model))
        return e3_fail(self->task->error, E3SYM_ERROR_ARGUMENT,
                       "training diverged: lower the learning rate");
    return E3SYM_OK;
}

static e3sym_status save(const run *self) {
    const char *path = self->training.checkpoint;
    return path ? e3_sealed_save(&checkpoint_file, self->state, path, self->task->error) : E3SYM_OK;
}

static e3sym_status report(const run *self, bool resumed) {
    const e3sym_training *training = &self->training;
    const checkpoint *state = self->state;
    e3sym_epoch epoch = {(int)state->epoch, training->epochs, state->loss, state->validation,
                         resumed};
    if (training->on_epoch && training->on_epoch(training->on_epoch_user, &epoch))
        return e3_fail(self->task->error, E3SYM_ERROR_CANCELLED, "cancelled");
    return E3SYM_OK;
}

static e3sym_status finish_epoch(const run *self) {
    checkpoint *state = self->state;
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
    const e3sym_corpus *corpus = self->dataset.corpus;
    uint64_t fingerprint =
        fingerprint_of(training, &self->task->options) ^ (corpus ? corpus->fingerprint : 0);
    self->state->run[0] = (uint32_t)fingerprint;
    self->state->run[1] = (uint32_t)(fingerprint >> 32);
    e3_model_randomize(&self->state->model, training->seed);
    bool resumed = false;
    if (training->checkpoint)
        E3_TRY(resume(self->state, training->checkpoint, &resumed, self->task->error));
    if (!resumed) {
        E3_TRY(validate(self));
        E3_TRY(save(self));
    }
    return report(self, resumed);
}

static e3sym_status train(const e3sym_corpus *corpus, const e3sym_training *theirs,
                          e3sym_model **model, e3_task *task) {
    if (corpus && !corpus->shapes.count)
        return e3_fail(task->error, E3SYM_ERROR_SHAPE, "there are no shapes to train on");
    run self = {task, .dataset = e3_dataset_of(corpus, 0)};
    const e3sym_training *training = &self.training;
    E3_TRY(read_settings(theirs, self.dataset.training_count, &self.training, task->error));
    self.dataset.seed = training->seed;
    self.state = E3_ZEROED(&task->scratch, checkpoint, 1);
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
    E3_RUN_TASK(options, error, train(corpus, training, model, &task));
}
