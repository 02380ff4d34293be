#include "shape/shape.h"

#include "base/error.h"
#include "base/sized.h"

static const e3sym_shape defaults = {.size = sizeof defaults, .dimensions = 3};

void e3sym_shape_init(e3sym_shape *shape, size_t size) {
    e3_sized_init(shape, size, &defaults, sizeof defaults);
}

static e3sym_status check_layout(e3sym_shape *shape, e3sym_error *error) {
    if (shape->scalar != E3SYM_FLOAT32 && shape->scalar != E3SYM_FLOAT64)
        return e3_fail(error, E3SYM_ERROR_ARGUMENT, "the shape's scalar type is unknown");
    if (shape->dimensions < 2 || shape->dimensions > E3SYM_MAX_DIMENSIONS)
        return e3_fail(error, shape->dimensions < 2 ? E3SYM_ERROR_ARGUMENT : E3SYM_ERROR_LIMIT,
                       "the shape has %d dimensions, but must have 2 to %d", shape->dimensions,
                       E3SYM_MAX_DIMENSIONS);
    if (shape->point_count > E3SYM_MAX_POINTS || shape->triangle_count > E3SYM_MAX_TRIANGLES)
        return e3_fail(error, E3SYM_ERROR_LIMIT,
                       "the shape is past the limit of %d points and %d triangles",
                       E3SYM_MAX_POINTS, E3SYM_MAX_TRIANGLES);
    if (!shape->point_count)
        return e3_fail(error, E3SYM_ERROR_SHAPE, "the shape has no points");
    if (!shape->points || (shape->triangle_count && !shape->triangles))
        return e3_fail(error, E3SYM_ERROR_ARGUMENT, "the shape's points or triangles are NULL");
    if (shape->triangle_count && shape->dimensions > 3)
        return e3_fail(error, E3SYM_ERROR_ARGUMENT, "triangles need 2 or 3 dimensions");
    size_t packed = (size_t)shape->dimensions *
                    (shape->scalar == E3SYM_FLOAT32 ? sizeof(float) : sizeof(double));
    if (!shape->point_stride)
        shape->point_stride = packed;
    if (shape->point_stride < packed)
        return e3_fail(error, E3SYM_ERROR_ARGUMENT,
                       "a stride of %zu bytes is less than a point's %zu", shape->point_stride,
                       packed);
    return E3SYM_OK;
}

static e3sym_status check_contents(const e3sym_shape *shape, e3sym_error *error) {
    uint32_t highest = 0;
    for (size_t corner = 0; corner < 3 * shape->triangle_count; corner++)
        highest = shape->triangles[corner] > highest ? shape->triangles[corner] : highest;
    if (highest >= shape->point_count)
        return e3_fail(error, E3SYM_ERROR_SHAPE,
                       "a triangle uses point %u, but the points are numbered 0 to %zu",
                       (unsigned)highest, shape->point_count - 1);
    for (size_t point = 0; shape->weights && point < shape->point_count; point++)
        if (!(shape->weights[point] >= 0 && isfinite(shape->weights[point])))
            return e3_fail(error, E3SYM_ERROR_SHAPE,
                           "the weight of point %zu is negative or not finite", point);
    return E3SYM_OK;
}

e3sym_status e3_shape_read(const e3sym_shape *theirs, e3sym_shape *ours, e3sym_error *error) {
    *ours = defaults;
    if (!theirs)
        return e3_fail(error, E3SYM_ERROR_ARGUMENT, "the shape is NULL");
    E3_TRY(e3_sized_read(theirs, ours, sizeof *ours, "e3sym_shape", error));
    E3_TRY(check_layout(ours, error));
    return check_contents(ours, error);
}

double e3_shape_heaviest(const e3sym_shape *shape) {
    double heaviest = shape->weights ? 0 : 1;
    for (size_t point = 0; shape->weights && point < shape->point_count; point++)
        heaviest = e3_max(heaviest, shape->weights[point]);
    return heaviest;
}
