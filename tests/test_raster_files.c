/* Files of pictures and volumes. Those in tests/fuzz were written by NiBabel, pynrrd, mrcfile and
 * Pillow. */
#include "io/raster/volume.h"
#include "support/folder.h"
#include "support/rasters.h"
#include "support/require.h"
#include "support/suite.h"

static e3sym_raster_file *read_raster(const char *path) {
    e3sym_raster_file *file;
    REQUIRE_OK(e3sym_raster_read(path, NULL, &file, &error));
    return file;
}

static const char *seed_path(const char *name) {
    static char path[128];
    snprintf(path, sizeof path, "tests/fuzz/%s", name);
    return path;
}

static const char *const volumes[] = {"nifti/rows.nii.gz",  "nifti/quaternion_big_endian.nii",
                                      "nifti/version2.nii", "nifti/scaled.nii",
                                      "nrrd/gzip.nrrd",     "nrrd/raw.nrrd",
                                      "nrrd/text.nrrd",     "mrc/floats.mrc",
                                      "mrc/big_endian.mrc", "mrc/halves.mrc"};
static const double turned[12] = {0, -3, 0, 10, 2, 0, 0, 20, 0, 0, -4, 30};
static const double swapped[12] = {0, 3, 0, 12, 2, 0, 0, 20, 0, 0, 4, 32};

static void assert_volume(const char *path, const double *to_world) {
    e3sym_raster_file *file = read_raster(path);
    const e3sym_raster *raster = e3sym_raster_of(file);
    ck_assert(raster->extent[0] == 4 && raster->extent[1] == 3 && raster->extent[2] == 2);
    for (int i = 0; i < 24; i++) {
        int expected = i % 4 + i / 4 % 3 * 10 + i / 12 * 50;
        ck_assert_double_eq(e3_raster_value(raster, (size_t)i), expected);
    }
    for (int i = 0; i < 12; i++)
        ck_assert_double_eq_tol(raster->to_world[i], to_world[i], 1e-5);
    e3sym_raster_file_free(file);
}

START_TEST(a_volume_is_read_and_written_in_its_place) {
    const double *to_world = volumes[_i][0] == 'm' ? swapped : turned;
    assert_volume(seed_path(volumes[_i]), to_world);
    e3sym_raster_file *file = read_raster(seed_path(volumes[_i]));
    static const char *const names[] = {"a.NRRD", "a.nii.gz", "a.map"};
    for (int k = 0; k < 3; k++) {
        const char *path = temporary_path(names[k]);
        e3sym_status status = e3sym_raster_write(path, e3sym_raster_of(file), file, 0, NULL);
        ck_assert_int_eq(status, k == 2 && to_world == turned ? E3SYM_ERROR_FORMAT : E3SYM_OK);
        /* These NRRD files run left and back, and NIfTI right and forward. */
        double expected[12];
        for (int i = 0; i < 12; i++)
            expected[i] = to_world[i] *
                          (k == 1 && volumes[_i][1] == 'r' && to_world == turned && i < 8 ? -1 : 1);
        if (!status)
            assert_volume(path, expected);
    }
    e3sym_raster_file_free(file);
}
END_TEST

START_TEST(a_new_header_says_the_same_in_each_form) {
    e3sym_raster_file *file = read_raster(seed_path("nifti/version2.nii"));
    e3sym_raster raster = *e3sym_raster_of(file);
    size_t size;
    REQUIRE_OK(e3sym_raster_write(temporary_path("a.nii"), &raster, NULL, 0, &error));
    char *bytes = contents_of(temporary_path("a.nii"), &size);
    bytes[254] = 0; /* no rows, which leaves the quaternion */
    assert_volume(temporary_file("b.nii", bytes, size), turned);
    memcpy(raster.to_world, (double[]){2, 0, 0, -5, 0, 3, 0, 6, 0, 0, 4, 7},
           sizeof raster.to_world);
    REQUIRE_OK(e3sym_raster_write(temporary_path("a.mrc.gz"), &raster, file, 0, &error));
    assert_volume(temporary_path("a.mrc.gz"), raster.to_world);
    free(bytes);
    e3sym_raster_file_free(file);
}
END_TEST

static const char *const pictures[] = {
    "picture/turned1.jpg", "picture/turned2.jpg", "picture/turned3.png", "picture/turned4.jpg",
    "picture/turned5.jpg", "picture/turned6.png", "picture/turned7.jpg", "picture/turned8.jpg",
    "picture/inks.jpg",    "picture/palette.png"};

START_TEST(a_picture_is_read_upright) {
    e3sym_raster_file *file = read_raster(seed_path(pictures[_i]));
    const e3sym_raster *raster = e3sym_raster_of(file);
    const uint8_t *values = raster->values, *right = values + 23 * raster->channels;
    ck_assert(raster->extent[0] == 24 && raster->extent[1] == 16);
    ck_assert(values[0] > 240 && values[2] < 15 && right[0] < 15 && right[2] > 240);
    ck_assert_int_eq(raster->channels, _i == 9 ? 4 : 3);
    e3sym_raster_file_free(file);
}
END_TEST

START_TEST(a_picture_comes_back_from_its_file) {
    e3sym_raster *picture =
        blank_raster(19, 11, 1, 1 + _i % 4, _i < 4 ? E3SYM_VALUE_UINT8 : E3SYM_VALUE_UINT16);
    add_raster_noise(picture, e3_raster_white(picture) / 2, e3_raster_white(picture) / 100, 1);
    for (int lossy = 0; lossy < 2; lossy++) {
        const char *path = temporary_path(lossy ? "a.JPG" : "a.png");
        e3sym_status status = e3sym_raster_write(path, picture, NULL, 0, NULL);
        ck_assert_int_eq(status, lossy && _i != 0 && _i != 2 ? E3SYM_ERROR_FORMAT : E3SYM_OK);
        if (status)
            continue;
        e3sym_raster_file *file = read_raster(path);
        for (size_t i = 0; i < 19 * 11 * (size_t)picture->channels; i++)
            REQUIRE(fabs(e3_raster_value(e3sym_raster_of(file), i) - e3_raster_value(picture, i)) <=
                    12 * lossy);
        ck_assert_int_eq(e3sym_raster_write(path, picture, file, 0, NULL), E3SYM_ERROR_FILE);
        e3sym_raster_file_free(file);
    }
    e3sym_raster_free(picture);
}
END_TEST

START_TEST(an_edit_keeps_the_colour_profile) {
    e3sym_raster_file *file = read_raster(seed_path("picture/profile.jpg"));
    for (int k = 0; k < 2; k++) {
        const char *path = temporary_path(k ? "a.jpg" : "a.png");
        REQUIRE_OK(e3sym_raster_write(path, e3sym_raster_of(file), file, 0, &error));
        e3sym_raster_file *edit = read_raster(path);
        ck_assert(edit->profile_size > 128 && edit->profile_size == file->profile_size);
        ck_assert_mem_eq(edit->profile, file->profile, file->profile_size);
        e3sym_raster_file_free(file);
        file = edit;
    }
    e3sym_raster_file_free(file);
}
END_TEST

static void assert_refused(const char *name, const void *bytes, size_t size, e3sym_status status,
                           const char *cause) {
    e3sym_raster_file *file;
    e3sym_error error;
    ck_assert_int_eq(e3sym_raster_parse(bytes, size, name, NULL, &file, &error), status);
    ck_assert_msg(!file && strstr(error.message, name) == error.message &&
                      strstr(error.message, cause),
                  "%s", error.message);
}

START_TEST(a_file_that_is_cut_short_is_refused_by_name) {
    const char *name = _i < 10 ? volumes[_i] : pictures[_i - 10];
    size_t size;
    char *bytes = contents_of(seed_path(name), &size);
    for (size_t kept = 0; kept + 8 < size; kept += 7)
        assert_refused(name, bytes, kept, E3SYM_ERROR_FORMAT, "");
    free(bytes);
}
END_TEST

START_TEST(a_claim_past_the_limit_is_refused) {
    size_t size;
    char *bytes = contents_of(seed_path("nifti/scaled.nii"), &size);
    memcpy(bytes + 42, (int16_t[]){2000, 2000, 2000}, 6);
    assert_refused("a.nii", bytes, size, E3SYM_ERROR_LIMIT, "limit");
    memcpy(bytes + 40, (int16_t[]){4, 2, 2, 2, 3}, 10);
    assert_refused("a.nii", bytes, size, E3SYM_ERROR_FORMAT, "series");
    free(bytes);
    bytes = contents_of(seed_path("picture/turned1.jpg"), &size);
    size_t frame = 0;
    while (memcmp(bytes + frame, "\xff\xc0", 2) != 0)
        frame++;
    memset(bytes + frame + 5, 0xee, 4);
    assert_refused("a.jpg", bytes, size, E3SYM_ERROR_LIMIT, "limit");
    free(bytes);
    static const char nrrd[] = "NRRD0004\ntype: float\nsizes: 9999 9999 9999\nencoding: gzip\n\n";
    assert_refused("a.nrrd", nrrd, sizeof nrrd, E3SYM_ERROR_LIMIT, "limit");
}
END_TEST

START_TEST(a_nrrd_field_may_have_capitals) {
    static const char nrrd[] = "NRRD0004\nType: uchar\nSizes: 2 2\nLine Skip: 1\n\nremark\nABCD";
    e3sym_raster_file *file = read_raster(temporary_file("a.nrrd", nrrd, sizeof nrrd - 1));
    ck_assert_mem_eq(e3sym_raster_of(file)->values, "ABCD", 4);
    e3sym_raster_file_free(file);
}
END_TEST

START_TEST(a_depth_picture_becomes_a_scan) {
    static const double camera[] = {500, 250, 1, 0, 0.5};
    e3sym_raster *depths = blank_raster(2, 2, 1, 1, E3SYM_VALUE_UINT16);
    memcpy((void *)depths->values, (uint16_t[]){0, 1000, 2000, UINT16_MAX}, 8);
    REQUIRE_OK(e3sym_raster_write(temporary_path("a.png"), depths, NULL, 0, &error));
    e3sym_file *file;
    REQUIRE_OK(e3sym_depth_read(temporary_path("a.png"), camera, &file, &error));
    ck_assert_uint_eq(e3sym_file_shape(file)->point_count, 2);
    static const double expected[] = {0, 0, 500, -2, 4, 1000};
    const double *points = e3sym_file_shape(file)->points;
    for (int i = 0; i < 6; i++)
        ck_assert(points[i] == expected[i] && e3sym_file_get_info(file)->sensor[i % 3] == 0);
    e3sym_file_free(file);
    ck_assert_int_eq(e3sym_depth_read(seed_path(pictures[2]), camera, &file, NULL),
                     E3SYM_ERROR_FORMAT);
    e3sym_raster_free(depths);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("raster files");
    TCase *cases = tcase_create("raster files");
    tcase_add_loop_test(cases, a_volume_is_read_and_written_in_its_place, 0, 10);
    tcase_add_test(cases, a_new_header_says_the_same_in_each_form);
    tcase_add_loop_test(cases, a_picture_is_read_upright, 0, 10);
    tcase_add_loop_test(cases, a_picture_comes_back_from_its_file, 0, 8);
    tcase_add_loop_test(cases, a_file_that_is_cut_short_is_refused_by_name, 0, 20);
    tcase_add_test(cases, an_edit_keeps_the_colour_profile);
    tcase_add_test(cases, a_claim_past_the_limit_is_refused);
    tcase_add_test(cases, a_nrrd_field_may_have_capitals);
    tcase_add_test(cases, a_depth_picture_becomes_a_scan);
    suite_add_tcase(suite, cases);
    return suite;
}
