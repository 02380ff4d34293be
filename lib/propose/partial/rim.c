#include "propose/partial/rim.h"

#include "fit/harmonics.h"

#include <complex.h>

enum {
    SLICES = 96,
    LEAST_SLICE_SAMPLES = 24,
    SAMPLES_PER_TOOTH = 8,
    LEAST_TEETH = 6
};

static const float slice_width = 0.018F;
/* Samples belong to the rim beyond this share of their slice's radius, unless they face along the
 * axis. */
static const float rim_share = 0.55F, steepest_lean = 0.8F;
/* In standard deviations of what chance would give. */
static const double significant = 12;
/* The share of a slice's variance that the wave explains, on average. */
static const double least_strength = 0.04, least_teeth_seen = 3;
static const double peak_widths = 0.9, highest_shoulder = 0.3;
/* Teeth are at least this steep. The facets of a cylinder of 24 sides reach 0.11. */
static const double least_slope = 0.2;

typedef struct {
    int first, count;
    float widest;
    double radius, height, rise, heights; /* the means, then the sums of r h and h h about them */
} slice;

typedef struct {
    vec3f *places;   /* in the axis's frame */
    int8_t *numbers; /* of their slices, or -1 */
    e3_ring_sample *samples;
    int count;
    double complex middle; /* the mean of their directions */
    slice slices[SLICES];
    e3_ring_sums sums;
    float complex waves[SLICES][E3_HARMONICS];
} reading;

static float radius_of(vec3f place) {
    return sqrtf(place.x * place.x + place.y * place.y);
}

static void sort_into_slices(const e3_scene *scene, const e3_group *axis, reading *r) {
    vec3 center = e3_group_nearest_center(axis);
    for (int i = 0; i < scene->count; i++) {
        vec3f place = r->places[i] = vec3_narrow(
            mat3_apply(axis->frame, vec3_sub(vec3_widen(scene->surface->points[i]), center)));
        double lean = vec3_dot(axis->frame.row[2], vec3_widen(scene->patches[i].normal));
        int number = (int)e3_clamp(place.z / slice_width + SLICES / 2.0 + 0.5, 0, SLICES - 1);
        r->numbers[i] = (int8_t)(fabs(lean) < steepest_lean ? number : -1);
        r->slices[number].widest = e3_maxf(r->slices[number].widest, radius_of(place));
    }
    for (int i = 0; i < scene->count; i++) {
        if (r->numbers[i] < 0)
            continue;
        slice *s = &r->slices[r->numbers[i]];
        double radius = radius_of(r->places[i]), height = r->places[i].z;
        if (!(radius > rim_share * s->widest)) {
            r->numbers[i] = -1;
            continue;
        }
        double higher = height - s->height;
        s->count++;
        s->radius += (radius - s->radius) / s->count;
        s->height += higher / s->count;
        s->rise += higher * (radius - s->radius);
        s->heights += higher * (height - s->height);
    }
}

/* The signal is the radius less the slice's own cone. */
static void take_signals(const e3_scene *scene, reading *r) {
    for (slice *s = r->slices; s < r->slices + SLICES; s++) {
        s->first = r->count;
        r->count += s->count;
        s->count = 0;
    }
    for (int i = 0; i < scene->count; i++) {
        if (r->numbers[i] < 0)
            continue;
        slice *s = &r->slices[r->numbers[i]];
        vec3f place = r->places[i];
        float radius = radius_of(place);
        double cone = s->radius + (place.z - s->height) * s->rise / (s->heights + 1e-9);
        r->samples[s->first + s->count++] =
            (e3_ring_sample){place.x / radius, place.y / radius, {(float)(radius - cone)}};
        r->middle += (place.x + place.y * I) / (radius * (float)r->count);
    }
}

/* A row of teeth gives a peak as narrow as the arc allows, and a handle or a spout a wide one. */
static bool is_row(const reading *r, const double *power, int harmonics, int peak) {
    /* The length of an even arc whose samples are as bunched as these. */
    double arc = sqrt(24 * (1.001 - cabs(r->middle)));
    int width = (int)ceil(peak_widths * 2 * E3_PI / arc);
    return peak + 1 >= least_teeth_seen * 2 * E3_PI / arc && peak >= width &&
           e3_max(power[peak - width], power[e3_min_int(peak + width, harmonics - 1)]) <
               highest_shoulder * power[peak];
}

/* The corners of a square also have a strong eighth harmonic. */
static bool is_overtone(const double *power, int order) {
    for (int lower = 2; lower < LEAST_TEETH; lower++)
        if (order % lower == 0 && order <= 4 * lower && power[lower - 1] > power[order - 1])
            return true;
    return false;
}

/* By chance |sum|^2 is exponential, with the sum of the squared signals as its mean. Measuring in
 * that unit keeps a rough hub from drowning the teeth. A wave of amplitude a sums to a n / 2. */
static void add_slice(reading *r, int number, int harmonics, e3_simd simd, double *power) {
    const slice *s = &r->slices[number];
    double squares = 1e-30;
    for (int i = s->first; i < s->first + s->count; i++)
        squares += e3_square(r->samples[i].signals[0]);
    E3_KERNEL(simd, e3_ring_transform)(r->samples + s->first, s->count, harmonics, &r->sums);
    for (int k = 0; k < harmonics; k++) {
        float real = r->sums.real[0][k], imaginary = r->sums.imaginary[0][k];
        double squared = real * real + imaginary * imaginary;
        bool steep = 4 * squared * e3_square(k + 1) > e3_square(least_slope * s->radius * s->count);
        r->waves[number][k] = (real + imaginary * I) / (float)sqrt(squares);
        power[k] += steep ? squared / squares - 1 : 0;
    }
}

static void find_teeth(reading *r, e3_simd simd, e3_rim *rim) {
    int harmonics = (int)e3_clamp((double)r->count / SAMPLES_PER_TOOTH, 16, E3_HARMONICS) / 16 * 16;
    double power[E3_HARMONICS] = {0};
    int slices = 0, best = LEAST_TEETH - 1;
    for (int number = 0; number < SLICES; number++)
        if (r->slices[number].count >= LEAST_SLICE_SAMPLES) {
            add_slice(r, number, harmonics, simd, power);
            slices++;
        }
    for (int k = best; k < harmonics; k++)
        best = power[k] > power[best] ? k : best;
    if (power[best] > power[best - 1] && power[best] > significant * sqrt(slices) &&
        2 * power[best] > least_strength * r->count && is_row(r, power, harmonics, best) &&
        !is_overtone(power, best + 1))
        rim->teeth = best + 1;
}

/* A mirror at the angle a needs every slice's wave to have the phase n a, or its opposite. */
static void find_spoke(const reading *r, const e3_group *axis, e3_rim *rim) {
    static const double least_coherence = 0.8;
    double complex sum = 0;
    double total = 0;
    for (int number = 0; number < SLICES; number++) {
        double complex wave = r->waves[number][rim->teeth - 1];
        sum += wave * wave;
        total += e3_square(cabs(wave));
    }
    double half_pitch = E3_PI / rim->teeth, angle = carg(sum) / (2 * rim->teeth);
    angle += half_pitch * round((carg(r->middle) - angle) / half_pitch);
    rim->straight = cabs(sum) > least_coherence * total;
    rim->spoke = mat3_apply_transposed(axis->frame, (vec3){cos(angle), sin(angle), 0});
}

e3sym_status e3_read_rim(const e3_scene *scene, const e3_group *axis, e3_rim *rim, e3_task *task) {
    *rim = (e3_rim){0};
    e3_arena mark = task->scratch;
    reading *r = E3_ZEROED(&task->scratch, reading, 1);
    if (!r)
        return e3_out_of_memory(task->error);
    r->places = E3_NEW(&task->scratch, vec3f, scene->count);
    r->numbers = E3_NEW(&task->scratch, int8_t, scene->count);
    r->samples = E3_NEW(&task->scratch, e3_ring_sample, scene->count);
    if (!r->places || !r->numbers || !r->samples)
        return e3_out_of_memory(task->error);
    sort_into_slices(scene, axis, r);
    take_signals(scene, r);
    find_teeth(r, task->simd, rim);
    if (rim->teeth)
        find_spoke(r, axis, rim);
    e3_arena_rewind(&task->scratch, mark);
    return E3SYM_OK;
}
