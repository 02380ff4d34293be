#include "propose/e3sym/lanes.h"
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
    uint64_t chunks[CHUNKS];
    memcpy(chunks, code->bytes, sizeof chunks);
    const e3_code_block *blocks = table->blocks;
    const float *penalties = table->penalties, step = table->step;
    for (unsigned i = 0, padded = (unsigned)e3_padded(table->count); i < padded; i += LANES) {
        const e3_code_block *block = &blocks[i / E3_BLOCK];
        vchunk sums[2] = {{0}};
        for (int chunk = 0; chunk < count; chunk++)
            for (int odd = 0; odd < 2; odd++)
                sums[odd] += differences(block->chunks[chunk][odd][i % E3_BLOCK / 2],
                                         chunks[chunk] + (vchunk){0});
        vfloat steps = vto_float((vint)(sums[0] | sums[1] << 32));
        vstore(distances + i, steps * step + vload(penalties + i));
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

int SIMD_NAME(e3_best_match)(const float *distances, const e3_samples *samples, vec3f from,
                             float apart) {
    vfloat least = vsplat(INFINITY), best = vsplat(-1);
    for (int i = 0; i < samples->count; i += LANES) {
        vint far = e3_offsets_to(samples, i, from).squared > apart * apart;
        vfloat distance = vselect(far, vload(distances + i), vsplat(INFINITY));
        best = vselect(distance < least, vto_float(vlanes() + i), best);
        least = vmin(least, distance);
    }
    return (int)vleast(vselect(least == vleast(least), best, vsplat(INFINITY)));
}
