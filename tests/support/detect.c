#include "support/detect.h"

#include "support/forms.h"
#include "support/require.h"

e3sym_options default_options(void) {
    e3sym_options options;
    e3sym_options_init(&options, sizeof options);
    return options;
}

e3sym_cloud *cloud_of(const e3_solid *solid, const e3sym_options *options) {
    e3sym_shape shape = e3_solid_shape(solid);
    e3sym_cloud *cloud;
    REQUIRE_OK(e3sym_cloud_create(&shape, options, &cloud, &error));
    return cloud;
}

e3sym_result *detect_shape(const e3sym_shape *shape, const e3sym_options *options) {
    e3sym_cloud *cloud;
    e3sym_result *result;
    REQUIRE_OK(e3sym_cloud_create(shape, options, &cloud, &error));
    REQUIRE_OK(e3sym_detect(cloud, NULL, options, &result, &error));
    e3sym_cloud_free(cloud);
    return result;
}

e3sym_result *detect_solid(const e3_solid *solid, const e3sym_options *options) {
    e3sym_shape shape = e3_solid_shape(solid);
    return detect_shape(&shape, options);
}

bool is_true_mirror(const e3_solid *solid, const e3sym_plane *plane, double slack) {
    vec3 normal = {plane->normal[0], plane->normal[1], plane->normal[2]};
    e3_group mirror = e3_group_of_mirror(normal, (vec3){0, 0, 0}), centered = solid->group;
    centered.center = mirror.center;

    /* A group's centre can lie far along its mirror, so the gap is taken beside the shape. */
    vec3 middle = {0, 0, 0};
    for (size_t i = 0; i < solid->point_count; i++)
        middle = vec3_step(middle, 1 / (double)solid->point_count, solid->points[i]);
    vec3 fixed = solid->group.center, z = solid->group.frame.row[2];
    if (solid->group.family == E3_CNH && solid->group.order == 1)
        fixed = vec3_add(fixed, vec3_across(vec3_sub(middle, fixed), z));
    else if (solid->group.family == E3_CNV || solid->group.family == E3_CINFV)
        fixed = vec3_step(fixed, vec3_dot(vec3_sub(middle, fixed), z), z);

    return fabs(vec3_dot(normal, fixed) + plane->offset) <= slack * diagonal_of(solid) &&
           e3_group_contains(&centered, &mirror, slack);
}
