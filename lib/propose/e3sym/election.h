/* The paper's pipeline as far as the votes: samples, features, matches and a plane for each pair.
 */
#pragma once

#include "propose/e3sym/ballot.h"
#include "propose/e3sym/embedding.h"
#include "shape/surface.h"

/* Up to `wanted` samples of a surface. Their `source` is an index into its own samples. */
e3sym_status e3_samples_of_surface(e3_samples *samples, const e3_surface *surface, int wanted,
                                   e3_task *task);

typedef struct {
    e3_samples samples;
    e3_embedding embeddings[E3_ENCODERS];
    int32_t *matches[E3_ENCODERS]; /* k for each sample */
    int k;
} e3_election;

/* `model` may be NULL for the built-in weights. */
e3sym_status e3_election_hold(e3_election *election, const e3_surface *surface,
                              const e3sym_model *model, int sample_count, int k, e3_task *task);

/* A vote for each match whose plane passes within `reach` of the centre. It leaves room for one
 * more vote from each sample. */
e3sym_status e3_election_ballot(const e3_election *election, double reach, e3_ballot *ballot,
                                e3_task *task);
