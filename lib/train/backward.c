#include "train/backward.h"

e3sym_status e3_learner_embed(e3_learner *learner, const e3_embedding_job *job, e3_task *task) {
    learner->job = *job;
    E3_TRY(e3_embed(job, &learner->embedding, task));
    learner->slopes = e3_arena_zeroed(&task->scratch, (size_t)job->count, sizeof *learner->slopes);
    return learner->slopes ? E3SYM_OK : e3_out_of_memory(task->error);
}

void e3_backward_distances_reference(const e3_learner *seekers, int seeker,
                                     const e3_learner *candidates, const float *slopes, float least,
                                     float share) {
    const float *a = seekers->embedding.values[seeker];
    for (int i = 0; i < candidates->embedding.count; i++)
        for (int channel = 0; channel < E3_CHANNELS && fabsf(slopes[i]) > least; channel++) {
            float b = candidates->embedding.values[i][channel];
            float part = slopes[i] * share * (float)((a[channel] > b) - (a[channel] < b));
            seekers->slopes[seeker][channel] += part;
            candidates->slopes[i][channel] -= part;
        }
}

static void backward_point(const e3_layers *layers, const float input[3], int channel, float slope,
                           e3_layers *gradient) {
    gradient->second_bias[channel] += slope;
    for (int unit = 0; unit < E3_HIDDEN; unit++) {
        float hidden = layers->first_bias[unit];
        for (int axis = 0; axis < 3; axis++)
            hidden += layers->first[axis][unit] * input[axis];
        if (hidden <= 0)
            continue;
        gradient->second[channel][unit] += slope * hidden;
        float hidden_slope = slope * layers->second[channel][unit];
        gradient->first_bias[unit] += hidden_slope;
        for (int axis = 0; axis < 3; axis++)
            gradient->first[axis][unit] += hidden_slope * input[axis];
    }
}

void e3_backward_patch_reference(const e3_layers *layers, const e3_aligned_ball *patch,
                                 const e3_winners *winners, int frames, const float *slope,
                                 e3_layers *gradient) {
    for (int frame = 0; frame < frames; frame++)
        for (int channel = 0; channel < E3_CHANNELS; channel++) {
            int point = winners->point[frame][channel];
            if (point < 0)
                continue;
            float input[3];
            for (int axis = 0; axis < 3; axis++)
                input[axis] = e3_encoder_input(patch, point, frame, axis);
            backward_point(layers, input, channel, slope[channel] / (float)frames, gradient);
        }
}

static bool is_flat(const float *slope) {
    for (int channel = 0; channel < E3_CHANNELS; channel++)
        if (slope[channel] != 0)
            return false;
    return true;
}

void e3_backward(const e3_learner *learner, e3sym_model *gradient, const e3_task *task) {
    e3_backward_patch_fn *backward_patch = E3_KERNEL(task->simd, e3_backward_patch);
    const e3_embedding *embedding = &learner->embedding;
    int frames = task->options.frame_averaging ? E3_FRAMES : 1, encoder = learner->job.encoder;
    for (int i = 0; i < embedding->count; i++)
        if (!is_flat(learner->slopes[i]))
            backward_patch(&learner->job.model->layers[encoder], &embedding->patches[i],
                           &embedding->winners[i], frames, learner->slopes[i],
                           &gradient->layers[encoder]);
}
