/* The angular spectrum of a surface about an axis.
 *
 * The half-plane through the axis is cut into cells, each of which sweeps a ring. A ring's samples
 * give three signals of the angle: their density, and how far each lies from the ring's middle
 * outward and along the axis. A piece of a wheel has the same harmonics, each as wide as its arc is
 * short. */
#pragma once

#include "shape/surface.h"

enum {
    E3_HARMONICS = E3SYM_MAX_ORDER,
    E3_RING_COLUMNS = 24, /* outward */
    E3_RING_ROWS = 48,    /* along the axis, half on each side of the centre */
    E3_RING_CELLS = E3_RING_COLUMNS * E3_RING_ROWS
};

enum {
    E3_OUTWARD,
    E3_ALONG,
    E3_DENSITY,
    E3_SIGNALS
};

#define E3_RING_WIDTH 0.028F

/* A point about the axis. `ring` is -1 outside the cells. */
typedef struct {
    int ring;
    float radius, height, cosine, sine;
} e3_polar;

/* The axis is the frame's z, through `center`. The rings start `inner` cells from it. */
typedef struct {
    mat3 frame;
    vec3 center;
    float inner;
} e3_ring_grid;

e3_polar e3_polar_of(const e3_ring_grid *grid, vec3 point);

typedef struct {
    float cosine, sine;
    float signals[E3_SIGNALS];
} e3_ring_sample;

/* Element k - 1 is the sum of signal * e^(i k angle). */
typedef struct {
    float real[E3_SIGNALS][E3_HARMONICS], imaginary[E3_SIGNALS][E3_HARMONICS];
} e3_ring_sums;

/* Fills the first `harmonics` of each signal, a multiple of 16. */
typedef void e3_ring_transform_fn(const e3_ring_sample *samples, int count, int harmonics,
                                  e3_ring_sums *sums);
E3_DECLARE_KERNEL(e3_ring_transform_fn, e3_ring_transform);

typedef struct {
    int first, count;     /* in e3_spectrum.samples */
    float radius, height; /* of its middle */
    float variance[E3_SIGNALS];
} e3_ring;

typedef struct {
    e3_ring_grid grid;
    e3_ring rings[E3_RING_CELLS];
    e3_ring_sample *samples; /* ring by ring */
    int32_t *sources;        /* their indices among the surface's samples */
    int count;
    int peak_width; /* in orders: 1 where the samples go all round */
    double middle;  /* the angle of the middle of their arc */
    /* The harmonic that stands out most, in the two offsets and in the density, or 0 for none. */
    int strongest_offset, strongest_density;
    int fundamental; /* the lowest that stands out and divides strongest_offset */
} e3_spectrum;

/* The spectrum lives in the task's scratch. */
e3sym_status e3_spectrum_of(const e3_surface *surface, const e3_ring_grid *grid,
                            e3_spectrum **spectrum, e3_task *task);
