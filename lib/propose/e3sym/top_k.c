#include "propose/e3sym/top_k.h"

#include "base/parallel.h"
#include <float.h>
#include <stdlib.h>
#include <string.h>

static e3_code code_of(const e3_feature_table *table, const float *feature) {
    e3_code code = {{0}};
    float per_step = 1 / table->step;
    for (int channel = 0; channel < table->channels; channel++) {
        int steps = (int)((feature[channel] - table->low[channel]) * per_step + 0.5F);
        code.bytes[channel] = (uint8_t)e3_min_int(e3_max_int(steps, 0), UINT8_MAX);
    }
    return code;
}

static void set_range(e3_feature_table *table, const e3_embedding *embedding) {
    float low[E3_CHANNELS], high[E3_CHANNELS], widest = 0;
    memcpy(low, embedding->values[0], sizeof low);
    memcpy(high, low, sizeof high);
    for (int i = 1; i < embedding->count; i++)
        for (int channel = 0; channel < embedding->channels; channel++) {
            float value = embedding->values[i][channel];
            low[channel] = value < low[channel] ? value : low[channel];
            high[channel] = value > high[channel] ? value : high[channel];
        }
    for (int channel = 0; channel < E3_CHANNELS; channel++)
        widest = fmaxf(widest, high[channel] - low[channel]);
    memcpy(table->low, low, sizeof low);
    table->step = widest > FLT_EPSILON ? widest / UINT8_MAX : 1;
}

static uint8_t *chunk_of(const e3_feature_table *table, int index, int channel) {
    return table->blocks[index / E3_BLOCK]
        .chunks[channel / E3_CODE_CHUNK][index % 2][index % E3_BLOCK / 2];
}

e3sym_status e3_feature_table_make(e3_feature_table *table, const e3_embedding *embedding,
                                   e3_task *task) {
    int count = embedding->count, padded = e3_padded(count);
    table->count = count;
    table->channels = embedding->channels;
    table->blocks = E3_ZEROED(&task->scratch, e3_code_block, padded / E3_BLOCK);
    table->penalties = E3_NEW(&task->scratch, float, padded);
    if (!table->blocks || !table->penalties)
        return e3_out_of_memory(task->error);
    set_range(table, embedding);
    for (int i = 0; i < padded; i++)
        table->penalties[i] = i < count && embedding->usable[i] ? 0 : INFINITY;
    for (int i = 0; i < count; i++) {
        e3_code code = code_of(table, embedding->values[i]);
        for (int channel = 0; channel < E3_CHANNELS; channel += E3_CODE_CHUNK)
            memcpy(chunk_of(table, i, channel), code.bytes + channel, E3_CODE_CHUNK);
    }
    return E3SYM_OK;
}

void e3_code_distances_reference(const e3_feature_table *table, const e3_code *code,
                                 float *distances) {
    for (int i = 0; i < e3_padded(table->count); i++) {
        int sum = 0;
        for (int channel = 0; channel < E3_CHANNELS; channel++)
            sum += abs(code->bytes[channel] - chunk_of(table, i, channel)[channel % E3_CODE_CHUNK]);
        distances[i] = (float)sum * table->step + table->penalties[i];
    }
}

void e3_feature_distances(const e3_feature_table *table, const float *feature, e3_simd simd,
                          float *distances) {
    e3_code code = code_of(table, feature);
    E3_KERNEL(simd, e3_code_distances)(table, &code, distances);
}

int e3_best_match_reference(float *distances, const e3_samples *samples, vec3f from, float apart) {
    int best = -1;
    for (int i = 0; i < samples->count; i++) {
        if (!(vec3_distance(vec3_widen(e3_sample(samples, i)), vec3_widen(from)) > apart))
            distances[i] = INFINITY;
        best = distances[i] < (best < 0 ? INFINITY : distances[best]) ? i : best;
    }
    return best;
}

typedef struct {
    const e3_samples *samples;
    const e3_embedding *embedding;
    e3_feature_table table;
    e3_simd simd;
    int k;
    int32_t *matches;
    float *rows; /* one a thread */
} match_job;

static void match_block(const void *context, int first, int count) {
    const match_job *job = context;
    e3_best_match_fn *best_match = E3_KERNEL(job->simd, e3_best_match);
    float *distances = job->rows + (ptrdiff_t)e3_padded(job->samples->count) * e3_thread_number();
    int32_t *match = job->matches + (ptrdiff_t)first * job->k;
    for (int i = first; i < first + count; i++) {
        e3_code code;
        for (int channel = 0; channel < E3_CHANNELS; channel += E3_CODE_CHUNK)
            memcpy(code.bytes + channel, chunk_of(&job->table, i, channel), E3_CODE_CHUNK);
        E3_KERNEL(job->simd, e3_code_distances)(&job->table, &code, distances);
        distances[i] = INFINITY;
        for (int rank = 0; rank < job->k; rank++, match++) {
            *match = job->embedding->usable[i]
                         ? best_match(distances, job->samples, e3_sample(job->samples, i),
                                      E3_MATCH_APART)
                         : -1;
            if (*match >= 0)
                distances[*match] = INFINITY;
        }
    }
}

e3sym_status e3_top_k(const e3_samples *samples, const e3_embedding *embedding, int k,
                      int32_t *matches, e3_task *task) {
    e3_arena mark = task->scratch;
    match_job job = {samples, embedding, .simd = task->simd, .k = k};
    job.matches = matches;
    E3_TRY(e3_feature_table_make(&job.table, embedding, task));
    job.rows = E3_NEW(&task->scratch, float, e3_padded(samples->count) * task->threads);
    if (!job.rows)
        return e3_out_of_memory(task->error);
    e3_parallel(match_block, &job, samples->count, 64, task->threads);
    e3_arena_rewind(&task->scratch, mark);
    return E3SYM_OK;
}
