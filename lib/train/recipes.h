/* The loss of one shape under each recipe, and its gradient. */
#pragma once

#include "base/random.h"
#include "propose/e3sym/model.h"
#include "propose/e3sym/planes.h"
#include "propose/e3sym/samples.h"
#include "train/corpus.h"

/* ---- The contrastive loss of one point ---- */

/* A candidate's nearness is (1 - (d / E3_PLACE_RADIUS)^2)^2 at a distance d from the place. */
#define E3_PLACE_RADIUS 0.05F
#define E3_LEAST_NEARNESS 0.2F

/* -log of the expected nearness of a candidate that is drawn by a softmax over -distances. It
 * replaces each of the padded distances by the loss's derivative by it. It returns -1 instead where
 * no candidate at a finite distance has E3_LEAST_NEARNESS. */
typedef float e3_contrast_fn(float *distances, const e3_samples *candidates, vec3f place);
E3_DECLARE_KERNEL(e3_contrast_fn, e3_contrast);

/* ---- Differentiable top-k ---- */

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

/* ---- The paper's loss on a plane ---- */

/* Equations 11 and 12, for samples, their tree and a normal of any length. It sets *slope to the
 * derivative by each of the plane's four numbers. */
double e3_chamfer_loss(const e3_samples *samples, const e3_kdtree *tree, e3_plane plane,
                       e3_plane *slope);

/* A loss's derivative by `b`, given that by e3_plane_between(a, b). */
vec3 e3_plane_between_slope(vec3 a, vec3 b, e3_plane slope);

/* ---- Recipes ---- */

typedef struct {
    const e3sym_model *model;
    const e3_training_shape *shape;
    e3_random random;
    const e3_perturbation *perturbation; /* for the paper's recipe */
} e3_example;

typedef struct {
    double value;
    double found; /* the share of points whose best match is at their own place */
    e3sym_model gradient;
} e3_loss;

/* Each adds to a loss. */
typedef e3sym_status e3_loss_fn(e3_example *example, e3_loss *loss, e3_task *task);

/* These two give the loss and its gradient. */
e3_loss_fn e3_matching_loss, e3_paper_loss;

/* This gives the matching loss and `found`. */
e3_loss_fn e3_matching_validation;
