/* The caller's training shapes, and their split into those trained on and those held out. */
#include "train/corpus.h"
#include "propose/e3sym/samples.h"
#include "shape/shape.h"
#include <stdlib.h>

void e3_training_shape_normalize(e3_training_shape *shape) {
    e3_box box = e3_box_of(shape->points, shape->count);
    for (int i = 0; i < shape->count; i++) {
        vec3 offset = vec3_sub(vec3_widen(shape->points[i]), e3_box_center(box));
        shape->points[i] = vec3_narrow(vec3_scale(offset, 1 / e3_box_unit(box)));
    }
}

e3sym_status e3_surface_cloud(const e3sym_shape *shape, e3sym_cloud **cloud, e3sym_error *error) {
    e3sym_shape own;
    E3_TRY(e3_shape_read(shape, &own, error));
    if (own.dimensions != 3)
        return e3_fail(error, E3SYM_ERROR_SHAPE, "the shape has %d dimensions, but must have 3",
                       own.dimensions);
    e3sym_options options;
    e3sym_options_init(&options, sizeof options);
    options.kind = E3SYM_KIND_SURFACE;
    return e3sym_cloud_create(&own, &options, cloud, error);
}

enum {
    FEWEST_POINTS = 64
};

e3sym_status e3sym_corpus_create(e3sym_corpus **corpus, e3sym_error *error) {
    if (!corpus)
        return e3_fail(error, E3SYM_ERROR_ARGUMENT, "the place for the corpus is NULL");
    *corpus = calloc(1, sizeof **corpus);
    return *corpus ? E3SYM_OK : e3_out_of_memory(error);
}

void e3sym_corpus_free(e3sym_corpus *corpus) {
    if (!corpus)
        return;
    for (size_t i = 0; i < corpus->shapes.count; i++)
        free(corpus->shapes.items[i].points);
    e3_arena_free(&corpus->arena);
    free(corpus);
}

static e3sym_status add_surface(e3sym_corpus *corpus, const e3_surface *surface,
                                e3sym_error *error) {
    if (surface->count < FEWEST_POINTS)
        return e3_fail(error, E3SYM_ERROR_SHAPE,
                       "training needs %d points of a surface, but the shape has %d", FEWEST_POINTS,
                       surface->count);
    if (corpus->shapes.count == E3SYM_MAX_TRAINING_SHAPES)
        return e3_fail(error, E3SYM_ERROR_LIMIT, "a corpus holds at most %d shapes",
                       E3SYM_MAX_TRAINING_SHAPES);
    e3_packed_shape packed = {.count = e3_min_int(surface->count, E3_TRAINING_POINTS)};
    packed.points = malloc((size_t)packed.count * sizeof *packed.points);
    if (!packed.points || !E3_PUSH(&corpus->shapes, &corpus->arena, packed)) {
        free(packed.points);
        return e3_out_of_memory(error);
    }
    for (int i = 0; i < packed.count; i++) {
        vec3f point = surface->surfels[i].point;
        const float coordinates[3] = {point.x, point.y, point.z};
        for (int axis = 0; axis < 3; axis++) {
            int16_t steps = (int16_t)(e3_clamp(coordinates[axis], -1, 1) * INT16_MAX);
            packed.points[i][axis] = steps;
            corpus->fingerprint = e3_hash(corpus->fingerprint + (uint16_t)steps + 1);
        }
    }
    return E3SYM_OK;
}

e3sym_status e3sym_corpus_add(e3sym_corpus *corpus, const e3sym_shape *shape, e3sym_error *error) {
    if (!corpus)
        return e3_fail(error, E3SYM_ERROR_ARGUMENT, "the corpus is NULL");
    e3sym_cloud *cloud;
    E3_TRY(e3_surface_cloud(shape, &cloud, error));
    e3sym_status status = add_surface(corpus, cloud->surface, error);
    e3sym_cloud_free(cloud);
    return status;
}

/* ---- The order of a run ---- */

enum {
    MOST_HELD_OUT = 64,
    SHAPES_PER_HELD_OUT = 10
};

static const uint64_t validation_seed = 0x76616c6964617465U;

e3_dataset e3_dataset_of(const e3sym_corpus *corpus, uint64_t seed) {
    if (!corpus)
        return (e3_dataset){NULL, seed, 0, MOST_HELD_OUT};
    int count = (int)corpus->shapes.count,
        spared = e3_min_int(count / SHAPES_PER_HELD_OUT, MOST_HELD_OUT);
    return (e3_dataset){corpus, seed, count - spared, spared ? spared : count};
}

/* A seeded permutation of the numbers below `count`. Each step is one of the numbers below the next
 * power of two, and is repeated until it lands in range. */
static int shuffled(int index, int count, uint64_t seed) {
    int bits = 1;
    while (1 << bits < count)
        bits++;
    uint64_t value = (uint64_t)index, mask = ((uint64_t)1 << bits) - 1;
    do {
        e3_random keys = {seed};
        for (int round = 0; round < 4; round++) {
            value = (value * (e3_random_bits(&keys) | 1) + (keys.state >> 32)) & mask;
            value ^= value >> (bits + 1) / 2;
        }
    } while (value >= (uint64_t)count);
    return (int)value;
}

/* A folder lists its shapes by kind, so those held out are spread through it. */
static void get_from_corpus(const e3sym_corpus *corpus, int index, e3_training_shape *shape) {
    const e3_packed_shape *packed =
        &corpus->shapes.items[shuffled(index, (int)corpus->shapes.count, validation_seed)];
    shape->count = packed->count;
    for (int i = 0; i < packed->count; i++)
        shape->points[i] =
            (vec3f){packed->points[i][0], packed->points[i][1], packed->points[i][2]};
    e3_training_shape_normalize(shape);
}

e3sym_status e3_dataset_training(const e3_dataset *dataset, uint64_t place,
                                 e3_training_shape *shape, e3_random *random, e3sym_error *error) {
    uint64_t seed = e3_hash(dataset->seed + 1), training_count = (uint64_t)dataset->training_count;
    *random = (e3_random){e3_hash(seed + place)};
    if (!dataset->corpus)
        return e3_generate_assembly(e3_random_bits(random), shape, error);
    int index = shuffled((int)(place % training_count), dataset->training_count,
                         e3_hash(seed ^ place / training_count));
    get_from_corpus(dataset->corpus, index, shape);
    return E3SYM_OK;
}

e3sym_status e3_dataset_held_out(const e3_dataset *dataset, uint64_t index,
                                 e3_training_shape *shape, e3_random *random, e3sym_error *error) {
    *random = (e3_random){e3_hash(validation_seed + index)};
    if (!dataset->corpus)
        return e3_generate_assembly(e3_random_bits(random), shape, error);
    get_from_corpus(dataset->corpus, (int)dataset->corpus->shapes.count - 1 - (int)index, shape);
    return E3SYM_OK;
}
