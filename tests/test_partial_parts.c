/* The pieces of the partial search, and each of its tuned kernels against the reference. */
#include "fit/partial/bite.h"
#include "fit/partial/overlap.h"
#include "fit/partial/viewpoint.h"
#include "propose/partial/arcs.h"
#include "propose/partial/guesses.h"
#include "support/damaged.h"
#include "support/detect.h"
#include "support/require.h"
#include "support/suite.h"

typedef struct {
    e3sym_cloud *cloud;
    e3_task task;
    e3_scene scene;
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
    REQUIRE(e3_scene_sample(&f->scene, f->cloud, E3_SCENE_SAMPLES, &f->task) == E3SYM_OK);
    REQUIRE(e3_scene_index(&f->scene, &f->task) == E3SYM_OK);
}

static void end(fixture *f) {
    e3_task_end(&f->task, E3SYM_OK);
    e3sym_cloud_free(f->cloud);
}

static void set_true_camera(fixture *f) {
    e3_viewpoint from = {vec3_unit(vec3_scale(f->sensor, -1)), 1 / vec3_length(f->sensor), 0.02F,
                         true};
    REQUIRE(e3_camera_new(&from, f->scene.points, f->scene.patches, f->scene.count,
                          &f->scene.camera, &f->task) == E3SYM_OK);
    REQUIRE(f->scene.camera);
}

/* A view of a few flat faces leaves some doubt, so one in five may be further off. */
START_TEST(recovers_the_viewpoint_on_every_path) {
    enum {
        VIEWS = 10
    };
    int close = 0;
    for (uint64_t seed = 0; seed < VIEWS; seed++) {
        fixture f;
        e3_viewpoint from;
        bool found;
        begin(&f, seed, true);
        f.scene.simd = (e3_simd)_i;
        ck_assert_int_eq(e3_find_viewpoint(&f.scene, &from, &found, &f.task), E3SYM_OK);
        ck_assert(found && from.certain);
        close += -vec3_dot(from.ahead, vec3_unit(f.sensor)) > cos(12 * E3_PI / 180);
        end(&f);
    }
    ck_assert_int_ge(close, VIEWS * 4 / 5);
}
END_TEST

START_TEST(finds_no_viewpoint_of_a_whole_shape) {
    fixture f;
    e3_viewpoint from;
    bool found;
    begin(&f, 1, false);
    ck_assert_int_eq(e3_find_viewpoint(&f.scene, &from, &found, &f.task), E3SYM_OK);
    ck_assert(!found);
    end(&f);
}
END_TEST

START_TEST(a_camera_sees_empty_space_before_the_surface_and_none_behind) {
    fixture f;
    begin(&f, 1, true);
    set_true_camera(&f);
    int clear_before = 0, clear_behind = 0;
    for (int i = 0; i < f.scene.count; i++) {
        vec3 point = vec3_widen(f.scene.points[i]), ray = vec3_unit(vec3_sub(point, f.sensor));
        float clearance[2];
        e3_camera_clearance(f.scene.camera, vec3_narrow(vec3_step(point, -0.1, ray)), clearance);
        clear_before += clearance[0] > 0;
        e3_camera_clearance(f.scene.camera, vec3_narrow(vec3_step(point, 0.1, ray)), clearance);
        clear_behind += clearance[0] > 0;
    }
    ck_assert_int_gt(clear_before, 0.85 * f.scene.count);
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
        f.scene.simd = E3_SIMD_REFERENCE;
        float expected = e3_overlap(&f.scene, &move, look, &plain);
        for (int simd = 1; simd <= (int)e3_simd_best(); simd++) {
            e3_pose_step tuned = {0};
            f.scene.simd = (e3_simd)simd;
            ck_assert_float_eq_tol(e3_overlap(&f.scene, &move, look, &tuned), expected, 1e-3F);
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
            int count = e3_mirror_pairs_reference(f.scene.probes, probe, 16, PROBES, partners[0],
                                                  weights[0]);
            ck_assert_int_eq(E3_KERNEL((e3_simd)simd, e3_mirror_pairs)(
                                 f.scene.probes, probe, 16, PROBES, partners[1], weights[1]),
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

START_TEST(a_bite_holds_the_missing_ball_and_no_sample) {
    enum {
        POINTS = 600
    };
    static vec3f points[POINTS];
    static e3_image images[POINTS];
    e3_scene scene = {.points = points};
    e3_random random = {1};
    int count = 0;
    while (scene.count < POINTS) {
        vec3 p = vec3_scale(e3_random_direction(&random), 0.5 * cbrt(e3_random_uniform(&random)));
        double distance = vec3_distance(p, (vec3){0.1, 0.1, 0});
        if (distance < 0.22)
            images[count++] = (e3_image){.at = vec3_narrow(p), .stray = 1};
        else if (distance > 0.25)
            points[scene.count++] = vec3_narrow(p);
    }
    e3_bite bite = e3_fit_bite(&scene, images, POINTS, NULL);
    int wrong = 0;
    for (int i = 0; i < POINTS; i++)
        wrong += (e3_bite_depth(&bite, points[i]) > 0) +
                 (i < count && e3_bite_depth(&bite, images[i].at) < 0);
    ck_assert_int_le(wrong, 2);
}
END_TEST

START_TEST(arcs_keep_the_two_sides_of_a_wall_apart) {
    enum {
        POINTS = 3000
    };
    static e3_arc_point points[POINTS];
    static e3_arc arcs[POINTS / E3_LEAST_ARC_POINTS + 1];
    const double noise = 0.002;
    e3_random random = {1};
    for (int i = 0; i < POINTS; i++) {
        double y = e3_random_uniform(&random) - 0.5;
        points[i] = (e3_arc_point){
            (float)(0.1 * sin(5 * y) + 0.03 * (i % 2) + noise * e3_random_normal(&random)),
            (float)y, i};
    }
    int count, mixed = 0, covered = 0;
    double length = e3_fit_arcs(points, POINTS, arcs, &count);
    for (const e3_arc *arc = arcs; arc < arcs + count; covered += arc++->count)
        for (int i = 0; i < arc->count; i++)
            mixed += (points[arc->first + i].source - points[arc->first].source) % 2 != 0;
    ck_assert_int_eq(covered, POINTS);
    ck_assert_int_eq(mixed, 0);
    /* Naming each point's side costs a factor of 2. */
    ck_assert_double_eq_tol(exp(length / POINTS), 2 * noise, 0.5 * noise);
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
    tcase_add_test(tests, a_bite_holds_the_missing_ball_and_no_sample);
    tcase_add_test(tests, arcs_keep_the_two_sides_of_a_wall_apart);
    suite_add_tcase(suite, tests);
    return suite;
}
