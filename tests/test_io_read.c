/* Sound files of every format give their shape, and all that goes with it. */
#include "base/random.h"
#include "e3sym_io.h"
#include "io/files.h"
#include "io/text.h"

#include <sys/stat.h>
#include <unistd.h>

START_TEST(every_format_gives_the_box) {
    e3sym_file *file = read_file(boxes[_i].path, NULL);
    assert_is_box(file, boxes[_i].is_mesh);
    const uint8_t *colors = e3sym_file_shape(file)->colors;
    ck_assert_int_eq(colors != NULL, boxes[_i].has_colors);
    for (int point = 0; colors && point < 8; point++)
        ck_assert_mem_eq(colors + 3 * point, ((uint8_t[]){10 + 30 * point, 100, 250 - 20 * point}),
                         3);
    e3sym_file_free(file);
}

START_TEST(skipping_leaves_the_geometry) {
    e3sym_file *file = read_file(boxes[_i].path, &(e3sym_read_options){.skip = E3SYM_SKIP_ALL});
    const e3sym_file_info *info = e3sym_file_get_info(file);
    ck_assert_double_eq(measures_of(file).area, boxes[_i].is_mesh ? 52 : 0);
    ck_assert_double_eq(measures_of(file).max[2], 7);
    ck_assert(!e3sym_file_shape(file)->colors && !info->normals.values && !info->property_count);
    e3sym_file_free(file);
}

START_TEST(only_binary_floats_stay_float32) {
    e3sym_file *binary = read_file("tests/fuzz/ply/binary.ply", NULL);
    ck_assert_int_eq(e3sym_file_shape(binary)->scalar, E3SYM_FLOAT32);
    e3sym_file *survey =
        parse_text("a.PLY",
                   "ply\nformat ascii 1.0\nelement vertex 1\nproperty float x\nproperty float y\n"
                   "property float z\nend_header\n665187.522077 5648349.895035 241.7",
                   NULL);
    ck_assert_double_eq(coordinate_of(survey, 0, 1), 5648349.895035);
    e3sym_file_free(binary);
    e3sym_file_free(survey);
}

START_TEST(polygons_and_their_attributes_are_kept) {
    e3sym_file *file = read_file("tests/fuzz/obj/box.obj", NULL);
    const e3sym_file_info *info = e3sym_file_get_info(file);
    ck_assert_str_eq(info->format, "OBJ");
    ck_assert_uint_eq(info->face_count, 6);
    ck_assert_uint_eq(info->face_sizes[5], 4);
    ck_assert_mem_eq(info->face_corners + 20, ((uint32_t[]){1, 3, 7, 5}), 16);
    ck_assert_float_eq(info->normals.values[3 * info->normals.indices[20]], 1);
    ck_assert_mem_eq(info->texture_coordinates.indices + 20, ((uint32_t[]){0, 1, 2, 3}), 16);
    e3sym_file_free(file);
}

START_TEST(an_index_to_a_missing_normal_is_dropped) {
    e3sym_file *file = parse_text(
        "a.obj", "f 1 2 3\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvn 0 0 1\nf 1/4/1 2/5/9 3//1\n", NULL);
    const e3sym_file_info *info = e3sym_file_get_info(file);
    const uint32_t none = UINT32_MAX;
    ck_assert_ptr_null(info->texture_coordinates.values);
    ck_assert_mem_eq(info->normals.indices, ((uint32_t[]){none, none, none, 0, none, 0}), 24);
    e3sym_file_free(file);
}

START_TEST(a_property_gives_weights_or_labels) {
    const char *path = "tests/fuzz/ply/text.ply";
    e3sym_file *plain = read_file(path, NULL);
    ck_assert(!e3sym_file_shape(plain)->labels && !e3sym_file_shape(plain)->weights);
    ck_assert_str_eq(e3sym_file_get_info(plain)->properties[0].name, "part");
    e3sym_file *file = read_file(path, &(e3sym_read_options){.weights = "10", .labels = "Part"});
    for (int point = 0; point < 8; point++) {
        ck_assert_int_eq(e3sym_file_shape(file)->labels[point], point / 4);
        ck_assert_float_eq(e3sym_file_shape(file)->weights[point], point >= 4);
    }
    e3sym_file_free(plain);
    e3sym_file_free(file);
}

START_TEST(two_dimensions_drop_z) {
    e3sym_file *file =
        read_file("tests/fuzz/stl/binary.stl", &(e3sym_read_options){.dimensions = 2});
    ck_assert_int_eq(e3sym_file_shape(file)->dimensions, 2);
    ck_assert_double_eq(measures_of(file).area, 12);
    ck_assert_double_eq(measures_of(file).max[1], 5);
    e3sym_file_free(file);
}

START_TEST(only_a_viewpoint_of_its_own_is_a_sensor) {
    e3sym_file *scan = read_file("tests/fuzz/pcd/compressed.pcd", NULL);
    ck_assert_mem_eq(e3sym_file_get_info(scan)->sensor, ((double[]){0, 1, 9}), 3 * sizeof(double));
    e3sym_file *plain = parse_text(
        "a.pcd", "FIELDS x y z\nWIDTH 2\nVIEWPOINT 0 0 0 1 0 0 0\nDATA ascii\n1 2 3\nnan nan nan\n",
        NULL);
    ck_assert_ptr_null(e3sym_file_get_info(plain)->sensor);
    ck_assert_uint_eq(measures_of(plain).points, 1);
    ck_assert_uint_eq(measures_of(plain).skipped, 1);
    e3sym_file_free(scan);
    e3sym_file_free(plain);
}

/* A star with random radii is concave, and its area is known from its centre. */
START_TEST(a_concave_face_keeps_its_area) {
    e3_random random = {(uint64_t)_i};
    int corners = _i ? 4 + (int)e3_random_below(&random, 60) : 20000;
    mat3 turn = e3_random_rotation(&random);
    char *text = NULL;
    FILE *stream = open_memstream(&text, &(size_t){0});
    double area = 0, first = 1, last = 1, step = 2 * E3_PI / corners;
    for (int i = 0; i < corners; i++) {
        double radius = i ? 0.1 + e3_random_uniform(&random) : first;
        vec3 at = mat3_apply(turn, (vec3){radius * cos(i * step), radius * sin(i * step), 5});
        fprintf(stream, "v %.17g %.17g %.17g\n", at.x, at.y, at.z);
        area += i ? last * radius * sin(step) / 2 : 0;
        last = radius;
    }
    fputs("f", stream);
    for (int i = 0; i < corners; i++)
        fprintf(stream, " %d", (i + _i) % corners + 1);
    fclose(stream);
    e3sym_file *file = parse_text("star.obj", text, NULL);
    ck_assert_double_eq_tol(measures_of(file).area, area + last * first * sin(step) / 2, 1e-9);
    e3sym_file_free(file);
    free(text);
}

START_TEST(a_bridged_hole_stays_open) {
    e3sym_file *file = read_file("tests/fuzz/obj/keyhole.obj", NULL);
    ck_assert_double_eq(measures_of(file).area, 12);
    e3sym_file_free(file);
}

START_TEST(numbers_round_as_strtod_does) {
    static const char *const styles[] = {"%.*f", "%.*e", "%.*G"};
    e3_random random = {1};
    for (int i = 0; i < 100000; i++) {
        char text[400];
        double ours, size = pow(10, e3_random_normal(&random) * (i % 2 ? 5 : 50));
        snprintf(text, sizeof text, styles[i % 3], (int)e3_random_below(&random, 22),
                 size * e3_random_normal(&random));
        REQUIRE(e3_scan_number(e3_text_of(text), &ours) == text + strlen(text));
        REQUIRE(ours == strtod(text, NULL));
    }
    double midway; /* just past halfway between two doubles, by less than a long double shows */
    e3_scan_number(e3_text_of("9007199254740993.001"), &midway);
    ck_assert_double_eq(midway, 9007199254740994.0);
}

START_TEST(the_first_bytes_or_an_option_name_the_format) {
    size_t size;
    char *bytes = contents_of("tests/fuzz/ply/binary.ply", &size);
    e3sym_file *sniffed = read_file(temporary_file("box.dat", bytes, size), NULL);
    assert_is_box(sniffed, true);
    e3sym_file *stated =
        parse_text("points.dat", "1 2 3\r4 5 6\r", &(e3sym_read_options){.format = "xyz"});
    ck_assert_double_eq(coordinate_of(stated, 1, 2), 6);
    e3sym_file_free(sniffed);
    e3sym_file_free(stated);
    free(bytes);
}

START_TEST(a_pipe_is_read) {
    size_t size;
    char *bytes = contents_of("tests/fuzz/table/scan.pts", &size), path[32];
    int ends[2];
    REQUIRE(!pipe(ends) && write(ends[1], bytes, size) == (ssize_t)size && !close(ends[1]));
    snprintf(path, sizeof path, "/dev/fd/%d", ends[0]);
    e3sym_file *file = read_file(path, &(e3sym_read_options){.format = "pts"});
    assert_is_box(file, false);
    e3sym_file_free(file);
    free(bytes);
}

START_TEST(a_folder_lists_its_shapes_in_order) {
    REQUIRE(!mkdir(temporary_path("tree"), 0700) && !mkdir(temporary_path("tree/a"), 0700));
    REQUIRE(!symlink("..", temporary_path("tree/a/loop")));
    const char *wanted[] = {temporary_file("tree/B.OBJ", "", 0),
                            temporary_file("tree/a/points.txt", "1 2\n3 4\n", 8),
                            temporary_file("tree/c.ply", "", 0)};
    temporary_file("tree/README.txt", "Scans of 2024\n", 14);
    temporary_file("tree/._c.ply", "", 0);
    temporary_file("tree/c.png", "", 0);
    e3sym_listing *listing;
    REQUIRE_OK(e3sym_folder_list(temporary_path("tree/"), &listing, &error));
    ck_assert_uint_eq(e3sym_listing_count(listing), 3);
    for (size_t i = 0; i < 3; i++)
        ck_assert_str_eq(e3sym_listing_path(listing, i), wanted[i]);
    ck_assert_ptr_null(e3sym_listing_path(listing, 3));
    e3sym_listing_free(listing);
    ck_assert_int_eq(e3sym_folder_list(temporary_path("none"), &listing, NULL), E3SYM_ERROR_FILE);
}

Suite *test_suite(void) {
    Suite *suite = suite_create("reading files");
    TCase *tests = tcase_create("read");
    tcase_add_loop_test(tests, every_format_gives_the_box, 0, BOX_COUNT);
    tcase_add_loop_test(tests, skipping_leaves_the_geometry, 0, BOX_COUNT);
    tcase_add_loop_test(tests, a_concave_face_keeps_its_area, 0, 30);
    tcase_add_test(tests, only_binary_floats_stay_float32);
    tcase_add_test(tests, polygons_and_their_attributes_are_kept);
    tcase_add_test(tests, an_index_to_a_missing_normal_is_dropped);
    tcase_add_test(tests, a_property_gives_weights_or_labels);
    tcase_add_test(tests, two_dimensions_drop_z);
    tcase_add_test(tests, only_a_viewpoint_of_its_own_is_a_sensor);
    tcase_add_test(tests, a_bridged_hole_stays_open);
    tcase_add_test(tests, numbers_round_as_strtod_does);
    tcase_add_test(tests, the_first_bytes_or_an_option_name_the_format);
    tcase_add_test(tests, a_pipe_is_read);
    tcase_add_test(tests, a_folder_lists_its_shapes_in_order);
    suite_add_tcase(suite, tests);
    return suite;
}
