/* The encoders' weights, and their file, which docs/training.md describes. */
#include "propose/e3sym/model.h"
#include "base/error.h"
#include "base/random.h"
#include "propose/e3sym/sealed_file.h"
#include <stdlib.h>

static const float largest_weight = 1e6F;

static const e3sym_model built_in = {{{
#include "../../../models/default.inc"
}}};

const e3sym_model *e3sym_model_default(void) {
    return &built_in;
}

int e3_live_channels(const e3_layers *layers) {
    bool used = false;
    for (int channel = E3_PRUNED_CHANNELS; channel < E3_CHANNELS; channel++) {
        used |= layers->second_bias[channel] != 0;
        for (int unit = 0; unit < E3_HIDDEN; unit++)
            used |= layers->second[channel][unit] != 0;
    }
    return used ? E3_CHANNELS : E3_PRUNED_CHANNELS;
}

/* Uniform within 1 / sqrt(inputs), as the paper's framework starts a linear layer. */
static void randomize(float *weights, int count, int inputs, e3_random *random) {
    for (int i = 0; i < count; i++)
        weights[i] = (float)((2 * e3_random_uniform(random) - 1) / sqrt(inputs));
}

void e3_model_randomize(e3sym_model *model, uint64_t seed) {
    e3_random random = {e3_hash(seed)};
    for (e3_layers *layers = model->layers; layers < model->layers + E3_ENCODERS; layers++) {
        for (int axis = 0; axis < 3; axis++)
            randomize(layers->first[axis], E3_HIDDEN, 3, &random);
        randomize(layers->first_bias, E3_HIDDEN, 3, &random);
        for (int channel = 0; channel < E3_CHANNELS; channel++)
            randomize(layers->second[channel], E3_HIDDEN, E3_HIDDEN, &random);
        randomize(layers->second_bias, E3_CHANNELS, E3_HIDDEN, &random);
    }
}

bool e3_model_is_sound(const e3sym_model *model) {
    for (int i = 0; i < E3_WEIGHTS; i++)
        if (!(fabsf(model->weights[i]) <= largest_weight))
            return false;
    return true;
}

e3sym_status e3_model_copy(const e3sym_model *model, e3sym_model **copy, e3sym_error *error) {
    if (!copy)
        return e3_fail(error, E3SYM_ERROR_ARGUMENT, "the place for the model is NULL");
    *copy = malloc(sizeof **copy);
    if (!*copy)
        return e3_out_of_memory(error);
    **copy = *model;
    return E3SYM_OK;
}

e3sym_status e3sym_model_initial(uint64_t seed, e3sym_model **model, e3sym_error *error) {
    e3sym_model initial;
    e3_model_randomize(&initial, seed);
    return e3_model_copy(&initial, model, error);
}

void e3sym_model_free(e3sym_model *model) {
    if (model != &built_in)
        free(model);
}

static bool is_sound(const void *model) {
    return e3_model_is_sound(model);
}

static const e3_sealed_kind model_file = {
    {'E', '3', 'S', 'Y', 'M', 'N', 'E', 'T'}, "model file", 1, E3_WEIGHTS, is_sound};

e3sym_status e3sym_model_from_bytes(const void *bytes, size_t size, e3sym_model **model,
                                    e3sym_error *error) {
    if (model)
        *model = NULL;
    if (!bytes)
        return e3_fail(error, E3SYM_ERROR_ARGUMENT, "the bytes are NULL");
    e3sym_model read;
    E3_TRY(e3_sealed_parse(&model_file, bytes, size, &read, error));
    return e3_model_copy(&read, model, error);
}

e3sym_status e3sym_model_load(const char *path, e3sym_model **model, e3sym_error *error) {
    if (model)
        *model = NULL;
    if (!path)
        return e3_fail(error, E3SYM_ERROR_ARGUMENT, "the path is NULL");
    e3sym_model read;
    E3_TRY(e3_sealed_load(&model_file, path, &read, error));
    return e3_model_copy(&read, model, error);
}

e3sym_status e3sym_model_save(const e3sym_model *model, const char *path, e3sym_error *error) {
    if (!model || !path)
        return e3_fail(error, E3SYM_ERROR_ARGUMENT, "the model or the path is NULL");
    return e3_sealed_save(&model_file, model, path, error);
}
