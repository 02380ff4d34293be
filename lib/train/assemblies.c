/* Random assemblies of slabs, rods, turned parts and bent tubes. Most are built with one mirror,
 * some with more or with none, as made things are. Training is never told which. */
#include "samples/parts.h"
#include "train/corpus.h"

enum {
    SIDES = 12,
    RINGS = 9,
    MOST_PARTS = 9
};

static double log_between(double low, double high, e3_random *random) {
    return exp(e3_between(log(low), log(high), random));
}

/* The parts fill about -1 to 1 on each axis. */
static void add_tapered_box(e3_solid *part, e3_random *random) {
    double taper = e3_happens(0.6, random) ? 1 : e3_between(0.3, 1, random);
    e3_add_box(part, (vec3){-1, -1, -1}, (vec3){1, 1, 1});
    for (size_t i = 0; i < part->point_count; i++)
        part->points[i].x *= part->points[i].z > 0 ? taper : 1;
}

/* From a cylinder to an ellipsoid, with a waist or a belly. */
static void add_turned_part(e3_solid *part, e3_random *random) {
    double roundness = e3_between(0, 0.6, random), wave = e3_between(0, 0.4, random);
    double frequency = e3_between(1, 5, random), phase = e3_between(0, 2 * E3_PI, random);
    e3_corner profile[RINGS + 2] = {{0, -1}};
    for (int ring = 1; ring <= RINGS; ring++) {
        double angle = E3_PI * ring / (RINGS + 1), z = -cos(angle);
        double radius = pow(sin(angle), 2 * roundness) * (1 + wave * sin(frequency * z + phase));
        profile[ring] = (e3_corner){radius / (1 + wave), z};
    }
    profile[RINGS + 1] = (e3_corner){0, 1};
    /* Some are open at the top, as a bowl is. */
    e3_add_lathe(part, profile, e3_happens(0.3, random) ? RINGS - 1 : RINGS + 2, SIDES);
}

static void add_bent_tube(e3_solid *part, e3_random *random) {
    double arc = e3_between(1, 2 * E3_PI, random), width = log_between(0.03, 0.3, random);
    e3_loft loft = e3_loft_begin(part);
    for (int ring = 0; ring < RINGS; ring++) {
        for (int side = 0; side < SIDES; side++) {
            vec3 across = e3_polar(1, 2 * E3_PI * side / SIDES, 0);
            e3_solid_add_point(part,
                               e3_polar(1 + width * across.x, arc * ring / (RINGS - 1), -across.y));
        }
        e3_loft_end_ring(&loft);
    }
}

/* Half-extents: of a rod, a slab or a block. */
static vec3 random_extents(double size, e3_random *random) {
    double thin = log_between(0.01, 0.08, random), form = e3_random_uniform(random);
    vec3 extents;
    extents.x = size * e3_between(0.3, 1, random);
    extents.y = size * e3_between(0.3, 1, random);
    extents.z = size * e3_between(0.3, 1, random);
    if (form < 0.3)
        return (vec3){thin * e3_between(0.5, 1, random), thin, size};
    return form < 0.65 ? (vec3){extents.x, extents.y, thin} : extents;
}

/* Along the axes in any order, and sometimes tilted. */
static mat3 random_placement(vec3 extents, e3_random *random) {
    mat3 stretch = {{{extents.x, 0, 0}, {0, extents.y, 0}, {0, 0, extents.z}}};
    mat3 axes =
        mat3_rotation(vec3_unit((vec3){1, 1, 1}), 2 * E3_PI / 3 * e3_random_below(random, 3));
    vec3 pivot = e3_happens(0.6, random) ? (vec3){1, 0, 0} : e3_random_direction(random);
    double tilt = e3_happens(0.35, random) ? e3_between(-0.8, 0.8, random) : 0;
    return mat3_multiply(mat3_rotation(pivot, tilt), mat3_multiply(axes, stretch));
}

static vec3 random_vertex(const e3_solid *solid, e3_random *random) {
    return solid->points[e3_random_below(random, (uint32_t)solid->point_count)];
}

/* A part touches what is there already, and the first lies at the origin. */
static void add_part(e3_solid *solid, e3_random *random) {
    e3_solid part = {0};
    double kind = e3_random_uniform(random);
    (kind < 0.5 ? add_tapered_box : kind < 0.85 ? add_turned_part : add_bent_tube)(&part, random);
    double size = solid->point_count ? log_between(0.15, 1, random) : 1;
    mat3 placement = random_placement(random_extents(size, random), random);
    vec3 shift = {0};
    if (solid->point_count && !part.failed) {
        vec3 joint = vec3_scale(random_vertex(solid, random), e3_between(0.5, 1, random));
        shift = vec3_step(joint, -0.9, mat3_apply(placement, random_vertex(&part, random)));
        shift.x *= e3_happens(0.4, random) ? 0 : 1;
    }
    e3_solid_append(solid, &part, placement, shift);
    e3_solid_free(&part);
}

static vec3 corner_of(const e3_solid *solid, size_t triangle, int corner) {
    return solid->points[solid->triangles[triangle][corner]];
}

static double area_of(const e3_solid *solid, size_t triangle) {
    vec3 a = corner_of(solid, triangle, 0);
    return vec3_length(vec3_cross(vec3_sub(corner_of(solid, triangle, 1), a),
                                  vec3_sub(corner_of(solid, triangle, 2), a)));
}

/* One point in each of equal parts of the area, shuffled as they come. */
static void draw_points(const e3_solid *solid, e3_training_shape *shape, e3_random *random) {
    double total = 0, passed = area_of(solid, 0);
    for (size_t triangle = 0; triangle < solid->triangle_count; triangle++)
        total += area_of(solid, triangle);
    shape->count = E3_TRAINING_POINTS;
    size_t triangle = 0;
    for (int i = 0; i < shape->count; i++) {
        while (passed < (i + 0.5) * total / shape->count && triangle + 1 < solid->triangle_count)
            passed += area_of(solid, ++triangle);
        double u = sqrt(e3_random_uniform(random)), v = e3_random_uniform(random);
        vec3 point = vec3_scale(corner_of(solid, triangle, 0), 1 - u);
        point = vec3_step(point, u * v, corner_of(solid, triangle, 1));
        point = vec3_step(point, u * (1 - v), corner_of(solid, triangle, 2));
        uint32_t slot = e3_random_below(random, (uint32_t)i + 1);
        if ((int)slot != i)
            shape->points[i] = shape->points[slot];
        shape->points[slot] = vec3_narrow(point);
    }
}

/* Sends each point to one of its images under the shape's group. */
static void symmetrize(e3_training_shape *shape, e3_random *random) {
    bool across_x = e3_happens(0.8, random), across_y = across_x && e3_happens(0.2, random);
    uint32_t order = e3_happens(0.05, random) ? 3 + e3_random_below(random, 4) : 1;
    for (vec3f *point = shape->points; point < shape->points + shape->count; point++) {
        point->x *= across_x && e3_happens(0.5, random) ? -1 : 1;
        point->y *= across_y && e3_happens(0.5, random) ? -1 : 1;
        if (order > 1) {
            double angle = 2 * E3_PI * e3_random_below(random, order) / order;
            *point =
                vec3_narrow(mat3_apply(mat3_rotation((vec3){0, 0, 1}, angle), vec3_widen(*point)));
        }
    }
}

e3sym_status e3_generate_assembly(uint64_t seed, e3_training_shape *shape, e3sym_error *error) {
    e3_random random = {e3_hash(seed)};
    e3_solid solid = {0};
    for (uint32_t parts = 2 + e3_random_below(&random, MOST_PARTS - 1); parts > 0; parts--)
        add_part(&solid, &random);
    bool failed = solid.failed || !solid.triangles;
    if (!failed)
        draw_points(&solid, shape, &random);
    e3_solid_free(&solid);
    if (failed)
        return e3_out_of_memory(error);
    symmetrize(shape, &random);
    e3_training_shape_normalize(shape);
    return E3SYM_OK;
}
