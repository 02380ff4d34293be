/* An edit of a glTF, OBJ, PLY or STL file keeps all that it held. */
#include "io/files.h"
#include "io/gltf/placement.h"
#include "io/read/ply_header.h"

#include <stdlib.h>

#define GLTF "tests/fuzz/gltf/"

static const double quarter_turn[] = {0, -1, 0, 10, 1, 0, 0, 20, 0, 0, 1, 30, 0, 0, 0, 1};

/* It must lose nothing. */
static e3sym_file *edited(const char *name, const e3sym_shape *shape, e3sym_write_options options) {
    e3sym_losses losses;
    options.size = sizeof options;
    REQUIRE_OK(e3sym_file_write(temporary_path(name),
                                shape ? shape : e3sym_file_shape(options.source), &options, &losses,
                                &error));
    ck_assert_str_eq(losses.text, "");
    return read_file(temporary_path(name), NULL);
}

static void assert_holds(const char *name, const char *part) {
    char *text = contents_of(temporary_path(name), NULL);
    assert_contains(text, part);
    free(text);
}

static size_t count_of(const e3sym_file *file, const char *array) {
    return json_array_size(json_object_get(file->gltf->gltf.json, array));
}

/* What a repair does that keeps the side where x is positive, and mirrors it. A triangle that
 * crosses the plane has its other corners slid along an edge to it, which is all that a writer
 * needs of a cut. */
typedef struct {
    e3sym_repair repair;
    double points[32][3];
    uint32_t sources[32], triangles[32], triangle_sources[10];
    float weights[32][3];
    uint16_t copies[32];
} mirrored_side;

static size_t add_point(mirrored_side *side, const double *place, uint32_t source, uint16_t copy) {
    size_t point = 0, *count = &side->repair.shape.point_count;
    while (point < *count &&
           (side->points[point][0] != place[0] || side->points[point][1] != place[1]))
        point++;
    if (point == *count) {
        memcpy(side->points[point], place, sizeof side->points[point]);
        side->sources[point] = source;
        side->copies[(*count)++] = copy;
    }
    return point;
}

static void mirror_side(const e3sym_file *file, mirrored_side *side) {
    static const double matrices[] = {1,  0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1,
                                      -1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};
    const e3sym_shape *theirs = e3sym_file_shape(file);
    size_t corners = 3 * theirs->triangle_count, count = corners ? corners : theirs->point_count;
    *side = (mirrored_side){.repair = {.sources = side->sources,
                                       .triangle_sources = side->triangle_sources,
                                       .corner_weights = corners ? side->weights[0] : NULL,
                                       .copies = side->copies,
                                       .matrices = matrices,
                                       .matrix_count = 2}};
    e3sym_shape_init(&side->repair.shape, sizeof side->repair.shape);
    side->repair.shape.points = side->points;
    side->repair.shape.triangles = corners ? side->triangles : NULL;
    side->repair.shape.triangle_count = 2 * theirs->triangle_count;
    for (size_t i = 0; i < 2 * count; i++) {
        uint16_t copy = i >= count;
        size_t first = i % count / 3 * 3, own = copy && i % 3 ? 3 - i % 3 : i % 3, other = 0;
        uint32_t from = corners ? theirs->triangles[first + own] : (uint32_t)(i % count);
        while (corners && coordinate_of(file, theirs->triangles[first + other], 0) <= 0)
            other++;
        uint32_t to = corners ? theirs->triangles[first + other] : from;
        double x = coordinate_of(file, from, 0),
               share = x < 0 ? x / (x - coordinate_of(file, to, 0)) : 0, place[3];
        for (int axis = 0; axis < 3; axis++)
            place[axis] = (1 - share) * coordinate_of(file, from, axis) +
                          share * coordinate_of(file, to, axis);
        place[0] *= copy ? -1 : 1;
        side->triangles[i] = (uint32_t)add_point(side, place, from, copy);
        side->triangle_sources[i / 3] = (uint32_t)first / 3;
        side->weights[i][other] = (float)share;
        side->weights[i][own] = (float)(1 - share);
    }
}

static e3sym_file *with_mirrored_side(const e3sym_file *source, const char *name) {
    mirrored_side side;
    mirror_side(source, &side);
    return edited(name, &side.repair.shape,
                  (e3sym_write_options){.source = source, .repair = &side.repair});
}

/* ---- glTF ---- */

static const char *const scenes[] = {
    GLTF "sparse_strip.gltf", GLTF "quantized_fan.gltf", GLTF "morphs.gltf", GLTF "instances.gltf",
    GLTF "shared.gltf",       GLTF "points.gltf",        GLTF "figure.glb"};

START_TEST(a_scene_reads_back_as_it_was_moved) {
    e3sym_file *source = read_file(scenes[_i / 2], NULL);
    e3sym_shape shape = *e3sym_file_shape(source);
    double points[8][3];
    for (size_t point = 0; point < shape.point_count; point++) {
        for (int axis = 0; axis < 3; axis++)
            points[point][axis] = coordinate_of(source, point, axis);
        points[point][2] +=
            _i % 2 * points[point][2] * points[point][1] + _i % 2 * points[point][0];
    }
    shape.points = points;
    shape.point_stride = 0;
    shape.scalar = E3SYM_FLOAT64;
    e3sym_file *file = edited(_i % 4 ? "out.glb" : "out.gltf", &shape,
                              (e3sym_write_options){.source = source, .transform = quarter_turn});
    ck_assert_uint_eq(e3sym_file_shape(file)->point_count, shape.point_count);
    for (size_t point = 0; point < shape.point_count; point++) {
        ck_assert_double_eq_tol(coordinate_of(file, point, 0), 10 - points[point][1], 1e-5);
        ck_assert_double_eq_tol(coordinate_of(file, point, 1), 20 + points[point][0], 1e-5);
        ck_assert_double_eq_tol(coordinate_of(file, point, 2), 30 + points[point][2], 1e-5);
    }
    static const char *const kept[] = {"scenes", "materials", "images", "animations", "skins"};
    for (int i = 0; i < COUNT_OF(kept); i++)
        ck_assert_uint_eq(count_of(file, kept[i]), count_of(source, kept[i]));
    if (_i % 2 == 0 || count_of(file, "meshes") == 1)
        ck_assert_uint_eq(count_of(file, "accessors"), count_of(source, "accessors"));
    e3sym_file_free(source);
    e3sym_file_free(file);
}

static double value_of(const e3sym_file *file, const json_t *index, size_t vertex, int component) {
    e3_accessor accessor;
    ck_assert_int_eq(
        e3_gltf_accessor(&file->gltf->gltf, index, vertex + 1, component + 1, &accessor), E3SYM_OK);
    return e3_accessor_value(&accessor, vertex, component);
}

START_TEST(a_copied_side_of_a_figure_brings_all_its_attributes) {
    e3sym_file *source = read_file(GLTF "figure.glb", NULL),
               *file = with_mirrored_side(source, "out.glb");
    const json_t *primitive = e3_gltf_primitive(&file->gltf->gltf, file->gltf->pieces.items),
                 *target = json_array_get(json_object_get(primitive, "targets"), 0);
    const e3sym_shape *shape = e3sym_file_shape(file);
    ck_assert_uint_eq(shape->triangle_count, 4);
    for (size_t corner = 0; corner < 12; corner++) {
        size_t vertex = shape->triangles[corner];
        double sign = corner < 6 ? 1 : -1, u = (sign * coordinate_of(file, vertex, 0) + 1) / 4;
        ck_assert_double_eq_tol(coordinate_of(file, vertex, 2), 1, 1e-6);
        ck_assert_double_eq_tol(
            value_of(file, e3_gltf_attribute(primitive, "TEXCOORD_0"), vertex, 0), u, 1e-6);
        ck_assert_double_eq_tol(
            value_of(file, e3_gltf_attribute(primitive, "TEXCOORD_1"), vertex, 0), u, 0.003);
        ck_assert_double_eq_tol(value_of(file, e3_gltf_attribute(primitive, "NORMAL"), vertex, 0),
                                0.6 * sign, 1e-6);
        ck_assert_double_eq(value_of(file, e3_gltf_attribute(primitive, "TANGENT"), vertex, 3),
                            sign);
        ck_assert_double_eq(value_of(file, e3_gltf_attribute(primitive, "JOINTS_0"), vertex, 0),
                            sign < 0);
        ck_assert_double_eq(value_of(file, json_object_get(target, "POSITION"), vertex, 0), sign);
    }
    ck_assert_uint_eq(count_of(file, "bufferViews"), count_of(source, "bufferViews"));
    e3sym_file_free(source);
    e3sym_file_free(file);
}

START_TEST(a_seam_is_shared_where_nothing_differs) {
    e3sym_file *source = read_file(GLTF "sparse_strip.gltf", NULL),
               *file = with_mirrored_side(source, "out.glb");
    ck_assert_uint_eq(e3sym_file_shape(file)->point_count, 6);
    ck_assert_double_eq_tol(measures_of(file).area, 6, 1e-9);
    e3sym_file_free(source);
    e3sym_file_free(file);
}

START_TEST(copied_points_have_turned_normals) {
    e3sym_file *source = read_file(GLTF "points.gltf", NULL);
    static const char *const names[] = {"out.glb", "out.ply", "out.obj"};
    e3sym_file *file = with_mirrored_side(source, names[_i]);
    ck_assert_uint_eq(e3sym_file_get_info(file)->normals.count, 8);
    for (size_t point = 0; point < 8; point++)
        ck_assert_float_eq(e3sym_file_get_info(file)->normals.values[3 * point],
                           point < 4 ? 1 : -1);
    e3sym_file_free(source);
    e3sym_file_free(file);
}

/* The temporary folder is not that of the source. */
START_TEST(a_texture_is_found_from_another_folder) {
    static const char *const names[] = {"out.glb", "out.gltf"};
    e3sym_file *source = read_file("tests/files/tinted.gltf", NULL),
               *file = edited(names[_i], NULL, (e3sym_write_options){.source = source});
    e3sym_paint *paint;
    REQUIRE_OK(e3sym_file_paint(file, &paint, &error));
    ck_assert_int_eq(paint->textures[0].height, 2);
    ck_assert_uint_eq(count_of(file, "bufferViews"), count_of(source, "bufferViews") + !_i);
    e3sym_paint_free(paint);
    e3sym_file_free(source);
    e3sym_file_free(file);
}

/* ---- OBJ, PLY and STL ---- */

START_TEST(an_obj_is_written_as_it_was) {
    static const char text[] =
        "# made by hand\nmtllib none.mtl\no first\nv 0 0 0 0.123456 0 1\nv 1 0 0\nv 0 1 0 2\n"
        "usemtl wood\nf 1 2 3\nl -1 -2\no second\nv 5 5 5\np 4\ns off\nf 1 2 4 3\n# the end\n";
    e3sym_file *source = parse_text("a.obj", text, NULL);
    e3sym_file_free(edited("out.obj", NULL, (e3sym_write_options){.source = source}));
    assert_holds("out.obj", text);
    e3sym_file_free(source);
}

START_TEST(a_copied_side_of_an_obj_has_its_quads_and_materials) {
    e3sym_file *source = parse_text(
        "a.obj",
        "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nv -1 2 0\nv 3 2 0\nv 3 3 0\nvt 0 0\nvt 1 0\nvt 1 "
        "1\nvt 0 1\n"
        "vn 0.6 0 0.8\nusemtl a\nf 1/1/1 2/2/1 3/3/1 4/4/1\nusemtl b\nf 5/1/1 6/2/1 7/3/1\n",
        NULL);
    e3sym_file_free(with_mirrored_side(source, "out.obj"));
    assert_holds("out.obj", "vt 0.25 0\nvn 0.6 0 0.8\nvn -0.6 0 0.8\n"
                            "f 1/1/1 2/2/1 3/3/1 4/4/1\nf 1/1/2 4/4/2 8/3/2 9/2/2\n"
                            "usemtl b\nf 5/5/1 6/2/1 7/3/1\nf 5/5/2 10/3/2 11/2/2\n");
    e3sym_file_free(source);
}

static const char rich_ply[] =
    "ply\nformat ascii 1.0\ncomment scanned on a Tuesday\nobj_info 7\nelement vertex 3\n"
    "property float x\nproperty float y\nproperty float z\nproperty float texture_u\nproperty "
    "float texture_v\n"
    "property ushort red\nproperty ushort green\nproperty ushort blue\n"
    "property float force_x\nproperty float force_y\nproperty float force_z\n"
    "property int kind\nproperty float gain(dB)\nproperty list uchar int views\n"
    "element face 1\nproperty list uchar int vertex_indices\nproperty float quality\n"
    "element edge 1\nproperty int vertex1\nproperty int vertex2\n"
    "element camera 1\nproperty float position_x\nproperty float position_y\nproperty float "
    "position_z\nend_header\n"
    "0 0 0 0 0 1234 0 0 1 0 0 4 1 2 8 9\n1 0 0 1 0 0 0 0 0 0 0 4 1 0\n0 1 0 0 1 0 0 0 0 0 0 5 1 0\n"
    "3 0 1 2 0.5\n0 2\n1 2 3\n";

START_TEST(a_ply_keeps_its_other_elements_and_turns_its_vectors) {
    e3sym_file *source = parse_text("a.ply", rich_ply, &(e3sym_read_options){.labels = "kind"}),
               *file = edited("out.ply", NULL,
                              (e3sym_write_options){.source = source, .transform = quarter_turn});
    static const char *const parts[] = {"comment scanned on a Tuesday\nobj_info 7\n",
                                        "float texture_u", "int kind", "gain(dB)"};
    for (int i = 0; i < COUNT_OF(parts); i++)
        assert_holds("out.ply", parts[i]);
    const e3sym_property *properties = e3sym_file_get_info(file)->properties;
    ck_assert_str_eq(properties[2].name, "force_y");
    ck_assert_double_eq(properties[2].values[0], 1);
    static const double kept[4][6] = {{1234, 0, 0, 2, 8, 9}, {0.5}, {0, 2}, {8, 21, 33}};
    static const size_t counts[] = {6, 1, 2, 3};
    const e3_ply_element *element = file->ply->elements;
    for (int i = 0; i < 4; i++, element = element->next)
        ck_assert_mem_eq(element->kept.items, kept[i], counts[i] * sizeof(double));
    e3sym_file_free(file);

    file = with_mirrored_side(source, "out.ply");
    ck_assert_double_eq(file->ply->faces->kept.items[1], 0.5);
    e3sym_file_free(source);
    e3sym_file_free(file);
}

START_TEST(an_stl_keeps_its_solids_or_its_title_and_colours) {
#define FACET                                                                                      \
    "facet normal 0 0 1\n outer loop\n  vertex 0 0 0\n  vertex 1 0 0\n  vertex 0 1 0\n "           \
    "endloop\nendfacet\n"
    e3sym_file *source = parse_text(
        "a.stl", "solid in\n" FACET "endsolid in\nsolid out\n" FACET "endsolid out\n", NULL);
    e3sym_file_free(with_mirrored_side(source, "out.stl"));
    assert_holds("out.stl", "endfacet\nendsolid in\nsolid out\n" FACET "facet");
    e3sym_file_free(source);

    char bytes[134] = "COLOR=";
    bytes[80] = bytes[133] = 1;
    REQUIRE_OK(e3sym_file_parse(bytes, sizeof bytes, "a.stl", NULL, &source, &error));
    e3sym_file_free(edited("out.stl", NULL, (e3sym_write_options){.source = source}));
    char *written = contents_of(temporary_path("out.stl"), NULL);
    ck_assert_mem_eq(written, bytes, sizeof bytes);
    free(written);
    e3sym_file_free(source);
}

/* Edges number the vertices, so they cannot survive a new order. */
START_TEST(an_edit_in_place_that_would_lose_anything_is_refused) {
    const char *path = temporary_file("a.ply", rich_ply, strlen(rich_ply));
    e3sym_file *source = read_file(path, &(e3sym_read_options){.skip = _i ? E3SYM_SKIP_ALL : 0});
    e3sym_write_options options = {.size = sizeof options,
                                   .source = source,
                                   .replace_source = 1,
                                   .origins = (const uint32_t[]){1, 0, 2}};
    e3sym_error error;
    ck_assert_int_ne(e3sym_file_write(path, e3sym_file_shape(source), &options, NULL, &error),
                     E3SYM_OK);
    assert_contains(error.message, _i ? "skipped" : "other elements");
    assert_holds("a.ply", rich_ply);
    e3sym_file_free(source);
}

Suite *test_suite(void) {
    Suite *suite = suite_create("edits of assets");
    TCase *tests = tcase_create("assets");
    tcase_add_loop_test(tests, a_scene_reads_back_as_it_was_moved, 0, 2 * COUNT_OF(scenes));
    tcase_add_test(tests, a_copied_side_of_a_figure_brings_all_its_attributes);
    tcase_add_test(tests, a_seam_is_shared_where_nothing_differs);
    tcase_add_loop_test(tests, copied_points_have_turned_normals, 0, 3);
    tcase_add_loop_test(tests, a_texture_is_found_from_another_folder, 0, 2);
    tcase_add_test(tests, an_obj_is_written_as_it_was);
    tcase_add_test(tests, a_copied_side_of_an_obj_has_its_quads_and_materials);
    tcase_add_test(tests, a_ply_keeps_its_other_elements_and_turns_its_vectors);
    tcase_add_test(tests, an_stl_keeps_its_solids_or_its_title_and_colours);
    tcase_add_loop_test(tests, an_edit_in_place_that_would_lose_anything_is_refused, 0, 2);
    suite_add_tcase(suite, tests);
    return suite;
}
