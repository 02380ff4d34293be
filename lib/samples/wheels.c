/* Gears and propellers: shapes with one axis of any order. */
#include "samples/recipe.h"

enum {
    TOOTH_CORNERS = 4,
    LEAST_SIDES = E3_ROUND_SIDES,
    HELIX_LAYERS = 6,
    BLADE_SECTIONS = 8
};

static const double bore_radius = 0.1;

typedef struct {
    int teeth;
    double depth; /* of a tooth, as a share of the radius at its tip */
    double half_width;
    double twist; /* from the middle to a face, in radians */
    double taper; /* the top face's radius, as a share of the bottom's */
} gear;

static gear usual_gear(int teeth, uint64_t seed) {
    e3_random random = {seed};
    /* Standard teeth are 2.25 modules deep, on a wheel whose tips are teeth + 2 modules across. */
    double depth = e3_min(4.5 / (teeth + 2), 0.55);
    return (gear){teeth, depth, e3_about(0.1, &random), 0, 1};
}

/* One ring about z. A tooth is centred on the x axis, and has straight flanks. */
static void add_gear_ring(e3_loft *loft, const gear *g, double radius, double depth, double z) {
    static const double pitch_shares[TOOTH_CORNERS + 1] = {-0.33, -0.14, 0.14, 0.33, 0.67};
    static const double roots[TOOTH_CORNERS + 1] = {1, 0, 0, 1, 1};
    int steps = 1 + LEAST_SIDES / (TOOTH_CORNERS * g->teeth + 1); /* keeps the bore round */
    for (int i = 0; i < g->teeth * TOOTH_CORNERS * steps; i++) {
        int tooth = i / (TOOTH_CORNERS * steps), corner = i / steps % TOOTH_CORNERS;
        double along = (double)(i % steps) / steps;
        double share = (1 - along) * pitch_shares[corner] + along * pitch_shares[corner + 1];
        double root = (1 - along) * roots[corner] + along * roots[corner + 1];
        double angle = 2 * E3_PI * (tooth + share) / g->teeth + g->twist * z / g->half_width;
        e3_solid_add_point(loft->solid, e3_polar(radius * (1 - depth * root), angle, z));
    }
    e3_loft_end_ring(loft);
}

static e3_solid make_gear(const gear *g, e3_family family) {
    e3_solid solid = e3_upright(family, g->teeth);
    e3_loft loft = e3_loft_begin(&solid);
    int layers = g->twist == 0 ? 1 : HELIX_LAYERS;
    add_gear_ring(&loft, g, bore_radius, 0, -g->half_width);
    for (int layer = 0; layer <= layers; layer++) {
        double up = (double)layer / layers, radius = 0.5 * (1 + up * (g->taper - 1));
        add_gear_ring(&loft, g, radius, g->depth, (2 * up - 1) * g->half_width);
    }
    for (int layer = layers; layer >= 0; layer--)
        add_gear_ring(&loft, g, bore_radius, 0, (2.0 * layer / layers - 1) * g->half_width);
    return solid;
}

e3_solid e3_make_spur_gear(int teeth, uint64_t seed) {
    gear g = usual_gear(teeth, seed);
    return make_gear(&g, E3_DNH);
}

e3_solid e3_make_helical_gear(int teeth, uint64_t seed) {
    gear g = usual_gear(teeth, seed);
    g.twist = g.half_width / 0.5 * tan(E3_PI / 6); /* a helix angle of 30 degrees at the tips */
    return make_gear(&g, E3_DN);
}

e3_solid e3_make_bevel_gear(int teeth, uint64_t seed) {
    gear g = usual_gear(teeth, seed);
    g.taper = 0.62;
    return make_gear(&g, E3_CNV);
}

/* Along x, swept back, and less steep toward its tip. */
static e3_solid blade(double chord, double pitch) {
    static const e3_corner section[] = {{-0.5, 0}, {0, -0.03}, {0.5, 0}, {-0.1, 0.07}};
    e3_solid solid = {0};
    e3_loft loft = e3_loft_begin(&solid);
    e3_loft_tip(&loft, (vec3){0.04, 0, 0});
    for (int ring = 0; ring < BLADE_SECTIONS; ring++) {
        double out = (double)ring / BLADE_SECTIONS, width = chord * sin(E3_PI * (0.15 + 0.8 * out));
        mat3 tilt = mat3_rotation((vec3){1, 0, 0}, pitch * (1 - 0.5 * out));
        vec3 middle = {0.06 + 0.44 * out, 0.1 * out * out, 0};
        for (int i = 0; i < E3_COUNT_OF(section); i++) {
            vec3 corner = mat3_apply(tilt, (vec3){0, section[i].x, section[i].y});
            e3_solid_add_point(&solid, vec3_step(middle, width, corner));
        }
        e3_loft_end_ring(&loft);
    }
    e3_loft_tip(&loft, (vec3){0.5, 0.1, 0});
    return solid;
}

e3_solid e3_make_propeller(int blades, uint64_t seed) {
    e3_random random = {seed};
    double chord = e3_about(0.17, &random), pitch = e3_about(0.9, &random);
    e3_corner hub[] = {{0, -0.06}, {0.09, -0.06}, {0.09, 0.06}, {0.06, 0.17}, {0, 0.24}};
    e3_solid propeller = e3_upright(E3_CN, blades), one = blade(chord, pitch);
    e3_add_lathe(&propeller, hub, E3_COUNT_OF(hub), blades * (1 + (LEAST_SIDES - 1) / blades));
    for (int i = 0; i < blades; i++) {
        mat3 turn = mat3_rotation((vec3){0, 0, 1}, 2 * E3_PI * i / blades);
        e3_solid_append(&propeller, &one, turn, (vec3){0, 0, 0});
    }
    e3_solid_free(&one);
    return propeller;
}
