/* The centroid and covariance of weighted points. */
#pragma once

#include "base/vec3.h"

/* Sums from which a centroid and a covariance follow. Zero is an empty one. */
typedef struct {
    double weight;
    vec3 first;
    mat3 second;
} e3_moments;

static inline void e3_moments_add(e3_moments *moments, vec3 point, double weight) {
    vec3 weighted = vec3_scale(point, weight);
    moments->weight += weight;
    moments->first = vec3_add(moments->first, weighted);
    moments->second = mat3_add_outer(moments->second, weighted, point);
}

static inline void e3_moments_merge(e3_moments *moments, const e3_moments *other) {
    moments->weight += other->weight;
    moments->first = vec3_add(moments->first, other->first);
    for (int row = 0; row < 3; row++)
        moments->second.row[row] = vec3_add(moments->second.row[row], other->second.row[row]);
}

enum {
    E3_MOMENT_RUN = 256
};

/* Points in columns, whose sums run a vector at a time. */
typedef struct {
    double x[E3_MOMENT_RUN], y[E3_MOMENT_RUN], z[E3_MOMENT_RUN], weight[E3_MOMENT_RUN];
} e3_point_run;

static inline void e3_moments_add_run(e3_moments *moments, const e3_point_run *run, int count) {
    double w = 0, x = 0, y = 0, z = 0, xx = 0, yy = 0, zz = 0, yz = 0, xz = 0, xy = 0;
#pragma omp simd reduction(+ : w, x, y, z, xx, yy, zz, yz, xz, xy)
    for (int i = 0; i < count; i++) {
        double wx = run->weight[i] * run->x[i], wy = run->weight[i] * run->y[i],
               wz = run->weight[i] * run->z[i];
        w += run->weight[i], x += wx, y += wy, z += wz;
        xx += wx * run->x[i], yy += wy * run->y[i], zz += wz * run->z[i];
        yz += wy * run->z[i], xz += wx * run->z[i], xy += wx * run->y[i];
    }
    e3_moments_merge(moments,
                     &(e3_moments){w, {x, y, z}, {{{xx, xy, xz}, {xy, yy, yz}, {xz, yz, zz}}}});
}

static inline vec3 e3_moments_mean(const e3_moments *moments) {
    return vec3_scale(moments->first, 1 / moments->weight);
}

static inline mat3 e3_moments_covariance(const e3_moments *moments) {
    vec3 mean = e3_moments_mean(moments);
    return mat3_add_outer(mat3_scale(moments->second, 1 / moments->weight), vec3_scale(mean, -1),
                          mean);
}
