/* The Jacobi rotations of eigen3.c, on one symmetric 3x3 matrix a lane, for *_simd.c files. */
#pragma once

#include "base/simd.h"

typedef struct {
    vfloat values[3];     /* largest first */
    vfloat vectors[3][3]; /* one a row, in the same order, of either sign */
} e3_eigen3_lanes;

static inline void rotate_lanes(e3_eigen3_lanes *eigen, vfloat off[3], int p, int q) {
    int r = 3 - p - q;
    vfloat gap = eigen->values[q] - eigen->values[p], twice = 2 * off[r];
    vfloat root = vabs(gap) + vsqrt(gap * gap + twice * twice) + 1e-15F;
    vfloat t = vselect(gap < 0, -twice, twice) / root;
    /* A turn too small to matter would go on shrinking into slow denormal numbers. */
    t = vselect(vabs(t) < 1e-7F, vsplat(0), t);
    vfloat c = 1 / vsqrt(t * t + 1), s = t * c;
    eigen->values[p] -= t * off[r];
    eigen->values[q] += t * off[r];
    vfloat rp = off[q], rq = off[p];
    off[r] = vsplat(0);
    off[q] = c * rp - s * rq;
    off[p] = s * rp + c * rq;
    for (int i = 0; i < 3; i++) {
        vfloat vp = eigen->vectors[p][i], vq = eigen->vectors[q][i];
        eigen->vectors[p][i] = c * vp - s * vq;
        eigen->vectors[q][i] = s * vp + c * vq;
    }
}

static inline void swap_lanes(vint mask, vfloat *a, vfloat *b) {
    vfloat first = vselect(mask, *b, *a);
    *b = vselect(mask, *a, *b);
    *a = first;
}

static inline void order_lanes(e3_eigen3_lanes *eigen, int p, int q) {
    vint wrong = eigen->values[p] < eigen->values[q];
    swap_lanes(wrong, &eigen->values[p], &eigen->values[q]);
    for (int i = 0; i < 3; i++)
        swap_lanes(wrong, &eigen->vectors[p][i], &eigen->vectors[q][i]);
}

/* `diagonal` is xx, yy, zz and `off_diagonal` is yz, xz, xy, all within about 1e-8 to 1e8. */
static inline e3_eigen3_lanes e3_eigen3_of_lanes(const vfloat diagonal[3],
                                                 const vfloat off_diagonal[3]) {
    const vfloat zero = vsplat(0), one = vsplat(1);
    e3_eigen3_lanes eigen = {{diagonal[0], diagonal[1], diagonal[2]},
                             {{one, zero, zero}, {zero, one, zero}, {zero, zero, one}}};
    vfloat off[3] = {off_diagonal[0], off_diagonal[1], off_diagonal[2]};
    for (int sweep = 0; sweep < 4; sweep++) {
        rotate_lanes(&eigen, off, 0, 1);
        rotate_lanes(&eigen, off, 0, 2);
        rotate_lanes(&eigen, off, 1, 2);
    }
    order_lanes(&eigen, 0, 1);
    order_lanes(&eigen, 1, 2);
    order_lanes(&eigen, 0, 1);
    return eigen;
}
