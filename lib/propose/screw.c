/* The linear complex of a screw's normals gives its axis, and the strongest wave along and round
 * that axis gives its advance. */
#include "propose/screw.h"

#include "base/select.h"
#include "propose/linear_complex.h"

#include <complex.h>
#include <stdlib.h>

enum {
    MOST_STARTS = 4,
    BINS = 1024
};

bool e3_find_screw_axis(const e3_surfel *samples, int count, vec3 *direction, vec3 *point) {
    int used = 0;
    e3_linear_complex motion = {0};
    double sliding = 0;
    for (int round = 0; round < 8; round++) {
        used = e3_min_int(count, round < 7 ? 192 : 1024);
        e3_normal_lines lines = {0};
        sliding = 0;
        for (int i = 0; i < used; i++) {
            vec3 p = vec3_widen(samples[i].point), n = vec3_widen(samples[i].normal);
            double sine =
                vec3_dot(n, vec3_unit(vec3_add(vec3_cross(motion.turn, p), motion.shift)));
            double weight = e3_square(1 / (1 + e3_square(sine / 0.25)));
            e3_normal_lines_add(&lines, p, n, weight);
            sliding += weight;
        }
        motion = e3_fit_linear_complex(lines, 1e-4 * used);
    }
    *direction = motion.turn;
    *point = vec3_cross(motion.turn, motion.shift);
    /* A hole or a shaft slides as well, but has no flanks, and so no wave to look for. */
    int flanks = 0;
    for (int i = 0; i < used; i++)
        flanks += fabs(vec3_dot(vec3_widen(samples[i].normal), motion.turn)) > 0.1;
    return flanks > used / 10 && sliding > used / 3.0 && vec3_length(*point) < 1;
}

/* Cooley and Tukey's, in Stockham's order. The result is in the array that it returns. */
static double complex *fourier(double complex *from, double complex *to, size_t count) {
    for (size_t half = count / 2, stride = 1; half; half /= 2, stride *= 2) {
        double angle = -E3_PI / (double)half;
        double complex unit = cos(angle) + I * sin(angle), twist = 1, *spent = from;
        for (size_t p = 0; p < half; p++, twist *= unit)
            for (size_t q = 0; q < stride; q++) {
                double complex a = from[q + stride * p], b = from[q + stride * (p + half)];
                to[q + stride * 2 * p] = a + b;
                to[q + stride * (2 * p + 1)] = (a - b) * twist;
            }
        from = to;
        to = spent;
    }
    return from;
}

/* The strongest wave e^(i (starts angle - k z)): in the radius as on a bolt, in the density as on a
 * spring, or in the slope as in a nut, whose radii are mostly those of its outside. Of two as
 * strong, the shorter is the facets'. */
bool e3_find_thread(const e3_surfel *samples, int count, vec3 direction, vec3 point,
                    e3_thread *thread, e3_arena *arena) {
    enum {
        PADDED = 4 * BINS
    };
    mat3 frame = mat3_frame(direction, (vec3){1, 0, 0});
    e3_arena mark = *arena;
    double complex *waves = E3_NEW(arena, double complex, 2 * PADDED);
    vec3 *polar = E3_NEW(arena, vec3, count);
    *thread = (e3_thread){0};
    if (!waves || !polar)
        return false;
    double low = INFINITY, high = -INFINITY, most = 25; /* chance reaches about 11 */
    float radii[E3_MAX_PROBES] = {0}, slopes[E3_MAX_PROBES];
    for (int i = 0; i < count; i++) {
        vec3 p = mat3_apply(frame, vec3_sub(vec3_widen(samples[i].point), point));
        polar[i] = (vec3){radii[i] = (float)hypot(p.x, p.y), atan2(p.y, p.x), p.z};
        vec3 n = mat3_apply(frame, vec3_widen(samples[i].normal));
        slopes[i] = (float)(n.z * vec3_dot(n, vec3_unit((vec3){p.x, p.y, 0})));
        low = e3_min(low, p.z);
        high = e3_max(high, p.z);
    }
    double usual = e3_quantile(radii, count, 0.5);
    double span = thread->length = high - low;
    for (int trial = 0; span > 1e-3 && trial < 3 * MOST_STARTS; trial++) {
        double chance = 1e-30;
        int turns = trial / 3 + 1;
        memset(waves, 0, PADDED * sizeof *waves);
        for (int i = 0; i < count; i++) {
            double signals[] = {e3_clamp(polar[i].x / usual - 1, -0.15, 0.15), 1, slopes[i]};
            double signal = signals[trial % 3], angle = turns * polar[i].y;
            waves[(int)((polar[i].z - low) / span * (BINS - 1) + 0.5)] +=
                signal * (cos(angle) + I * sin(angle));
            chance += signal * signal;
        }
        const double complex *spectrum = fourier(waves, waves + PADDED, PADDED);
        for (int k = -PADDED / 3; k <= PADDED / 3; k++) {
            double complex wave = spectrum[(k + PADDED) % PADDED];
            double power = (e3_square(creal(wave)) + e3_square(cimag(wave))) / chance *
                           (1 - 2.0 * abs(k) / PADDED);
            if (power > most && abs(k) >= 1.5 * PADDED / BINS) {
                most = power;
                thread->starts = turns;
                thread->advance = turns * span * PADDED / (k * (BINS - 1.0));
            }
        }
    }
    e3_arena_rewind(arena, mark);
    return true;
}
