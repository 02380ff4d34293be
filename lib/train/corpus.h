/* The shapes that training sees, and the order in which it sees them. */
#pragma once

#include "base/array.h"
#include "base/random.h"
#include "base/task.h"
#include "e3sym.h"
#include "shape/cloud.h"

enum {
    E3_TRAINING_POINTS = 4096
};

static inline bool e3_happens(double probability, e3_random *random) {
    return e3_random_uniform(random) < probability;
}

static inline double e3_between(double low, double high, e3_random *random) {
    return low + (high - low) * e3_random_uniform(random);
}

/* In random order, centred in a bounding box whose diagonal is 1. */
typedef struct {
    int count;
    vec3f points[E3_TRAINING_POINTS];
} e3_training_shape;

/* Moves and scales the points into that box. */
void e3_training_shape_normalize(e3_training_shape *shape);

/* A member of an endless family of furniture-, vehicle- and vessel-like assemblies. */
e3sym_status e3_generate_assembly(uint64_t seed, e3_training_shape *shape, e3sym_error *error);

/* The cloud of a 3D shape whose points, however few, are samples of a surface. */
e3sym_status e3_surface_cloud(const e3sym_shape *shape, e3sym_cloud **cloud, e3sym_error *error);

/* ---- The caller's shapes, in 16-bit numbers ---- */

typedef struct {
    int count;
    int16_t (*points)[3]; /* from malloc */
} e3_packed_shape;

struct e3sym_corpus {
    E3_ARRAY(e3_packed_shape) shapes;
    e3_arena arena;
    uint64_t fingerprint; /* of the shapes, in order */
};

/* ---- Which shape comes when: it depends on the seed and its place in the run alone ---- */

typedef struct {
    const e3sym_corpus *corpus; /* NULL for generated shapes */
    uint64_t seed;
    int training_count; /* how many of the corpus's shapes are trained on; 0 without a corpus */
    int held_out;       /* how many shapes validation may use */
} e3_dataset;

e3_dataset e3_dataset_of(const e3sym_corpus *corpus, uint64_t seed);

/* The shape at a place in the run, and the random numbers that go with it. Each pass over a corpus
 * takes every shape once, in another order. */
e3sym_status e3_dataset_training(const e3_dataset *dataset, uint64_t place,
                                 e3_training_shape *shape, e3_random *random, e3sym_error *error);

/* A validation shape, the same for every seed. It is not trained on, unless the corpus is too small
 * to spare any. */
e3sym_status e3_dataset_held_out(const e3_dataset *dataset, uint64_t index,
                                 e3_training_shape *shape, e3_random *random, e3sym_error *error);
