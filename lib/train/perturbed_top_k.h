/* Differentiable top-k (Cordonnier and others, 2021), for the k = 1 that E3Sym uses.
 *
 * The match is the mean of the best candidates under Gaussian noise z of deviation sigma. The
 * derivative of its expectation by a candidate's distance is E[match z] / sigma. */
#pragma once

#include "base/random.h"
#include "propose/e3sym/samples.h"

enum {
    E3_MAX_DRAWS = 1024
};

typedef struct {
    int draws;
    float sigma;
    const float *noise; /* a pool of normal numbers, of which each draw reads a stretch */
} e3_perturbation;

e3sym_status e3_perturbation_make(e3_perturbation *perturbation, int draws, double sigma,
                                  uint64_t seed, e3_task *task);

/* One point's choice. The seed fixes its noise. */
typedef struct {
    const e3_samples *samples;
    int seeker;
    const float *distances; /* padded, from the seeker's feature */
    uint64_t seed;
} e3_choice;

/* False if the seeker has no candidate. */
bool e3_perturbed_match(const e3_perturbation *perturbation, const e3_choice *choice, e3_simd simd,
                        vec3 *match);

/* Fills the padded `slopes` with a loss's derivative by each distance, given that by the match. */
void e3_perturbed_slopes(const e3_perturbation *perturbation, const e3_choice *choice, e3_simd simd,
                         vec3 match_slope, float *slopes);
