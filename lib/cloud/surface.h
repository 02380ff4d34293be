/* A mesh or a scan, as samples with normals and an index that finds the nearest surface. */
#pragma once

#include "index/kdtree.h"
#include "index/triangle_tree.h"

/* A small disc of the surface. */
typedef struct {
    vec3f point;     /* moved onto the surface, where the scan is noisy */
    vec3f normal;    /* of unit length and either sign */
    float radius;    /* about the distance between samples here */
    float roughness; /* 0 where the surface is flat, up to 1 where the normal means nothing */
} e3_surfel;

typedef struct {
    /* The samples, without strays, in an order in which every prefix is a fair sample. A scan of
     * few points has them all. A 2D shape has z = 0 and normals in its plane. */
    int count;
    vec3f *points; /* as they were measured */
    e3_surfel *surfels;
    uint32_t *sources; /* each sample's index among the shape's points; NULL for a mesh */

    e3_kdtree tree;         /* of a scan's `points`; empty for a mesh */
    e3_triangle_tree *mesh; /* NULL for a scan */
    vec3f low, high;        /* the samples' bounding box */
    double spacing, noise;  /* 0 noise for a mesh */
} e3_surface;

/* Fills `chosen` with the indices of up to `wanted` samples that cover the surface evenly, and sets
 * *count. A surface with no more samples than that gives them all. */
e3sym_status e3_surface_spread(const e3_surface *surface, int wanted, int32_t *chosen, int *count,
                               e3_task *task);
