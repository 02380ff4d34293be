/* What the rest of the library takes from E3Sym (Li, Zhang, Li, Lai and Gao, ICCV 2023).
 *
 * Each call needs a cloud with a surface. Its memory comes from the task's scratch. */
#pragma once

#include "fit/search.h"
#include "propose/e3sym/encoder.h"
#include "propose/e3sym/symgroup.h"
#include "shape/surface.h"

/* Mirrors on which the votes of matched points agree, most votes first. It is generous: many of
 * them will not hold. */
e3_source e3_propose_votes;

/* The paper's own answer: fills findings->planes with SymGroup's planes, unrefined, that pass the
 * validation of its section 3.3. The best is always kept. */
e3sym_status e3_paper_planes(const e3_search *search, e3_findings *findings);

typedef struct {
    int count, k;
    int32_t *samples; /* evenly spread, as indices into the surface's samples */
    /* k for each sample, as indices into `samples`, nearest in feature space first, and never the
     * sample itself or one that touches it. -1 where there are no more. */
    int32_t *matches;
} e3_feature_matches;

/* Up to `wanted` samples, at most E3_MAX_SAMPLE_COUNT, and the k best matches of each. */
e3sym_status e3_match_features(const e3_search *search, int wanted, int k,
                               e3_feature_matches *matches);

/* ---- The paper's pipeline as far as the votes ---- */

typedef struct {
    e3_samples samples;
    e3_embedding embeddings[E3_ENCODERS];
    int32_t *matches[E3_ENCODERS]; /* k for each sample */
    int k;
} e3_matching;

/* `model` may be NULL for the built-in weights. */
e3sym_status e3_match_samples(e3_matching *matching, const e3_surface *surface,
                              const e3sym_model *model, int sample_count, int k, e3_task *task);

/* A vote for each match whose plane passes within `reach` of the centre. It leaves room for one
 * more vote from each sample. */
e3sym_status e3_cast_votes(const e3_matching *matching, double reach, e3_votes *votes,
                           e3_task *task);
