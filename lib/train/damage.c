/* What a scan does to a shape, drawn at random for training: a view from one side, a missing part,
 * a prop, clumps of clutter or the ground, a smooth warp, and noise that is white or smooth. */
#include "train/damage.h"

#include <string.h>

enum {
    PIXELS = 32,        /* across the depth image: few enough that a shape covers them */
    FEWEST_POINTS = 32, /* damage that leaves fewer is not done */
    EXTRA_POINTS = 1024,
    WAVES = 3
};

static const float visible_depth = 0.03F; /* behind the nearest point of a pixel */

/* How often each kind is drawn for a copy, and its greatest size in diagonals. */
static const double view_share = 0.8, missing_share = 0.25, extra_share = 0.25;
static const double noisy_share = 0.3, most_noise = 0.015;
static const double warped_share = 0.25, most_warp = 0.012;

typedef struct {
    bool whole;
    vec3 camera; /* its direction */
    double noise;
    double unit; /* a damaged shape has another box, and so other patches */
    mat3 turn;
} damage;

/* A smooth random function of place, with a deviation of about 1. */
typedef struct {
    vec3 waves[WAVES];
    double phases[WAVES];
} field;

static field random_field(double wavelength, e3_random *random) {
    field f;
    for (int i = 0; i < WAVES; i++) {
        double number = e3_between(0.5, 1.5, random) / wavelength;
        f.waves[i] = vec3_scale(e3_random_direction(random), number);
        f.phases[i] = e3_random_uniform(random);
    }
    return f;
}

/* Each wave is two parabolas, which is as good as a sine here and much cheaper. */
static double field_at(const field *f, vec3 place) {
    double sum = 0;
    for (int i = 0; i < WAVES; i++) {
        double turns = vec3_dot(f->waves[i], place) + f->phases[i] + 1024;
        double x = 2 * (turns - (int)turns) - 1;
        sum += 4 * x * (1 - fabs(x));
    }
    return sum * sqrt(2.0 / WAVES);
}

/* Removes where a field is high: a cap, a break, bands or holes, as its wavelength falls. */
static int remove_part(vec3f *points, int count, e3_random *random) {
    field f = random_field(exp(e3_between(log(0.15), log(2), random)), random);
    double level = e3_between(0.3, 1.2, random);
    int kept = 0;
    for (int i = 0; i < count; i++) {
        points[kept] = points[i];
        kept += field_at(&f, vec3_widen(points[i])) < level;
    }
    return kept;
}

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

/* A disc that the shape rests on. */
static void add_ground(vec3f *points, int count, e3_random *random) {
    vec3 up = e3_random_direction(random), foot = vec3_widen(points[0]);
    for (int i = 1; i < count; i++)
        if (vec3_dot(vec3_widen(points[i]), up) < vec3_dot(foot, up))
            foot = vec3_widen(points[i]);
    mat3 frame = mat3_frame(up, vec3_any_across(up));
    double radius = e3_between(0.2, 0.5, random), height = vec3_dot(foot, up);
    for (int i = 0; i < EXTRA_POINTS; i++) {
        double out = radius * sqrt(e3_random_uniform(random)),
               angle = e3_between(0, 2 * E3_PI, random);
        points[count + i] = vec3_narrow(
            mat3_apply_transposed(frame, (vec3){out * cos(angle), out * sin(angle), height}));
    }
}

/* One ellipsoid's surface that touches the shape, or several small clouds near it. */
static void add_bodies(vec3f *points, int count, bool is_prop, e3_random *random) {
    int each = is_prop ? EXTRA_POINTS : EXTRA_POINTS / 4;
    for (int first = count; first < count + EXTRA_POINTS; first += each) {
        vec3 touch = vec3_widen(points[e3_random_below(random, (uint32_t)count)]);
        vec3 center = vec3_step(touch, is_prop ? 0.05 : 0.15, e3_random_direction(random));
        mat3 stretch = e3_random_rotation(random);
        for (int axis = 0; axis < 3; axis++)
            stretch.row[axis] =
                vec3_scale(stretch.row[axis], e3_between(0.01, is_prop ? 0.2 : 0.03, random));
        for (int i = first; i < first + each; i++) {
            vec3 offset = is_prop ? e3_random_direction(random) : jitter(random);
            points[i] = vec3_narrow(vec3_add(center, mat3_apply_transposed(stretch, offset)));
        }
    }
}

/* `points` has room for the extra ones. Returns how many there then are. */
static int add_and_remove(vec3f *points, int count, vec3 camera, e3_random *random) {
    if (e3_happens(missing_share, random))
        count = remove_part(points, count, random);
    if (count >= FEWEST_POINTS && e3_happens(view_share, random))
        count = keep_visible(points, count, camera);
    if (count < FEWEST_POINTS || !e3_happens(extra_share, random))
        return count;
    uint32_t kind = e3_random_below(random, 3);
    if (kind == 0)
        add_ground(points, count, random);
    else
        add_bodies(points, count, kind == 1, random);
    return count + EXTRA_POINTS;
}

/* A depth camera's error is along its rays, and smooth over a few pixels. A warp is wider, and goes
 * any way. */
static void warp(vec3f *points, int count, vec3 camera, e3_random *random) {
    bool is_depth = e3_happens(0.5, random);
    vec3 way = is_depth ? camera : e3_random_direction(random);
    way = vec3_scale(way, e3_between(0, is_depth ? most_warp / 2 : most_warp, random));
    field f = random_field(is_depth ? 0.08 : 0.8, random);
    for (int i = 0; i < count; i++)
        points[i] =
            vec3_narrow(vec3_step(vec3_widen(points[i]), field_at(&f, vec3_widen(points[i])), way));
}

static e3sym_status damaged_copy(const e3_training_shape *shape, damage how, e3_random *random,
                                 e3_samples *copy, e3_task *task) {
    int count = shape->count;
    vec3f *points = E3_NEW(&task->scratch, vec3f, count + EXTRA_POINTS);
    if (!points)
        return e3_out_of_memory(task->error);
    /* Another first point gives other farthest-first samples. */
    for (int i = 0, first = (int)e3_random_below(random, (uint32_t)count); i < count; i++)
        points[i] = shape->points[first + i < count ? first + i : first + i - count];
    int kept = how.whole ? count : add_and_remove(points, count, how.camera, random);
    if (kept < FEWEST_POINTS) {
        kept = count;
        memcpy(points, shape->points, (size_t)count * sizeof *points);
    }
    if (!how.whole && e3_happens(warped_share, random))
        warp(points, kept, how.camera, random);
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
    damage none = {.whole = true, .unit = 1, .turn = e3_random_rotation(random)};
    return damaged_copy(shape, none, random, copy, task);
}

e3sym_status e3_damaged_pair(const e3_training_shape *shape, e3_random *random, e3_pair *pair,
                             e3_task *task) {
    damage how = {.camera = e3_random_direction(random)};
    how.unit = e3_between(0.85, 1.1, random);
    if (e3_happens(noisy_share, random))
        how.noise = e3_between(0, most_noise, random);
    for (int copy = 0; copy < 2; copy++) {
        how.turn = pair->turns[copy] = mat3_scale(e3_random_rotation(random), copy ? -1 : 1);
        E3_TRY(damaged_copy(shape, how, random, &pair->copies[copy], task));
        /* Any direction, but more often one that sees some of the same side. */
        how.camera = vec3_unit(vec3_step(how.camera, 3, e3_random_direction(random)));
    }
    return E3SYM_OK;
}

vec3f e3_pair_place(const e3_pair *pair, int sample) {
    vec3 first =
        e3_samples_outward(&pair->copies[0], vec3_widen(e3_sample(&pair->copies[0], sample)));
    vec3 second = mat3_apply(pair->turns[1], mat3_apply_transposed(pair->turns[0], first));
    return vec3_narrow(e3_samples_inward(&pair->copies[1], second));
}
