/* Round shapes, and a lumpy one with no symmetry. */
#include "samples/recipe.h"

enum {
    RINGS = E3_ROUND_SIDES / 2,
    LUMPS = 6
};

e3_solid e3_make_vase(uint64_t seed) {
    e3_random random = {seed};
    double radius = e3_about(0.2, &random), belly = e3_about(0.1, &random);
    double waves = e3_about(0.95, &random);
    e3_corner profile[RINGS + 3] = {{0, 0}};
    for (int ring = 0; ring <= RINGS; ring++) {
        double z = (double)ring / RINGS;
        profile[ring + 1] = (e3_corner){radius + belly * sin(2 * E3_PI * waves * z), z};
    }
    profile[RINGS + 2] = (e3_corner){0, 0.85};
    e3_solid vase = e3_upright(E3_CINFV, 0);
    e3_add_lathe(&vase, profile, E3_COUNT_OF(profile), E3_ROUND_SIDES);
    return vase;
}

e3_solid e3_make_cylinder(uint64_t seed) {
    e3_random random = {seed};
    double radius = e3_about(0.2, &random), half = e3_about(0.46, &random);
    e3_corner profile[] = {{0, -half}, {radius, -half}, {radius, half}, {0, half}};
    e3_solid cylinder = e3_upright(E3_DINFH, 0);
    e3_add_lathe(&cylinder, profile, E3_COUNT_OF(profile), E3_ROUND_SIDES);
    return cylinder;
}

static void add_ball(e3_solid *solid, double radius) {
    e3_corner profile[RINGS + 1];
    for (int ring = 0; ring <= RINGS; ring++) {
        double angle = E3_PI * ring / RINGS;
        profile[ring] = (e3_corner){ring % RINGS ? radius * sin(angle) : 0, -radius * cos(angle)};
    }
    e3_add_lathe(solid, profile, E3_COUNT_OF(profile), E3_ROUND_SIDES);
}

e3_solid e3_make_sphere(uint64_t seed) {
    e3_random random = {seed};
    e3_solid sphere = e3_upright(E3_KH, 0);
    add_ball(&sphere, e3_about(0.5, &random));
    return sphere;
}

/* Lumps of unlike heights, each near a place of its own, so that no seed is symmetric by chance. */
e3_solid e3_make_blob(uint64_t seed) {
    static const vec3 places[LUMPS] = {{0.1, 0, 1},       {1, 0.1, 0.2},   {-0.3, 1, 0.3},
                                       {0.6, -0.8, -0.7}, {-1, 0.2, -0.9}, {-0.6, -0.7, 0.5}};
    static const double heights[LUMPS] = {1.3, 0.85, 0.5, 0.6, -0.45, -0.35};
    e3_random random = {seed};
    e3_solid blob = e3_upright(E3_CN, 1);
    add_ball(&blob, 0.3);
    for (int lump = 0; lump < LUMPS; lump++) {
        vec3 peak = vec3_unit(vec3_step(places[lump], 0.12, e3_random_direction(&random)));
        double height = e3_about(heights[lump], &random);
        for (size_t i = 0; i < blob.point_count; i++) {
            double nearness = vec3_dot(vec3_unit(blob.points[i]), peak);
            blob.points[i] = vec3_scale(blob.points[i], 1 + height * exp(7 * (nearness - 1)));
        }
    }
    return blob;
}
