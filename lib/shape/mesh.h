/* The triangles that make up a mesh's surface, in the cloud's frame. It leaves out those that have
 * no area, repeat another, or are specks far from the rest. */
#pragma once

#include "base/moments.h"
#include "base/random.h"
#include "e3sym.h"
#include "index/triangle_tree.h"

typedef struct {
    int vertex_count, count;
    vec3f *vertices;   /* all of the shape's; one that no triangle uses lies on one that is used */
    e3sym_shape given; /* the same, with all the digits that they came with */
    uint32_t *corners;
    uint32_t *sources; /* each triangle's number among the shape's; NULL if none was left out */
    float *shares;     /* of the area, times the weight; they add up to 1 */
    vec3f *normals;
    e3_triangle_tree *tree;
    int32_t *sample_triangles; /* where each of the surface's samples lies */
    double openness; /* the net area of its faces in any direction, which is 0 if it is closed */
    double rounding; /* how far the input's number type may have moved a vertex */
    bool flat_faced; /* a good part of it is flat faces, so it was drawn and not measured */
} e3_mesh;

/* Cells are offset so that no round number lies between two. */
static inline uint64_t e3_cell_name(vec3 point, double per_cell) {
    uint64_t x = (uint64_t)(int64_t)(point.x * per_cell + 0x1p40 + 0.37),
             y = (uint64_t)(int64_t)(point.y * per_cell + 0x1p40 + 0.37),
             z = (uint64_t)(int64_t)(point.z * per_cell + 0x1p40 + 0.37);
    return e3_hash(x + (y << 21) + (z << 42));
}

static inline const uint32_t *e3_mesh_corners(const e3_mesh *mesh, int triangle) {
    return mesh->corners + 3 * (size_t)triangle;
}

static inline vec3 e3_mesh_corner(const e3_mesh *mesh, int triangle, int corner) {
    return vec3_widen(mesh->vertices[e3_mesh_corners(mesh, triangle)[corner]]);
}

static inline vec3 e3_mesh_middle(const e3_mesh *mesh, int triangle) {
    vec3 sum = vec3_add(e3_mesh_corner(mesh, triangle, 0), e3_mesh_corner(mesh, triangle, 1));
    return vec3_scale(vec3_add(sum, e3_mesh_corner(mesh, triangle, 2)), 1.0 / 3);
}

static inline size_t e3_mesh_source(const e3_mesh *mesh, int triangle) {
    return mesh->sources ? mesh->sources[triangle] : (size_t)triangle;
}

/* Adds a triangle of this mass to moments: its second is mass/12 (a a^T + b b^T + c c^T + s s^T),
 * with s = a + b + c. */
static inline void e3_moments_add_triangle(e3_moments *moments, vec3 a, vec3 b, vec3 c,
                                           double mass) {
    vec3 s = vec3_add(vec3_add(a, b), c);
    double w = mass / 12;
    vec3 *row = moments->second.row;
    moments->weight += mass;
    moments->first = vec3_step(moments->first, mass / 3, s);
    row[0].x += w * (a.x * a.x + b.x * b.x + c.x * c.x + s.x * s.x);
    row[1].y += w * (a.y * a.y + b.y * b.y + c.y * c.y + s.y * s.y);
    row[2].z += w * (a.z * a.z + b.z * b.z + c.z * c.z + s.z * s.z);
    row[1].x = row[0].y += w * (a.x * a.y + b.x * b.y + c.x * c.y + s.x * s.y);
    row[2].x = row[0].z += w * (a.x * a.z + b.x * b.z + c.x * c.z + s.x * s.z);
    row[2].y = row[1].z += w * (a.y * a.z + b.y * b.z + c.y * c.z + s.y * s.z);
}
