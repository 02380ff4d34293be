#include "samples/solid.h"

#include <stdlib.h>

enum {
    FIRST_ROOM = 256
};

void e3_solid_free(e3_solid *solid) {
    free(solid->points);
    free(solid->triangles);
    *solid = (e3_solid){0};
}

e3sym_shape e3_solid_shape(const e3_solid *solid) {
    e3sym_shape shape;
    e3sym_shape_init(&shape, sizeof shape);
    shape.points = solid->points;
    shape.point_count = solid->point_count;
    shape.triangles = solid->triangle_count ? solid->triangles[0] : NULL;
    shape.triangle_count = solid->triangle_count;
    return shape;
}

/* The array, moved if it was full. */
static void *with_room(e3_solid *solid, void *items, size_t count, size_t *room, size_t size) {
    if (solid->failed || count < *room)
        return items;
    size_t wanted = *room ? 2 * *room : FIRST_ROOM;
    void *grown = realloc(items, wanted * size);
    solid->failed = !grown;
    if (!grown)
        return items;
    *room = wanted;
    return grown;
}

uint32_t e3_solid_add_point(e3_solid *solid, vec3 point) {
    solid->points =
        with_room(solid, solid->points, solid->point_count, &solid->point_room, sizeof point);
    if (solid->failed)
        return 0;
    solid->points[solid->point_count] = point;
    return (uint32_t)solid->point_count++;
}

void e3_solid_add_triangle(e3_solid *solid, uint32_t a, uint32_t b, uint32_t c) {
    solid->triangles = with_room(solid, solid->triangles, solid->triangle_count,
                                 &solid->triangle_room, sizeof *solid->triangles);
    if (solid->failed)
        return;
    uint32_t *corners = solid->triangles[solid->triangle_count++];
    corners[0] = a;
    corners[1] = b;
    corners[2] = c;
}

/* Maps the points and triangles from the given ones on. A reflection would turn them inside out. */
static void map_tail(e3_solid *solid, size_t point, size_t triangle, mat3 linear, vec3 shift) {
    for (; point < solid->point_count; point++)
        solid->points[point] = vec3_add(mat3_apply(linear, solid->points[point]), shift);
    if (mat3_determinant(linear) > 0)
        return;
    for (; triangle < solid->triangle_count; triangle++) {
        uint32_t *corners = solid->triangles[triangle], second = corners[1];
        corners[1] = corners[2];
        corners[2] = second;
    }
}

void e3_solid_append(e3_solid *solid, const e3_solid *part, mat3 linear, vec3 shift) {
    uint32_t first = (uint32_t)solid->point_count;
    size_t first_triangle = solid->triangle_count;
    solid->failed |= part->failed;
    for (size_t i = 0; i < part->point_count; i++)
        e3_solid_add_point(solid, part->points[i]);
    for (size_t i = 0; i < part->triangle_count; i++) {
        const uint32_t *corners = part->triangles[i];
        e3_solid_add_triangle(solid, first + corners[0], first + corners[1], first + corners[2]);
    }
    map_tail(solid, first, first_triangle, linear, shift);
}

void e3_solid_place(e3_solid *solid, mat3 turn, double scale, vec3 shift) {
    mat3 linear = mat3_scale(turn, scale);
    map_tail(solid, 0, 0, linear, shift);

    /* The inversion commutes with every element, so it can keep the group's frame right-handed. */
    mat3 rotation = mat3_scale(turn, mat3_determinant(turn) < 0 ? -1 : 1);
    solid->group.frame = mat3_multiply(solid->group.frame, mat3_transposed(rotation));
    solid->group.center = vec3_add(mat3_apply(linear, solid->group.center), shift);
}
