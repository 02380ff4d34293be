/* Logistic regression on the logarithms of the terms, so the odds are a product of their powers. */
#include "partial/evidence.h"

/* A share this small cannot be told from none. */
static const double least_term = 0.01;

static const double broken_weights[E3_TERMS + 1] = {2, 1, -2, -1, 0, -1, [E3_TERMS] = -9};
static const double seen_weights[E3_TERMS + 1] = {2, 1, -3, -3, -0.5, 0, [E3_TERMS] = -19};

void e3_evidence_inputs(const e3_evidence *evidence, double inputs[E3_TERMS + 1]) {
    for (int term = 0; term < E3_TERMS; term++)
        inputs[term] = log(evidence->terms[term] + least_term);
    inputs[E3_TERMS] = 1;
}

double e3_log_odds(const e3_evidence *evidence) {
    const double *weights = evidence->seen ? seen_weights : broken_weights;
    double inputs[E3_TERMS + 1], sum = 0;
    e3_evidence_inputs(evidence, inputs);
    for (int i = 0; i <= E3_TERMS; i++)
        sum += weights[i] * inputs[i];
    return sum;
}
