/* Degenerate shapes get the right answer or a clear error: never a hang, a crash or a NaN. */
#include "samples/parts.h"
#include "support/calls.h"
#include "support/detect.h"
#include "support/forms.h"
#include "support/suite.h"

static const vec3 origin = {0, 0, 0};

static e3_solid points_of(const vec3 *points, int count) {
    e3_solid solid = {0};
    for (int i = 0; i < count; i++)
        e3_solid_add_point(&solid, points[i]);
    return solid;
}

static e3_solid chair_mesh(void) {
    return make_shape("chair", 0);
}

static e3_solid chair_cloud(void) {
    e3_solid chair = chair_mesh();
    sample_surface(&chair, 1000, &(e3_random){0});
    return chair;
}

static e3_solid no_points(void) {
    return (e3_solid){0};
}

static e3_solid no_finite_points(void) {
    return points_of((vec3[]){{NAN, 0, 0}, {0, INFINITY, 0}, {0, 0, -INFINITY}}, 3);
}

static e3_solid one_point(void) {
    return points_of((vec3[]){{1, 2, 3}}, 1);
}

static e3_solid two_points(void) {
    return points_of((vec3[]){{1, 2, 3}, {2, 0, 7}}, 2);
}

static e3_solid three_points(void) {
    return points_of((vec3[]){{1, 2, 3}, {2, 0, 7}, {-4, 1, 1}}, 3);
}

static e3_solid one_triangle(void) {
    e3_solid triangle = points_of(mat3_identity().row, 3);
    e3_solid_add_triangle(&triangle, 0, 1, 2);
    return triangle;
}

static e3_solid row_of(int count, double step) {
    e3_solid row = {0};
    for (int i = 0; i < count; i++)
        e3_solid_add_point(&row, vec3_step((vec3){0.1, 0.2, 0.3}, i * step, (vec3){1, 2, -2}));
    return row;
}

static e3_solid short_line(void) {
    return row_of(7, 1);
}

static e3_solid long_line(void) {
    return row_of(3000, 0.1);
}

static e3_solid copies_of_a_point(void) {
    return row_of(1000000, 0);
}

static e3_solid copies_of_two_points(void) {
    e3_solid both = row_of(5000, 0);
    for (size_t i = 0; i < both.point_count; i += 2)
        both.points[i] = origin;
    return both;
}

static e3_solid triangles_on_a_line(void) {
    e3_solid line = row_of(10, 1);
    for (uint32_t i = 0; i + 2 < line.point_count; i++)
        e3_solid_add_triangle(&line, i, i + 1, i + 2);
    return line;
}

static e3_solid sheet_mesh(void) {
    e3_solid sheet = points_of((vec3[]){{0, 0, 0}, {2, 0, 0}, {2, 1, 0}, {0, 1, 0}}, 4);
    e3_solid_add_triangle(&sheet, 0, 1, 2);
    e3_solid_add_triangle(&sheet, 0, 2, 3);
    return sheet;
}

static e3_solid sheet_cloud(void) {
    e3_solid sheet = sheet_mesh();
    sample_surface(&sheet, 3000, &(e3_random){0});
    return sheet;
}

static e3_solid sheet_grid(void) {
    e3_solid grid = {0};
    for (int x = 0; x < 60; x++)
        for (int y = 0; y < 35; y++)
            e3_solid_add_point(&grid, (vec3){x, y, 5});
    return grid;
}

static e3_solid with_zero_area_triangles(void) {
    e3_solid chair = chair_mesh();
    for (uint32_t i = 0; i < 50; i++) {
        e3_solid_add_triangle(&chair, i, i, i);
        e3_solid_add_triangle(&chair, i, i + 40, i);
    }
    return chair;
}

static e3_solid with_duplicate_triangles(void) {
    e3_solid chair = chair_mesh();
    for (size_t i = 0, count = chair.triangle_count; i < count; i++) {
        uint32_t a = chair.triangles[i][0], b = chair.triangles[i][1], c = chair.triangles[i][2];
        for (int copy = 0; copy < 3 && chair.points[a].x > 0; copy++)
            e3_solid_add_triangle(&chair, a, c, b);
    }
    return chair;
}

static e3_solid with_duplicate_points(void) {
    e3_solid chair = chair_cloud(), once = copy_of(&chair);
    for (int copy = 0; copy < 19; copy++)
        e3_solid_append(&chair, &once, mat3_identity(), origin);
    e3_solid_free(&once);
    return chair;
}

/* A depth camera writes its own position for each pixel that it could not measure. */
static e3_solid with_many_points_at_the_sensor(void) {
    e3_solid chair = chair_cloud();
    for (int i = 0; i < 2000; i++)
        e3_solid_add_point(&chair, (vec3){1, -3, 0});
    return chair;
}

static e3_solid with_point(e3_solid solid, vec3 point) {
    e3_solid_add_point(&solid, point);
    return solid;
}

static const vec3 far_away = {3e9, -1e9, 2e9};

static e3_solid with_stray_point(void) {
    return with_point(chair_cloud(), far_away);
}

static e3_solid with_unused_vertex(void) {
    return with_point(chair_mesh(), far_away);
}

static e3_solid with_stray_speck(void) {
    e3_solid chair = chair_mesh(), speck = one_triangle();
    e3_solid_append(&chair, &speck, mat3_scale(mat3_identity(), 1e-3), (vec3){3e3, 1e3, 2e3});
    e3_solid_free(&speck);
    return chair;
}

static e3_solid with_vertex_not_finite(void) {
    e3_solid chair = with_point(chair_mesh(), (vec3){NAN, 0, INFINITY});
    e3_solid_add_triangle(&chair, 0, 1, (uint32_t)chair.point_count - 1);
    return chair;
}

/* One behind the other, so that the pair keeps the mirror. */
static e3_solid pair_of(e3_solid solid, double apart) {
    e3_solid other = copy_of(&solid);
    e3_solid_append(&solid, &other, mat3_identity(), (vec3){0, apart, 0});
    e3_solid_free(&other);
    return solid;
}

static e3_solid two_meshes_apart(void) {
    return pair_of(chair_mesh(), 5);
}

static e3_solid two_meshes_far_apart(void) {
    return pair_of(chair_mesh(), 1e7);
}

static e3_solid two_clouds_far_apart(void) {
    return pair_of(chair_cloud(), 1e7);
}

typedef struct {
    const char *name;
    e3_solid (*make)(void);
    const char *group; /* the right answer; NULL if there is none, and "" if any with a mirror is */
    bool may_refuse;
} degenerate;

#define CASE(make, group, may_refuse)                                                              \
    { #make, make, group, may_refuse }

static const degenerate cases[] = {
    CASE(no_points, NULL, true),
    CASE(no_finite_points, NULL, true),
    CASE(one_point, "Kh", true),
    CASE(copies_of_a_point, NULL, true),
    CASE(two_points, "Dinfh", true),
    CASE(copies_of_two_points, "Dinfh", true),
    CASE(three_points, "Cs", true),
    CASE(one_triangle, "D3h", false),
    CASE(short_line, "Dinfh", false),
    CASE(long_line, "Dinfh", true),
    CASE(triangles_on_a_line, "Dinfh", true),
    CASE(sheet_mesh, "D2h", false),
    CASE(sheet_cloud, "D2h", false),
    CASE(sheet_grid, "D2h", false),
    CASE(with_zero_area_triangles, "Cs", false),
    CASE(with_duplicate_triangles, "Cs", false),
    CASE(with_duplicate_points, "Cs", false),
    CASE(with_many_points_at_the_sensor, "Cs", false),
    CASE(with_stray_point, "Cs", false),
    CASE(with_unused_vertex, "Cs", false),
    CASE(with_stray_speck, "Cs", false),
    CASE(with_vertex_not_finite, "Cs", false),
    CASE(two_meshes_apart, "Cs", false),
    CASE(two_meshes_far_apart, "", true),
    CASE(two_clouds_far_apart, "", true),
};

static bool is_clear(const e3sym_error *error) {
    return error->status != E3SYM_OK && error->status != E3SYM_ERROR_MEMORY && error->message[0];
}

static void assert_sane(const char *name, const char *call_name, call_fn *call, trial t) {
    e3sym_status status = call(&t);
    ck_assert_msg(status ? is_clear(&t.error) : !t.not_finite, "%s of %s: %s", call_name, name,
                  status ? t.error.message : "a number is not finite");
}

static void assert_every_call_is_sane(const char *name, trial t) {
    assert_sane(name, "detection", call_detect, t);
    assert_sane(name, "features", call_features, t);
    for (int i = 0; i < OPERATION_COUNT; i++)
        assert_sane(name, operations[i].name, operations[i].run, t);
    t.options.method = E3SYM_METHOD_E3SYM;
    assert_sane(name, "detection by votes", call_detect, t);
    t.options.method = E3SYM_METHOD_SPECTRAL;
    assert_sane(name, "spectral detection", call_detect, t);
    t.options.method = E3SYM_METHOD_AUTO;
    t.options.partial = 1;
    assert_sane(name, "partial detection", call_detect, t);
}

/* `clean` is NULL, or a solid with the mirror that the shape should have. */
static void assert_answer(const degenerate *c, const e3_solid *clean, e3sym_shape shape) {
    trial t = {.shape = shape, .options = default_options()};
    e3sym_result *result = NULL;
    if (call_detect(&t)) {
        ck_assert_msg(c->may_refuse && is_clear(&t.error), "%s: %s", c->name, t.error.message);
    } else {
        t.result = result = detect_shape(&shape, NULL);
        const char *group = e3sym_result_summary(result)->group;
        const e3sym_plane *plane = e3sym_result_plane(result, 0);
        ck_assert_msg(c->group && plane && (!c->group[0] || strcmp(group, c->group) == 0),
                      "%s: the group is %s", c->name, group);
        ck_assert_msg(!clean || is_true_mirror(clean, plane, 0.02), "%s: the mirror is off",
                      c->name);
    }
    assert_every_call_is_sane(c->name, t);
    e3sym_result_free(result);
}

START_TEST(a_degenerate_shape) {
    e3_solid solid = cases[_i].make(), chair = chair_mesh();
    bool is_chair = solid.group.family == E3_CNH && !cases[_i].may_refuse;
    assert_answer(&cases[_i], is_chair ? &chair : NULL, e3_solid_shape(&solid));
    e3_solid_free(&chair);
    e3_solid_free(&solid);
}

static const struct {
    degenerate answer;
    double scale, shift;
    bool single;
} extremes[] = {
    {{"a size of 1e-30", NULL, "Cs", false}, 1e-30, 0, false},
    {{"a size of 1e30", NULL, "Cs", false}, 1e30, 0, false},
    {{"a size of 1e-30 in floats", NULL, "Cs", false}, 1e-30, 0, true},
    {{"a size of 1e30 in floats", NULL, "Cs", false}, 1e30, 0, true},
    {{"1 mm at 1,000 km", NULL, "Cs", false}, 1e-3, 1e6, false},
    {{"a size of 1e-300", NULL, "Cs", true}, 1e-300, 0, false},
    {{"a size of 1e300", NULL, "Cs", true}, 1e300, 0, false},
};

START_TEST(an_extreme_size_or_place) {
    e3_solid solid = _i % 2 ? chair_cloud() : chair_mesh();
    double scale = extremes[_i / 2].scale, shift = extremes[_i / 2].shift;
    e3_solid_place(&solid, e3_random_rotation(&(e3_random){1}), scale,
                   (vec3){shift, -shift, shift});
    e3sym_shape shape = e3_solid_shape(&solid);
    vec3f singles[1000];
    if (extremes[_i / 2].single) {
        for (size_t i = 0; i < solid.point_count; i++)
            singles[i] = vec3_narrow(solid.points[i]);
        shape.points = singles;
        shape.scalar = E3SYM_FLOAT32;
    }
    assert_answer(&extremes[_i / 2].answer, &solid, shape);
    e3_solid_free(&solid);
}

Suite *test_suite(void) {
    Suite *suite = suite_create("degenerate shapes");
    TCase *tests = tcase_create("degenerate");
    tcase_add_loop_test(tests, a_degenerate_shape, 0, E3_COUNT_OF(cases));
    tcase_add_loop_test(tests, an_extreme_size_or_place, 0, 2 * E3_COUNT_OF(extremes));
    suite_add_tcase(suite, tests);
    return suite;
}
