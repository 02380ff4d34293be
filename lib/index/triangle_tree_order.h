/* An order of triangles in which neighbours lie close together. */
#pragma once

#include "base/radix_sort.h"
#include "base/task.h"
#include "base/vec3.h"

/* Fewer are not worth waking threads for. */
enum {
    E3_PARALLEL_TRIANGLES = 30000
};

typedef struct {
    const vec3f *vertices;
    const uint32_t *corners;
    int count;
    e3_simd simd;
} e3_triangles;

static inline vec3f e3_corner_at(const e3_triangles *mesh, int32_t triangle, int corner) {
    return mesh->vertices[mesh->corners[3 * (size_t)triangle + corner]];
}

static inline float lesser(float a, float b) {
    return a < b ? a : b;
}
static inline float greater(float a, float b) {
    return a > b ? a : b;
}

/* Writes the triangles' numbers to the indices of `order`, and returns how many: most repeats of a
 * triangle are left out. Each key says how wide a seam parts that triangle from the one before: it
 * is the size, as a logarithm, of the least cell that holds both. `order` has room for twice the
 * mesh's count. */
int e3_order_triangles(const e3_triangles *mesh, int threads, e3_keyed *order);
