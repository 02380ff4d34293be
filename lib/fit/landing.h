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

/* The distances and tilts of those landings alone. Both arrays have room for a whole batch. */
typedef void e3_surface_misses_fn(const e3_surface *surface, const e3_isometry *move, int first,
                                  int count, double cap, float *distances, float *tilts);
E3_DECLARE_KERNEL(e3_surface_misses_fn, e3_surface_misses);

/* Only the plain kernels see labels and colours. */
static inline e3_simd e3_landing_level(const e3_surface *surface, const e3_task *task) {
    return surface->marks ? E3_SIMD_REFERENCE : task->simd;
}

/* ---- For both versions of the kernels ---- */

/* Sets the feet on a mesh, or the nearest samples of a scan. */
void e3_find_under(const e3_surface *surface, const vec3f *places, int count, double cap,
                   e3_foot *feet, e3_neighbour *nearest);

/* Nearer than this, rounding decides the direction to a triangle. */
#define E3_TOUCHING 2e-6F
/* A close hit may be on any of the triangles that cross there, or on the far side of a wire. So its
 * tilt counts in full only from a distance of about 0.8%. */
#define E3_TILT_PER_DISTANCE 125.0F
/* A scan explains a miss of this many deviations across its surface. */
#define E3_EXPLAINED_DEVIATIONS 1.6F
/* Between two points of a curved surface, the chord is square to the mean of their normals. */
#define E3_ALIKE_COSINE 0.7F

/* A probe in the widest hole of an even scan then stays just within the least tolerance. */
static inline double e3_explained_by_hole(double hole) {
    return e3_max(hole - 0.0078, 0.7 * hole);
}
