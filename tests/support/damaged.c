#include "support/damaged.h"

#include "base/select.h"
#include "samples/recipe.h"
#include "support/require.h"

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

void damage_randomly(e3_solid *mesh, damage kind, e3_random *random) {
    bool even = one_in(4, random), other_size = one_in(4, random);
    if (kind == DAMAGE_VIEW)
        keep_one_view(mesh, even ? 12000 : other_size ? 6000 : 2000, random);
    else
        sample_surface(mesh, even ? 30000 : other_size ? 3000 : 10000, random);
    if (even)
        even_out(mesh, random);
    double share = between(0.1, 0.35, random);
    if (kind == DAMAGE_CUT && one_in(4, random))
        slice_off(mesh, share, e3_random_direction(random));
    else if (kind == DAMAGE_CUT)
        for (int holes = one_in(3, random) ? 2 + (int)e3_random_below(random, 4) : 1, i = 0;
             i < holes; i++)
            cut_away(mesh, share / holes, random);
    else if (kind == DAMAGE_VIEW && one_in(5, random))
        cut_away(mesh, share / 2, random);
    if (one_in(3, random))
        add_noise(mesh, between(0, 0.004, random), random);
    pose_randomly(mesh, random);
}

e3_solid make_damaged(damage kind, uint64_t seed) {
    static const char *const samples[] = {"chair", "table", "aeroplane", "pot",
                                          "blob",  "plate", "knife"};
    static const int mirrors[] = {0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1, 2, 2, 2};
    e3_random random = {e3_hash(seed + 1)};
    uint32_t family = e3_random_below(&random, 8),
             pick = e3_random_below(&random, E3_COUNT_OF(mirrors));
    e3_solid solid = family == 0  ? make_smooth_body(seed)
                     : family < 3 ? make_shape(samples[pick % E3_COUNT_OF(samples)], seed)
                                  : make_assembly(mirrors[pick], seed);
    damage_randomly(&solid, kind, &random);
    return solid;
}

bool is_right_mirror(const e3_solid *solid, vec3 normal, double offset) {
    vec3 normals[E3_MAX_AXES];
    e3_isometry claimed = e3_isometry_about(mat3_mirror(normal), vec3_scale(normal, -offset));
    size_t count = solid->point_count < PROBES ? solid->point_count : PROBES;
    double least = INFINITY;
    for (int k = e3_group_mirrors(&solid->group, normals); k-- > 0;) {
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
