/* What is known of a partial surface: where it is, where it ends, and where it is not. */
#pragma once

#include "fit/partial/camera.h"
#include "fit/partial/ramp.h"
#include "fit/search.h"
#include "shape/patches.h"

enum {
    E3_SCENE_BITS = 15, /* of a sample's number */
    E3_SCENE_SAMPLES = 1 << E3_SCENE_BITS,
    E3_SCENE_PROBES = 2048,
    E3_PACKED_BITS = 10,
    E3_MAX_DIRECTIONS = 9
};

/* Samples to move, in columns. `plain` is 1 in the middle of a large wall, and 0 on an edge, a
 * curve or a small face. */
typedef struct {
    int count; /* a multiple of 16 */
    float point[3][E3_SCENE_PROBES], normal[3][E3_SCENE_PROBES];
    float rough[E3_SCENE_PROBES], plain[E3_SCENE_PROBES];
    int32_t sample[E3_SCENE_PROBES];
} e3_probes;

/* Each cell names the sample nearest its middle in its low bits, or is E3_NO_SAMPLE. A sample's
 * point and normal are packed into one number each, so that a probe costs three reads. */
typedef struct {
    int size[3];
    float low[3];
    int32_t *cells;
    int32_t *points, *normals;
    float step[3]; /* a packed point is low + step * its three fields */
} e3_nearest_grid;

#define E3_SPACING_PER_REACH 0.62F
#define E3_GRID_CELLS_PER_UNIT 64.0F
#define E3_NO_SAMPLE 0x7f000000
#define E3_PACKED_NORMAL_SCALE 511.0F

typedef struct {
    const e3_surface *surface;
    int dimensions;
    e3_simd simd;
    int count; /* the surface's first samples */
    vec3f *points;
    e3_patch *patches;
    e3_kdtree tree;
    float spacing;

    /* Of the first E3_SCENE_PROBES samples: as in e3_probes, and how much of the shape each counts
     * for. */
    float *plain, *worth;
    e3_probes *probes; /* the more a sample tells, the sooner it tends to come */
    e3_nearest_grid grid;
    /* Where made things tend to have their mirrors and axes: the commonest normals, the edges
     * between them, and the principal axes. */
    int direction_count;
    vec3 directions[E3_MAX_DIRECTIONS];
    const e3_camera *camera; /* NULL where no space is known to be empty */
} e3_scene;

/* Takes up to `most` samples, at most E3_SCENE_SAMPLES, and sets all up to `spacing`. The scene
 * lives in the task's scratch. */
e3sym_status e3_scene_sample(e3_scene *scene, const e3sym_cloud *cloud, int most, e3_task *task);

/* Sets the rest, but for the camera. The next two are parts of it. */
e3sym_status e3_scene_index(e3_scene *scene, e3_task *task);
e3sym_status e3_scene_build_grid(e3_scene *scene, e3_task *task);
void e3_scene_find_directions(e3_scene *scene);

/* A flat sheet looks the same whether one side of it was scanned or both. */
static inline bool e3_is_flat(const e3_scene *scene) {
    const double least_depth = 0.015;
    return scene->surface->moments.values[2] < least_depth * least_depth;
}

static inline e3_scene e3_without_camera(const e3_scene *scene) {
    e3_scene blind = *scene;
    blind.camera = NULL;
    return blind;
}

/* 0 where a patch is flat, and up to 1 where its normal means nothing. */
static inline float e3_patch_roughness(const e3_patch *patch) {
    return patch->width > 0 ? patch->thickness / patch->width : 1;
}

/* Along the surface toward the patch's mean, in reaches: about 0.1 inside, and 0.3 at an edge. */
static inline vec3 e3_patch_inward(const e3_patch *patch) {
    return vec3_scale(vec3_across(vec3_widen(patch->shift), vec3_widen(patch->normal)),
                      1 / patch->reach);
}
