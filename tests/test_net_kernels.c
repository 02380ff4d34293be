/* Each stage of the network, and each tuned kernel against its reference. */
#include "base/random.h"
#include "propose/e3sym/symgroup.h"
#include "propose/e3sym/top_k.h"
#include "support/network.h"
#include "support/suite.h"

#include <string.h>

/* No multiple of any vector's length. */
enum {
    COUNT = 301
};

#define FOR_EACH_TUNED(level)                                                                      \
    for (e3_simd level = E3_SIMD_NARROW; (level) <= e3_simd_best(); (level)++)

static void check_same_ball(const e3_ball *a, const e3_ball *b) {
    ck_assert_int_eq(a->count, b->count);
    size_t size = (size_t)a->count * sizeof(float);
    ck_assert(!memcmp(a->x, b->x, size) && !memcmp(a->y, b->y, size) && !memcmp(a->z, b->z, size));
}

START_TEST(scan_and_tree_find_the_same_ball) {
    static const float radii[] = {0.001F, 0.15F, 2};
    static e3_neighbour found[E3_MAX_SAMPLE_COUNT + E3_LEAF_SIZE];
    e3_task task = begin_task();
    e3_samples samples = samples_of_assembly(1, COUNT, &task);
    e3_kdtree tree;
    ck_assert(e3_samples_tree(&samples, &tree, &task) == E3SYM_OK);
    for (int i = 0; i < COUNT; i += 7) {
        e3_ball plain, other;
        e3_ball_scan_reference(&samples, e3_sample(&samples, i), radii[_i], &plain);
        ck_assert(_i == 1 ? plain.count > 1 : plain.count == (_i ? E3_MAX_PATCH_SIZE : 1));
        e3_ball_search(&samples, &tree, e3_sample(&samples, i), radii[_i], found, &other);
        check_same_ball(&plain, &other);
        FOR_EACH_TUNED(level) {
            E3_KERNEL(level, e3_ball_scan)(&samples, e3_sample(&samples, i), radii[_i], &other);
            check_same_ball(&plain, &other);
        }
    }
    e3_task_end(&task, E3SYM_OK);
}
END_TEST

START_TEST(small_patches_of_many_samples_come_from_the_tree) {
    e3_task task = begin_task();
    task.options.patch_radius[0] = 0.025;
    e3_samples samples = samples_of_assembly(1, 2048, &task);
    ck_assert(e3_ball_wants_tree(samples.count, 0.025));
    e3_embedding embedding = embedding_of(e3sym_model_default(), 0, &samples, &task);
    for (int i = 0; i < samples.count; i += 100) {
        e3_ball ball;
        e3_ball_scan_reference(&samples, e3_sample(&samples, i), 0.025F, &ball);
        ck_assert_int_eq(embedding.patches[i].count,
                         e3_min_int(ball.count, task.options.patch_size));
    }
    e3_task_end(&task, E3SYM_OK);
}
END_TEST

START_TEST(tuned_frames_agree) {
    e3_task task = begin_task();
    e3_samples samples = samples_of_assembly(2, COUNT, &task);
    task.simd = E3_SIMD_REFERENCE;
    e3_embedding plain = embedding_of(e3sym_model_default(), 0, &samples, &task);
    FOR_EACH_TUNED(level) {
        task.simd = level;
        e3_embedding tuned = embedding_of(e3sym_model_default(), 0, &samples, &task);
        for (int i = 0; i < COUNT; i++) {
            const e3_ball_frame *a = &plain.frames[i], *b = &tuned.frames[i];
            float gap = fminf(a->variances[0] - a->variances[1], a->variances[1] - a->variances[2]);
            for (int axis = 0; axis < 3 && gap > 1e-3F; axis++) {
                ck_assert_float_eq_tol(a->variances[axis], b->variances[axis], 1e-5);
                double sign = vec3_dot(vec3_widen(a->axes[axis]), vec3_widen(b->axes[axis]));
                ck_assert_double_eq_tol(fabs(sign), 1, 1e-4);
                int last = plain.patches[i].count - 1;
                ck_assert_double_eq_tol(plain.patches[i].along[axis][last],
                                        sign * tuned.patches[i].along[axis][last], 10);
            }
        }
    }
    e3_task_end(&task, E3SYM_OK);
}
END_TEST

START_TEST(equal_eigenvalues_are_discarded) {
    e3_ball balls[3] = {{.count = 12}, {.count = 12}, {.count = 0}};
    for (int i = 0; i < 12; i++) {
        balls[0].x[i] = balls[1].x[i] = (float)cos(i * E3_PI / 6) / 2;
        balls[0].y[i] = (float)sin(i * E3_PI / 6) / 2;
        balls[1].y[i] = balls[0].y[i] * 0.9F;
    }
    for (e3_simd level = E3_SIMD_REFERENCE; level <= e3_simd_best(); level++) {
        e3_ball_frame frames[3];
        E3_KERNEL(level, e3_ball_frames)(balls, 3, frames);
        ck_assert(!e3_frame_is_determined(&frames[0]));
        ck_assert(e3_frame_is_determined(&frames[1]));
        ck_assert(!e3_frame_is_determined(&frames[2]));
    }
}
END_TEST

/* Weights that push each integer to its limit: all of one sign, and with huge and tiny biases. */
static e3sym_model model_number(int number) {
    e3sym_model model = *e3sym_model_default();
    if (number)
        e3_model_randomize(&model, (uint64_t)number);
    for (int i = 0; i < E3_WEIGHTS && number == 2; i++)
        model.weights[i] = fabsf(model.weights[i]);
    for (int unit = 0; unit < E3_HIDDEN && number == 3; unit++) {
        model.layers[0].first_bias[unit] *= unit % 2 ? 3 : -1;
        model.layers[0].second_bias[unit] *= 1000;
    }
    return model;
}

START_TEST(tuned_encoders_give_the_same_bits) {
    static e3_hidden_space space;
    e3_task task = begin_task();
    task.options.patch_size = E3_MAX_PATCH_SIZE;
    e3sym_model model = model_number(_i);
    e3_samples samples = samples_of_assembly(3, COUNT, &task);
    e3_embedding embedding = embedding_of(&model, 0, &samples, &task);
    e3_encoder encoder;
    e3_encoder_prepare(&encoder, &model.layers[0], true);
    for (int i = 0; i < 8; i++) {
        int32_t plain[E3_CHANNELS], tuned[E3_CHANNELS];
        e3_winners plain_winners, winners;
        e3_pool_patch_reference(&encoder, &embedding.patches[i], &space, plain, &plain_winners);
        FOR_EACH_TUNED(level) {
            E3_KERNEL(level, e3_pool_patch)(&encoder, &embedding.patches[i], &space, tuned, NULL);
            ck_assert_mem_eq(plain, tuned, sizeof plain);
            E3_KERNEL(level, e3_pool_patch)
            (&encoder, &embedding.patches[i], &space, tuned, &winners);
            ck_assert_mem_eq(plain, tuned, sizeof plain);
            ck_assert_mem_eq(&plain_winners, &winners, sizeof winners);
        }
    }
    e3_task_end(&task, E3SYM_OK);
}
END_TEST

START_TEST(integers_stay_near_the_exact_network) {
    e3_task task = begin_task();
    e3sym_model model = model_number(_i);
    e3_samples samples = samples_of_assembly(4, COUNT, &task);
    e3_embedding embedding = embedding_of(&model, 0, &samples, &task);
    double error = 0, size = 0;
    for (int i = 0; i < 4; i++)
        for (int channel = 0; channel < E3_CHANNELS; channel++) {
            double exact = exact_feature(&model.layers[0], &embedding.patches[i], channel, NULL);
            error += fabs(embedding.values[i][channel] - exact);
            size += exact;
        }
    ck_assert_double_lt(error, 0.03 * size);
    e3_task_end(&task, E3SYM_OK);
}
END_TEST

START_TEST(matches_are_the_nearest_features) {
    enum {
        K = 3
    };
    e3_task task = begin_task();
    e3_samples samples = samples_of_assembly(5, COUNT, &task);
    e3_embedding embedding = embedding_of(e3sym_model_default(), 1, &samples, &task);
    embedding.usable[7] = false;
    int32_t plain[COUNT][K], tuned[COUNT][K];
    task.simd = E3_SIMD_REFERENCE;
    ck_assert(e3_top_k(&samples, &embedding, K, plain[0], &task) == E3SYM_OK);
    FOR_EACH_TUNED(level) {
        task.simd = level;
        ck_assert(e3_top_k(&samples, &embedding, K, tuned[0], &task) == E3SYM_OK);
        ck_assert_mem_eq(plain, tuned, sizeof plain);
    }
    ck_assert_int_eq(plain[7][0], -1);

    e3_feature_table table;
    ck_assert(e3_feature_table_make(&table, &embedding, &task) == E3SYM_OK);
    float distances[COUNT + E3_BLOCK];
    e3_feature_distances(&table, embedding.values[0], task.simd, distances);
    ck_assert(isinf(distances[7]) && isinf(distances[COUNT]));
    int nearer = 0;
    for (int i = 0; i < COUNT; i++) {
        double exact = 0;
        for (int channel = 0; channel < E3_CHANNELS; channel++)
            exact += fabsf(embedding.values[0][channel] - embedding.values[i][channel]);
        ck_assert(!embedding.usable[i] || fabs(distances[i] - exact) < 16 * table.step);
        double apart =
            vec3_distance(vec3_widen(e3_sample(&samples, 0)), vec3_widen(e3_sample(&samples, i)));
        nearer += apart > E3_MATCH_APART && distances[i] < distances[plain[0][K - 1]];
    }
    ck_assert_int_lt(nearer, K);
    e3_task_end(&task, E3SYM_OK);
}
END_TEST

START_TEST(tuned_neighbours_of_a_vote_agree) {
    e3_task task = begin_task();
    e3_random random = {6};
    e3_votes votes;
    ck_assert(e3_votes_new(&votes, COUNT, &task) == E3SYM_OK);
    while (votes.count < COUNT)
        e3_votes_add(&votes,
                     (e3_plane){e3_random_direction(&random), 0.2 * e3_random_normal(&random)});
    e3_nearby plain, tuned;
    ck_assert(e3_nearby_make(&plain, &votes, &task) == E3SYM_OK);
    ck_assert(e3_nearby_make(&tuned, &votes, &task) == E3SYM_OK);
    for (int i = 0; i < COUNT; i += 10) {
        e3_find_nearby_reference(&votes, e3_vote_at(&votes, i), 0.5F, &plain);
        FOR_EACH_TUNED(level) {
            E3_KERNEL(level, e3_find_nearby)(&votes, e3_vote_at(&votes, i), 0.5F, &tuned);
            ck_assert_int_eq(plain.count, tuned.count);
            ck_assert_float_eq_tol(plain.weight, tuned.weight, 0.04 * 0.5 * plain.count);
            ck_assert_mem_eq(plain.set, tuned.set, (size_t)e3_set_words(COUNT) * sizeof *plain.set);
        }
    }
    e3_task_end(&task, E3SYM_OK);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("net kernels");
    TCase *cases = tcase_create("kernels");
    tcase_add_loop_test(cases, scan_and_tree_find_the_same_ball, 0, 3);
    tcase_add_test(cases, small_patches_of_many_samples_come_from_the_tree);
    tcase_add_test(cases, tuned_frames_agree);
    tcase_add_test(cases, equal_eigenvalues_are_discarded);
    tcase_add_loop_test(cases, tuned_encoders_give_the_same_bits, 0, 4);
    tcase_add_loop_test(cases, integers_stay_near_the_exact_network, 0, 4);
    tcase_add_test(cases, matches_are_the_nearest_features);
    tcase_add_test(cases, tuned_neighbours_of_a_vote_agree);
    suite_add_tcase(suite, cases);
    return suite;
}
