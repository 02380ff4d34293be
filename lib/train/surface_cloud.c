#include "train/surface_cloud.h"

#include "shape/shape.h"

e3sym_status e3_surface_cloud(const e3sym_shape *shape, e3sym_cloud **cloud, e3sym_error *error) {
    e3sym_shape own;
    E3_TRY(e3_shape_read(shape, &own, error));
    if (own.dimensions != 3)
        return e3_fail(error, E3SYM_ERROR_SHAPE, "the shape has %d dimensions, but must have 3",
                       own.dimensions);
    e3sym_options options;
    e3sym_options_init(&options, sizeof options);
    options.kind = E3SYM_KIND_SURFACE;
    return e3sym_cloud_create(&own, &options, cloud, error);
}
