#include "support/damaged.h"

#include "base/select.h"
#include "samples/recipe.h"
#include "support/require.h"

#include <string.h>

enum {
    PROFILE_RINGS = 8,
    SIDES = 16,
    PROBES = 256
};

static double between(double low, double high, e3_random *random) {
    return low + (high - low) * e3_random_uniform(random);
}

static bool one_in(uint32_t times, e3_random *random) {
    return e3_random_below(random, times) == 0;
}

/* A box, a drum or a lump that fills the cube from -1 to 1. */
static e3_solid make_unit_part(bool rounded, e3_random *random) {
    e3_solid part = {0};
    if (!rounded) {
        e3_add_box(&part, (vec3){-1, -1, -1}, (vec3){1, 1, 1});
        return part;
    }
    double fullness = between(0.1, 1, random), taper = between(0, 0.5, random);
    e3_corner profile[PROFILE_RINGS + 1];
    for (int ring = 0; ring <= PROFILE_RINGS; ring++) {
        double angle = E3_PI * ring / PROFILE_RINGS, z = -cos(angle);
        double radius = ring % PROFILE_RINGS ? pow(sin(angle), fullness) : 0;
        profile[ring] = (e3_corner){radius * (1 - taper * (1 + z) / 2), z};
    }
    e3_add_lathe(&part, profile, PROFILE_RINGS + 1, SIDES);
    return part;
}

/* Adds a part, and its images in x = 0 and y = 0 as far as there are mirrors. */
static void add_part(e3_solid *solid, const double half[3], const double middle[3], int mirrors,
                     bool rounded, e3_random *random) {
    e3_solid part = make_unit_part(rounded, random);
    uint32_t first = e3_random_below(random, 3);
    mat3 linear;
    for (uint32_t axis = 0; axis < 3; axis++)
        linear.row[axis] = vec3_scale(mat3_identity().row[(first + axis) % 3], half[axis]);
    if (one_in(3, random)) {
        vec3 hinge = mat3_identity().row[e3_random_below(random, 3)];
        linear = mat3_multiply(mat3_rotation(hinge, between(-0.5, 0.5, random)), linear);
    }
    for (int image = 0; image < 1 << mirrors; image++) {
        mat3 flip = {{{image & 1 ? -1 : 1, 0, 0}, {0, image & 2 ? -1 : 1, 0}, {0, 0, 1}}};
        e3_solid_append(solid, &part, mat3_multiply(flip, linear),
                        mat3_apply(flip, (vec3){middle[0], middle[1], middle[2]}));
    }
    e3_solid_free(&part);
}

e3_solid make_assembly(int mirrors, uint64_t seed) {
    e3_random random = {e3_hash(seed)};
    e3_solid solid =
        mirrors == 1 ? e3_bilateral() : e3_upright(mirrors ? E3_CNV : E3_CN, mirrors ? 2 : 1);
    double room[3], roundness = e3_random_uniform(&random);
    for (int axis = 0; axis < 3; axis++)
        room[axis] = between(0.12, 0.5, &random);
    /* Few parts may well have a mirror by chance. */
    int parts = (mirrors ? 3 : 6) + (int)e3_random_below(&random, 5);
    for (int i = 0; i < parts; i++) {
        /* A part spans the room along some axes, and along the others is thin and often flush. */
        uint32_t spans = 1 + e3_random_below(&random, i == 0 ? 7 : 6);
        double half[3], middle[3];
        for (int axis = 0; axis < 3; axis++) {
            bool is_long = spans >> axis & 1,
                 centered = is_long && axis < mirrors && !one_in(4, &random);
            half[axis] = is_long ? room[axis] * between(0.35, 1, &random)
                                 : 0.005 * pow(12, e3_random_uniform(&random));
            middle[axis] = (room[axis] - half[axis]) * e3_clamp(between(-2, 2, &random), -1, 1);
            middle[axis] *= !centered;
        }
        add_part(&solid, half, middle, mirrors, e3_random_uniform(&random) < roundness, &random);
    }
    REQUIRE(solid.points);
    if (one_in(3, &random)) {
        double half[3] = {between(0.01, 0.05, &random), 0.02, 0.03}, middle[3];
        vec3 corner = solid.points[e3_random_below(&random, (uint32_t)solid.point_count)];
        middle[0] = corner.x;
        middle[1] = corner.y;
        middle[2] = corner.z;
        add_part(&solid, half, middle, 0, false, &random);
    }
    REQUIRE(!solid.failed);
    return solid;
}

e3_solid make_smooth_body(uint64_t seed) {
    enum {
        LUMPS = 7
    };
    e3_random random = {e3_hash(seed)};
    e3_solid body = e3_make_sphere(seed);
    body.group = e3_bilateral().group;
    for (int lump = 0; lump < LUMPS; lump++) {
        vec3 peak = e3_random_direction(&random);
        double height = between(-0.3, 0.7, &random), sharpness = between(4, 30, &random);
        for (vec3 *p = body.points; p < body.points + body.point_count; p++) {
            vec3 way = vec3_unit(*p), other = {-way.x, way.y, way.z};
            *p = vec3_scale(*p, 1 + height * (exp(sharpness * (vec3_dot(way, peak) - 1)) +
                                              exp(sharpness * (vec3_dot(other, peak) - 1))));
        }
    }
    return body;
}

/* Keeps the point nearest the middle of each cell of a turned grid, as a voxel filter does. */
static void even_out(e3_solid *cloud, e3_random *random) {
    enum {
        SIDE = 128
    };
    mat3 grid =
        mat3_scale(e3_random_rotation(random), between(55, 75, random) / diagonal_of(cloud));
    uint32_t *kept = calloc((size_t)SIDE * SIDE * SIDE, sizeof *kept),
             count = 0; /* counted from 1 */
    double *gaps = calloc(cloud->point_count, sizeof *gaps);
    REQUIRE(kept && gaps);
    for (size_t i = 0; i < cloud->point_count; i++) {
        vec3 at = mat3_apply(grid, cloud->points[i]),
             cell = {round(at.x), round(at.y), round(at.z)};
        uint32_t *slot =
            &kept[((uint32_t)(int)cell.z % SIDE * SIDE + (uint32_t)(int)cell.y % SIDE) * SIDE +
                  (uint32_t)(int)cell.x % SIDE];
        if (*slot && gaps[*slot - 1] < vec3_distance(at, cell))
            continue;
        *slot = *slot ? *slot : ++count;
        gaps[*slot - 1] = vec3_distance(at, cell);
        cloud->points[*slot - 1] = cloud->points[i];
    }
    cloud->point_count = count;
    free(kept);
    free(gaps);
    shuffle(cloud, random);
}

void slice_off(e3_solid *cloud, double share, vec3 direction) {
    size_t count = cloud->point_count;
    float *heights = calloc(count, sizeof *heights);
    REQUIRE(heights);
    for (size_t i = 0; i < count; i++)
        heights[i] = (float)vec3_dot(cloud->points[i], direction);
    double limit = e3_quantile(heights, (int)count, 1 - share);
    free(heights);
    cloud->point_count = 0;
    for (size_t i = 0; i < count; i++)
        if (vec3_dot(cloud->points[i], direction) <= limit)
            cloud->points[cloud->point_count++] = cloud->points[i];
}

/* A tapering tube along a sum of waves, from the origin. */
static e3_solid make_tube(int waves, double radius, e3_random *random) {
    enum {
        RINGS = 32,
        TUBE_SIDES = 10
    };
    vec3 sways[4], side = e3_random_direction(random), at = {0, 0, 0};
    double phases[4], taper = between(0, 0.8, random), flat = between(0.5, 1, random);
    for (int k = 0; k <= waves; k++) {
        sways[k] = vec3_scale(e3_random_direction(random), k && waves == 1 ? 0.6 : 1);
        phases[k] = between(0, 2 * E3_PI, random);
    }
    e3_solid tube = e3_upright(E3_CN, 1);
    e3_loft loft = e3_loft_begin(&tube);
    e3_loft_tip(&loft, at);
    for (int ring = 0; ring < RINGS; ring++) {
        vec3 ahead = vec3_scale(sways[0], waves == 1 ? 1 : 0.4);
        for (int k = 1; k <= waves; k++)
            ahead = vec3_step(ahead, sin(3.5 * k * ring / RINGS + phases[k]), sways[k]);
        mat3 frame = mat3_frame(ahead, side);
        side = frame.row[0];
        at = vec3_step(at, 1.0 / RINGS * (waves == 1 ? 1 : 2), frame.row[2]);
        for (int i = 0; i < TUBE_SIDES; i++) {
            vec3 out = e3_polar(radius * (1 - taper * ring / RINGS), 2 * E3_PI * i / TUBE_SIDES, 0);
            out.y *= flat;
            e3_solid_add_point(&tube, vec3_add(at, mat3_apply_transposed(frame, out)));
        }
        e3_loft_end_ring(&loft);
    }
    e3_loft_tip(&loft, at);
    return tube;
}

e3_solid make_vine(e3_random *random) {
    int waves = 2 + one_in(2, random);
    return make_tube(waves, between(0.02, 0.12, random), random);
}

void warp(e3_solid *solid, double wavelength, double size, e3_random *random) {
    enum {
        WAVES = 4
    };
    double diagonal = diagonal_of(solid), phases[WAVES];
    vec3 numbers[WAVES], ways[WAVES];
    for (int k = 0; k < WAVES; k++) {
        double number = between(4, 9, random) / (wavelength * diagonal);
        numbers[k] = vec3_scale(e3_random_direction(random), number);
        ways[k] = vec3_scale(e3_random_direction(random), size * diagonal * sqrt(2.0 / WAVES));
        phases[k] = between(0, 2 * E3_PI, random);
    }
    for (vec3 *p = solid->points; p < solid->points + solid->point_count; p++) {
        vec3 from = *p;
        for (int k = 0; k < WAVES; k++)
            *p = vec3_step(*p, sinf((float)(vec3_dot(numbers[k], from) + phases[k])), ways[k]);
    }
}

/* A body with bulges and limbs, of which a mirrored one may hold one otherwise. Some are stretched,
 * some flattened, and some are open shells, as the scan of a face is. */
static e3_solid make_creature(bool mirrored, uint64_t seed, e3_random *random) {
    const mat3 flip = mat3_mirror((vec3){1, 0, 0});
    e3_solid half = make_smooth_body(seed), body = mirrored ? e3_bilateral() : e3_upright(E3_CN, 1);
    mat3 stretch = {0};
    stretch.row[0].x = between(0.3, 1, random);
    stretch.row[1].y = between(0.3, 1, random);
    stretch.row[2].z = between(0.5, 1, random);
    bool shell = one_in(3, random);
    if (shell) {
        size_t kept = 0;
        double depth = between(-0.1, 0.3, random) * diagonal_of(&half);
        for (size_t i = 0; i < half.triangle_count; i++)
            if (half.points[half.triangles[i][0]].y > 0.5 * depth)
                memmove(half.triangles[kept++], half.triangles[i], sizeof *half.triangles);
        half.triangle_count = kept;
    }
    e3_solid_append(&body, &half, mat3_scale(stretch, 1 / diagonal_of(&half)), (vec3){0, 0, 0});
    for (int limbs = (int)e3_random_below(random, shell ? 2 : 5) + 2 * !mirrored; limbs-- > 0;) {
        e3_solid limb = one_in(2, random) ? make_tube(1, between(0.05, 0.3, random), random)
                                          : make_smooth_body(seed + 1 + (uint64_t)limbs);
        mat3 linear = mat3_multiply(e3_random_rotation(random), stretch);
        linear = mat3_scale(linear, between(0.2, 0.7, random) / diagonal_of(&limb));
        vec3 root =
            body.points[half.triangles[e3_random_below(random, (uint32_t)half.triangle_count)][0]];
        e3_solid_append(&body, &limb, linear, root);
        if (one_in(8, random))
            linear = mat3_multiply(mat3_rotation(e3_random_direction(random), 0.4), linear);
        if (mirrored)
            e3_solid_append(&body, &limb, mat3_multiply(flip, linear), mat3_apply(flip, root));
        e3_solid_free(&limb);
    }
    e3_solid_free(&half);
    for (int pass = 1; !mirrored && pass <= 2; pass++)
        warp(&body, 0.9 / pass, between(0.05, 0.1, random) / pass, random);
    return body;
}

e3_solid make_vessel(e3_random *random) {
    double height = 0.5 * pow(10, e3_random_uniform(random)), belly = between(-0.1, 0.4, random);
    double foot = between(0.4, 1, random), neck = between(0.4, 1.1, random);
    bool straight = one_in(2, random), open = one_in(2, random), handle = one_in(5, random);
    e3_solid vessel = e3_upright(straight && !open ? E3_DINFH : E3_CINFV, 0), made = {0};
    e3_corner profile[PROFILE_RINGS + 3] = {{0, -height / 2}};
    for (int ring = 0; ring <= PROFILE_RINGS; ring++) {
        double t = (double)ring / PROFILE_RINGS;
        double radius = straight ? 1 : foot + (neck - foot) * t + belly * sin(E3_PI * t);
        profile[ring + 1] = (e3_corner){radius, height * (t - 0.5)};
    }
    profile[PROFILE_RINGS + 2] = (e3_corner){0, height / 2};
    int sides = one_in(5, random) ? 4 : 48;
    e3_add_lathe(&made, profile, PROFILE_RINGS + 3 - open, sides);
    mat3 linear = mat3_rotation((vec3){0, 0, 1}, E3_PI / 4);
    if (sides == 4 || one_in(12, random)) {
        linear.row[0] = vec3_scale(linear.row[0], between(0.2, 0.7, random));
        vessel = e3_upright(straight && !open ? E3_DNH : E3_CNV, 2);
    }
    e3_solid_append(&vessel, &made, linear, (vec3){0, 0, 0});
    e3_solid_free(&made);
    if (handle) {
        double wall = profile[PROFILE_RINGS / 2].x, reach = wall + between(0.4, 0.9, random);
        for (int end = -1; end <= 1; end += 2)
            e3_add_box(&vessel, (vec3){-0.1, 0.9 * wall, 0.3 * end * height - 0.05},
                       (vec3){0.1, reach, 0.3 * end * height + 0.05});
        e3_add_box(&vessel, (vec3){-0.1, reach - 0.1, -0.3 * height},
                   (vec3){0.1, reach, 0.3 * height});
        vessel.group = e3_bilateral().group;
    }
    return vessel;
}

/* A part between two corners, with its images. */
static void add_between(e3_solid *solid, vec3 a, vec3 b, int mirrors, bool rounded,
                        e3_random *random) {
    e3_solid part = make_unit_part(rounded, random);
    vec3 half = vec3_scale(vec3_sub(b, a), 0.5);
    for (int image = 0; image < 1 << mirrors; image++) {
        mat3 flip = {{{image & 1 ? -1 : 1, 0, 0}, {0, image & 2 ? -1 : 1, 0}, {0, 0, 1}}};
        mat3 linear = {{{half.x, 0, 0}, {0, half.y, 0}, {0, 0, half.z}}};
        if (!(image & 1 && a.x == -b.x) && !(image & 2 && a.y == -b.y))
            e3_solid_append(solid, &part, mat3_multiply(flip, linear),
                            mat3_apply(flip, vec3_add(a, half)));
    }
    e3_solid_free(&part);
}

/* A top, thin or as thick as a cabinet, on legs, panels or a post. A seat has a back, and may have
 * arms. Made things like these are full of equal walls and right angles, which mislead. */
static e3_solid make_furniture(e3_random *random) {
    bool seat = one_in(2, random), soft = one_in(4, random), front = seat || one_in(3, random);
    e3_solid solid = front ? e3_bilateral() : e3_upright(E3_CNV, 2);
    double y = between(0.15, 0.3, random), x = y * between(seat ? 0.9 : 1.2, 3, random);
    double top = 0.01 * pow(seat ? 20 : 70, e3_random_uniform(random));
    double drop = between(0.03, top > 0.1 ? 0.15 : 0.5, random), leg = between(0.01, 0.06, random);
    double in = one_in(2, random) ? 1 : between(0.7, 1, random),
           wall = between(0.015, 0.12, random);
    add_between(&solid, (vec3){-x, -y, 0}, (vec3){x, y, top}, 0, soft && seat, random);
    uint32_t stand = e3_random_below(random, 6);
    vec3 outer = stand ? (vec3){in * x, in * y, 0} : (vec3){leg, leg, 0};
    vec3 inner = {stand ? outer.x - leg : -leg, stand > 1 ? outer.y - leg : -outer.y, -drop};
    add_between(&solid, inner, outer, 2, stand != 1 && one_in(3, random), random);
    if (!stand || one_in(3, random)) {
        vec3 corner = {(stand ? in : 0.5) * x, in * y * between(0.1, 1, random),
                       -drop * (stand ? 0.6 : 1)};
        add_between(&solid, (vec3){-corner.x, -corner.y, corner.z - 0.02}, corner, 0, false,
                    random);
    }
    double back = top + between(0.1, 0.55, random),
           arm = top + (back - top) * between(0.3, 1, random);
    if (seat)
        add_between(&solid, (vec3){-x, y - wall, one_in(3, random) ? arm - 0.05 : top},
                    (vec3){x, y, back}, 0, soft, random);
    if (seat && one_in(2, random))
        add_between(&solid, (vec3){x - wall, -y, one_in(2, random) ? arm - 0.03 : 0},
                    (vec3){x, y, arm}, 1, soft, random);
    if (front && !seat)
        add_between(
            &solid, (vec3){0.1 * x, -y - 0.03, 0},
            (vec3){0.9 * x, y * between(-1, 0.5, random), top > 0.1 ? 0.9 * top : -0.4 * drop}, 1,
            false, random);
    return solid;
}

static e3_solid make_wheel(uint64_t seed, e3_random *random) {
    static e3_solid (*const makers[])(int, uint64_t) = {e3_make_spur_gear, e3_make_helical_gear,
                                                        e3_make_bevel_gear};
    if (one_in(3, random))
        return e3_make_propeller(3 + (int)e3_random_below(random, 7), seed);
    int teeth = 6 + (int)e3_random_below(random, one_in(2, random) ? 20 : 94);
    return makers[seed % 3](teeth, seed);
}

e3_solid make_object(uint64_t seed) {
    static const char *const samples[] = {"chair", "table", "aeroplane", "chair", "table", "pot",
                                          "blob",  "plate", "knife",     "vase",  "sphere"};
    static const int mirrors[] = {0, 0, 1, 1, 1, 1, 1, 1, 2, 2, 2};
    e3_random random = {e3_hash(seed + 1)};
    uint32_t family = e3_random_below(&random, 100),
             pick = e3_random_below(&random, E3_COUNT_OF(mirrors));
    e3_solid solid = family < 24   ? make_assembly(mirrors[pick], seed)
                     : family < 42 ? make_furniture(&random)
                     : family < 50 ? make_shape(samples[pick], seed)
                     : family < 76 ? make_creature(pick > 2, seed, &random)
                     : family < 80 ? make_vine(&random)
                     : family < 96 ? make_vessel(&random)
                                   : make_wheel(seed, &random);
    REQUIRE(!solid.failed);
    return solid;
}

static vec3 any_point(const e3_solid *cloud, e3_random *random) {
    return cloud->points[e3_random_below(random, (uint32_t)cloud->point_count)];
}

void add_prop(e3_solid *cloud, double share, e3_random *random) {
    e3_solid prop =
        one_in(2, random) ? make_vine(random) : make_assembly(0, e3_random_bits(random));
    sample_surface(&prop, (size_t)(share * (double)cloud->point_count), random);
    double scale = between(1, 2.2, random) * sqrt(share) * diagonal_of(cloud) / diagonal_of(&prop);
    mat3 linear = mat3_scale(e3_random_rotation(random), scale);
    e3_solid_append(cloud, &prop, linear,
                    vec3_sub(any_point(cloud, random), mat3_apply(linear, prop.points[0])));
    e3_solid_free(&prop);
}

static void add_clumps(e3_solid *cloud, double share, e3_random *random) {
    int clumps = 1 + (int)e3_random_below(random, 8);
    int members = (int)(share * (double)cloud->point_count / clumps);
    double diagonal = diagonal_of(cloud);
    while (clumps-- > 0) {
        vec3 middle = any_point(cloud, random);
        middle = vec3_step(middle, between(0, 0.3, random) * diagonal, e3_random_direction(random));
        double size = between(0.01, 0.06, random) * diagonal;
        for (int i = 0; i < members; i++) {
            vec3 way = e3_random_direction(random);
            e3_solid_add_point(cloud, vec3_step(middle, size * e3_random_normal(random), way));
        }
    }
}

void add_ground(e3_solid *cloud, double share, vec3 up, e3_random *random) {
    vec3 foot = cloud->points[0], middle = {0, 0, 0};
    for (size_t i = 0; i < cloud->point_count; i++) {
        foot = vec3_dot(up, cloud->points[i]) < vec3_dot(up, foot) ? cloud->points[i] : foot;
        middle = vec3_step(middle, 1 / (double)cloud->point_count, cloud->points[i]);
    }
    double radius = 0.5 * sqrt(share) * diagonal_of(cloud), phase = between(0, 2 * E3_PI, random);
    mat3 frame = mat3_frame(up, e3_random_direction(random));
    e3_solid ground = {0};
    while ((double)ground.point_count < share * (double)cloud->point_count) {
        double angle = between(0, 2 * E3_PI, random), out = sqrt(e3_random_uniform(random));
        if (out < 0.8 + 0.1 * sin(3 * angle + phase) + 0.1 * sin(4 * angle))
            e3_solid_add_point(&ground, e3_polar(1.2 * radius * out, angle, 0));
    }
    warp(&ground, 0.15, 0.002, random);
    middle = vec3_step(middle, 0.2 * radius, frame.row[0]);
    e3_solid_append(cloud, &ground, mat3_transposed(frame),
                    vec3_add(foot, vec3_across(vec3_sub(middle, foot), up)));
    e3_solid_free(&ground);
}

void add_depth_noise(e3_solid *cloud, vec3 sensor, double size, e3_random *random) {
    e3_solid warped = copy_of(cloud);
    warp(&warped, 0.06, size, random);
    warp(&warped, 0.25, size, random);
    double diagonal = diagonal_of(cloud);
    for (size_t i = 0; i < cloud->point_count; i++) {
        vec3 ray = vec3_unit(vec3_sub(cloud->points[i], sensor));
        double error = vec3_dot(vec3_sub(warped.points[i], cloud->points[i]), ray);
        error += size * diagonal * e3_random_normal(random) * (one_in(50, random) ? 5 : 0.6);
        cloud->points[i] = vec3_step(cloud->points[i], error, ray);
    }
    e3_solid_free(&warped);
}

/* Takes the points beyond two planes, or with a `period` those in bands. */
static void cut_by_planes(e3_solid *cloud, double period, e3_random *random) {
    vec3 a = e3_random_direction(random), b = e3_random_direction(random);
    vec3 corner = vec3_scale(vec3_add(any_point(cloud, random), any_point(cloud, random)), 0.5);
    size_t count = cloud->point_count, kept = 0;
    for (size_t i = 0; i < count; i++) {
        vec3 p = vec3_sub(cloud->points[i], corner);
        bool gone = period > 0 ? sin(2 * E3_PI * vec3_dot(p, a) / period) > 0.65
                               : vec3_dot(p, a) > 0 && vec3_dot(p, b) > 0;
        if (!gone || i - kept > 2 * count / 5)
            cloud->points[kept++] = cloud->points[i];
    }
    cloud->point_count = kept;
}

/* Moves about this share of a cloud, as a swelling, a turned head or a lock of hair does. */
static void deform_part(e3_solid *cloud, double share, e3_random *random) {
    e3_solid warped = copy_of(cloud);
    warp(&warped, between(0.2, 0.8, random), between(0.02, 0.06, random), random);
    vec3 middle = any_point(cloud, random);
    double radius = 0.5 * sqrt(share) * diagonal_of(cloud);
    for (size_t i = 0; i < cloud->point_count; i++) {
        vec3 *p = &cloud->points[i];
        double pull = e3_clamp(2 - 2 * vec3_distance(*p, middle) / radius, 0, 1);
        *p = vec3_step(*p, pull, vec3_sub(warped.points[i], *p));
    }
    e3_solid_free(&warped);
}

/* Some of the points beyond a plane are gone, and the rest lie on the face of the break. */
static void break_off(e3_solid *cloud, double share, e3_random *random) {
    vec3 way = e3_random_direction(random);
    e3_solid whole = copy_of(cloud);
    slice_off(cloud, share, way);
    double level = -INFINITY;
    for (size_t i = 0; i < cloud->point_count; i++)
        level = e3_max(level, vec3_dot(way, cloud->points[i]));
    for (const vec3 *p = whole.points; p < whole.points + whole.point_count; p++)
        if (vec3_dot(way, *p) > level && one_in(2, random))
            e3_solid_add_point(cloud, vec3_step(*p, level - vec3_dot(way, *p), way));
    e3_solid_free(&whole);
}

static void cut_randomly(e3_solid *cloud, double share, e3_random *random) {
    uint32_t way = e3_random_below(random, 10);
    if (way < 3)
        slice_off(cloud, share, e3_random_direction(random));
    else if (way < 6)
        cut_by_planes(cloud, way == 3 ? between(0.06, 0.3, random) * diagonal_of(cloud) : 0,
                      random);
    else
        for (int holes = way == 6 ? 2 + (int)e3_random_below(random, 4) : 1, i = 0; i < holes; i++)
            cut_away(cloud, share / holes, random);
}

static void add_extra(e3_solid *cloud, double share, e3_random *random) {
    uint32_t way = e3_random_below(random, 6);
    if (way < 3)
        add_prop(cloud, share, random);
    else if (way < 5)
        add_clumps(cloud, share / 2, random);
    else
        add_ground(cloud, 4 * share,
                   vec3_unit(vec3_step((vec3){0, 0, 1}, 0.3, e3_random_direction(random))), random);
}

void damage_randomly(e3_solid *mesh, damage kind, e3_random *random) {
    bool even = one_in(5, random), other_size = one_in(3, random);
    bool smooth = mesh->triangle_count > 1500 && e3_group_size(&mesh->group) == 2;
    vec3 origin = vec3_scale(e3_random_direction(random), 2 * diagonal_of(mesh)), sensor = origin;
    bool captured = kind == DAMAGE_VIEW &&
                    (e3_group_size(&mesh->group) ? one_in(6, random) : !one_in(3, random));
    if (captured)
        sensor = capture_view(mesh, other_size ? 6000 : 2500, between(1, 3, random), random);
    else if (kind == DAMAGE_VIEW)
        sensor = keep_one_view(mesh, even && other_size ? 6000 : 2000, random);
    else
        sample_surface(mesh, even ? 12000 : other_size ? 2500 : 7000, random);
    if (even && kind != DAMAGE_VIEW)
        even_out(mesh, random);
    if (mesh->point_count < 16)
        return;
    double share = between(0.1, 0.35, random);
    if (kind == DAMAGE_CUT && smooth && one_in(5, random))
        break_off(mesh, 0.7 * share, random);
    else if (kind == DAMAGE_CUT)
        cut_randomly(mesh, share, random);
    else if (kind == DAMAGE_EXTRA)
        add_extra(mesh, share, random);
    else if (one_in(captured ? 2 : 8, random))
        cut_randomly(mesh, share / 2, random);
    if (captured) {
        add_depth_noise(mesh, sensor, between(0.002, 0.015, random), random);
    } else if (kind != DAMAGE_VIEW && (smooth ? !one_in(5, random) : one_in(4, random))) {
        warp(mesh, between(0.4, 1.5, random), between(0, 0.016, random), random);
        warp(mesh, between(0.08, 0.2, random), between(0, 0.005, random), random);
        if (one_in(4, random))
            deform_part(mesh, share, random);
    }
    if (one_in(4, random))
        add_noise(mesh, 0.0005 * pow(kind == DAMAGE_VIEW ? 8 : 25, e3_random_uniform(random)),
                  random);
    shuffle(mesh, random);
    origin = captured || one_in(4, random) ? sensor : origin;
    e3_solid_place(mesh, mat3_identity(), 1, vec3_scale(origin, -1));
}

bool is_right_mirror(const e3_solid *solid, vec3 normal, double offset) {
    vec3 normals[E3_MAX_AXES];
    e3_isometry claimed = e3_isometry_about(mat3_mirror(normal), vec3_scale(normal, -offset));
    size_t count = solid->point_count < PROBES ? solid->point_count : PROBES;
    double least = INFINITY;
    int mirrors = e3_group_mirrors(&solid->group, normals);
    if (!e3_group_size(&solid->group))
        normals[mirrors++] = solid->group.family == E3_KH
                                 ? normal
                                 : vec3_unit(vec3_across(normal, solid->group.frame.row[2]));
    for (int k = mirrors; k-- > 0;) {
        e3_isometry real = e3_isometry_about(mat3_mirror(normals[k]), solid->group.center);
        double squares = 0;
        for (size_t i = 0; i < count; i++)
            squares += e3_square(vec3_distance(e3_move(&claimed, solid->points[i]),
                                               e3_move(&real, solid->points[i])));
        least = e3_min(least, squares / (double)count);
    }
    return sqrt(least) <= 0.02 * diagonal_of(solid);
}

typedef struct {
    double radius, belly, waves, flare;
} pot_shape;

static double pot_radius(const pot_shape *pot, double z) {
    return pot->radius + pot->belly * sin(2 * E3_PI * pot->waves * z) + pot->flare * z;
}

e3_solid make_sherd(uint64_t seed, double noise) {
    enum {
        RINGS = 40,
        POT_SIDES = 180,
        POT_POINTS = 30000
    };
    e3_random random = {e3_hash(seed)};
    pot_shape shape;
    shape.radius = between(0.25, 0.45, &random);
    shape.belly = between(0.04, 0.15, &random);
    shape.waves = between(0.4, 1.2, &random);
    shape.flare = between(-0.1, 0.15, &random);
    double wall = one_in(2, &random) ? between(0.02, 0.04, &random) : 0;
    e3_solid pot = e3_upright(E3_CINFV, 0);
    e3_loft loft = e3_loft_begin(&pot);
    for (int ring = 0; ring <= (wall > 0 ? 2 * RINGS + 1 : RINGS); ring++) {
        double z = (double)(ring > RINGS ? 2 * RINGS + 1 - ring : ring) / RINGS;
        double r = pot_radius(&shape, z) - (ring > RINGS) * wall;
        for (int side = 0; side < POT_SIDES; side++)
            e3_solid_add_point(&pot, e3_polar(r, 2 * E3_PI * side / POT_SIDES, z));
        e3_loft_end_ring(&loft);
    }
    sample_surface(&pot, POT_POINTS, &random);
    double diagonal = diagonal_of(&pot);

    /* The points nearest to one of them, by a distance that varies with the direction. */
    float *distances = calloc(2 * (size_t)POT_POINTS, sizeof *distances);
    REQUIRE(distances);
    vec3 bumps = vec3_scale(e3_random_direction(&random), 5), middle = pot.points[0];
    for (int i = 0; i < POT_POINTS; i++) {
        vec3 offset = vec3_sub(pot.points[i], middle);
        distances[i] = distances[POT_POINTS + i] =
            (float)(vec3_length(offset) * (1 + 0.2 * sin(vec3_dot(bumps, vec3_unit(offset)))));
    }
    float limit = e3_quantile(distances + POT_POINTS, POT_POINTS, 1.0 / 6);
    pot.point_count = 0;
    for (int i = 0; i < POT_POINTS; i++) {
        vec3 p = pot.points[i];
        if (distances[i] > 0.97 * limit) /* on the face of the break */
            p = e3_polar(pot_radius(&shape, p.z) - between(0, wall, &random), atan2(p.y, p.x), p.z);
        if (distances[i] < limit)
            pot.points[pot.point_count++] = p;
    }
    free(distances);
    add_noise(&pot, noise * diagonal / diagonal_of(&pot), &random);
    pose_randomly(&pot, &random);
    return pot;
}

e3_solid make_outline(uint64_t seed) {
    enum {
        WAVES = 4
    };
    e3_random random = {e3_hash(seed)};
    uint32_t kind = e3_random_below(&random, 8);
    int order = kind < 5 ? 1 : 3 + (int)e3_random_below(&random, kind == 5 ? 4 : 30);
    e3_solid curve = kind < 2   ? e3_upright(E3_CN, 1)
                     : kind < 5 ? e3_bilateral()
                     : kind < 7 ? e3_upright(E3_CNV, order)
                                : e3_upright(E3_CINFV, 0);
    double heights[WAVES], phases[WAVES],
        arc = one_in(2, &random) ? 1 : between(0.45, 0.9, &random);
    for (int k = 0; k < WAVES; k++) {
        heights[k] =
            kind == 7 ? 0 : between(0.03, 0.25, &random) / (order > 1 ? (k + 1) * (k + 1) : 1);
        phases[k] = kind < 2 ? between(0, 2 * E3_PI, &random) : E3_PI * e3_random_below(&random, 2);
    }
    double first = between(0, 2 * E3_PI, &random);
    for (int left = 500 + (int)e3_random_below(&random, 2000); left > 0; left--) {
        double angle = first + between(0, 2 * E3_PI * arc, &random), radius = 1;
        for (int k = 0; k < WAVES; k++)
            radius += heights[k] * cos((k + 1 + (order == 1)) * order * angle + phases[k]);
        e3_solid_add_point(&curve, e3_polar(radius, angle + E3_PI / 2, 0));
    }
    warp(&curve, 0.7, one_in(2, &random) ? between(0, 0.008, &random) : 0, &random);
    for (size_t i = 0; i < curve.point_count; i++)
        curve.points[i].z = 0;
    return curve;
}

void break_wheel(e3_solid *mesh, size_t points, double share, e3_random *random) {
    sample_surface(mesh, (size_t)((double)points / share), random);
    double angle = between(0, 2 * E3_PI, random);
    slice_off(mesh, 1 - share, (vec3){cos(angle), sin(angle), between(-0.5, 0.5, random)});
}

bool has_right_axis(const e3_solid *solid, const e3sym_result *result) {
    const e3sym_axis *axis = e3sym_result_axis(result, 0);
    if (!axis || axis->order != solid->group.order)
        return false;
    vec3 direction = {axis->direction[0], axis->direction[1], axis->direction[2]};
    return fabs(vec3_dot(direction, solid->group.frame.row[2])) > cos(2 * E3_PI / 180);
}
