#include "propose/e3sym/encoder.h"

#include <float.h>

enum {
    HIDDEN_TOP = 127,
    WEIGHT_TOP = 127,
    /* Rounding adds at most half a step to each weight. */
    WEIGHT_SUM_TOP = INT16_MAX / HIDDEN_TOP - E3_HIDDEN / 2,
    /* A unit's range is at least this part of its slope, which keeps the first layer in 16 bits. */
    STEEPEST = 8
};

static int16_t to_int16(double value) {
    return (int16_t)lrint(e3_clamp(value, -INT16_MAX, INT16_MAX));
}

/* Spreads a unit's values over the ball from 0 to HIDDEN_TOP, and returns what a step is worth. */
static double prepare_unit(e3_encoder *encoder, const e3_layers *layers, int unit) {
    vec3 slope = {layers->first[0][unit], layers->first[1][unit], layers->first[2][unit]};
    double reach = vec3_length(slope), bias = e3_max(layers->first_bias[unit], -reach);
    double step = e3_max(e3_max(reach + bias, reach / STEEPEST), FLT_MIN) / HIDDEN_TOP;
    double values[4] = {slope.x, slope.y, slope.z, bias + step / 2};
    for (int i = 0; i < 4; i++) {
        int16_t scaled = to_int16(values[i] / step * (1 << E3_HIDDEN_FRACTION));
        encoder->first[i][unit] = scaled;
        encoder->first[i][E3_HIDDEN + unit] = (int16_t)(i == 0 ? -scaled : scaled);
    }
    return step;
}

static void prepare_channel(e3_encoder *encoder, const e3_layers *layers, const double *unit_steps,
                            int channel) {
    double weights[E3_HIDDEN], largest = 0, positive = 0, negative = 0;
    for (int unit = 0; unit < E3_HIDDEN; unit++) {
        weights[unit] = layers->second[channel][unit] * unit_steps[unit];
        largest = e3_max(largest, fabs(weights[unit]));
        positive += e3_max(weights[unit], 0);
        negative += e3_max(-weights[unit], 0);
    }
    double step = e3_max(largest / WEIGHT_TOP, e3_max(positive, negative) / WEIGHT_SUM_TOP);
    step = e3_max(step, FLT_MIN);
    for (int unit = 0; unit < E3_HIDDEN; unit++)
        encoder->second[unit / 2][channel][unit % 2] = (int8_t)to_int16(weights[unit] / step);
    double bias = layers->second_bias[channel];
    encoder->floor[channel] = to_int16(-bias / step);
    encoder->step[channel] = (float)step;
    encoder->excess[channel] = (float)e3_max(bias - step * INT16_MAX, 0);
}

void e3_encoder_prepare(e3_encoder *encoder, const e3_layers *layers, bool frame_averaging) {
    double unit_steps[E3_HIDDEN];
    for (int unit = 0; unit < E3_HIDDEN; unit++)
        unit_steps[unit] = prepare_unit(encoder, layers, unit);
    for (int channel = 0; channel < E3_CHANNELS; channel++)
        prepare_channel(encoder, layers, unit_steps, channel);
    encoder->frames = frame_averaging ? E3_FRAMES : 1;
}

static int hidden_unit(const e3_encoder *encoder, const e3_aligned_ball *patch, int point,
                       int frame, int unit) {
    int sum = encoder->first[3][unit];
    for (int axis = 0; axis < 3; axis++) {
        int sign = e3_frame_sign(frame, axis);
        int product = patch->along[axis][point] * encoder->first[axis][unit];
        /* Rounded as the tuned kernel's shared products are. */
        sum +=
            axis == 0 ? (sign * product + (1 << 14)) >> 15 : sign * ((product + (1 << 14)) >> 15);
    }
    return e3_max_int(sum >> E3_HIDDEN_FRACTION, 0);
}

static void pool_frame(const e3_encoder *encoder, const e3_aligned_ball *patch, int frame,
                       int16_t *peaks, int16_t *winners) {
    for (int channel = 0; channel < E3_CHANNELS; channel++) {
        peaks[channel] = encoder->floor[channel];
        winners[channel] = -1;
    }
    for (int point = 0; point < patch->count; point++) {
        int hidden[E3_HIDDEN];
        for (int unit = 0; unit < E3_HIDDEN; unit++)
            hidden[unit] = hidden_unit(encoder, patch, point, frame, unit);
        for (int channel = 0; channel < E3_CHANNELS; channel++) {
            int sum = 0;
            for (int unit = 0; unit < E3_HIDDEN; unit++)
                sum += hidden[unit] * encoder->second[unit / 2][channel][unit % 2];
            if (sum > peaks[channel]) {
                peaks[channel] = (int16_t)sum;
                winners[channel] = (int16_t)point;
            }
        }
    }
}

void e3_pool_patch_reference(const e3_encoder *encoder, const e3_aligned_ball *patch,
                             e3_hidden_space *space, int32_t totals[E3_CHANNELS],
                             e3_winners *winners) {
    (void)space;
    int16_t peaks[E3_FRAMES][E3_CHANNELS], unwanted[E3_CHANNELS];
    for (int frame = 0; frame < encoder->frames; frame++)
        pool_frame(encoder, patch, frame, peaks[frame], winners ? winners->point[frame] : unwanted);
    e3_add_frames(peaks, encoder->frames, totals);
}

void e3_encode_patch(const e3_encoder *encoder, const e3_aligned_ball *patch, e3_simd simd,
                     e3_hidden_space *space, float *restrict feature, e3_winners *winners) {
    int32_t totals[E3_CHANNELS];
    E3_KERNEL(simd, e3_pool_patch)(encoder, patch, space, totals, winners);
    float share = 1 / (float)encoder->frames;
    for (int channel = 0; channel < E3_CHANNELS; channel++)
        feature[channel] = ((float)totals[channel] * share - (float)encoder->floor[channel]) *
                               encoder->step[channel] +
                           encoder->excess[channel];
}
