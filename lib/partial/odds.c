/* Logistic regression on the logarithms of the terms, so the odds are a product of their powers. */
#include "partial/evidence.h"

/* A share this small cannot be told from none. */
static const double least_term = 0.01;

static const double broken_weights[E3_TERMS + 1] = {1.1,  3.5,  2,    -2.2, -1.4,
                                                    -0.8, -0.5, -1.2, -1.7};
static const double seen_weights[E3_TERMS + 1] = {-0.9, 2.4, 1, -2.6, -2.1, 0, -1, -1.6, -15.7};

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
