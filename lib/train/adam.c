#include "train/adam.h"

#include <math.h>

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
