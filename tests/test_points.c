/* Discrete point sets, through the public calls, by both methods. */
#include "support/detect.h"
#include "support/forms.h"
#include "support/require.h"
#include "support/suite.h"

#include "base/motion.h"

#include <string.h>

enum {
    ROOM = 110000,
    MOST = E3SYM_MAX_DIMENSIONS
};

static double coordinates[3 * ROOM];
static int32_t labels[ROOM];

static e3sym_shape shape_of(const double *points, size_t count, int dimensions) {
    e3sym_shape shape;
    e3sym_shape_init(&shape, sizeof shape);
    shape.points = points;
    shape.point_count = count;
    shape.dimensions = dimensions;
    return shape;
}

static e3sym_options with_method(int spectral) {
    e3sym_options options = default_options();
    options.method = spectral ? E3SYM_METHOD_SPECTRAL : E3SYM_METHOD_AUTO;
    return options;
}

static void assert_group(const e3sym_shape *shape, const e3sym_options *options, const char *name) {
    e3sym_result *result = detect_shape(shape, options);
    ck_assert_str_eq(e3sym_result_summary(result)->group, name);
    e3sym_result_free(result);
}

static e3sym_kind kind_of(const e3sym_shape *shape) {
    e3sym_cloud *cloud;
    REQUIRE_OK(e3sym_cloud_create(shape, NULL, &cloud, &error));
    e3sym_kind kind = e3sym_cloud_get_info(cloud)->kind;
    e3sym_cloud_free(cloud);
    return kind;
}

/* Three labelled orbits, jittered. */
static e3sym_shape orbits_of(const e3_group *group, double jitter, e3_random *random) {
    size_t count = 0;
    for (int orbit = 0; orbit < 3; orbit++) {
        vec3 seed = vec3_step(group->center, 1 + 0.3 * orbit, e3_random_direction(random));
        for (int i = 0; i < e3_group_size(group); i++) {
            e3_isometry move = e3_group_element(group, i);
            vec3 point = vec3_step(e3_move(&move, seed), jitter, e3_random_direction(random));
            vec3_store(point, 3, coordinates + 3 * count);
            labels[count++] = orbit;
        }
    }
    e3sym_shape shape = shape_of(coordinates, count, 3);
    shape.labels = labels;
    return shape;
}

START_TEST(finds_every_finite_family) {
    e3_random random = {(uint64_t)_i};
    e3sym_options options = with_method(_i % 2);
    options.kind = E3SYM_KIND_DISCRETE;
    options.tolerance = 5e-4;
    e3_family family = (e3_family)(_i / 2);
    for (int order = 2; order <= (family < E3_T ? 7 : 2); order++) {
        e3_group group = {
            family, family < E3_T ? order : 0, e3_random_rotation(&random), {3, 1, 2}};
        e3sym_shape shape = orbits_of(&group, 1e-4, &random);
        char name[32];
        e3_group_name(&group, 3, name);
        assert_group(&shape, &options, name);
    }
}
END_TEST

START_TEST(names_the_smallest_sets) {
    e3sym_options options = with_method(_i);
    static const double line[] = {1, 2, 3, 2, 3, 4, 4, 5, 6},
                        corner[] = {1, 0, 0, 0, 1, 0, 0, 0, 1};
    static const double scalene[] = {0, 0, 0, 3, 0, 0, 0, 2, 1}, flat[] = {0, 1, 2, 3, 6, 7};
    const struct {
        const double *points;
        size_t count;
        int dimensions;
        const char *name;
    } cases[] = {{line, 1, 3, "Kh"},    {line, 2, 3, "Dinfh"}, {line, 3, 3, "Cinfv"},
                 {corner, 3, 3, "D3h"}, {scalene, 3, 3, "Cs"}, {flat, 1, 2, "Dinf"},
                 {flat, 2, 2, "D2"},    {flat, 3, 2, "D1"},    {line, 1, 4, "Ginf"},
                 {line, 2, 4, "Ginf"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        e3sym_shape shape = shape_of(cases[i].points, cases[i].count, cases[i].dimensions);
        assert_group(&shape, &options, cases[i].name);
    }
}
END_TEST

static e3sym_shape lattice(int side, int dimensions, double scale) {
    size_t count = (size_t)lround(pow(side, dimensions));
    double *next = coordinates;
    for (size_t i = 0; i < count; i++)
        for (size_t axis = 0, rest = i; axis < (size_t)dimensions; axis++, rest /= (size_t)side)
            *next++ = scale * (double)(5 + rest % (size_t)side);
    return shape_of(coordinates, count, dimensions);
}

START_TEST(scale_and_repeats_do_not_matter) {
    static const double scales[] = {1e-300, 1e-30, 1e30, 1e300};
    e3sym_shape cube = lattice(2, 3, scales[_i]);
    for (; cube.point_count < 1000; cube.point_count++)
        memcpy(coordinates + 3 * cube.point_count, coordinates + 3 * (cube.point_count % 3),
               3 * sizeof(double));
    assert_group(&cube, NULL, "Oh");
}
END_TEST

START_TEST(equal_points_are_an_error) {
    e3sym_shape shape = lattice(3, 3, 0);
    e3sym_cloud *cloud;
    ck_assert_int_eq(e3sym_cloud_create(&shape, NULL, &cloud, NULL), E3SYM_ERROR_SHAPE);
}
END_TEST

START_TEST(labels_masks_and_colours_break_symmetry) {
    static const int32_t tetrahedra[] = {0, 1, 1, 0, 1, 0, 0, 1};
    static const float masked[] = {0, 1, 2, 3, 1, 1, 1, 1};
    static const uint8_t colors[24] = {255, 0, 0, 250, 9, 0};
    e3sym_options options = with_method(_i);
    e3sym_shape cube = lattice(2, 3, 1), changed = cube;
    changed.labels = tetrahedra;
    assert_group(&changed, &options, "Td");
    changed = cube;
    changed.weights = masked;
    assert_group(&changed, &options, "C3v");
    cube.colors = colors;
    assert_group(&cube, &options, "Oh");
    options.use_colors = 1;
    assert_group(&cube, &options, "C2v");
}
END_TEST

START_TEST(finds_the_order_of_a_polygon) {
    static const int sides[] = {5, 61, 127, 128};
    for (int i = 0; i < sides[_i]; i++) {
        double angle = 1 + 2 * E3_PI * i / sides[_i];
        vec3_store((vec3){cos(angle), sin(angle), 0}, 2, coordinates + 2 * (ptrdiff_t)i);
    }
    e3sym_shape shape = shape_of(coordinates, (size_t)sides[_i], 2);
    char name[32];
    (void)snprintf(name, sizeof name, "D%d", sides[_i]);
    assert_group(&shape, NULL, name);
}
END_TEST

START_TEST(lattices_are_discrete) {
    e3sym_shape shape = lattice(30, 2, 1);
    ck_assert_int_eq(kind_of(&shape), E3SYM_KIND_DISCRETE);
    assert_group(&shape, NULL, "D4");
    shape = lattice(47, 3, 1);
    ck_assert_int_eq(kind_of(&shape), E3SYM_KIND_DISCRETE);
    assert_group(&shape, NULL, "Oh");
    shape.point_count--;
    assert_group(&shape, NULL, "C3v");
}
END_TEST

START_TEST(samples_are_not_discrete) {
    static const char *const names[] = {"chair", "sphere", "plate", "gear:20"};
    e3_random random = {5};
    for (int view = 0; view < 2; view++) {
        e3_solid solid = make_shape(names[_i], 1);
        if (view)
            keep_one_view(&solid, 200, &random);
        else
            sample_surface(&solid, 300, &random);
        e3sym_cloud *cloud = cloud_of(&solid, NULL);
        ck_assert_int_eq(e3sym_cloud_get_info(cloud)->kind, E3SYM_KIND_SURFACE);
        e3sym_cloud_free(cloud);
        e3_solid_free(&solid);
    }
    int count = 200 << _i;
    for (int i = 0; i < count; i++) {
        double angle = 2 * E3_PI * i / count;
        vec3_store((vec3){2 * cos(angle), sin(angle), 0}, 2, coordinates + 2 * (ptrdiff_t)i);
    }
    e3sym_shape outline = shape_of(coordinates, (size_t)count, 2);
    ck_assert_int_eq(kind_of(&outline), E3SYM_KIND_SURFACE);
}
END_TEST

START_TEST(a_larger_tolerance_keeps_what_held) {
    e3_random random = {(uint64_t)_i};
    e3sym_shape shape = lattice(2, 3 + _i % 2, 1);
    for (size_t i = 0; i < shape.point_count * (size_t)shape.dimensions; i++)
        coordinates[i] = coordinates[i] * (1 + 0.012 * (double)(i % (size_t)shape.dimensions)) +
                         0.003 * e3_random_normal(&random);
    e3sym_options options = default_options();
    size_t order = 1;
    for (int step = 0; step < 14; step++) {
        options.tolerance = 1e-3 * pow(1.4, step);
        e3sym_result *result = detect_shape(&shape, &options);
        ck_assert_uint_eq(e3sym_result_summary(result)->order % order, 0);
        order = e3sym_result_summary(result)->order;
        e3sym_result_free(result);
    }
    ck_assert_uint_eq(order, _i % 2 ? 384 : 48);
}
END_TEST

/* Pairs of points about the mirror x = 1. */
static e3sym_shape mirrored(size_t pairs, int dimensions, double jitter, e3_random *random) {
    size_t n = (size_t)dimensions;
    for (size_t i = 0; i < pairs * n; i++) {
        double value = e3_random_normal(random), *first = coordinates + i / n * 2 * n + i % n;
        first[0] = value + jitter * e3_random_normal(random);
        first[n] = i % n ? value : 2 - value;
    }
    return shape_of(coordinates, 2 * pairs, dimensions);
}

START_TEST(lists_a_near_mirror_with_its_tolerance) {
    e3_random random = {7};
    e3sym_options options = with_method(_i % 2);
    e3sym_shape shape = mirrored(12, 2 + _i / 2, 0.03, &random);
    e3sym_result *result = detect_shape(&shape, &options);
    const e3sym_plane *plane = e3sym_result_plane(result, 0);
    ck_assert(plane && !plane->fit.holds && plane->normal[0] > 0.999);
    ck_assert_double_eq_tol(plane->offset, -1, 0.03);
    ck_assert_uint_ge(e3sym_result_summary(result)->near_count, 1);
    options.tolerance = 1.001 * e3sym_result_near(result, 0)->fit.tolerance;
    e3sym_result_free(result);
    result = detect_shape(&shape, &options);
    ck_assert(e3sym_result_plane(result, 0)->fit.holds);
    e3sym_result_free(result);
}
END_TEST

START_TEST(a_partial_set_keeps_its_mirror) {
    e3_random random = {8};
    e3sym_options options = with_method(_i % 2);
    e3sym_shape shape = mirrored(20, 2 + _i / 2, 0, &random);
    for (ptrdiff_t lost = 0; lost < 6; lost++)
        coordinates[2 * lost * shape.dimensions] = NAN;
    assert_group(&shape, &options, "C1");
    options.partial = 1;
    e3sym_result *result = detect_shape(&shape, &options);
    const e3sym_plane *plane = e3sym_result_plane(result, 0);
    ck_assert(plane && plane->fit.holds);
    ck_assert_double_eq_tol(plane->offset, -1, 1e-3);
    e3sym_result_free(result);
}
END_TEST

START_TEST(checks_and_refines_a_given_mirror) {
    e3_random random = {9};
    e3sym_shape shape = mirrored(15, 4, 0, &random);
    double matrix[25] = {[0] = -1, [4] = 2.1, [6] = 1, [12] = 1, [18] = 1, [24] = 1}, refined[25];
    e3sym_cloud *cloud;
    e3sym_fit fit;
    REQUIRE_OK(e3sym_cloud_create(&shape, NULL, &cloud, &error));
    REQUIRE_OK(e3sym_check(cloud, matrix, NULL, NULL, &fit, &error));
    ck_assert(!fit.holds);
    ck_assert_double_eq_tol(fit.largest * e3sym_cloud_get_info(cloud)->diameter, 0.1, 1e-6);
    REQUIRE_OK(e3sym_check(cloud, matrix, NULL, refined, &fit, &error));
    ck_assert(fit.holds);
    ck_assert_double_eq_tol(refined[4], 2, 1e-6);
    e3sym_cloud_free(cloud);
}
END_TEST

static void turn_randomly(const e3sym_shape *shape, double jitter, e3_random *random) {
    int n = shape->dimensions;
    double basis[MOST][MOST], old[MOST];
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < n; j++)
            basis[i][j] = e3_random_normal(random);
        e3_orthonormalize(basis[i], n, basis, i);
    }
    for (double *point = coordinates; point < coordinates + shape->point_count * (size_t)n;
         point += n) {
        memcpy(old, point, (size_t)n * sizeof *old);
        for (int i = 0; i < n; i++)
            point[i] = e3_dot(basis[i], old, n) + i + jitter * e3_random_normal(random);
    }
}

static const double *row_of(const e3sym_result *result, size_t element, ptrdiff_t row, int n) {
    return e3sym_result_element(result, element)->matrix + row * (n + 1);
}

static bool lists_product(const e3sym_result *result, size_t a, size_t b, int n) {
    for (size_t c = 0; e3sym_result_element(result, c); c++) {
        double gap = 0;
        for (int i = 0; i < n; i++)
            for (int j = 0; j <= n; j++) {
                double sum = 0;
                for (int k = 0; k <= n; k++)
                    sum += row_of(result, a, i, n)[k] * row_of(result, b, k, n)[j];
                gap += fabs(sum - row_of(result, c, i, n)[j]);
            }
        if (gap < 1e-9)
            return true;
    }
    return false;
}

/* The planted group shifts all the coordinates but the last in a cycle, and negates the last. */
START_TEST(finds_an_exact_planted_group) {
    e3_random random = {10};
    int n = 4 + _i / 2 * 2, cycle = n - 1;
    double *next = coordinates, seed[MOST] = {0};
    for (int orbit = 0; orbit < 4; orbit++) {
        for (int j = 0; j < n; j++)
            seed[j] = e3_random_normal(&random);
        for (int element = 0; element < 2 * cycle; element++)
            for (int j = 0; j < n; j++)
                *next++ = j < cycle     ? seed[(j + element) % cycle]
                          : element % 2 ? seed[j]
                                        : -seed[j];
    }
    e3sym_shape shape = shape_of(coordinates, 8 * (size_t)cycle, n);
    turn_randomly(&shape, 1e-3, &random);
    e3sym_options options = with_method(_i % 2);
    e3sym_result *result = detect_shape(&shape, &options);
    const e3sym_summary *summary = e3sym_result_summary(result);
    ck_assert_uint_eq(summary->order, 2 * (size_t)cycle);
    ck_assert_uint_eq(summary->element_count, summary->order);
    ck_assert(summary->plane_count == 1 && e3sym_result_plane(result, 0)->fit.holds);
    ck_assert_int_eq(e3sym_result_element(result, 0)->operation, E3SYM_IDENTITY);
    for (size_t a = 0; a < summary->order; a++)
        for (size_t b = 0; b < summary->order; b++)
            ck_assert(lists_product(result, a, b, n));
    e3sym_result_free(result);
}
END_TEST

START_TEST(counts_the_group_of_a_hypercube) {
    static const size_t orders[] = {384, 3840, 46080, 645120, 10321920};
    e3_random random = {11};
    int n = 4 + _i;
    REQUIRE(_i >= 0 && _i < (int)(sizeof orders / sizeof *orders));
    e3sym_shape shape = lattice(2, n, 1);
    turn_randomly(&shape, 1e-4, &random);
    e3sym_options options = default_options();
    options.tolerance = _i % 2 ? 0 : 0.4;
    e3sym_result *result = detect_shape(&shape, &options);
    const e3sym_summary *summary = e3sym_result_summary(result);
    ck_assert_uint_eq(summary->order, orders[_i]);
    ck_assert_uint_eq(summary->symmetry_number, orders[_i] / 2);
    ck_assert_uint_eq(summary->plane_count, (size_t)(n * n));
    ck_assert(summary->inversion);
    e3sym_result_free(result);
}
END_TEST

/* The poster's picture: as many large eigenvalues as symmetries, and the identity first. */
START_TEST(the_eigengap_is_the_order) {
    e3_random random = {12};
    e3_group group = {E3_CNV, 3, e3_random_rotation(&random), {1, 2, 3}};
    e3sym_shape shape = orbits_of(&group, 0, &random);
    e3sym_options options = with_method(1);
    e3sym_result *result = detect_shape(&shape, &options);
    ck_assert_uint_eq(e3sym_result_summary(result)->eigengap, 6);
    int kinds[E3SYM_INVERSION + 1] = {0};
    for (size_t i = 0; i < 6; i++) {
        const e3sym_alignment *alignment = e3sym_result_alignment(result, i);
        ck_assert(!alignment->is_false && alignment->pair_count == shape.point_count);
        kinds[alignment->element.operation]++;
        for (size_t pair = 0; pair < alignment->pair_count; pair++)
            for (size_t axis = 0; axis < 3; axis++) {
                const double *row = alignment->element.matrix + 4 * axis;
                double to = coordinates[3 * alignment->pairs[2 * pair + 1] + axis];
                ck_assert_double_eq_tol(
                    e3_dot(row, coordinates + 3 * alignment->pairs[2 * pair], 3) + row[3], to,
                    1e-5);
                ck_assert_double_eq_tol(alignment->ends[6 * pair + 3 + axis], to, 1e-12);
            }
    }
    ck_assert(kinds[E3SYM_IDENTITY] == 1 && kinds[E3SYM_ROTATION] == 2 && kinds[E3SYM_MIRROR] == 3);
    e3sym_result_free(result);
}
END_TEST

/* ---- The overall group ---- */

static void assert_overall(const e3sym_shape *shape, const char *group, const char *overall) {
    e3sym_result *result = detect_shape(shape, NULL);
    ck_assert_str_eq(e3sym_result_summary(result)->group, group);
    ck_assert_str_eq(e3sym_result_overall(result)->group, overall);
    e3sym_result_free(result);
}

START_TEST(uneven_landmarks_have_their_mirror) {
    e3_random random = {(uint64_t)_i};
    e3sym_shape shape = mirrored(14, 2 + _i % 2, 0.04, &random);
    e3sym_result *result = detect_shape(&shape, NULL);
    const e3sym_overall *overall = e3sym_result_overall(result);
    ck_assert_str_eq(e3sym_result_summary(result)->group, "C1");
    ck_assert_str_eq(overall->group, _i % 2 ? "Cs" : "D1");
    ck_assert_double_gt(overall->confidence, 0.99);
    ck_assert_double_eq_tol(overall->asymmetry * e3sym_result_summary(result)->cloud.diameter,
                            0.04 * sqrt(shape.dimensions), 0.025);
    e3sym_result_free(result);
}
END_TEST

START_TEST(an_exception_is_listed_once_and_tilts_nothing) {
    static const e3sym_exception_kind kinds[] = {E3SYM_EXCEPTION_MISSING, E3SYM_EXCEPTION_FEATURE,
                                                 E3SYM_EXCEPTION_EXTRA};
    e3_random random = {(uint64_t)_i};
    e3_group group = {_i < 3 ? E3_DN : E3_CNV, 5, mat3_identity(), {3, 1, 2}};
    e3sym_shape shape = orbits_of(&group, 0, &random);
    vec3 place = vec3_step(vec3_load(coordinates, 3), _i % 3 ? 0.2 : 0, (vec3){0.6, 0, 0.8});
    labels[shape.point_count] = 0;
    vec3_store(place, 3, coordinates + (_i % 3 == 2 ? 3 * shape.point_count++ : 0));
    coordinates[0] = _i % 3 ? coordinates[0] : NAN;
    e3sym_result *result = detect_shape(&shape, NULL);
    ck_assert_str_eq(e3sym_result_overall(result)->group, _i < 3 ? "D5" : "C5v");
    ck_assert_uint_eq(e3sym_result_overall(result)->exception_count, 1);
    const e3sym_exception *exception = e3sym_result_exception(result, 0);
    ck_assert_int_eq(exception->kind, kinds[_i % 3]);
    ck_assert_double_lt(vec3_distance(vec3_load(exception->center, 3), place), 1e-5);
    ck_assert_double_lt(fabs(e3sym_result_axis(result, 0)->direction[0]), 1e-6);
    e3sym_result_free(result);
}
END_TEST

START_TEST(random_points_have_no_symmetry) {
    e3_random random = {(uint64_t)_i};
    e3sym_shape shape = shape_of(coordinates, (size_t)16 << _i / 2, 2 + _i % 2);
    for (size_t i = 0; i < 3 * shape.point_count; i++)
        coordinates[i] = e3_random_uniform(&random);
    assert_overall(&shape, "C1", "C1");
}
END_TEST

START_TEST(random_points_on_a_ring_have_no_symmetry) {
    e3_random random = {(uint64_t)_i};
    int n = 2 + _i % 2;
    e3sym_shape shape = shape_of(coordinates, (size_t)15 << _i / 2, n);
    for (size_t i = 0; i < shape.point_count; i++) {
        double angle = 2 * E3_PI * e3_random_uniform(&random);
        vec3 place = {cos(angle), sin(angle), 0};
        vec3_store(vec3_step(place, 0.02, e3_random_direction(&random)), n, coordinates + n * i);
    }
    assert_overall(&shape, "C1", "C1");
}
END_TEST

/* A prism whose ends are 4 degrees apart, and a chain with one carbon that has two unlike atoms. */
START_TEST(chiral_sets_get_no_mirror) {
    for (ptrdiff_t i = 0; i < 20; i++) {
        double side = i % 2 ? 1 : -1, radius = i < 10 ? 1 : 2;
        double angle = 2 * E3_PI * floor((double)i / 2) / 5 + side * 0.035;
        vec3_store((vec3){radius * cos(angle), radius * sin(angle), side}, 3, coordinates + 3 * i);
    }
    e3sym_shape shape = shape_of(coordinates, 20, 3);
    assert_overall(&shape, "D5", "D5");
    for (ptrdiff_t i = 0; i < 36; i++) {
        double carbon = floor((double)i / 3), zigzag = i / 3 % 2 ? 1 : -1,
               side = (double)(i % 3) - 1;
        vec3 place = {1.25 * carbon + 0.1 * carbon * carbon, zigzag * (side ? 1.05 : 0.4),
                      0.9 * side};
        vec3_store(place, 3, coordinates + 3 * i);
        labels[i] = i == 9 ? 2 : side != 0;
    }
    shape = shape_of(coordinates, 36, 3);
    shape.labels = labels;
    assert_overall(&shape, "C1", "C1");
}
END_TEST

START_TEST(a_mask_has_the_symmetry_of_its_shape) {
    e3_random random = {4};
    mat3 turn = e3_random_rotation(&random);
    e3sym_shape shape = lattice(44, 3, 1);
    size_t count = 0;
    for (size_t i = 0; i < shape.point_count; i++) {
        vec3 cell = vec3_load(coordinates + 3 * i, 3);
        vec3 p = mat3_apply(turn, vec3_sub(cell, (vec3){26.2, 26.3, 26.7}));
        if (e3_square(p.x / 19) + e3_square(p.y / 12) + e3_square(p.z / 7) < 1)
            vec3_store(cell, 3, coordinates + 3 * count++);
    }
    shape.point_count = count;
    assert_overall(&shape, "C1", "D2h");
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("points");
    TCase *quick = tcase_create("quick"), *large = tcase_create("large");
    tcase_add_loop_test(quick, finds_every_finite_family, 0, 2 * E3_CINFV);
    tcase_add_loop_test(quick, names_the_smallest_sets, 0, 2);
    tcase_add_loop_test(quick, scale_and_repeats_do_not_matter, 0, 4);
    tcase_add_test(quick, equal_points_are_an_error);
    tcase_add_loop_test(quick, labels_masks_and_colours_break_symmetry, 0, 2);
    tcase_add_loop_test(quick, finds_the_order_of_a_polygon, 0, 4);
    tcase_add_loop_test(quick, samples_are_not_discrete, 0, 4);
    tcase_add_loop_test(quick, a_larger_tolerance_keeps_what_held, 0, 6);
    tcase_add_loop_test(quick, lists_a_near_mirror_with_its_tolerance, 0, 6);
    tcase_add_loop_test(quick, a_partial_set_keeps_its_mirror, 0, 4);
    tcase_add_test(quick, checks_and_refines_a_given_mirror);
    tcase_add_loop_test(quick, finds_an_exact_planted_group, 0, 6);
    tcase_add_test(quick, the_eigengap_is_the_order);
    tcase_add_loop_test(quick, uneven_landmarks_have_their_mirror, 0, 6);
    tcase_add_loop_test(quick, an_exception_is_listed_once_and_tilts_nothing, 0, 6);
    tcase_add_loop_test(quick, random_points_have_no_symmetry, 0, 8);
    tcase_add_loop_test(quick, random_points_on_a_ring_have_no_symmetry, 0, 8);
    tcase_add_test(quick, chiral_sets_get_no_mirror);
    tcase_add_test(quick, a_mask_has_the_symmetry_of_its_shape);
    tcase_add_test(large, lattices_are_discrete);
    tcase_add_loop_test(large, counts_the_group_of_a_hypercube, 0, 5);
    tcase_set_tags(large, "slow");
    suite_add_tcase(suite, quick);
    suite_add_tcase(suite, large);
    return suite;
}
