/* Values on a lattice: the caller's picture or volume, and the grids of floats made from it. */
#pragma once

#include "base/affine.h"
#include "base/task.h"
#include "base/vec3.h"
#include "e3sym.h"

#include <string.h>

/* Every target has vectors of four floats. */
typedef float e3_float4 __attribute__((vector_size(16)));

static inline e3_float4 e3_float4_at(const float *from) {
    e3_float4 v;
    memcpy(&v, from, sizeof v);
    return v;
}

static inline float e3_float4_sum(e3_float4 v) {
    return (v[0] + v[2]) + (v[1] + v[3]);
}

/* How far a step along one axis of the lattice goes. */
static inline double e3_affine_step(const e3_affine *map, int axis) {
    return vec3_length(mat3_transposed(map->linear).row[axis]);
}

/* ---- The caller's raster ---- */

enum {
    E3_MAX_CHANNELS = 4
};

/* Checks it. In `ours` a picture has a depth of 1 and the identity as its `to_world`. */
e3sym_status e3_raster_read(const e3sym_raster *theirs, e3sym_raster *ours, e3sym_error *error);

e3_affine e3_raster_to_world(const e3sym_raster *raster);
void e3_raster_set_to_world(e3sym_raster *raster, const e3_affine *map);
size_t e3_value_size(e3sym_value_type type);

static inline size_t e3_raster_count(const e3sym_raster *raster) {
    return (size_t)raster->extent[0] * (size_t)raster->extent[1] * (size_t)raster->extent[2];
}

/* The value of white, and of opaque. */
double e3_raster_white(const e3sym_raster *raster);

#define E3_LARGEST_VALUE 1e30F /* sums of such values still fit a float */

/* Each type's name, C type and range. */
#define E3_WHOLE_TYPES(X)                                                                          \
    X(E3SYM_VALUE_UINT8, uint8_t, 0, UINT8_MAX)                                                    \
    X(E3SYM_VALUE_INT8, int8_t, INT8_MIN, INT8_MAX)                                                \
    X(E3SYM_VALUE_UINT16, uint16_t, 0, UINT16_MAX)                                                 \
    X(E3SYM_VALUE_INT16, int16_t, INT16_MIN, INT16_MAX)                                            \
    X(E3SYM_VALUE_UINT32, uint32_t, 0, UINT32_MAX)                                                 \
    X(E3SYM_VALUE_INT32, int32_t, INT32_MIN, INT32_MAX)

/* Value number `index`; 0 if it is not finite. */
static inline double e3_raster_value(const e3sym_raster *raster, size_t index) {
    double value;
    switch (raster->type) {
#define X(name, type, least, most)                                                                 \
    case name:                                                                                     \
        return ((const type *)raster->values)[index];
        E3_WHOLE_TYPES(X)
#undef X
    case E3SYM_VALUE_FLOAT32:
        value = ((const float *)raster->values)[index];
        break;
    default:
        value = ((const double *)raster->values)[index];
    }
    return fabs(value) < E3_LARGEST_VALUE ? value : 0;
}

/* Rounds and clamps to the type. */
void e3_raster_store(e3sym_raster *made, size_t index, double value);

/* What its content says, or for E3SYM_CONTENT_AUTO what its values show. */
bool e3_raster_has_labels(const e3sym_raster *raster);

/* Interpolates each channel at an index, weighting colours by their alpha; or with `nearest` takes
 * one voxel's. False outside the raster. */
bool e3_raster_sample(const e3sym_raster *raster, vec3 index, bool nearest, double *values);

/* The median of the values on its rim, channel by channel. */
void e3_raster_background(const e3sym_raster *raster, double *values);

/* One like `model` with room for its values, for e3sym_raster_free. */
e3sym_status e3_raster_create(const e3sym_raster *model, e3sym_raster **made, e3sym_error *error);

/* ---- Grids ---- */

typedef struct {
    int extent[3], channels;
    float *values;
    e3_affine to_space, to_index;
    bool zero_outside; /* otherwise nothing is known there */
} e3_grid;

/* The indices from `low` up to, but not including, `high`. */
typedef struct {
    int low[3], high[3];
} e3_index_box;

static inline int e3_grid_count(const e3_grid *grid) {
    return grid->extent[0] * grid->extent[1] * grid->extent[2];
}

static inline vec3 e3_grid_index(const e3_grid *grid, int node) {
    int row = node / grid->extent[0], slice = row / grid->extent[1];
    return (vec3){node % grid->extent[0], row % grid->extent[1], slice};
}

static inline vec3 e3_grid_place(const e3_grid *grid, int node) {
    return e3_move(&grid->to_space, e3_grid_index(grid, node));
}

/* A grid with no values yet that covers the same space with steps of about `step`, or with the
 * grid's own where those are longer. */
e3_grid e3_grid_coarser(const e3_grid *grid, double step);

/* The means of the raster over about `most` equal cells of a box, in world coordinates. Colours are
 * multiplied by their alpha, and labels count as 1. */
e3sym_status e3_grid_reduce(const e3sym_raster *raster, e3_index_box box, double most,
                            e3_grid *grid, e3_arena *arena, e3_task *task);

/* Fills `to`, which covers the same space, with `from` under a Gaussian of deviation `sigma`. Its
 * values go in `arena`, unless it has room for them already. */
e3sym_status e3_grid_blur(const e3_grid *from, double sigma, e3_grid *to, e3_arena *arena,
                          e3_task *task);

/* Takes from each value the mean about it, under a Gaussian of deviation `sigma`. */
e3sym_status e3_grid_remove_mean(e3_grid *grid, double sigma, e3_task *task);
