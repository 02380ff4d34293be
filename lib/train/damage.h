/* Copies of a shape as detection would meet it: whole, or damaged as a scan is. */
#pragma once

#include "propose/e3sym/samples.h"
#include "train/corpus.h"

/* An undamaged copy, turned at random. */
e3sym_status e3_whole_copy(const e3_training_shape *shape, e3_random *random, e3_samples *copy,
                           e3_task *task);

/* Two copies, damaged, sampled and turned apart. The second is reflected as well. */
typedef struct {
    e3_samples copies[2];
    mat3 turns[2];
} e3_pair;

e3sym_status e3_damaged_pair(const e3_training_shape *shape, e3_random *random, e3_pair *pair,
                             e3_task *task);

/* Where a sample of the first copy lies in the second. */
vec3f e3_pair_place(const e3_pair *pair, int sample);
