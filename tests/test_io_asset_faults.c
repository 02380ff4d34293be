/* Painting and editing assets with each allocation failing in turn. */
#include "faults/faults.h"
#include "io/files.h"

#include <jansson.h>
#include <stdlib.h>

static const struct {
    const char *source, *output;
} edits[] = {{"tests/files/tinted.gltf", "out.gltf"},
             {"tests/fuzz/gltf/figure.glb", "out.glb"},
             {"tests/fuzz/gltf/instances.gltf", "out.glb"},
             {"tests/fuzz/obj/box.obj", "out.obj"},
             {"tests/fuzz/ply/text.ply", "out.ply"}};
static e3sym_file *source;
static e3sym_repair *repair;

static e3sym_status call_write(trial *t) {
    static const double shift[] = {1, 0, 0, 5, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};
    e3sym_write_options options = {
        .size = sizeof options, .source = source, .repair = repair, .transform = shift};
    e3sym_status status = e3sym_file_write(t->path, &repair->shape, &options, NULL, &t->error);
    if (!status)
        note_file(t);
    return status;
}

START_TEST(an_edit_survives_each_failed_allocation) {
    json_set_alloc_funcs(malloc, free); /* the ones that fail on demand */
    source = read_file(edits[_i].source, NULL);
    e3sym_symmetry mirror;
    e3sym_symmetry_init(&mirror, sizeof mirror);
    mirror.choice = E3SYM_CHOOSE_MATRIX;
    mirror.matrix =
        (const double[]){-1, 0, 0, _i < 3 ? 0.5 : 3, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};
    REQUIRE_OK(e3sym_symmetrize(e3sym_file_shape(source), &mirror, E3SYM_BLEND_KEEP_SIDE,
                                (const double[]){1, 0, 0}, NULL, &repair, &error));
    const char *path = temporary_path(edits[_i].output);
    ck_assert_int_gt(fail_each_allocation(edits[_i].source, call_write, &(trial){.path = path}), 2);
    e3sym_repair_free(repair);
    e3sym_file_free(source);
}

static e3sym_status call_paint(trial *t) {
    e3sym_paint *paint = unset_handle();
    e3sym_status status = checked(e3sym_file_paint(source, &paint, &t->error), &paint);
    if (!status)
        note_bytes(t, paint->textures[0].pixels, 12);
    e3sym_paint_free(paint);
    return status;
}

START_TEST(painting_survives_each_failed_allocation) {
    source = read_file("tests/files/tinted.gltf", NULL);
    ck_assert_int_gt(fail_each_allocation("paint", call_paint, &(trial){0}), 2);
    e3sym_file_free(source);
}

Suite *test_suite(void) {
    Suite *suite = suite_create("faults in assets");
    TCase *tests = tcase_create("faults");
    tcase_add_loop_test(tests, an_edit_survives_each_failed_allocation, 0, COUNT_OF(edits));
    tcase_add_test(tests, painting_survives_each_failed_allocation);
    suite_add_tcase(suite, tests);
    return suite;
}
