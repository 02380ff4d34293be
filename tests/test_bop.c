#include "base/matrix.h"
#include "e3sym.h"
#include "samples/parts.h"
#include "support/detect.h"
#include "support/forms.h"
#include "support/operations.h"
#include "support/require.h"
#include "support/suite.h"

static e3sym_bop *labels_of(const e3_solid *solid) {
    e3sym_shape shape = e3_solid_shape(solid);
    e3sym_bop *bop;
    REQUIRE_OK(e3sym_bop_create(&shape, NULL, &bop, &error));
    return bop;
}

START_TEST(rotations_are_listed_and_mirrors_are_not) {
    static const struct {
        const char *name, *group;
        size_t discrete, continuous;
    } cases[] = {{"chair", "C1", 0, 0},       {"pot", "C1", 0, 0},     {"table", "C2", 1, 0},
                 {"propeller:3", "C3", 2, 0}, {"gear:6", "D6", 11, 0}, {"vase", "Cinf", 0, 1},
                 {"cylinder", "Dinf", 1, 1}};
    e3_solid solid = make_shape(cases[_i].name, 1);
    pose_randomly(&solid, &(e3_random){(uint64_t)_i});
    e3sym_bop *bop = labels_of(&solid);
    ck_assert_str_eq(bop->group, cases[_i].group);
    ck_assert_uint_eq(bop->discrete_count, cases[_i].discrete);
    ck_assert_uint_eq(bop->continuous_count, cases[_i].continuous);
    for (size_t i = 0; i < bop->discrete_count; i++) {
        e3_isometry move = e3_matrix_load(bop->discrete + 16 * i, 3);
        e3_solid image = copy_of(&solid);
        e3_solid_place(&image, move.linear, 1, move.shift);
        ck_assert_double_gt(mat3_determinant(move.linear), 0);
        ck_assert_double_lt(farthest_from(&image, &solid), 0.005 * bop->diameter);
        e3_solid_free(&image);
    }
    e3sym_bop_free(bop);
    e3_solid_free(&solid);
}
END_TEST

START_TEST(hidden_parts_do_not_count) {
    e3_solid solid = {0};
    e3_add_box(&solid, (vec3){-1, -1, -1}, (vec3){1, 1, 1});
    e3_add_box(&solid, (vec3){-0.9, -0.5, -0.8}, (vec3){0.2, 0.9, 0.5});
    e3sym_bop *bop = labels_of(&solid);
    ck_assert_str_eq(bop->group, "O");
    ck_assert_double_eq_tol(bop->diameter, sqrt(12), 1e-14);
    ck_assert(bop->low[1] == -1 && bop->extent[2] == 2 && !bop->borderline);
    e3sym_bop_free(bop);
    e3_solid_free(&solid);
}
END_TEST

static void add_rod(e3_solid *solid, double radius, double low, double high) {
    e3_add_lathe(solid, (e3_corner[]){{0, low}, {radius, low}, {radius, high}, {0, high}}, 4, 32);
}

static void square(e3_solid *solid) {
    e3_add_box(solid, (vec3){-1, -1, 0}, (vec3){1, 1, 0.05});
}

static void nail(e3_solid *solid) {
    add_rod(solid, 1, 0, 50);
    add_rod(solid, 2.2, 0, 0.7);
}

static void keyed_shaft(e3_solid *solid) {
    add_rod(solid, 1, 0, 10);
    e3_add_box(solid, (vec3){0, -0.3, 0.5}, (vec3){1.3, 0.3, 4});
}

static void wheel(e3_solid *solid) {
    e3_add_lathe(solid, (e3_corner[]){{0.8, -0.1}, {1, -0.1}, {1, 0.1}, {0.8, 0.1}, {0.8, -0.1}}, 5,
                 60);
    e3_solid spoke = {0};
    e3_add_box(&spoke, (vec3){0, -0.08, -0.05}, (vec3){0.9, 0.08, 0.05});
    for (int i = 0; i < 5; i++)
        e3_solid_append(solid, &spoke, mat3_rotation((vec3){0, 0, 1}, i * 2 * E3_PI / 5),
                        (vec3){0, 0, 0});
    e3_solid_free(&spoke);
}

static void case_with_a_latch(e3_solid *solid) {
    e3_add_box(solid, (vec3){-1.5, -1, 0}, (vec3){1.5, 1, 1.4});
    e3_add_box(solid, (vec3){-1.1, -0.6, 1}, (vec3){1.1, 0.6, 2});
    e3_add_box(solid, (vec3){0.3, 0.9, 0.5}, (vec3){0.6, 1.08, 0.7});
}

/* The gaps between its teeth are too narrow for the views' reach. */
static void fine_gear(e3_solid *solid) {
    enum {
        CORNERS = 4 * 45
    };
    e3_corner outline[CORNERS];
    for (int i = 0; i < CORNERS; i++) {
        double radius = i % 4 < 2 ? 1 : 0.9, angle = 2 * E3_PI * i / CORNERS;
        outline[i] = (e3_corner){radius * cos(angle), radius * sin(angle)};
    }
    e3_add_prism(solid, outline, CORNERS, 0, 0.3);
    add_rod(solid, 0.5, 0.1, 0.9);
}

/* It has so many triangles that they are merged, and they all face inward. */
static void fine_cone(e3_solid *solid) {
    enum {
        RINGS = 70
    };
    e3_corner profile[RINGS + 1] = {{0, 0}};
    for (int i = 1; i <= RINGS; i++)
        profile[i] = (e3_corner){(double)(RINGS - i) / RINGS, -2.0 * (i - 1) / RINGS};
    e3_add_lathe(solid, profile, RINGS + 1, 96);
}

START_TEST(features_count_and_details_do_not) {
    static const struct {
        void (*build)(e3_solid *solid);
        const char *group;
    } cases[] = {{square, "D4"},
                 {nail, "Cinf"},
                 {keyed_shaft, "C1"},
                 {wheel, "D5"},
                 {case_with_a_latch, "C2"},
                 {fine_cone, "Cinf"},
                 {fine_gear, "C45"}};
    e3_solid solid = {0};
    cases[_i].build(&solid);
    pose_randomly(&solid, &(e3_random){(uint64_t)_i});
    e3sym_bop *bop = labels_of(&solid);
    ck_assert_str_eq(bop->group, cases[_i].group);
    ck_assert(bop->accepted <= bop->limit && bop->refused > bop->limit);
    e3sym_bop_free(bop);
    e3_solid_free(&solid);
}
END_TEST

/* bop_toolkit applies a discrete turn, then any turn about the continuous axis. */
START_TEST(every_pose_of_a_ball_is_near_a_listed_one) {
    e3_solid solid = make_shape("sphere", 1);
    e3sym_bop *bop = labels_of(&solid);
    ck_assert_str_eq(bop->group, "K");
    ck_assert_uint_eq(bop->continuous_count, 1);
    e3_random random = {1};
    for (int trial = 0; trial < 200; trial++) {
        vec3 direction = e3_random_direction(&random);
        double nearest = -1;
        for (size_t i = 0; i < bop->discrete_count; i++) {
            vec3 turned = mat3_apply(e3_matrix_load(bop->discrete + 16 * i, 3).linear, direction);
            nearest = e3_max(nearest, vec3_dot(turned, vec3_load(bop->continuous, 3)));
        }
        ck_assert_double_lt(acos(nearest) / 2, 0.05); /* in diameters */
    }
    e3sym_bop_free(bop);
    e3_solid_free(&solid);
}
END_TEST

enum {
    TEXELS = 32
};

/* A pyramid of four-fold symmetry, with a texture that is laid on from above. */
typedef struct {
    e3_solid solid;
    e3sym_shape shape;
    float uvs[16][6];
    uint8_t pixels[TEXELS][TEXELS][3];
    e3sym_texture texture;
    e3sym_paint paint;
    e3sym_options options;
} painted;

/* The texture has grain and shading, and a dark patch in none, one or two opposite quarters. */
static void paint_pyramid(painted *p, int patches) {
    p->solid = (e3_solid){0};
    e3_add_lathe(&p->solid, (e3_corner[]){{0, 0}, {1, 0}, {0, 0.7}}, 3, 4);
    p->shape = e3_solid_shape(&p->solid);
    for (size_t t = 0; t < p->solid.triangle_count; t++)
        for (size_t k = 0; k < 3; k++) {
            vec3 corner = p->solid.points[p->solid.triangles[t][k]];
            p->uvs[t][2 * k] = (float)(corner.x + 1) / 2;
            p->uvs[t][2 * k + 1] = (float)(corner.y + 1) / 2;
        }
    e3_random random = {1};
    for (int y = 0; y < TEXELS; y++)
        for (int x = 0; x < TEXELS; x++) {
            bool left = x < TEXELS / 2, top = y < TEXELS / 2;
            bool dark = left == top && patches > !top;
            memset(p->pixels[y][x], dark ? 30 : 200 + x + (int)e3_random_below(&random, 12), 3);
        }
    p->texture = (e3sym_texture){TEXELS, TEXELS, p->pixels[0][0]};
    p->paint = (e3sym_paint){.size = sizeof p->paint,
                             .triangle_uvs = p->uvs[0],
                             .textures = &p->texture,
                             .texture_count = 1};
    e3sym_options_init(&p->options, sizeof p->options);
    p->options.paint = &p->paint;
}

START_TEST(print_counts_and_grain_does_not) {
    painted p;
    paint_pyramid(&p, _i);
    e3sym_bop *bop;
    REQUIRE_OK(e3sym_bop_create(&p.shape, &p.options, &bop, &error));
    ck_assert_str_eq(bop->group, ((const char *[]){"C4", "C1", "C2"})[_i]);
    p.options.use_colors = 1;
    e3sym_result *result = detect_shape(&p.shape, &p.options);
    ck_assert_str_eq(e3sym_result_overall(result)->group,
                     ((const char *[]){"C4v", "Cs", "C2v"})[_i]);
    e3sym_result_free(result);
    e3sym_bop_free(bop);
    e3_solid_free(&p.solid);
}
END_TEST

START_TEST(paint_that_is_absent_or_wrong_is_an_error) {
    static const char *const causes[] = {"no colours",    "no pixels", "no triangle_uvs",
                                         "has texture 1", "are NULL",  "discrete"};
    painted p;
    paint_pyramid(&p, 0);
    p.options.use_colors = 1;
    p.options.paint = _i == 0 ? NULL : &p.paint;
    p.texture.width = _i == 1 ? 0 : TEXELS;
    p.paint.triangle_uvs = _i == 2 ? NULL : p.uvs[0];
    p.paint.triangle_textures = (const int32_t[16]){-1, _i == 3};
    p.paint.textures = _i == 4 ? NULL : &p.texture;
    p.options.kind = _i == 5 ? E3SYM_KIND_DISCRETE : E3SYM_KIND_AUTO;
    e3sym_cloud *cloud;
    e3sym_error error;
    ck_assert_int_ne(e3sym_cloud_create(&p.shape, &p.options, &cloud, &error), E3SYM_OK);
    ck_assert_msg(strstr(error.message, causes[_i]), "%s", error.message);
    e3_solid_free(&p.solid);
}
END_TEST

START_TEST(a_tile_shows_the_paint_and_frames_a_doubtful_label) {
    enum {
        SIDE = 64
    };
    painted p;
    paint_pyramid(&p, 0);
    uint8_t green[16][3], pixels[SIDE][SIDE][3];
    for (int i = 0; i < 16; i++)
        memcpy(green[i], (uint8_t[]){0, 200, 0}, 3);
    p.paint = (e3sym_paint){.size = sizeof p.paint, .triangle_colors = green[0]};
    e3sym_bop *bop = labels_of(&p.solid);
    for (bop->borderline = 0; bop->borderline < 2; bop->borderline++) {
        REQUIRE_OK(e3sym_bop_render(&p.shape, bop, "Part_7 \xff", SIDE, SIDE, &p.options,
                                    pixels[0][0], &error));
        const uint8_t *body = pixels[SIDE / 2][SIDE / 2 + 6];
        ck_assert_int_gt(body[1], body[0] + 50);
        ck_assert_int_eq(pixels[SIDE / 2][SIDE - 1][2] < 100, bop->borderline);
    }
    e3sym_bop_free(bop);
    e3_solid_free(&p.solid);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("bop");
    TCase *quick = tcase_create("bop"), *slow = tcase_create("shapes");
    tcase_add_test(quick, hidden_parts_do_not_count);
    tcase_add_loop_test(quick, paint_that_is_absent_or_wrong_is_an_error, 0, 6);
    tcase_add_test(slow, a_tile_shows_the_paint_and_frames_a_doubtful_label);
    tcase_add_test(slow, every_pose_of_a_ball_is_near_a_listed_one);
    tcase_add_loop_test(slow, print_counts_and_grain_does_not, 0, 3);
    tcase_add_loop_test(slow, features_count_and_details_do_not, 0, 7);
    tcase_add_loop_test(slow, rotations_are_listed_and_mirrors_are_not, 0, 7);
    tcase_set_tags(slow, "slow");
    suite_add_tcase(suite, quick);
    suite_add_tcase(suite, slow);
    return suite;
}
