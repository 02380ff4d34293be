/* Everyday things with one or a few mirrors. */
#include "samples/recipe.h"

/* Takes a part that was built along z to lie along x, with its own x along y. */
static const mat3 z_to_x = {{{0, 0, 1}, {1, 0, 0}, {0, 1, 0}}};

/* Adds a part and its image in x = 0, and frees the part. */
static void add_both_sides(e3_solid *solid, e3_solid *part, mat3 linear, vec3 shift) {
    mat3 mirror = mat3_mirror((vec3){1, 0, 0});
    e3_solid_append(solid, part, linear, shift);
    e3_solid_append(solid, part, mat3_multiply(mirror, linear), mat3_apply(mirror, shift));
    e3_solid_free(part);
}

static void add_box_pair(e3_solid *solid, vec3 low, vec3 high) {
    e3_add_box(solid, low, high);
    e3_add_box(solid, (vec3){-high.x, low.y, low.z}, (vec3){-low.x, high.y, high.z});
}

/* A slab on four legs, of half-width x, half-depth y and height z. */
static void add_stool(e3_solid *solid, vec3 size, double leg) {
    double under = size.z - leg;
    e3_add_box(solid, (vec3){-size.x, -size.y, under}, size);
    add_box_pair(solid, (vec3){size.x - leg, size.y - leg, 0}, (vec3){size.x, size.y, under});
    add_box_pair(solid, (vec3){size.x - leg, -size.y, 0}, (vec3){size.x, leg - size.y, under});
}

e3_solid e3_make_chair(uint64_t seed) {
    e3_random random = {seed};
    double x = e3_about(0.23, &random), y = e3_about(0.21, &random);
    double seat = e3_about(0.44, &random), top = seat + e3_about(0.46, &random);
    double leg = e3_about(0.04, &random), rail = e3_about(0.09, &random);
    e3_solid chair = e3_bilateral();
    add_stool(&chair, (vec3){x, y, seat}, leg);
    add_box_pair(&chair, (vec3){x - leg, y - leg, seat}, (vec3){x, y, top});
    for (int i = 0; i < 2; i++) {
        double high = top - 1.8 * rail * i;
        e3_add_box(&chair, (vec3){leg - x, y - leg / 2, high - rail}, (vec3){x - leg, y, high});
    }
    return chair;
}

e3_solid e3_make_table(uint64_t seed) {
    e3_random random = {seed};
    double x = e3_about(0.5, &random), y = e3_about(0.27, &random), z = e3_about(0.42, &random);
    e3_solid table = e3_upright(E3_CNV, 2);
    add_stool(&table, (vec3){x, y, z}, e3_about(0.045, &random));
    return table;
}

e3_solid e3_make_plate(uint64_t seed) {
    e3_random random = {seed};
    double x = e3_about(0.5, &random), y = e3_about(0.3, &random), z = e3_about(0.003, &random);
    e3_solid plate = e3_upright(E3_DNH, 2);
    e3_add_box(&plate, (vec3){-x, -y, -z}, (vec3){x, y, z});
    return plate;
}

e3_solid e3_make_knife(uint64_t seed) {
    e3_random random = {seed};
    double tip = e3_about(0.6, &random), edge = e3_about(0.12, &random);
    double grip = e3_about(0.36, &random);
    e3_corner outline[] = {{0, 0}, {edge, 0}, {edge, 0.5 * tip}, {0.7 * edge, 0.8 * tip}, {0, tip}};
    e3_solid knife = e3_bilateral(), blade = {0};
    e3_add_prism(&blade, outline, E3_COUNT_OF(outline), -0.002, 0.002);
    e3_solid_append(&knife, &blade, z_to_x, (vec3){0, 0, 0});
    e3_solid_free(&blade);
    e3_add_box(&knife, (vec3){-0.012, 0, -grip}, (vec3){0.012, 0.045, 0});
    return knife;
}

/* A swept, tapered wing from its root at the origin along x. The nose is toward -y. */
static e3_solid wing(double span, double chord) {
    e3_corner outline[] = {
        {0, 0}, {span, 0.45 * span}, {span, 0.45 * span + chord / 3}, {0, chord}};
    e3_solid solid = {0};
    e3_add_prism(&solid, outline, E3_COUNT_OF(outline), -0.006, 0.006);
    return solid;
}

/* A streamlined body from its nose at the origin along y. */
static e3_solid pod(double length, double radius) {
    e3_corner profile[] = {{0, 0}, {0.6, 0.04}, {1, 0.14}, {1, 0.7}, {0.3, 0.98}, {0, 1}};
    mat3 stretch = {{{radius, 0, 0}, {0, 0, length}, {0, radius, 0}}};
    e3_solid unit = {0}, solid = {0};
    e3_add_lathe(&unit, profile, E3_COUNT_OF(profile), E3_ROUND_SIDES / 2);
    e3_solid_append(&solid, &unit, stretch, (vec3){0, 0, 0});
    e3_solid_free(&unit);
    return solid;
}

e3_solid e3_make_aeroplane(uint64_t seed) {
    e3_random random = {seed};
    double radius = e3_about(0.055, &random), span = e3_about(0.46, &random);
    double chord = e3_about(0.2, &random), tail = e3_about(0.19, &random);
    e3_solid plane = e3_bilateral(), body = pod(1, radius), fin = wing(1.15 * tail, 0.15);
    e3_solid main_wing = wing(span, chord), tail_wing = wing(tail, 0.1), engine = pod(0.15, 0.03);
    mat3 dihedral = mat3_rotation((vec3){0, 1, 0}, -0.12);
    e3_solid_append(&plane, &body, mat3_identity(), (vec3){0, -0.5, 0});
    e3_solid_append(&plane, &fin, mat3_rotation((vec3){0, 1, 0}, -E3_PI / 2), (vec3){0, 0.32, 0});
    add_both_sides(&plane, &main_wing, dihedral, (vec3){0, -0.16, -radius / 2});
    add_both_sides(&plane, &tail_wing, dihedral, (vec3){0, 0.36, 0});
    add_both_sides(&plane, &engine, mat3_identity(), (vec3){0.4 * span, -0.15, -radius / 2});
    e3_solid_free(&body);
    e3_solid_free(&fin);
    return plane;
}

e3_solid e3_make_pot(uint64_t seed) {
    e3_random random = {seed};
    double radius = e3_about(0.27, &random), height = e3_about(0.3, &random);
    double reach = radius + e3_about(0.46, &random), inner = radius - 0.015;
    e3_corner profile[] = {{0, 0},          {0.9 * radius, 0},   {radius, height},
                           {inner, height}, {0.9 * inner, 0.02}, {0, 0.02}};
    e3_solid pot = e3_bilateral();
    e3_add_lathe(&pot, profile, E3_COUNT_OF(profile), E3_ROUND_SIDES);
    e3_add_box(&pot, (vec3){-0.045, inner, height - 0.06}, (vec3){0.045, reach, height - 0.02});
    return pot;
}
