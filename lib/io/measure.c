#include "base/error.h"
#include "e3sym_io.h"
#include "shape/shape.h"

#include <string.h>

static void cover(const e3sym_shape *shape, size_t point, e3sym_measures *measures) {
    for (int axis = 0; axis < shape->dimensions; axis++) {
        double value = e3_shape_coordinate(shape, point, axis);
        measures->min[axis] = e3_min(measures->min[axis], value);
        measures->max[axis] = e3_max(measures->max[axis], value);
    }
}

/* Returns whether any triangle was finite. */
static bool measure_triangles(const e3sym_shape *shape, e3sym_measures *measures) {
    vec3 low = {INFINITY, INFINITY, INFINITY}, high = {-INFINITY, -INFINITY, -INFINITY};
    for (size_t triangle = 0; triangle < shape->triangle_count; triangle++) {
        const uint32_t *corners = shape->triangles + 3 * triangle;
        vec3 points[3];
        double zero = 0; /* unless a coordinate is not finite */
        for (int i = 0; i < 3; i++) {
            points[i] = e3_shape_point(shape, corners[i]);
            zero += vec3_dot(points[i], (vec3){0, 0, 0});
        }
        if (zero != 0)
            continue;
        for (int i = 0; i < 3; i++) {
            low = vec3_least(low, points[i]);
            high = vec3_greatest(high, points[i]);
        }
        vec3 normal = vec3_cross(vec3_sub(points[1], points[0]), vec3_sub(points[2], points[0]));
        measures->area += vec3_length(normal) / 2;
    }
    size_t size = (size_t)e3_min_int(shape->dimensions, 3) * sizeof(double);
    memcpy(measures->min, &low, size);
    memcpy(measures->max, &high, size);
    return low.x <= high.x;
}

e3sym_status e3sym_measure(const e3sym_shape *shape, e3sym_measures *measures, e3sym_error *error) {
    e3sym_shape checked;
    E3_TRY(e3_shape_read(shape, &checked, error));
    if (!measures)
        return e3_fail(error, E3SYM_ERROR_ARGUMENT, "the measures are NULL");
    e3sym_measures found = {.triangles = checked.triangle_count};
    for (int axis = 0; axis < checked.dimensions; axis++) {
        found.min[axis] = INFINITY;
        found.max[axis] = -INFINITY;
    }
    bool is_mesh = measure_triangles(&checked, &found);
    for (size_t point = 0; point < checked.point_count; point++) {
        bool finite = e3_shape_is_finite(&checked, point);
        found.points += finite;
        if (finite && !is_mesh)
            cover(&checked, point, &found);
    }
    found.skipped = checked.point_count - found.points;
    if (!found.points)
        return e3_fail(error, E3SYM_ERROR_SHAPE, "the shape has no finite points");
    *measures = found;
    return E3SYM_OK;
}
