/* glTF by its specification, the formats of the helper program, and textures. */
#include "base/os.h"
#include "io/files.h"

#include <stdio.h>
#include <stdlib.h>

#ifdef _WIN32
#include "base/os/windows_calls.h"
#endif

#define GLTF "tests/fuzz/gltf/"

static const struct {
    const char *path;
    size_t points, triangles;
    double area, min[3], max[3];
} scenes[] = {
    {GLTF "sparse_strip.gltf", 4, 2, 3, {0, 0, 0}, {3, 1, 0}},
    {GLTF "quantized_fan.gltf", 4, 2, 8, {-2, 0, 0}, {0, 4, 0}},
    {GLTF "morphs.gltf", 8, 4, 2, {-1, 0, 2}, {0, 1, 8}},
    {GLTF "instances.gltf", 8, 4, 5, {0, 0, 1}, {7, 2, 1}},
    {GLTF "shared.gltf", 6, 2, 1, {0, 0, 0}, {1, 1, 0}},
    {GLTF "points.gltf", 4, 0, 0, {1, 0, 0}, {2, 1, 3}},
    {GLTF "figure.glb", 4, 2, 4, {-1, 0, 1}, {3, 1, 1}},
};

/* Each scene's triangles face up, whatever mirrors and strips they went through. */
START_TEST(a_scene_is_placed_as_the_specification_says) {
    e3sym_file *file = read_file(scenes[_i].path, NULL);
    e3sym_measures found = measures_of(file);
    ck_assert_uint_eq(found.points, scenes[_i].points);
    ck_assert_uint_eq(found.triangles, scenes[_i].triangles);
    ck_assert_double_eq_tol(found.area, scenes[_i].area, 1e-9);
    for (int axis = 0; axis < 3; axis++) {
        ck_assert_double_eq_tol(found.min[axis], scenes[_i].min[axis], 1e-9);
        ck_assert_double_eq_tol(found.max[axis], scenes[_i].max[axis], 1e-9);
    }
    const uint32_t *corners = e3sym_file_shape(file)->triangles;
    for (size_t i = 0; i < found.triangles; i++, corners += 3) {
        double sides[2][2];
        for (int k = 0; k < 4; k++)
            sides[k / 2][k % 2] = coordinate_of(file, corners[1 + k / 2], k % 2) -
                                  coordinate_of(file, corners[0], k % 2);
        ck_assert_double_gt(sides[0][0] * sides[1][1], sides[0][1] * sides[1][0]);
    }
    e3sym_file_free(file);
}

static const struct {
    const char *path, *from, *to, *cause;
} damages[] = {
    {GLTF "morphs.gltf", "[1,2]", "[1,1]", "another parent"},
    {GLTF "morphs.gltf", "[1,2]", "[1,0]", "cycle"},
    {GLTF "morphs.gltf", "\"scene\":1", "\"scene\":2", "default scene does not exist"},
    {GLTF "morphs.gltf", "\"mesh\":0", "\"mesh\":1", "mesh that does not exist"},
    {GLTF "morphs.gltf", "\"count\":4", "\"count\":5", "outside its buffer"},
    {GLTF "morphs.gltf", "VEC3", "VEC2", "too few values"},
    {GLTF "morphs.gltf", "5126", "5127", "wrong type"},
    {GLTF "sparse_strip.gltf", "\"count\":4", "\"count\":3", "sparse index"},
    {GLTF "sparse_strip.gltf", "\"count\":2", "\"count\":3", "sparse values"},
    {GLTF "figure.glb", "glTF\2", "glTF\1", "glTF 1.0"},
    {"tests/files/box.fbx", "FBXVersion: 7", "FBXVersion: 6", "before 2011"},
#ifndef _WIN32
    {"tests/files/rod.step", "END-ISO", "       ", "ends before"},
    {"tests/files/rod.step", "#14),", "#22),", "no faces"},
#endif
};

START_TEST(damage_is_named) {
    size_t size;
    char *bytes = contents_of(damages[_i].path, &size);
    memcpy(strstr(bytes, damages[_i].from), damages[_i].to, strlen(damages[_i].to));
    assert_refused(damages[_i].path, bytes, size, NULL, E3SYM_ERROR_FORMAT, damages[_i].cause);
    free(bytes);
}

START_TEST(a_small_file_cannot_ask_for_much) {
    static const char text[] =
        "{\"asset\":{},\"meshes\":[{\"primitives\":[{\"attributes\":{\"POSITION\":0}}]}],"
        "\"accessors\":[{\"componentType\":5126,\"type\":\"VEC3\",\"count\":400000000}]}";
    assert_refused("a.gltf", text, strlen(text), NULL, E3SYM_ERROR_LIMIT, "past the limit");
}

#ifndef _WIN32
START_TEST(draco_is_expanded) {
    e3sym_file *file = read_file("tests/files/draco.glb", NULL);
    assert_is_box(file, true);
    e3sym_file_free(file);
}

START_TEST(a_step_rod_is_round_and_closed) {
    e3sym_file *file = read_file("tests/files/rod.step", NULL);
    e3sym_measures found = measures_of(file);
    ck_assert_double_eq_tol(found.area, 48 * M_PI, 0.2);
    ck_assert_uint_ge(found.points, 2 * 48);
    ck_assert_uint_eq(2 * found.points, found.triangles + 4);
    e3sym_file_free(file);
}
#endif

static void set_variable(const char *name, const char *value) {
#ifdef _WIN32
    wchar_t *wide_name = e3_widen(name), *wide = e3_widen(value);
    REQUIRE(SetEnvironmentVariableW(wide_name, wide));
    free(wide_name);
    free(wide);
#else
    REQUIRE(!setenv(name, value, 1));
#endif
}

START_TEST(a_missing_helper_says_what_to_install) {
    set_variable("E3SYM_IMPORT", temporary_path("none"));
    assert_refused("a.stp", "ISO", 3, NULL, E3SYM_ERROR_FILE, "libocct-data-exchange-dev");
    set_variable("E3SYM_IMPORT", "");
    set_variable("PATH", ":.:/nowhere");
    assert_refused("a.dae", "<", 1, NULL, E3SYM_ERROR_FILE, "built with assimp");
}

/* This one has tests/children/stand_in.c for its readers. */
START_TEST(a_helper_is_found_by_name_or_on_the_path) {
    char *self = e3_module_path(), path[4096];
    REQUIRE(self);
    snprintf(path, sizeof path, "%.*s试验%s", (int)(e3_base_name(self) - self), self,
             _i ? "" : "/e3sym-import" E3_PROGRAM_SUFFIX);
    set_variable("E3SYM_IMPORT", _i ? "" : path);
    set_variable("PATH", _i ? path : "");
    size_t size;
    char *bytes = contents_of("tests/fuzz/ply/big_endian.ply", &size);
    e3sym_file *file;
    REQUIRE_OK(e3sym_file_parse(bytes, size, "a.fbx", NULL, &file, &error));
    assert_is_box(file, true);
    assert_refused("a.dae", "<", 1, NULL, E3SYM_ERROR_FORMAT, "the importer crashed");
    assert_refused("a.stp", "ISO", 3, NULL, E3SYM_ERROR_FILE, "the one here lacks that");
    e3sym_file_free(file);
    free(bytes);
    free(self);
}

/* ---- Paint ---- */

static e3sym_paint *paint_of(const char *path) {
    e3sym_file *file = read_file(path, &(e3sym_read_options){.skip = E3SYM_SKIP_ATTRIBUTES});
    e3sym_paint *paint;
    REQUIRE_OK(e3sym_file_paint(file, &paint, &error));
    e3sym_file_free(file);
    return paint;
}

static const char *text_file(const char *name, const char *text) {
    return temporary_file(name, text, strlen(text));
}

static void copy_picture(const char *name, size_t missing) {
    size_t size;
    char *bytes = contents_of("tests/files/four colours.png", &size);
    temporary_file(name, bytes, size - missing);
    free(bytes);
}

static void assert_uvs(const e3sym_paint *paint, size_t triangle, const float *wanted) {
    for (size_t i = 0; i < 6; i++)
        ck_assert_float_eq(paint->triangle_uvs[6 * triangle + i], wanted[i]);
}

static void assert_paint_fails(const char *path, const char *cause) {
    e3sym_file *file = read_file(path, NULL);
    e3sym_paint *paint;
    e3sym_error error;
    ck_assert_int_ne(e3sym_file_paint(file, &paint, &error), E3SYM_OK);
    ck_assert_ptr_null(paint);
    assert_contains(error.message, cause);
    e3sym_file_free(file);
}

#define PLY_POINTS "element vertex 3\nproperty float x\nproperty float y\nproperty float z\n"

START_TEST(a_ply_has_textures_by_point_or_by_corner) {
    const char *by_point =
        text_file("a.ply", "ply\nformat ascii 1.0\ncomment TextureFile a b.png\n" PLY_POINTS
                           "property float texture_u\nproperty float texture_v\n"
                           "element face 1\nproperty list uchar int vertex_indices\nend_header\n"
                           "0 0 0 0 .5\n1 0 0 1 0\n0 1 0 0 1\n3 1 2 0\n");
    assert_paint_fails(by_point, "texture \"a b.png\" is missing");
    copy_picture("a b.png", 30);
    assert_paint_fails(by_point, "texture \"a b.png\"");
    copy_picture("a b.png", 0);
    e3sym_paint *paint = paint_of(by_point);
    assert_uvs(paint, 0, (const float[]){1, 0, 0, 1, 0, 0.5F});
    ck_assert_mem_eq(paint->textures[0].pixels, "\xff\0\0\0\xff\0\0\0\xff\xff\xff\xff", 12);
    e3sym_paint_free(paint);

    paint = paint_of(text_file(
        "b.ply", "ply\nformat ascii 1.0\ncomment TextureFile unused.png\n"
                 "comment TextureFile C:\\scans\\a b.png\n" PLY_POINTS
                 "element face 2\nproperty list uchar int vertex_indices\n"
                 "property list uchar float texcoord\nproperty int texnumber\nend_header\n"
                 "0 0 0\n1 0 0\n0 1 0\n3 0 1 2 6 0 0 0 0 0 0 -1\n3 2 1 0 6 1 2 3 4 5 6 1\n"));
    ck_assert_uint_eq(paint->texture_count, 1);
    ck_assert_mem_eq(paint->triangle_textures, ((const int32_t[]){-1, 0}), 8);
    assert_uvs(paint, 1, (const float[]){1, 2, 3, 4, 5, 6});
    e3sym_paint_free(paint);
}

START_TEST(an_obj_takes_its_materials_from_its_libraries) {
    const char *path = text_file(
        "a.obj",
        "mtllib a.mtl b.mtl\nv 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n"
        "f 1 2 3\nusemtl red paint\nf 1 2 3\nf 1 2 3\nusemtl label\nf 1/1 2/2 3/3 4/4\n");
    text_file("a.mtl", "newmtl red paint\r\nKd 1 0 0.2\r\n");
    assert_paint_fails(path, "material library \"a.mtl b.mtl\" is missing");
    text_file("b.mtl", "newmtl label\nKd 0 0 0\nmap_Kd -s 2 1 1 -blendu off -o 0 1 \"a b.png\"\n");
    copy_picture("a b.png", 0);
    e3sym_paint *paint = paint_of(path);
    ck_assert_mem_eq(paint->triangle_textures, ((const int32_t[]){-1, -1, -1, 0, 0}), 20);
    ck_assert_mem_eq(paint->triangle_colors, "\xc8\xc8\xc8\xff\0\x33\xff\0\x33", 9);
    assert_uvs(paint, 4, (const float[]){0, 1, 2, 2, 0, 2});
    ck_assert_uint_eq(paint->textures[0].pixels[0], 255);
    e3sym_paint_free(paint);
}

START_TEST(a_gltf_has_linear_colours_and_transformed_textures) {
    ck_assert_ptr_null(paint_of(GLTF "morphs.gltf"));
    e3sym_file *file = read_file(GLTF "quantized_fan.gltf", NULL);
    ck_assert_mem_eq(e3sym_file_shape(file)->colors, "\x80\xff\0", 3);
    e3sym_file_free(file);
    e3sym_paint *paint = paint_of(GLTF "shared.gltf");
    ck_assert_mem_eq(paint->triangle_colors, "\xff\0\x80\xff\xff\xff", 6);
    e3sym_paint_free(paint);
    paint = paint_of(GLTF "figure.glb");
    assert_uvs(paint, 0, (const float[]){0, 0, 1, 0, 0, 1});
    e3sym_paint_free(paint);

    paint = paint_of("tests/files/tinted.gltf"); /* mirrored across, so twice as wide */
    ck_assert_int_eq(paint->textures[0].width, 4);
    ck_assert_mem_eq(paint->textures[0].pixels, "\x80\0\0\0\xff\0\0\xff\0\x80\0\0", 12);
    assert_uvs(paint, 0, (const float[]){0.25F, 0, 1.25F, 0, 0.25F, 1});
    e3sym_paint_free(paint);
}

START_TEST(a_callers_polygons_are_checked_and_split) {
    static const double dart[] = {0, 0, 0, 2, 1, 0, 4, 0, 0, 2, 3, 0};
    e3sym_shape shape;
    e3sym_shape_init(&shape, sizeof shape);
    shape.points = dart;
    shape.point_count = 4;
    uint32_t size = 4, corners[] = {0, 1, 2, 3}, triangles[6];
    REQUIRE_OK(e3sym_triangulate(&shape, &size, 1, corners, triangles, &error));
    shape.triangles = triangles;
    shape.triangle_count = 2;
    e3sym_measures found;
    REQUIRE_OK(e3sym_measure(&shape, &found, &error));
    ck_assert_double_eq_tol(found.area, 4, 1e-12);
    corners[3] = 4;
    ck_assert_int_eq(e3sym_triangulate(&shape, &size, 1, corners, triangles, NULL),
                     E3SYM_ERROR_ARGUMENT);
    size = 2;
    ck_assert_int_eq(e3sym_triangulate(&shape, &size, 1, corners, triangles, NULL),
                     E3SYM_ERROR_ARGUMENT);
}

/* Loose triangles have six times the vertices that the table first allows for. */
START_TEST(welding_keeps_each_corners_place) {
    enum {
        COUNT = 3000,
        HEADER = 84,
        RECORD = 50
    };
    static char bytes[HEADER + RECORD * COUNT];
    memcpy(bytes + HEADER - 4, &(uint32_t){COUNT}, 4);
    for (size_t corner = 0; corner < 3 * COUNT; corner++)
        memcpy(bytes + HEADER + corner / 3 * RECORD + 12 * (1 + corner % 3),
               (const float[]){corner < 7000 ? 0.0F : -0.0F, 1, (float)(corner % 7000)}, 12);
    e3sym_file *file;
    REQUIRE_OK(e3sym_file_parse(bytes, sizeof bytes, "a.stl", NULL, &file, &error));
    ck_assert_uint_eq(e3sym_file_shape(file)->point_count, 7000);
    size_t wrong = 0;
    for (size_t corner = 0; corner < 3 * COUNT; corner++)
        wrong += e3sym_file_shape(file)->triangles[corner] != corner % 7000 ||
                 coordinate_of(file, corner % 7000, 2) != (double)(corner % 7000);
    ck_assert_uint_eq(wrong, 0);
    e3sym_file_free(file);
}

Suite *test_suite(void) {
    Suite *suite = suite_create("scenes and textures");
    TCase *tests = tcase_create("scenes");
    tcase_add_loop_test(tests, a_scene_is_placed_as_the_specification_says, 0, COUNT_OF(scenes));
    tcase_add_loop_test(tests, damage_is_named, 0, COUNT_OF(damages));
    tcase_add_test(tests, a_small_file_cannot_ask_for_much);
#ifndef _WIN32
    tcase_add_test(tests, draco_is_expanded);
    tcase_add_test(tests, a_step_rod_is_round_and_closed);
#endif
    tcase_add_test(tests, a_missing_helper_says_what_to_install);
    tcase_add_loop_test(tests, a_helper_is_found_by_name_or_on_the_path, 0, 2);
    tcase_add_test(tests, a_ply_has_textures_by_point_or_by_corner);
    tcase_add_test(tests, an_obj_takes_its_materials_from_its_libraries);
    tcase_add_test(tests, a_gltf_has_linear_colours_and_transformed_textures);
    tcase_add_test(tests, a_callers_polygons_are_checked_and_split);
    tcase_add_test(tests, welding_keeps_each_corners_place);
    suite_add_tcase(suite, tests);
    return suite;
}
