/* The frames share the first layer's products. The second layer holds its weights in registers and
 * streams the hidden units past them, a channel in each 16-bit lane. */
#include "base/simd.h"
#include "propose/e3sym/encoder.h"

enum {
    SHORTS = 2 * LANES,
    QUADS = E3_HIDDEN / 4,
    WORDS = E3_FRAMES * QUADS,   /* of one point */
    AT_ONCE = SIMD_PICK(1, 1, 2) /* vectors of channels whose weights fit in the registers */
};

typedef int16_t vshort __attribute__((vector_size(4 * LANES)));
typedef uint32_t vword __attribute__((vector_size(4 * LANES)));

#define ON_SHORTS(avx512, avx2, neon, a, b)                                                        \
    (vshort) SIMD_PICK(avx512((__m512i)(a), (__m512i)(b)), avx2((__m256i)(a), (__m256i)(b)),       \
                       neon((int16x8_t)(a), (int16x8_t)(b)))

static inline vshort load_shorts(const void *from) {
    vshort v;
    memcpy(&v, from, sizeof v);
    return v;
}

static inline vshort greater(vshort a, vshort b) {
    return ON_SHORTS(_mm512_max_epi16, _mm256_max_epi16, vmaxq_s16, a, b);
}

/* (a b + 2^14) >> 15 */
static inline vshort multiply_fraction(vshort a, int16_t b) {
    return ON_SHORTS(_mm512_mulhrs_epi16, _mm256_mulhrs_epi16, vqrdmulhq_s16, a, b + (vshort){0});
}

#if LANES == 4
static inline int16x8_t multiply_pairs_neon(int16x8_t a, int16x8_t b) {
    int8x16_t x = (int8x16_t)a, y = (int8x16_t)b;
    return vpaddq_s16(vmull_s8(vget_low_s8(x), vget_low_s8(y)), vmull_high_s8(x, y));
}
#endif

/* The sum of the products of each lane's two bytes. */
static inline vshort multiply_pairs(vshort hidden, vshort weights) {
    return ON_SHORTS(_mm512_maddubs_epi16, _mm256_maddubs_epi16, multiply_pairs_neon, hidden,
                     weights);
}

/* The two numbers of each word change places. */
static inline vshort swapped(vshort a) {
#if LANES == 4
    return (vshort)vrev32q_s16((int16x8_t)a);
#else
    return ON_SHORTS(_mm512_shuffle_epi8, _mm256_shuffle_epi8, , a,
                     (vlanes() & 3) * 0x04040404 + 0x01000302);
#endif
}

/* Packing to bytes is the ReLU too. It takes eight units of each frame in turn. */
static inline void store_hidden(uint32_t *to, vshort frame, vshort other) {
    frame >>= E3_HIDDEN_FRACTION;
    other >>= E3_HIDDEN_FRACTION;
#if LANES == 4
    vshort bytes = (vshort)vqmovun_high_s16(vqmovun_s16((int16x8_t)frame), (int16x8_t)other);
#else
    vshort bytes = ON_SHORTS(_mm512_packus_epi16, _mm256_packus_epi16, , frame, other);
#endif
    memcpy(to, &bytes, sizeof bytes);
}

/* Where that leaves a frame's first four units. The others follow at 1, 4 and 5. */
static inline int first_word(int frame) {
    return (frame & 4) * 4 + (frame & 1) * 8 + (frame & 2);
}

static void first_layer(const e3_encoder *encoder, const e3_aligned_ball *patch,
                        e3_hidden_space *space) {
    const e3_aligned_ball own = *patch;
    for (int unit = 0; unit < 2 * E3_HIDDEN; unit += SHORTS) {
        vshort weights[4];
        for (int i = 0; i < 4; i++)
            weights[i] = load_shorts(encoder->first[i] + unit);
        for (int point = 0; point < own.count; point++) {
            vshort u = multiply_fraction(weights[0], own.along[0][point]) + weights[3];
            vshort v = multiply_fraction(weights[1], own.along[1][point]);
            vshort w = multiply_fraction(weights[2], own.along[2][point]);
            uint32_t *words = space->words[point] + unit / 2;
            store_hidden(words, u + v + w, u - v + w);
            store_hidden(words + WORDS / 2, u + v - w, u - v - w);
        }
    }
}

static inline __attribute__((always_inline)) void
second_layer(const e3_encoder *encoder, int count, const e3_hidden_space *space, int channel,
             int16_t peaks[E3_FRAMES][E3_CHANNELS], e3_winners *winners) {
    /* A word's first pair of units meets the even lanes, and its second pair the odd ones. So each
     * channel has half of its sum in its own lane, and half in its neighbour's. */
    const vshort even = (vshort)vsplat_int(0xffff);
    vshort own[AT_ONCE][QUADS], neighbours[AT_ONCE][QUADS];
    for (int v = 0; v < AT_ONCE; v++)
        for (ptrdiff_t quad = 0; quad < QUADS; quad++) {
            vshort first = load_shorts(encoder->second[2 * quad][channel + v * SHORTS]),
                   second = load_shorts(encoder->second[2 * quad + 1][channel + v * SHORTS]);
            own[v][quad] = (first & even) | (second & ~even);
            neighbours[v][quad] = swapped((second & even) | (first & ~even));
        }
    for (int frame = 0; frame < encoder->frames; frame++) {
        vshort peak[AT_ONCE], winner[AT_ONCE], index = {0};
        for (int v = 0; v < AT_ONCE; v++) {
            peak[v] = load_shorts(&encoder->floor[channel + v * SHORTS]);
            winner[v] = index - 1;
        }
        const uint32_t *words = space->words[0] + first_word(frame);
#pragma GCC unroll 2
        for (int point = 0; point < count; point++, index += 1, words += WORDS) {
            vshort sum[AT_ONCE] = {{0}}, rest[AT_ONCE] = {{0}};
            for (int quad = 0; quad < QUADS; quad++) {
                vshort hidden = (vshort)(words[quad + (quad & 2)] + (vword){0});
                for (int v = 0; v < AT_ONCE; v++) {
                    sum[v] += multiply_pairs(hidden, own[v][quad]);
                    rest[v] += multiply_pairs(hidden, neighbours[v][quad]);
                }
            }
            for (int v = 0; v < AT_ONCE; v++) {
                sum[v] += swapped(rest[v]);
                winner[v] = greater(winner[v], index | (sum[v] <= peak[v]));
                peak[v] = greater(peak[v], sum[v]);
            }
        }
        memcpy(&peaks[frame][channel], peak, sizeof peak);
        if (winners)
            memcpy(&winners->point[frame][channel], winner, sizeof winner);
    }
}

void SIMD_NAME(e3_pool_patch)(const e3_encoder *encoder, const e3_aligned_ball *patch,
                              e3_hidden_space *space, int32_t totals[E3_CHANNELS],
                              e3_winners *winners) {
    _Alignas(64) int16_t peaks[E3_FRAMES][E3_CHANNELS];
    if (winners)
        memset(winners, -1, sizeof *winners);
    first_layer(encoder, patch, space);
    for (int channel = 0; channel < encoder->channels; channel += AT_ONCE * SHORTS)
        /* Compiled twice, so that detection does not pay for the winners. */
        if (winners)
            second_layer(encoder, patch->count, space, channel, peaks, winners);
        else
            second_layer(encoder, patch->count, space, channel, peaks, NULL);
    e3_add_frames(peaks, encoder->frames, encoder->channels, totals);
}
