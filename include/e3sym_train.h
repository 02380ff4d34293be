/* The E3Sym encoder's weights, its features, its training and the paper's metrics. The rules at
 * the top of e3sym.h hold here. */
#ifndef E3SYM_TRAIN_H
#define E3SYM_TRAIN_H

#include "e3sym.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Models: the weights of the two encoders ---- */

/* The built-in weights. They are static: do not free them. */
E3SYM_API const e3sym_model *e3sym_model_default(void);

/* The random weights that training with this seed starts from. The caller frees *model. */
E3SYM_API e3sym_status e3sym_model_initial(uint64_t seed, e3sym_model **model, e3sym_error *error);

/* Reads a model file. A damaged one gives E3SYM_ERROR_FORMAT. The caller frees *model. */
E3SYM_API e3sym_status e3sym_model_load(const char *path, e3sym_model **model, e3sym_error *error);

/* The same, from a file's bytes. */
E3SYM_API e3sym_status e3sym_model_from_bytes(const void *bytes, size_t size, e3sym_model **model,
                                              e3sym_error *error);

/* Replaces the file at `path` in one step, or leaves it as it was. */
E3SYM_API e3sym_status e3sym_model_save(const e3sym_model *model, const char *path,
                                        e3sym_error *error);
E3SYM_API void e3sym_model_free(e3sym_model *model);

/* ---- Features: what the encoders see around a point, whatever the shape's pose ---- */

#define E3SYM_FEATURE_SIZE 128 /* 64 numbers from each encoder */
#define E3SYM_MAX_FEATURE_POINTS 10000000

typedef struct e3sym_features e3sym_features;

typedef struct e3sym_features_info {
    size_t count;
    const double *points; /* x, y, z for each; z is 0 in 2D */
    const float *values;  /* E3SYM_FEATURE_SIZE for each; compare them by the L1 distance */
    /* Red, green, blue for each: the first three principal components, each scaled to 0..255. */
    const uint8_t *colors;
} e3sym_features_info;

/* The features of a cloud of 2 or 3 dimensions at each point of `at`, in order, or at the cloud's
 * own samples where `at` is NULL. A point that is not finite gets the features of empty space.
 * `model` and `options` may be NULL. The caller frees *features. */
E3SYM_API e3sym_status e3sym_features_compute(const e3sym_cloud *cloud, const e3sym_shape *at,
                                              const e3sym_model *model,
                                              const e3sym_options *options,
                                              e3sym_features **features, e3sym_error *error);
E3SYM_API const e3sym_features_info *e3sym_features_get_info(const e3sym_features *features);
E3SYM_API void e3sym_features_free(e3sym_features *features);

/* ---- Training. It needs no labels. ---- */

#define E3SYM_MAX_TRAINING_SHAPES 1000000

/* Shapes to train on. Unlike other handles it grows, so one thread at a time may add to it. */
typedef struct e3sym_corpus e3sym_corpus;

/* An empty corpus. The caller frees *corpus. */
E3SYM_API e3sym_status e3sym_corpus_create(e3sym_corpus **corpus, e3sym_error *error);

/* Keeps 24 KB of samples of a 3D mesh or scan. A failure leaves the corpus as it was. */
E3SYM_API e3sym_status e3sym_corpus_add(e3sym_corpus *corpus, const e3sym_shape *shape,
                                        e3sym_error *error);
E3SYM_API void e3sym_corpus_free(e3sym_corpus *corpus);

typedef enum e3sym_recipe {
    E3SYM_RECIPE_MATCHING = 0, /* match a shape to a resampled, damaged copy of itself */
    E3SYM_RECIPE_PAPER = 1     /* the symmetry distance loss, through SymGroup and top-k */
} e3sym_recipe;

typedef struct e3sym_epoch {
    int epoch, epochs; /* epoch 0 is the initial weights, and has no loss */
    double loss;       /* the mean over the epoch's shapes */
    double validation; /* the share of held-out points that find their place in a damaged copy */
    int resumed;       /* 1 if this epoch was read from the checkpoint */
} e3sym_epoch;

/* Called on the caller's thread. Returning anything but 0 cancels the training. */
typedef int (*e3sym_epoch_fn)(void *user, const e3sym_epoch *epoch);

typedef struct e3sym_training {
    size_t size;
    e3sym_recipe recipe;
    int epochs;           /* -1, the default, for the recipe's own; 0 gives the initial weights */
    int epoch_size;       /* in shapes; 0, the default, for the whole corpus and at least 1024 */
    int batch_size;       /* 0, the default, for the recipe's own */
    double learning_rate; /* 0, the default, for the recipe's own */
    int top_k_draws;      /* of the noise in the paper's top-k; default 1 */
    double top_k_sigma;   /* that noise's deviation; default 1e-4 */
    uint64_t seed;
    /* A file that holds the state of the run, or NULL. Where it exists, training resumes from it
     * and ends with the weights of an unbroken run. That of another run is an error. The caller
     * removes it once the model is saved. */
    const char *checkpoint;
    e3sym_epoch_fn on_epoch; /* may be NULL */
    void *on_epoch_user;
} e3sym_training;

/* Sets the defaults. `size` is sizeof *training. */
E3SYM_API void e3sym_training_init(e3sym_training *training, size_t size);

/* Fails as e3sym_train would on a setting that is out of range. */
E3SYM_API e3sym_status e3sym_training_check(const e3sym_training *training, e3sym_error *error);

/* Trains on a corpus, or on generated shapes where it is NULL. `training` and `options` may be
 * NULL. Of the options it reads threads, progress and the paper's parameters. The weights do not
 * depend on the number of threads. The caller frees *model. */
E3SYM_API e3sym_status e3sym_train(const e3sym_corpus *corpus, const e3sym_training *training,
                                   const e3sym_options *options, e3sym_model **model,
                                   e3sym_error *error);

/* ---- The metrics of the paper's section 4.2 ---- */

#define E3SYM_SCORE_THRESHOLDS 20 /* plane distances of 0.01, 0.02, ... 0.2 */

/* Totals over shapes. Lengths are shares of the diagonal of each shape's bounding box. */
typedef struct e3sym_score {
    size_t size;
    size_t shapes, planes; /* planes are those found, after the 30 degree rule */
    size_t true_positives[E3SYM_SCORE_THRESHOLDS];
    size_t false_positives[E3SYM_SCORE_THRESHOLDS];
    size_t false_negatives[E3SYM_SCORE_THRESHOLDS];
    size_t valid_firsts; /* shapes whose first plane has an error of at most 4e-4 */
    double f_score;      /* the mean over the thresholds */
    double sde;          /* the mean symmetry distance error of the planes found */
} e3sym_score;

/* Sets every total to 0. `size` is sizeof *score. */
E3SYM_API void e3sym_score_init(e3sym_score *score, size_t size);

/* Adds one 3D shape to the totals. `found` and `truth` hold four numbers a plane, the normal and
 * the offset, and may be NULL where their count is 0. `found` is best first: a plane within 30
 * degrees of an earlier one is dropped. */
E3SYM_API e3sym_status e3sym_score_add(e3sym_score *score, const e3sym_shape *shape,
                                       const double *found, size_t found_count, const double *truth,
                                       size_t truth_count, e3sym_error *error);

#ifdef __cplusplus
}
#endif

#endif
