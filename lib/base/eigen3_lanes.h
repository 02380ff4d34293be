/* The eigenvectors of one symmetric 3x3 matrix a lane, for *_simd.c files.
 *
 * The eigenvalue that lies apart from the other two is a well-conditioned root of the
 * characteristic cubic. One Jacobi rotation in the plane across its vector then gives the rest
 * (Scherzinger and Dohrmann, 2008). */
#pragma once

#include "base/lanes.h"

typedef struct {
    vfloat values[3];  /* largest first */
    vpoint vectors[3]; /* in the same order, of either sign */
} e3_eigen3_lanes;

typedef struct {
    vfloat xx, yy, zz, yz, xz, xy;
} e3_symmetric_lanes;

static inline vpoint symmetric_times(const e3_symmetric_lanes *m, vpoint v) {
    return (vpoint){m->xx * v.x + m->xy * v.y + m->xz * v.z,
                    m->xy * v.x + m->yy * v.y + m->yz * v.z,
                    m->xz * v.x + m->yz * v.y + m->zz * v.z};
}

/* Of unit length. `largest` says whether its eigenvalue is the largest or the least. */
static inline vpoint isolated_vector(e3_symmetric_lanes m, vint *largest) {
    /* Without its trace and at this scale, the eigenvalues are the roots of t^3 - 3 t - det. */
    vfloat mean = (m.xx + m.yy + m.zz) * (1.0F / 3);
    m.xx -= mean, m.yy -= mean, m.zz = -m.xx - m.yy;
    vfloat squares =
        m.xx * m.xx + m.yy * m.yy + m.zz * m.zz + 2 * (m.yz * m.yz + m.xz * m.xz + m.xy * m.xy);
    vfloat scale = vsqrt(6 / (squares + 1e-32F));
    m = (e3_symmetric_lanes){m.xx * scale, m.yy * scale, m.zz * scale,
                             m.yz * scale, m.xz * scale, m.xy * scale};
    vfloat det = m.xx * (m.yy * m.zz - m.yz * m.yz) + m.xy * (m.yz * m.xz - m.xy * m.zz) +
                 m.xz * (m.xy * m.yz - m.yy * m.xz);
    /* A parabola through the root at 0, 1 and 2 is within 1e-3, and Newton's step squares that. */
    vfloat size = vabs(det), root = 1.7320508F + size * (0.1606943F - 0.0133599F * size);
    root -= (root * (root * root - 3) - size) / (3 * (root * root - 1));
    *largest = det > 0;
    root = vselect(*largest, root, -root);
    /* Each column of the adjugate of m - root I lies along the vector. */
    m.xx -= root, m.yy -= root, m.zz -= root;
    vfloat yz = m.xy * m.xz - m.xx * m.yz, xz = m.xy * m.yz - m.yy * m.xz,
           xy = m.xz * m.yz - m.zz * m.xy;
    vpoint x = {m.yy * m.zz - m.yz * m.yz, xy, xz}, y = {xy, m.xx * m.zz - m.xz * m.xz, yz},
           z = {xz, yz, m.xx * m.yy - m.xy * m.xy};
    vpoint longest = vselect_point(z.z >= vmax(x.x, y.y), z, vselect_point(x.x > y.y, x, y));
    return vscaled(longest, 1 / vsqrt(vdot(longest, longest)));
}

/* The entries are within about 1e-8 to 1e8. */
static inline e3_eigen3_lanes e3_eigen3_of_lanes(const e3_symmetric_lanes *m) {
    vint largest;
    vpoint w = isolated_vector(*m, &largest);
    /* Two more axes, by the reflection that takes z to it (Duff et al., 2017). */
    vfloat sign = vselect(w.z < 0, vsplat(-1), vsplat(1)), a = -1 / (sign + w.z), b = w.x * w.y * a;
    vpoint u = {1 + sign * w.x * w.x * a, sign * b, -sign * w.x},
           v = {b, sign + w.y * w.y * a, -w.y};
    vpoint image = symmetric_times(m, u);
    vfloat uu = vdot(u, image), uv = vdot(v, image), vv = vdot(v, symmetric_times(m, v));
    vfloat ww = vdot(w, symmetric_times(m, w));
    vfloat half = (uu - vv) * 0.5F, radius = vsqrt(half * half + uv * uv);
    vfloat side = vabs(half) + radius + 1e-15F, unit = 1 / vsqrt(side * side + uv * uv);
    vfloat c = vselect(half < 0, uv, side) * unit, s = vselect(half < 0, side, uv) * unit;
    vpoint high = {c * u.x + s * v.x, c * u.y + s * v.y, c * u.z + s * v.z}, low = vcross(w, high);
    vfloat more = (uu + vv) * 0.5F + radius, less = (uu + vv) * 0.5F - radius;
    return (e3_eigen3_lanes){{vmax(ww, more), vmax(vmin(ww, more), less), vmin(ww, less)},
                             {vselect_point(largest, w, high), vselect_point(largest, high, low),
                              vselect_point(largest, low, w)}};
}
