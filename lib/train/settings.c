#include "train/settings.h"

#include "base/error.h"
#include "base/ranges.h"
#include "base/sized.h"
#include "train/perturbed_top_k.h"

#include <string.h>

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

e3sym_status e3_training_read(const e3sym_training *theirs, int shapes, e3sym_training *ours,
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
    return e3_training_read(training, 0, &ours, error);
}

uint64_t e3_training_fingerprint(const e3sym_training *training, const e3sym_options *options) {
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
