#include "verify/teeth.h"

#include "verify/verify.h"

#include <complex.h>
#include <stdio.h>

enum {
    MOST_PROBES = 768,
    OFFSETS = E3_ALONG + 1
};

/* A ring has teeth when its wave is this steep; a cylinder of 24 sides reaches 0.11. */
#define least_slope TUNE("SLOPE", 0.25)
#define least_share TUNE("TSHARE", 0.03)
static const double ring_significance = 4;

typedef struct {
    float radius, height;
    float complex waves[OFFSETS]; /* zero in a ring without teeth */
} toothed_ring;

struct e3_teeth {
    mat3 frame;
    vec3 center;
    int order, probe_count;
    toothed_ring rings[E3_RING_CELLS];
    vec3f probes[MOST_PROBES];
    double in_step; /* what the unmoved probes score */
    double need;
};

static float complex wave_at(float cosine, float sine, int order) {
    float real = 1, imaginary = 0;
    for (; order; order >>= 1) {
        if (order & 1) {
            float next = real * cosine - imaginary * sine;
            imaginary = real * sine + imaginary * cosine;
            real = next;
        }
        float doubled = cosine * cosine - sine * sine;
        sine = 2 * sine * cosine;
        cosine = doubled;
    }
    return real + imaginary * I;
}

/* The correlation of the moved probes' offsets with the waves of the rings that they land in. */
static double score(const e3_teeth *teeth, const e3_isometry *move) {
    double sum = 0;
    for (int i = 0; i < teeth->probe_count; i++) {
        e3_polar polar =
            e3_polar_of(&teeth->frame, teeth->center, e3_move(move, vec3_widen(teeth->probes[i])));
        if (polar.ring < 0)
            continue;
        const toothed_ring *ring = &teeth->rings[polar.ring];
        float complex expected = (polar.radius - ring->radius) * ring->waves[E3_OUTWARD] +
                                 (polar.height - ring->height) * ring->waves[E3_ALONG];
        float complex wave = wave_at(polar.cosine, polar.sine, teeth->order);
        sum += crealf(expected) * crealf(wave) + cimagf(expected) * cimagf(wave);
    }
    return sum;
}

/* Returns the slope of the ring's wave, or 0 if it has no teeth. */
static double fit_ring(const e3_spectrum *spectrum, const e3_ring *ring, int order,
                       toothed_ring *fitted) {
    float complex waves[OFFSETS] = {0};
    for (const e3_ring_sample *sample = spectrum->samples + ring->first;
         sample < spectrum->samples + ring->first + ring->count; sample++) {
        float complex wave = wave_at(sample->cosine, sample->sine, order) / (float)ring->count;
        for (int signal = 0; signal < OFFSETS; signal++)
            waves[signal] += sample->signals[signal] * wave;
    }
    *fitted = (toothed_ring){ring->radius, ring->height, {0}};
    double power = 0;
    for (int signal = 0; signal < OFFSETS; signal++) {
        double own = e3_square(cabsf(waves[signal]));
        if (own * ring->count > ring_significance * ring->variance[signal]) {
            power += own;
            fitted->waves[signal] = waves[signal];
        }
    }
    double slope = power > 0 ? 2 * sqrt(power) * order / ring->radius : 0;
    if (slope > least_slope)
        return slope;
    fitted->waves[E3_OUTWARD] = fitted->waves[E3_ALONG] = 0;
    return 0;
}

static bool has_teeth(const toothed_ring *ring) {
    return ring->waves[E3_OUTWARD] != 0 || ring->waves[E3_ALONG] != 0;
}

static void choose_probes(e3_teeth *teeth, const e3_surface *surface, const e3_spectrum *spectrum,
                          int toothed) {
    int stride = toothed / MOST_PROBES + 1, passed = 0;
    for (int r = 0; r < E3_RING_CELLS; r++)
        for (int i = 0; has_teeth(&teeth->rings[r]) && i < spectrum->rings[r].count; i++)
            if (passed++ % stride == 0)
                teeth->probes[teeth->probe_count++] =
                    surface->points[spectrum->sources[spectrum->rings[r].first + i]];
}

e3sym_status e3_find_teeth(const e3_surface *surface, const e3_spectrum *spectrum, double tolerance,
                           e3_teeth **teeth, e3_task *task) {
    *teeth = NULL;
    if (!spectrum->strongest_offset)
        return E3SYM_OK;
    e3_teeth *found = E3_ZEROED(&task->scratch, e3_teeth, 1);
    if (!found)
        return e3_out_of_memory(task->error);
    found->frame = spectrum->frame;
    found->center = spectrum->center;
    found->order = spectrum->strongest_offset;
    int toothed = 0;
    double slopes = 0;
    for (int r = 0; r < E3_RING_CELLS; r++) {
        double slope = fit_ring(spectrum, &spectrum->rings[r], found->order, &found->rings[r]);
        toothed += slope > 0 ? spectrum->rings[r].count : 0;
        slopes += slope * spectrum->rings[r].count;
    }
    if (TUNE("DEBUG", 0))
        fprintf(stderr, "teeth %d share %.3f slope %.2f\n", found->order,
                (double)toothed / surface->count, slopes / toothed);
    if (toothed < least_share * surface->count)
        return E3SYM_OK;
    choose_probes(found, surface, spectrum, toothed);
    found->in_step = score(found, &(e3_isometry){mat3_identity(), {0, 0, 0}});
    /* Out of step, a rising flank meets a falling one. */
    found->need = e3_max(e3_tolerance_for_tilt(sin(e3_min(2 * atan(slopes / toothed), E3_PI / 2))),
                         1.5 * tolerance);
    *teeth = found->in_step > 0 ? found : NULL;
    return E3SYM_OK;
}

double e3_teeth_need(const e3_teeth *teeth, const e3_isometry *move) {
    return score(teeth, move) > TUNE("INSTEP", 0.5) * teeth->in_step ? 0 : teeth->need;
}

/* Taking the angle t to 2 a - t turns a ring's wave w into e^(2 i k a) conj(w). A half turn also
 * swaps the rings on either side of the centre, and reverses the offset along the axis. */
vec3 e3_teeth_spoke(const e3_teeth *teeth, bool flipped) {
    double complex sum = 0;
    for (int r = 0; r < E3_RING_CELLS; r++) {
        int opposite =
            (E3_RING_ROWS - 1 - r / E3_RING_COLUMNS) * E3_RING_COLUMNS + r % E3_RING_COLUMNS;
        const float complex *own = teeth->rings[r].waves,
                            *other = teeth->rings[flipped ? opposite : r].waves;
        sum += (double complex)own[E3_OUTWARD] * other[E3_OUTWARD] +
               (flipped ? -1.0 : 1.0) * own[E3_ALONG] * other[E3_ALONG];
    }
    double angle = carg(sum) / (2 * teeth->order);
    return mat3_apply_transposed(teeth->frame, (vec3){cos(angle), sin(angle), 0});
}
