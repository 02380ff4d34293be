/* What the tests of the network and of its training share. A failure ends the program. */
#pragma once

#include "propose/e3sym/encoder.h"

/* With the default options, on one thread. */
e3_task begin_task(void);

/* Up to `count` samples of a generated training shape. */
e3_samples samples_of_assembly(uint64_t seed, int count, e3_task *task);

e3_embedding embedding_of(const e3sym_model *model, int encoder, const e3_samples *samples,
                          e3_task *task);

/* One channel of the paper's equation 7 for an aligned patch, in double and without rounding. With
 * `winners`, each frame's maximum is held at that point. */
double exact_feature(const e3_layers *layers, const e3_aligned_ball *patch, int channel,
                     const e3_winners *winners);
