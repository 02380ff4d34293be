/* The frames share the first layer's products. The second layer holds its weights in registers and
 * streams the hidden units past them, a channel in each 16-bit lane. */
#include "base/simd.h"
#include "propose/e3sym/encoder.h"

enum {
    SHORTS = 2 * LANES,
    PAIRS = E3_HIDDEN / 2,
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

/* ReLU, and then the bytes (a, 0, b, 0) of each word become (a, b, a, b). */
static inline void store_hidden(uint32_t *to, vshort sum) {
    vshort units = greater(sum >> E3_HIDDEN_FRACTION, (vshort){0});
    vshort low_bytes = (vshort)((vlanes() & 3) * 0x04040404 + 0x02000200);
#if LANES == 4
    vshort pairs = (vshort)vqtbl1q_u8((uint8x16_t)units, (uint8x16_t)low_bytes);
#else
    vshort pairs = ON_SHORTS(_mm512_shuffle_epi8, _mm256_shuffle_epi8, , units, low_bytes);
#endif
    memcpy(to, &pairs, sizeof pairs);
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
            uint32_t *pairs = space->pairs[point] + unit / 2;
            store_hidden(pairs, u + v + w);
            store_hidden(pairs + (ptrdiff_t)2 * PAIRS, u - v + w);
            store_hidden(pairs + (ptrdiff_t)4 * PAIRS, u + v - w);
            store_hidden(pairs + (ptrdiff_t)6 * PAIRS, u - v - w);
        }
    }
}

static inline __attribute__((always_inline)) void
second_layer(const e3_encoder *encoder, int count, const e3_hidden_space *space, int channel,
             int16_t peaks[E3_FRAMES][E3_CHANNELS], e3_winners *winners) {
    vshort weights[AT_ONCE][PAIRS];
    for (int v = 0; v < AT_ONCE; v++)
        for (int pair = 0; pair < PAIRS; pair++)
            weights[v][pair] = load_shorts(encoder->second[pair][channel + v * SHORTS]);
    for (int frame = 0; frame < encoder->frames; frame++) {
        vshort peak[AT_ONCE], winner[AT_ONCE], index = {0};
        for (int v = 0; v < AT_ONCE; v++) {
            peak[v] = load_shorts(&encoder->floor[channel + v * SHORTS]);
            winner[v] = index - 1;
        }
        for (int point = 0; point < count; point++, index += 1) {
            vshort sum[AT_ONCE] = {{0}};
            for (int pair = 0; pair < PAIRS; pair++) {
                vshort hidden = (vshort)(space->pairs[point][frame * PAIRS + pair] + (vword){0});
                for (int v = 0; v < AT_ONCE; v++)
                    sum[v] += multiply_pairs(hidden, weights[v][pair]);
            }
            for (int v = 0; v < AT_ONCE; v++) {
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
    _Alignas(64) int16_t peaks[E3_FRAMES][E3_CHANNELS] = {{0}};
    if (winners)
        memset(winners, -1, sizeof *winners);
    first_layer(encoder, patch, space);
    for (int channel = 0; channel < encoder->channels; channel += AT_ONCE * SHORTS)
        /* Compiled twice, so that detection does not pay for the winners. */
        if (winners)
            second_layer(encoder, patch->count, space, channel, peaks, winners);
        else
            second_layer(encoder, patch->count, space, channel, peaks, NULL);
    e3_add_frames(peaks, encoder->frames, totals);
}
