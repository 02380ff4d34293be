/* The shared MLP, max-pooling over a patch and the mean over its frames: the paper's equation 7.
 *
 * It runs in integers. Hidden units have 7 bits and second-layer weights at most 8, scaled so that
 * no channel's sum can leave 16 bits. Every kernel therefore gives the same bits. */
#pragma once

#include "propose/e3sym/frame_averaging.h"
#include "propose/e3sym/model.h"

enum {
    E3_HIDDEN_FRACTION = 4 /* bits that the first layer carries beyond those it keeps */
};

typedef struct {
    /* Three weights and a bias for each unit, then the same with the first axis reversed. */
    _Alignas(64) int16_t first[4][2 * E3_HIDDEN];
    int8_t second[E3_HIDDEN / 2][E3_CHANNELS][2];
    int16_t floor[E3_CHANNELS]; /* the sum at which the second ReLU is 0 */
    float step[E3_CHANNELS];    /* what one unit of the sum is worth */
    float excess[E3_CHANNELS];  /* the part of the bias that `floor` has no room for */
    int channels;               /* the rest are always 0 */
    int frames;                 /* E3_FRAMES, or 1 without frame averaging */
} e3_encoder;

void e3_encoder_prepare(e3_encoder *encoder, const e3_layers *layers, bool frame_averaging);

/* Frame f reverses each axis whose bit is set in f. */
static inline int e3_frame_sign(int frame, int axis) {
    return frame >> axis & 1 ? -1 : 1;
}

/* The point that set each maximum, or -1 where the ReLU did. */
typedef struct {
    int16_t point[E3_FRAMES][E3_CHANNELS];
} e3_winners;

/* The hidden units of each point in each frame, a byte each. */
typedef struct {
    _Alignas(64) uint32_t words[E3_MAX_PATCH_SIZE][E3_FRAMES * E3_HIDDEN / 4];
} e3_hidden_space;

/* Fills each channel's total, over the frames, of its maximum over the points. `winners` may be
 * NULL. */
typedef void e3_pool_patch_fn(const e3_encoder *encoder, const e3_aligned_ball *patch,
                              e3_hidden_space *space, int32_t totals[E3_CHANNELS],
                              e3_winners *winners);
E3_DECLARE_KERNEL(e3_pool_patch_fn, e3_pool_patch);

/* The last step of each version, inline so that it takes that version's instructions. */
static inline void e3_add_frames(int16_t peaks[][E3_CHANNELS], int frames, int channels,
                                 int32_t *totals) {
    for (int first = 0; first < E3_CHANNELS; first += E3_PRUNED_CHANNELS) {
        int32_t sums[E3_PRUNED_CHANNELS] = {0};
        for (int frame = 0; frame < frames && first < channels; frame++)
            for (int channel = 0; channel < E3_PRUNED_CHANNELS; channel++)
                sums[channel] += peaks[frame][first + channel];
        for (int channel = 0; channel < E3_PRUNED_CHANNELS; channel++)
            totals[first + channel] = sums[channel];
    }
}

/* Fills the E3_CHANNELS numbers of a patch's feature. */
void e3_encode_patch(const e3_encoder *encoder, const e3_aligned_ball *patch, e3_simd simd,
                     e3_hidden_space *space, float *feature, e3_winners *winners);

/* ---- The feature of each point: ball query, frames, then the encoder ---- */

typedef struct {
    int count, channels; /* of which the rest are 0 */
    float (*values)[E3_CHANNELS];
    e3_ball_frame *frames;
    bool *usable; /* false where the frames are not determined */
    /* What backpropagation needs; NULL unless it was asked for. */
    e3_aligned_ball *patches;
    e3_winners *winners;
} e3_embedding;

typedef struct {
    const e3sym_model *model;
    int encoder;
    const e3_samples *samples; /* that the patches are made of */
    const vec3f *centers;      /* in the samples' coordinates, or NULL for the first samples */
    int count;
    bool for_training;
} e3_embedding_job;

/* It reads patch_size, patch_radius and frame_averaging from the task's options. */
e3sym_status e3_embed(const e3_embedding_job *job, e3_embedding *embedding, e3_task *task);
