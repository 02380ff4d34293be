#include "base/simd.h"
#include "train/backward.h"

static inline void add_to(float *sums, vfloat values) {
    vstore(sums, vload(sums) + values);
}

void SIMD_NAME(e3_backward_distances)(const e3_learner *seekers, int seeker,
                                      const e3_learner *candidates, const float *slopes,
                                      float least, float share) {
    const float *a = seekers->embedding.values[seeker];
    vfloat sums[E3_CHANNELS / LANES] = {{0}};
    for (int first = 0; first < candidates->embedding.count; first += LANES)
        for (unsigned bits = vless_bits(vsplat(least), vabs(vload(slopes + first))); bits;
             bits &= bits - 1) {
            int i = first + __builtin_ctz(bits);
            const float *b = candidates->embedding.values[i];
            float *b_slopes = candidates->slopes[i];
            vint slope = (vint)vsplat(slopes[i] * share);
            for (int channel = 0; channel < E3_CHANNELS; channel += LANES) {
                vfloat gap = vload(a + channel) - vload(b + channel);
                vfloat part = (vfloat)((slope ^ ((vint)gap & INT32_MIN)) & (gap != 0));
                sums[channel / LANES] += part;
                add_to(b_slopes + channel, -part);
            }
        }
    for (int channel = 0; channel < E3_CHANNELS; channel += LANES)
        add_to(seekers->slopes[seeker] + channel, sums[channel / LANES]);
}

/* A hidden unit in each lane. `inputs` holds the patch in frame 0. Another frame's signs go into
 * the weights. */
static void backward_frame(const e3_layers *layers, const vec3f *inputs, const int16_t *winners,
                           int frame, int unit, const float *slope, e3_layers *gradient) {
    vfloat weights[3], sums[3] = {{0}}, bias = vload(layers->first_bias + unit), bias_sum = {0};
    for (int axis = 0; axis < 3; axis++)
        weights[axis] = vload(layers->first[axis] + unit) * (float)e3_frame_sign(frame, axis);
    for (int channel = 0; channel < E3_CHANNELS; channel++) {
        if (winners[channel] < 0)
            continue;
        vec3f input = inputs[winners[channel]];
        vfloat hidden = bias + weights[0] * input.x + weights[1] * input.y + weights[2] * input.z;
        vfloat passed = (vfloat)((vint)vsplat(slope[channel]) & (hidden > 0));
        add_to(gradient->second[channel] + unit, passed * hidden);
        vfloat hidden_slope = passed * vload(layers->second[channel] + unit);
        bias_sum += hidden_slope;
        sums[0] += hidden_slope * input.x;
        sums[1] += hidden_slope * input.y;
        sums[2] += hidden_slope * input.z;
    }
    add_to(gradient->first_bias + unit, bias_sum);
    for (int axis = 0; axis < 3; axis++)
        add_to(gradient->first[axis] + unit, sums[axis] * (float)e3_frame_sign(frame, axis));
}

void SIMD_NAME(e3_backward_patch)(const e3_layers *layers, const e3_aligned_ball *patch,
                                  const e3_winners *winners, int frames, const float *slope,
                                  e3_layers *gradient) {
    vec3f inputs[E3_MAX_PATCH_SIZE];
    for (int i = 0; i < patch->count; i++)
        inputs[i] = (vec3f){e3_encoder_input(patch, i, 0, 0), e3_encoder_input(patch, i, 0, 1),
                            e3_encoder_input(patch, i, 0, 2)};
    float shared[E3_CHANNELS];
    for (int channel = 0; channel < E3_CHANNELS; channel++)
        shared[channel] = slope[channel] / (float)frames;
    for (int frame = 0; frame < frames; frame++) {
        const int16_t *points = winners->point[frame];
        for (int channel = 0; channel < E3_CHANNELS; channel++)
            gradient->second_bias[channel] += shared[channel] * (float)(points[channel] >= 0);
        for (int unit = 0; unit < E3_HIDDEN; unit += LANES)
            backward_frame(layers, inputs, points, frame, unit, shared, gradient);
    }
}
