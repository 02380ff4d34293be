/* Lanes hold consecutive harmonics of one sample, and each step turns them on by LANES. */
#include "base/simd.h"
#include "fit/harmonics.h"

enum {
    TOGETHER = 4 /* samples whose turns overlap in the pipeline */
};

typedef struct {
    vfloat real, imaginary;
} vcomplex;

static inline vcomplex times(vcomplex a, vcomplex b) {
    return (vcomplex){a.real * b.real - a.imaginary * b.imaginary,
                      a.real * b.imaginary + a.imaginary * b.real};
}

/* z^1 to z^LANES, by squaring. `step` becomes z^LANES in every lane. */
static inline vcomplex first_powers(const e3_ring_sample *sample, vcomplex *step) {
    vcomplex square = {vsplat(sample->cosine), vsplat(sample->sine)}, powers = square;
    for (int bit = 1; bit < LANES; bit *= 2) {
        vint set = (vlanes() & bit) != 0;
        vcomplex more = times(powers, square);
        powers = (vcomplex){vselect(set, more.real, powers.real),
                            vselect(set, more.imaginary, powers.imaginary)};
        square = times(square, square);
    }
    *step = square;
    return powers;
}

void SIMD_NAME(e3_ring_transform)(const e3_ring_sample *samples, int count, int harmonics,
                                  e3_ring_sums *sums) {
    memset(sums, 0, sizeof *sums);
    for (int first = 0; first < count; first += TOGETHER) {
        e3_ring_sample group[TOGETHER];
        vcomplex powers[TOGETHER], steps[TOGETHER];
        for (int j = 0; j < TOGETHER; j++) {
            group[j] = first + j < count ? samples[first + j] : (e3_ring_sample){.cosine = 1};
            powers[j] = first_powers(&group[j], &steps[j]);
        }
        for (int k = 0; k < harmonics; k += LANES) {
            for (int signal = 0; signal < E3_SIGNALS; signal++) {
                vfloat real = vload(sums->real[signal] + k),
                       imaginary = vload(sums->imaginary[signal] + k);
                for (int j = 0; j < TOGETHER; j++) {
                    real += group[j].signals[signal] * powers[j].real;
                    imaginary += group[j].signals[signal] * powers[j].imaginary;
                }
                vstore(sums->real[signal] + k, real);
                vstore(sums->imaginary[signal] + k, imaginary);
            }
            for (int j = 0; j < TOGETHER; j++)
                powers[j] = times(powers[j], steps[j]);
        }
    }
}
