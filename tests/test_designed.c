/* On a designed mesh every feature counts in the group, and the overall group lists it. */
#include "base/matrix.h"
#include "base/motion.h"
#include "samples/parts.h"
#include "support/detect.h"
#include "support/forms.h"
#include "support/require.h"
#include "support/suite.h"

#include <string.h>

static const vec3 z_axis = {0, 0, 1};

/* A prism along z, turned by `phase` about its own axis. */
static void add_rod(e3_solid *solid, vec3 middle, double radius, double length, int sides,
                    double phase) {
    e3_solid rod = {0};
    const e3_corner profile[] = {
        {0, -length / 2}, {radius, -length / 2}, {radius, length / 2}, {0, length / 2}};
    e3_add_lathe(&rod, profile, 4, sides);
    e3_solid_append(solid, &rod, mat3_rotation(z_axis, phase), middle);
    e3_solid_free(&rod);
}

static void add_quad(e3_solid *solid, vec3 a, vec3 b, vec3 c, vec3 d) {
    uint32_t first = e3_solid_add_point(solid, a);
    e3_solid_add_point(solid, b);
    e3_solid_add_point(solid, c);
    e3_solid_add_point(solid, d);
    e3_solid_add_triangle(solid, first, first + 1, first + 2);
    e3_solid_add_triangle(solid, first, first + 2, first + 3);
}

/* 100 by 60, with a hole of radius 2 at (30, 15). It is one sheet where it has no thickness. */
static e3_solid plate_with_hole(double thickness) {
    enum {
        SIDES = 28
    };
    const vec3 corners[] = {{50, 30, 0}, {-50, 30, 0}, {-50, -30, 0}, {50, -30, 0}},
               up = {0, 0, thickness};
    e3_solid plate = {0};
    for (int i = 0; i < SIDES; i++) {
        vec3 a = vec3_add((vec3){30, 15, 0}, e3_polar(2, 2 * E3_PI * i / SIDES, 0));
        vec3 b = vec3_add((vec3){30, 15, 0}, e3_polar(2, 2 * E3_PI * ((i + 1) % SIDES) / SIDES, 0));
        vec3 from = corners[4 * i / SIDES], to = corners[4 * (i + 1) / SIDES % 4];
        add_quad(&plate, a, from, to, b);
        if (thickness == 0)
            continue;
        add_quad(&plate, vec3_add(b, up), vec3_add(to, up), vec3_add(from, up), vec3_add(a, up));
        add_quad(&plate, b, vec3_add(b, up), vec3_add(a, up), a);
        add_quad(&plate, from, vec3_add(from, up), vec3_add(to, up), to);
    }
    return plate;
}

static e3_solid make_part(const char *name) {
    e3_solid part = {0};
    vec3 origin = {0, 0, 0};
    if (!strcmp(name, "holed plate") || !strcmp(name, "holed sheet"))
        return plate_with_hole(name[6] == 'p' ? 3 : 0);
    if (!strcmp(name, "marked cube")) {
        e3_add_box(&part, (vec3){-50, -50, -50}, (vec3){50, 50, 50});
        e3_add_box(&part, (vec3){29, -1, 50}, (vec3){31, 1, 50.05});
    } else if (!strcmp(name, "marked ball")) {
        part = make_shape("sphere", 1);
        add_rod(&part, (vec3){0, 0, 0.5}, 0.01, 0.06, 31, 0);
    } else if (!strcmp(name, "pin grid")) {
        e3_add_box(&part, (vec3){-100, -100, -1}, (vec3){100, 100, 0});
        for (int i = 0; i < 100; i++)
            if (i != 26)
                add_rod(&part, (vec3){20 * (i % 10) - 90, 20 * (i - i % 10) / 10.0 - 90, 1}, 2, 2,
                        24, 0);
    } else if (!strcmp(name, "pin rows")) {
        e3_add_box(&part, (vec3){-70, -50, -3}, (vec3){70, 50, 0});
        for (int i = 0; i < 24; i++)
            if (i != 7)
                add_rod(&part, (vec3){20 * (i % 6) - 50, 20 * (i - i % 6) / 6.0 - 30, 1}, 2, 2, 24,
                        0);
    } else if (!strcmp(name, "pinned foil")) {
        e3_add_box(&part, (vec3){-50, -30, -0.05}, (vec3){50, 30, 0.05});
        add_rod(&part, (vec3){30, 15, 0}, 2, 0.3, 24, 0);
    } else if (!strcmp(name, "tipped rod")) {
        add_rod(&part, origin, 2, 100, 32, 0);
        add_rod(&part, (vec3){0, 0, 50.25}, 0.5, 0.5, 32, 0);
    } else if (!strncmp(name, "bar", 3)) {
        add_rod(&part, origin, 10, 5000, name[3] - '0', 0.3);
    } else if (!strcmp(name, "prism")) {
        add_rod(&part, origin, 10, 17, 17, 0);
    } else {
        add_rod(&part, origin, 50, 4, 61, 0);
        for (int k = 0; k < 5 && strcmp(name, "pinned disc") != 0; k++)
            add_rod(&part, e3_polar(40, 2 * E3_PI * k / 5, 3), 0.8, 2, 24 + 3 * k, k);
        if (strcmp(name, "flange") != 0)
            add_rod(&part, (vec3){30, 0, 3}, 0.5, 2, 25, 1);
    }
    return part;
}

static const struct {
    const char *name, *group, *overall;
    vec3 feature; /* where the two differ */
} parts[] = {
    {"holed plate", "Cs", "D2h", {30, 15, 1.5}}, {"holed sheet", "Cs", "D2h", {30, 15, 0}},
    {"marked cube", "Cs", "Oh", {30, 0, 50}},    {"marked ball", "Cinfv", "Kh", {0, 0, 0.515}},
    {"pinned disc", "Cs", "Dinfh", {30, 0, 3}},  {"flange", "C5v", "C5v", {0, 0, 0}},
    {"pinned flange", "Cs", "C5v", {30, 0, 3}},  {"bar4", "D4h", "D4h", {0, 0, 0}},
    {"bar7", "D7h", "D7h", {0, 0, 0}},           {"prism", "D17h", "D17h", {0, 0, 0}},
    {"pin grid", "C1", "C4v", {30, -50, 1}},     {"tipped rod", "Cinfv", "Dinfh", {0, 0, 50.25}},
    {"pin rows", "C1", "C2v", {-30, -10, 1}},    {"pinned foil", "Cs", "D2h", {30, 15, 0}},
};

enum {
    POSES = 8
};

START_TEST(every_feature_counts_in_any_pose) {
    int row = _i / POSES;
    e3_random random = {(uint64_t)_i};
    e3_solid part = make_part(parts[row].name);
    mat3 turn = e3_random_rotation(&random);
    vec3 shift = {300, -200, 100};
    e3_solid_place(&part, turn, 2, shift);
    shuffle(&part, &random);
    e3sym_result *result = detect_solid(&part, NULL);
    const e3sym_overall *overall = e3sym_result_overall(result);
    ck_assert_str_eq(e3sym_result_summary(result)->group, parts[row].group);
    ck_assert_str_eq(overall->group, parts[row].overall);
    ck_assert_uint_eq(overall->exception_count, strcmp(parts[row].group, parts[row].overall) != 0);
    const e3sym_exception *feature = e3sym_result_exception(result, 0);
    if (feature) {
        vec3 center = {feature->center[0], feature->center[1], feature->center[2]};
        ck_assert_double_lt(
            vec3_distance(center, vec3_step(shift, 2, mat3_apply(turn, parts[row].feature))),
            feature->radius);
        ck_assert_double_lt(feature->radius, 0.06 * e3sym_result_summary(result)->cloud.diameter);
    }
    const e3sym_plane *plane;
    for (size_t i = 0; (plane = e3sym_result_plane(result, i)); i++)
        ck_assert(plane->fit.holds ||
                  (feature && plane->fit.largest * e3sym_result_summary(result)->cloud.diameter >
                                  0.9 * feature->depth));
    e3sym_result_free(result);
    e3_solid_free(&part);
}
END_TEST

/* The studs take from 1% to 3% of the surface, which is about what the probes overlook. */
START_TEST(a_few_studs_give_a_disc_their_own_order) {
    int order = 4 + _i % 2;
    e3_solid part = {0};
    add_rod(&part, (vec3){0, 0, 0}, 50, 4, 90, 0);
    for (int k = 0; k < order; k++)
        add_rod(&part, e3_polar(40, 2 * E3_PI * k / order, 0), 1.2 + 0.08 * _i, 7, 28, 0);
    add_rod(&part, e3_polar(20, 0.3, 2.5), 0.5, 1, 25, 0);
    e3sym_result *result = detect_solid(&part, NULL);
    ck_assert_str_eq(e3sym_result_overall(result)->group, _i % 2 ? "D5h" : "D4h");
    ck_assert_uint_eq(e3sym_result_overall(result)->exception_count, 1);
    e3sym_result_free(result);
    e3_solid_free(&part);
}
END_TEST

/* The face lands in the middle of the hole, 2 from its wall, though no wall lands deeper than 1.5.
 */
START_TEST(check_finds_the_largest_distance) {
    e3_solid plate = plate_with_hole(3);
    e3sym_cloud *cloud = cloud_of(&plate, NULL);
    e3sym_options options = default_options();
    double mirror[16], diameter = e3sym_cloud_get_info(cloud)->diameter;
    REQUIRE_OK(e3sym_mirror_matrix(3, (double[]){1, 0, 0}, 0, mirror, &error));
    static const double lengths[] = {0, 1.7, 2.1};
    for (int i = 0; i < 3; i++) {
        e3sym_fit fit;
        options.within = lengths[i];
        REQUIRE_OK(e3sym_check(cloud, mirror, &options, NULL, &fit, &error));
        ck_assert_int_eq(fit.holds, i == 2);
        ck_assert_double_eq_tol(fit.largest * diameter, 2, 0.1);
        e3sym_result *result;
        REQUIRE_OK(e3sym_detect(cloud, NULL, &options, &result, &error));
        ck_assert_str_eq(e3sym_result_summary(result)->group, i == 2 ? "D2h" : "Cs");
        e3sym_result_free(result);
    }
    e3sym_cloud_free(cloud);
    e3_solid_free(&plate);
}
END_TEST

/* The studs differ by up to twice the tolerance, so that two mirrors may hold and their product
 * miss. */
START_TEST(check_accepts_all_that_detect_says_holds) {
    e3_solid part = {0};
    e3_add_box(&part, (vec3){-50, -30, -10}, (vec3){50, 30, 0});
    add_rod(&part, (vec3){0, 0, 0}, 10, 6, 2000, 0); /* among which a glance meets no stud */
    for (int i = 0; i < 4; i++) {
        double x = i % 2 ? 1 : -1, y = i / 2 ? 1 : -1;
        double levels[] = {x + y, x + x * y, y + x * y};
        add_rod(&part, (vec3){40 * x, 20 * y, 2 + 0.016 * levels[_i]}, 2, 6, 4, 0);
    }
    e3sym_result *result = detect_solid(&part, NULL);
    e3sym_cloud *cloud = cloud_of(&part, NULL);
    const e3sym_plane *plane;
    for (size_t i = 0; (plane = e3sym_result_plane(result, i)); i++) {
        vec3 normal = vec3_load(plane->normal, 3);
        e3_isometry mirror =
            e3_isometry_about(mat3_mirror(normal), vec3_scale(normal, -plane->offset));
        double matrix[16];
        e3sym_fit fit;
        e3_matrix_store(&mirror, 3, matrix);
        REQUIRE_OK(e3sym_check(cloud, matrix, NULL, NULL, &fit, &error));
        ck_assert(fit.holds || !plane->fit.holds);
    }
    ck_assert_str_ne(e3sym_result_summary(result)->group, "C1");
    e3sym_cloud_free(cloud);
    e3sym_result_free(result);
    e3_solid_free(&part);
}
END_TEST

static double largest_length(const e3sym_result *result, size_t plane) {
    return e3sym_result_plane(result, plane)->fit.largest *
           e3sym_result_summary(result)->cloud.diameter;
}

/* However thin the plate, the search goes on from its wall to the middle of the hole. */
START_TEST(the_largest_distance_in_a_thin_plate_is_the_radius_of_its_hole) {
    e3_solid plate = plate_with_hole(0.1 * (1 + _i));
    e3sym_result *result = detect_solid(&plate, NULL);
    for (size_t i = 1; i < 3; i++)
        ck_assert_double_eq_tol(largest_length(result, i), 2, 0.1);
    e3sym_result_free(result);
    e3_solid_free(&plate);
}
END_TEST

/* It is nearly square, and two thin pins that no probe meets set the tolerance of that. */
START_TEST(a_near_miss_names_the_tolerance_of_its_worst_feature) {
    e3_solid part = {0};
    e3_add_box(&part, (vec3){-50, -52, 0}, (vec3){50, 52, 20});
    e3_add_box(&part, (vec3){-20, -20, 20}, (vec3){20, 20, 50});
    for (int x = -30; x <= 30; x += 60)
        add_rod(&part, (vec3){x, 0, 21.7}, 0.5, 3.4, 24, 0);
    e3sym_result *result = detect_solid(&part, NULL);
    const e3sym_near *near;
    size_t i = 0;
    for (; (near = e3sym_result_near(result, i)); i++) {
        e3sym_cloud *cloud = cloud_of(&part, NULL);
        e3sym_fit fit;
        REQUIRE_OK(e3sym_check(cloud, near->element.matrix, NULL, NULL, &fit, &error));
        ck_assert_double_eq_tol(near->fit.largest / fit.largest, 1, 0.1);
        e3sym_cloud_free(cloud);
    }
    ck_assert_uint_gt(i, 0);
    e3sym_result_free(result);
    e3_solid_free(&part);
}
END_TEST

/* Its steps leave it no symmetry, and no probe meets the pin that lands farthest off. */
START_TEST(a_best_mirror_that_does_not_hold_has_its_true_largest_distance) {
    e3_solid part = {0};
    e3_add_box(&part, (vec3){-50, -30, 0}, (vec3){50, 30, 10});
    e3_add_box(&part, (vec3){-50, -30, 10}, (vec3){-30, 0, 40});
    e3_add_box(&part, (vec3){26, -30, 10}, (vec3){50, 4, 44});
    add_rod(&part, (vec3){20, 25, 17.5}, 0.1, 15, 24, 0);
    e3sym_result *result = detect_solid(&part, NULL);
    const e3sym_plane *best = e3sym_result_plane(result, 0);
    ck_assert(best && !best->fit.holds);
    ck_assert_double_eq_tol(largest_length(result, 0), 15, 1.5);
    e3sym_result_free(result);
    e3_solid_free(&part);
}
END_TEST

/* The studs have 200 times the pin's triangles, so a sample of the misses has only theirs. */
START_TEST(the_largest_distance_is_found_among_many_lesser_features) {
    e3_solid part = {0};
    e3_add_box(&part, (vec3){-50, -30, 0}, (vec3){50, 30, 10});
    e3_add_box(&part, (vec3){-50, 20, 10}, (vec3){50, 30, 40});
    for (int i = 0; i < 25; i++)
        add_rod(&part, (vec3){10 + 3 * (i % 5), -20 + 3 * (i - i % 5) / 5.0, 10.5}, 0.5, 1, 24, 0);
    add_rod(&part, (vec3){45 - 2 * _i, 10, 12}, 0.1, 4, 3, 0);
    e3sym_result *result = detect_solid(&part, NULL);
    ck_assert_double_eq_tol(largest_length(result, 0), 4, 0.1);
    e3sym_result_free(result);
    e3_solid_free(&part);
}
END_TEST

/* Every quad is split the same way, so no triangle has a mirror image. */
START_TEST(bent_quads_mirror_exactly) {
    e3_solid sheet = {0};
    for (int cell = 0; cell < 8 * 7; cell++) {
        vec3 at[4];
        for (int k = 0; k < 4; k++) {
            int column = cell % 8 - 4 + (k == 1 || k == 2), row = cell / 8 + k / 2;
            at[k] = (vec3){column, row,
                           0.2 * sin(1.3 * column * column + 2.1 * row + column * column * row)};
        }
        add_quad(&sheet, at[0], at[1], at[2], at[3]);
    }
    e3_random random = {(uint64_t)_i};
    mat3 turn = e3_random_rotation(&random);
    e3_solid_place(&sheet, turn, 1, (vec3){0, 0, 0});
    e3sym_result *result = detect_solid(&sheet, NULL);
    ck_assert_str_eq(e3sym_result_summary(result)->group, "Cs");
    const e3sym_plane *plane = e3sym_result_plane(result, 0);
    vec3 normal = {plane->normal[0], plane->normal[1], plane->normal[2]};
    ck_assert_double_lt(vec3_length(vec3_cross(normal, mat3_apply(turn, (vec3){1, 0, 0}))), 1e-12);
    ck_assert_double_lt(fabs(plane->offset), 1e-11);
    e3sym_result_free(result);
    e3_solid_free(&sheet);
}
END_TEST

START_TEST(a_clean_scan_has_the_group_of_its_mesh) {
    static const char *const groups[] = {"D4h", "C2v", "C2v"};
    e3_solid part = _i ? (e3_solid){0} : make_part("bar4");
    if (_i == 1) {
        e3_add_box(&part, (vec3){-1, -15, 0}, (vec3){1, 15, 3000});
        e3_add_box(&part, (vec3){1, -15, 0}, (vec3){14, -13, 3000});
        e3_add_box(&part, (vec3){1, 13, 0}, (vec3){14, 15, 3000});
    } else if (_i == 2) {
        e3_add_box(&part, (vec3){-25, -25, -3}, (vec3){25, 25, 0});
        for (int k = 0; k < 17; k++)
            e3_add_box(&part, (vec3){-24.5 + 3 * k, -25, 0}, (vec3){-23.5 + 3 * k, 25, 22});
    }
    e3_random random = {(uint64_t)_i};
    sample_surface(&part, 20000, &random);
    pose_randomly(&part, &random);
    e3sym_result *result = detect_solid(&part, NULL);
    ck_assert_str_eq(e3sym_result_summary(result)->group, groups[_i]);
    e3sym_result_free(result);
    e3_solid_free(&part);
}
END_TEST

/* A box with a large boss on one side, and a chair beside it; as a mesh, and then as a scan. */
static void expect_groups(e3_solid *solid, const char *group, const char *overall) {
    e3sym_result *result = detect_solid(solid, NULL);
    ck_assert_str_eq(e3sym_result_summary(result)->group, group);
    ck_assert_str_eq(e3sym_result_overall(result)->group, overall);
    e3sym_result_free(result);
    e3_solid_free(solid);
}

/* Some of its facets turn by more than the 15 degrees of 24 even ones. */
START_TEST(an_uneven_round_face_gets_no_order) {
    e3_random random = {(uint64_t)_i};
    e3_corner outline[28];
    int sides = 24 + _i;
    for (int i = 0; i < sides; i++) {
        double angle = 2 * E3_PI * (i + 0.5 * e3_random_uniform(&random)) / sides;
        outline[i] = (e3_corner){cos(angle), sin(angle)};
    }
    e3_solid rod = {0};
    e3_add_prism(&rod, outline, sides, 0, 1);
    pose_randomly(&rod, &random);
    expect_groups(&rod, "Dinfh", "Dinfh");
}
END_TEST

/* From well within the tolerance to well beyond it. */
START_TEST(a_scan_that_is_a_little_oval_gets_no_order) {
    e3_random random = {(uint64_t)_i};
    e3_solid tube = {0};
    add_rod(&tube, (vec3){0, 0, 0}, 10, 20, 96, 0);
    for (size_t i = 0; i < tube.point_count; i++)
        tube.points[i].y *= 1.04 + 0.0025 * _i;
    sample_surface(&tube, 5000, &random);
    e3sym_result *result = detect_solid(&tube, NULL);
    const char *group = e3sym_result_summary(result)->group;
    ck_assert_msg(!strcmp(group, "Dinfh") || !strcmp(group, "D2h"), "it is %s", group);
    e3sym_result_free(result);
    e3_solid_free(&tube);
}
END_TEST

START_TEST(half_a_scanned_ring_keeps_its_own_mirrors) {
    e3_random random = {(uint64_t)_i};
    e3_corner section[25];
    for (int i = 0; i < 25; i++)
        section[i] = (e3_corner){20 + 3 * cos(i * E3_PI / 12), 3 * sin(i * E3_PI / 12)};
    e3_solid ring = {0};
    e3_add_lathe(&ring, section, 25, 96);
    sample_surface(&ring, 10000, &random);
    size_t count = ring.point_count;
    ring.point_count = 0;
    for (size_t i = 0; i < count; i++)
        if (ring.points[i].x < 0)
            ring.points[ring.point_count++] = ring.points[i];
    for (int i = 0; i < 240; i++) { /* its two ends, as densely */
        vec3 at = e3_polar(3 * sqrt(e3_random_uniform(&random)), i * 2.4, 0);
        e3_solid_add_point(&ring, (vec3){0, at.x + (i % 2 ? 20 : -20), at.y});
    }
    e3sym_result *result = detect_solid(&ring, NULL);
    ck_assert_str_eq(e3sym_result_summary(result)->group, "C2v");
    e3sym_result_free(result);
    e3_solid_free(&ring);
}
END_TEST

START_TEST(teeth_past_the_highest_order_make_up_none) {
    e3_corner outline[4 * 257];
    for (int i = 0; i < E3_COUNT_OF(outline); i++) {
        vec3 corner = e3_polar(i % 4 < 2 ? 1 : 0.99, 2 * E3_PI * i / E3_COUNT_OF(outline), 0);
        outline[i] = (e3_corner){corner.x, corner.y};
    }
    e3_solid gear = {0};
    e3_add_prism(&gear, outline, E3_COUNT_OF(outline), 0, 0.3);
    expect_groups(&gear, "C2v", "Dinfh");
}
END_TEST

/* It would stretch the diameter, and with that the tolerance. */
START_TEST(a_speck_a_few_sizes_away_changes_nothing) {
    e3_solid solid = make_shape(_i % 2 ? "chair" : "blob", 1);
    vec3 place = vec3_scale((vec3){0.8, 0.5, 0.33}, _i < 2 ? 3 : 8);
    e3_add_box(&solid, place, vec3_add(place, (vec3){0.003, 0.003, 0.003}));
    expect_groups(&solid, _i % 2 ? "Cs" : "C1", _i % 2 ? "Cs" : "C1");
}
END_TEST

/* The rim of this lid is 0.3% of its diameter high. A disc as thin has both its sides alike. */
START_TEST(two_scans_far_apart_are_no_rod) {
    e3_random random = {(uint64_t)_i};
    e3_solid pair = {0}, blob = make_shape("blob", 1);
    for (int k = 0; k < 2; k++)
        e3_solid_append(&pair, &blob, e3_random_rotation(&random), (vec3){300 * k, 0, 0});
    sample_surface(&pair, 20000, &random);
    e3sym_result *result = detect_solid(&pair, NULL);
    ck_assert_str_eq(e3sym_result_overall(result)->group, "C1");
    e3sym_result_free(result);
    e3_solid_free(&pair);
    e3_solid_free(&blob);
}
END_TEST

START_TEST(a_scan_thinner_than_the_tolerance_shows_its_rim) {
    const e3_corner lid[] = {{0, 0}, {50, 0}, {50, 0.6}, {47, 0.6}, {47, 0.3}, {0, 0.3}},
                    disc[] = {{0, 0}, {50, 0}, {50, 0.6}, {0, 0.6}};
    e3_random random = {(uint64_t)_i};
    e3_solid solid = {0};
    e3_add_lathe(&solid, _i % 2 ? lid : disc, _i % 2 ? 6 : 4, 96);
    sample_surface(&solid, 20000, &random);
    add_noise(&solid, _i < 2 ? 0 : 1e-4, &random);
    pose_randomly(&solid, &random);
    expect_groups(&solid, _i % 2 ? "Cinfv" : "Dinfh", _i % 2 ? "Cinfv" : "Dinfh");
}
END_TEST

/* It is ten times as dense at one side as at the other. */
START_TEST(a_gear_scanned_unevenly_keeps_its_teeth) {
    e3_random random = {(uint64_t)_i};
    e3_solid gear = make_shape(_i % 2 ? "gear:31" : "gear:23", 1);
    sample_surface(&gear, 60000, &random);
    size_t kept = 0;
    for (size_t i = 0; i < gear.point_count; i++) {
        gear.points[kept] = gear.points[i];
        kept += e3_random_uniform(&random) < exp(2.3 * (gear.points[i].x - 0.5));
    }
    gear.point_count = kept;
    pose_randomly(&gear, &random);
    expect_groups(&gear, _i % 2 ? "D31h" : "D23h", _i % 2 ? "D31h" : "D23h");
}
END_TEST

START_TEST(a_feature_counts_in_the_check_of_a_partial_mesh) {
    e3_solid plate = plate_with_hole(3);
    e3sym_cloud *cloud = cloud_of(&plate, NULL);
    e3sym_options options = default_options();
    options.partial = 1;
    double mirror[16];
    e3sym_fit fit;
    REQUIRE_OK(e3sym_mirror_matrix(3, (double[]){_i, 0, !_i}, _i ? 0 : -1.5, mirror, &error));
    REQUIRE_OK(e3sym_check(cloud, mirror, &options, NULL, &fit, &error));
    ck_assert_int_eq(fit.holds, !_i);
    e3sym_cloud_free(cloud);
    e3_solid_free(&plate);
}
END_TEST

START_TEST(regions_point_at_the_part_that_matters) {
    e3_solid scene = make_shape("chair", 1);
    e3_add_box(&scene, (vec3){2, -0.5, -0.3}, (vec3){3.6, 0.5, 0.3});
    e3_add_box(&scene, (vec3){3.1, 0.1, 0.3}, (vec3){3.4, 0.4, 0.7});
    e3_random random = {1};
    if (_i)
        sample_surface(&scene, 30000, &random);
    e3sym_region regions[2];
    e3sym_options options = default_options();
    options.regions = regions;
    REQUIRE_OK(e3sym_region_from((double[]){4, 1, 1, 1.5, -1, -1}, 6, 3, 0, &regions[0], &error));
    REQUIRE_OK(e3sym_region_from((double[]){3.25, 0.25, 0.5, 0.31}, 4, 3, 1, &regions[1], &error));
    options.region_count = 2;
    e3sym_shape shape = e3_solid_shape(&scene);
    e3sym_result *result;
    REQUIRE_OK(e3sym_detect_shape(&shape, &options, &result, &error));
    ck_assert_str_eq(e3sym_result_overall(result)->group, "D2h");
    ck_assert_double_eq_tol(e3sym_result_overall(result)->center[0], 2.8, 0.01);
    e3sym_result_free(result);

    regions[1].radius = 9;
    ck_assert_int_eq(e3sym_detect_shape(&shape, &options, &result, NULL), E3SYM_ERROR_SHAPE);
    ck_assert_int_eq(e3sym_region_from((double[]){0, 0, 0, -1}, 4, 3, 0, regions, NULL),
                     E3SYM_ERROR_ARGUMENT);
    e3_solid_free(&scene);
}
END_TEST

START_TEST(the_symmetry_number_counts_rotations) {
    static const struct {
        const char *name;
        size_t number;
    } cases[] = {{"Cs", 1},  {"C2v", 2}, {"S4", 2},   {"D3", 6},      {"D6h", 12},
                 {"Td", 12}, {"Ih", 60}, {"vase", 1}, {"cylinder", 2}};
    e3_solid solid = make_shape(cases[_i].name, 1);
    e3sym_result *result = detect_solid(&solid, NULL);
    ck_assert_uint_eq(e3sym_result_summary(result)->symmetry_number, cases[_i].number);
    e3sym_result_free(result);
    e3_solid_free(&solid);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("designed");
    TCase *answers = tcase_create("answers");
    tcase_add_loop_test(answers, check_accepts_all_that_detect_says_holds, 0, 3);
    tcase_add_loop_test(answers, the_largest_distance_in_a_thin_plate_is_the_radius_of_its_hole, 0,
                        3);
    tcase_add_test(answers, a_near_miss_names_the_tolerance_of_its_worst_feature);
    tcase_add_loop_test(answers, a_few_studs_give_a_disc_their_own_order, 0, 12);
    tcase_add_loop_test(answers, every_feature_counts_in_any_pose, 0, POSES * E3_COUNT_OF(parts));
    tcase_add_test(answers, check_finds_the_largest_distance);
    tcase_add_loop_test(answers, the_largest_distance_is_found_among_many_lesser_features, 0, 4);
    tcase_add_test(answers, a_best_mirror_that_does_not_hold_has_its_true_largest_distance);
    tcase_add_loop_test(answers, bent_quads_mirror_exactly, 0, 3);
    tcase_add_loop_test(answers, a_clean_scan_has_the_group_of_its_mesh, 0, 3);
    tcase_add_loop_test(answers, an_uneven_round_face_gets_no_order, 0, 5);
    tcase_add_test(answers, teeth_past_the_highest_order_make_up_none);
    tcase_add_loop_test(answers, a_speck_a_few_sizes_away_changes_nothing, 0, 4);
    tcase_add_loop_test(answers, a_scan_that_is_a_little_oval_gets_no_order, 0, 12);
    tcase_add_loop_test(answers, half_a_scanned_ring_keeps_its_own_mirrors, 0, 4);
    tcase_add_loop_test(answers, two_scans_far_apart_are_no_rod, 0, 2);
    tcase_add_loop_test(answers, a_scan_thinner_than_the_tolerance_shows_its_rim, 0, 4);
    tcase_add_loop_test(answers, a_gear_scanned_unevenly_keeps_its_teeth, 0, 4);
    tcase_add_loop_test(answers, a_feature_counts_in_the_check_of_a_partial_mesh, 0, 2);
    tcase_add_loop_test(answers, regions_point_at_the_part_that_matters, 0, 2);
    tcase_add_loop_test(answers, the_symmetry_number_counts_rotations, 0, 9);
    suite_add_tcase(suite, answers);
    return suite;
}
