#include "fit/harmonics.h"

#include "base/parallel.h"
#include "shape/marks.h"

#include <stdlib.h>
#include <string.h>

enum {
    LEAST_RING_SAMPLES = 8,
    LOWEST_ORDER = 5,  /* lower ones show in the distance field, and also come from a tilted axis */
    LEAST_PERIODS = 3, /* within the arc */
    STRIPES = 8        /* partial sums; fixed, so that threads do not change the rounding */
};

/* In standard deviations of what random samples of a round shape would give. */
static const double significant = 9;

e3_polar e3_polar_of(const e3_ring_grid *grid, vec3 point) {
    vec3f p = vec3_narrow(mat3_apply(grid->frame, vec3_sub(point, grid->center)));
    float radius = sqrtf(p.x * p.x + p.y * p.y);
    float column = radius / E3_RING_WIDTH - grid->inner,
          row = p.z / E3_RING_WIDTH + 0.5F * E3_RING_ROWS;
    if (!(radius > 1e-6F && column >= 0 && column < E3_RING_COLUMNS && row >= 0 &&
          row < E3_RING_ROWS))
        return (e3_polar){.ring = -1};
    return (e3_polar){(int)row * E3_RING_COLUMNS + (int)column, radius, p.z, p.x / radius,
                      p.y / radius};
}

void e3_ring_transform_reference(const e3_ring_sample *samples, int count, int harmonics,
                                 e3_ring_sums *sums) {
    memset(sums, 0, sizeof *sums);
    for (const e3_ring_sample *sample = samples; sample < samples + count; sample++) {
        float real = sample->cosine, imaginary = sample->sine;
        for (int k = 0; k < harmonics; k++) {
            for (int signal = 0; signal < E3_SIGNALS; signal++) {
                sums->real[signal][k] += sample->signals[signal] * real;
                sums->imaginary[signal][k] += sample->signals[signal] * imaginary;
            }
            float next = real * sample->cosine - imaginary * sample->sine;
            imaginary = real * sample->sine + imaginary * sample->cosine;
            real = next;
        }
    }
}

static void sort_into_rings(const e3_surface *surface, e3_polar *polars, e3_spectrum *spectrum) {
    e3_ring *rings = spectrum->rings;
    for (int i = 0; i < surface->count; i++) {
        e3_polar polar = polars[i] = e3_polar_of(&spectrum->grid, vec3_widen(surface->points[i]));
        if (polar.ring < 0)
            continue;
        rings[polar.ring].count++;
        rings[polar.ring].radius += polar.radius;
        rings[polar.ring].height += polar.height;
    }
    for (e3_ring *ring = rings; ring < rings + E3_RING_CELLS; ring++) {
        float count = (float)e3_max_int(ring->count, 1);
        *ring = (e3_ring){
            spectrum->count, ring->count, ring->radius / count, ring->height / count, {0}};
        spectrum->count += ring->count;
        ring->count = 0;
    }
    for (int i = 0; i < surface->count; i++) {
        e3_polar polar = polars[i];
        if (polar.ring < 0)
            continue;
        e3_ring *ring = &rings[polar.ring];
        e3_ring_sample sample = {polar.cosine,
                                 polar.sine,
                                 {polar.radius - ring->radius, polar.height - ring->height,
                                  surface->marks ? e3_mark_tint(surface->marks[i]) : 1}};
        for (int signal = 0; signal < E3_SIGNALS; signal++) {
            /* A density that varies round the axis would spread each harmonic to its neighbours. */
            sample.signals[signal] *= surface->uneven ? surface->shares[i] : 1;
            ring->variance[signal] += sample.signals[signal] * sample.signals[signal];
        }
        spectrum->sources[ring->first + ring->count] = i;
        spectrum->samples[ring->first + ring->count++] = sample;
    }
    for (e3_ring *ring = rings; ring < rings + E3_RING_CELLS; ring++)
        for (int signal = 0; signal < E3_SIGNALS; signal++)
            ring->variance[signal] /= (float)e3_max_int(ring->count, 1);
}

/* Over an arc a, a harmonic's peak falls to nothing 2 pi / a orders from its top. */
static void measure_arc(const e3_polar *polars, int count, e3_spectrum *spectrum) {
    enum {
        SECTORS = 32
    };
    uint32_t reached = 0;
    double cosines = 0, sines = 0;
    int looks = 12 * SECTORS;
    for (const e3_polar *p = polars; p < polars + count && looks; p++)
        if (p->ring >= 0) {
            looks--;
            reached |=
                1U << (int)((atan2f(p->sine, p->cosine) / (2 * E3_PI) + 1) * SECTORS) % SECTORS;
            cosines += p->cosine;
            sines += p->sine;
        }
    spectrum->peak_width = (int)ceil(0.9 * SECTORS / e3_max_int(__builtin_popcount(reached), 1));
    spectrum->middle = atan2(sines, cosines);
}

/* By chance, a ring's |sum|^2 / count is exponential, with the signal's variance as its mean. */
typedef struct {
    float excess[E3_HARMONICS];
    double chance; /* the variance of the excess */
} power;

static void add_power(power *total, const e3_ring_sums *sums, const e3_ring *ring, int signal,
                      int harmonics) {
    float share = 1 / (float)ring->count, variance = ring->variance[signal];
    for (int k = 0; k < harmonics; k++)
        total->excess[k] += (sums->real[signal][k] * sums->real[signal][k] +
                             sums->imaginary[signal][k] * sums->imaginary[signal][k]) *
                                share -
                            variance;
    total->chance += e3_square(variance);
}

/* In standard deviations, by order. A harmonic counts by how far it stands above the feet of its
 * peak, since one handle or spout raises them all. Returns the highest, if that is significant. */
static int find_heights(const power stripes[STRIPES], int harmonics, int width,
                        double heights[E3_HARMONICS + 1]) {
    double excess[E3_HARMONICS + 1] = {0}, chance = 1e-300;
    for (int stripe = 0; stripe < STRIPES; stripe++) {
        for (int k = 0; k < harmonics; k++)
            excess[k] += stripes[stripe].excess[k];
        chance += stripes[stripe].chance;
    }
    int best = 0;
    heights[0] = significant;
    for (int order = LOWEST_ORDER; order <= harmonics; order++) {
        double own = excess[order - 1],
               feet = e3_max(excess[e3_max_int(order - 1 - width, 0)],
                             excess[e3_min_int(order - 1 + width, harmonics)]);
        bool is_top =
            order >= LEAST_PERIODS * width && own > excess[order - 2] && own > excess[order];
        heights[order] = is_top ? (own - 2 * e3_max(feet, 0)) / sqrt(chance) : 0;
        best = heights[order] > heights[best] ? order : best;
    }
    return best;
}

/* The top of a wide peak may be one order off. Any order is that near a multiple of a low one. */
static bool is_overtone(int order, int of, int width) {
    int times = (order + of / 2) / of;
    return abs(order - times * of) <= (width > 1 ? e3_min_int(times, of / 10) : 0);
}

static void pick_harmonics(const power *offsets, const power *densities, int harmonics,
                           e3_spectrum *spectrum) {
    double in_offsets[E3_HARMONICS + 1], in_density[E3_HARMONICS + 1];
    int width = spectrum->peak_width;
    int strongest = spectrum->strongest_offset =
        find_heights(offsets, harmonics, width, in_offsets);
    spectrum->strongest_density = find_heights(densities, harmonics, width, in_density);
    for (int order = strongest; order >= LOWEST_ORDER; order--)
        if (is_overtone(strongest, order, width) &&
            e3_max(in_offsets[order], in_density[order]) > significant)
            spectrum->fundamental = order;
}

typedef struct {
    const e3_spectrum *spectrum;
    e3_ring_transform_fn *transform;
    int harmonics;
    power *offsets, *densities;
} transforming;

static void transform_stripe(const void *context, int stripe, int count) {
    const transforming *job = context;
    (void)count;
    for (int row = stripe; row < E3_RING_ROWS; row += STRIPES)
        for (int column = 0; column < E3_RING_COLUMNS; column++) {
            const e3_ring *ring = &job->spectrum->rings[row * E3_RING_COLUMNS + column];
            if (ring->count < LEAST_RING_SAMPLES)
                continue;
            e3_ring_sums sums;
            job->transform(job->spectrum->samples + ring->first, ring->count, job->harmonics,
                           &sums);
            add_power(&job->offsets[stripe], &sums, ring, E3_OUTWARD, job->harmonics);
            add_power(&job->offsets[stripe], &sums, ring, E3_ALONG, job->harmonics);
            add_power(&job->densities[stripe], &sums, ring, E3_DENSITY, job->harmonics);
        }
}

e3sym_status e3_spectrum_of(const e3_surface *surface, const e3_ring_grid *grid,
                            e3_spectrum **spectrum, e3_task *task) {
    e3_spectrum *made = *spectrum = E3_ZEROED(&task->scratch, e3_spectrum, 1);
    e3_polar *polars = E3_NEW(&task->scratch, e3_polar, surface->count);
    power *offsets = E3_ZEROED(&task->scratch, power, STRIPES),
          *densities = E3_ZEROED(&task->scratch, power, STRIPES);
    if (!made || !polars || !offsets || !densities)
        return e3_out_of_memory(task->error);
    made->grid = *grid;
    made->samples = E3_NEW(&task->scratch, e3_ring_sample, surface->count);
    made->sources = E3_NEW(&task->scratch, int32_t, surface->count);
    if (!made->samples || !made->sources)
        return e3_out_of_memory(task->error);
    sort_into_rings(surface, polars, made);
    measure_arc(polars, surface->count, made);

    /* A tooth needs a few dozen samples to show. */
    int harmonics = (int)e3_clamp(surface->count / 32.0, 16, E3_HARMONICS) / 16 * 16;
    transforming job = {made, E3_KERNEL(task->simd, e3_ring_transform), harmonics, offsets,
                        densities};
    e3_parallel(transform_stripe, &job, STRIPES, 1, task->threads);
    pick_harmonics(offsets, densities, harmonics, made);
    return E3SYM_OK;
}
