/* Pictures and volumes with each allocation failing in turn, and cancelled at each step. */
#include "e3sym_io.h"
#include "faults/faults.h"
#include "support/folder.h"
#include "support/rasters.h"
#include "support/suite.h"

static e3sym_raster *subject;

static e3sym_status call_detect_raster(trial *t) {
    e3sym_cloud *cloud;
    e3sym_result *result = NULL;
    e3sym_status status = e3sym_raster_cloud(subject, &t->options, &cloud, &t->error);
    if (!status)
        status = e3sym_detect(cloud, NULL, &t->options, &result, &t->error);
    if (!status)
        note_bytes(t, e3sym_result_overall(result)->center, 3 * sizeof(double));
    e3sym_result_free(result);
    e3sym_cloud_free(cloud);
    return status;
}

static e3sym_status call_operations(trial *t) {
    e3sym_symmetry symmetry = {.size = sizeof symmetry, .result = t->result};
    e3sym_raster *made[3] = {0};
    e3sym_status status =
        e3sym_raster_deviation(subject, &symmetry, &t->options, &made[0], NULL, &t->error);
    if (!status)
        status = e3sym_raster_symmetrize(subject, &symmetry, E3SYM_BLEND_AVERAGE, NULL, &t->options,
                                         &made[1], &t->error);
    if (!status)
        status =
            e3sym_raster_render(subject, t->result, 30, 10, 0, &t->options, &made[2], &t->error);
    for (int i = 0; i < 3; i++)
        e3sym_raster_free(made[i]);
    return status;
}

static e3sym_status call_write_and_read(trial *t) {
    e3sym_raster_file *file = NULL;
    e3sym_status status = e3sym_raster_write(t->path, subject, NULL, 0, &t->error);
    if (!status)
        status = e3sym_raster_read(t->path, NULL, &file, &t->error);
    e3sym_raster_file_free(file);
    return status;
}

START_TEST(each_call_fails_cleanly) {
    e3_group mirror = e3_group_of_mirror((vec3){1, 0, 0}, (vec3){9, 8, _i ? 6 : 0});
    subject = blank_raster(_i ? 19 : 60, _i ? 16 : 30, _i ? 12 : 1, 1, E3SYM_VALUE_UINT8);
    add_spots(subject, 0, &mirror, 4, 6, 1.5, 120, 1);
    e3sym_result *result = detect_raster(subject, NULL);
    trial start = {.result = result, .path = temporary_path(_i ? "a.nrrd" : "a.png")};
    e3sym_options_init(&start.options, sizeof start.options);
    start.options.threads = 1;
    start.options.method = _i ? E3SYM_METHOD_AUTO : E3SYM_METHOD_SPECTRAL;
    ck_assert_int_gt(fail_each_allocation("operations", call_operations, &start), 3);
    ck_assert_int_gt(cancel_at_each_step("operations", call_operations, &start), 2);
    ck_assert_int_gt(fail_each_allocation("files", call_write_and_read, &start), 2);
    ck_assert_int_gt(fail_each_allocation("detection", call_detect_raster, &start), 20);
    ck_assert_int_gt(cancel_at_each_step("detection", call_detect_raster, &start), 3);
    e3sym_result_free(result);
    e3sym_raster_free(subject);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("raster faults");
    TCase *cases = tcase_create("raster faults");
    tcase_add_loop_test(cases, each_call_fails_cleanly, 0, 2);
    suite_add_tcase(suite, cases);
    return suite;
}
