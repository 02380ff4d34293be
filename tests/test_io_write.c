/* Every written format reads back, says what it lost, and leaves the earlier file whole. */
#include "e3sym_io.h"
#include "io/files.h"

#include <dirent.h>
#include <locale.h>
#include <signal.h>
#include <stb/stb_image.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *const outputs[] = {"out.ply", "out.OBJ", "out.off", "out.glb",
                                      "out.stl", "out.xyz", "out.csv"};
enum {
    COLORED_MESH_OUTPUTS = 4,
    MESH_OUTPUTS = 5
};

static e3sym_losses losses;

/* `shape` may be NULL for the source's own. */
static e3sym_file *write_and_read(const char *name, const e3sym_shape *shape,
                                  e3sym_write_options options) {
    const char *path = temporary_path(name);
    options.size = sizeof options;
    REQUIRE_OK(e3sym_file_write(path, shape ? shape : e3sym_file_shape(options.source), &options,
                                &losses, &error));
    return read_file(path, NULL);
}

START_TEST(every_input_survives_every_output) {
    e3sym_file *source = read_file(boxes[_i].path, NULL);
    for (int i = 0; i < COUNT_OF(outputs); i++) {
        bool is_stl = i == COLORED_MESH_OUTPUTS;
        if (is_stl && !boxes[_i].is_mesh)
            continue;
        e3sym_file *file =
            write_and_read(outputs[i], NULL, (e3sym_write_options){.source = source});
        assert_is_box(file, boxes[_i].is_mesh && i < MESH_OUTPUTS);
        for (size_t n = 0; !is_stl && n < 24; n++)
            REQUIRE(coordinate_of(file, n / 3, n % 3) == coordinate_of(source, n / 3, n % 3));
        if (boxes[_i].has_colors && !is_stl)
            ck_assert_mem_eq(e3sym_file_shape(file)->colors, e3sym_file_shape(source)->colors, 24);
        e3sym_file_free(file);
    }
    e3sym_file_free(source);
}

static const struct {
    const char *source, *output, *lost;
} conversions[] = {
    {"tests/fuzz/obj/box.obj", "out.obj", ""},
    {"tests/fuzz/obj/box.obj", "out.ply", "normals, materials, groups, comments"},
    {"tests/fuzz/obj/box.obj", "out.xyz",
     "faces, normals, texture coordinates, materials, groups, comments"},
    {"tests/fuzz/off/box.off", "out.off", ""},
    {"tests/fuzz/off/box.off", "out.glb", "polygons (now triangles), face colours"},
    {"tests/fuzz/ply/big_endian.ply", "out.ply", ""},
    {"tests/fuzz/ply/text.ply", "out.obj", "vertex properties, comments, other elements"},
    {"tests/fuzz/ply/binary.ply", "out.stl", "the order of the vertices"},
    {"tests/fuzz/stl/text.stl", "out.stl", ""},
    {"tests/fuzz/molecule/box.xyz", "out.xyz", ""},
    {"tests/fuzz/molecule/box.xyz", "out.ply", "the names of labels, comments"},
    {"tests/fuzz/pcd/binary.pcd", "out.ply", "the sensor's position"},
    {"tests/files/unpadded.glb", "out.glb", ""},
};

static void assert_same_attribute(const e3sym_attribute *a, const e3sym_attribute *b,
                                  size_t width) {
    ck_assert_uint_eq(a->count, b->count);
    if (a->count)
        ck_assert_mem_eq(a->values, b->values, a->count * width * sizeof(float));
    if (a->indices)
        ck_assert_mem_eq(a->indices, b->indices, 24 * sizeof(uint32_t));
}

START_TEST(what_is_lost_is_named_and_the_rest_is_kept) {
    e3sym_file *source = read_file(conversions[_i].source, NULL);
    e3sym_file *file =
        write_and_read(conversions[_i].output, NULL, (e3sym_write_options){.source = source});
    ck_assert_str_eq(losses.text, conversions[_i].lost);
    const e3sym_file_info *before = e3sym_file_get_info(source), *after = e3sym_file_get_info(file);
    if (!*losses.text) {
        ck_assert_str_eq(after->format, before->format);
        ck_assert_uint_eq(after->face_count, before->face_count);
        ck_assert_uint_eq(after->property_count, before->property_count);
        ck_assert_uint_eq(after->label_count, before->label_count);
        assert_same_attribute(&before->normals, &after->normals, 3);
        assert_same_attribute(&before->texture_coordinates, &after->texture_coordinates, 2);
        if (before->face_colors)
            ck_assert_mem_eq(before->face_colors, after->face_colors, 18);
    }
    e3sym_file_free(source);
    e3sym_file_free(file);
}

START_TEST(materials_stay_with_their_faces) {
    e3sym_file *source = read_file("tests/fuzz/obj/box.obj", NULL);
    e3sym_file_free(write_and_read("out.obj", NULL, (e3sym_write_options){.source = source}));
    char *text = contents_of(temporary_path("out.obj"), NULL);
    assert_contains(text, "# a box\nmtllib box.mtl\no box\nv 1 2 3 0.039 0.392 0.98\n");
    assert_contains(text, "usemtl steel\nf 1/1/3 2/2/3");
    free(text);
    e3sym_file_free(source);
}

START_TEST(a_mirroring_transform_turns_normals_and_keeps_the_outside) {
    static const double flip_z[] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, -1, 10, 0, 0, 0, 1};
    e3sym_file *source = read_file("tests/fuzz/ply/text.ply", NULL);
    e3sym_file *file = write_and_read(outputs[_i], NULL,
                                      (e3sym_write_options){.source = source, .transform = flip_z});
    assert_is_box(file, true);
    ck_assert_double_eq(coordinate_of(file, 0, 2), 7);
    if (_i < COLORED_MESH_OUTPUTS)
        ck_assert_float_eq(e3sym_file_get_info(file)->normals.values[2], 1);
    e3sym_file_free(source);
    e3sym_file_free(file);
}

START_TEST(survey_coordinates_keep_their_precision) {
    static const double far[] = {1, 0, 0, 665187.522077, 0, 1, 0, 5648349.895035, 0, 0, 1, 0, 0,
                                 0, 0, 1};
    e3sym_file *source = read_file("tests/fuzz/ply/binary.ply", NULL);
    e3sym_file *file = write_and_read(outputs[_i], NULL,
                                      (e3sym_write_options){.source = source, .transform = far});
    ck_assert_double_eq_tol(coordinate_of(file, 0, 1), 5648351.895035, 1e-6);
    e3sym_file_free(source);
    e3sym_file_free(file);
}

START_TEST(added_points_take_after_their_origins) {
    e3sym_file *source = read_file("tests/fuzz/ply/text.ply", NULL);
    e3sym_shape shape = *e3sym_file_shape(source);
    double points[27] = {[24] = 9, 9, 9}, depth[9] = {[8] = -0.5};
    uint32_t triangles[39] = {[36] = 0, 1, 8};
    shape.points = memcpy(points, shape.points, 24 * sizeof(double));
    shape.triangles = memcpy(triangles, shape.triangles, 36 * sizeof(uint32_t));
    shape.point_count++;
    shape.triangle_count++;
    shape.colors = NULL;
    e3sym_file *file =
        write_and_read("out.ply", &shape,
                       (e3sym_write_options){.source = source,
                                             .origins = (uint32_t[]){0, 1, 2, 3, 4, 5, 6, 7, 5},
                                             .property_name = "depth",
                                             .property = depth});
    const e3sym_file_info *info = e3sym_file_get_info(file);
    ck_assert_str_eq(losses.text, "normals");
    ck_assert_mem_eq(info->face_sizes, ((uint32_t[]){4, 4, 4, 4, 4, 4, 3}), 28);
    ck_assert_uint_eq(info->face_corners[26], 8);
    ck_assert_int_eq(e3sym_file_shape(file)->colors[24], 160);
    ck_assert_str_eq(info->properties[0].name, "depth");
    ck_assert_double_eq(info->properties[0].values[8], -0.5);
    ck_assert_double_eq(info->properties[1].values[8], 1);
    e3sym_file_free(source);
    e3sym_file_free(file);
}

START_TEST(labels_stay_text_in_a_spreadsheet) {
    e3sym_file *source = parse_text("a.txt", "x;y;part\n1;2;=SUM(A1)\n3;4;left, top\n",
                                    &(e3sym_read_options){.labels = "part"});
    e3sym_file_free(write_and_read("out.csv", NULL, (e3sym_write_options){.source = source}));
    char *text = contents_of(temporary_path("out.csv"), NULL);
    ck_assert_str_eq(text, "x,y,label\n1,2,\"'=SUM(A1)\"\n3,4,\"left, top\"\n");
    free(text);
    e3sym_file_free(source);
}

START_TEST(a_german_locale_changes_nothing) {
    REQUIRE(setlocale(LC_ALL, "de_DE.UTF-8"));
    e3sym_file *source = parse_text(
        "a.obj", "v 0.12345678901234567890123e-30 0.5 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n", NULL);
    ck_assert_double_eq(coordinate_of(source, 0, 0), 0.12345678901234567890123e-30);
    e3sym_file *file = write_and_read(outputs[_i], NULL, (e3sym_write_options){.source = source});
    ck_assert_double_eq(coordinate_of(file, 0, 1), 0.5);
    char *text = contents_of(temporary_path(outputs[_i]), NULL);
    ck_assert_ptr_null(strstr(text, "0,5"));
    ck_assert_str_eq(localeconv()->decimal_point, ",");
    free(text);
    e3sym_file_free(source);
    e3sym_file_free(file);
}

static int count_files(void) {
    DIR *folder = opendir(temporary_path(""));
    int count = -2;
    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}

/* Past a limit on the size of files, a write fails as on a full disk, or kills the process. */
START_TEST(a_full_disk_or_a_kill_leaves_the_earlier_file) {
    e3sym_file *source = read_file("tests/fuzz/ply/text.ply", NULL);
    const char *path = temporary_file(outputs[_i], "earlier", 7);
    for (int kills = 0; kills < 2; kills++) {
        int ending;
        if (!fork()) {
            signal(SIGXFSZ, kills ? SIG_DFL : SIG_IGN);
            setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
            setrlimit(RLIMIT_FSIZE, &(struct rlimit){40, 40});
            _exit((int)e3sym_file_write(path, e3sym_file_shape(source), NULL, NULL, NULL));
        }
        wait(&ending);
        ck_assert(kills ? WIFSIGNALED(ending)
                        : WEXITSTATUS(ending) == E3SYM_ERROR_FILE && count_files() == 1);
        char *text = contents_of(path, NULL);
        ck_assert_str_eq(text, "earlier");
        free(text);
    }
    e3sym_file_free(source);
}

START_TEST(a_replaced_file_keeps_its_mode_and_links) {
    const char *path = temporary_file("private", "earlier", 7), *link = temporary_path("link");
    REQUIRE(!chmod(path, 0660) && !symlink(path, link));
    REQUIRE_OK(e3sym_bytes_write(link, "later", 5, &error));
    struct stat about;
    REQUIRE(!lstat(path, &about));
    ck_assert_int_eq(about.st_mode, S_IFREG | 0660);
    ck_assert_int_eq(about.st_size, 5);
}

START_TEST(an_open_stream_is_added_to) {
    const char *log = temporary_file("log", "earlier ", 8);
    FILE *stream = fopen(log, "a");
    char path[32];
    snprintf(path, sizeof path, "/dev/fd/%d", fileno(stream));
    REQUIRE_OK(e3sym_bytes_write(path, "later", 5, &error));
    char *text = contents_of(log, NULL);
    ck_assert_str_eq(text, "earlier later");
    free(text);
    fclose(stream);
}

static void assert_unwritten(const char *path, const e3sym_shape *shape,
                             const e3sym_write_options *options, const char *cause) {
    e3sym_error error = {0};
    ck_assert_int_ne(e3sym_file_write(path, shape, options, NULL, &error), E3SYM_OK);
    assert_contains(error.message, path);
    assert_contains(error.message, cause);
}

START_TEST(a_wrong_output_is_refused) {
    const char *input = temporary_file("in.txt", "1 2 3 4\n", 8),
               *alias = temporary_path("./in.txt");
    e3sym_file *source = read_file(input, &(e3sym_read_options){.dimensions = 4});
    e3sym_shape shape = *e3sym_file_shape(source);
    e3sym_write_options options = {.size = sizeof options, .source = source};
    assert_unwritten(alias, &shape, &options, "would replace the input");
    ck_assert_int_eq(e3sym_file_check_output(alias, &options, NULL), E3SYM_ERROR_FILE);
    assert_unwritten(temporary_path("a.las"), &shape, NULL, "unknown format \"las\"");
    assert_unwritten(temporary_path("a.ply"), &shape, NULL, "4 dimensions");
    assert_unwritten(temporary_path("none/a.csv"), &shape, NULL, "No such file");
    options.replace_source = 1;
    REQUIRE_OK(e3sym_file_write(alias, &shape, &options, NULL, &error));
    shape.dimensions = 3;
    assert_unwritten(temporary_path("a.stl"), &shape, NULL, "only triangles");
    ck_assert_int_eq(count_files(), 1);
    e3sym_file_free(source);
}

START_TEST(a_scene_holds_all_its_parts) {
    e3sym_file *box = read_file("tests/fuzz/ply/text.ply", NULL),
               *dots = parse_text("a.txt", "1 2\nnan 0\n3 9\n", NULL);
    const e3sym_part parts[] = {{"the \"box\"", e3sym_file_shape(box), {1, 0, 0, 0.5F}},
                                {"not UTF-8: \xff", e3sym_file_shape(dots), {0, 1, 0, 1}}};
    const char *path = temporary_path("scene.glb");
    REQUIRE_OK(e3sym_scene_write(path, parts, 2, &error));
    e3sym_file *scene = read_file(path, NULL);
    ck_assert_uint_eq(measures_of(scene).points, 10);
    ck_assert_double_eq(measures_of(scene).area, 52);
    char *bytes = contents_of(path, NULL);
    const size_t json_at = 20;
    assert_contains(bytes + json_at, "\"name\":\"the \\\"box\\\"\"");
    assert_contains(bytes + json_at, "\"BLEND\"");
    free(bytes);
    e3sym_file_free(box);
    e3sym_file_free(dots);
    e3sym_file_free(scene);
}

START_TEST(a_picture_reads_back) {
    const uint8_t pixels[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18};
    int width, height, channels;
    REQUIRE_OK(e3sym_png_write(temporary_path("a.png"), pixels, 3, 2, 3, &error));
    uint8_t *read = stbi_load(temporary_path("a.png"), &width, &height, &channels, 0);
    ck_assert(width == 3 && height == 2 && channels == 3);
    ck_assert_mem_eq(read, pixels, sizeof pixels);
    stbi_image_free(read);
    ck_assert_int_eq(e3sym_png_write(temporary_path("b.png"), pixels, 1 << 30, 9, 4, NULL),
                     E3SYM_ERROR_LIMIT);
}

Suite *test_suite(void) {
    Suite *suite = suite_create("writing files");
    TCase *tests = tcase_create("write");
    tcase_add_loop_test(tests, every_input_survives_every_output, 0, BOX_COUNT);
    tcase_add_loop_test(tests, what_is_lost_is_named_and_the_rest_is_kept, 0,
                        COUNT_OF(conversions));
    tcase_add_loop_test(tests, a_mirroring_transform_turns_normals_and_keeps_the_outside, 0,
                        MESH_OUTPUTS);
    tcase_add_loop_test(tests, survey_coordinates_keep_their_precision, 0, COUNT_OF(outputs));
    tcase_add_loop_test(tests, a_german_locale_changes_nothing, 0, COUNT_OF(outputs));
    tcase_add_loop_test(tests, a_full_disk_or_a_kill_leaves_the_earlier_file, 0, COUNT_OF(outputs));
    tcase_add_test(tests, materials_stay_with_their_faces);
    tcase_add_test(tests, added_points_take_after_their_origins);
    tcase_add_test(tests, labels_stay_text_in_a_spreadsheet);
    tcase_add_test(tests, a_replaced_file_keeps_its_mode_and_links);
    tcase_add_test(tests, an_open_stream_is_added_to);
    tcase_add_test(tests, a_wrong_output_is_refused);
    tcase_add_test(tests, a_scene_holds_all_its_parts);
    tcase_add_test(tests, a_picture_reads_back);
    suite_add_tcase(suite, tests);
    return suite;
}
