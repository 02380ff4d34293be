/* The pieces of the partial search, and each of its tuned kernels against the reference. */
#include "fit/overlap.h"
#include "propose/pair_votes.h"
#include "support/damaged.h"
#include "support/detect.h"
#include "support/require.h"
#include "support/suite.h"

typedef struct {
    e3sym_cloud *cloud;
    e3_task task;
    e3_partial partial;
    vec3 sensor; /* in the cloud's frame */
} fixture;

static void begin(fixture *f, uint64_t seed, bool view) {
    e3_random random = {seed};
    e3_solid scan = e3_make_chair(seed);
    vec3 sensor = {0, 0, 0};
    if (view)
        sensor = keep_one_view(&scan, 2000, &random);
    else
        sample_surface(&scan, 4000, &random);
    f->cloud = cloud_of(&scan, NULL);
    f->sensor = e3_frame_inward(&f->cloud->frame, sensor);
    e3_solid_free(&scan);
    REQUIRE_OK(e3_task_begin(&f->task, NULL, &error));
    f->task.error = NULL;
    REQUIRE(e3_partial_prepare(&f->partial, f->cloud, NULL, (vec3){0, 0, 0}, &f->task) == E3SYM_OK);
    REQUIRE(e3_partial_fill_grid(&f->partial, &f->task) == E3SYM_OK);
}

static void end(fixture *f) {
    e3_task_end(&f->task, E3SYM_OK);
    e3sym_cloud_free(f->cloud);
}

static void set_true_camera(fixture *f) {
    REQUIRE(e3_find_camera(&f->partial, f->sensor, true, &f->task) == E3SYM_OK);
    REQUIRE(f->partial.camera);
}

/* A view of a few flat faces leaves some doubt, so one in five may be further off. */
START_TEST(recovers_the_viewpoint_on_every_path) {
    enum {
        VIEWS = 10
    };
    int close = 0;
    for (uint64_t seed = 0; seed < VIEWS; seed++) {
        fixture f;
        begin(&f, seed, true);
        f.partial.simd = (e3_simd)_i;
        ck_assert_int_eq(e3_find_camera(&f.partial, (vec3){0, 0, 0}, false, &f.task), E3SYM_OK);
        ck_assert(f.partial.camera && f.partial.camera->viewpoint.certain);
        e3_viewpoint from = f.partial.camera->viewpoint;
        close += -vec3_dot(from.ahead, vec3_unit(f.sensor)) > cos(12 * E3_PI / 180);
        end(&f);
    }
    ck_assert_int_ge(close, VIEWS * 4 / 5);
}
END_TEST

START_TEST(finds_no_viewpoint_of_a_whole_shape) {
    fixture f;
    begin(&f, 1, false);
    ck_assert_int_eq(e3_find_camera(&f.partial, (vec3){0, 0, 3}, false, &f.task), E3SYM_OK);
    ck_assert(!f.partial.camera);
    end(&f);
}
END_TEST

START_TEST(takes_the_origin_for_the_sensor_only_if_it_could_be) {
    fixture f;
    begin(&f, 1, true);
    vec3 origin = _i ? vec3_scale(vec3_any_across(vec3_unit(f.sensor)), 2) : f.sensor;
    ck_assert_int_eq(e3_find_camera(&f.partial, origin, false, &f.task), E3SYM_OK);
    double cosine = -vec3_dot(f.partial.camera->viewpoint.ahead, vec3_unit(origin));
    ck_assert(_i ? cosine < 0.5 : cosine > 1 - 1e-9);
    end(&f);
}
END_TEST

START_TEST(a_camera_sees_empty_space_before_the_surface_and_none_behind) {
    fixture f;
    begin(&f, 1, true);
    set_true_camera(&f);
    int clear_before = 0, clear_behind = 0;
    for (int i = 0; i < f.partial.surface->count; i++) {
        vec3 point = vec3_widen(f.partial.surface->points[i]),
             ray = vec3_unit(vec3_sub(point, f.sensor));
        float clearance[2];
        e3_camera_clearance(f.partial.camera, vec3_narrow(vec3_step(point, -0.1, ray)), clearance);
        clear_before += clearance[0] > 0;
        e3_camera_clearance(f.partial.camera, vec3_narrow(vec3_step(point, 0.1, ray)), clearance);
        clear_behind += clearance[0] > 0;
    }
    ck_assert_int_gt(clear_before, 0.85 * f.partial.surface->count);
    ck_assert_int_eq(clear_behind, 0);
    end(&f);
}
END_TEST

START_TEST(overlap_agrees_with_its_reference) {
    fixture f;
    begin(&f, 3, _i % 2);
    if (_i % 2)
        set_true_camera(&f);
    e3_random random = {4};
    e3_look look = {496, 0.03F, _i / 2};
    for (int i = 0; i < 8; i++) {
        vec3 axis = e3_random_direction(&random);
        e3_isometry move = e3_isometry_about(i % 2 ? mat3_mirror(axis) : mat3_rotation(axis, 0.3),
                                             vec3_scale(axis, 0.02));
        e3_pose_step plain = {0};
        f.partial.simd = E3_SIMD_REFERENCE;
        float expected = e3_overlap(&f.partial, &move, look, &plain);
        for (int simd = 1; simd <= (int)e3_simd_best(); simd++) {
            e3_pose_step tuned = {0};
            f.partial.simd = (e3_simd)simd;
            ck_assert_float_eq_tol(e3_overlap(&f.partial, &move, look, &tuned), expected, 1e-3F);
            for (int k = 0; k < 6; k++) {
                ck_assert_double_eq_tol(tuned.rhs[k], plain.rhs[k], 1e-3);
                for (int j = 0; j < 6; j++)
                    ck_assert_double_eq_tol(tuned.lhs[k][j], plain.lhs[k][j], 1e-2);
            }
        }
    }
    end(&f);
}
END_TEST

START_TEST(mirror_pairs_agree_with_their_reference) {
    enum {
        PROBES = 512
    };
    fixture f;
    begin(&f, 2, false);
    for (int simd = 1, total = 0; simd <= (int)e3_simd_best(); simd++) {
        for (int probe = 0; probe < 20; probe++) {
            int32_t partners[2][PROBES + 16];
            float weights[2][PROBES + 16];
            int count = e3_mirror_pairs_reference(f.partial.probes, probe, 16, PROBES, partners[0],
                                                  weights[0]);
            ck_assert_int_eq(E3_KERNEL((e3_simd)simd, e3_mirror_pairs)(
                                 f.partial.probes, probe, 16, PROBES, partners[1], weights[1]),
                             count);
            for (int i = 0; i < count; i++)
                ck_assert(partners[0][i] == partners[1][i] &&
                          fabsf(weights[0][i] - weights[1][i]) < 1e-4F);
            total += count;
        }
        ck_assert_int_gt(total, 0);
    }
    end(&f);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("partial parts");
    TCase *tests = tcase_create("partial parts");
    tcase_add_loop_test(tests, recovers_the_viewpoint_on_every_path, 0, (int)e3_simd_best() + 1);
    tcase_add_test(tests, finds_no_viewpoint_of_a_whole_shape);
    tcase_add_test(tests, a_camera_sees_empty_space_before_the_surface_and_none_behind);
    tcase_add_loop_test(tests, overlap_agrees_with_its_reference, 0, 4);
    tcase_add_test(tests, mirror_pairs_agree_with_their_reference);
    tcase_add_loop_test(tests, takes_the_origin_for_the_sensor_only_if_it_could_be, 0, 2);
    suite_add_tcase(suite, tests);
    return suite;
}
