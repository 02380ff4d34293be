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

/* ---- On a mesh or a scan ---- */

/* Moves up to E3_LANDING_BATCH places, which lie `stride` bytes apart, and finds what each comes
 * down on within `cap`: a triangle, or a scan's sample. A search on a mesh stops at the first point
 * within `enough`. Every rule for a surface starts from these feet. */
void e3_find_feet(const e3_surface *onto, const e3_isometry *move, const vec3f *places,
                  size_t stride, int count, double cap, double enough, vec3f *moved, e3_foot *feet);

/* Probes, and the surface that they land on: their own, or another. */
typedef struct {
    const e3_surface *onto;
    e3_surfel *from;
    int count;
    const int32_t *numbers; /* of the probes in `from`, or NULL for each in turn */
    const e3_mark *marks;   /* beside `from`, or NULL where marks need not match */
} e3_surface_pair;

static inline e3_surface_pair e3_surface_on_itself(const e3_surface *surface) {
    return (e3_surface_pair){surface, surface->surfels, surface->probe_count, surface->probes,
                             surface->marks};
}

/* With room for E3_MAX_PROBES probes, and none yet. It lives in `arena`. */
static inline bool e3_pair_new(e3_surface_pair *pair, const e3_surface *onto, e3_arena *arena) {
    *pair = (e3_surface_pair){.onto = onto, .from = E3_NEW(arena, e3_surfel, E3_MAX_PROBES)};
    return pair->from != NULL;
}

/* A full pair takes no more. */
static inline void e3_pair_add(e3_surface_pair *pair, e3_surfel probe) {
    if (pair->count < E3_MAX_PROBES)
        pair->from[pair->count++] = probe;
}

/* Of the first `most` probes, or all if they are fewer. Returns how many. */
int e3_land(const e3_surface_pair *pair, const e3_isometry *move, int most, double cap,
            e3_landing *landings);

/* Their distances alone, up to `cap`, which is several times as fast. `distances` has room for a
 * whole number of batches. */
int e3_land_distances(const e3_surface_pair *pair, const e3_isometry *move, int most, double cap,
                      float *distances, const e3_task *task);

/* Of one point, with the normal that it brings, whose foot is known. */
e3_landing e3_land_on_triangle(const e3_mesh *mesh, vec3 moved, vec3 moved_normal, e3_foot foot);

/* ---- The kernels ---- */

/* Of an e3_surface_pair. */
e3_land_fn e3_land_on_surface;

/* The distances and tilts of those landings. Both arrays have room for a whole batch. */
typedef void e3_surface_misses_fn(const e3_surface_pair *pair, const e3_isometry *move, int first,
                                  int count, double cap, float *distances, float *tilts);
E3_DECLARE_KERNEL(e3_surface_misses_fn, e3_surface_misses);

/* Only the plain kernels see labels and colours. */
static inline e3_simd e3_landing_level(const e3_surface_pair *pair, const e3_task *task) {
    return pair->marks ? E3_SIMD_REFERENCE : task->simd;
}

static inline int e3_probe_number(const e3_surface_pair *pair, int probe) {
    return pair->numbers ? pair->numbers[probe] : probe;
}

/* A scan's disc may reach within the cap though its sample does not. */
static inline double e3_search_cap(const e3_surface *onto, double cap) {
    return onto->mesh ? cap : cap + onto->spacing;
}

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
