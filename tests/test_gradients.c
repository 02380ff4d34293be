/* Each step of backpropagation against finite differences, and top-k against its expectation. */
#include "support/network.h"
#include "support/suite.h"
#include "train/backward.h"
#include "train/recipes.h"
#include "train/train.h"

#include <string.h>

enum {
    COUNT = 100
};

#define FOR_EACH_LEVEL(level)                                                                      \
    for (e3_simd level = E3_SIMD_REFERENCE; (level) <= e3_simd_best(); (level)++)

static double weighed_features(const e3_layers *layers, const e3_aligned_ball *patch,
                               const e3_winners *winners, const float *slope) {
    double sum = 0;
    for (int channel = 0; channel < E3_CHANNELS; channel++)
        sum += slope[channel] * exact_feature(layers, patch, channel, winners);
    return sum;
}

/* Rounding can hand a near tie to another point, so the differences hold the forward pass's
 * winners, once it is seen that they give the true maxima. */
START_TEST(frame_averaging_pooling_and_mlp) {
    e3_task task = begin_task();
    e3sym_model model;
    e3_model_randomize(&model, 1);
    e3_samples samples = samples_of_assembly(1, 2 * COUNT, &task);
    e3_embedding embedding = embedding_of(&model, 0, &samples, &task);
    const e3_aligned_ball *patch = &embedding.patches[9];
    const e3_winners *winners = &embedding.winners[9];
    e3_random random = {1};
    float slope[E3_CHANNELS];
    for (int channel = 0; channel < E3_CHANNELS; channel++) {
        slope[channel] = (float)e3_random_normal(&random);
        ck_assert_double_eq_tol(exact_feature(model.layers, patch, channel, winners),
                                exact_feature(model.layers, patch, channel, NULL), 0.01);
    }
    e3sym_model gradients[E3_SIMD_WIDE + 1] = {0};
    FOR_EACH_LEVEL(level) {
        E3_KERNEL(level, e3_backward_patch)
        (model.layers, patch, winners, E3_FRAMES, slope, gradients[level].layers);
    }
    for (int i = 0; i < E3_WEIGHTS / E3_ENCODERS; i += i < 4 * E3_HIDDEN ? 1 : 7) {
        e3sym_model up = model, down = model;
        up.weights[i] += 1e-6F;
        down.weights[i] -= 1e-6F;
        double difference = (weighed_features(up.layers, patch, winners, slope) -
                             weighed_features(down.layers, patch, winners, slope)) /
                            ((double)up.weights[i] - down.weights[i]);
        FOR_EACH_LEVEL(level) {
            ck_assert_double_eq_tol(gradients[level].weights[i], difference, 1e-4);
        }
    }
    e3_task_end(&task, E3SYM_OK);
}
END_TEST

static double weighed_distances(const e3_embedding *embedding, int seeker, const float *slopes) {
    double sum = 0;
    for (int i = 0; i < embedding->count; i++)
        for (int channel = 0; channel < E3_CHANNELS; channel++)
            sum += slopes[i] *
                   fabs((double)embedding->values[seeker][channel] - embedding->values[i][channel]);
    return sum;
}

START_TEST(feature_distance) {
    e3_task task = begin_task();
    e3_samples samples = samples_of_assembly(2, COUNT, &task);
    e3_embedding_job job = {e3sym_model_default(), 0, &samples, .count = COUNT};
    FOR_EACH_LEVEL(level) {
        e3_learner learner;
        ck_assert(e3_learner_embed(&learner, &job, &task) == E3SYM_OK);
        e3_random random = {2};
        float slopes[COUNT + E3_BLOCK] = {0};
        for (int i = 0; i < COUNT; i++) {
            slopes[i] = (float)e3_random_normal(&random);
            for (int channel = 0; channel < E3_CHANNELS; channel++)
                learner.embedding.values[i][channel] = (float)e3_random_below(&random, 50);
        }
        E3_KERNEL(level, e3_backward_distances)(&learner, 3, &learner, slopes, 0, 2);
        for (int i = 0; i < COUNT; i += 3) {
            float *value = &learner.embedding.values[i][i % E3_CHANNELS];
            *value += 0.25F;
            double up = weighed_distances(&learner.embedding, 3, slopes);
            *value -= 0.5F;
            double down = weighed_distances(&learner.embedding, 3, slopes);
            *value += 0.25F;
            ck_assert_double_eq_tol(learner.slopes[i][i % E3_CHANNELS], 2 * (up - down) / 0.5,
                                    1e-4);
        }
    }
    e3_task_end(&task, E3SYM_OK);
}
END_TEST

static double contrast_with(const float *distances, int index, float change,
                            const e3_samples *samples, vec3f place) {
    float changed[COUNT + E3_BLOCK];
    memcpy(changed, distances, sizeof changed);
    changed[index] += change;
    return e3_contrast_reference(changed, samples, place);
}

START_TEST(matching_loss) {
    e3_task task = begin_task();
    e3_samples samples = samples_of_assembly(3, COUNT, &task);
    vec3f place = e3_sample(&samples, 5);
    samples.x[6] = place.x + 0.02F, samples.y[6] = place.y, samples.z[6] = place.z;
    e3_random random = {3};
    float distances[COUNT + E3_BLOCK], slopes[COUNT + E3_BLOCK];
    for (int i = 0; i < COUNT + E3_BLOCK; i++)
        distances[i] = i < COUNT && i != 9 ? (float)(4 * e3_random_uniform(&random)) : INFINITY;
    FOR_EACH_LEVEL(level) {
        memcpy(slopes, distances, sizeof slopes);
        ck_assert_float_eq(E3_KERNEL(level, e3_contrast)(slopes, &samples, (vec3f){9, 9, 9}), -1);
        float loss = E3_KERNEL(level, e3_contrast)(slopes, &samples, place);
        ck_assert_double_eq_tol(loss, contrast_with(distances, 0, 0, &samples, place), 1e-4);
        ck_assert(slopes[5] > 0 && slopes[6] > 0);
        for (int i = 0; i < COUNT; i++) {
            double rise = contrast_with(distances, i, 0.01F, &samples, place) -
                          contrast_with(distances, i, -0.01F, &samples, place);
            ck_assert_double_eq_tol(slopes[i], rise / 0.02, 1e-4);
        }
    }
    e3_task_end(&task, E3SYM_OK);
}
END_TEST

START_TEST(chamfer_loss_and_plane_formula) {
    e3_task task = begin_task();
    e3_samples samples = samples_of_assembly(4 + (uint64_t)_i, COUNT, &task);
    e3_kdtree tree;
    ck_assert(e3_samples_tree(&samples, &tree, &task) == E3SYM_OK);
    e3_random random = {(uint64_t)_i};
    const double step = 1e-7;
    e3_plane slope, unused;

    e3_plane plane = {vec3_scale(e3_random_direction(&random), 1.5), 0.1};
    e3_plane way = {e3_random_direction(&random), e3_random_normal(&random)};
    double loss = e3_chamfer_loss(&samples, &tree, plane, &slope);
    e3_plane moved = {vec3_step(plane.normal, step, way.normal), plane.offset + step * way.offset};
    ck_assert_double_eq_tol(e3_plane_dot(slope, way),
                            (e3_chamfer_loss(&samples, &tree, moved, &unused) - loss) / step, 1e-4);

    /* Not two samples: each would land exactly on the other, where the distance has a kink. */
    vec3 a = vec3_widen(e3_sample(&samples, 0)), b = vec3_scale(e3_random_direction(&random), 0.2);
    loss = e3_chamfer_loss(&samples, &tree, e3_plane_between(a, b), &slope);
    moved = e3_plane_between(a, vec3_step(b, step, way.normal));
    ck_assert_double_eq_tol(vec3_dot(e3_plane_between_slope(a, b, slope), way.normal),
                            (e3_chamfer_loss(&samples, &tree, moved, &unused) - loss) / step, 1e-4);
    e3_task_end(&task, E3SYM_OK);
}
END_TEST

/* Of two candidates, the first wins with chance Phi(gap / (sigma sqrt 2)). */
START_TEST(perturbed_top_k_meets_its_expectation) {
    enum {
        SEEDS = 20
    };
    e3_task task = begin_task();
    e3_samples samples;
    const vec3f points[] = {{0, 0, 0}, {1, 0, 0}, {-0.5F, 0, 0}};
    ck_assert(e3_samples_pick(&samples, points, 3, 3, 1, &task) == E3SYM_OK);
    const double sigma = 0.5, gap = 0.3, z = gap / (sigma * sqrt(2));
    float distances[E3_BLOCK] = {0, 1, (float)(1 + gap)}, slopes[E3_BLOCK];
    for (int i = 3; i < E3_BLOCK; i++)
        distances[i] = INFINITY;
    e3_perturbation perturbation;
    ck_assert(e3_perturbation_make(&perturbation, E3_MAX_DRAWS, sigma, 1, &task) == E3SYM_OK);
    double mean = 0, mean_slopes[3] = {0};
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        e3_choice choice = {&samples, 0, distances, e3_hash(seed)};
        vec3 match;
        ck_assert(e3_perturbed_match(&perturbation, &choice, task.simd, &match));
        e3_perturbed_slopes(&perturbation, &choice, task.simd, (vec3){1, 0, 0}, slopes);
        mean += match.x / SEEDS;
        for (int i = 0; i < 3; i++)
            mean_slopes[i] += slopes[i] / SEEDS;
    }
    double span = samples.x[1] - samples.x[2], density = exp(-z * z / 2) / sqrt(2 * E3_PI);
    ck_assert_double_eq_tol(mean, samples.x[2] + span * erfc(-z / sqrt(2)) / 2, 0.02);
    ck_assert_double_eq_tol(mean_slopes[0], 0, 0.04);
    ck_assert_double_eq_tol(mean_slopes[1], -span * density / (sigma * sqrt(2)), 0.04);
    ck_assert_double_eq_tol(mean_slopes[2], span * density / (sigma * sqrt(2)), 0.04);
    e3_task_end(&task, E3SYM_OK);
}
END_TEST

START_TEST(adam_steps_by_its_rate_and_finds_a_minimum) {
    static e3_adam adam;
    static e3sym_model model, gradient;
    for (int step = 1; step <= 300; step++) {
        gradient.weights[0] = 1000 * (model.weights[0] - 1);
        e3_adam_step(&adam, &gradient, step, 0.05, &model);
        ck_assert(step > 1 || fabs(model.weights[0] - 0.05) < 1e-6);
    }
    ck_assert_float_eq_tol(model.weights[0], 1, 1e-3);
    ck_assert_float_eq(model.weights[1], 0);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("gradients");
    TCase *cases = tcase_create("gradients");
    tcase_add_test(cases, frame_averaging_pooling_and_mlp);
    tcase_add_test(cases, feature_distance);
    tcase_add_test(cases, matching_loss);
    tcase_add_loop_test(cases, chamfer_loss_and_plane_formula, 0, 4);
    tcase_add_test(cases, perturbed_top_k_meets_its_expectation);
    tcase_add_test(cases, adam_steps_by_its_rate_and_finds_a_minimum);
    suite_add_tcase(suite, cases);
    return suite;
}
