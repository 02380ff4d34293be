/* One encoder's E(3)-invariant feature of each point: ball query, frames, then the encoder. */
#pragma once

#include "propose/e3sym/encoder.h"

typedef struct {
    int count;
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
