/* Whole shapes as scanners give them: noisy, cluttered, uneven, sparse or in the plane. */
#include "samples/parts.h"
#include "support/detect.h"
#include "support/forms.h"
#include "support/require.h"
#include "support/suite.h"

#include <string.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof *(array)))

typedef struct {
    const char *name;
    size_t points;
    double noise, clutter;
    double kept_on_one_side;
} scan;

static const scan scans[] = {{"chair", 1500, 0, 0, 1},
                             {"chair", 10000, 0.01, 0, 1},
                             {"chair", 10000, 0.03, 0, 1},
                             {"chair", 10000, 0, 0.1, 1},
                             {"chair", 10000, 0.005, 0.1, 1},
                             {"chair", 30000, 0, 0, 0.1},
                             {"table", 20000, 0.004, 0, 0.25},
                             {"table", 10000, 0, 0.2, 1},
                             {"aeroplane", 20000, 0, 0, 0.2},
                             {"pot", 10000, 0.003, 0, 1},
                             {"table", 30000, 0.01, 0, 0.3},
                             {"plate", 5000, 0, 0, 1},
                             {"plate", 20000, 0, 0, 0.2},
                             {"knife", 5000, 0, 0, 1},
                             {"blob", 10000, 0.002, 0, 1},
                             {"vase", 10000, 0.01, 0, 1},
                             {"vase", 30000, 0, 0, 0.15},
                             {"cylinder", 6000, 0, 0.1, 1},
                             {"sphere", 5000, 0.005, 0, 1},
                             {"gear:83", 40000, 0.001, 0, 1},
                             {"gear:24", 40000, 0, 0, 0.3},
                             {"helical-gear:40", 40000, 0.002, 0, 1},
                             {"propeller:5", 20000, 0, 0, 0.25},
                             {"D3d", 20000, 0.002, 0, 1},
                             {"O", 30000, 0, 0.05, 1}};

static void thin_one_side(e3_solid *cloud, double kept_share, e3_random *random) {
    vec3 side = vec3_unit((vec3){1, 0.3, 0.2});
    size_t kept = 0;
    for (size_t i = 0; i < cloud->point_count; i++)
        if (vec3_dot(vec3_sub(cloud->points[i], cloud->group.center), side) < 0 ||
            e3_random_uniform(random) < kept_share)
            cloud->points[kept++] = cloud->points[i];
    cloud->point_count = kept;
}

static e3_solid scanned(scan s, uint64_t seed) {
    e3_random random = {seed};
    e3_solid solid = make_shape(s.name, seed);
    sample_surface(&solid, s.points, &random);
    thin_one_side(&solid, s.kept_on_one_side, &random);
    add_noise(&solid, s.noise, &random);
    add_clutter(&solid, s.clutter, &random);
    pose_randomly(&solid, &random);
    return solid;
}

START_TEST(a_scan_has_the_group_of_its_shape) {
    scan s = scans[_i];
    e3_solid solid = scanned(s, (uint64_t)_i);
    char expected[32];
    e3_group_name(&solid.group, 3, expected);
    e3sym_result *result = detect_solid(&solid, NULL);
    const e3sym_summary *summary = e3sym_result_summary(result);
    ck_assert_msg(strcmp(summary->group, expected) == 0, "%s %d: %s, not %s", s.name, _i,
                  summary->group, expected);
    const e3sym_plane *plane = e3sym_result_plane(result, 0);
    if (plane && plane->fit.holds)
        ck_assert(is_true_mirror(&solid, plane, 0.02 + s.noise));
    e3sym_result_free(result);
    e3_solid_free(&solid);
}
END_TEST

START_TEST(noise_and_strays_are_measured) {
    static const scan measured[] = {{"sphere", 10000, 0, 0, 1},
                                    {"sphere", 10000, 0.002, 0, 1},
                                    {"sphere", 10000, 0.01, 0, 1},
                                    {"sphere", 10000, 0, 0.1, 1}};
    scan s = measured[_i];
    e3_solid solid = scanned(s, 1);
    e3sym_cloud *cloud = cloud_of(&solid, NULL);
    const e3sym_cloud_info *info = e3sym_cloud_get_info(cloud);
    /* A sphere's box has a diagonal of sqrt(3) diameters, and its area is pi of them squared. */
    ck_assert_double_eq_tol(info->noise / info->diameter, sqrt(3) * s.noise, 0.001 + 0.6 * s.noise);
    ck_assert_double_eq_tol(info->strays, s.clutter, 0.005 + 0.3 * s.clutter);
    ck_assert_double_eq_tol(info->spacing / info->diameter, sqrt(E3_PI / (double)s.points), 0.003);
    e3sym_cloud_free(cloud);
    e3_solid_free(&solid);
}
END_TEST

/* r = 1 + a cos(n t) + b sin(2 n t) has Dn without its last term, and Cn with it. */
START_TEST(an_outline_or_a_region_in_the_plane_has_its_group) {
    static const struct {
        int n;
        double a, b;
        const char *group;
    } curves[] = {{5, 0.3, 0, "D5"},
                  {3, 0.3, 0.15, "C3"},
                  {2, 0.3, 0, "D2"},
                  {1, 0, 0, "Dinf"},
                  {40, 0.06, 0, "D40"}};
    enum {
        COUNT = 12000
    };
    static double points[COUNT][2];
    e3_random random = {(uint64_t)_i};
    int curve = _i % COUNT_OF(curves);
    bool filled = _i >= COUNT_OF(curves);
    for (int i = 0; i < COUNT;) {
        double t = 2 * E3_PI * e3_random_uniform(&random), turn = curves[curve].n * t;
        double edge = 1 + curves[curve].a * cos(turn) + curves[curve].b * sin(2 * turn);
        double r = filled ? 1.5 * sqrt(e3_random_uniform(&random)) : edge;
        points[i][0] = 3 + r * cos(t + 0.4);
        points[i][1] = r * sin(t + 0.4);
        i += r <= edge;
    }
    e3sym_shape shape;
    e3sym_shape_init(&shape, sizeof shape);
    shape.points = points;
    shape.point_count = COUNT;
    shape.dimensions = 2;
    e3sym_result *result = detect_shape(&shape, NULL);
    const e3sym_summary *summary = e3sym_result_summary(result);
    ck_assert_str_eq(summary->group, curves[curve].group);
    ck_assert_double_lt(hypot(summary->center[0] - 3, summary->center[1]), 0.02);
    e3sym_result_free(result);
}
END_TEST

/* Of the 57 mirrors of its teeth, one suits its four studs too. */
START_TEST(a_scanned_gear_keeps_the_mirror_that_its_studs_share) {
    enum {
        TEETH = 57
    };
    e3_random random = {(uint64_t)_i};
    e3_solid gear = {0}, stud = {0};
    e3_corner outline[4 * TEETH];
    for (int i = 0; i < 4 * TEETH; i++) {
        vec3 at = e3_polar(i % 4 < 2 ? 19.5 : 18, 2 * E3_PI * (i - 0.5) / (4 * TEETH), 0);
        outline[i] = (e3_corner){at.x, at.y};
    }
    e3_add_prism(&gear, outline, 4 * TEETH, 0, 3.5);
    e3_add_lathe(&stud, (e3_corner[]){{2, 3.5}, {2, 6}, {0, 6}}, 3, 24);
    for (int i = 0; i < 4; i++)
        e3_solid_append(&gear, &stud, mat3_identity(), e3_polar(14, E3_PI * i / 2, 0));
    gear.group = e3_group_of_mirror((vec3){0, 1, 0}, (vec3){0, 0, 0});
    sample_surface(&gear, 40000, &random);
    pose_randomly(&gear, &random);
    e3sym_result *result = detect_solid(&gear, NULL);
    ck_assert_str_eq(e3sym_result_summary(result)->group, "Cs");
    ck_assert(is_true_mirror(&gear, e3sym_result_plane(result, 0), 0.01));
    ck_assert_str_ne(e3sym_result_overall(result)->group, "Cinfv");
    e3sym_result_free(result);
    e3_solid_free(&stud);
    e3_solid_free(&gear);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("scans");
    TCase *cases = tcase_create("groups");
    tcase_add_loop_test(cases, a_scan_has_the_group_of_its_shape, 0, COUNT_OF(scans));
    tcase_add_loop_test(cases, a_scanned_gear_keeps_the_mirror_that_its_studs_share, 0, 10);
    tcase_add_loop_test(cases, noise_and_strays_are_measured, 0, 4);
    tcase_add_loop_test(cases, an_outline_or_a_region_in_the_plane_has_its_group, 0, 10);
    suite_add_tcase(suite, cases);
    return suite;
}
