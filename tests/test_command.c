/* Runs the e3sym that was built beside this program, as a user would. */
#include "support/folder.h"
#include "support/require.h"
#include "support/suite.h"

#include <fcntl.h>
#include <jansson.h>
#include <libgen.h>
#include <limits.h>
#include <math.h>
#include <spawn.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static const char KITE[] = "0 3\n1 1\n-1 1\n2 -1\n-2 -1\n";

/* Of the last run. */
static char *out, *err;

static int run_with(const char *output_path, const char **arguments) {
    char self[PATH_MAX] = {0}, command[PATH_MAX + 16];
    REQUIRE(readlink("/proc/self/exe", self, sizeof self - 1) > 0);
    snprintf(command, sizeof command, "%s/../e3sym", dirname(self));
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, output_path,
                                     O_WRONLY | O_CREAT | O_TRUNC, 0600);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, ".err", O_WRONLY | O_CREAT | O_TRUNC,
                                     0600);
    pid_t child;
    int status;
    REQUIRE(!posix_spawn(&child, command, &actions, NULL, (char **)arguments, environ));
    posix_spawn_file_actions_destroy(&actions);
    REQUIRE(waitpid(child, &status, 0) == child && WIFEXITED(status));
    free(out);
    free(err);
    out = contents_of(".out", NULL);
    err = contents_of(".err", NULL);
    return WEXITSTATUS(status);
}

#define RUN(...) run_with(".out", (const char *[]){"e3sym", __VA_ARGS__, NULL})
#define ASSERT_RUNS(...) ck_assert_msg(RUN(__VA_ARGS__) == 0, "%s%s", out, err)
#define ASSERT_HAS(text, part) ck_assert_msg(strstr(text, part), "no '%s' in: %s", part, text)

/* A field of one line of the last run's JSON. It lives until the next call. */
static json_t *field(int line, const char *name) {
    static json_t *parsed;
    const char *start = out;
    for (int i = 0; i < line; i++)
        REQUIRE((start = strchr(start, '\n')) && *++start);
    json_decref(parsed);
    parsed = json_loadb(start, strcspn(start, "\n"), 0, NULL);
    ck_assert_msg(json_object_get(parsed, name), "no %s in: %s", name, start);
    return json_object_get(parsed, name);
}

static const char *text_field(int line, const char *name) {
    return json_string_value(field(line, name));
}

static double number_field(const char *name) {
    return json_number_value(field(0, name));
}

static void enter_a_folder_with_a_chair(void) {
    REQUIRE(!chdir(temporary_path("")));
    ASSERT_RUNS("sample", "chair", "-o", "chair.ply");
}

START_TEST(every_verb_has_help) {
    ASSERT_RUNS("--version");
    ASSERT_HAS(out, "e3sym " E3SYM_VERSION);
    ASSERT_RUNS("--help");
    char *verbs = strdup(strstr(out, "Verbs:\n") + strlen("Verbs:\n")), verb[32];
    int count = 0;
    for (const char *line = verbs; *line == ' '; line = strchr(line, '\n') + 1, count++) {
        REQUIRE(sscanf(line, "%31s", verb) == 1);
        ASSERT_RUNS(verb, "--help");
        ASSERT_HAS(out, verb);
        ASSERT_HAS(out, "\n  --");
    }
    ck_assert_int_ge(count, 11);
    free(verbs);
}
END_TEST

START_TEST(wrong_usage_has_status_two) {
    const char *cases[][8] = {
        {"no verb 'find'", "find", "chair.ply"},
        {"needs FILE", "detect"},
        {"no option '--fast'", "detect", "--fast", "chair.ply"},
        {"needs a value", "detect", "chair.ply", "--method"},
        {"auto|e3sym|spectral", "detect", "--method", "pca", "chair.ply"},
        {"takes a number", "detect", "--tolerance", "0,5", "chair.ply"},
        {"from 0 to 1", "detect", "--tolerance", "5", "chair.ply"},
        {"not negative", "detect", "--threads", "-1", "chair.ply"},
        {"three numbers", "detect", "--sensor", "1,2", "chair.ply"},
        {"needs -o", "symmetrize", "chair.ply"},
        {"2 inputs", "align", "chair.ply", "chair.ply", "-o", "x.ply"},
        {"--use takes", "pairs", "--use", "plane:0", "chair.ply"},
        {"needs --plane", "check", "chair.ply"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        ck_assert_msg(run_with(".out", cases[i]) == 2, "%s", cases[i][0]);
        ASSERT_HAS(err, cases[i][0]);
        ck_assert_str_eq(out, "");
    }
}
END_TEST

START_TEST(a_batch_keeps_its_order_and_outlives_a_bad_file) {
    ASSERT_RUNS("sample", "gear:17", "-o", "gear.STL");
    temporary_file("empty.obj", "", 0);
    ck_assert_int_eq(RUN("detect", "--json", "--threads", "3", "--elements", "gear.STL",
                         "absent.ply", "chair.ply", "empty.obj"),
                     1);
    ck_assert_str_eq(text_field(0, "group"), "D17h");
    ck_assert_uint_eq(json_array_size(field(0, "elements")), 68);
    ASSERT_HAS(text_field(1, "error"), "absent.ply");
    ck_assert_str_eq(text_field(2, "group"), "Cs");
    json_t *normal = json_object_get(json_array_get(field(2, "planes"), 0), "normal");
    ck_assert_double_eq_tol(json_number_value(json_array_get(normal, 0)), 1, 1e-6);
    ck_assert_str_eq(text_field(3, "file"), "empty.obj");
    ck_assert_str_eq(err, "");
}
END_TEST

START_TEST(folders_are_searched) {
    REQUIRE(!mkdir("more", 0700));
    ck_assert_int_eq(RUN("info", "more"), 1);
    ASSERT_HAS(err, "no shape files");
    ASSERT_RUNS("sample", "table", "-o", "more/table.obj");
    ASSERT_RUNS("info", "--json", ".");
    ck_assert_str_eq(text_field(0, "file"), "./chair.ply");
    ck_assert_str_eq(text_field(1, "file"), "./more/table.obj");
    REQUIRE(!remove("more/table.obj") && !rmdir("more"));
}
END_TEST

START_TEST(a_file_name_stays_text) {
    const char *names[] = {"=a \"b\",\n\033c.ply", "caf\xe9.ply", "caf\xc3\xa9.ply"};
    for (int i = 0; i < 3; i++)
        REQUIRE(!link("chair.ply", names[i]));
    ck_assert_int_eq(RUN("detect", "--json", names[0], names[1], names[2], "\xff.ply"), 1);
    ck_assert_str_eq(text_field(0, "file"), names[0]);
    ck_assert_str_eq(text_field(1, "file"), "caf\\xe9.ply");
    ck_assert_str_eq(text_field(2, "file"), names[2]);
    ASSERT_HAS(text_field(3, "error"), "\\xff.ply");
    ASSERT_RUNS("detect", "--csv", names[0]);
    ASSERT_HAS(out, "\n\"'=a \"\"b\"\",\n\033c.ply\",Cs,");
    ASSERT_RUNS("detect", names[0]);
    ASSERT_HAS(out, "\\x0a\\x1bc.ply: Cs");
}
END_TEST

START_TEST(every_row_of_csv_has_every_column) {
    temporary_file("kite.txt", KITE, strlen(KITE));
    ASSERT_RUNS("sample", "propeller", "-o", "fan.ply");
    ck_assert_int_eq(RUN("detect", "--csv", "chair.ply", "kite.txt", "fan.ply", "absent.ply"), 1);
    int rows = 0, commas = 0;
    for (const char *letter = out; *letter; letter++) {
        commas += *letter == ',';
        if (*letter == '\n')
            ck_assert_int_eq(commas, 26 * ++rows);
    }
    ck_assert_int_eq(rows, 5);
}
END_TEST

START_TEST(check_answers_with_its_status) {
    ASSERT_RUNS("check", "--plane", "1,0,0,0", "chair.ply");
    ck_assert_int_eq(RUN("check", "--plane", "1,0.1,0,0.02", "chair.ply"), 3);
    ck_assert_int_eq(RUN("check", "--rotation", "2,0,0,1,0,0,0", "chair.ply"), 3);
    ck_assert_int_eq(RUN("check", "--plane", "1,0,0", "chair.ply"), 1);
    ASSERT_RUNS("check", "--json", "--refine", "--plane", "1,0.05,0,0.01", "chair.ply");
    ck_assert_double_eq_tol(number_field("offset"), 0, 1e-4);
}
END_TEST

START_TEST(the_input_is_written_over_only_when_asked) {
    size_t size;
    char *before = contents_of("chair.ply", &size);
    REQUIRE(!symlink("chair.ply", "link.ply"));
    const char *verbs[] = {"align", "deviation", "symmetrize", "complete", "pairs", "view"};
    for (size_t i = 0; i < sizeof verbs / sizeof *verbs; i++)
        ck_assert_int_eq(RUN(verbs[i], "chair.ply", "-o", "./link.ply"), 2);
    ck_assert_int_eq(RUN("align", "chair.ply", "-o", "absent/x.ply"), 1);
    ASSERT_HAS(err, "absent/x.ply");
    char *after = contents_of("chair.ply", NULL);
    ck_assert(!memcmp(before, after, size));
    ASSERT_RUNS("align", "--mirror", "y", "--overwrite", "chair.ply");
    ASSERT_RUNS("check", "--plane", "0,1,0,0", "chair.ply");
    free(before);
    free(after);
}
END_TEST

START_TEST(half_a_scan_is_completed_and_measured) {
    FILE *half = fopen("half.xyz", "w");
    REQUIRE(half);
    for (int row = 0; row < 40; row++)
        for (int column = -10; column < 40; column++)
            fprintf(half, "%g %g %g\n", column / 40.0, row / 40.0,
                    pow(column / 40.0, 2) + pow(row / 40.0, 3));
    fclose(half);
    ASSERT_RUNS("complete", "--json", "--plane", "1,0,0,0", "half.xyz", "-o", "whole.ply");
    ck_assert_double_eq_tol(number_field("added_points"), 29 * 40, 20);
    ASSERT_RUNS("deviation", "--json", "--plane", "1,0,0,0", "whole.ply", "-o", "colored.ply");
    ck_assert_double_lt(number_field("rms"), 1e-3);
    char *header = contents_of("colored.ply", NULL);
    ASSERT_HAS(header, " deviation\n");
    ASSERT_HAS(header, " red\n");
    free(header);
}
END_TEST

START_TEST(landmarks_are_paired_and_symmetrized) {
    const char lopsided[] = "0.1 3\n1 1\n-1.1 1\n2 -1\n-2 -1.1\n";
    temporary_file("face.txt", lopsided, strlen(lopsided));
    ASSERT_RUNS("symmetrize", "face.txt", "-o", "even.txt");
    ASSERT_RUNS("pairs", "even.txt");
    ASSERT_HAS(out, "\n1,2,");
    ASSERT_RUNS("deviation", "--json", "even.txt");
    ck_assert_double_lt(number_field("largest"), 1e-7);
}
END_TEST

START_TEST(pictures_scenes_and_labels_are_written) {
    ASSERT_RUNS("view", "chair.ply", "--width", "300", "-o", "chair.PNG");
    char *picture = contents_of("chair.PNG", NULL);
    ck_assert_mem_eq(picture + 1, "PNG", 3);
    free(picture);
    ASSERT_RUNS("view", "chair.ply", "-o", "chair.glb");
    ASSERT_RUNS("info", "--json", "chair.ply", "chair.glb");
    double triangles = number_field("triangles");
    ck_assert_int_eq(json_integer_value(field(1, "triangles")), (int)triangles + 2);
    ck_assert_int_eq(RUN("bop", "."), 1);
    ASSERT_RUNS("sample", "table", "-o", "obj_000012.ply");
    ASSERT_RUNS("bop", ".");
    json_t *models = json_loads(out, 0, NULL);
    ck_assert_uint_eq(
        json_array_size(json_object_get(json_object_get(models, "12"), "symmetries_discrete")), 1);
    json_decref(models);
}
END_TEST

START_TEST(a_full_disk_is_a_failure) {
    ck_assert_int_eq(run_with("/dev/full", (const char *[]){"e3sym", "detect", "chair.ply", NULL}),
                     1);
    ASSERT_HAS(err, "standard output");
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("command");
    TCase *cases = tcase_create("command");
    tcase_add_checked_fixture(cases, enter_a_folder_with_a_chair, NULL);
    tcase_add_test(cases, every_verb_has_help);
    tcase_add_test(cases, wrong_usage_has_status_two);
    tcase_add_test(cases, a_batch_keeps_its_order_and_outlives_a_bad_file);
    tcase_add_test(cases, folders_are_searched);
    tcase_add_test(cases, a_file_name_stays_text);
    tcase_add_test(cases, every_row_of_csv_has_every_column);
    tcase_add_test(cases, check_answers_with_its_status);
    tcase_add_test(cases, the_input_is_written_over_only_when_asked);
    tcase_add_test(cases, half_a_scan_is_completed_and_measured);
    tcase_add_test(cases, landmarks_are_paired_and_symmetrized);
    tcase_add_test(cases, pictures_scenes_and_labels_are_written);
    tcase_add_test(cases, a_full_disk_is_a_failure);
    suite_add_tcase(suite, cases);
    return suite;
}
