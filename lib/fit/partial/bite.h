/* The part that is missing from a broken shape, as balls or a half-space that hold no sample. */
#pragma once

#include "fit/partial/image.h"

/* Inside where weights . (1, x, y, z, |x|^2) > 0. */
typedef struct {
    float weights[5];
} e3_bite;

/* The bite that best parts the stray images of the scene's first samples from those samples. Only
 * the `chosen` images count, unless that is NULL. */
e3_bite e3_fit_bite(const e3_scene *scene, const e3_image *images, int count, const bool *chosen);

/* Marks the stray images that lie in holes: empty balls where the surface ends in a seam. Those
 * that are marked already are left out. */
void e3_find_holes(const e3_scene *scene, const e3_image *images, int count, bool *marked);

static inline float e3_bite_depth(const e3_bite *bite, vec3f p) {
    const float *w = bite->weights;
    return w[0] + w[1] * p.x + w[2] * p.y + w[3] * p.z + w[4] * (p.x * p.x + p.y * p.y + p.z * p.z);
}
