/* Where a moved probe lands. Refinement and verification rest on this alone, so a kind of shape
 * that can say it gets both. */
#pragma once

#include "shape/surface.h"

enum {
    E3_LANDING_BATCH = 64,
    E3_PARALLEL_LANDINGS = 128 /* fewer are done before another core has the data */
};

/* In a picture or a volume, the surface is the level set of the probe's own value. */
typedef struct {
    vec3 from;       /* the probe, before the move */
    vec3 target;     /* the nearest point of the surface */
    vec3 normal;     /* along which the miss is measured; zero where the target is a point */
    vec3 slip;       /* how far, and which way, it lands past the edge of a scan's nearest disc */
    double variance; /* of the data about the probe and the target, along the normal */
    double distance; /* less what the sampling explains; the cap if nothing is that near */
    double tilt;   /* the sine of the angle between the two normals, less what roughness explains */
    double weight; /* how much it tells; 0 where nothing is known of the place that it lands in */
} e3_landing;

/* For up to E3_LANDING_BATCH probes, from the shape's probe number `first` on. */
typedef void e3_land_fn(const void *shape, const e3_isometry *move, int first, int count,
                        double cap, e3_landing *landings);

/* Of an e3_surface. */
e3_land_fn e3_land_on_surface;

/* Of one point, with the normal that it brings, whose foot is known. */
e3_landing e3_land_on_triangle(const e3_mesh *mesh, vec3 moved, vec3 moved_normal, e3_foot foot);
