/* What a picture looks like about each place, in a form that turns with it. */
#pragma once

#include "shape/raster.h"

enum {
    E3_CELL = 16,        /* floats */
    E3_LONGEST_ROW = 768 /* of cells: the diagonal of the finest grid */
};

/* Eight complex numbers, the real parts first. A turn by t multiplies each by exp(i order t). The
 * first two have order 0, and are four plain numbers: the density of edges, two hues and lightness.
 * Then come orders 1 to 4 of the histogram of gradients, and the gradient of each hue. */
typedef struct {
    float of[E3_CELL];
} e3_hog;

typedef struct {
    e3_grid grid; /* of cells, each of a length of at most 1 */
    double step;
} e3_cells;

/* One for each of the picture's levels, in the task's scratch memory. */
e3sym_status e3_cells_create(const e3_raster *picture, e3_cells *levels, e3_task *task);

/* A change of frame: each number becomes `same` times itself plus `other` times the other part of
 * its complex number. */
typedef struct {
    e3_hog same, other;
} e3_steering;

/* Into the frame whose x axis is the unit vector `x`. With `flipped`, its y axis is reversed. */
e3_steering e3_steer(vec3 x, bool flipped);

static inline vec3 e3_steered_axis(const e3_steering *steering) {
    return (vec3){steering->same.of[2], steering->other.of[2], 0};
}

/* Evenly spaced places, as indices of a grid. */
typedef struct {
    float x, y, step_x, step_y;
    int count;
} e3_cell_row;

e3_cell_row e3_row_from(const e3_cells *cells, vec3 start, vec3 step, int count);

static inline e3_cell_row e3_row_part(e3_cell_row row, int first, int count) {
    return (e3_cell_row){row.x + (float)first * row.step_x, row.y + (float)first * row.step_y,
                         row.step_x, row.step_y, count};
}

/* The part of a row that lies in the picture, and how many places come before it. */
e3_cell_row e3_row_inside(const e3_grid *grid, e3_cell_row row, int *skipped);

/* Interpolates and steers. A cell outside the picture is 0. */
typedef void e3_cells_along_fn(const e3_grid *grid, e3_cell_row row, const e3_steering *steering,
                               e3_hog *out);
E3_DECLARE_KERNEL(e3_cells_along_fn, e3_cells_along);

/* The dot product of a run of `length` cells with each of `count` others, `stride` cells apart. */
typedef void e3_cell_dots_fn(const e3_hog *one, const e3_hog *others, int length, int stride,
                             int count, float *dots);
E3_DECLARE_KERNEL(e3_cell_dots_fn, e3_cell_dots);

/* The four cells about a place, and their weights. False outside the picture. */
static inline bool e3_cell_corners(const e3_grid *grid, float x, float y, const float *corners[4],
                                   float weights[4]) {
    if (!(x >= 0 && y >= 0 && x < (float)(grid->extent[0] - 1) && y < (float)(grid->extent[1] - 1)))
        return false;
    int column = (int)x, row = (int)y;
    float right = x - (float)column, down = y - (float)row;
    corners[0] = grid->values + (row * grid->extent[0] + column) * E3_CELL;
    corners[1] = corners[0] + E3_CELL;
    corners[2] = corners[0] + grid->extent[0] * E3_CELL;
    corners[3] = corners[2] + E3_CELL;
    weights[0] = (1 - right) * (1 - down);
    weights[1] = right * (1 - down);
    weights[2] = (1 - right) * down;
    weights[3] = right * down;
    return true;
}

static inline float e3_cell_dot(const e3_hog *a, const e3_hog *b) {
    e3_float4 sum = {0};
    for (int k = 0; k < E3_CELL; k += 4)
        sum += e3_float4_at(a->of + k) * e3_float4_at(b->of + k);
    return e3_float4_sum(sum);
}
