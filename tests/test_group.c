/* The group algebra, against brute force on the elements' matrices. */
#include "base/random.h"
#include "group/group.h"
#include "support/suite.h"

typedef struct {
    const char *name;
    e3_family family;
    int order, size, mirrors, axes;
} known_group;

static const known_group known[] = {
    {"C1", E3_CN, 1, 1, 0, 0},        {"C2", E3_CN, 2, 2, 0, 1},
    {"C7", E3_CN, 7, 7, 0, 1},        {"Cs", E3_CNH, 1, 2, 1, 0},
    {"C2h", E3_CNH, 2, 4, 1, 1},      {"C3h", E3_CNH, 3, 6, 1, 1},
    {"C4h", E3_CNH, 4, 8, 1, 1},      {"Ci", E3_S2N, 1, 2, 0, 0},
    {"S4", E3_S2N, 2, 4, 0, 1},       {"S6", E3_S2N, 3, 6, 0, 1},
    {"S24", E3_S2N, 12, 24, 0, 1},    {"C2v", E3_CNV, 2, 4, 2, 1},
    {"C5v", E3_CNV, 5, 10, 5, 1},     {"C6v", E3_CNV, 6, 12, 6, 1},
    {"D2", E3_DN, 2, 4, 0, 3},        {"D3", E3_DN, 3, 6, 0, 4},
    {"D2h", E3_DNH, 2, 8, 3, 3},      {"D3h", E3_DNH, 3, 12, 4, 4},
    {"D12h", E3_DNH, 12, 48, 13, 13}, {"D99h", E3_DNH, 99, 396, 100, 100},
    {"D2d", E3_DND, 2, 8, 2, 3},      {"D3d", E3_DND, 3, 12, 3, 4},
    {"D6d", E3_DND, 6, 24, 6, 7},     {"D256d", E3_DND, 256, 1024, 256, 257},
    {"T", E3_T, 0, 12, 0, 7},         {"Td", E3_TD, 0, 24, 6, 7},
    {"Th", E3_TH, 0, 24, 3, 7},       {"O", E3_O, 0, 24, 0, 13},
    {"Oh", E3_OH, 0, 48, 9, 13},      {"I", E3_I, 0, 60, 0, 31},
    {"Ih", E3_IH, 0, 120, 15, 31},    {"Cinfv", E3_CINFV, 0, 0, 1, 1},
    {"Dinfh", E3_DINFH, 0, 0, 2, 2},  {"Kh", E3_KH, 0, 0, 1, 1}};

enum {
    KNOWN = sizeof known / sizeof *known,
    FINITE = KNOWN - 3
};

static const vec3 x_axis = {1, 0, 0}, z_axis = {0, 0, 1}, origin = {0, 0, 0};

static e3_group posed(int index, e3_random *random) {
    mat3 frame = e3_random_rotation(random);
    return (e3_group){known[index].family, known[index].order, frame,
                      vec3_scale(e3_random_direction(random), 0.2)};
}

static double gap(mat3 a, mat3 b) {
    return vec3_distance(a.row[0], b.row[0]) + vec3_distance(a.row[1], b.row[1]) +
           vec3_distance(a.row[2], b.row[2]);
}

static bool is_among(const mat3 *list, int count, mat3 m) {
    for (int i = 0; i < count; i++)
        if (fabs(list[i].row[0].x - m.row[0].x) < 1e-7 && gap(list[i], m) < 1e-7)
            return true;
    return false;
}

static int closure(const e3_isometry *seeds, int seed_count, mat3 *all) {
    int count = 1;
    all[0] = mat3_identity();
    for (int i = 0; i < count; i++)
        for (int s = 0; s < seed_count; s++) {
            all[count] = mat3_multiply(seeds[s].linear, all[i]);
            count += count < E3_MAX_ELEMENTS && !is_among(all, count, all[count]);
        }
    return count;
}

static void assert_name(const e3_group *group, int dimensions, const char *wanted) {
    char name[32];
    e3_group_name(group, dimensions, name);
    ck_assert_str_eq(name, wanted);
}

static void assert_join(e3_group a, e3_group b, double slack, const char *wanted) {
    e3_group joined;
    for (int swap = 0; swap < 2; swap++) {
        ck_assert(e3_group_join(swap ? &b : &a, swap ? &a : &b, slack, &joined) == !!wanted);
        if (wanted) {
            assert_name(&joined, 3, wanted);
            ck_assert(e3_group_contains(&joined, swap ? &b : &a, 0));
        }
    }
}

START_TEST(has_its_name_size_mirrors_and_axes) {
    e3_random random = {1};
    e3_group group = posed(_i, &random);
    vec3 normals[E3_MAX_AXES];
    e3_group_axis axes[E3_MAX_AXES];
    assert_name(&group, 3, known[_i].name);
    ck_assert_int_eq(e3_group_size(&group), known[_i].size);
    ck_assert_int_eq(e3_group_mirrors(&group, normals), known[_i].mirrors);
    ck_assert_int_eq(e3_group_axes(&group, axes), known[_i].axes);
    for (int i = 0; i < known[_i].mirrors; i++) {
        e3_group mirror = e3_group_of_mirror(normals[i], group.center);
        ck_assert(e3_group_contains(&group, &mirror, 0));
    }
    for (int i = 0; i < known[_i].axes; i++) {
        e3_group turn = e3_group_of_rotation(axes[i].direction, group.center, axes[i].order);
        ck_assert(e3_group_contains(&group, &turn, 0));
        ck_assert(i == 0 || !axes[i - 1].order || axes[i - 1].order >= axes[i].order);
        int m = axes[i].improper_order;
        if (m) {
            mat3 rotation = mat3_rotation(axes[i].direction, 2 * E3_PI / m);
            e3_isometry move = e3_isometry_about(
                mat3_multiply(mat3_mirror(axes[i].direction), rotation), group.center);
            ck_assert(e3_group_of_isometry(&move, 1e-9, &turn));
            ck_assert(e3_group_contains(&group, &turn, 0));
        }
    }
}
END_TEST

START_TEST(elements_are_what_three_witnesses_generate) {
    e3_random random = {2};
    e3_group group = posed(_i, &random);
    static mat3 all[E3_MAX_ELEMENTS + 1], listed[E3_MAX_ELEMENTS];
    e3_isometry witnesses[3];
    int size = closure(witnesses, e3_group_witnesses(&group, 3, witnesses), all);
    ck_assert_int_eq(size, known[_i].size);
    ck_assert(is_among(all, size, mat3_scale(all[0], -1)) == e3_group_has_inversion(&group));
    for (int i = 0; i < size; i++) {
        e3_isometry move = e3_group_element(&group, i);
        ck_assert(is_among(all, i ? size : 1, move.linear) && !is_among(listed, i, move.linear));
        ck_assert(vec3_distance(e3_move(&move, group.center), group.center) < 1e-12);
        listed[i] = move.linear;
        int order = 1;
        for (mat3 power = move.linear; gap(power, all[0]) > 1e-7; order++)
            power = mat3_multiply(power, move.linear);
        ck_assert_int_eq(e3_group_element_order(&group, i), order);
        e3_group cyclic;
        if (i > 0) {
            ck_assert(e3_group_of_isometry(&move, 1e-9, &cyclic));
            ck_assert_int_eq(e3_group_size(&cyclic), order);
            ck_assert(e3_group_contains(&group, &cyclic, 0));
            int main_order = 0;
            e3_isometry generator = e3_group_main_element(&cyclic, &main_order);
            ck_assert(main_order == order && is_among(all, size, generator.linear));
        }
    }
}
END_TEST

START_TEST(witnesses_are_distinct_members) {
    e3_random random = {3};
    e3_group group = posed(_i, &random);
    e3_isometry witnesses[24];
    mat3 seen[49] = {mat3_identity()};
    int count = e3_group_witnesses(&group, 24, witnesses);
    ck_assert_int_ge(count, known[_i].size ? e3_min_int(24, known[_i].size / 2) : 24);
    for (int i = 0; i < count; i++) {
        e3_group cyclic;
        ck_assert(!is_among(seen, 1 + 2 * i, witnesses[i].linear));
        seen[1 + 2 * i] = witnesses[i].linear;
        seen[2 + 2 * i] = mat3_transposed(witnesses[i].linear);
        ck_assert(e3_group_of_isometry(&witnesses[i], known[_i].size ? 1e-9 : 0.02, &cyclic));
        ck_assert(e3_group_contains(&group, &cyclic, 0));
    }
}
END_TEST

/* The subgroup that up to two random elements generate. */
static e3_group subgroup(const e3_group *whole, e3_random *random, e3_isometry seeds[2]) {
    e3_group group = e3_group_trivial(), cyclic;
    for (int i = 0; i < 2; i++) {
        int index = (int)e3_random_below(random, (uint32_t)e3_group_size(whole));
        seeds[i] = e3_group_element(whole, i && e3_random_below(random, 2) ? 0 : index);
        if (e3_group_of_isometry(&seeds[i], 1e-9, &cyclic))
            ck_assert(e3_group_join(&group, &cyclic, 1e-6, &group));
    }
    return group;
}

START_TEST(join_of_subgroups_is_their_closure) {
    e3_random random = {4};
    static mat3 all[E3_MAX_ELEMENTS + 1];
    for (int trial = 0; trial < (known[_i].size > 120 ? 20 : 400); trial++) {
        e3_group whole = posed(_i, &random), joined;
        e3_isometry seeds[4];
        e3_group a = subgroup(&whole, &random, seeds), b = subgroup(&whole, &random, seeds + 2);
        int size = closure(seeds, 4, all);
        double slack = known[_i].size > 120 ? 1e-5 : 0.005;
        mat3 nudge = mat3_rotation(e3_random_direction(&random), slack / 5);
        e3_group rough = b;
        rough.frame = mat3_multiply(b.frame, nudge);
        ck_assert(e3_group_join(&a, &rough, slack, &joined));
        ck_assert_int_eq(e3_group_size(&joined), size);
        ck_assert(e3_group_contains(&joined, &a, 0) && e3_group_contains(&joined, &b, 2 * slack));
        ck_assert(e3_group_join(&a, &b, slack, &joined));
        ck_assert(e3_group_contains(&whole, &joined, 0));
        ck_assert(e3_group_contains(&a, &b, slack) == (e3_group_size(&a) == size));
    }
}
END_TEST

static e3_group upright_mirror(double azimuth) {
    return e3_group_of_mirror((vec3){cos(azimuth), sin(azimuth), 0}, origin);
}

START_TEST(slack_gives_the_lowest_order) {
    assert_join(upright_mirror(0), upright_mirror(E3_PI / 99), 1e-4, "C99v");
    assert_join(upright_mirror(0), upright_mirror(E3_PI * 20 / 61), 1e-4, "C61v");
    assert_join(upright_mirror(0), upright_mirror(E3_PI * 20 / 61), 0.03, "C3v");
    assert_join(upright_mirror(0), upright_mirror(0.01), 0.03, "Cs");
    assert_join(upright_mirror(0), upright_mirror(1), 1e-6, NULL);
}
END_TEST

START_TEST(a_free_spin_comes_from_the_other_group) {
    e3_group disc = {E3_CNH, 47, mat3_identity(), origin}, mirror = upright_mirror(1), joined;
    ck_assert(e3_group_join(&disc, &mirror, 0.035, &joined));
    assert_name(&joined, 3, "D47h");
    ck_assert(e3_group_contains(&joined, &mirror, 0));
}
END_TEST

START_TEST(joins_on_one_axis) {
    e3_group c4 = e3_group_of_rotation(z_axis, origin, 4);
    assert_join(c4, e3_group_of_rotation((vec3){0, 0.01, -1}, origin, 6), 0.02, "C12");
    assert_join(c4, e3_group_of_rotation(z_axis, origin, 99), 0.02, NULL);
    assert_join(c4, e3_group_of_rotation(z_axis, (vec3){0.1, 0, 0}, 2), 0.02, NULL);
    assert_join(c4, e3_group_of_rotation(x_axis, origin, 5), 0.02, NULL);
    assert_join(upright_mirror(0), e3_group_of_mirror(x_axis, (vec3){0.1, 0, 0}), 0.02, NULL);
}
END_TEST

START_TEST(joins_with_continuous_groups) {
    e3_group round = e3_group_of_rotation(z_axis, origin, 0), ball = e3_group_trivial();
    ball.family = E3_KH;
    assert_join(round, e3_group_of_mirror((vec3){1, 2, 0.01}, origin), 0.02, "Cinfv");
    assert_join(round, e3_group_of_rotation(z_axis, origin, 7), 0.02, "Cinfv");
    assert_join(round, e3_group_of_mirror(z_axis, (vec3){0, 0, 0.3}), 0.02, "Dinfh");
    assert_join(round, e3_group_of_rotation(x_axis, origin, 2), 0.02, "Dinfh");
    assert_join(round, e3_group_of_rotation(x_axis, origin, 3), 0.02, "Kh");
    assert_join(round, e3_group_of_rotation(x_axis, origin, 0), 0.02, "Kh");
    assert_join(round, e3_group_of_mirror((vec3){1, 0, 1}, (vec3){0.1, 0, 0}), 0.02, "Kh");
    assert_join(round, e3_group_of_mirror(x_axis, (vec3){0.1, 0, 0}), 0.02, NULL);
    assert_join(ball, round, 0.02, "Kh");
}
END_TEST

START_TEST(screws_glides_and_the_identity_make_no_group) {
    e3_group group;
    ck_assert(!e3_group_of_isometry(&(e3_isometry){mat3_identity(), origin}, 0.02, &group));
    ck_assert(!e3_group_of_isometry(&(e3_isometry){mat3_mirror(z_axis), x_axis}, 0.02, &group));
    ck_assert(!e3_group_of_isometry(&(e3_isometry){mat3_rotation(z_axis, 2), z_axis}, 0.1, &group));
}
END_TEST

START_TEST(names_in_the_plane) {
    e3_group line = upright_mirror(1), turn = e3_group_of_rotation(z_axis, origin, 5);
    assert_name(&line, 2, "D1");
    assert_name(&turn, 2, "C5");
    ck_assert(e3_group_join(&line, &turn, 0.01, &turn));
    assert_name(&turn, 2, "D5");
    turn = e3_group_of_rotation(z_axis, origin, 0);
    assert_name(&turn, 2, "Dinf");
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("group");
    TCase *all = tcase_create("all");
    tcase_add_loop_test(all, has_its_name_size_mirrors_and_axes, 0, KNOWN);
    tcase_add_loop_test(all, elements_are_what_three_witnesses_generate, 0, FINITE);
    tcase_add_loop_test(all, witnesses_are_distinct_members, 0, KNOWN);
    tcase_add_loop_test(all, join_of_subgroups_is_their_closure, 0, FINITE);
    tcase_add_test(all, slack_gives_the_lowest_order);
    tcase_add_test(all, a_free_spin_comes_from_the_other_group);
    tcase_add_test(all, joins_on_one_axis);
    tcase_add_test(all, joins_with_continuous_groups);
    tcase_add_test(all, screws_glides_and_the_identity_make_no_group);
    tcase_add_test(all, names_in_the_plane);
    suite_add_tcase(suite, all);
    return suite;
}
