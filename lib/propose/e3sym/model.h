/* The weights of the two encoders. Each is a shared MLP of 3 -> 16 -> 64 with ReLU. */
#pragma once

#include "e3sym.h"

#include <stdbool.h>

enum {
    E3_ENCODERS = 2,
    E3_HIDDEN = 16,
    E3_CHANNELS = 64
};

/* The input is a point of a patch, in radii from the patch's centre. */
typedef struct {
    float first[3][E3_HIDDEN], first_bias[E3_HIDDEN];
    float second[E3_CHANNELS][E3_HIDDEN], second_bias[E3_CHANNELS];
} e3_layers;

enum {
    E3_WEIGHTS = E3_ENCODERS * sizeof(e3_layers) / sizeof(float)
};

/* A gradient has the same form. */
struct e3sym_model {
    union {
        float weights[E3_WEIGHTS];
        e3_layers layers[E3_ENCODERS];
    };
};

enum {
    E3_PRUNED_CHANNELS = E3_CHANNELS / 2
};

/* E3_PRUNED_CHANNELS if all the later ones have no weights, and so need no work; else all. */
int e3_live_channels(const e3_layers *layers);

void e3_model_randomize(e3sym_model *model, uint64_t seed);

/* Whether every weight is a number, and small enough that no feature can overflow. */
bool e3_model_is_sound(const e3sym_model *model);

/* A copy for the caller to free with e3sym_model_free. */
e3sym_status e3_model_copy(const e3sym_model *model, e3sym_model **copy, e3sym_error *error);
