#include "shape/draw.h"

#include "base/parallel.h"
#include "base/random.h"
#include "shape/marks.h"
#include "shape/prepare.h"
#include "shape/shape.h"

enum {
    MOST_SAMPLES = 32768, /* enough to count the teeth of a fine gear */
    WATCHED_DRAWS = 2048,
    ROUND = 16384
};

/* Of the heaviest point. Less would vanish in the sums of floats. */
static const double least_weight = 1e-12;

typedef struct {
    const e3sym_shape *shape;
    _Atomic size_t *finite, *used;
} counting;

static void count_block(const void *context, int first, int count) {
    const counting *job = context;
    const e3sym_shape s = *job->shape;
    size_t finite = 0, used = 0;
    for (size_t i = (size_t)first; count--; i++) {
        vec3 zero = vec3_scale(e3_shape_point(&s, i), 0); /* or NaN */
        bool is_finite = !isnan(zero.x + zero.y + zero.z);
        finite += is_finite;
        used += is_finite && (!s.weights || s.weights[i] > 0);
    }
    *job->finite += finite;
    *job->used += used;
}

static void count_points(e3sym_cloud_info *info, const e3sym_shape *shape, const e3_task *task) {
    _Atomic size_t finite = 0, used = 0;
    e3_parallel(count_block, &(counting){shape, &finite, &used}, (int)shape->point_count, ROUND,
                task->threads);
    info->points = used;
    info->skipped = shape->point_count - finite;
}

/* A permutation of the numbers below 2^bits: each step can be undone. */
static uint32_t scramble(uint32_t x, int bits) {
    for (int round = 0; round < 3; round++) {
        x = (x * 0x7f4a7c15U + 0xd9b4e019U) & UINT32_MAX >> (32 - bits);
        x ^= x >> (bits / 2 + 1);
    }
    return x;
}

static int bits_for(size_t count) {
    int bits = 1;
    while ((size_t)1 << bits < count)
        bits++;
    return bits;
}

/* An open hash table of sample numbers, counted from 1. */
typedef struct {
    uint16_t *slots;
    size_t mask;
} seen_points;

static bool is_new(seen_points seen, const vec3f *points, int latest) {
    vec3f point = points[latest];
    size_t slot = e3_hash_point(point);
    for (; seen.slots[slot &= seen.mask]; slot++) {
        vec3f other = points[seen.slots[slot] - 1];
        if (other.x == point.x && other.y == point.y && other.z == point.z)
            return false;
    }
    seen.slots[slot] = (uint16_t)(latest + 1);
    return true;
}

/* The points of some consecutive draws, in the cloud's first frame. */
typedef struct {
    uint32_t indices[ROUND]; /* UINT32_MAX where a draw gave no usable point */
    vec3f points[ROUND];
} round_of_draws;

typedef struct {
    const e3sym_cloud *cloud;
    const e3sym_shape *shape;
    size_t first;
    round_of_draws *round;
} drawing;

/* In a large scan each draw misses the cache, so many are made at once. */
static void draw_block(const void *context, int first, int count) {
    const drawing *job = context;
    const e3sym_shape s = *job->shape;
    uint32_t *indices = job->round->indices + first;
    int bits = bits_for(s.point_count), waiting[E3_BLOCK_SIZE];
    uint32_t numbers[E3_BLOCK_SIZE];
    for (int i = 0; i < count; i++)
        numbers[waiting[i] = i] = (uint32_t)job->first + (uint32_t)(first + i);
    /* Scrambling again until the number is in range keeps the permutation. */
    for (int left = count, still = 0; left > 0; left = still, still = 0) {
        for (int k = 0; k < left; k++)
            numbers[k] = scramble(numbers[k], bits);
        for (int k = 0; k < left; k++) {
            uint32_t number = indices[waiting[still] = waiting[k]] = numbers[k];
            numbers[still] = number;
            still += number >= s.point_count;
        }
    }
    const vec3 center = e3_frame_outward(&job->cloud->frame, (vec3){0, 0, 0});
    const double scale = 1 / job->cloud->frame.diameter;
    for (int i = 0; i < count; i++) {
        vec3 own = vec3_scale(vec3_sub(e3_shape_point(&s, indices[i]), center), scale);
        bool usable = e3_frame_reaches(own) && (!s.weights || s.weights[indices[i]] > 0);
        indices[i] = usable ? indices[i] : UINT32_MAX;
        job->round->points[first + i] = usable ? vec3_narrow(own) : (vec3f){0, 0, 0};
    }
}
E3_WIDEN(draw_block)

e3sym_status e3_draw_samples(e3sym_cloud *cloud, const e3sym_shape *shape, e3_task *task) {
    count_points(&cloud->info, shape, task);
    int wanted = cloud->info.points < MOST_SAMPLES ? (int)cloud->info.points : MOST_SAMPLES;
    E3_TRY(e3_surface_reserve(cloud, shape, wanted, task));
    e3_surface *surface = cloud->surface;
    surface->sources = E3_NEW(&cloud->arena, uint32_t, wanted);
    size_t slot_count = (size_t)8 << bits_for((size_t)wanted);
    seen_points seen = {E3_ZEROED(&task->scratch, uint16_t, slot_count), slot_count - 1};
    round_of_draws *round = E3_NEW(&task->scratch, round_of_draws, 1);
    if (!surface->sources || !seen.slots || !round)
        return e3_out_of_memory(task->error);

    double heaviest = e3_shape_heaviest(shape);
    bool repeats = false;
    int count = 0;
    for (size_t first = 0; first < shape->point_count && count < wanted; first += ROUND) {
        int drawn = shape->point_count - first < ROUND ? (int)(shape->point_count - first) : ROUND;
        e3_parallel(E3_WIDEST(task->simd, draw_block), &(drawing){cloud, shape, first, round},
                    drawn, E3_BLOCK_SIZE, e3_threads_for(task, (size_t)drawn, E3_PARALLEL_SAMPLES));
        for (int i = 0; i < drawn && count < wanted; i++) {
            uint32_t index = round->indices[i];
            surface->points[count] = round->points[i];
            if (index == UINT32_MAX)
                continue;
            /* If the first draws repeat no point, the rest repeat too few to matter. */
            if ((repeats || count < WATCHED_DRAWS) && !is_new(seen, surface->points, count)) {
                repeats = true;
                continue;
            }
            if (surface->marks)
                surface->marks[count] = e3_mark_of(shape, index, &task->options);
            surface->shares[count] =
                shape->weights ? (float)e3_max(shape->weights[index] / heaviest, least_weight) : 1;
            surface->sources[count++] = index;
        }
    }
    surface->count = count;
    return E3SYM_OK;
}

void e3_drop_samples(e3_surface *surface) {
    int kept = 0;
    while (kept < surface->count && surface->shares[kept] != 0)
        kept++;
    for (int i = kept; i < surface->count; i++) {
        if (surface->shares[i] == 0)
            continue;
        surface->points[kept] = surface->points[i];
        surface->shares[kept] = surface->shares[i];
        if (surface->marks)
            surface->marks[kept] = surface->marks[i];
        surface->sources[kept++] = surface->sources[i];
    }
    surface->count = kept;
}
