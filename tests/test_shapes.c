/* The generated shapes have the symmetry that they claim, which other tests take on trust. */
#include "e3sym.h"
#include "samples/parts.h"
#include "support/forms.h"
#include "support/suite.h"

static const struct {
    const char *name, *group;
} known[] = {
    {"chair", "Cs"},
    {"table", "C2v"},
    {"aeroplane", "Cs"},
    {"pot", "Cs"},
    {"plate", "D2h"},
    {"knife", "Cs"},
    {"blob", "C1"},
    {"vase", "Cinfv"},
    {"sphere", "Kh"},
    {"cylinder", "Dinfh"},
    {"gear:2", "D2h"},
    {"gear:99", "D99h"},
    {"gear", "D17h"},
    {"propeller:5", "C5"},
    {"helical-gear:9", "D9"},
    {"bevel-gear", "C12v"},
    {"C1", "C1"},
    {"Cs", "Cs"},
    {"Ci", "Ci"},
    {"C7", "C7"},
    {"C4h", "C4h"},
    {"S6", "S6"},
    {"C3v", "C3v"},
    {"D2", "D2"},
    {"D5h", "D5h"},
    {"D4d", "D4d"},
    {"T", "T"},
    {"Td", "Td"},
    {"Th", "Th"},
    {"O", "O"},
    {"Oh", "Oh"},
    {"I", "I"},
    {"Ih", "Ih"},
    {"Cinfv", "Cinfv"},
    {"Dinfh", "Dinfh"},
    {"Kh", "Kh"},
};

static double distance_to_points(const e3_solid *solid, vec3 point) {
    double least = INFINITY;
    for (size_t i = 0; i < solid->point_count; i++)
        least = e3_min(least, vec3_distance(solid->points[i], point));
    return least;
}

static double volume_about(const e3_solid *solid, vec3 origin) {
    double volume = 0;
    for (size_t i = 0; i < solid->triangle_count; i++) {
        mat3 corners;
        for (int k = 0; k < 3; k++)
            corners.row[k] = vec3_sub(solid->points[solid->triangles[i][k]], origin);
        volume += mat3_determinant(corners) / 6;
    }
    return volume;
}

START_TEST(a_sample_names_its_group) {
    e3sym_sample *sample;
    ck_assert_int_eq(e3sym_sample_create(known[_i].name, 0, &sample, NULL), E3SYM_OK);
    ck_assert_str_eq(e3sym_sample_group(sample), known[_i].group);
    ck_assert_uint_ge(e3sym_sample_shape(sample)->triangle_count, 4);
    e3sym_sample_free(sample);
}

START_TEST(the_group_maps_vertices_to_vertices_in_any_pose) {
    e3_random random = {(uint64_t)_i};
    e3_solid solid = make_shape(known[_i].name, (uint64_t)_i);
    pose_randomly(&solid, &random);
    e3_solid_place(&solid, mat3_mirror(e3_random_direction(&random)), 1, (vec3){1, 2, 3});
    int size = e3_group_size(&solid.group);
    double slack = 1e-9 * diagonal_of(&solid);
    for (int draw = 0; draw < 200 && size; draw++) {
        e3_isometry element = e3_group_element(&solid.group, draw % size);
        vec3 point = solid.points[e3_random_below(&random, (uint32_t)solid.point_count)];
        ck_assert_double_lt(distance_to_points(&solid, e3_move(&element, point)), slack);
    }
    ck_assert_double_eq_tol(mat3_determinant(solid.group.frame), 1, 1e-12);
    e3_solid_free(&solid);
}

/* Only a closed surface has the same volume about every origin. */
START_TEST(the_surface_is_closed_and_faces_outward) {
    e3_solid solid = make_shape(known[_i].name, 1);
    double volume = volume_about(&solid, (vec3){0, 0, 0});
    ck_assert_double_gt(volume, 0);
    subdivide(&solid);
    shuffle(&solid, &(e3_random){0});
    ck_assert_double_eq_tol(volume_about(&solid, (vec3){3, -2, 5}), volume, 1e-10);
    e3_solid_free(&solid);
}

START_TEST(a_view_shows_the_near_side) {
    e3_solid sphere = make_shape("sphere", 0);
    double radius = vec3_length(sphere.points[0]);
    vec3 sensor = keep_one_view(&sphere, 500, &(e3_random){1});
    ck_assert_uint_eq(sphere.point_count, 500);
    for (size_t i = 0; i < sphere.point_count; i++) {
        ck_assert_double_eq_tol(vec3_length(sphere.points[i]), radius, 0.005 * radius);
        ck_assert_double_gt(vec3_dot(sphere.points[i], sensor), 0);
    }
    e3_solid_free(&sphere);
}

START_TEST(a_wrong_name_is_refused) {
    const char *names[] = {"", "sofa", "chair:2", "gear:", "gear:1", "gear:257", "gear:9x", "C0"};
    for (int i = 0; i < E3_COUNT_OF(names); i++) {
        e3sym_sample *sample;
        ck_assert_int_eq(e3sym_sample_create(names[i], 0, &sample, NULL), E3SYM_ERROR_ARGUMENT);
        ck_assert_ptr_null(sample);
    }
    ck_assert_int_eq(e3sym_sample_create(NULL, 0, NULL, NULL), E3SYM_ERROR_ARGUMENT);
}

Suite *test_suite(void) {
    Suite *suite = suite_create("generated shapes");
    TCase *tests = tcase_create("shapes");
    tcase_add_loop_test(tests, a_sample_names_its_group, 0, E3_COUNT_OF(known));
    tcase_add_loop_test(tests, the_group_maps_vertices_to_vertices_in_any_pose, 0,
                        E3_COUNT_OF(known));
    tcase_add_loop_test(tests, the_surface_is_closed_and_faces_outward, 0, E3_COUNT_OF(known));
    tcase_add_test(tests, a_view_shows_the_near_side);
    tcase_add_test(tests, a_wrong_name_is_refused);
    suite_add_tcase(suite, tests);
    return suite;
}
