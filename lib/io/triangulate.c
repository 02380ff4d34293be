/* A convex face becomes a fan about its first corner. Any other has its ears clipped, in the plane
 * of Newell's normal. */
#include "io/triangulate.h"

#include "base/ears.h"
#include "base/error.h"
#include "e3sym_io.h"
#include "shape/shape.h"

#include <stdlib.h>

/* Steps of search that a file is granted, at the start and for each corner. */
static const int64_t first_steps = 200000000, steps_per_corner = 2000;

/* Fills in the corners, scaled to about unit size. False if the face is convex, or has no plane. */
static bool has_dent(const e3sym_shape *shape, const uint32_t *points, e3_polygon *face,
                     vec3 *normal) {
    e3_ear *ring = face->corners;
    vec3 origin = e3_shape_point(shape, points[0]);
    double size = 0;
    for (int i = 0; i < face->count; i++) {
        vec3 p = ring[i].point = vec3_sub(e3_shape_point(shape, points[i]), origin);
        ring[i].vertex = points[i];
        size = e3_max(size, fabs(p.x) + fabs(p.y) + fabs(p.z));
    }
    *normal = (vec3){0, 0, 0};
    for (int i = 1; i < face->count; i++) {
        ring[i].point = vec3_scale(ring[i].point, 1 / size);
        *normal = vec3_add(*normal, vec3_cross(ring[i - 1].point, ring[i].point));
    }
    bool dent = false;
    vec3 at = ring[face->count - 1].point, in = vec3_sub(at, ring[face->count - 2].point);
    for (int i = 0; i < face->count; at = ring[i++].point) {
        vec3 out = vec3_sub(ring[i].point, at);
        dent |= vec3_dot(vec3_cross(in, out), *normal) <= 0;
        in = out;
    }
    return dent && isnormal(vec3_dot(*normal, *normal));
}

static void put_triangle(uint32_t **triangles, uint32_t a, uint32_t b, uint32_t c) {
    memcpy(*triangles, (uint32_t[]){a, b, c}, 3 * sizeof a);
    *triangles += 3;
}

static void put_ear(void *triangles, const e3_ear *ear) {
    put_triangle(triangles, ear->before->vertex, ear->vertex, ear->after->vertex);
}

e3sym_status e3_triangulate(const e3sym_shape *shape, const uint32_t *sizes, size_t face_count,
                            const uint32_t *corners, uint32_t *triangles) {
    size_t largest = 3;
    for (size_t i = 0; i < face_count; i++)
        largest = sizes[i] > largest ? sizes[i] : largest;
    e3_polygon face = {calloc(largest, sizeof(e3_ear)), calloc(largest, sizeof(e3_sorted_ear)),
                       .steps_left = first_steps, .context = &triangles, .clip = put_ear};
    e3sym_status status = face.corners && face.sorted ? E3SYM_OK : E3SYM_ERROR_MEMORY;
    for (size_t i = 0; i < face_count && !status; corners += sizes[i++]) {
        vec3 normal;
        face.count = (int)sizes[i];
        face.steps_left += steps_per_corner * sizes[i];
        if (face.count > 3 && has_dent(shape, corners, &face, &normal))
            e3_clip_ears(&face, e3_polygon_frame(normal));
        else
            for (int k = 2; k < face.count; k++)
                put_triangle(&triangles, corners[0], corners[k - 1], corners[k]);
        status = face.steps_left > 0 ? E3SYM_OK : E3SYM_ERROR_LIMIT;
    }
    free(face.corners);
    free(face.sorted);
    return status;
}

e3sym_status e3sym_triangulate(const e3sym_shape *shape, const uint32_t *sizes, size_t face_count,
                               const uint32_t *corners, uint32_t *triangles, e3sym_error *error) {
    e3sym_shape whole;
    E3_TRY(e3_shape_read(shape, &whole, error));
    if (face_count && !(sizes && corners && triangles))
        return e3_fail(error, E3SYM_ERROR_ARGUMENT, "the sizes, corners or triangles are NULL");
    const uint32_t *point = corners;
    for (size_t face = 0; face < face_count; face++) {
        if (sizes[face] < 3 || sizes[face] > E3SYM_MAX_FACE_CORNERS)
            return e3_fail(error, E3SYM_ERROR_ARGUMENT,
                           "face %zu has %u corners, but must have from 3 to %d", face, sizes[face],
                           E3SYM_MAX_FACE_CORNERS);
        for (const uint32_t *end = point + sizes[face]; point < end; point++)
            if (*point >= whole.point_count)
                return e3_fail(error, E3SYM_ERROR_ARGUMENT,
                               "face %zu uses point %u, but there are %zu", face, *point,
                               whole.point_count);
    }
    e3sym_status status = e3_triangulate(&whole, sizes, face_count, corners, triangles);
    if (status == E3SYM_ERROR_LIMIT)
        return e3_fail(error, status, "the concave faces are too intricate to triangulate");
    return status ? e3_out_of_memory(error) : E3SYM_OK;
}
