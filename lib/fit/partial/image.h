/* Where one moved sample lands. */
#pragma once

#include "fit/partial/scene.h"

/* No search looks farther, and an image that finds nothing counts as this far. */
#define E3_FARTHEST_IMAGE 0.06F

typedef struct {
    vec3f at;
    float nearest; /* the distance to a sample */
    float gap;     /* the distance to the surface, less what the sampling explains */
    /* The rest are from 0 to 1. */
    float turn;  /* the squared sine of half the angle by which its normal turned */
    float match; /* on the surface, with its normal */
    float edge;  /* it matches, and takes an edge to an edge that faces the same way */
    float stray; /* plainly off the surface */
    float seam;  /* it strays just past a place where the surface ends */
    /* How far the surface's own normal turns along with it: about 1 on a true turn, and about 0
     * where only noise tilts the normals. */
    float following;
} e3_image;

e3_image e3_image_of(const e3_scene *scene, const e3_isometry *move, int sample);
