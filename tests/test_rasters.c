/* Detection in pictures and volumes, and the operations on them. */
#include "base/motion.h"
#include "base/random.h"
#include "propose/picture_sources.h"
#include "support/rasters.h"
#include "support/require.h"
#include "support/suite.h"

static e3sym_options one_thread(void) {
    e3sym_options options;
    e3sym_options_init(&options, sizeof options);
    options.threads = 1;
    return options;
}

static void assert_plane(const e3sym_plane *plane, const e3_group *mirror, double reach) {
    ck_assert_ptr_nonnull(plane);
    vec3 normal = vec3_load(plane->normal, 3);
    ck_assert_double_gt(fabs(vec3_dot(normal, mirror->frame.row[2])), cos(0.02));
    ck_assert_double_lt(fabs(vec3_dot(normal, mirror->center) + plane->offset), reach);
}

static void assert_groups(const e3sym_raster *raster, const e3sym_options *options,
                          const char *group, const char *overall) {
    e3sym_result *result = detect_raster(raster, options);
    ck_assert_str_eq(e3sym_result_summary(result)->group, group);
    ck_assert_str_eq(e3sym_result_overall(result)->group, overall);
    e3sym_result_free(result);
}

/* ---- Pictures ---- */

static const struct {
    int order, mirrored, channels, channel;
    const char *name;
} logos[] = {{1, 1, 1, 0, "D1"},
             {2, 0, 3, 1, "C2"},
             {3, 1, 4, 3, "D3"},
             {7, 0, 2, 1, "C7"},
             {26, 0, 1, 0, "C26"}};

START_TEST(a_logo_gets_its_whole_group) {
    e3_group group = plane_group(logos[_i].order, logos[_i].mirrored, 0.4, 210.3, 108.6);
    e3sym_raster *logo = blank_raster(330, 240, 1, logos[_i].channels,
                                      _i % 2 ? E3SYM_VALUE_UINT8 : E3SYM_VALUE_UINT16);
    add_spots(logo, logos[_i].channel, &group, 5, 85, _i < 4 ? 5 : 2.5, e3_raster_white(logo) / 2,
              1);
    e3sym_result *result = detect_raster(logo, NULL);
    ck_assert_str_eq(e3sym_result_summary(result)->group, logos[_i].name);
    ck_assert_uint_eq(e3sym_result_summary(result)->plane_count,
                      (size_t)(logos[_i].mirrored * logos[_i].order));
    const e3sym_axis *axis = e3sym_result_axis(result, 0);
    if (_i) {
        ck_assert_double_lt(vec3_distance(vec3_load(axis->point, 2), group.center), 0.2);
        ck_assert_double_eq_tol(axis->radius, 90, 25);
    } else {
        assert_plane(e3sym_result_plane(result, 0), &group, 0.2);
    }
    e3sym_result_free(result);
    e3sym_raster_free(logo);
}
END_TEST

START_TEST(a_hue_breaks_a_symmetry) {
    e3sym_raster *logo = blank_raster(160, 160, 1, 3, E3SYM_VALUE_UINT8);
    for (int hue = 0; hue < 2; hue++) {
        e3_group pair = plane_group(2, false, 0, 80, 80);
        for (int x = 20; x < 60; x++)
            for (int y = 72; y <= 88; y++)
                for (int i = 0; i < e3_group_size(&pair); i++) {
                    int along = i ? 160 - x : x;
                    e3_raster_store(logo, 3 * (hue ? 160 * along + y : 160 * y + along) + hue, 200);
                }
    }
    assert_groups(logo, NULL, "D2", "D2");
    e3sym_raster_free(logo);
}
END_TEST

/* A thing with a mirror and a rosette, among spots that have neither. */
static e3sym_raster *cluttered(const e3_group *mirror, const e3_group *rosette) {
    e3sym_raster *picture = blank_raster(400, 260, 1, 3, E3SYM_VALUE_UINT8);
    e3_group none = plane_group(1, false, 0, 200, 130);
    for (int channel = 0; channel < 3; channel++) {
        add_spots(picture, channel, &none, 250, 250, 4, 70, 10 + (uint64_t)channel);
        add_spots(picture, channel, mirror, 35, 75, 3, 120, 20 + (uint64_t)channel);
        add_spots(picture, channel, rosette, 9, 60, 3, 120, 30 + (uint64_t)channel);
    }
    add_raster_noise(picture, 20, 4, 1);
    return picture;
}

START_TEST(things_are_found_among_clutter) {
    e3_group mirror = plane_group(1, true, 0.9, 105, 140),
             rosette = plane_group(6, false, 0, 310, 100);
    e3sym_raster *picture = cluttered(&mirror, &rosette);
    e3sym_options options = one_thread();
    options.method = _i ? E3SYM_METHOD_SPECTRAL : E3SYM_METHOD_AUTO;
    e3sym_result *result = detect_raster(picture, &options);
    const e3sym_plane *plane = e3sym_result_plane(result, 0);
    const e3sym_axis *axis = e3sym_result_axis(result, 0);
    assert_plane(plane, &mirror, 1);
    for (int end = 0; end < 2; end++)
        ck_assert_double_eq_tol(vec3_distance(vec3_load(plane->ends[end], 2), mirror.center), 70,
                                25);
    ck_assert(axis && axis->order == 6 && fabs(axis->radius - 65) < 15);
    ck_assert_double_lt(vec3_distance(vec3_load(axis->point, 2), rosette.center), 1);
    ck_assert(plane->fit.confidence > 0.9 && axis->fit.confidence > 0.9 && !plane->fit.holds);
    ck_assert_str_eq(e3sym_result_summary(result)->group, "C1");
    ck_assert_uint_gt(e3sym_result_overall(result)->order, 1);
    ck_assert_uint_gt(e3sym_result_summary(result)->alignment_count, 0);
    e3sym_result_free(result);
    e3sym_raster_free(picture);
}
END_TEST

START_TEST(threads_change_no_bit) {
    e3_group mirror = plane_group(1, true, 0.2, 105, 140),
             rosette = plane_group(5, true, 0, 310, 100);
    e3sym_raster *picture = cluttered(&mirror, &rosette);
    e3sym_options options = one_thread();
    e3sym_result *alone = detect_raster(picture, &options);
    options.threads = 3;
    e3sym_result *shared = detect_raster(picture, &options);
    ck_assert_uint_gt(e3sym_result_summary(alone)->plane_count, 1);
    for (size_t i = 0; i < e3sym_result_summary(alone)->plane_count; i++)
        ck_assert(e3sym_result_plane(alone, i)->offset == e3sym_result_plane(shared, i)->offset);
    e3sym_result_free(alone);
    e3sym_result_free(shared);
    e3sym_raster_free(picture);
}
END_TEST

START_TEST(noise_has_no_symmetry) {
    static const int sizes[][3] = {{320, 200, 1}, {40, 40, 1},  {2000, 3, 1},
                                   {2, 2, 1},     {40, 40, 40}, {2, 3, 2}};
    e3sym_raster *noise =
        blank_raster(sizes[_i][0], sizes[_i][1], sizes[_i][2], 1, E3SYM_VALUE_FLOAT32);
    add_raster_noise(noise, 0.5, 0.1, 7);
    e3sym_result *result = detect_raster(noise, NULL);
    ck_assert_str_eq(e3sym_result_overall(result)->group, "C1");
    ck_assert(!e3sym_result_plane(result, 0) && !e3sym_result_axis(result, 0));
    e3sym_result_free(result);
    e3sym_raster_free(noise);
}
END_TEST

START_TEST(each_kernel_agrees_with_its_reference) {
    enum {
        SIDE = 12,
        COUNT = 21
    };
    static const e3_hog signs = {{1, -1, 1, 1, -1, 1, 1, 1, -1, -1, 1, 1, 1, -1, 1, 1}};
    static e3_hog cells[SIDE * SIDE], rows[2][COUNT];
    float sums[2][2 * COUNT + 5] = {0};
    e3_random random = {1};
    for (int i = 0; i < SIDE * SIDE * E3_CELL; i++)
        cells[i / E3_CELL].of[i % E3_CELL] = (float)e3_random_normal(&random);
    e3_grid grid = {.extent = {SIDE, SIDE, 1}, .channels = E3_CELL, .values = (float *)cells};
    e3_steering steering = e3_steer((vec3){0.6, 0.8, 0}, true);
    for (int k = 0; k < 2; k++) {
        e3_simd simd = k ? e3_simd_best() : E3_SIMD_REFERENCE;
        E3_KERNEL(simd, e3_cells_along)
        (&grid, (e3_cell_row){-1, 2, 0.7F, 0.3F, COUNT}, &steering, rows[k]);
        E3_KERNEL(simd, e3_fold_row)(cells, COUNT, &signs, 3, 10, sums[k]);
        E3_KERNEL(simd, e3_cell_dots)(cells, cells + 1, 7, 9, 5, sums[k] + 2 * COUNT);
    }
    for (int i = 0; i < COUNT * E3_CELL; i++)
        ck_assert_float_eq_tol(rows[0][i / E3_CELL].of[i % E3_CELL],
                               rows[1][i / E3_CELL].of[i % E3_CELL], 1e-4F);
    for (int i = 0; i < 2 * COUNT + 5; i++)
        ck_assert_float_eq_tol(sums[0][i], sums[1][i], 1e-4F);
}
END_TEST

/* ---- Volumes ---- */

/* 48 across, on a grid that is turned, left-handed, and finer along one axis. */
static e3sym_raster *oblique_volume(e3sym_value_type type, vec3 *middle) {
    e3sym_raster *volume = blank_raster(56, 44, 40, 1, type);
    mat3 steps = {{{-0.9, 0, 0}, {0, 1.1, 0}, {0, 0, 1.2}}};
    e3_affine map = {mat3_multiply(e3_random_rotation(&(e3_random){3}), steps), {100, -30, 7}};
    e3_raster_set_to_world(volume, &map);
    *middle = e3_move(&map, (vec3){28.3, 21.2, 19.6});
    return volume;
}

static const struct {
    e3_family family;
    int order;
    const char *name;
} solids[] = {{E3_CN, 1, "C1"},  {E3_CN, 7, "C7"}, {E3_DN, 3, "D3"},
              {E3_S2N, 2, "S4"}, {E3_TD, 0, "Td"}, {E3_O, 0, "O"}};

START_TEST(a_volume_gets_its_point_group) {
    e3_group group = {solids[_i].family,
                      solids[_i].order,
                      e3_random_rotation(&(e3_random){(uint64_t)_i}),
                      {0, 0, 0}};
    e3sym_raster *volume = oblique_volume(E3SYM_VALUE_FLOAT32, &group.center);
    add_spots(volume, 0, &group, 3 + 16 / e3_group_size(&group), 18, 1.7, 1e-6, 4);
    add_raster_noise(volume, 0, 4e-8, 1);
    assert_groups(volume, NULL, solids[_i].name, solids[_i].name);
    volume->content = E3SYM_CONTENT_DENSITY;
    if (group.family == E3_TD)
        assert_groups(volume, NULL, "T", "T");
    e3sym_raster_free(volume);
}
END_TEST

static e3sym_raster *head_with_lesion(e3_group *mirror, vec3 *lesion) {
    *mirror = e3_group_of_mirror((vec3){1, 2, -1}, (vec3){0, 0, 0});
    e3sym_raster *head = oblique_volume(E3SYM_VALUE_INT16, &mirror->center);
    add_spots(head, 0, mirror, 25, 16, 2, 500, 2);
    e3_group spot = e3_group_trivial();
    *lesion = spot.center = vec3_step(mirror->center, 11, mirror->frame.row[2]);
    add_spots(head, 0, &spot, 1, 0, 2, 3000, 2);
    add_raster_noise(head, 100, 10, 1);
    return head;
}

START_TEST(a_lesion_is_an_exception) {
    e3_group mirror;
    vec3 lesion;
    e3sym_raster *head = head_with_lesion(&mirror, &lesion);
    e3sym_result *result = detect_raster(head, NULL);
    ck_assert_str_eq(e3sym_result_summary(result)->group, "C1");
    ck_assert_str_eq(e3sym_result_overall(result)->group, "Cs");
    assert_plane(e3sym_result_plane(result, 0), &mirror, 0.3);
    ck_assert_uint_eq(e3sym_result_overall(result)->exception_count, 1);
    ck_assert_double_lt(
        vec3_distance(vec3_load(e3sym_result_exception(result, 0)->center, 3), lesion), 3);
    e3sym_options options = one_thread();
    options.regions =
        &(e3sym_region){1, {lesion.x, lesion.y, lesion.z}, {lesion.x, lesion.y, lesion.z}, 7};
    options.region_count = 1;
    assert_groups(head, &options, "Cs", "Cs");
    e3sym_result_free(result);
    e3sym_raster_free(head);
}
END_TEST

/* A box whose two ends have different labels. */
static e3sym_raster *labelled_box(void) {
    vec3 middle;
    e3sym_raster *labels = oblique_volume(E3SYM_VALUE_INT32, &middle);
    e3_grid grid = {.extent = {56, 44, 40}, .to_space = e3_raster_to_world(labels)};
    for (int i = 0; i < e3_grid_count(&grid); i++) {
        vec3 p = vec3_sub(e3_grid_place(&grid, i), middle);
        if (fabs(p.x) < 17 && fabs(p.y) < 11 && fabs(p.z) < 5)
            e3_raster_store(labels, (size_t)i, p.x > 4 ? 41 : 17);
    }
    return labels;
}

START_TEST(labels_give_the_symmetry_of_their_shape) {
    e3sym_raster *labels = labelled_box();
    assert_groups(labels, NULL, "D2h", "D2h");
    labels->content = E3SYM_CONTENT_INTENSITIES;
    assert_groups(labels, NULL, "C2v", "C2v");
    e3sym_raster_free(labels);
}
END_TEST

/* ---- Operations ---- */

static e3sym_symmetry best_of(const e3sym_result *result) {
    return (e3sym_symmetry){.size = sizeof(e3sym_symmetry), .result = result};
}

static e3sym_raster *aligned(const e3sym_raster *raster) {
    e3sym_result *result = detect_raster(raster, NULL);
    e3sym_symmetry symmetry = best_of(result);
    e3sym_raster *made;
    double matrix[16];
    REQUIRE_OK(e3sym_raster_align(raster, &symmetry, NULL, NULL, matrix, &error));
    REQUIRE_OK(e3sym_raster_transform(raster, matrix, NULL, &made, &error));
    e3sym_result_free(result);
    return made;
}

START_TEST(align_stands_a_mirror_upright) {
    e3_group mirror = plane_group(1, true, 0.5, 70, 66);
    vec3 lesion;
    e3sym_raster *raster =
        _i ? head_with_lesion(&mirror, &lesion) : blank_raster(161, 140, 1, 2, E3SYM_VALUE_UINT8);
    for (int channel = 0; !_i && channel < 2; channel++)
        add_spots(raster, channel, &mirror, 8, 40, 4, 200, 5);
    e3sym_raster *upright = aligned(raster);
    e3sym_result *result = detect_raster(upright, NULL);
    mirror = e3_group_of_mirror((vec3){1, 0, 0}, (vec3){_i ? 0 : 80, _i ? 0 : 70, 0});
    assert_plane(e3sym_result_plane(result, 0), &mirror, 0.3);
    ck_assert_int_eq(upright->type, raster->type);
    e3sym_result_free(result);
    e3sym_raster_free(upright);
    e3sym_raster_free(raster);
}
END_TEST

START_TEST(labels_are_never_blended) {
    e3sym_raster *labels = labelled_box(), *made[3] = {aligned(labels)};
    e3sym_result *result = detect_raster(labels, NULL);
    e3sym_symmetry symmetry = best_of(result);
    for (int blend = 0; blend < 2; blend++)
        REQUIRE_OK(e3sym_raster_symmetrize(labels, &symmetry, (e3sym_blend)blend, NULL, NULL,
                                           &made[1 + blend], &error));
    for (int k = 0; k < 3; k++) {
        double counts[2] = {0};
        e3_affine map = e3_raster_to_world(made[k]);
        for (size_t i = 0; i < e3_raster_count(made[k]); i++) {
            double label = e3_raster_value(made[k], i);
            REQUIRE(label == 0 || label == 17 || label == 41);
            counts[label == 41] += (label != 0) * fabs(mat3_determinant(map.linear));
        }
        ck_assert_double_eq_tol(counts[0] / (21 * 22 * 10), 1, 0.08);
        ck_assert_double_eq_tol(counts[1] / (13 * 22 * 10), 1, 0.08);
        e3sym_raster_free(made[k]);
    }
    e3sym_result_free(result);
    e3sym_raster_free(labels);
}
END_TEST

START_TEST(deviation_and_symmetrize_are_exact_on_the_grid) {
    static const uint8_t values[2][5] = {{10, 20, 7, 20, 50}, {1, 9, 7, 3, 1}};
    static const double mirror[] = {-1, 0, 4, 0, 1, 0, 0, 0, 1};
    e3sym_raster *picture = blank_raster(5, 2, 1, 1, E3SYM_VALUE_UINT8), *made;
    memcpy((void *)picture->values, values, sizeof values);
    e3sym_symmetry symmetry = {
        .size = sizeof symmetry, .choice = E3SYM_CHOOSE_MATRIX, .matrix = mirror};
    e3sym_spread spread;
    REQUIRE_OK(e3sym_raster_deviation(picture, &symmetry, NULL, &made, &spread, &error));
    static const double differences[] = {-40, 0, 0, 0, 40, 0, 6, 0, -6, 0};
    for (size_t i = 0; i < 10; i++)
        ck_assert(e3_raster_value(made, i) == differences[i]);
    ck_assert(spread.largest == 40 && spread.largest_point == 0);
    e3sym_raster_free(made);
    REQUIRE_OK(e3sym_raster_symmetrize(picture, &symmetry, E3SYM_BLEND_AVERAGE, NULL, NULL, &made,
                                       &error));
    ck_assert_mem_eq(made->values, ((uint8_t[]){30, 20, 7, 20, 30, 1, 6, 7, 6, 1}), 10);
    e3sym_raster_free(made);
    REQUIRE_OK(e3sym_raster_symmetrize(picture, &symmetry, E3SYM_BLEND_KEEP_SIDE, (double[]){1, 0},
                                       NULL, &made, &error));
    ck_assert_mem_eq(made->values, ((uint8_t[]){50, 20, 7, 20, 50, 1, 3, 7, 3, 1}), 10);
    e3sym_raster_free(made);
    e3sym_raster_free(picture);
}
END_TEST

static int count_color(const e3sym_raster *picture, int left, int right, int red, int blue) {
    int count = 0;
    for (size_t i = 0; i < e3_raster_count(picture); i++) {
        const uint8_t *rgb = (const uint8_t *)picture->values + 3 * i;
        int x = (int)(i % (size_t)picture->extent[0]);
        count += x >= left && x < right && abs(rgb[0] - red) < 20 && abs(rgb[2] - blue) < 20;
    }
    return count;
}

START_TEST(a_view_shows_the_symmetry) {
    e3_group group = plane_group(3, true, 0, 60, 50);
    vec3 lesion;
    e3sym_raster *raster = _i ? head_with_lesion(&group, &lesion)
                              : blank_raster(120, 100, 1, 1, E3SYM_VALUE_UINT8),
                 *view, *map;
    if (!_i)
        add_spots(raster, 0, &group, 4, 35, 3, 150, 1);
    e3sym_result *result = detect_raster(raster, NULL);
    REQUIRE_OK(e3sym_raster_render(raster, result, _i ? 300 : 0, 0, 0, NULL, &view, &error));
    ck_assert(view->extent[0] == (_i ? 300 : 120) && view->extent[1] == 100);
    for (int panel = 0; panel <= 2 * _i; panel++)
        ck_assert_int_gt(count_color(view, 100 * panel, 100 * panel + 100, 255, 10), 30);
    ck_assert(_i || count_color(view, 0, 120, 255, 200) > 100);
    e3sym_raster_free(view);
    e3sym_symmetry symmetry = best_of(result);
    REQUIRE_OK(e3sym_raster_deviation(raster, &symmetry, NULL, &map, NULL, &error));
    REQUIRE_OK(e3sym_raster_render(map, NULL, 300, 0, 500, NULL, &view, &error));
    ck_assert_int_eq(count_color(view, 0, 300, 180, 35) > 30, _i);
    e3sym_raster_free(view);
    e3sym_raster_free(map);
    e3sym_result_free(result);
    e3sym_raster_free(raster);
}
END_TEST

START_TEST(wrong_rasters_are_refused) {
    e3sym_raster *blank = blank_raster(8, 8, 8, 1, E3SYM_VALUE_UINT8), wrong[6];
    static const e3sym_status statuses[] = {E3SYM_ERROR_SHAPE,    E3SYM_ERROR_ARGUMENT,
                                            E3SYM_ERROR_ARGUMENT, E3SYM_ERROR_LIMIT,
                                            E3SYM_ERROR_SHAPE,    E3SYM_ERROR_SHAPE};
    for (int i = 0; i < 6; i++)
        wrong[i] = *blank;
    wrong[1].values = NULL;
    wrong[2].channels = 3;
    wrong[3].extent[0] = INT32_MAX;
    wrong[4].to_world[5] = NAN;
    wrong[5].extent[2] = 1;
    for (int i = 0; i < 6; i++) {
        e3sym_cloud *cloud;
        ck_assert_int_eq(e3sym_raster_cloud(&wrong[i], NULL, &cloud, NULL), statuses[i]);
        ck_assert_ptr_null(cloud);
    }
    e3sym_raster_free(blank);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("rasters");
    TCase *cases = tcase_create("rasters"), *threads = tcase_create("threads");
    tcase_add_loop_test(cases, a_logo_gets_its_whole_group, 0, sizeof logos / sizeof *logos);
    tcase_add_test(cases, a_hue_breaks_a_symmetry);
    tcase_add_loop_test(cases, things_are_found_among_clutter, 0, 2);
    tcase_add_loop_test(cases, noise_has_no_symmetry, 0, 6);
    tcase_add_test(cases, each_kernel_agrees_with_its_reference);
    tcase_add_loop_test(cases, a_volume_gets_its_point_group, 0, sizeof solids / sizeof *solids);
    tcase_add_test(cases, a_lesion_is_an_exception);
    tcase_add_test(cases, labels_give_the_symmetry_of_their_shape);
    tcase_add_loop_test(cases, align_stands_a_mirror_upright, 0, 2);
    tcase_add_test(cases, labels_are_never_blended);
    tcase_add_test(cases, deviation_and_symmetrize_are_exact_on_the_grid);
    tcase_add_loop_test(cases, a_view_shows_the_symmetry, 0, 2);
    tcase_add_test(cases, wrong_rasters_are_refused);
    tcase_add_test(threads, threads_change_no_bit);
    tcase_set_tags(threads, "threads");
    suite_add_tcase(suite, cases);
    suite_add_tcase(suite, threads);
    return suite;
}
