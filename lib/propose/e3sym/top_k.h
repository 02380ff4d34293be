/* The nearest neighbours of a feature, by the L1 distance between features rounded to bytes. */
#pragma once

#include "propose/e3sym/encoder.h"

enum {
    E3_CODE_CHUNK = 8 /* bytes that one lane of a sum of absolute differences covers */
};

typedef struct {
    uint8_t bytes[E3_CHANNELS];
} e3_code;

/* E3_BLOCK codes, by chunk, then even ones before odd ones. */
typedef struct {
    uint8_t chunks[E3_CHANNELS / E3_CODE_CHUNK][2][E3_BLOCK / 2][E3_CODE_CHUNK];
} e3_code_block;

typedef struct {
    int count, channels;
    e3_code_block *blocks;
    float *penalties;       /* padded; infinite for a feature that may not be matched, else 0 */
    float low[E3_CHANNELS]; /* the value of code 0 */
    float step;             /* between codes, the same in each channel */
} e3_feature_table;

e3sym_status e3_feature_table_make(e3_feature_table *table, const e3_embedding *embedding,
                                   e3_task *task);

/* Fills the padded `distances` with those from `feature` to each of the table's. */
void e3_feature_distances(const e3_feature_table *table, const float *feature, e3_simd simd,
                          float *distances);

typedef void e3_code_distances_fn(const e3_feature_table *table, const e3_code *code,
                                  float *distances);
E3_DECLARE_KERNEL(e3_code_distances_fn, e3_code_distances);

/* The first sample with the least finite distance among those farther than `apart` from `from`, or
 * -1 if there is none. It may set the distances of nearer samples to infinity. */
typedef int e3_best_match_fn(float *distances, const e3_samples *samples, vec3f from, float apart);
E3_DECLARE_KERNEL(e3_best_match_fn, e3_best_match);

/* Samples nearer than this have patches so alike that they match for that reason alone, and the
 * plane between them could point anywhere. */
#define E3_MATCH_APART 0.03F

/* Fills k matches for each sample, best first, with -1 where there are no more. */
e3sym_status e3_top_k(const e3_samples *samples, const e3_embedding *embedding, int k,
                      int32_t *matches, e3_task *task);
