#include "base/simd.h"
#include "propose/e3sym/top_k.h"

enum {
    CHUNKS = E3_CHANNELS / E3_CODE_CHUNK
};

typedef uint64_t vchunk __attribute__((vector_size(4 * LANES)));

/* The sum of the absolute differences of each lane's bytes. */
static inline vchunk differences(const uint8_t *from, vchunk b) {
    vchunk a;
    memcpy(&a, from, sizeof a);
    return (vchunk)SIMD_PICK(
        _mm512_sad_epu8((__m512i)a, (__m512i)b), _mm256_sad_epu8((__m256i)a, (__m256i)b),
        vpaddlq_u32(vpaddlq_u16(vpaddlq_u8(vabdq_u8((uint8x16_t)a, (uint8x16_t)b)))));
}

static inline __attribute__((always_inline)) void
sum_chunks(const e3_feature_table *table, const e3_code *code, int count, float *distances) {
    vchunk chunks[CHUNKS];
    for (size_t chunk = 0; chunk < (size_t)count; chunk++) {
        uint64_t bytes;
        memcpy(&bytes, code->bytes + chunk * E3_CODE_CHUNK, sizeof bytes);
        chunks[chunk] = bytes + (vchunk){0};
    }
    const e3_code_block *block = table->blocks;
    const float *penalties = table->penalties, step = table->step;
    for (int first = 0, padded = e3_padded(table->count); first < padded;
         first += E3_BLOCK, block++)
#pragma GCC unroll 4
        for (int i = 0; i < E3_BLOCK; i += LANES) {
            vchunk sums[2] = {{0}};
            for (int chunk = 0; chunk < count; chunk++)
                for (int odd = 0; odd < 2; odd++)
                    sums[odd] += differences(block->chunks[chunk][odd][i / 2], chunks[chunk]);
            vfloat steps = vto_float((vint)(sums[0] | sums[1] << 32));
            vstore(distances + first + i, steps * step + vload(penalties + first + i));
        }
}

/* Compiled twice, so that either count unrolls. */
void SIMD_NAME(e3_code_distances)(const e3_feature_table *table, const e3_code *code,
                                  float *distances) {
    if (table->channels == E3_PRUNED_CHANNELS)
        sum_chunks(table, code, E3_PRUNED_CHANNELS / E3_CODE_CHUNK, distances);
    else
        sum_chunks(table, code, CHUNKS, distances);
}

/* Few of the best are too near, so each is asked only once it is the least. */
int SIMD_NAME(e3_best_match)(float *distances, const e3_samples *samples, vec3f from, float apart) {
    for (int padded = e3_padded(samples->count);;) {
        vfloat low = vsplat(INFINITY);
#pragma GCC unroll 4
        for (int i = 0; i < padded; i += LANES)
            low = vmin(low, vload(distances + i));
        vfloat least = vsplat(vleast(low));
        if (isinf(least[0]))
            return -1;
        int best = 0;
        while (vless_bits(least, vload(distances + best)) == (1U << LANES) - 1)
            best += LANES;
        best += __builtin_ctz(~vless_bits(least, vload(distances + best)));
        if (vec3_distance(vec3_widen(e3_sample(samples, best)), vec3_widen(from)) > apart)
            return best;
        distances[best] = INFINITY;
    }
}
