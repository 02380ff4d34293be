/* Where a moved probe lands on a surface. Refinement and verification both rest on this. */
#pragma once

#include "cloud/surface.h"

enum {
    E3_LANDING_BATCH = 64,
    E3_PARALLEL_LANDINGS = 128 /* fewer are done before another core has the data */
};

typedef struct {
    vec3 target;     /* the nearest point of the surface */
    vec3 normal;     /* along which the miss is measured */
    vec3 slip;       /* how far, and which way, it lands past the edge of a scan's nearest disc */
    double variance; /* of a scan about the two discs, along the normal */
    double distance; /* less what the scan's sampling explains; the cap if nothing is that near */
    double tilt; /* the sine of the angle between the two normals, less what roughness explains */
} e3_landing;

/* For up to E3_LANDING_BATCH probes, from the surface's probe number `first` on. */
void e3_land(const e3_surface *surface, const e3_isometry *move, int first, int count, double cap,
             e3_landing *landings);
