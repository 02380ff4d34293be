/* The triangles of a mesh that make up its surface, with their areas, normals and moments. */
#pragma once

#include "shape/frame.h"

typedef struct {
    const e3sym_shape *shape;
    vec3f *vertices; /* x is NaN for one that cannot be used */
    int count;
    const uint32_t *corners;
    float *masses; /* area times weight */
    vec3f *normals;
    e3_moments moments;
    double area;
} e3_facets;

/* Takes facets with their shape, their vertices in the first frame, and room for their normals. It
 * leaves out triangles that have no area, repeat another, or are specks far from the rest. The
 * other arrays come from the task's scratch. */
e3sym_status e3_select_facets(e3_facets *facets, e3_task *task);
