/* The E3Sym method and its features, through the public calls. */
#include "e3sym.h"
#include "propose/e3sym/votes.h"
#include "support/detect.h"
#include "support/forms.h"
#include "support/network.h"
#include "support/require.h"
#include "support/suite.h"

static e3sym_options paper_options(bool refine) {
    e3sym_options options = default_options();
    options.method = E3SYM_METHOD_E3SYM;
    options.refine = refine;
    return options;
}

static e3_solid scan_of(const char *name, size_t count, e3_random *random) {
    e3_solid solid = make_shape(name, 1);
    sample_surface(&solid, count, random);
    return solid;
}

static e3sym_features *features_of(const e3_solid *solid, const e3_solid *where,
                                   const e3sym_options *options) {
    e3sym_cloud *cloud = cloud_of(solid, options);
    e3sym_shape at = e3_solid_shape(where);
    e3sym_features *features;
    REQUIRE_OK(e3sym_features_compute(cloud, &at, NULL, options, &features, &error));
    e3sym_cloud_free(cloud);
    return features;
}

/* The change between the two, as a share of that between one point and the next. Frees both. */
static double relative_change(e3sym_features *before, e3sym_features *after) {
    const e3sym_features_info *a = e3sym_features_get_info(before),
                              *b = e3sym_features_get_info(after);
    double change = 0, variety = 0;
    for (size_t i = E3SYM_FEATURE_SIZE; i < a->count * E3SYM_FEATURE_SIZE; i++) {
        change += fabsf(a->values[i] - b->values[i]);
        variety += fabsf(a->values[i] - a->values[i - E3SYM_FEATURE_SIZE]);
    }
    e3sym_features_free(before);
    e3sym_features_free(after);
    return change / variety;
}

START_TEST(features_ignore_rotation_reflection_translation_and_scale) {
    e3_random random = {(uint64_t)_i};
    e3_solid solid = scan_of("chair", 500, &random);
    e3sym_features *before = features_of(&solid, &solid, NULL);
    e3_solid_place(&solid, mat3_scale(e3_random_rotation(&random), _i ? -1 : 1), 37,
                   (vec3){500, -20, 3});
    ck_assert_double_lt(relative_change(before, features_of(&solid, &solid, NULL)), 0.01);
    e3_solid_free(&solid);
}
END_TEST

/* A cloud turns to its principal axes first, so this is where the frames alone are tested. */
START_TEST(frame_averaging_is_what_ignores_the_pose) {
    e3_task task = begin_task();
    task.options.frame_averaging = _i;
    e3_samples samples = samples_of_assembly(1, 200, &task);
    e3_embedding before = embedding_of(e3sym_model_default(), 0, &samples, &task);
    e3_isometry move = {mat3_scale(e3_random_rotation(&(e3_random){1}), -1), {0.3, -0.2, 0.1}};
    for (int i = 0; i < samples.count; i++) {
        vec3f point = vec3_narrow(e3_move(&move, vec3_widen(e3_sample(&samples, i))));
        samples.x[i] = point.x, samples.y[i] = point.y, samples.z[i] = point.z;
    }
    e3_embedding after = embedding_of(e3sym_model_default(), 0, &samples, &task);
    double change = 0, size = 0;
    for (int i = 0; i < samples.count; i++)
        for (int channel = 0; channel < E3_CHANNELS && before.usable[i]; channel++) {
            change += fabsf(after.values[i][channel] - before.values[i][channel]);
            size += before.values[i][channel];
        }
    ck_assert_msg(_i ? change < 1e-3 * size : change > 0.05 * size, "%g", change / size);
    e3_task_end(&task, E3SYM_OK);
}
END_TEST

START_TEST(mirrored_points_get_like_features_and_colours_span_their_range) {
    e3_random random = {2};
    e3_solid solid = scan_of("aeroplane", 1500, &random), mirrored = copy_of(&solid);
    e3_solid_place(&mirrored, mat3_mirror((vec3){1, 0, 0}), 1, (vec3){0, 0, 0});
    mirrored.points[0].x = NAN;
    e3sym_features *features = features_of(&solid, &mirrored, NULL);
    const e3sym_features_info *info = e3sym_features_get_info(features);
    for (size_t channel = 0; channel < 3; channel++) {
        int low = 255, high = 0;
        for (size_t i = 0; i < info->count; i++) {
            low = e3_min_int(low, info->colors[3 * i + channel]);
            high = e3_max_int(high, info->colors[3 * i + channel]);
        }
        ck_assert(low == 0 && high == 255);
    }
    ck_assert_double_lt(relative_change(features, features_of(&solid, &solid, NULL)), 0.3);
    e3_solid_free(&solid);
    e3_solid_free(&mirrored);
}
END_TEST

START_TEST(the_paper_alone_finds_a_mirror) {
    static const char *const names[] = {"chair", "aeroplane", "table"};
    e3_random random = {(uint64_t)_i};
    e3_solid solid = scan_of(names[_i % 3], 3000, &random);
    e3sym_options options = paper_options(false);
    options.clustering = (e3sym_clustering)(_i % 3);
    options.partial = _i >= 3;
    if (options.partial)
        cut_away(&solid, 0.15, &random);
    pose_randomly(&solid, &random);
    e3sym_result *result = detect_solid(&solid, &options);
    ck_assert_uint_ge(e3sym_result_summary(result)->plane_count, 1);
    ck_assert(is_true_mirror(&solid, e3sym_result_plane(result, 0), 0.04));
    e3sym_result_free(result);
    e3_solid_free(&solid);
}
END_TEST

START_TEST(every_mirror_is_proposed) {
    static const char *const names[] = {"plate", "knife", "C4v", "D3h"};
    static e3_candidates candidates;
    e3_solid solid = make_shape(names[_i], 2);
    pose_randomly(&solid, &(e3_random){2});
    e3sym_cloud *cloud = cloud_of(&solid, NULL);
    e3_task task = begin_task();
    candidates.count = 0;
    ck_assert(e3_propose_votes(&(e3_search){.cloud = cloud, .task = &task}, &candidates) ==
              E3SYM_OK);
    vec3 normals[E3_MAX_AXES], center = e3_frame_inward(&cloud->frame, solid.group.center);
    for (int i = e3_group_mirrors(&solid.group, normals); i-- > 0;) {
        e3_group mirror = e3_group_of_mirror(mat3_apply(cloud->frame.turn, normals[i]), center);
        bool proposed = false;
        for (int j = 0; j < candidates.count; j++)
            proposed |= e3_group_contains(&mirror, &candidates.groups[j], 0.08);
        ck_assert(proposed);
    }
    e3_task_end(&task, E3SYM_OK);
    e3sym_cloud_free(cloud);
    e3_solid_free(&solid);
}
END_TEST

START_TEST(refined_votes_find_every_mirror) {
    static const struct {
        const char *name;
        size_t planes;
    } cases[] = {{"chair", 1}, {"table", 2}, {"knife", 1}, {"C3v", 3}};
    e3_random random = {(uint64_t)_i};
    e3_solid solid = make_shape(cases[_i].name, 2);
    pose_randomly(&solid, &random);
    e3sym_options options = paper_options(true);
    e3sym_result *result = detect_solid(&solid, &options);
    ck_assert_uint_eq(e3sym_result_summary(result)->plane_count, cases[_i].planes);
    for (size_t i = 0; i < cases[_i].planes; i++)
        ck_assert(is_true_mirror(&solid, e3sym_result_plane(result, i), 0.005));
    e3sym_result_free(result);
    e3_solid_free(&solid);
}
END_TEST

START_TEST(a_sample_has_its_mirror_image_among_its_matches) {
    enum {
        K = 4
    };
    e3_solid solid = make_shape("aeroplane", 3);
    e3sym_cloud *cloud = cloud_of(&solid, NULL);
    e3_task task = begin_task();
    e3_feature_matches found;
    ck_assert(e3_match_features(&(e3_search){.cloud = cloud, .task = &task}, 300, K, &found) ==
              E3SYM_OK);
    ck_assert_int_eq(found.count, 300);
    int right = 0;
    for (int i = 0; i < found.count; i++) {
        vec3 image =
            e3_frame_outward(&cloud->frame, vec3_widen(cloud->surface->points[found.samples[i]]));
        image.x = -image.x;
        double nearest = INFINITY;
        for (const int32_t *match = found.matches + i * K; match < found.matches + (i + 1) * K;
             match++) {
            ck_assert(*match != i && *match >= 0 &&
                      (match == found.matches + i * K || *match != match[-1]));
            vec3 own = vec3_widen(cloud->surface->points[found.samples[*match]]);
            nearest = e3_min(nearest, vec3_distance(own, e3_frame_inward(&cloud->frame, image)));
        }
        right += nearest < 0.06;
    }
    ck_assert_int_gt(right, 200);
    e3_task_end(&task, E3SYM_OK);
    e3sym_cloud_free(cloud);
    e3_solid_free(&solid);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("net");
    TCase *cases = tcase_create("net");
    tcase_add_loop_test(cases, features_ignore_rotation_reflection_translation_and_scale, 0, 2);
    tcase_add_loop_test(cases, frame_averaging_is_what_ignores_the_pose, 0, 2);
    tcase_add_test(cases, mirrored_points_get_like_features_and_colours_span_their_range);
    tcase_add_loop_test(cases, the_paper_alone_finds_a_mirror, 0, 5);
    tcase_add_loop_test(cases, refined_votes_find_every_mirror, 0, 4);
    tcase_add_loop_test(cases, every_mirror_is_proposed, 0, 4);
    tcase_add_test(cases, a_sample_has_its_mirror_image_among_its_matches);
    suite_add_tcase(suite, cases);
    return suite;
}
