/* A raster of any size is read once, by averaging it over the cells of a grid of bounded size. All
 * later changes of scale are one separable Gaussian filter, which resamples as it blurs. */
#include "shape/grid.h"

#include "base/parallel.h"
#include "base/random.h"
#include "base/select.h"
#include "base/sized.h"

#include <stdlib.h>
#include <string.h>

enum {
    LONGEST_GRID = 1024,
    RUN = 1024,              /* pixels that are converted at a time, to stay in the cache */
    WORTH_THREADS = 1 << 20, /* values */
    LABEL_SAMPLES = 200000,
    RIM_SAMPLES = 1001
};

/* ---- The caller's raster ---- */

static const e3sym_raster defaults = {.size = sizeof defaults,
                                      .dimensions = 2,
                                      .channels = 1,
                                      .to_world = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0}};

void e3sym_raster_init(e3sym_raster *raster, size_t size) {
    e3_sized_init(raster, size, &defaults, sizeof defaults);
}

e3_affine e3_raster_to_world(const e3sym_raster *raster) {
    const double *m = raster->to_world;
    return (e3_affine){{{{m[0], m[1], m[2]}, {m[4], m[5], m[6]}, {m[8], m[9], m[10]}}},
                       {m[3], m[7], m[11]}};
}

void e3_raster_set_to_world(e3sym_raster *raster, const e3_affine *map) {
    const double shift[3] = {map->shift.x, map->shift.y, map->shift.z};
    for (int i = 0; i < 3; i++) {
        vec3 row = map->linear.row[i];
        memcpy(raster->to_world + 4 * i, (double[]){row.x, row.y, row.z, shift[i]},
               4 * sizeof(double));
    }
}

static bool spans_space(const e3_affine *map) {
    double least = INFINITY, most = 0, product = 1;
    for (int axis = 0; axis < 3; axis++) {
        double step = e3_affine_step(map, axis);
        least = e3_min(least, step);
        most = e3_max(most, step);
        product *= step;
    }
    return least > 1e-30 && most < 1e30 && most < 1e6 * least &&
           vec3_length(map->shift) < 1e12 * least &&
           fabs(mat3_determinant(map->linear)) > 1e-3 * product;
}

e3sym_status e3_raster_read(const e3sym_raster *theirs, e3sym_raster *ours, e3sym_error *error) {
    *ours = defaults;
    E3_TRY(e3_sized_read(theirs, ours, sizeof *ours, "e3sym_raster", error));
    bool flat = ours->dimensions == 2;
    if (!ours->values)
        return e3_fail(error, E3SYM_ERROR_ARGUMENT, "the raster or its values are NULL");
    if ((!flat && ours->dimensions != 3) || ours->channels < 1 ||
        ours->channels > (flat ? E3_MAX_CHANNELS : 1))
        return e3_fail(error, E3SYM_ERROR_ARGUMENT,
                       "a picture has 2 dimensions and 1 to 4 channels, and a volume 3 and 1");
    if ((unsigned)ours->type > E3SYM_VALUE_FLOAT64 ||
        (unsigned)ours->content > E3SYM_CONTENT_DENSITY)
        return e3_fail(error, E3SYM_ERROR_ARGUMENT, "the raster's type or content is unknown");
    if (flat) {
        ours->extent[2] = 1;
        ours->content = E3SYM_CONTENT_INTENSITIES;
        memcpy(ours->to_world, defaults.to_world, sizeof ours->to_world);
    }
    const int *extent = ours->extent;
    if (extent[0] < 2 || extent[1] < 2 || (!flat && extent[2] < 2))
        return e3_fail(error, E3SYM_ERROR_SHAPE, "it needs at least 2 values along each axis");
    double limit = flat ? E3SYM_MAX_PIXELS : E3SYM_MAX_VOXELS;
    if ((double)extent[0] * extent[1] * extent[2] > limit)
        return e3_fail(error, E3SYM_ERROR_LIMIT, "it is past the limit of %.0f %s", limit,
                       flat ? "pixels" : "voxels");
    e3_affine map = e3_raster_to_world(ours);
    if (!spans_space(&map))
        return e3_fail(error, E3SYM_ERROR_SHAPE,
                       "its voxel-to-world matrix is singular or not finite");
    return E3SYM_OK;
}

size_t e3_value_size(e3sym_value_type type) {
    static const uint8_t sizes[] = {1, 1, 2, 2, 4, 4, 4, 8};
    return sizes[type];
}

double e3_raster_white(const e3sym_raster *raster) {
#define X(name, type, least, most) [name] = (most),
    static const double whites[] = {E3_WHOLE_TYPES(X) 1, 1};
#undef X
    return whites[raster->type];
}

void e3_raster_store(e3sym_raster *made, size_t index, double value) {
    void *values = (void *)made->values;
    switch (made->type) {
#define X(name, type, least, most)                                                                 \
    case name:                                                                                     \
        ((type *)values)[index] = (type)(e3_clamp(value, least, most) + copysign(0.5, value));     \
        break;
        E3_WHOLE_TYPES(X)
#undef X
    case E3SYM_VALUE_FLOAT32:
        ((float *)values)[index] = (float)value;
        break;
    default:
        ((double *)values)[index] = value;
    }
}

static void convert(const e3sym_raster *raster, size_t first, int count, float *restrict out) {
    switch (raster->type) {
#define X(name, type, least, most)                                                                 \
    case name:                                                                                     \
        for (int i = 0; i < count; i++)                                                            \
            out[i] = (float)((const type *)raster->values + first)[i];                             \
        return;
        E3_WHOLE_TYPES(X)
#undef X
    case E3SYM_VALUE_FLOAT32:
        memcpy(out, (const float *)raster->values + first, (size_t)count * sizeof *out);
        for (int i = 0; i < count; i++)
            out[i] = fabsf(out[i]) < E3_LARGEST_VALUE ? out[i] : 0;
        return;
    default:
        for (int i = 0; i < count; i++)
            out[i] = (float)e3_raster_value(raster, first + (size_t)i);
    }
}

/* In an atlas of a hundred regions at 2 mm, over 70% of neighbours share a label. In a scan of 8
 * bits, under 20% do. */
bool e3_raster_has_labels(const e3sym_raster *raster) {
    if (raster->content != E3SYM_CONTENT_AUTO)
        return raster->content == E3SYM_CONTENT_LABELS;
    size_t count = e3_raster_count(raster), empty = 0, pairs = 0, equal = 0, gradual = 0;
    for (size_t i = 0; i + 2 < count; i += count / LABEL_SAMPLES * 2 + 1) {
        double here = e3_raster_value(raster, i), next = e3_raster_value(raster, i + 1);
        double last = e3_raster_value(raster, i + 2);
        if (here < 0 || here != floor(here))
            return false;
        empty += here == 0;
        pairs += here != 0 && next != 0;
        equal += here != 0 && here == next;
        gradual += here != next && next != last;
    }
    return empty > 0 && 2 * equal > pairs && 4 * gradual < equal;
}

bool e3_raster_sample(const e3sym_raster *raster, vec3 index, bool nearest, double *values) {
    const double at[3] = {index.x, index.y, index.z};
    int channels = raster->channels, corners = 1;
    size_t offsets[8] = {0}, stride = (size_t)channels;
    double weights[8] = {1}, covered = 0;
    for (int axis = 0; axis < e3_min_int(raster->dimensions, 3);
         stride *= (size_t)raster->extent[axis++]) {
        if (!(at[axis] >= -0.5 && at[axis] <= raster->extent[axis] - 0.5))
            return false;
        double x = e3_clamp(at[axis], 0, raster->extent[axis] - 1);
        int node = (int)(x + (nearest ? 0.5 : 1e-9));
        double part = nearest || x - node < 1e-9 ? 0 : x - node;
        for (int i = 0; i < corners; i++) {
            offsets[i] += (size_t)node * stride;
            offsets[corners + i] = offsets[i] + stride;
            weights[corners + i] = weights[i] * part;
            weights[i] *= 1 - part;
        }
        corners *= part > 0 ? 2 : 1;
    }
    int colors = channels - (channels % 2 == 0);
    memset(values, 0, E3_MAX_CHANNELS * sizeof *values);
    for (int i = 0; i < corners; i++) {
        double weight = weights[i];
        if (colors < channels)
            covered += weight *= e3_raster_value(raster, offsets[i] + (size_t)colors);
        for (int k = 0; k < colors; k++)
            values[k] += weight * e3_raster_value(raster, offsets[i] + (size_t)k);
    }
    for (int k = 0; colors < channels && k < channels; k++)
        values[k] = k == colors ? covered : covered > 0 ? values[k] / covered : 0;
    return true;
}

void e3_raster_background(const e3sym_raster *raster, double *values) {
    for (int k = 0; k < raster->channels; k++) {
        float rim[RIM_SAMPLES];
        e3_random random = {1};
        for (int i = 0; i < RIM_SAMPLES; i++) {
            size_t index = 0;
            for (int axis = raster->dimensions; axis--;) {
                uint32_t count = (uint32_t)raster->extent[axis];
                index = index * count + (axis == i / 2 % raster->dimensions
                                             ? i % 2 * (count - 1)
                                             : e3_random_below(&random, count));
            }
            rim[i] = (float)e3_raster_value(raster, index * (size_t)raster->channels + (size_t)k);
        }
        values[k] = e3_quantile(rim, RIM_SAMPLES, 0.5);
    }
}

e3sym_status e3_raster_create(const e3sym_raster *model, e3sym_raster **made, e3sym_error *error) {
    size_t bytes = e3_raster_count(model) * (size_t)model->channels * e3_value_size(model->type);
    *made = malloc(sizeof **made + bytes);
    if (!*made)
        return e3_out_of_memory(error);
    **made = *model;
    (*made)->size = sizeof **made;
    (*made)->values = *made + 1;
    return E3SYM_OK;
}

void e3sym_raster_free(e3sym_raster *made) {
    free(made);
}

/* ---- Grids ---- */

static e3_grid covering(const e3_affine *to_space, e3_index_box box, double step, int channels) {
    e3_grid grid = {.channels = channels};
    double ratio[3], start[3];
    for (int axis = 0; axis < 3; axis++) {
        int count = box.high[axis] - box.low[axis];
        double wanted = round(count * e3_affine_step(to_space, axis) / step);
        grid.extent[axis] = e3_min_int((int)e3_clamp(wanted, 2, LONGEST_GRID), count);
        ratio[axis] = (double)count / grid.extent[axis];
        start[axis] = box.low[axis] + (ratio[axis] - 1) / 2;
    }
    e3_affine to_finer = {{{{ratio[0], 0, 0}, {0, ratio[1], 0}, {0, 0, ratio[2]}}},
                          {start[0], start[1], start[2]}};
    grid.to_space = e3_affine_then(&to_finer, to_space);
    grid.to_index = e3_affine_inverse(&grid.to_space);
    return grid;
}

e3_grid e3_grid_coarser(const e3_grid *grid, double step) {
    e3_index_box all = {{0}, {grid->extent[0], grid->extent[1], grid->extent[2]}};
    e3_grid coarser = covering(&grid->to_space, all, step, grid->channels);
    coarser.zero_outside = grid->zero_outside;
    return coarser;
}

static void add_scaled(float *restrict sums, const float *restrict values, float weight,
                       ptrdiff_t count) {
    for (ptrdiff_t i = 0; i < count; i++)
        sums[i] += weight * values[i];
}

typedef struct {
    const e3sym_raster *raster;
    e3_index_box box;
    const e3_grid *grid;
} reduction;

/* The part of an axis of the box that one cell covers. */
typedef struct {
    double from, to;
} span;

static span span_of(const reduction *job, int axis, int cell) {
    double count = job->box.high[axis] - job->box.low[axis], cells = job->grid->extent[axis];
    return (span){count * cell / cells, count * (cell + 1) / cells};
}

static float share_of(span cell, int index) {
    return (float)((e3_min(cell.to, index + 1) - e3_max(cell.from, index)) / (cell.to - cell.from));
}

static void read_run(const e3sym_raster *raster, size_t first, int count, float *run) {
    int channels = raster->channels;
    count *= channels;
    convert(raster, first * (size_t)channels, count, run);
    for (int i = 0; raster->content == E3SYM_CONTENT_LABELS && i < count; i++)
        run[i] = run[i] != 0;
    if (channels % 2)
        return;
    float per_white = (float)(1 / e3_raster_white(raster));
    for (float *pixel = run; pixel < run + count; pixel += channels) {
        float alpha = (float)e3_clamp(pixel[channels - 1] * per_white, 0, 1);
        for (int k = 0; k < channels - 1; k++)
            pixel[k] *= alpha;
    }
}

/* Adds to one row of the grid what it takes from `count` columns of the box, from `left` on. */
static void reduce_run(const reduction *job, int row, int left, int count) {
    const e3sym_raster *raster = job->raster;
    const e3_grid *grid = job->grid;
    const int *low = job->box.low, channels = grid->channels;
    float run[RUN * E3_MAX_CHANNELS] = {0}, sums[RUN * E3_MAX_CHANNELS] = {0};
    span high = span_of(job, 1, row % grid->extent[1]);
    span deep = span_of(job, 2, row / grid->extent[1]);

    for (int z = (int)deep.from; z < deep.to; z++)
        for (int y = (int)high.from; y < high.to; y++) {
            size_t line = (size_t)(low[2] + z) * (size_t)raster->extent[1] + (size_t)(low[1] + y);
            read_run(raster, line * (size_t)raster->extent[0] + (size_t)(low[0] + left), count,
                     run);
            add_scaled(sums, run, share_of(deep, z) * share_of(high, y), count * channels);
        }
    float *out = grid->values + (ptrdiff_t)row * grid->extent[0] * channels;
    double ratio = span_of(job, 0, 0).to;
    float weight = (float)(1 / ratio);
    int cell = (int)(left / ratio);
    for (int x = 0; x < count; x++) {
        double inside = (cell + 1) * ratio - (left + x);
        bool split = inside < 1 && cell + 1 < grid->extent[0];
        float here = split ? (float)inside * weight : weight;
        for (int k = 0; k < channels; k++)
            out[cell * channels + k] += here * sums[x * channels + k];
        cell += split;
        for (int k = 0; split && k < channels; k++)
            out[cell * channels + k] += (weight - here) * sums[x * channels + k];
    }
}

static void reduce_rows(const void *context, int first, int count) {
    const reduction *job = context;
    int width = job->box.high[0] - job->box.low[0];
    for (int row = first; row < first + count; row++)
        for (int left = 0; left < width; left += RUN)
            reduce_run(job, row, left, e3_min_int(RUN, width - left));
}

e3sym_status e3_grid_reduce(const e3sym_raster *raster, e3_index_box box, double most,
                            e3_grid *grid, e3_arena *arena, e3_task *task) {
    e3_affine to_world = e3_raster_to_world(raster);
    double room = 1, longest = 0;
    for (int axis = 0; axis < e3_min_int(raster->dimensions, 3); axis++) {
        double length = (box.high[axis] - box.low[axis]) * e3_affine_step(&to_world, axis);
        room *= length;
        longest = e3_max(longest, length);
    }
    double step = e3_max(pow(room / most, 1.0 / raster->dimensions), longest / LONGEST_GRID);
    *grid = covering(&to_world, box, step, raster->channels);
    grid->values = E3_ZEROED(arena, float, e3_grid_count(grid) * grid->channels);
    if (!grid->values)
        return e3_out_of_memory(task->error);
    e3_parallel(reduce_rows, &(reduction){raster, box, grid}, grid->extent[1] * grid->extent[2], 8,
                e3_threads_for(task, e3_raster_count(raster), WORTH_THREADS));
    return E3SYM_OK;
}

/* The filter along one axis. Each line of the output is a weighted sum of lines of the input. */
typedef struct {
    const float *from;
    float *to;
    int from_count, to_count, taps;
    ptrdiff_t inner; /* the floats in a line */
    int *starts;
    float *weights;
} pass;

/* It ends before its products could be subnormal, and slow. */
static float gaussian(double distance, double sigma) {
    return fabs(distance) > 5 * sigma ? 0 : expf((float)(-0.5 * e3_square(distance / sigma)));
}

static void set_weights(const pass *p, double sigma, bool zero_outside) {
    double ratio = (double)p->from_count / p->to_count;
    for (int at = 0; at < p->to_count; at++) {
        double middle = (at + 0.5) * ratio - 0.5;
        int first = (int)floor(middle - (p->taps - 2) / 2.0);
        float *weights = p->weights + at * p->taps, sum = 0;
        p->starts[at] = (int)e3_clamp(first, 0, p->from_count - p->taps);
        for (int tap = 0; tap < p->taps; tap++)
            sum += weights[tap] = gaussian(p->starts[at] + tap - middle, sigma);
        if (zero_outside && (first != p->starts[at] || p->taps == p->from_count))
            sum = (float)e3_max(sum, 0.99 * sqrt(2 * E3_PI) * sigma);
        for (int tap = 0; tap < p->taps; tap++)
            weights[tap] /= sum;
    }
}

static void filter_slabs(const void *context, int first, int count) {
    const pass *p = context;
    ptrdiff_t inner = p->inner;
    for (ptrdiff_t slab = first; slab < first + count; slab++)
        for (int at = 0; at < p->to_count; at++) {
            const float *in = p->from + (slab * p->from_count + p->starts[at]) * inner;
            const float *weights = p->weights + at * p->taps;
            float *out = p->to + (slab * p->to_count + at) * inner;
            ptrdiff_t i = 0;
            for (; i + 16 <= inner; i += 16) {
                e3_float4 sums[4] = {0};
                for (int tap = 0; tap < p->taps; tap++)
                    for (int k = 0; k < 4; k++)
                        sums[k] += weights[tap] * e3_float4_at(in + tap * inner + i + 4 * k);
                memcpy(out + i, sums, sizeof sums);
            }
            for (; i < inner; i++) {
                float sum = 0;
                for (int tap = 0; tap < p->taps; tap++)
                    sum += weights[tap] * in[tap * inner + i];
                out[i] = sum;
            }
        }
}

static e3sym_status filter_axis(e3_grid *grid, int axis, double sigma, const e3_grid *goal,
                                float *last, e3_task *task) {
    pass p = {.from = grid->values,
              .from_count = grid->extent[axis],
              .to_count = goal->extent[axis],
              .inner = grid->channels};
    int slabs = 1;
    for (int other = 0; other < 3; other++) {
        p.inner *= other < axis ? grid->extent[other] : 1;
        slabs *= other > axis ? grid->extent[other] : 1;
    }
    /* A narrower Gaussian would not interpolate. */
    sigma = e3_max(sigma, p.from_count == p.to_count ? 0.2 : 0.55);
    p.taps =
        (int)e3_min(2 * ceil(2.5 * sigma - 0.5) + 1 + (p.from_count != p.to_count), p.from_count);
    size_t size = (size_t)(p.inner * p.to_count * slabs);
    p.to = last ? last : E3_NEW(&task->scratch, float, size);
    p.starts = E3_NEW(&task->scratch, int, p.to_count);
    p.weights = E3_NEW(&task->scratch, float, p.to_count *p.taps);
    if (!p.to || !p.starts || !p.weights)
        return e3_out_of_memory(task->error);
    set_weights(&p, sigma, grid->zero_outside);
    e3_parallel(filter_slabs, &p, slabs, slabs / 16 + 1, e3_threads_for(task, size, WORTH_THREADS));
    grid->values = p.to;
    grid->extent[axis] = p.to_count;
    return E3SYM_OK;
}

e3sym_status e3_grid_blur(const e3_grid *from, double sigma, e3_grid *to, e3_arena *arena,
                          e3_task *task) {
    if (!to->values)
        to->values = E3_NEW(arena, float, e3_grid_count(to) * to->channels);
    if (!to->values)
        return e3_out_of_memory(task->error);
    e3_arena mark = task->scratch;
    e3_grid grid = *from;
    /* Lines along x are short and slow, so that pass comes when the grid is smallest. */
    int axes = from->extent[2] > 1 ? 3 : 2;
    bool grows = e3_grid_count(to) > e3_grid_count(from);
    for (int i = 0; i < axes; i++) {
        int axis = grows ? i : axes - 1 - i;
        E3_TRY(filter_axis(&grid, axis, sigma / e3_affine_step(&from->to_space, axis), to,
                           i == axes - 1 ? to->values : NULL, task));
    }
    e3_arena_rewind(&task->scratch, mark);
    return E3SYM_OK;
}

/* The mean is smooth, so it is found on a coarse grid. */
e3sym_status e3_grid_remove_mean(e3_grid *grid, double sigma, e3_task *task) {
    e3_arena mark = task->scratch;
    e3_grid coarse = e3_grid_coarser(grid, 0.75 * sigma), mean = *grid;
    mean.values = NULL;
    E3_TRY(e3_grid_blur(grid, sigma, &coarse, &task->scratch, task));
    coarse.zero_outside = false;
    E3_TRY(e3_grid_blur(&coarse, 0, &mean, &task->scratch, task));
    add_scaled(grid->values, mean.values, -1, e3_grid_count(grid) * grid->channels);
    e3_arena_rewind(&task->scratch, mark);
    return E3SYM_OK;
}
