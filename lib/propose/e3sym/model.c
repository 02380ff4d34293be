#include "propose/e3sym/model.h"

#include "base/error.h"
#include "base/random.h"

#include <stdlib.h>

static const float largest_weight = 1e6F;

static const e3sym_model built_in = {{{
#include "../../../models/default.inc"
}}};

const e3sym_model *e3sym_model_default(void) {
    return &built_in;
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
