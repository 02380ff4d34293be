/* Reading and writing with each allocation failing in turn, and cancelled at each step. */
#include "e3sym_io.h"
#include "faults/faults.h"
#include "io/files.h"

#include <jansson.h>

static e3sym_status call_read(trial *t) {
    e3sym_read_options options = {.size = sizeof options,
                                  .progress = t->options.progress,
                                  .progress_user = t->options.progress_user};
    e3sym_file *file = unset_handle();
    e3sym_status status = checked(e3sym_file_read(t->path, &options, &file, &t->error), &file);
    if (!status)
        note_shape(t, e3sym_file_shape(file));
    e3sym_file_free(file);
    return status;
}

START_TEST(reading_survives_each_failed_allocation) {
    ck_assert_int_gt(
        fail_each_allocation(boxes[_i].path, call_read, &(trial){.path = boxes[_i].path}), 2);
}

static const char *const outputs[] = {"out.ply", "out.obj", "out.off",
                                      "out.glb", "out.stl", "out.csv"};
static e3sym_file *source;

static e3sym_status call_write(trial *t) {
    e3sym_write_options options = {.size = sizeof options, .source = source};
    e3sym_status status =
        e3sym_file_write(t->path, e3sym_file_shape(source), &options, NULL, &t->error);
    if (!status)
        note_file(t);
    return status;
}

START_TEST(writing_survives_each_failed_allocation) {
    json_set_alloc_funcs(malloc, free); /* the ones that fail on demand */
    source = read_file("tests/fuzz/off/box.off", NULL);
    ck_assert_int_gt(fail_each_allocation(outputs[_i], call_write,
                                          &(trial){.path = temporary_path(outputs[_i])}),
                     2);
    e3sym_file_free(source);
}

static e3sym_status call_png(trial *t) {
    return e3sym_png_write(t->path, (const uint8_t[12]){0}, 2, 2, 3, &t->error);
}

START_TEST(a_picture_survives_each_failed_allocation) {
    ck_assert_int_gt(
        fail_each_allocation("PNG", call_png, &(trial){.path = temporary_path("a.png")}), 2);
}

static e3sym_status call_list(trial *t) {
    e3sym_listing *listing = unset_handle();
    e3sym_status status = checked(e3sym_folder_list(t->path, &listing, &t->error), &listing);
    note_bytes(t, &(size_t){e3sym_listing_count(listing)}, sizeof(size_t));
    e3sym_listing_free(listing);
    return status;
}

START_TEST(listing_survives_each_failed_allocation) {
    ck_assert_int_gt(
        fail_each_allocation("listing", call_list, &(trial){.path = "tests/fuzz/table"}), 2);
}

START_TEST(a_long_read_can_be_cancelled) {
    enum {
        POINTS = 1100000
    };
    float *points = calloc(POINTS, 3 * sizeof *points);
    e3sym_shape shape = {.size = sizeof shape,
                         .points = points,
                         .point_count = POINTS,
                         .scalar = E3SYM_FLOAT32,
                         .dimensions = 3};
    trial start = {.path = temporary_path("large.ply")};
    REQUIRE_OK(e3sym_file_write(start.path, &shape, NULL, NULL, &error));
    ck_assert_int_ge(cancel_at_each_step("reading", call_read, &start), 3);
    free(points);
}

Suite *test_suite(void) {
    Suite *suite = suite_create("faults in files");
    TCase *tests = tcase_create("faults");
    tcase_add_loop_test(tests, reading_survives_each_failed_allocation, 0, BOX_COUNT);
    tcase_add_loop_test(tests, writing_survives_each_failed_allocation, 0, COUNT_OF(outputs));
    tcase_add_test(tests, listing_survives_each_failed_allocation);
    tcase_add_test(tests, a_long_read_can_be_cancelled);
    tcase_add_test(tests, a_picture_survives_each_failed_allocation);
    suite_add_tcase(suite, tests);
    return suite;
}
