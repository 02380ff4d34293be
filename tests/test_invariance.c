/* Scale, pose, mirror image, point order and subdivision leave the group unchanged, and move the
 * planes only with the shape. E3SYM_TEST_SEEDS=N tries N seeds in place of one. */
#include "samples/parts.h"
#include "support/detect.h"
#include "support/forms.h"
#include "support/suite.h"

#include <stdlib.h>

static const char *const meshes[] = {
    "chair",    "table",  "aeroplane", "pot",     "plate",        "knife",      "blob",      "vase",
    "cylinder", "sphere", "gear:9",    "gear:47", "helical-gear", "bevel-gear", "propeller", "Cs",
    "Ci",       "C2",     "C5",        "C3h",     "S4",           "C4v",        "D2",        "D3",
    "D6h",      "D2d",    "T",         "Td",      "Th",           "O",          "Oh",        "I",
    "Ih"};

static const char *const clouds[] = {"chair",  "table",      "aeroplane", "pot",      "plate",
                                     "knife",  "blob",       "vase",      "cylinder", "sphere",
                                     "gear:9", "bevel-gear", "propeller", "D3",       "Td"};

static const char *const point_sets[] = {"C1",  "Cs", "Ci", "C3", "C2h", "S6", "C5v", "D4", "D3h",
                                         "D5d", "T",  "Td", "Th", "O",   "Oh", "I",   "Ih"};

typedef struct {
    const char *name;
    uint64_t seed;
    e3sym_options options;
    double slack; /* for a plane: radians, and a share of the size */
} subject;

static void assert_true_symmetry(const e3_solid *solid, const subject *s, const char *change) {
    char group[32];
    e3_group_name(&solid->group, 3, group);
    e3sym_result *result = detect_solid(solid, &s->options);
    const e3sym_summary *summary = e3sym_result_summary(result);
    ck_assert_msg(strcmp(summary->group, group) == 0, "%s of seed %d, %s: %s and not %s", s->name,
                  (int)s->seed, change, summary->group, group);
    for (size_t i = 0; i < summary->plane_count; i++) {
        const e3sym_plane *plane = e3sym_result_plane(result, i);
        ck_assert_msg(!plane->fit.holds || is_true_mirror(solid, plane, s->slack),
                      "%s of seed %d, %s: plane %zu is off", s->name, (int)s->seed, change, i);
    }
    e3sym_result_free(result);
}

/* Each change comes on top of the ones before. */
static void assert_invariant(e3_solid *solid, const subject *s) {
    e3_random random = {s->seed};
    assert_true_symmetry(solid, s, "as made");
    pose_randomly(solid, &random);
    assert_true_symmetry(solid, s, "posed and scaled");
    e3_solid_place(solid, mat3_mirror(e3_random_direction(&random)), 1, (vec3){0, 0, 0});
    assert_true_symmetry(solid, s, "mirrored");
    shuffle(solid, &random);
    assert_true_symmetry(solid, s, "shuffled");
    if (solid->triangle_count) {
        subdivide(solid);
        assert_true_symmetry(solid, s, "subdivided");
    }
    e3_solid_free(solid);
}

START_TEST(of_a_mesh) {
    subject s = {meshes[_i % E3_COUNT_OF(meshes)], (uint64_t)_i, default_options(), 0.002};
    e3_solid solid = make_shape(s.name, s.seed);
    assert_invariant(&solid, &s);
}

START_TEST(of_a_cloud) {
    subject s = {clouds[_i % E3_COUNT_OF(clouds)], (uint64_t)_i, default_options(), 0.02};
    e3_solid solid = make_shape(s.name, s.seed);
    sample_surface(&solid, 10000, &(e3_random){s.seed});
    assert_invariant(&solid, &s);
}

START_TEST(of_a_point_set) {
    subject s = {point_sets[_i % E3_COUNT_OF(point_sets)], (uint64_t)_i, default_options(), 1e-5};
    s.options.kind = E3SYM_KIND_DISCRETE;
    e3_solid solid = make_shape(s.name, s.seed);
    solid.triangle_count = 0;
    assert_invariant(&solid, &s);
}

Suite *test_suite(void) {
    const char *asked = getenv("E3SYM_TEST_SEEDS");
    int seeds = asked ? (int)strtol(asked, NULL, 10) : 1;
    Suite *suite = suite_create("invariance");
    TCase *tests = tcase_create("invariance");
    tcase_add_loop_test(tests, of_a_mesh, 0, seeds * E3_COUNT_OF(meshes));
    tcase_add_loop_test(tests, of_a_cloud, 0, seeds * E3_COUNT_OF(clouds));
    tcase_add_loop_test(tests, of_a_point_set, 0, seeds * E3_COUNT_OF(point_sets));
    suite_add_tcase(suite, tests);
    return suite;
}
