#include "samples/parts.h"
#include "support/damaged.h"
#include "support/detect.h"
#include "support/require.h"
#include "support/suite.h"

#include <string.h>

static e3sym_options partial_options(void) {
    e3sym_options options = default_options();
    options.partial = 1;
    return options;
}

static e3sym_result *detect_partial(const e3_solid *scan) {
    e3sym_options options = partial_options();
    return detect_solid(scan, &options);
}

static void release(e3_solid *scan, e3sym_result *result) {
    e3sym_result_free(result);
    e3_solid_free(scan);
}

static e3_solid broken(const char *name, uint64_t seed) {
    e3_random random = {seed};
    e3_solid scan = make_shape(name, seed);
    sample_surface(&scan, 8000, &random);
    cut_away(&scan, 0.25, &random);
    pose_randomly(&scan, &random);
    return scan;
}

static e3_solid viewed(const char *name, uint64_t seed, size_t points, vec3 *sensor) {
    e3_random random = {seed};
    e3_solid scan = make_shape(name, seed);
    pose_randomly(&scan, &random);
    *sensor = keep_one_view(&scan, points, &random);
    return scan;
}

static void check_first_plane(e3_solid *scan, const e3sym_options *options) {
    e3sym_result *result = detect_solid(scan, options);
    const e3sym_plane *plane = e3sym_result_plane(result, 0);
    ck_assert(plane && is_true_mirror(scan, plane, 0.02));
    ck_assert(plane->fit.holds && plane->fit.confidence > 0.5);
    ck_assert_int_eq(e3sym_result_summary(result)->incomplete, 0);
    release(scan, result);
}

static const char *const mirrored[] = {"chair", "table", "aeroplane"};

START_TEST(finds_the_mirror_of_a_broken_shape) {
    e3_solid scan = broken(mirrored[_i], 1);
    e3sym_options options = partial_options();
    check_first_plane(&scan, &options);
}
END_TEST

START_TEST(finds_the_mirror_of_a_view_with_and_without_its_sensor) {
    vec3 sensor;
    e3_solid scan = viewed(mirrored[_i / 2], 2, 2000, &sensor);
    e3sym_options options = partial_options();
    options.sensor = _i % 2 ? (const double[]){sensor.x, sensor.y, sensor.z} : NULL;
    check_first_plane(&scan, &options);
}
END_TEST

/* A stool with a bar at each end, and a hole in its seat. The bars are at one height or at two. */
START_TEST(ends_that_differ_are_not_taken_for_missing) {
    e3_random random = {(uint64_t)_i};
    bool alike = _i % 2;
    e3_solid scan = {0};
    e3_add_box(&scan, (vec3){-50, -30, 60}, (vec3){50, 30, 66});
    for (int i = 0; i < 4; i++) {
        vec3 foot = {i & 1 ? 40 : -46, i & 2 ? 20 : -26, 0};
        e3_add_box(&scan, foot, vec3_add(foot, (vec3){6, 6, 60}));
    }
    for (int end = 0; end < 2; end++) {
        vec3 corner = {end ? 41 : -43.5, -20, end || alike ? 15 : 23};
        e3_add_box(&scan, corner, vec3_add(corner, (vec3){2.5, 40, 2.5}));
    }
    sample_surface(&scan, 10000, &random);
    size_t kept = 0;
    for (size_t i = 0; i < scan.point_count; i++)
        if (vec3_distance(scan.points[i], (vec3){22, 14, 63}) > 22)
            scan.points[kept++] = scan.points[i];
    scan.point_count = kept;
    pose_randomly(&scan, &random);
    e3sym_result *result = detect_partial(&scan);
    ck_assert_str_eq(e3sym_result_overall(result)->group, alike ? "C2v" : "Cs");
    release(&scan, result);
}
END_TEST

START_TEST(survives_a_sensor_among_the_points) {
    e3_solid scan = broken("chair", 1);
    e3sym_options options = partial_options();
    options.sensor = (const double[]){scan.points[0].x, scan.points[0].y, scan.points[0].z};
    check_first_plane(&scan, &options);
}
END_TEST

START_TEST(finds_the_mirror_of_a_scan_with_several_holes) {
    e3_random random = {3};
    e3_solid scan = make_smooth_body(3);
    sample_surface(&scan, 8000, &random);
    for (int hole = 0; hole < 4; hole++)
        cut_away(&scan, 0.04, &random);
    e3sym_options options = partial_options();
    check_first_plane(&scan, &options);
}
END_TEST

START_TEST(finds_the_mirror_of_a_torn_mesh) {
    e3_solid mesh = make_smooth_body(4);
    size_t kept = 0;
    for (size_t i = 0; i < mesh.triangle_count; i++)
        if (vec3_dot(vec3_unit(mesh.points[mesh.triangles[i][0]]), (vec3){0.6, 0, 0.8}) < 0.6)
            memmove(mesh.triangles[kept++], mesh.triangles[i], sizeof *mesh.triangles);
    mesh.triangle_count = kept;
    e3sym_options options = partial_options();
    check_first_plane(&mesh, &options);
}
END_TEST

START_TEST(takes_candidates_from_one_paper) {
    e3_solid scan = broken("chair", 1);
    e3sym_options options = partial_options();
    options.method = _i ? E3SYM_METHOD_SPECTRAL : E3SYM_METHOD_E3SYM;
    check_first_plane(&scan, &options);
}
END_TEST

START_TEST(is_not_confident_of_an_asymmetric_shape) {
    e3_random random = {(uint64_t)_i};
    e3_solid scan = _i < 2   ? make_shape("blob", 1)
                    : _i < 5 ? make_assembly(0, (uint64_t)_i)
                             : make_vine(&random);
    damage_randomly(&scan, _i % 2 ? DAMAGE_VIEW : DAMAGE_CUT, &random);
    e3sym_result *result = detect_partial(&scan);
    ck_assert_str_eq(e3sym_result_summary(result)->group, "C1");
    ck_assert_uint_eq(e3sym_result_summary(result)->plane_count, 1);
    ck_assert_int_eq(e3sym_result_plane(result, 0)->fit.holds, 0);
    ck_assert_double_lt(e3sym_result_plane(result, 0)->fit.confidence, _i % 2 ? 0.9 : 0.5);
    release(&scan, result);
}
END_TEST

START_TEST(finds_the_axis_of_a_sherd) {
    e3_solid sherd = make_sherd((uint64_t)_i, 0.002);
    e3sym_result *result = detect_partial(&sherd);
    ck_assert(has_right_axis(&sherd, result));
    ck_assert_str_eq(e3sym_result_summary(result)->group, "Cinfv");
    ck_assert_double_gt(e3sym_result_axis(result, 0)->fit.confidence, 0.5);
    release(&sherd, result);
}
END_TEST

/* A tub chair's back and seat are half of a pot, as far as a few points can show. */
START_TEST(reads_a_sparse_scan_as_a_piece_only_when_asked) {
    e3_random random = {(uint64_t)_i};
    e3_solid tub = {0};
    for (int i = 0; i < 2000; i++) {
        double angle = 3 * e3_random_uniform(&random), along = e3_random_uniform(&random);
        double inner = i % 2 * 0.15, radius = 1 - inner; /* a wall has two sides, unlike a view */
        e3_solid_add_point(&tub, i % 3 ? e3_polar(radius, angle, inner + along * radius)
                                       : e3_polar(radius * sqrt(along), angle, inner));
    }
    e3sym_result *result = detect_solid(&tub, NULL);
    ck_assert_str_eq(e3sym_result_overall(result)->group, "Cs");
    e3sym_result_free(result);
    result = detect_partial(&tub);
    ck_assert_str_eq(e3sym_result_overall(result)->group, "Cinfv");
    release(&tub, result);
}
END_TEST

static const struct {
    const char *name, *group;
    double kept;
} pieces[] = {{"gear:17", "D17h", 0.4},       {"gear:83", "D83h", 0.5},
              {"bevel-gear:30", "C30v", 0.5}, {"helical-gear:45", "C45", 0.5},
              {"propeller:5", "C5", 0.75},    {"sphere", "Kh", 0.3}};

START_TEST(names_the_group_of_a_broken_wheel) {
    e3_random random = {5};
    e3_solid piece = make_shape(pieces[_i].name, 1);
    break_wheel(&piece, 8000, pieces[_i].kept, &random);
    pose_randomly(&piece, &random);
    e3sym_result *result = detect_solid(&piece, NULL);
    if (strstr(pieces[_i].name, "gear")) /* whose own mirrors must not end the search */
        ck_assert(has_right_axis(&piece, result));
    e3sym_result_free(result);
    result = detect_partial(&piece);
    ck_assert_str_eq(e3sym_result_summary(result)->group, pieces[_i].group);
    const e3sym_plane *plane;
    for (size_t i = 0; (plane = e3sym_result_plane(result, i)); i++)
        ck_assert(!plane->fit.holds || is_true_mirror(&piece, plane, 0.02));
    release(&piece, result);
}
END_TEST

/* Some of its witnesses carry a half gear clear of itself, whichever way it lies. */
START_TEST(half_a_gear_keeps_the_mirror_across_its_axis) {
    e3_random random = {28 + (uint64_t)_i};
    e3_solid piece = make_shape("gear:83", 1);
    break_wheel(&piece, 8000, 0.5, &random);
    pose_randomly(&piece, &random);
    e3sym_result *result = detect_partial(&piece);
    ck_assert_str_eq(e3sym_result_summary(result)->group, "D83h");
    release(&piece, result);
}
END_TEST

static const char *const wholes[] = {"pot", "table", "vase", "plate",       "gear:12",
                                     "S4",  "Td",    "blob", "propeller:3", "helical-gear:20"};

START_TEST(keeps_the_group_of_a_whole_shape) {
    e3_solid shape = make_shape(wholes[_i], 1);
    char name[32];
    e3_group_name(&shape.group, 3, name);
    e3sym_result *result = detect_partial(&shape);
    ck_assert_str_eq(e3sym_result_summary(result)->group, name);
    release(&shape, result);
}
END_TEST

/* An arc of the outline r = 1 + 0.12 cos(n t) + wobble cos(t)^3, which has a mirror in y = 0. */
static e3sym_result *detect_arc(int lobes, double wobble, double first, double last) {
    enum {
        POINTS = 1500
    };
    static double outline[POINTS][2];
    e3_random random = {1};
    for (int i = 0; i < POINTS; i++) {
        double angle = first + (last - first) * e3_random_uniform(&random);
        vec3 point =
            e3_polar(1 + 0.12 * cos(lobes * angle) + wobble * pow(cos(angle), 3), angle, 0);
        outline[i][0] = point.x + 5;
        outline[i][1] = point.y;
    }
    e3sym_shape shape;
    e3sym_shape_init(&shape, sizeof shape);
    shape.points = outline;
    shape.point_count = POINTS;
    shape.dimensions = 2;
    e3sym_options options = partial_options();
    return detect_shape(&shape, &options);
}

START_TEST(works_on_a_piece_of_an_outline) {
    e3sym_result *result = detect_arc(14, 0, 0.1, 3);
    ck_assert_str_eq(e3sym_result_summary(result)->group, "D14");
    ck_assert_double_eq_tol(e3sym_result_summary(result)->center[0], 5, 0.01);
    e3sym_result_free(result);
    result = detect_arc(5, 0.5, -1.9, 3);
    ck_assert_str_eq(e3sym_result_summary(result)->group, "D1");
    ck_assert_double_gt(fabs(e3sym_result_plane(result, 0)->normal[1]), 0.9999);
    e3sym_result_free(result);
}
END_TEST

static e3sym_fit check_move(const e3_solid *scan, e3_isometry move) {
    const vec3 *r = move.linear.row;
    const double matrix[4][4] = {{r[0].x, r[0].y, r[0].z, move.shift.x},
                                 {r[1].x, r[1].y, r[1].z, move.shift.y},
                                 {r[2].x, r[2].y, r[2].z, move.shift.z},
                                 {0, 0, 0, 1}};
    e3sym_options options = partial_options();
    e3sym_cloud *cloud = cloud_of(scan, &options);
    e3sym_fit fit;
    REQUIRE_OK(e3sym_check(cloud, matrix[0], &options, NULL, &fit, &error));
    e3sym_cloud_free(cloud);
    return fit;
}

START_TEST(checks_a_move_that_the_caller_gives) {
    e3_solid chair = broken("chair", 1), sherd = make_sherd(1, 0.001);
    e3_isometry mirror = e3_group_element(&chair.group, 1);
    ck_assert(check_move(&chair, mirror).holds);
    /* A mirror clear of the shape is contradicted by nothing, and supported by nothing. */
    mirror.shift = vec3_step(mirror.shift, 3 * diagonal_of(&chair), chair.group.frame.row[2]);
    ck_assert(!check_move(&chair, mirror).holds);
    ck_assert(check_move(&sherd, e3_isometry_about(mat3_rotation(sherd.group.frame.row[2], E3_PI),
                                                   sherd.group.center))
                  .holds);
    e3_solid_free(&chair);
    e3_solid_free(&sherd);
}
END_TEST

START_TEST(says_when_a_scan_looks_incomplete) {
    vec3 sensor;
    e3_solid scans[] = {viewed("chair", 2, 2000, &sensor), broken("chair", 1),
                        make_shape("blob", 1)};
    for (int i = 0; i < 3; i++) {
        e3sym_result *result = detect_solid(&scans[i], NULL);
        ck_assert_str_eq(e3sym_result_summary(result)->group, "C1");
        ck_assert_int_eq(e3sym_result_summary(result)->incomplete, i < 2);
        release(&scans[i], result);
    }
}
END_TEST

/* ---- With no flag ---- */

static e3_solid creature(uint64_t seed, e3_random *random) {
    e3_solid scan = make_smooth_body(seed);
    sample_surface(&scan, 6000, random);
    return scan;
}

/* Checks the answer for an object with one mirror, and gives its largest exception. */
static e3sym_exception check_overall(e3_solid *scan, const e3sym_options *options) {
    e3sym_result *result = detect_solid(scan, options);
    const e3sym_plane *plane = e3sym_result_plane(result, 0);
    ck_assert_str_eq(e3sym_result_summary(result)->group, "C1");
    ck_assert_str_eq(e3sym_result_overall(result)->group, "Cs");
    ck_assert(is_true_mirror(scan, plane, 0.05) && !plane->fit.holds);
    ck_assert_double_gt(plane->fit.confidence, 0.7);
    ck_assert_double_lt(e3sym_result_overall(result)->asymmetry, 0.015);
    const e3sym_exception *largest = e3sym_result_exception(result, 0);
    e3sym_exception copy = largest ? *largest : (e3sym_exception){0};
    release(scan, result);
    return copy;
}

static vec3 mean_of(const e3_solid *cloud, size_t first) {
    vec3 sum = {0, 0, 0};
    for (size_t i = first; i < cloud->point_count; i++)
        sum = vec3_add(sum, cloud->points[i]);
    return vec3_scale(sum, 1 / (double)(cloud->point_count - first));
}

static void check_place(e3sym_exception found, e3sym_exception_kind kind, vec3 place,
                        double reach) {
    ck_assert_int_eq(found.kind, kind);
    ck_assert_double_lt(
        vec3_distance(place, (vec3){found.center[0], found.center[1], found.center[2]}), reach);
}

START_TEST(names_an_uneven_object) {
    e3_random random = {(uint64_t)_i};
    e3_solid scan = make_smooth_body((uint64_t)_i);
    warp(&scan, 0.5, 0.01, &random);
    ck_assert_double_lt(check_overall(&scan, NULL).share, 0.05);
}
END_TEST

START_TEST(places_a_prop) {
    e3_random random = {(uint64_t)_i};
    e3_solid scan = creature((uint64_t)_i, &random), prop = make_vine(&random);
    double size = diagonal_of(&scan);
    sample_surface(&prop, 900, &random);
    e3_solid_place(&prop, mat3_identity(), 0.4 * size / diagonal_of(&prop), (vec3){0, 0, 0});
    vec3 place = {0.55 * size, 0, 0};
    e3_solid_append(&scan, &prop, mat3_identity(), vec3_sub(place, mean_of(&prop, 0)));
    e3_solid_free(&prop);
    e3sym_exception found = check_overall(&scan, NULL);
    check_place(found, E3SYM_EXCEPTION_EXTRA, place, 0.1 * size);
}
END_TEST

START_TEST(sets_the_ground_aside) {
    e3_random random = {(uint64_t)_i};
    e3_solid scan = creature((uint64_t)_i, &random);
    double size = diagonal_of(&scan), share = 1 + _i;
    vec3 up = vec3_unit((vec3){0.2, 0.3, 1});
    add_ground(&scan, share, up, &random);
    vec3 place = mean_of(&scan, 6000);
    e3sym_options options = default_options();
    options.up = _i == 1 ? (const double[]){up.x, up.y, up.z} : NULL;
    e3sym_exception found = check_overall(&scan, &options);
    check_place(found, E3SYM_EXCEPTION_GROUND, place, 0.1 * size);
    ck_assert_double_gt(found.share, 0.4);
}
END_TEST

/* An open hole, a mask of zero weight, and a break whose face was scanned. */
START_TEST(places_a_missing_part) {
    static float weights[6000];
    int form = _i % 3;
    e3_random random = {(uint64_t)_i / 3};
    e3_solid scan = creature(6, &random), gone = {0};
    double size = diagonal_of(&scan), limit = 0;
    for (size_t i = 0; i < scan.point_count; i++)
        limit = e3_max(limit, 0.6 * scan.points[i].x);
    size_t kept = 0;
    for (size_t i = 0; i < scan.point_count; i++) {
        vec3 p = scan.points[i];
        weights[i] = p.x < limit;
        if (p.x >= limit)
            e3_solid_add_point(&gone, p);
        if (p.x < limit || form == 1 || (form == 2 && i % 2))
            scan.points[kept++] = (vec3){form == 2 ? e3_min(p.x, limit) : p.x, p.y, p.z};
    }
    scan.point_count = kept;
    e3sym_shape shape = e3_solid_shape(&scan);
    shape.weights = form == 1 ? weights : NULL;
    e3sym_result *result = detect_shape(&shape, NULL);
    ck_assert_str_eq(e3sym_result_overall(result)->group, "Cs");
    ck_assert(is_true_mirror(&scan, e3sym_result_plane(result, 0), 0.02));
    const e3sym_exception *found = e3sym_result_exception(result, 0);
    check_place(*found, E3SYM_EXCEPTION_MISSING, mean_of(&gone, 0), 0.05 * size);
    size_t inside = 0;
    for (size_t i = 0; i < gone.point_count; i++)
        inside += vec3_distance(gone.points[i], (vec3){found->center[0], found->center[1],
                                                       found->center[2]}) < found->radius;
    ck_assert(inside > 0.9 * (double)gone.point_count && found->radius < 0.4 * size);
    e3_solid_free(&gone);
    release(&scan, result);
}
END_TEST

START_TEST(finds_a_round_thing_in_a_depth_cameras_picture) {
    e3_random random = {(uint64_t)_i + 1};
    e3_solid scan = make_shape(_i % 2 ? "cylinder" : "vase", 1);
    vec3 sensor = capture_view(&scan, 4000, 2.5, &random);
    add_depth_noise(&scan, sensor, 0.003, &random);
    e3_solid_place(&scan, mat3_identity(), 1, vec3_scale(sensor, -1));
    e3sym_options options = default_options();
    options.up = _i / 2 ? (const double[]){0, 0, 1} : NULL;
    e3sym_result *result = detect_solid(&scan, &options);
    ck_assert(has_right_axis(&scan, result));
    release(&scan, result);
}
END_TEST

START_TEST(leaves_a_shape_with_no_symmetry_alone) {
    e3_random random = {(uint64_t)_i};
    e3_solid shape = _i < 2 ? make_vine(&random) : make_shape("blob", (uint64_t)_i);
    e3sym_result *result = detect_solid(&shape, NULL);
    ck_assert_str_eq(e3sym_result_overall(result)->group, "C1");
    ck_assert_uint_eq(e3sym_result_overall(result)->exception_count, 0);
    release(&shape, result);
}
END_TEST

START_TEST(gives_the_same_bits_on_any_number_of_threads) {
    e3_solid scan = broken("table", 2);
    e3sym_options options = partial_options();
    options.threads = 1;
    e3sym_result *one = detect_solid(&scan, &options);
    options.threads = 3;
    e3sym_result *three = detect_solid(&scan, &options);
    const e3sym_plane *a = e3sym_result_plane(one, 0), *b = e3sym_result_plane(three, 0);
    ck_assert(a->offset == b->offset && a->normal[0] == b->normal[0] &&
              a->fit.confidence == b->fit.confidence);
    e3sym_result_free(one);
    release(&scan, three);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("partial");
    TCase *mirrors = tcase_create("mirrors"), *groups = tcase_create("groups"),
          *threads = tcase_create("threads"), *objects = tcase_create("objects");
    tcase_add_loop_test(mirrors, finds_the_mirror_of_a_broken_shape, 0, E3_COUNT_OF(mirrored));
    tcase_add_loop_test(mirrors, finds_the_mirror_of_a_view_with_and_without_its_sensor, 0,
                        2 * E3_COUNT_OF(mirrored));
    tcase_add_test(mirrors, survives_a_sensor_among_the_points);
    tcase_add_test(mirrors, finds_the_mirror_of_a_scan_with_several_holes);
    tcase_add_test(mirrors, finds_the_mirror_of_a_torn_mesh);
    tcase_add_loop_test(mirrors, takes_candidates_from_one_paper, 0, 2);
    tcase_add_loop_test(mirrors, is_not_confident_of_an_asymmetric_shape, 0, 6);
    tcase_add_test(mirrors, checks_a_move_that_the_caller_gives);
    tcase_add_test(mirrors, says_when_a_scan_looks_incomplete);
    tcase_add_loop_test(groups, finds_the_axis_of_a_sherd, 0, 4);
    tcase_add_loop_test(groups, reads_a_sparse_scan_as_a_piece_only_when_asked, 0, 3);
    tcase_add_loop_test(groups, names_the_group_of_a_broken_wheel, 0, E3_COUNT_OF(pieces));
    tcase_add_loop_test(groups, half_a_gear_keeps_the_mirror_across_its_axis, 0, 4);
    tcase_add_loop_test(groups, keeps_the_group_of_a_whole_shape, 0, E3_COUNT_OF(wholes));
    tcase_add_loop_test(groups, ends_that_differ_are_not_taken_for_missing, 0, 6);
    tcase_add_test(groups, works_on_a_piece_of_an_outline);
    tcase_add_loop_test(objects, names_an_uneven_object, 0, 3);
    tcase_add_loop_test(objects, places_a_prop, 0, 2);
    tcase_add_loop_test(objects, sets_the_ground_aside, 0, 3);
    tcase_add_loop_test(objects, places_a_missing_part, 0, 18);
    tcase_add_loop_test(objects, finds_a_round_thing_in_a_depth_cameras_picture, 0, 4);
    tcase_add_loop_test(objects, leaves_a_shape_with_no_symmetry_alone, 0, 4);
    suite_add_tcase(suite, objects);
    tcase_add_test(threads, gives_the_same_bits_on_any_number_of_threads);
    tcase_set_tags(threads, "threads");
    suite_add_tcase(suite, mirrors);
    suite_add_tcase(suite, groups);
    suite_add_tcase(suite, threads);
    return suite;
}
