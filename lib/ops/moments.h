/* Integrals over a body: by area for a mesh, and by weight for points. They follow the body's pose
 * exactly, as no sample of it would. */
#pragma once

#include "shape/body.h"

enum {
    E3_MOST_SUMS = 32
};

/* Adds the integrand's values at a point, times the weight, to `sums`. */
typedef void e3_integrand(const void *context, vec3 point, double weight, double *sums);

/* The means of up to E3_MOST_SUMS values. On a mesh they are exact for cubic polynomials. */
e3sym_status e3_body_means(const e3_body *body, e3_integrand *integrand, const void *context,
                           double means[E3_MOST_SUMS], e3_task *task);

typedef struct {
    vec3 centroid;
    mat3 covariance;
} e3_body_spread;

e3sym_status e3_body_spread_of(const e3_body *body, e3_body_spread *spread, e3_task *task);
