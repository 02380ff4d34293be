/* The kernels of cloud preparation and of the geometric sources, each against its reference. */
#include "base/radix_sort.h"
#include "base/select.h"
#include "fit/harmonics.h"
#include "fit/icp.h"
#include "index/diameter.h"
#include "propose/field.h"
#include "shape/cloud.h"
#include "shape/patches.h"
#include "support/detect.h"
#include "support/forms.h"
#include "support/require.h"
#include "support/suite.h"

static e3_task task;

static void begin(void) {
    REQUIRE_OK(e3_task_begin(&task, NULL, &error));
}

static void end(void) {
    e3_task_end(&task, E3SYM_OK);
}

static e3sym_cloud *scan_of(const char *name, size_t count) {
    e3_random random = {count};
    e3_solid solid = make_shape(name, 1);
    sample_surface(&solid, count, &random);
    e3sym_cloud *cloud = cloud_of(&solid, NULL);
    e3_solid_free(&solid);
    return cloud;
}

static int by_value(const void *a, const void *b) {
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

START_TEST(quantiles_match_sorting) {
    e3_random random = {(uint64_t)_i};
    float values[200], sorted[200];
    int count = 1 + (int)e3_random_below(&random, 200);
    for (int i = 0; i < count; i++)
        values[i] = sorted[i] = (float)e3_random_below(&random, _i % 2 ? 4 : 1000);
    qsort(sorted, (size_t)count, sizeof *sorted, by_value);
    for (int tenth = 0; tenth <= 10; tenth++)
        ck_assert_float_eq(e3_quantile(values, count, tenth / 10.0),
                           sorted[lround(tenth / 10.0 * (count - 1))]);
}
END_TEST

START_TEST(the_radix_sort_is_stable_on_any_threads) {
    enum {
        COUNT = 200003,
        BITS = 17
    };
    static e3_keyed items[2 * COUNT];
    for (int i = 0; i < COUNT; i++)
        items[i] = (e3_keyed){(uint32_t)(e3_hash((uint64_t)i) >> (64 - BITS)), i};
    const e3_keyed *sorted = e3_radix_sort(items, items + COUNT, COUNT, BITS, _i);
    int in_order = 1;
    for (const e3_keyed *item = sorted + 1; item < sorted + COUNT; item++)
        in_order += item->key == e3_hash((uint64_t)item->index) >> (64 - BITS) &&
                    (item[-1].key < item->key ||
                     (item[-1].key == item->key && item[-1].index < item->index));
    ck_assert_int_eq(in_order, COUNT);
}
END_TEST

START_TEST(eigenvectors_rebuild_their_matrix) {
    e3_random random = {(uint64_t)_i};
    mat3 axes = e3_random_rotation(&random), matrix = {0};
    const double values[3] = {3, _i % 2 ? 3 : 2, _i % 3 ? 1e-9 : 2};
    for (int k = 0; k < 3; k++)
        matrix = mat3_add_outer(matrix, vec3_scale(axes.row[k], values[k]), axes.row[k]);
    e3_eigen3 eigen = e3_eigen3_of(matrix);
    ck_assert_double_eq_tol(mat3_determinant(eigen.vectors), 1, 1e-12);
    for (int k = 0; k < 3; k++) {
        vec3 vector = eigen.vectors.row[k];
        ck_assert_double_eq_tol(eigen.values[k], values[k], 1e-12);
        ck_assert_double_lt(
            vec3_distance(mat3_apply(matrix, vector), vec3_scale(vector, values[k])), 1e-12);
    }
}
END_TEST

START_TEST(the_diameter_is_that_of_all_pairs) {
    static const char *const names[] = {"chair", "sphere", "cylinder", "knife", "Td"};
    e3sym_cloud *cloud = scan_of(names[_i], 1501);
    const e3_surface *surface = cloud->surface;
    double widest = 0, found;
    for (int i = 0; i < surface->count; i++)
        for (int j = 0; j < i; j++)
            widest = e3_max(widest, vec3_distance(vec3_widen(surface->points[i]),
                                                  vec3_widen(surface->points[j])));
    ck_assert_double_eq_tol(widest, 1, 3e-3);
    for (e3_simd level = E3_SIMD_REFERENCE; level <= e3_simd_best(); level++) {
        task.simd = level;
        REQUIRE_OK(e3_diameter(surface->points, surface->count, surface->count, &found, &task));
        ck_assert_double_eq_tol(found, widest, 1e-6);
    }
    e3sym_cloud_free(cloud);
}
END_TEST

START_TEST(spread_samples_cover_the_surface) {
    enum {
        WANTED = 200
    };
    e3sym_cloud *cloud = scan_of("chair", 8 * WANTED);
    const e3_surface *surface = cloud->surface;
    for (e3_simd level = E3_SIMD_REFERENCE; level <= e3_simd_best(); level++) {
        int32_t chosen[WANTED];
        int count;
        task.simd = level;
        REQUIRE_OK(e3_surface_spread(surface, WANTED, chosen, &count, &task));
        ck_assert_int_eq(count, WANTED);
        double closest_pair = INFINITY, widest_hole = 0;
        for (int i = 0; i < surface->count; i++) {
            double nearest = INFINITY;
            bool is_chosen = false;
            for (int k = 0; k < count; k++) {
                is_chosen |= chosen[k] == i;
                if (chosen[k] != i)
                    nearest =
                        e3_min(nearest, vec3_distance(vec3_widen(surface->points[i]),
                                                      vec3_widen(surface->points[chosen[k]])));
            }
            closest_pair = is_chosen ? e3_min(closest_pair, nearest) : closest_pair;
            widest_hole = is_chosen ? widest_hole : e3_max(widest_hole, nearest);
        }
        ck_assert_double_le(widest_hole, closest_pair + 1e-6);
    }
    e3sym_cloud_free(cloud);
}
END_TEST

START_TEST(patches_agree_with_the_reference) {
    enum {
        COUNT = 1003
    };
    e3sym_cloud *cloud = scan_of("vase", COUNT);
    const e3_kdtree *tree = &cloud->surface->tree;
    static e3_patch expected[COUNT], found[COUNT];
    float least_radius = _i ? 0.15F : 0;
    task.simd = E3_SIMD_REFERENCE;
    REQUIRE_OK(e3_fit_patches(tree, 3, least_radius, expected, &task));
    for (task.simd++; task.simd <= e3_simd_best(); task.simd++) {
        REQUIRE_OK(e3_fit_patches(tree, 3, least_radius, found, &task));
        for (int i = 0; i < tree->count; i++) {
            const e3_patch *a = &expected[i], *b = &found[i];
            double error = fabsf(a->gap - b->gap) + fabsf(a->reach - b->reach) +
                           fabsf(a->length - b->length) + fabsf(a->thickness - b->thickness) +
                           vec3_distance(vec3_widen(a->shift), vec3_widen(b->shift));
            ck_assert_double_lt(error, 1e-4);
            if (a->thickness < 0.8F * a->width)
                ck_assert_double_gt(fabs(vec3_dot(vec3_widen(a->normal), vec3_widen(b->normal))),
                                    0.9999);
        }
    }
    e3sym_cloud_free(cloud);
}
END_TEST

/* Repeated eigenvalues are where a closed form could fail: a line, a flat lattice and a solid one.
 */
START_TEST(patches_of_lattices_have_their_shape) {
    enum {
        SIDE = 7,
        COUNT = SIDE * SIDE * SIDE
    };
    const int sides[][2] = {{COUNT, 1}, {SIDE * SIDE, SIDE}, {SIDE, SIDE}}, *side = sides[_i];
    mat3 turn = e3_random_rotation(&(e3_random){(uint64_t)_i});
    static vec3f points[COUNT];
    static e3_patch patches[COUNT];
    for (int i = 0; i < COUNT; i++) {
        int place[] = {i % side[0], i / side[0] % side[1], i / side[0] / side[1]};
        vec3 point = {place[0] - side[0] / 2.0, place[1], place[2]};
        points[i] = vec3_narrow(mat3_apply_transposed(turn, vec3_scale(point, 0.003)));
    }
    e3_kdtree tree;
    REQUIRE_OK(e3_kdtree_build(&tree, points, COUNT, &task.scratch, &task));
    for (task.simd = E3_SIMD_REFERENCE; task.simd <= e3_simd_best(); task.simd++) {
        REQUIRE_OK(e3_fit_patches(&tree, 3, 0, patches, &task));
        const e3_patch *middle = &patches[COUNT / 2];
        vec3 normal = mat3_apply(turn, vec3_widen(middle->normal));
        ck_assert_double_eq_tol(vec3_length(normal), 1, 1e-5);
        ck_assert_double_eq_tol(middle->gap, 0.003, 1e-6);
        ck_assert_double_eq_tol(middle->width / middle->length, _i > 0, 2e-3);
        ck_assert_double_eq_tol(middle->thickness / middle->length, _i > 1, 2e-3);
        if (_i < 2)
            ck_assert_double_lt(_i ? hypot(normal.x, normal.y) : fabs(normal.x), 1e-3);
    }
}
END_TEST

START_TEST(landings_and_their_pull_agree_with_the_reference) {
    enum {
        COUNT = E3_LANDING_BATCH - 3
    };
    e3_solid solid = make_shape("chair", 1);
    e3sym_cloud *cloud = _i % 2 ? scan_of("chair", 3000) : cloud_of(&solid, NULL);
    const e3_surface *surface = cloud->surface;
    e3_random random = {(uint64_t)_i};
    e3_isometry move = e3_isometry_about(
        mat3_rotation(e3_random_direction(&random), 0.1 * (1 + _i)), (vec3){0.02, 0, 0});
    float distances[2][E3_LANDING_BATCH], tilts[2][E3_LANDING_BATCH];
    e3_surface_pair pair = e3_surface_on_itself(surface);
    e3_surface_misses_reference(&pair, &move, 5, COUNT, 0.05, distances[0], tilts[0]);
    e3_pull plain = e3_surface_pull_reference(&pair, &move, 5, COUNT, 0.02);
    ck_assert_double_gt(plain.weight, 1);
    for (e3_simd level = E3_SIMD_NARROW; level <= e3_simd_best(); level++) {
        E3_KERNEL(level, e3_surface_misses)(&pair, &move, 5, COUNT, 0.05, distances[1], tilts[1]);
        int other_face = 0; /* a foot on an edge may be on either of its triangles */
        for (int i = 0; i < COUNT; i++) {
            ck_assert_float_eq_tol(distances[1][i], distances[0][i], 1e-6F);
            other_face += fabsf(tilts[1][i] - tilts[0][i]) > 1e-3F;
        }
        ck_assert_int_le(other_face, surface->mesh ? COUNT / 8 : 0);
        e3_pull tuned = E3_KERNEL(level, e3_surface_pull)(&pair, &move, 5, COUNT, 0.02);
        double slack = other_face ? 0.1 : 1e-3;
        ck_assert_double_eq_tol(tuned.weight / plain.weight, 1, slack);
        ck_assert_double_eq_tol(tuned.squares / plain.squares, 1, slack);
        for (int i = 0; i < 6; i++) {
            double unit = sqrt(plain.step.lhs[i][i]);
            ck_assert_double_eq_tol(tuned.step.rhs[i], plain.step.rhs[i],
                                    slack * unit * sqrt(plain.squares));
            for (int j = 0; j < 6; j++)
                ck_assert_double_eq_tol(tuned.step.lhs[i][j], plain.step.lhs[i][j],
                                        slack * unit * sqrt(plain.step.lhs[j][j]));
        }
    }
    e3sym_cloud_free(cloud);
    e3_solid_free(&solid);
}
END_TEST

START_TEST(the_field_gives_the_distance_that_a_shift_causes) {
    e3sym_cloud *cloud = scan_of("plate", 8000);
    e3_random random = {3};
    e3_isometry lift = {mat3_identity(), {0, 0, 0.055}};
    e3_isometry turn = {e3_random_rotation(&random), {0.01, 0, 0}};
    double expected = 0;
    for (e3_simd level = E3_SIMD_REFERENCE; level <= e3_simd_best(); level++) {
        e3_field field;
        task.simd = level;
        REQUIRE_OK(e3_field_build(&field, cloud->surface, &task));
        ck_assert_double_eq_tol(e3_field_miss(&field, &lift, E3_FIELD_PROBES), 0.05, 0.012);
        double miss = e3_field_miss(&field, &turn, E3_FIELD_PROBES);
        expected = level == E3_SIMD_REFERENCE ? miss : expected;
        ck_assert_double_eq_tol(miss, expected, 1e-4);
    }
    e3sym_cloud_free(cloud);
}
END_TEST

START_TEST(ring_sums_agree_with_the_definition) {
    enum {
        COUNT = 37
    };
    e3_random random = {4};
    e3_ring_sample samples[COUNT];
    double angles[COUNT];
    for (int i = 0; i < COUNT; i++) {
        angles[i] = 2 * E3_PI * e3_random_uniform(&random);
        samples[i] = (e3_ring_sample){(float)cos(angles[i]),
                                      (float)sin(angles[i]),
                                      {(float)e3_random_normal(&random), -0.5F, 1}};
    }
    for (e3_simd level = E3_SIMD_REFERENCE; level <= e3_simd_best(); level++) {
        e3_ring_sums sums;
        E3_KERNEL(level, e3_ring_transform)(samples, COUNT, E3_HARMONICS, &sums);
        for (int signal = 0; signal < E3_SIGNALS; signal++)
            for (int k = 1; k <= E3_HARMONICS; k++) {
                double real = sums.real[signal][k - 1], imaginary = sums.imaginary[signal][k - 1];
                for (int i = 0; i < COUNT; i++) {
                    real -= samples[i].signals[signal] * cos(k * angles[i]);
                    imaginary -= samples[i].signals[signal] * sin(k * angles[i]);
                }
                ck_assert_double_lt(hypot(real, imaginary), 1e-3);
            }
    }
}
END_TEST

/* A wrong slope would converge slowly, or to another pose. */
START_TEST(pose_steps_converge_quadratically_on_exact_pairs) {
    static const e3_family families[] = {E3_CNH, E3_CN, E3_S2N, E3_DN};
    e3_random random = {(uint64_t)_i};
    e3_group truth = {families[_i], _i ? 3 : 1, e3_random_rotation(&random), {0.1, -0.2, 0.05}},
             guess = truth;
    guess.frame = mat3_multiply(truth.frame, mat3_rotation(e3_random_direction(&random), 0.1));
    guess.center = vec3_step(truth.center, 0.05, e3_random_direction(&random));
    for (int round = 0; round < 4; round++) {
        e3_pose_step step = {0};
        for (int i = 0; i < 60; i++) {
            int index = 1 + i % (e3_group_size(&truth) - 1);
            e3_isometry wanted = e3_group_element(&truth, index),
                        move = e3_group_element(&guess, index);
            vec3 point = vec3_scale(e3_random_direction(&random), 0.5);
            e3_pose_step_add(&step, &move, point, e3_move(&wanted, point),
                             e3_random_direction(&random), 1);
        }
        e3_pose_step_apply(&step, 3, &guess);
    }
    ck_assert(e3_group_contains(&truth, &guess, 1e-6));
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("surface kernels");
    TCase *cases = tcase_create("against references");
    tcase_add_checked_fixture(cases, begin, end);
    tcase_add_loop_test(cases, quantiles_match_sorting, 0, 12);
    tcase_add_loop_test(cases, the_radix_sort_is_stable_on_any_threads, 1, 5);
    tcase_add_loop_test(cases, eigenvectors_rebuild_their_matrix, 0, 6);
    tcase_add_loop_test(cases, the_diameter_is_that_of_all_pairs, 0, 5);
    tcase_add_test(cases, spread_samples_cover_the_surface);
    tcase_add_loop_test(cases, patches_agree_with_the_reference, 0, 2);
    tcase_add_loop_test(cases, patches_of_lattices_have_their_shape, 0, 3);
    tcase_add_loop_test(cases, landings_and_their_pull_agree_with_the_reference, 0, 4);
    tcase_add_test(cases, the_field_gives_the_distance_that_a_shift_causes);
    tcase_add_test(cases, ring_sums_agree_with_the_definition);
    tcase_add_loop_test(cases, pose_steps_converge_quadratically_on_exact_pairs, 0, 4);
    suite_add_tcase(suite, cases);
    return suite;
}
