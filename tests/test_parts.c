#include "base/matrix.h"
#include "base/select.h"
#include "e3sym.h"
#include "index/depth_buffer.h"
#include "samples/parts.h"
#include "support/detect.h"
#include "support/forms.h"
#include "support/operations.h"
#include "support/require.h"
#include "support/suite.h"

enum {
    BOX_TRIANGLES = 16
};

static const vec3 Z = {0, 0, 1};

static e3sym_parts *parts_of(const e3_solid *solid, const e3sym_options *options) {
    e3sym_shape shape = e3_solid_shape(solid);
    e3sym_parts *parts;
    REQUIRE_OK(e3sym_parts_create(&shape, options, &parts, &error));
    return parts;
}

static e3sym_comparison compared(const e3_solid *a, const e3_solid *b) {
    e3sym_shape first = e3_solid_shape(a), second = e3_solid_shape(b);
    e3sym_comparison *made;
    REQUIRE_OK(e3sym_compare(&first, &second, NULL, &made, &error));
    e3sym_comparison found = *made;
    e3sym_comparison_free(made);
    return found;
}

/* In a random pose about `place`, and with its points in another order unless it is `plain`. */
static void add_copy(e3_solid *scene, const e3_solid *design, vec3 place, int hand, bool plain,
                     e3_random *random) {
    e3_solid copy = copy_of(design);
    if (!plain)
        shuffle(&copy, random);
    e3_solid_append(scene, &copy, mat3_scale(e3_random_rotation(random), hand), place);
    e3_solid_free(&copy);
}

static void add_rod(e3_solid *solid, double radius, double low, double high, vec3 place,
                    int sides) {
    e3_solid rod = {0};
    e3_add_lathe(&rod, (e3_corner[]){{0, low}, {radius, low}, {radius, high}, {0, high}}, 4, sides);
    e3_solid_append(solid, &rod, mat3_identity(), place);
    e3_solid_free(&rod);
}

/* Six and a half turns of a rounded thread that advances by 0.2 in each. */
static e3_solid make_worm(int hand) {
    enum {
        RINGS = 78,
        SIDES = 24
    };
    e3_solid worm = {0};
    e3_loft loft = e3_loft_begin(&worm);
    e3_loft_tip(&loft, (vec3){0, 0, 0});
    for (int ring = 0; ring <= RINGS; ring++) {
        for (int side = 0; side < SIDES; side++) {
            double angle = 2 * E3_PI * side / SIDES;
            e3_solid_add_point(&worm, e3_polar(0.3 + 0.03 * cos(angle - hand * ring * E3_PI / 6),
                                               angle, ring / 60.0));
        }
        e3_loft_end_ring(&loft);
    }
    e3_loft_tip(&loft, (vec3){0, 0, RINGS / 60.0});
    return worm;
}

START_TEST(copies_share_a_design_and_only_a_chiral_one_is_mirrored) {
    e3_solid designs[] = {make_shape("C3", 1), make_shape("chair", 1)}, scene = {0};
    e3_random random = {(uint64_t)_i};
    static const int hands[] = {1, 1, -1, -1, 1, 1};
    for (int i = 0; i < 6; i++)
        add_copy(&scene, &designs[i % 2], (vec3){4.0 * i, 0, 0}, hands[i], _i, &random);
    e3sym_parts *parts = parts_of(&scene, NULL);
    ck_assert_uint_eq(e3sym_parts_get_info(parts)->part_count, 6);
    ck_assert_uint_eq(e3sym_parts_get_info(parts)->design_count, 2);
    for (size_t i = 0; i < 6; i++) {
        const e3sym_body *body = e3sym_parts_body(parts, i),
                         *first = e3sym_parts_body(parts, i % 2);
        ck_assert_uint_eq(body->design, i % 2);
        ck_assert_int_eq(body->mirrored, i == 2);
        ck_assert_int_eq(e3sym_parts_get_info(parts)->labels[body->sources[0]], (int)i);
        ck_assert_str_eq(e3sym_result_summary(body->result)->group, i % 2 ? "Cs" : "C3");
        e3_isometry move = e3_matrix_load(body->transform, 3);
        ck_assert_double_lt(
            vec3_distance(e3_move(&move, vec3_load(first->center, 3)), vec3_load(body->center, 3)),
            1e-3);
        /* A copy's result is moved from its design's, so it must fit the copy. */
        e3sym_cloud *cloud;
        e3sym_fit fit;
        REQUIRE_OK(e3sym_cloud_create(&body->shape, NULL, &cloud, &error));
        REQUIRE_OK(e3sym_check(cloud, e3sym_result_element(body->result, 1)->matrix, NULL, NULL,
                               &fit, &error));
        ck_assert(fit.holds);
        e3sym_cloud_free(cloud);
    }
    ck_assert_ptr_null(e3sym_parts_body(parts, 6));
    e3sym_parts_free(parts);
    e3_solid_free(&scene);
    e3_solid_free(&designs[0]);
    e3_solid_free(&designs[1]);
}
END_TEST

START_TEST(pieces_that_touch_or_hollow_each_other_are_one_body) {
    e3_solid scene = {0}, hollow = {0};
    e3_add_box(&scene, (vec3){0, 0, 0}, (vec3){1, 1, 1});
    e3_add_box(&scene, (vec3){0.4, 0.3, 1}, (vec3){0.6, 0.5, 2});    /* rests on it */
    e3_add_box(&scene, (vec3){-1, 0.6, 0.2}, (vec3){2, 0.65, 0.25}); /* passes through it */
    e3_add_box(&hollow, (vec3){-0.3, -0.3, -0.8}, (vec3){-0.1, -0.1, -0.6});
    for (size_t t = 0; t < hollow.triangle_count; t++) {
        uint32_t first = hollow.triangles[t][0];
        hollow.triangles[t][0] = hollow.triangles[t][1];
        hollow.triangles[t][1] = first;
    }
    e3_solid_append(&scene, &hollow, mat3_identity(), (vec3){0.5, 0.5, 1.2});
    e3_add_box(&scene, (vec3){0.65, 0, 1.05}, (vec3){1, 1, 1.5}); /* hovers */
    e3sym_shape shape = e3_solid_shape(&scene);
    size_t count;
    REQUIRE_OK(e3sym_parts_count(&shape, NULL, &count, &error));
    ck_assert_uint_eq(count, 2);
    e3_solid_free(&scene);
    e3_solid_free(&hollow);
}
END_TEST

START_TEST(worms_compare_by_their_hands) {
    e3_solid right = make_worm(1), left = make_worm(-1), moved = {0};
    add_copy(&moved, &left, (vec3){3, 1, 2}, 1, false, &(e3_random){1});
    ck_assert_int_eq(compared(&right, &moved).likeness, E3SYM_MIRRORED);
    e3sym_comparison same = compared(&left, &moved);
    ck_assert(same.likeness == E3SYM_SAME && same.exact);
    e3_isometry move = e3_matrix_load(same.transform, 3);
    e3_solid_place(&left, move.linear, 1, move.shift);
    ck_assert_double_lt(farthest_from(&left, &moved), 1e-3);
    e3_solid_free(&right);
    e3_solid_free(&left);
    e3_solid_free(&moved);
}
END_TEST

/* Equal moments hide the pose of a gear, and all three are equal in a cube. */
START_TEST(one_more_small_feature_is_another_design) {
    e3_solid plain = _i ? make_shape("gear:12", 1) : (e3_solid){0}, moved = {0};
    if (!_i)
        e3_add_box(&plain, (vec3){-0.3, -0.3, -0.3}, (vec3){0.3, 0.3, 0.3});
    e3_solid marked = copy_of(&plain);
    add_rod(&marked, 0.01, 0, 0.33, (vec3){0.21, 0.1, 0}, 12);
    e3_random random = {2};
    for (int k = 0; k < 2; k++) {
        add_copy(&moved, k ? &marked : &plain, (vec3){1, 2, 3}, 1, false, &random);
        subdivide(&moved);
        ck_assert_int_eq(compared(k ? &marked : &plain, &moved).likeness, E3SYM_SAME);
        e3_solid_free(&moved);
        moved = (e3_solid){0};
    }
    e3sym_comparison found = compared(&plain, &marked);
    ck_assert_int_eq(found.likeness, E3SYM_DIFFERENT);
    ck_assert_uint_ge(found.difference_count, 1);
    ck_assert_int_eq(found.differences[0].kind, E3SYM_EXCEPTION_EXTRA);
    ck_assert_double_lt(
        hypot(found.differences[0].center[0] - 0.21, found.differences[0].center[1] - 0.1), 0.02);
    e3_solid_free(&plain);
    e3_solid_free(&marked);
}
END_TEST

START_TEST(scans_give_their_best_fit_and_its_error) {
    e3_random random = {3};
    e3_solid mesh = make_shape("blob", 1), other = make_shape("blob", 2), image = {0};
    add_copy(&image, &mesh, (vec3){1, 2, 3}, -1, true, &random);
    sample_surface(&mesh, 4000, &random);
    sample_surface(&other, 4000, &random);
    sample_surface(&image, 4000, &random);
    e3sym_comparison mirrored = compared(&mesh, &image), different = compared(&mesh, &other);
    ck_assert(mirrored.likeness == E3SYM_MIRRORED && !mirrored.exact && mirrored.rms < 0.005);
    ck_assert(different.likeness == E3SYM_DIFFERENT && different.difference_count);
    ck_assert_double_gt(different.rms, 2 * mirrored.rms);
    e3_solid_free(&mesh);
    e3_solid_free(&other);
    e3_solid_free(&image);
}
END_TEST

/* A whole scan is the same as its model, though a mirror image fits as well. One that lacks a side
 * differs, but lands on the model. */
START_TEST(a_scan_is_fitted_to_its_model_whole_or_not) {
    e3_random random = {(uint64_t)_i};
    bool whole = _i % 2, scan_first = _i % 4 < 2;
    e3_solid model = make_shape(_i < 8 ? "chair" : "aeroplane", 1), scan = {0};
    add_copy(&scan, &model, (vec3){1, 2, 3}, 1, false, &random);
    sample_surface(&scan, 20000, &random);
    vec3 way = e3_random_direction(&random);
    float heights[256];
    for (int i = 0; i < 256; i++)
        heights[i] = (float)vec3_dot(scan.points[i], way);
    double level = whole ? -INFINITY : e3_quantile(heights, 256, 0.3);
    size_t kept = 0;
    for (size_t i = 0; i < scan.point_count; i++)
        if (vec3_dot(scan.points[i], way) > level)
            scan.points[kept++] = scan.points[i];
    scan.point_count = kept;
    e3sym_comparison found = scan_first ? compared(&scan, &model) : compared(&model, &scan);
    ck_assert_int_eq(found.likeness, whole ? E3SYM_SAME : E3SYM_DIFFERENT);
    e3_isometry move = e3_matrix_load(found.transform, 3);
    move = scan_first ? move : e3_isometry_inverse(&move);
    e3_solid_place(&scan, move.linear, 1, move.shift);
    scan.point_count = 100;
    ck_assert_double_lt(farthest_from(&scan, &model), 0.01);
    e3_solid_free(&model);
    e3_solid_free(&scan);
}
END_TEST

/* Nine teeth with no edge between them. */
static e3_solid make_rack(void) {
    enum {
        STEPS = 9 * 24
    };
    e3_corner outline[STEPS + 3] = {{0, -0.2}, {1.8, -0.2}};
    for (int i = 0; i <= STEPS; i++)
        outline[2 + i] = (e3_corner){1.8 * (STEPS - i) / STEPS, -0.04 * cos(2 * E3_PI * i / 24)};
    e3_solid rack = {0};
    e3_add_prism(&rack, outline, STEPS + 3, 0, 0.2);
    return rack;
}

static e3_solid make_patterned(int which) {
    if (which == 5)
        return make_rack();
    e3_solid solid = which == 0  ? make_shape("gear:23", 1)
                     : which > 2 ? make_worm(which == 3 ? 1 : -1)
                                 : (e3_solid){0};
    if (which == 1 || which == 2)
        e3_add_box(&solid, (vec3){-1, -0.6, 0}, (vec3){1.5, 0.5, 0.05});
    for (int i = 0; which == 1 && i < 7; i++)
        add_rod(&solid, 0.04, 0.02, 0.2, e3_polar(0.3, 2 * E3_PI * i / 7, 0), 24 + 2 * i);
    for (int i = 0; which == 2 && i < 11; i++)
        e3_add_box(&solid, (vec3){0.15 * i - 0.9, -0.4, 0.02}, (vec3){0.15 * i - 0.87, 0.4, 0.4});
    return solid;
}

START_TEST(a_pattern_has_its_count_step_and_hand) {
    static const e3sym_pattern wanted[] = {
        {E3SYM_PATTERN_RING, .count = 23, .step = 2 * E3_PI / 23},
        {E3SYM_PATTERN_RING, .count = 7, .step = 2 * E3_PI / 7},
        {E3SYM_PATTERN_ROW, .count = 11, .step = 0.15},
        {E3SYM_PATTERN_SCREW, .count = 6, .step = 0.2, .hand = 1},
        {E3SYM_PATTERN_SCREW, .count = 6, .step = 0.2, .hand = -1},
        {E3SYM_PATTERN_ROW, .count = 9, .step = 0.2}};
    static const int cases[] = {0, 1, 2, 3, 4, 5, 0, 4, 1, 2}; /* the last four as scans */
    const e3sym_pattern *want = &wanted[cases[_i]];
    e3_random random = {(uint64_t)_i};
    e3_solid upright = make_patterned(cases[_i]), solid = {0};
    mat3 turn = e3_random_rotation(&random);
    e3_solid_append(&solid, &upright, turn, (vec3){3, 2, 1});
    if (_i > 5)
        sample_surface(&solid, 30000, &random);
    e3sym_parts *parts = parts_of(&solid, NULL);
    const e3sym_pattern *found = e3sym_parts_pattern(parts, 0);
    ck_assert(found && !e3sym_parts_pattern(parts, 1));
    ck_assert_int_eq(found->kind, want->kind);
    ck_assert_int_eq(found->count, want->count);
    ck_assert_int_eq(found->hand, want->hand);
    ck_assert_double_eq_tol(found->step, want->step, 0.01 * want->step);
    vec3 way = mat3_apply(turn, want->kind == E3SYM_PATTERN_ROW ? (vec3){1, 0, 0} : Z);
    ck_assert_double_gt(fabs(vec3_dot(vec3_load(found->direction, 3), way)), 0.999);
    if (_i == 1 || _i == 2) /* all but the plate */
        ck_assert(found->members[0] == BOX_TRIANGLES &&
                  found->member_count == solid.triangle_count - BOX_TRIANGLES);
    e3sym_parts_free(parts);
    e3_solid_free(&solid);
    e3_solid_free(&upright);
}
END_TEST

START_TEST(a_scan_of_uneven_pins_has_no_pattern) {
    static const double places[] = {0, 1, 4, 10, 12, 17}; /* no two pairs are equally far apart */
    e3_solid solid = {0};
    e3_add_box(&solid, (vec3){-1, -0.6, 0}, (vec3){1.5, 0.5, 0.05});
    for (int i = 0; i < 6; i++)
        add_rod(&solid, 0.05, 0.02, 0.2, (vec3){places[i] / 8 - 0.8, 0.1, 0}, 24);
    sample_surface(&solid, 12000, &(e3_random){1});
    e3sym_parts *parts = parts_of(&solid, NULL);
    ck_assert_uint_eq(e3sym_parts_get_info(parts)->pattern_count, 0);
    e3sym_parts_free(parts);
    e3_solid_free(&solid);
}
END_TEST

START_TEST(a_scanned_nut_has_its_thread) {
    e3_solid nut = make_worm(-1);
    e3_add_lathe(&nut, (e3_corner[]){{0.33, 0}, {0.65, 0}, {0.65, 1.3}, {0.33, 1.3}}, 4, 6);
    sample_surface(&nut, 20000, &(e3_random){1});
    e3sym_parts *parts = parts_of(&nut, NULL);
    const e3sym_pattern *found;
    for (size_t i = 0; (found = e3sym_parts_pattern(parts, i)) && !found->hand;)
        i++;
    ck_assert(found && found->hand == -1 && fabs(found->step - 0.2) < 0.002);
    e3sym_parts_free(parts);
    e3_solid_free(&nut);
}
END_TEST

enum {
    SUBUNIT = 12,
    MOST_ATOMS = 24 * SUBUNIT
};

typedef struct {
    vec3 points[MOST_ATOMS];
    int32_t labels[MOST_ATOMS];
    int count;
} assembly;

static e3sym_shape shape_of(const assembly *a) {
    return (e3sym_shape){.size = sizeof(e3sym_shape),
                         .points = a->points,
                         .point_count = (size_t)a->count,
                         .dimensions = 3,
                         .labels = a->labels};
}

/* Of subunits that are chains with bonds of 1, in a random pose and order. */
static void assemble(assembly *a, int count, int starts, double twist, double rise, uint64_t seed) {
    e3_random random = {seed};
    mat3 pose = e3_random_rotation(&random);
    a->count = 0;
    for (int k = 0; k < count * starts; k++) {
        int layer = k / starts;
        mat3 turn = mat3_rotation(Z, twist * layer + 2 * E3_PI * k / starts);
        vec3 atom = {6, 0, rise * layer};
        for (int i = 0; i < SUBUNIT; i++) {
            atom = vec3_add(atom, vec3_unit((vec3){0.8, sin(i * i), 0.4 * cos(2 * i)}));
            int at = (int)e3_random_below(&random, (uint32_t)a->count + 1);
            a->points[a->count] = a->points[at];
            a->labels[a->count++] = a->labels[at];
            a->points[at] = vec3_step(mat3_apply(pose, mat3_apply(turn, atom)), 0.01,
                                      e3_random_direction(&random));
            a->labels[at] = i % 5;
        }
    }
}

START_TEST(subunits_make_a_screw_a_ring_or_a_row) {
    static const struct {
        e3sym_pattern_kind kind;
        int count, starts;
        double twist, rise;
    } cases[] = {{E3SYM_PATTERN_SCREW, 9, 1, -2.91, 2},   /* as actin */
                 {E3SYM_PATTERN_SCREW, 24, 1, 0.55, 0.3}, /* as a rod virus */
                 {E3SYM_PATTERN_SCREW, 6, 1, -0.02, 2.5}, /* as an amyloid */
                 {E3SYM_PATTERN_SCREW, 5, 3, 0.4, 3},
                 {E3SYM_PATTERN_RING, 7, 1, 2 * E3_PI / 7, 0},
                 {E3SYM_PATTERN_ROW, 5, 1, 0, 3}};
    static assembly a;
    double twist = cases[_i].twist, rise = cases[_i].rise;
    assemble(&a, cases[_i].count, cases[_i].starts, twist, rise, (uint64_t)_i);
    e3sym_shape shape = shape_of(&a);
    e3sym_options options;
    e3sym_options_init(&options, sizeof options);
    options.kind = E3SYM_KIND_DISCRETE;
    e3sym_parts *parts;
    REQUIRE_OK(e3sym_parts_create(&shape, &options, &parts, &error));
    const e3sym_pattern *found = e3sym_parts_pattern(parts, 0),
                        *ring = e3sym_parts_pattern(parts, 1);
    ck_assert(found && found->kind == cases[_i].kind && found->count == cases[_i].count);
    ck_assert_int_eq(found->member_count, a.count);
    bool screw = found->kind == E3SYM_PATTERN_SCREW;
    double step = screw ? 2 * E3_PI * rise / fabs(twist) : twist + rise;
    ck_assert_double_eq_tol(found->step, step, 0.03 * step);
    ck_assert_double_eq_tol(found->hand * found->twist, screw ? twist : 0, 0.002);
    ck_assert(cases[_i].starts == 1 ? !ring : ring && ring->count == cases[_i].starts);
    e3sym_parts_free(parts);
}
END_TEST

START_TEST(atoms_compare_in_any_order_and_pose) {
    static const e3sym_likeness wanted[] = {E3SYM_SAME, E3SYM_MIRRORED, E3SYM_DIFFERENT,
                                            E3SYM_DIFFERENT};
    static assembly a, b;
    assemble(&a, 1, 5, 0, 0, 1);
    assemble(&b, 1, 5, 0, 0, 2);
    for (int i = 0; _i == 1 && i < b.count; i++)
        b.points[i].x = 3 - b.points[i].x;
    b.labels[7] += _i == 2 ? 9 : 0;
    b.points[7].y += _i == 3 ? 0.4 : 0;
    e3sym_shape first = shape_of(&a), second = shape_of(&b);
    e3sym_comparison *found;
    REQUIRE_OK(e3sym_compare(&first, &second, NULL, &found, &error));
    ck_assert_int_eq(found->likeness, wanted[_i]);
    ck_assert_uint_eq(found->difference_count > 0, _i > 1);
    for (size_t i = 0; i < found->difference_count; i++)
        ck_assert_double_lt(vec3_distance(vec3_load(found->differences[i].center, 3), b.points[7]),
                            0.5);
    e3_isometry move = e3_matrix_load(found->transform, 3);
    int landed = 0;
    for (int i = 0; i < a.count * b.count; i++)
        landed +=
            a.labels[i / b.count] == b.labels[i % b.count] &&
            vec3_distance(e3_move(&move, a.points[i / b.count]), b.points[i % b.count]) < 0.05;
    ck_assert_int_eq(landed, a.count - (_i > 1));
    e3sym_comparison_free(found);
}
END_TEST

static const vec3 PLACES[] = {
    {-1.3, -0.9, 0}, {0, -1, 0}, {1.3, -0.8, 0}, {-0.7, 0.9, 0}, {0.8, 0.9, 0}};

/* Two cans, a bowl and two boxes, on a sheet. */
static e3_solid make_table(void) {
    e3_solid scene = {0}, one = {0};
    add_rod(&scene, 0.25, 0, 0.6, PLACES[0], 48);
    add_rod(&scene, 0.35, 0, 0.35, PLACES[1], 48);
    e3_add_lathe(&one,
                 (e3_corner[]){{0, 0}, {0.2, 0}, {0.4, 0.3}, {0.37, 0.3}, {0.18, 0.08}, {0, 0.08}},
                 6, 48);
    e3_solid_append(&scene, &one, mat3_identity(), PLACES[2]);
    e3_add_box(&scene, vec3_add(PLACES[3], (vec3){-0.4, -0.2, 0}),
               vec3_add(PLACES[3], (vec3){0.4, 0.2, 0.55}));
    e3_add_box(&scene, vec3_add(PLACES[4], (vec3){-0.22, -0.35, 0}),
               vec3_add(PLACES[4], (vec3){0.22, 0.35, 0.3}));
    uint32_t first = (uint32_t)scene.point_count;
    for (int i = 0; i < 4; i++)
        e3_solid_add_point(&scene, (vec3){i & 1 ? 2.2 : -2.2, i & 2 ? 1.8 : -1.8, 0});
    e3_solid_add_triangle(&scene, first, first + 1, first + 3);
    e3_solid_add_triangle(&scene, first, first + 3, first + 2);
    e3_solid_free(&one);
    return scene;
}

static e3_solid capture(const e3_solid *scene, vec3 eye) {
    enum {
        SIDE = 280
    };
    static e3_fragment seen[SIDE * SIDE];
    static vec3f corners[1024];
    ck_assert_uint_le(scene->point_count, 1024);
    for (size_t i = 0; i < scene->point_count; i++)
        corners[i] = vec3_narrow(scene->points[i]);
    e3_lens lens = {mat3_frame(eye, vec3_cross(Z, eye)), {0, 0, 0}, SIDE / 5.0, SIDE, SIDE};
    e3_depth_clear(&lens, seen);
    e3_depth_draw_mesh(&lens, corners, scene->triangles[0], (int)scene->triangle_count, seen);
    e3_solid points = {0};
    e3_random random = {1};
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++)
            if (seen[y * SIDE + x].owner >= 0)
                e3_solid_add_point(
                    &points,
                    e3_lens_unproject(&lens, (vec3){x + 0.5, y + 0.5,
                                                    seen[y * SIDE + x].depth +
                                                        0.05 * e3_random_normal(&random)}));
    return points;
}

START_TEST(five_objects_on_a_table_are_five_parts) {
    static const vec3 eye = {60, -80, 110};
    e3_solid table = make_table(), seen = _i ? capture(&table, eye) : copy_of(&table);
    e3sym_options options;
    e3sym_options_init(&options, sizeof options);
    options.sensor = _i ? (const double[]){eye.x, eye.y, eye.z} : NULL;
    e3sym_parts *parts = parts_of(&seen, &options);
    const e3sym_parts_info *info = e3sym_parts_get_info(parts);
    ck_assert(info->has_ground && info->ground[2] > 0.999 && fabs(info->ground[3]) < 0.01);
    ck_assert_uint_eq(info->part_count, 5);
    for (size_t i = 0; i < 5; i++) {
        const e3sym_body *body = e3sym_parts_body(parts, i);
        int place = 0;
        while (place < 4 &&
               hypot(body->center[0] - PLACES[place].x, body->center[1] - PLACES[place].y) > 0.3)
            place++;
        /* The ground hides whether the underside is like the top. */
        const char *group = e3sym_result_overall(body->result)->group;
        ck_assert_msg(place < 3 ? strstr(group, "inf") != NULL
                                : !strcmp(group, "C2v") || !strcmp(group, "D2h"),
                      "object %d is %s", place, group);
    }
    e3sym_parts_free(parts);
    e3_solid_free(&table);
    e3_solid_free(&seen);
}
END_TEST

START_TEST(the_rail_of_a_scanned_ladder_is_no_ground) {
    e3_random random = {1};
    e3_solid ladder = {0};
    for (int side = -20; side <= 20; side += 40)
        e3_add_box(&ladder, (vec3){-150, side - 1.5, -3}, (vec3){150, side + 1.5, 3});
    for (int x = -126; x <= 126; x += 28)
        e3_add_box(&ladder, (vec3){x - 1, -19, -1}, (vec3){x + 1, 19, 1});
    sample_surface(&ladder, 20000, &random);
    e3sym_parts *parts = parts_of(&ladder, NULL);
    ck_assert(!e3sym_parts_get_info(parts)->has_ground);
    ck_assert_str_eq(e3sym_result_summary(e3sym_parts_body(parts, 0)->result)->group, "D2h");
    e3sym_parts_free(parts);
    e3_solid_free(&ladder);
}
END_TEST

START_TEST(molecules_are_split_at_their_contacts) {
    e3_solid atoms = {0};
    for (int i = 0; i < 3; i++)
        for (int k = -1; k <= 1; k++)
            e3_solid_add_point(&atoms, (vec3){3.1 * i, 0.76 * k, k ? 0.59 * (1 - 2 * (i % 2)) : 0});
    e3sym_parts *parts = parts_of(&atoms, NULL);
    const e3sym_parts_info *info = e3sym_parts_get_info(parts);
    ck_assert(info->part_count == 3 && info->design_count == 1 && !info->has_ground);
    ck_assert_str_eq(e3sym_result_summary(e3sym_parts_body(parts, 2)->result)->group, "C2v");
    e3sym_parts_free(parts);
    e3_solid_free(&atoms);
}
END_TEST

START_TEST(a_picture_paints_the_parts_and_their_patterns) {
    enum {
        SIDE = 64
    };
    e3_solid solid = make_patterned(2);
    e3sym_shape shape = e3_solid_shape(&solid);
    e3sym_parts *parts = parts_of(&solid, NULL);
    uint8_t pixels[SIDE * SIDE][3], colors[256][3];
    ck_assert_uint_le(solid.point_count, 256);
    REQUIRE_OK(e3sym_parts_render(&shape, parts, SIDE, SIDE, NULL, pixels[0], &error));
    int red = 0, blue = 0;
    for (int i = 0; i < SIDE * SIDE; i++) {
        red += pixels[i][0] > pixels[i][2] + 60;
        blue += pixels[i][2] > pixels[i][0] + 30;
    }
    ck_assert(red > 200 && blue > 100);
    REQUIRE_OK(e3sym_parts_colors(parts, colors[0], &error));
    ck_assert_int_gt(colors[0][2], colors[0][0]);
    shape.triangle_count--;
    ck_assert_int_eq(e3sym_parts_render(&shape, parts, SIDE, SIDE, NULL, pixels[0], NULL),
                     E3SYM_ERROR_ARGUMENT);
    e3sym_parts_free(parts);
    e3_solid_free(&solid);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("parts");
    TCase *quick = tcase_create("parts"), *slow = tcase_create("scenes");
    tcase_add_test(quick, pieces_that_touch_or_hollow_each_other_are_one_body);
    tcase_add_test(quick, molecules_are_split_at_their_contacts);
    tcase_add_test(quick, a_picture_paints_the_parts_and_their_patterns);
    tcase_add_loop_test(slow, copies_share_a_design_and_only_a_chiral_one_is_mirrored, 0, 2);
    tcase_add_loop_test(quick, subunits_make_a_screw_a_ring_or_a_row, 0, 6);
    tcase_add_loop_test(quick, atoms_compare_in_any_order_and_pose, 0, 4);
    tcase_add_test(slow, a_scan_of_uneven_pins_has_no_pattern);
    tcase_add_test(slow, the_rail_of_a_scanned_ladder_is_no_ground);
    tcase_add_test(slow, a_scanned_nut_has_its_thread);
    tcase_add_test(slow, worms_compare_by_their_hands);
    tcase_add_loop_test(slow, one_more_small_feature_is_another_design, 0, 2);
    tcase_add_loop_test(slow, a_scan_is_fitted_to_its_model_whole_or_not, 0, 16);
    tcase_add_test(slow, scans_give_their_best_fit_and_its_error);
    tcase_add_loop_test(slow, a_pattern_has_its_count_step_and_hand, 0, 10);
    tcase_add_loop_test(slow, five_objects_on_a_table_are_five_parts, 0, 2);
    tcase_set_tags(slow, "slow");
    suite_add_tcase(suite, quick);
    suite_add_tcase(suite, slow);
    return suite;
}
