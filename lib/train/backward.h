/* Backpropagation from features to weights: through frame averaging, max-pooling and the MLP.
 * Rounding to integers in the forward pass is treated as the identity. */
#pragma once

#include "propose/e3sym/encoder.h"

/* An embedding, with the derivative of a loss by each number of each feature. */
typedef struct {
    e3_embedding_job job;
    e3_embedding embedding;
    float (*slopes)[E3_CHANNELS];
} e3_learner;

/* Runs the job. The slopes start at 0. */
e3sym_status e3_learner_embed(e3_learner *learner, const e3_embedding_job *job, e3_task *task);

/* Adds to the slopes of a seeker and of the candidates, which may be the same learner. `slopes` are
 * those of the L1 distances between them, padded, and count `share` times if past `least`. */
typedef void e3_backward_distances_fn(const e3_learner *seekers, int seeker,
                                      const e3_learner *candidates, const float *slopes,
                                      float least, float share);
E3_DECLARE_KERNEL(e3_backward_distances_fn, e3_backward_distances);

/* Adds one patch's part to `gradient`. */
typedef void e3_backward_patch_fn(const e3_layers *layers, const e3_aligned_ball *patch,
                                  const e3_winners *winners, int frames, const float *slope,
                                  e3_layers *gradient);
E3_DECLARE_KERNEL(e3_backward_patch_fn, e3_backward_patch);

/* Adds the parts of all the patches of a learner whose job was for training. */
void e3_backward(const e3_learner *learner, e3sym_model *gradient, const e3_task *task);

/* A coordinate of a patch's point in one of its frames, in radii. */
static inline float e3_encoder_input(const e3_aligned_ball *patch, int point, int frame, int axis) {
    return (float)patch->along[axis][point] * ((float)e3_frame_sign(frame, axis) / E3_RADIUS_STEPS);
}
