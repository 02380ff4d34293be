/* Ear clipping (Meisters, "Polygons have ears", 1975) in the plane of Newell's normal. Only a
 * corner that is not convex can lie in an ear, so those alone are searched, sorted by x. A convex
 * face becomes a fan about its first corner. */
#include "io/triangulate.h"

#include "base/error.h"
#include "e3sym_io.h"
#include "shape/shape.h"

#include <stdlib.h>

/* Steps of search that a file is granted, at the start and for each corner. */
static const int64_t first_steps = 200000000, steps_per_corner = 2000;

typedef struct corner {
    double x, y;
    struct corner *before, *after; /* NULL once it is clipped */
    uint32_t point;
} corner;

typedef struct {
    double x;
    const corner *corner;
} blocker;

typedef struct {
    corner *corners;
    blocker *blockers;
    size_t blocker_count;
    int64_t steps_left;
} polygon;

/* A face that crosses itself may have no ear, and then less is asked of one. */
typedef enum {
    ANY_CORNER,
    CONVEX_CORNER,
    TRUE_EAR
} demand;

static double turn(const corner *a, const corner *b, const corner *c) {
    return (b->x - a->x) * (c->y - a->y) - (b->y - a->y) * (c->x - a->x);
}

static bool is_convex(const corner *at) {
    return turn(at->before, at, at->after) > 0;
}

static bool coincide(const corner *a, const corner *b) {
    return a->x == b->x && a->y == b->y;
}

/* Drops the axis that the face's normal is nearest to, so that it runs anticlockwise. Returns
 * whether the face has a plane. */
static bool flatten(const e3sym_shape *shape, const uint32_t *points, uint32_t size, corner *ring) {
    vec3 origin = e3_shape_point(shape, points[0]), normal = {0}, last = {0};
    for (uint32_t i = 1; i < size; i++) {
        vec3 next = vec3_sub(e3_shape_point(shape, points[i]), origin);
        normal = vec3_add(normal, vec3_cross(last, next));
        last = next;
    }
    double n[3] = {normal.x, normal.y, normal.z};
    int dropped = fabs(n[0]) > fabs(n[1]) ? 0 : 1;
    dropped = fabs(n[2]) > fabs(n[dropped]) ? 2 : dropped;
    for (uint32_t i = 0; i < size; i++) {
        vec3 point = vec3_sub(e3_shape_point(shape, points[i]), origin);
        double p[3] = {point.x, point.y, point.z};
        ring[i] = (corner){p[(dropped + 1) % 3], p[(dropped + 2) % 3] * copysign(1, n[dropped]),
                           &ring[(i ? i : size) - 1], &ring[i + 1 < size ? i + 1 : 0], points[i]};
    }
    return isfinite(n[0] + n[1] + n[2]) && n[dropped] != 0;
}

static int by_x(const void *a, const void *b) {
    double left = ((const blocker *)a)->x, right = ((const blocker *)b)->x;
    return (left > right) - (left < right);
}

static void find_blockers(polygon *face, uint32_t size) {
    for (const corner *at = face->corners; at < face->corners + size; at++)
        if (!is_convex(at))
            face->blockers[face->blocker_count++] = (blocker){at->x, at};
    qsort(face->blockers, face->blocker_count, sizeof *face->blockers, by_x);
}

static size_t first_blocker_from(const polygon *face, double x) {
    size_t low = 0, high = face->blocker_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (face->blockers[middle].x < x)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* A corner that the ear's own repeat, as at the bridge to a hole, is not inside it. */
static bool is_empty(polygon *face, const corner *a, const corner *b, const corner *c) {
    double low = e3_min(a->x, e3_min(b->x, c->x)), high = e3_max(a->x, e3_max(b->x, c->x));
    for (size_t i = first_blocker_from(face, low);
         i < face->blocker_count && face->blockers[i].x <= high; i++) {
        const corner *p = face->blockers[i].corner;
        face->steps_left--;
        if (p->after && turn(c, a, p) >= 0 && turn(a, b, p) >= 0 && turn(b, c, p) >= 0 &&
            !coincide(p, a) && !coincide(p, b) && !coincide(p, c))
            return false;
    }
    return true;
}

static bool may_clip(polygon *face, const corner *at, demand asked) {
    if (asked == ANY_CORNER || coincide(at, at->after) || coincide(at->before, at->after))
        return true;
    return is_convex(at) && (asked == CONVEX_CORNER || is_empty(face, at->before, at, at->after));
}

static void clip_ears(polygon *face, uint32_t size, demand asked, uint32_t *triangles) {
    corner *at = &face->corners[1];
    for (uint32_t misses = 0; size > 2 && --face->steps_left > 0;) {
        corner *before = at->before, *after = at->after;
        if (size == 3 || may_clip(face, at, asked)) {
            *triangles++ = before->point;
            *triangles++ = at->point;
            *triangles++ = after->point;
            before->after = after;
            after->before = before;
            at->before = at->after = NULL;
            size--;
            misses = 0;
            /* Passing a corner keeps the ears small, and so their search short. */
            after = face->blocker_count ? after->after : after;
        } else if (++misses == size) {
            asked = asked == TRUE_EAR ? CONVEX_CORNER : ANY_CORNER;
            misses = 0;
        }
        at = after;
    }
}

e3sym_status e3_triangulate(const e3sym_shape *shape, const uint32_t *sizes, size_t face_count,
                            const uint32_t *corners, uint32_t *triangles) {
    size_t largest = 3;
    for (size_t i = 0; i < face_count; i++)
        largest = sizes[i] > largest ? sizes[i] : largest;
    polygon face = {.corners = calloc(largest, sizeof(corner)),
                    .blockers = calloc(largest, sizeof(blocker)),
                    .steps_left = first_steps};
    e3sym_status status = face.corners && face.blockers ? E3SYM_OK : E3SYM_ERROR_MEMORY;
    for (size_t i = 0; i < face_count && !status; i++) {
        bool has_plane = flatten(shape, corners, sizes[i], face.corners);
        face.steps_left += steps_per_corner * sizes[i];
        face.blocker_count = 0;
        if (has_plane)
            find_blockers(&face, sizes[i]);
        clip_ears(&face, sizes[i], face.blocker_count ? TRUE_EAR : ANY_CORNER, triangles);
        status = face.steps_left > 0 ? E3SYM_OK : E3SYM_ERROR_LIMIT;
        corners += sizes[i];
        triangles += 3 * ((size_t)sizes[i] - 2);
    }
    free(face.corners);
    free(face.blockers);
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
