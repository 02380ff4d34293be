#include "verify/teeth.h"

#include "verify/verify.h"

#include <complex.h>

enum {
    MOST_PROBES = 512
};

/* A ring has teeth when its wave is this steep; a cylinder of 24 sides reaches 0.11. */
static const double least_slope = 0.25;
static const double least_toothed_share = 0.03;
/* Times the power that chance gives. A wave may be a little unsure, but not the verdict on teeth.
 */
static const double wave_significance = 4, slope_significance = 9;

/* One harmonic of one ring. Each signal's wave is divided by its variance, as a matched filter. */
typedef struct {
    float radius, height;
    float complex waves[E3_SIGNALS]; /* zero where it is not significant */
    float slope;
} ring_wave;

/* One harmonic of the whole shape. */
typedef struct {
    int order, probe_count;
    ring_wave rings[E3_RING_CELLS];
    vec3f probes[MOST_PROBES];
    double in_step; /* what the unmoved probes score */
} comb;

struct e3_teeth {
    mat3 frame;
    vec3 center;
    int comb_count;
    comb combs[2]; /* the fundamental, then the strongest harmonic if that is another */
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

/* The correlation of the moved probes with the waves of the rings that they land in. */
static double score(const e3_teeth *teeth, const comb *c, const e3_isometry *move) {
    double sum = 0;
    for (int i = 0; i < c->probe_count; i++) {
        e3_polar polar =
            e3_polar_of(&teeth->frame, teeth->center, e3_move(move, vec3_widen(c->probes[i])));
        if (polar.ring < 0)
            continue;
        const ring_wave *ring = &c->rings[polar.ring];
        float complex expected = (polar.radius - ring->radius) * ring->waves[E3_OUTWARD] +
                                 (polar.height - ring->height) * ring->waves[E3_ALONG] +
                                 ring->waves[E3_DENSITY];
        float complex wave = wave_at(polar.cosine, polar.sine, c->order);
        sum += crealf(expected) * crealf(wave) + cimagf(expected) * cimagf(wave);
    }
    return sum;
}

static ring_wave fit_ring(const e3_spectrum *spectrum, const e3_ring *ring, int order) {
    ring_wave fitted = {.radius = ring->radius, .height = ring->height};
    float complex sums[E3_SIGNALS] = {0};
    for (int i = ring->first; i < ring->first + ring->count; i++) {
        const e3_ring_sample *sample = &spectrum->samples[i];
        float complex wave = wave_at(sample->cosine, sample->sine, order);
        for (int signal = 0; signal < E3_SIGNALS; signal++)
            sums[signal] += sample->signals[signal] * wave;
    }
    double offset_power = 0;
    for (int signal = 0; signal < E3_SIGNALS; signal++) {
        float chance = ring->variance[signal] * (float)ring->count;
        double power = e3_square(crealf(sums[signal])) + e3_square(cimagf(sums[signal]));
        /* A flat face's offset along the axis is rounding error, however regular. */
        if (power > wave_significance * chance && ring->variance[signal] > 1e-7F) {
            fitted.waves[signal] = sums[signal] / chance;
            offset_power += signal != E3_DENSITY && power > slope_significance * chance ? power : 0;
        }
    }
    if (offset_power > 0)
        fitted.slope = (float)(2 * sqrt(offset_power) / ring->count * order / ring->radius);
    return fitted;
}

static bool has_wave(const ring_wave *ring) {
    return ring->waves[E3_OUTWARD] != 0 || ring->waves[E3_ALONG] != 0 ||
           ring->waves[E3_DENSITY] != 0;
}

static void add_comb(e3_teeth *teeth, const e3_surface *surface, const e3_spectrum *spectrum,
                     int order) {
    comb *c = &teeth->combs[teeth->comb_count++];
    c->order = order;
    int waving = 0, passed = 0;
    for (int r = 0; r < E3_RING_CELLS; r++) {
        c->rings[r] = fit_ring(spectrum, &spectrum->rings[r], order);
        waving += has_wave(&c->rings[r]) ? spectrum->rings[r].count : 0;
    }
    for (int r = 0, stride = waving / MOST_PROBES + 1; r < E3_RING_CELLS; r++)
        for (int i = 0; has_wave(&c->rings[r]) && i < spectrum->rings[r].count; i++)
            if (passed++ % stride == 0)
                c->probes[c->probe_count++] =
                    surface->points[spectrum->sources[spectrum->rings[r].first + i]];
    c->in_step = score(teeth, c, &(e3_isometry){mat3_identity(), {0, 0, 0}});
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
    add_comb(found, surface, spectrum, spectrum->fundamental);
    if (spectrum->fundamental != spectrum->strongest_offset)
        add_comb(found, surface, spectrum, spectrum->strongest_offset);

    double toothed = 0, slopes = 0;
    for (int r = 0; r < E3_RING_CELLS; r++) {
        double slope = found->combs[found->comb_count - 1].rings[r].slope;
        int count = slope > least_slope ? spectrum->rings[r].count : 0;
        toothed += count;
        slopes += slope * count;
    }
    if (toothed < least_toothed_share * surface->count)
        return E3SYM_OK;
    /* Out of step, a rising flank meets a falling one. */
    double sine = sin(e3_min(2 * atan(slopes / toothed), E3_PI / 2));
    found->need = e3_max(e3_tolerance_for_tilt(sine), 1.5 * tolerance);
    *teeth = found;
    return E3SYM_OK;
}

double e3_teeth_need(const e3_teeth *teeth, const e3_isometry *move) {
    for (const comb *c = teeth->combs; c < teeth->combs + teeth->comb_count; c++)
        if (c->in_step > 0 && score(teeth, c, move) < 0.5 * c->in_step)
            return teeth->need;
    return 0;
}

/* Taking the angle t to 2 a - t turns a ring's wave w into e^(2 i k a) conj(w). A half turn also
 * swaps the rings on either side of the centre, and reverses the offset along the axis. */
vec3 e3_teeth_spoke(const e3_teeth *teeth, const e3_spectrum *spectrum, bool flipped) {
    const comb *c = &teeth->combs[0];
    double complex sum = 0;
    for (int r = 0; r < E3_RING_CELLS; r++) {
        int opposite =
            (E3_RING_ROWS - 1 - r / E3_RING_COLUMNS) * E3_RING_COLUMNS + r % E3_RING_COLUMNS;
        const e3_ring *ring = &spectrum->rings[r];
        const float complex *own = c->rings[r].waves,
                            *other = c->rings[flipped ? opposite : r].waves;
        for (int signal = 0; signal < E3_SIGNALS; signal++) {
            double weight =
                (flipped && signal == E3_ALONG ? -1.0 : 1.0) * ring->count * ring->variance[signal];
            sum += weight * own[signal] * other[signal];
        }
    }
    double angle = carg(sum) / (2 * c->order);
    return mat3_apply_transposed(teeth->frame, (vec3){cos(angle), sin(angle), 0});
}
