#include "fit/teeth.h"

#include "fit/verify.h"

#include <complex.h>

enum {
    MOST_PROBES = 512
};

/* A ring has teeth when its wave is this steep; a cylinder of 24 sides reaches 0.11. */
static const double least_slope = 0.25;
/* Shares of the samples in toothed rings: on one grid, or on each of two. */
static const double plain_share = 0.15, least_share = 0.03;
/* Times the power that chance gives. A wave may be a little unsure, but not the verdict on teeth.
 */
static const double wave_significance = 4, slope_significance = 9;

/* Of the rings' phases, where the teeth are straight. */
static const double least_coherence = 0.8;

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
    const e3_spectrum *spectrum;
    int comb_count;
    comb combs[2]; /* the fundamental, then the strongest harmonic if that is another */
    double share;  /* of the samples, in rings that have teeth */
    double slope, need;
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
            e3_polar_of(&teeth->spectrum->grid, e3_move(move, vec3_widen(c->probes[i])));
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
    /* Where a steep wall crosses a ring's side, a shallow facet moves the crossing far along the
     * axis. */
    bool is_face = ring->variance[E3_OUTWARD] > 0.5F * E3_RING_WIDTH * E3_RING_WIDTH / 12;
    double offset_power = 0;
    for (int signal = 0; signal < E3_SIGNALS; signal++) {
        float chance = ring->variance[signal] * (float)ring->count;
        double power = e3_square(crealf(sums[signal])) + e3_square(cimagf(sums[signal]));
        /* A flat face's offset along the axis is rounding error, however regular. */
        if (power > wave_significance * chance && ring->variance[signal] > 1e-7F) {
            fitted.waves[signal] = sums[signal] / chance;
            bool is_depth = signal == E3_OUTWARD || (signal == E3_ALONG && is_face);
            offset_power += is_depth && power > slope_significance * chance ? power : 0;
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

static e3sym_status fit_teeth(const e3_surface *surface, const e3_spectrum *spectrum,
                              e3_teeth **teeth, e3_task *task) {
    e3_teeth *found = *teeth = E3_ZEROED(&task->scratch, e3_teeth, 1);
    if (!found)
        return e3_out_of_memory(task->error);
    found->spectrum = spectrum;
    if (!spectrum->strongest_offset)
        return E3SYM_OK;
    add_comb(found, surface, spectrum, spectrum->fundamental);
    if (spectrum->fundamental != spectrum->strongest_offset)
        add_comb(found, surface, spectrum, spectrum->strongest_offset);
    for (int r = 0; r < E3_RING_CELLS; r++) {
        double slope = found->combs[found->comb_count - 1].rings[r].slope;
        double share = slope > least_slope ? (double)spectrum->rings[r].count / surface->count : 0;
        found->share += share;
        found->slope += slope * share;
    }
    found->slope /= e3_max(found->share, 1e-9);
    return E3SYM_OK;
}

/* Teeth that exactly fill a ring have no offset from its middle, and a facet that grazes a ring's
 * side seems to have one. A second grid, half a ring further out, settles both. */
e3sym_status e3_find_teeth(const e3_surface *surface, const e3_spectrum *spectrum, double tolerance,
                           e3_teeth **teeth, e3_task *task) {
    *teeth = NULL;
    if (!spectrum->strongest_offset && !spectrum->strongest_density)
        return E3SYM_OK;
    e3_teeth *best, *other;
    E3_TRY(fit_teeth(surface, spectrum, &best, task));
    if (best->share < plain_share) {
        e3_spectrum *staggered;
        e3_ring_grid grid = spectrum->grid;
        grid.inner -= 0.5F;
        E3_TRY(e3_spectrum_of(surface, &grid, &staggered, task));
        E3_TRY(fit_teeth(surface, staggered, &other, task));
        if (other->share < plain_share && e3_min(best->share, other->share) < least_share)
            return E3SYM_OK;
        best = other->share > best->share ? other : best;
    }
    /* Out of step, a rising flank meets a falling one. */
    double sine = sin(e3_min(2 * atan(best->slope), E3_PI / 2));
    best->need = e3_max(e3_tolerance_for_tilt(sine), 1.5 * tolerance);
    *teeth = best;
    return E3SYM_OK;
}

int e3_teeth_count(const e3_teeth *teeth) {
    return teeth->combs[0].order;
}

double e3_teeth_need(const e3_teeth *teeth, const e3_isometry *move) {
    for (const comb *c = teeth->combs; c < teeth->combs + teeth->comb_count; c++)
        if (c->in_step > 0 && score(teeth, c, move) < 0.5 * c->in_step)
            return teeth->need;
    return 0;
}

/* Taking the angle t to 2 a - t turns a ring's wave w into e^(2 i k a) conj(w). A half turn also
 * swaps the rings on either side of the centre, and reverses the offset along the axis. */
e3_spoke e3_teeth_spoke(const e3_teeth *teeth, bool flipped) {
    const e3_spectrum *spectrum = teeth->spectrum;
    const comb *c = &teeth->combs[0];
    double complex sum = 0;
    double total = 0;
    for (int r = 0; r < E3_RING_CELLS; r++) {
        int opposite =
            (E3_RING_ROWS - 1 - r / E3_RING_COLUMNS) * E3_RING_COLUMNS + r % E3_RING_COLUMNS;
        const e3_ring *ring = &spectrum->rings[r];
        const float complex *own = c->rings[r].waves,
                            *other = c->rings[flipped ? opposite : r].waves;
        for (int signal = 0; signal < E3_SIGNALS; signal++) {
            double weight =
                (flipped && signal == E3_ALONG ? -1.0 : 1.0) * ring->count * ring->variance[signal];
            double complex term = weight * own[signal] * other[signal];
            sum += term;
            total += cabs(term);
        }
    }
    double half_pitch = E3_PI / c->order, angle = carg(sum) / (2 * c->order);
    if (spectrum->peak_width > 1)
        angle += half_pitch * round((spectrum->middle - angle) / half_pitch);
    return (e3_spoke){
        mat3_apply_transposed(spectrum->grid.frame, (vec3){cos(angle), sin(angle), 0}),
        cabs(sum) > least_coherence * total};
}
