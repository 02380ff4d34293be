/* A mesh or a scan, as samples with normals and an index that finds the nearest surface. */
#pragma once

#include "base/eigen3.h"
#include "index/kdtree.h"
#include "shape/mesh.h"
#include "shape/patches.h"

/* A small disc of the surface. */
typedef struct {
    vec3f point;     /* moved onto the surface, where the scan is noisy */
    vec3f normal;    /* of unit length and either sign */
    float radius;    /* about the distance between samples here */
    float thickness; /* the standard deviation of its neighbours along the normal */
    float roughness; /* 0 where the surface is flat, up to 1 where the normal means nothing */
} e3_surfel;

/* What must match besides the geometry. */
typedef struct {
    int32_t label;
    uint8_t color[3];
} e3_mark;

enum {
    E3_MAX_PROBES = 2048,
    E3_THINNED_SAMPLES = 8192,
    /* Up to half as many again, fitting those anew would cost more than it saves. */
    E3_MOST_KEPT_PATCHES = 12288
};

typedef struct {
    /* The samples, without strays, in an order in which every prefix is a fair sample. A scan of
     * few points has them all. A 2D scan has z = 0 and normals in its plane. */
    int count;
    vec3f *points; /* as they were measured */
    e3_surfel *surfels;
    float *shares;     /* how much of the shape each stands for; their mean is 1 */
    e3_mark *marks;    /* NULL without labels and colours */
    uint32_t *sources; /* each sample's index among the shape's points; NULL for a mesh */

    /* The samples that are moved to test a symmetry: each prefix is spread evenly by share. */
    int probe_count;
    int32_t probes[E3_MAX_PROBES];

    e3_kdtree tree; /* of the surfels' points; empty for a mesh without marks */
    e3_mesh *mesh;  /* NULL for a scan */
    /* Of the least radius, in that tree; NULL unless the scan is clean and small enough to keep
     * them. */
    const e3_patch *patches;

    vec3f low, high;       /* the samples' bounding box */
    double spacing, noise; /* 0 noise for a mesh */
    double hole;           /* no place on the surface is farther from a sample; may be infinity */
    /* The mean distance between nearest samples, where clean walls lie too close for them to show
     * as sheets; otherwise 0. */
    double crowded_gap;
    bool uneven;  /* its density varies, and the shares are not only the scatter of even samples */
    double doubt; /* the share of the samples that may still be strays */
    vec3 centroid;
    e3_eigen3 moments; /* the covariance about the centroid; its vectors are the principal axes */
} e3_surface;

/* Fills `chosen` with the indices of up to `wanted` samples that cover the surface evenly, and sets
 * *count. A surface with no more samples than that gives them all. */
e3sym_status e3_surface_spread(const e3_surface *surface, int wanted, int32_t *chosen, int *count,
                               e3_task *task);

/* The surface as a scan that has patches, to land on: all its samples if it kept theirs, and
 * otherwise the first E3_THINNED_SAMPLES. It lives in the task's scratch. */
e3sym_status e3_surface_thin(const e3_surface *surface, int dimensions, const e3_surface **thinned,
                             e3_task *task);
