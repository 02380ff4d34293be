/* What is particular to 3MF, VTK, NPY, PTX, molfiles, landmarks and gzip. */
#include "io/files.h"
#include "io/zip.h"

#include <stdlib.h>

#define VTK "# vtk DataFile Version 3.0\n\nASCII\nDATASET "
#define VTK_POINTS(kind) VTK kind "\nPOINTS 4 float\n0 0 0 1 0 0 0 1 0 0 0 1\n"
#define VTP(attributes, array)                                                                     \
    "<VTKFile type=\"PolyData\" " attributes "><Piece><Points><DataArray type=\"Float32\" "        \
    "NumberOfComponents=\"3\" " array "</DataArray></Points></Piece></VTKFile>"
#define PTX_POSE "0 0 0\n1 0 0\n0 1 0\n0 0 1\n1 0 0 0\n0 1 0 0\n0 0 1 0\n7 8 9 1\n"

static const struct {
    const char *name, *text, *cause;
} faults[] = {
    {"a.vtk", VTK "STRUCTURED_POINTS\n", "line 4: expected POLYDATA or UNSTRUCTURED_GRID"},
    {"a.vtk", VTK "POLYDATA\nPOINTS 400000000 float\n", "before the 400000000 tuples"},
    {"a.vtk", VTK_POINTS("POLYDATA") "POLYGONS 1 4\n3 0 1 4\n", "a face index of 4"},
    {"a.vtk", VTK_POINTS("POLYDATA") "POLYGONS 1 4\n9 0 1 2\n", "cells do not match"},
    {"a.vtk", VTK_POINTS("UNSTRUCTURED_GRID") "CELLS 1 5\n4 0 1 2 3\nCELL_TYPES 1\n10\n",
     "cells of type 10, which are no surface"},
    {"a.vtk", VTK_POINTS("POLYDATA") "POINT_DATA 1\nVECTORS v float\n1 2 3\n",
     "\"v\" does not match the points"},
    {"a.vtp", "<VTKFile type=\"ImageData\"/>", "expected PolyData"},
    {"a.vtp", VTP("compressor=\"vtkLZ4DataCompressor\"", ">"), "save it with ZLib"},
    {"a.vtp", VTP("", "format=\"binary\">/////w=="), "damaged or cut short"},
    {"a.vtp", VTP("", "format=\"appended\" offset=\"9\">"), "damaged or cut short"},
    {"a.ptx", "2\n2\n" PTX_POSE "1 1 1 0.500000000000000\n", "before the 4 points"},
    {"a.ptx", "1 2 3\n", "line 1: expected a scan's counts"},
    {"a.sdf", "\n\n\n  2  0\n    0.0000    0.0000    0.0000 C\n", "before the 2 atoms"},
    {"a.mol", "\n\n\n  1  0\n    0.0000    zero      0.0000 C\n", "line 5: expected an atom's"},
    {"a.fcsv", "1,2,three,4\n", "line 1: expected a coordinate"},
    {"a.tps", "LM=1\n1 2\n3 4\n", "line 3: there are more points"},
    {"a.tps", "LM=1\n1 2 3\n", "line 2: expected the 2 coordinates"},
    {"a.tps", "1 2\n", "no line LM="},
    {"a.mrk.json", "{\"markups\": [{\"controlPoints\": [{}]}]}", "control point 1 has no position"},
    {"a.mrk.json", "{\"markups\": [{\"coordinateSystem\": \"RAS\"}, {}]}", "mix LPS and RAS"},
    {"a.json", "{\"markups\": []}", "unknown format \"json\""},
    {"a.npy", "1 2 3 4 5 6\n", "does not start as an NPY"},
    {"a.ply.gz", "\x1f\x8b\x08\xff\xff\xff\xff\xff\xff\xff", "gzip stream is damaged"},
};

START_TEST(a_fault_is_named) {
    assert_refused(faults[_i].name, faults[_i].text, strlen(faults[_i].text), NULL,
                   E3SYM_ERROR_FORMAT, faults[_i].cause);
}

/* The first point of each is lost, and the second has an x of 8. */
static const struct {
    const char *name, *text;
} lost_points[] = {
    {"a.fcsv", "1,0,0,0,0,0,0,1,1,1,0,F-1,,,3,0\n2,8,0,0,0,0,0,1,1,1,0,F-2,,,2,0\n"},
    {"a.mrk.json", "{\"markups\": [{\"controlPoints\": [{\"position\": \"\", \"positionStatus\": "
                   "\"undefined\"}, {\"position\": [8, 0, 0]}]}]}"},
    {"a.tps", "lm = 2\n-1,00 -1,00\n8,00 3,50\n"},
    {"a.tps", "LM3=2\n9999 9999 9999\n8 -3 0\n"},
    {"a.tps", "LM=2\nNA NA\n8 3\n"},
    {"a.ptx", "2\n1\n" PTX_POSE "0 0 0 0.5\n1 0 0 0.5\n"},
};

START_TEST(a_lost_point_keeps_its_place) {
    e3sym_file *file = parse_text(lost_points[_i].name, lost_points[_i].text, NULL);
    ck_assert_uint_eq(measures_of(file).skipped, 1);
    ck_assert_double_eq(coordinate_of(file, 1, 0), 8);
    e3sym_file_free(file);
}

START_TEST(minus_one_is_a_place_among_other_negative_ones) {
    e3sym_file *file = parse_text("a.tps", "LM=2\n-1 -1\n1 -1\n", NULL);
    ck_assert_uint_eq(measures_of(file).points, 2);
    e3sym_file_free(file);
}

START_TEST(only_a_lone_scan_has_a_sensor) {
    e3sym_file *lone = parse_text("a.ptx", "2\n2\n" PTX_POSE "1 0 0\n2 0 0\n1 1 0\n2 1 0\n", NULL);
    e3sym_file *two = read_file("tests/fuzz/ptx/two_scans.ptx", NULL);
    ck_assert_mem_eq(e3sym_file_get_info(lone)->sensor, ((double[]){7, 8, 9}), 3 * sizeof(double));
    ck_assert_ptr_null(e3sym_file_get_info(two)->sensor);
    e3sym_file_free(lone);
    e3sym_file_free(two);
}

START_TEST(a_named_array_gives_labels) {
    static const char *const paths[] = {"tests/fuzz/vtk/text.vtk", "tests/fuzz/npy/fields.npy",
                                        "tests/fuzz/molecule/frames.extxyz"};
    e3sym_file *file =
        read_file(paths[_i], &(e3sym_read_options){.labels = "part", .skip = E3SYM_SKIP_ALL});
    const int32_t *labels = e3sym_file_shape(file)->labels;
    for (int point = 0; point < 8; point++)
        ck_assert_int_eq(labels[point] == labels[0], point < 4);
    e3sym_file_free(file);
}

static void assert_npy_refused(const char *header, const char *cause) {
    char bytes[200] = "\x93NUMPY\1";
    bytes[8] = (char)snprintf(bytes + 10, sizeof bytes - 10, "%s", header);
    assert_refused("a.npy", bytes, sizeof bytes, NULL, E3SYM_ERROR_FORMAT, cause);
}

START_TEST(an_array_that_is_no_list_of_points_is_refused) {
    assert_npy_refused("{'descr': '<f4', 'shape': (2, 2, 3)}", "it has 3 axes");
    assert_npy_refused("{'descr': '|O', 'shape': (2, 3)}", "\"|O\" is no plain number");
    assert_npy_refused("{'descr': '<f4', 'shape': (900, 3)}", "before the 900 points");
    assert_npy_refused("{'descr': [('a', '<f4')], 'shape': (2,)}", "no x and y");
}

#define TRIANGLE_MODEL(attributes, more)                                                           \
    "<model " attributes "><resources><object id=\"1\"><mesh><vertices><vertex x=\"0\" y=\"0\" "   \
    "z=\"0\"/></vertices><triangles><triangle v1=\"0\" v2=\"0\" v3=\"0\"/></triangles>" more       \
    "</mesh></object></resources><build><item objectid=\"1\"/></build></model>"

static const struct {
    const char *model, *settings, *cause;
} packages[] = {
    {TRIANGLE_MODEL("xmlns:v=\"urn:voxels\" requiredextensions=\"v\"", ""), "<config/>",
     "requires the extension urn:voxels"},
    {TRIANGLE_MODEL("", "<b:beamlattice/>"), "<config/>", "<beamlattice>"},
    {TRIANGLE_MODEL("", ""), "<metadata key=\"volume_type\" value=\"NegativeVolume\"/>",
     "a negative volume"},
    {TRIANGLE_MODEL("", ""),
     "<object id=\"1\"><volume firstid=\"1\" lastid=\"2\"/><metadata key=\"modifier\" "
     "value=\"1\"/></object>",
     "modifier is not in the model"},
    {"<model><build><item p:path=\"/other.model\" objectid=\"1\"/></build></model>", "<config/>",
     "/other.model is missing"},
};

/* The caller frees its text. */
static e3_memory_stream package_of(const char *model, const char *settings) {
    const e3_zip_part parts[] = {{"3D/3dmodel.model", e3_text_of(model)},
                                 {"Metadata/Slic3r_PE_model.config", e3_text_of(settings)}};
    e3_memory_stream archive;
    REQUIRE(e3_memory_open(&archive) && !e3_zip_write(archive.stream, parts, 2, NULL));
    REQUIRE(e3_memory_close(&archive));
    return archive;
}

START_TEST(a_vertex_counts_however_its_xml_is_spelled) {
    e3_memory_stream archive = package_of(
        TRIANGLE_MODEL("", "<vertex x=\"1\" y=\"0\" z=\"0\" />\n"
                           "<!-- > <vertex x=\"9\" y=\"9\" z=\"9\"/> -->"
                           "<vertex z='0' y='0' x='2'/><vertex x=\"&#51;\" y=\"0\" z=\"0\"/>"
                           "<![CDATA[ > <vertex x=\"9\" y=\"9\" z=\"9\"/> ]]>"
                           "<vertex note=\"/>\" x=\"4\" y=\"0\"\nz=\"0\"></vertex>"),
        "<config/>");
    e3sym_file *file;
    REQUIRE_OK(e3sym_file_parse(archive.text, archive.length, "a.3mf", NULL, &file, &error));
    ck_assert_uint_eq(e3sym_file_shape(file)->point_count, 5);
    for (int point = 0; point < 5; point++)
        ck_assert_double_eq(coordinate_of(file, point, 0), point);
    e3sym_file_free(file);
    free(archive.text);
}

START_TEST(a_3mf_that_cannot_be_read_truly_is_refused) {
    e3_memory_stream archive = package_of(packages[_i].model, packages[_i].settings);
    assert_refused("a.3mf", archive.text, archive.length, NULL, E3SYM_ERROR_FORMAT,
                   packages[_i].cause);
    free(archive.text);
}

START_TEST(a_3mf_has_face_colours_and_textures) {
    e3sym_file *file = read_file("tests/fuzz/3mf/painted.3mf", NULL);
    e3sym_paint *paint;
    REQUIRE_OK(e3sym_file_paint(file, &paint, &error));
    ck_assert_mem_eq(paint->triangle_colors, ((uint8_t[]){255, 0, 0, 0, 0, 255}), 6);
    ck_assert_mem_eq(paint->triangle_textures, ((int32_t[]){-1, -1, 0, 0, -1}),
                     5 * sizeof(int32_t));
    ck_assert_float_eq(paint->triangle_uvs[3 * 6], 0.25F);
    ck_assert_mem_eq(paint->textures[0].pixels, ((uint8_t[]){0, 255, 0}), 3);
    e3sym_paint_free(paint);
    e3sym_file_free(file);
}

Suite *test_suite(void) {
    Suite *suite = suite_create("formats");
    TCase *tests = tcase_create("formats");
    tcase_add_loop_test(tests, a_fault_is_named, 0, COUNT_OF(faults));
    tcase_add_loop_test(tests, a_lost_point_keeps_its_place, 0, COUNT_OF(lost_points));
    tcase_add_test(tests, minus_one_is_a_place_among_other_negative_ones);
    tcase_add_test(tests, only_a_lone_scan_has_a_sensor);
    tcase_add_loop_test(tests, a_named_array_gives_labels, 0, 3);
    tcase_add_test(tests, an_array_that_is_no_list_of_points_is_refused);
    tcase_add_loop_test(tests, a_3mf_that_cannot_be_read_truly_is_refused, 0, COUNT_OF(packages));
    tcase_add_test(tests, a_vertex_counts_however_its_xml_is_spelled);
    tcase_add_test(tests, a_3mf_has_face_colours_and_textures);
    suite_add_tcase(suite, tests);
    return suite;
}
