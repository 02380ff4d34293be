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

static inline vec3 e3_moments_mean(const e3_moments *moments) {
    return vec3_scale(moments->first, 1 / moments->weight);
}

static inline mat3 e3_moments_covariance(const e3_moments *moments) {
    vec3 mean = e3_moments_mean(moments);
    return mat3_add_outer(mat3_scale(moments->second, 1 / moments->weight), vec3_scale(mean, -1),
                          mean);
}
