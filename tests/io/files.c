#include "io/files.h"

#include "shape/shape.h"

const box_file boxes[BOX_COUNT] = {
    {"tests/fuzz/ply/text.ply", true, true, true},
    {"tests/fuzz/ply/binary.ply", true, false, true},
    {"tests/fuzz/ply/big_endian.ply", true, true, true},
    {"tests/fuzz/ply/strips.ply", true, false, true},
    {"tests/fuzz/obj/box.obj", true, true, false},
    {"tests/fuzz/obj/relative.obj", true, false, false},
    {"tests/fuzz/stl/text.stl", true, false, true},
    {"tests/fuzz/stl/binary.stl", true, false, true},
    {"tests/fuzz/off/box.off", true, true, true},
    {"tests/fuzz/pcd/text.pcd", false, true, true},
    {"tests/fuzz/pcd/binary.pcd", false, true, true},
    {"tests/fuzz/pcd/compressed.pcd", false, true, true},
    {"tests/fuzz/las/1.2.las", false, true, true},
    {"tests/fuzz/las/1.4.las", false, true, true},
    {"tests/fuzz/table/scan.pts", false, true, true},
    {"tests/fuzz/table/normals.xyz", false, false, false},
    {"tests/fuzz/table/sheet.csv", false, false, false},
    {"tests/fuzz/table/utf16.txt", false, false, false},
    {"tests/fuzz/molecule/box.xyz", false, false, true},
    {"tests/fuzz/3mf/box.3mf", true, false, true},
    {"tests/fuzz/3mf/slicer.3mf", true, false, true},
    {"tests/fuzz/3mf/zip64.3mf", true, true, true},
    {"tests/fuzz/3mf/painted.3mf", true, false, true},
    {"tests/fuzz/vtk/text.vtk", true, false, false},
    {"tests/fuzz/vtk/binary.vtk", true, true, false},
    {"tests/fuzz/vtk/inline.vtp", true, true, true},
    {"tests/fuzz/vtk/appended.vtp", true, true, true},
    {"tests/fuzz/npy/colors.npy", false, true, true},
    {"tests/fuzz/npy/halves.npy", false, false, true},
    {"tests/fuzz/npy/fields.npy", false, false, true},
    {"tests/fuzz/ptx/two_scans.ptx", false, true, false},
    {"tests/fuzz/molfile/box.sdf", false, false, true},
    {"tests/fuzz/molfile/v3000.mol", false, false, true},
    {"tests/fuzz/molecule/frames.extxyz", false, false, true},
    {"tests/fuzz/fcsv/box.fcsv", false, false, false},
    {"tests/fuzz/markups/box.mrk.json", false, false, true},
    {"tests/fuzz/tps/box.tps", false, false, true},
    {"tests/fuzz/gzip/two_members.xyz.gz", false, false, false},
    {"tests/files/unpadded.glb", true, false, true},
    {"tests/files/box.gltf", true, false, true},

    {"tests/files/box.dae", true, false, true},
    {"tests/files/box.fbx", true, false, false},
};

static e3sym_read_options sized(const e3sym_read_options *options) {
    e3sym_read_options whole = options ? *options : (e3sym_read_options){0};
    whole.size = sizeof whole;
    return whole;
}

e3sym_file *read_file(const char *path, const e3sym_read_options *options) {
    e3sym_read_options whole = sized(options);
    e3sym_file *file;
    REQUIRE_OK(e3sym_file_read(path, &whole, &file, &error));
    return file;
}

e3sym_file *parse_text(const char *name, const char *text, const e3sym_read_options *options) {
    e3sym_read_options whole = sized(options);
    e3sym_file *file;
    REQUIRE_OK(e3sym_file_parse(text, strlen(text), name, &whole, &file, &error));
    return file;
}

e3sym_measures measures_of(const e3sym_file *file) {
    e3sym_measures measures;
    REQUIRE_OK(e3sym_measure(e3sym_file_shape(file), &measures, &error));
    return measures;
}

double coordinate_of(const e3sym_file *file, size_t point, int axis) {
    return e3_shape_coordinate(e3sym_file_shape(file), point, axis);
}

void assert_is_box(const e3sym_file *file, bool is_mesh) {
    static const double low[] = {1, 2, 3}, high[] = {3, 5, 7};
    e3sym_measures measures = measures_of(file);
    ck_assert_uint_eq(measures.points, 8);
    ck_assert_uint_eq(measures.triangles, is_mesh ? 12 : 0);
    ck_assert_double_eq(measures.area, is_mesh ? 52 : 0);
    for (int axis = 0; axis < 3; axis++) {
        ck_assert_double_eq(measures.min[axis], low[axis]);
        ck_assert_double_eq(measures.max[axis], high[axis]);
    }

    /* The volume is right only if every face looks outward. */
    const e3sym_shape *shape = e3sym_file_shape(file);
    double volume = 0;
    for (const uint32_t *at = shape->triangles; is_mesh && at < shape->triangles + 36; at += 3)
        volume +=
            mat3_determinant((mat3){{e3_shape_point(shape, at[0]), e3_shape_point(shape, at[1]),
                                     e3_shape_point(shape, at[2])}});
    ck_assert_double_eq(volume / 6, is_mesh ? 24 : 0);
}

void assert_contains(const char *text, const char *part) {
    ck_assert_msg(strstr(text, part), "\"%s\" lacks \"%s\"", text, part);
}

void assert_refused(const char *name, const void *bytes, size_t size,
                    const e3sym_read_options *options, e3sym_status status, const char *cause) {
    e3sym_read_options whole = sized(options);
    e3sym_file *file;
    e3sym_error error = {0};
    e3sym_status got = e3sym_file_parse(bytes, size, name, &whole, &file, &error);
    assert_contains(error.message, cause);
    ck_assert_int_eq(got, status);
    ck_assert_int_eq(error.status, status);
    ck_assert_ptr_null(file);
    ck_assert_ptr_eq(strstr(error.message, name), error.message);
}
