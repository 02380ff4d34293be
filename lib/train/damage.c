#include "train/damage.h"

#include <string.h>

enum {
    PIXELS = 32,       /* across the depth image: few enough that a shape covers them */
    FEWEST_POINTS = 32 /* damage that leaves fewer is not done */
};

static const float visible_depth = 0.03F; /* behind the nearest point of a pixel */
static const double noisy_share = 0.3, most_noise = 0.015;

typedef struct {
    const vec3 *camera; /* its direction, or NULL to keep every point */
    double noise;
    double unit; /* a damaged shape has another box, and so other patches */
    mat3 turn;
} damage;

static int pixel_of(vec3 seen) {
    int column = (int)e3_clamp((seen.x + 0.5) * PIXELS, 0, PIXELS - 1);
    return (int)e3_clamp((seen.y + 0.5) * PIXELS, 0, PIXELS - 1) * PIXELS + column;
}

/* Moves the points that a depth camera sees to the front, and returns how many. */
static int keep_visible(vec3f *points, int count, vec3 direction) {
    mat3 camera = mat3_frame(direction, vec3_any_across(direction));
    float nearest[PIXELS * PIXELS];
    for (int pixel = 0; pixel < PIXELS * PIXELS; pixel++)
        nearest[pixel] = INFINITY;
    for (int i = 0; i < count; i++) {
        vec3 seen = mat3_apply(camera, vec3_widen(points[i]));
        nearest[pixel_of(seen)] = (float)e3_min(nearest[pixel_of(seen)], seen.z);
    }
    int kept = 0;
    for (int i = 0; i < count; i++) {
        vec3 seen = mat3_apply(camera, vec3_widen(points[i]));
        points[kept] = points[i];
        kept += seen.z <= nearest[pixel_of(seen)] + visible_depth;
    }
    return kept;
}

/* Of deviation 1. The difference of two uniform numbers is bell-shaped enough, and much cheaper
 * than a normal one. */
static vec3 jitter(e3_random *random) {
    double offsets[3];
    for (int axis = 0; axis < 3; axis++) {
        uint64_t bits = e3_random_bits(random);
        offsets[axis] = ((double)(uint32_t)bits - (double)(bits >> 32)) * 0x1p-32 * sqrt(6);
    }
    return (vec3){offsets[0], offsets[1], offsets[2]};
}

static e3sym_status damaged_copy(const e3_training_shape *shape, damage how, e3_random *random,
                                 e3_samples *copy, e3_task *task) {
    int count = shape->count;
    vec3f *points = E3_NEW(&task->scratch, vec3f, count);
    if (!points)
        return e3_out_of_memory(task->error);
    /* Another first point gives other farthest-first samples. */
    for (int i = 0, first = (int)e3_random_below(random, (uint32_t)count); i < count; i++)
        points[i] = shape->points[first + i < count ? first + i : first + i - count];
    int kept = how.camera ? keep_visible(points, count, *how.camera) : count;
    if (kept < FEWEST_POINTS) {
        kept = count;
        memcpy(points, shape->points, (size_t)count * sizeof *points);
    }
    for (int i = 0; i < kept; i++) {
        vec3 point = mat3_apply(how.turn, vec3_widen(points[i]));
        if (how.noise > 0)
            point = vec3_step(point, how.noise, jitter(random));
        points[i] = vec3_narrow(point);
    }
    return e3_samples_pick(copy, points, kept, task->options.sample_count, how.unit, task);
}

e3sym_status e3_whole_copy(const e3_training_shape *shape, e3_random *random, e3_samples *copy,
                           e3_task *task) {
    damage none = {.unit = 1, .turn = e3_random_rotation(random)};
    return damaged_copy(shape, none, random, copy, task);
}

e3sym_status e3_damaged_pair(const e3_training_shape *shape, e3_random *random, e3_pair *pair,
                             e3_task *task) {
    vec3 camera = e3_random_direction(random);
    damage how = {.camera = &camera, .unit = 0.85 + 0.25 * e3_random_uniform(random)};
    if (e3_random_uniform(random) < noisy_share)
        how.noise = most_noise * e3_random_uniform(random);
    for (int copy = 0; copy < 2; copy++) {
        how.turn = pair->turns[copy] = mat3_scale(e3_random_rotation(random), copy ? -1 : 1);
        E3_TRY(damaged_copy(shape, how, random, &pair->copies[copy], task));
        /* Any direction, but more often one that sees some of the same side. */
        camera = vec3_unit(vec3_step(camera, 3, e3_random_direction(random)));
    }
    return E3SYM_OK;
}

vec3f e3_pair_place(const e3_pair *pair, int sample) {
    vec3 first =
        e3_samples_outward(&pair->copies[0], vec3_widen(e3_sample(&pair->copies[0], sample)));
    vec3 second = mat3_apply(pair->turns[1], mat3_apply_transposed(pair->turns[0], first));
    return vec3_narrow(e3_samples_inward(&pair->copies[1], second));
}
