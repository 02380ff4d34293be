/* A coarse grid of distances to a surface, in which a guess at a symmetry costs a few dozen reads.
 */
#pragma once

#include "index/farthest.h"
#include "shape/surface.h"

enum {
    E3_FIELD_REACH = 4, /* in cells; what lies farther counts as E3_FIELD_FAR */
    E3_FIELD_FAR = 25,
    E3_FIELD_PROBES = 256
};

typedef struct {
    uint8_t *cells; /* squared distances in cells, x fastest; the outermost cells are all far */
    int size[3];
    vec3 origin;
    double cell;
    e3_columns probes; /* E3_FIELD_PROBES of them, in the cloud's frame */
    double floor;      /* the mean square that the grid and the sampling alone cause */
    e3_simd simd;
} e3_field;

/* The field lives in the task's scratch. */
e3sym_status e3_field_build(e3_field *field, const e3_surface *surface, e3_task *task);

/* About the RMS distance by which `move` misses, from the first `probes`, a multiple of 16. */
double e3_field_miss(const e3_field *field, const e3_isometry *move, int probes);

/* to[i] = min over |k| <= E3_FIELD_REACH of from[i + k stride] + k^2. Both arrays have margins. */
typedef void e3_field_sweep_fn(const uint8_t *from, uint8_t *to, int count, int stride);
E3_DECLARE_KERNEL(e3_field_sweep_fn, e3_field_sweep);

/* The sum of the cells that the probes land in, under three rows of an affine map to cells. */
typedef int e3_field_sum_fn(const e3_field *field, const float map[3][4], int probes);
E3_DECLARE_KERNEL(e3_field_sum_fn, e3_field_sum);
