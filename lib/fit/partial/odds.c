/* Logistic regression on the logarithms of the terms, so the odds are a product of their powers. */
#include "fit/partial/evidence.h"

/* A share this small cannot be told from none. */
static const double least_term = 0.01;

/* `make partial-odds` fits these on generated scans. Run it after any change to the terms. */
static const double broken_weights[E3_TERMS + 1] = {2.52,  1.10,  1.53,  -1.99, -0.26,
                                                    -0.76, -0.92, -1.34, -7.91};
static const double seen_weights[E3_TERMS + 1] = {0.37,  1.28,  1.06,  -2.41, -1.38,
                                                  -0.22, -0.78, -1.28, -16.13};

void e3_odds_inputs(const e3_evidence *evidence, double inputs[E3_TERMS + 1]) {
    for (int term = 0; term < E3_TERMS; term++)
        inputs[term] = log(evidence->terms[term] + least_term);
    inputs[E3_TERMS] = 1;
}

double e3_log_odds(const e3_evidence *evidence) {
    const double *weights = evidence->seen ? seen_weights : broken_weights;
    double inputs[E3_TERMS + 1], sum = 0;
    e3_odds_inputs(evidence, inputs);
    for (int i = 0; i <= E3_TERMS; i++)
        sum += weights[i] * inputs[i];
    return sum;
}
