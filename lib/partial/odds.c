/* Logistic regression on the logarithms of the terms, so the odds are a product of their powers. */
#include "partial/evidence.h"

/* A share this small cannot be told from none. */
static const double least_term = 0.01;

/* `make partial-odds` fits these on generated scans. Run it after any change to the terms. */
static const double broken_weights[E3_TERMS + 1] = {2.60,  1.08,  1.64,  -2.05, -0.20,
                                                    -0.75, -0.94, -1.28, -7.16};
static const double seen_weights[E3_TERMS + 1] = {-0.52, 1.75,  0.49,  -2.09, -1.66,
                                                  0.00,  -0.74, -1.53, -17.93};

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
