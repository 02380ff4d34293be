/* Each operation on each kind of shape, out of memory at each allocation and cancelled at each
 * step.
 */
#include "faults/faults.h"
#include "samples/parts.h"
#include "support/detect.h"
#include "support/forms.h"
#include "support/operations.h"
#include "support/scenes.h"
#include "support/suite.h"

#include <stdio.h>

enum {
    POINTS = 400,
    RINGS = 10
};

static void on_each_scene(const named_call *operation,
                          long torment(const char *, call_fn *, const trial *)) {
    for (scene_kind kind = 0; kind < OPERATION_SCENES; kind++) {
        scene s = scene_of(kind, POINTS);
        e3sym_result *result = detect_shape(&s.trial.shape, &s.trial.options);
        s.trial.result = result;
        char name[80];
        snprintf(name, sizeof name, "%s of %s", operation->name, s.name);
        if (!operation->needs_mesh || s.trial.shape.triangles)
            torment(name, operation->run, &s.trial);
        e3sym_result_free(result);
        scene_free(&s);
    }
}

START_TEST(an_operation_survives_each_failed_allocation) {
    on_each_scene(&operations[_i], fail_each_allocation);
}

START_TEST(an_operation_stops_at_each_step) {
    on_each_scene(&operations[_i], cancel_at_each_step);
}

typedef e3sym_status repair_fn(const e3sym_shape *shape, const e3sym_symmetry *symmetry,
                               const e3sym_options *options, e3sym_repair **repair,
                               e3sym_error *error);

static e3sym_status by_half_turn(trial *t, repair_fn *run) {
    static const double half_turn[16] = {-1, [5] = -1, [10] = 1, [15] = 1};
    e3sym_symmetry symmetry = symmetry_of_matrix(half_turn);
    e3sym_repair *repair = unset_handle();
    e3sym_status status =
        checked(run(&t->shape, &symmetry, &t->options, &repair, &t->error), &repair);
    if (status == E3SYM_OK)
        note_shape(t, &repair->shape);
    e3sym_repair_free(repair);
    return status;
}

static e3sym_status sector(const e3sym_shape *shape, const e3sym_symmetry *symmetry,
                           const e3sym_options *options, e3sym_repair **repair,
                           e3sym_error *error) {
    return e3sym_sector(shape, symmetry, NULL, options, repair, error);
}

static e3sym_status keep_side(const e3sym_shape *shape, const e3sym_symmetry *symmetry,
                              const e3sym_options *options, e3sym_repair **repair,
                              e3sym_error *error) {
    return e3sym_symmetrize(shape, symmetry, E3SYM_BLEND_KEEP_SIDE, NULL, options, repair, error);
}

static e3sym_status patch(const e3sym_shape *shape, const e3sym_symmetry *symmetry,
                          const e3sym_options *options, e3sym_repair **repair, e3sym_error *error) {
    return e3sym_complete_at(shape, symmetry, (double[]){1, 0, 0}, 1, options, repair, error);
}

static e3sym_status call_sector(trial *t) {
    return by_half_turn(t, sector);
}

static e3sym_status call_keep_side(trial *t) {
    return by_half_turn(t, keep_side);
}

static e3sym_status call_patch(trial *t) {
    return by_half_turn(t, patch);
}

/* Caps, seams, breaks and patches, on a ball with a slice cut off. */
START_TEST(a_cut_survives_each_failed_allocation) {
    e3_corner profile[RINGS + 1];
    for (int ring = 0; ring <= RINGS; ring++) {
        double angle = E3_PI * ring / RINGS;
        profile[ring] = (e3_corner){ring % RINGS ? sin(angle) : 0, -cos(angle)};
    }
    e3_solid ball = {0};
    e3_add_lathe(&ball, profile, RINGS + 1, 2 * RINGS);
    e3_solid_place(&ball, e3_random_rotation(&(e3_random){1}), 1, (vec3){0, 0, 0});
    for (size_t i = 0; i < ball.point_count; i++)
        ball.points[i].x = e3_min(ball.points[i].x, 0.7);
    trial t = {.shape = e3_solid_shape(&ball)};
    e3sym_options_init(&t.options, sizeof t.options);
    fail_each_allocation("a cut ball", (call_fn *[]){call_sector, call_keep_side, call_patch}[_i],
                         &t);
    e3_solid_free(&ball);
}

Suite *test_suite(void) {
    Suite *suite = suite_create("faults in operations");
    TCase *tests = tcase_create("faults");
    tcase_add_loop_test(tests, an_operation_survives_each_failed_allocation, 0, OPERATION_COUNT);
    tcase_add_loop_test(tests, an_operation_stops_at_each_step, 0, OPERATION_COUNT);
    tcase_add_loop_test(tests, a_cut_survives_each_failed_allocation, 0, 3);
    suite_add_tcase(suite, tests);
    return suite;
}
