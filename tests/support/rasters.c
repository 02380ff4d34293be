#include "support/rasters.h"

#include "base/random.h"
#include "support/require.h"

e3sym_raster *blank_raster(int width, int height, int depth, int channels, e3sym_value_type type) {
    e3sym_raster model, *made;
    e3sym_raster_init(&model, sizeof model);
    memcpy(model.extent, (int[]){width, height, depth}, sizeof model.extent);
    model.dimensions = depth > 1 ? 3 : 2;
    model.channels = channels;
    model.type = type;
    REQUIRE_OK(e3_raster_create(&model, &made, &error));
    memset((void *)made->values, 0, e3_raster_count(made) * (size_t)channels * e3_value_size(type));
    return made;
}

static void add_spot(e3sym_raster *raster, int channel, vec3 center, double size, double height) {
    e3_affine to_world = e3_raster_to_world(raster), to_index = e3_affine_inverse(&to_world);
    vec3 index = e3_move(&to_index, center);
    const double at[3] = {index.x, index.y, index.z};
    int low[3], high[3];
    for (int axis = 0; axis < 3; axis++) {
        double reach = 3.5 * size * vec3_length(to_index.linear.row[axis]);
        low[axis] = (int)e3_max(at[axis] - reach, 0);
        high[axis] = (int)e3_min(at[axis] + reach + 1, raster->extent[axis]);
    }
    for (int z = low[2]; z < high[2]; z++)
        for (int y = low[1]; y < high[1]; y++)
            for (int x = low[0]; x < high[0]; x++) {
                double far = vec3_distance(e3_move(&to_world, (vec3){x, y, z}), center) / size;
                size_t i = ((size_t)(z * raster->extent[1] + y) * raster->extent[0] + x) *
                               raster->channels +
                           channel;
                e3_raster_store(raster, i,
                                e3_raster_value(raster, i) + height * exp(-far * far / 2));
            }
}

void add_spots(e3sym_raster *raster, int channel, const e3_group *group, int count, double radius,
               double size, double height, uint64_t seed) {
    e3_random random = {seed};
    while (count--) {
        vec3 way = e3_random_direction(&random);
        way.z *= raster->dimensions == 3;
        vec3 place = vec3_step(group->center, radius * sqrt(0.1 + 0.9 * e3_random_uniform(&random)),
                               vec3_unit(way));
        double own_size = size * (0.7 + 0.6 * e3_random_uniform(&random));
        double own_height = height * (0.4 + 0.6 * e3_random_uniform(&random));
        for (int i = 0; i < e3_group_size(group); i++) {
            e3_isometry element = e3_group_element(group, i);
            add_spot(raster, channel, e3_move(&element, place), own_size, own_height);
        }
    }
}

void add_raster_noise(e3sym_raster *raster, double mean, double deviation, uint64_t seed) {
    e3_random random = {seed};
    for (size_t i = 0; i < e3_raster_count(raster) * (size_t)raster->channels; i++)
        e3_raster_store(raster, i,
                        e3_raster_value(raster, i) + mean + deviation * e3_random_normal(&random));
}

e3_group plane_group(int order, bool mirrored, double angle, double x, double y) {
    vec3 normal = {cos(angle), sin(angle), 0}, center = {x, y, 0};
    if (order == 1 && mirrored)
        return e3_group_of_mirror(normal, center);
    return (e3_group){mirrored ? E3_CNV : E3_CN, order, mat3_frame((vec3){0, 0, 1}, normal),
                      center};
}

e3sym_result *detect_raster(const e3sym_raster *raster, const e3sym_options *options) {
    e3sym_cloud *cloud;
    e3sym_result *result;
    REQUIRE_OK(e3sym_raster_cloud(raster, options, &cloud, &error));
    REQUIRE_OK(e3sym_detect(cloud, NULL, options, &result, &error));
    e3sym_cloud_free(cloud);
    return result;
}
