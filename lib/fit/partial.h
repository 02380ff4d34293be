/* An index of a surface that may lack parts, or have too many: where it is, and where it ends.
 *
 * A thousand rough symmetries are tried on it, so a probe finds its nearest sample in a grid. */
#pragma once

#include "fit/search.h"
#include "shape/ground.h"

/* Unlike fminf and fmaxf these compile to one instruction. */
static inline float e3_minf(float a, float b) {
    return a < b ? a : b;
}
static inline float e3_maxf(float a, float b) {
    return a > b ? a : b;
}

/* On its bits, which sort as it does: gcc makes branches of a float's comparisons with constants.
 */
static inline float e3_unit_clamp(float x) {
    union {
        float number;
        int32_t bits;
    } value = {x}, one = {1};
    value.bits = e3_min_int(e3_max_int(value.bits, 0), one.bits);
    return value.number;
}

/* 0 up to `from`, 1 from `to` on, and straight between. `to` may be the lower. */
static inline float e3_ramp(float x, float from, float to) {
    return e3_unit_clamp((x - from) * (1 / (to - from)));
}

enum {
    E3_PARTIAL_BITS = 14, /* of a sample's number */
    E3_PARTIAL_PROBES = 2048,
    E3_PACKED_BITS = 10,
    E3_MAX_DIRECTIONS = 10
};

/* Samples to move, in columns. `plain` is 1 in the middle of a large wall, and 0 on an edge, a
 * curve or a small face. */
typedef struct {
    int count; /* a multiple of 16 */
    float point[3][E3_PARTIAL_PROBES], normal[3][E3_PARTIAL_PROBES];
    float rough[E3_PARTIAL_PROBES], plain[E3_PARTIAL_PROBES];
    int32_t sample[E3_PARTIAL_PROBES];
} e3_probes;

/* Each cell names the sample nearest its middle in its low bits, or is E3_NO_SAMPLE. A sample's
 * point and normal are packed into one number each, so that a probe costs three reads. */
typedef struct {
    int size[3];
    float low[3];
    int32_t *cells; /* NULL until they are filled */
    int32_t *points, *normals;
    float step[3]; /* a packed point is low + step * its three fields */
} e3_nearest_grid;

#define E3_GRID_CELLS_PER_UNIT 64.0F
#define E3_NO_SAMPLE 0x7f000000
#define E3_PACKED_NORMAL_SCALE 511.0F

enum {
    E3_GRID_REACH = 3 /* in cells */
};

/* Offers a sample to the cells about its place, which is in cells. */
typedef void e3_grid_splat_fn(const e3_nearest_grid *grid, const float place[3], int32_t sample);
E3_DECLARE_KERNEL(e3_grid_splat_fn, e3_grid_splat);

/* The body of both versions, inline so that it takes each one's instructions. Positive floats sort
 * as their bits do, so the least number is that of the nearest sample. */
static inline void e3_splat_rows(const e3_nearest_grid *grid, const float place[3],
                                 int32_t sample) {
    enum {
        ROW = 2 * E3_GRID_REACH + 2
    };
    const e3_nearest_grid own = *grid;
    int x = (int)place[0] - E3_GRID_REACH, y = (int)place[1], z = (int)place[2];
    float along[ROW], middle_y = place[1] - 0.5F, middle_z = place[2] - 0.5F;
    for (int i = 0; i < ROW; i++)
        along[i] = ((float)(x + i) + 0.5F - place[0]) * ((float)(x + i) + 0.5F - place[0]) + 1;
    for (int k = z - E3_GRID_REACH; k <= z + E3_GRID_REACH; k++)
        for (int step = -E3_GRID_REACH; step <= E3_GRID_REACH; step++) {
            float dy = (float)(y + step) - middle_y, dz = (float)k - middle_z;
            float across = dy * dy + dz * dz;
            int32_t *row = own.cells + ((k * own.size[1] + y + step) * own.size[0] + x);
#pragma omp simd
            for (int i = 0; i < ROW; i++) {
                union {
                    float distance;
                    int32_t bits;
                } key = {along[i] + across};
                row[i] = e3_min_int(row[i], (key.bits & -(1 << E3_PARTIAL_BITS)) | sample);
            }
        }
}

typedef struct e3_camera e3_camera;

typedef struct {
    int dimensions;
    e3_simd simd;
    /* Lengths here are in the object's own frame. That is the cloud's, unless a ground was set
     * aside; `frame` leads from the one to the other, and does not turn. */
    e3_frame frame;
    const e3_surface *whole;   /* the cloud's, or what stands on its ground */
    const e3_surface *surface; /* that one, thinned */
    vec3 up;                   /* of unit length, or zero where it is not known */

    /* Of the first E3_PARTIAL_PROBES samples: as in e3_probes, and how much of the shape each
     * counts for. */
    float *plain, *worth;
    e3_probes *probes; /* the more a sample tells, the sooner it tends to come */
    e3_nearest_grid grid;
    /* Where made things tend to have their mirrors and axes: the commonest normals, the edges
     * between them, and the principal axes. */
    int direction_count;
    vec3 directions[E3_MAX_DIRECTIONS];
    const e3_camera *camera; /* NULL where no space is known to be empty */
} e3_partial;

/* Fills the grid's cells, which only looks that are not exact need. It may be called again. */
e3sym_status e3_partial_fill_grid(e3_partial *partial, e3_task *task);

/* Leaves out the ground, unless that is NULL, and sets all but the camera and those cells. `up` is
 * as in the struct. It lives in the task's scratch. */
e3sym_status e3_partial_prepare(e3_partial *partial, const e3sym_cloud *cloud,
                                const e3_ground *ground, vec3 up, e3_task *task);

/* A flat sheet looks the same whether one side of it was scanned or both. */
static inline bool e3_is_flat(const e3_surface *surface) {
    const double least_depth = 0.015;
    return surface->moments.values[2] < least_depth * least_depth;
}

static inline e3_partial e3_without_camera(const e3_partial *partial) {
    e3_partial blind = *partial;
    blind.camera = NULL;
    return blind;
}

/* 0 where a patch is flat, and up to 1 where its normal means nothing. */
static inline float e3_patch_roughness(const e3_patch *patch) {
    return patch->width > 0 ? patch->thickness / patch->width : 1;
}

/* Along the surface toward the patch's mean, in reaches: about 0.1 inside, and 0.3 at an edge. */
static inline vec3 e3_patch_inward(const e3_patch *patch) {
    return vec3_scale(vec3_across(vec3_widen(patch->shift), vec3_widen(patch->normal)),
                      1 / patch->reach);
}
