/* A shape for any point group: the orbit of a scalene tetrahedron that no element leaves in place.
 */
#include "samples/recipe.h"

/* Three directions, anticlockwise from outside, about a region that holds no axis of the group. */
static mat3 chamber(const e3_group *group) {
    const double golden = (1 + sqrt(5)) / 2;
    if (group->family < E3_T) {
        int turns = group->family == E3_S2N || group->family == E3_DND ? 4 : 2;
        double wedge = 2 * E3_PI / (turns * e3_max_int(group->order, 2));
        /* The lean keeps a narrow wedge from being its own mirror image. */
        double lean = e3_max(0, 0.6 - wedge);
        return (mat3){{e3_polar(0.5, lean, 1), {1, 0, 0}, e3_polar(1, wedge, 0)}};
    }
    if (group->family != E3_I && group->family != E3_IH)
        return (mat3){{{0, 0, 1}, {1, 0, 1}, {1, 1, 1}}};
    vec3 five_fold = mat3_apply_transposed(group->frame, (vec3){0, 1, golden});
    e3_group turn = e3_group_of_rotation(five_fold, group->center, 5);
    return e3_group_contains(group, &turn, 1e-6)
               ? (mat3){{{0, 0, 1}, {1 / golden, 0, golden}, {0, 1, golden}}}
               : (mat3){{{0, 0, 1}, {1, 0, golden}, {0, 1 / golden, golden}}};
}

/* A spike from the centre, whose three outer corners are at unlike distances. */
static e3_solid motif(const e3_group *group, uint64_t seed) {
    static const double radii[3] = {0.37, 0.52, 0.24};
    e3_random random = {seed};
    mat3 corners = chamber(group);
    vec3 middle = vec3_unit(mat3_apply_transposed(corners, (vec3){1, 1, 1}));
    e3_solid spike = {0};
    uint32_t apex = e3_solid_add_point(&spike, group->center);
    for (uint32_t i = 0; i < 3; i++) {
        vec3 out = vec3_unit(vec3_step(vec3_unit(corners.row[i]), e3_about(0.25, &random), middle));
        double radius = radii[i] * sqrt(e3_about(1, &random));
        out = mat3_apply_transposed(group->frame, out);
        e3_solid_add_point(&spike, vec3_step(group->center, radius, out));
        e3_solid_add_triangle(&spike, apex, 1 + (i + 1) % 3, 1 + i);
    }
    e3_solid_add_triangle(&spike, 1, 2, 3);
    return spike;
}

e3_solid e3_make_symmetric(const e3_group *group, uint64_t seed) {
    int size = e3_group_size(group);
    if (size == 0) {
        e3_solid round = group->family == E3_CINFV   ? e3_make_vase(seed)
                         : group->family == E3_DINFH ? e3_make_cylinder(seed)
                                                     : e3_make_sphere(seed);
        e3_solid_place(&round, mat3_transposed(group->frame), 1, group->center);
        return round;
    }
    e3_solid solid = {.group = *group}, spike = motif(group, seed);
    for (int i = 0; i < size; i++) {
        e3_isometry element = e3_group_element(group, i);
        e3_solid_append(&solid, &spike, element.linear, element.shift);
    }
    e3_solid_free(&spike);
    return solid;
}
