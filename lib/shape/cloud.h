/* A shape prepared for detection.
 *
 * Every stage works in the cloud's frame, where the shape has a diameter of 1 and its centroid at
 * about the origin. Only the result goes back to the input's coordinates. */
#pragma once

#include "shape/frame.h"
#include "shape/point_set.h"
#include "shape/surface.h"

struct e3sym_cloud {
    e3_arena arena;
    e3sym_cloud_info info;
    e3_frame frame;
    double tolerance;    /* the default, measured from the cloud */
    bool cropped;        /* by regions, so a part of it is missing */
    e3_surface *surface; /* exactly one of these three is set */
    e3_point_set *points;
    struct e3_raster *raster;
};
