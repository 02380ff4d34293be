/* The encoder of E3Sym (Li, Zhang, Li, Lai and Gao, ICCV 2023, section 3.2): a PointNet on each
 * point's patch, averaged over the patch's eight principal frames so that it is E(3)-invariant. */
#include "propose/e3sym/encoder.h"
#include "base/parallel.h"
#include <float.h>

/* ---- One patch, in integers ---- */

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
    encoder->channels = e3_live_channels(layers);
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
    e3_add_frames(peaks, encoder->frames, encoder->channels, totals);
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

/* ---- Many patches ---- */

typedef struct {
    e3_hidden_space hidden;
    e3_ball patches[E3_BLOCK];
    int16_t along[3][E3_MAX_PATCH_SIZE];
    e3_neighbour found[E3_MAX_SAMPLE_COUNT + E3_LEAF_SIZE];
} workspace;

typedef struct {
    const e3_embedding_job *job;
    const e3_embedding *embedding;
    const e3_task *task;
    workspace *spaces; /* one a thread */
    e3_encoder encoder;
    float radius;
    e3_kdtree tree; /* empty where a scan is faster */
} tools;

static const e3_ball_frame unturned = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, {0}};

static void embed_block(const void *context, int first, int count) {
    const tools *with = context;
    const e3_embedding_job *job = with->job;
    const e3_embedding *embedding = with->embedding;
    const e3_task *task = with->task;
    workspace *space = &with->spaces[e3_thread_number()];
    const e3sym_options *options = &task->options;
    e3_ball_scan_fn *scan = E3_KERNEL(task->simd, e3_ball_scan);
    for (int i = 0; i < count; i++) {
        vec3f center = job->centers ? job->centers[first + i] : e3_sample(job->samples, first + i);
        if (with->tree.count)
            e3_ball_search(job->samples, &with->tree, center, with->radius, space->found,
                           &space->patches[i]);
        else
            scan(job->samples, center, with->radius, &space->patches[i]);
    }
    E3_KERNEL(task->simd, e3_ball_frames)(space->patches, count, embedding->frames + first);
    for (int i = first; i < first + count; i++) {
        const e3_ball *patch = &space->patches[i - first];
        const e3_ball_frame *frame = options->frame_averaging ? &embedding->frames[i] : &unturned;
        e3_aligned_ball passing = {0, {space->along[0], space->along[1], space->along[2]}};
        e3_aligned_ball *aligned = job->for_training ? &embedding->patches[i] : &passing;
        /* Max-pooling ignores repeats, so a small patch needs no padding. */
        aligned->count = e3_min_int(patch->count, options->patch_size);
        E3_KERNEL(task->simd, e3_align_ball)(patch, frame, aligned);
        e3_encode_patch(&with->encoder, aligned, task->simd, &space->hidden, embedding->values[i],
                        job->for_training ? &embedding->winners[i] : NULL);
        embedding->usable[i] = !options->frame_averaging || e3_frame_is_determined(frame);
    }
}

static bool allocate_for_training(e3_embedding *embedding, int patch_size, e3_arena *arena) {
    size_t room = (size_t)e3_padded(patch_size);
    int16_t *along = E3_NEW(arena, int16_t, 3 * room * (size_t)embedding->count);
    embedding->patches = E3_NEW(arena, e3_aligned_ball, embedding->count);
    embedding->winners = E3_NEW(arena, e3_winners, embedding->count);
    if (!along || !embedding->patches || !embedding->winners)
        return false;
    for (int i = 0; i < embedding->count; i++, along += 3 * room)
        embedding->patches[i] = (e3_aligned_ball){0, {along, along + room, along + 2 * room}};
    return true;
}

e3sym_status e3_embed(const e3_embedding_job *job, e3_embedding *embedding, e3_task *task) {
    e3_arena *arena = &task->scratch;
    *embedding = (e3_embedding){.count = job->count,
                                .channels = e3_live_channels(&job->model->layers[job->encoder])};
    embedding->values = e3_arena_alloc(arena, (size_t)job->count, sizeof *embedding->values);
    embedding->frames = E3_NEW(arena, e3_ball_frame, job->count);
    embedding->usable = E3_NEW(arena, bool, job->count);
    if (!embedding->values || !embedding->frames || !embedding->usable ||
        (job->for_training && !allocate_for_training(embedding, task->options.patch_size, arena)))
        return e3_out_of_memory(task->error);

    e3_arena mark = *arena;
    int threads = e3_min_int(task->threads, job->count / E3_BLOCK + 1);
    workspace *spaces = E3_NEW(arena, workspace, threads);
    if (!spaces)
        return e3_out_of_memory(task->error);
    tools with = {job, embedding, task, spaces,
                  .radius = (float)task->options.patch_radius[job->encoder]};
    if (e3_ball_wants_tree(job->samples->count, with.radius))
        E3_TRY(e3_samples_tree(job->samples, &with.tree, task));
    e3_encoder_prepare(&with.encoder, &job->model->layers[job->encoder],
                       task->options.frame_averaging);
    e3_parallel(embed_block, &with, job->count, E3_BLOCK, threads);
    e3_arena_rewind(arena, mark);
    return E3SYM_OK;
}
