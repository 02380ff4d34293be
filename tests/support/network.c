#include "support/network.h"

#include "support/require.h"
#include "train/corpus.h"

e3_task begin_task(void) {
    e3_task task;
    REQUIRE(e3_task_begin(&task, NULL, NULL) == E3SYM_OK);
    task.threads = 1;
    return task;
}

e3_samples samples_of_assembly(uint64_t seed, int count, e3_task *task) {
    e3_training_shape *shape = E3_NEW(&task->scratch, e3_training_shape, 1);
    REQUIRE(shape);
    REQUIRE_OK(e3_generate_assembly(seed, shape, &error));
    e3_samples samples;
    REQUIRE(e3_samples_pick(&samples, shape->points, shape->count, count, 1, task) == E3SYM_OK);
    return samples;
}

e3_embedding embedding_of(const e3sym_model *model, int encoder, const e3_samples *samples,
                          e3_task *task) {
    e3_embedding_job job = {model, encoder, samples, .count = samples->count, .for_training = true};
    e3_embedding embedding;
    REQUIRE(e3_embed(&job, &embedding, task) == E3SYM_OK);
    return embedding;
}

static double exact_channel(const e3_layers *layers, const e3_aligned_ball *patch, int point,
                            int frame, int channel) {
    double sum = layers->second_bias[channel];
    for (int unit = 0; unit < E3_HIDDEN; unit++) {
        double hidden = layers->first_bias[unit];
        for (int axis = 0; axis < 3; axis++)
            hidden += (double)layers->first[axis][unit] * e3_frame_sign(frame, axis) *
                      patch->along[axis][point] / E3_RADIUS_STEPS;
        sum += layers->second[channel][unit] * e3_max(hidden, 0);
    }
    return sum;
}

double exact_feature(const e3_layers *layers, const e3_aligned_ball *patch, int channel,
                     const e3_winners *winners) {
    double mean = 0;
    for (int frame = 0; frame < E3_FRAMES; frame++) {
        double peak = 0;
        for (int point = 0; point < patch->count && !winners; point++)
            peak = e3_max(peak, exact_channel(layers, patch, point, frame, channel));
        if (winners && winners->point[frame][channel] >= 0)
            peak = exact_channel(layers, patch, winners->point[frame][channel], frame, channel);
        mean += peak / E3_FRAMES;
    }
    return mean;
}
