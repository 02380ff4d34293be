/* The train, eval and features verbs, run as a user runs them. */
#include "e3sym_io.h"
#include "support/folder.h"
#include "support/require.h"
#include "support/suite.h"

#include <string.h>
#include <sys/wait.h>

static char output[8192];

/* Runs a script in a folder with two shapes, and returns its status. $E is the command. */
static int run(const char *script) {
    char line[2048];
    snprintf(line, sizeof line,
             "exec 2>&1; E=$(realpath " COMMAND "); cd '%s'; mkdir -p shapes/a shapes/b;"
             "$E sample chair -o shapes/a/chair.obj >/dev/null;"
             "$E sample table -o shapes/b/table.PLY >/dev/null; %s",
             temporary_path(""), script);
    FILE *pipe = popen(line, "r");
    ck_assert_ptr_nonnull(pipe);
    output[fread(output, 1, sizeof output - 1, pipe)] = '\0';
    int status = pclose(pipe);
    return WEXITSTATUS(status);
}

#define EXPECT(status, script, text)                                                               \
    ck_assert_msg(run(script) == (status) && strstr(output, text), "%s", output)
#define SMALL " --samples 64 --epoch-size 8 "

START_TEST(train_skips_bad_files_and_detect_takes_its_model) {
    EXPECT(0, "echo ply > shapes/a/broken.ply; $E train shapes --epochs 1" SMALL "--out my.model",
           "2 shapes read, 1 skipped");
    ck_assert(strstr(output, "shapes/a/broken.ply: ") && strstr(output, "epoch 1 of 1: loss"));
    EXPECT(0,
           "test ! -e my.model.checkpoint && $E detect --method e3sym --model my.model --json "
           "shapes/a/chair.obj",
           "\"Cs\"");
    EXPECT(1, "head -c 100 my.model > cut.model; $E detect --model cut.model shapes/a/chair.obj",
           "cut.model: the model file is damaged");
}
END_TEST

START_TEST(train_resumes_after_a_kill) {
    EXPECT(0,
           "set -- train --epochs 100" SMALL "; $E \"$@\" -o whole >/dev/null; mkfifo lines;"
           "$E \"$@\" -o killed >lines & { read -r a; read -r b; kill -9 $!; } <lines; wait;"
           "$E \"$@\" -o killed && cmp whole killed",
           "(resumed from the checkpoint)");
}
END_TEST

START_TEST(wrong_usage_loses_nothing) {
    EXPECT(2, "$E train", "needs --out");
    EXPECT(2, "$E train -o m --learning-rate 5", "learning_rate is 5");
    EXPECT(2, "$E train -o shapes", "names a folder");
    EXPECT(2, "$E train shapes -o shapes/a/chair.obj", "one of the shapes");
    EXPECT(2, "$E features shapes/b/table.PLY -o shapes/b/./table.PLY", "names the input");
    EXPECT(1, "mkdir empty; $E train empty -o m", "no shape files");
}
END_TEST

START_TEST(eval_scores_a_folder) {
    EXPECT(0,
           "printf '\\357\\273\\277{\"a/chair\": [[1, 0, 0, 0]],\\r\\n\"b/table.PLY\": "
           "{\"planes\": [[0, 2, 0, 0]]}}' > l;"
           "$E eval shapes/ l",
           "F-score  0.800");
    EXPECT(1, "echo '{\"a/chair\": [], \"sofa\": []}' > l; $E eval shapes l",
           "no shape file for \"sofa\"");
    EXPECT(1, "echo '{\"a/chair\": [1, 0, 0, 0]}' > l; $E eval shapes l",
           "must be a list of planes");
    EXPECT(1, "echo 'chair,1' > l; $E eval shapes l", "l: line 1: ");
}
END_TEST

START_TEST(features_writes_a_coloured_cloud) {
    EXPECT(0, "$E features shapes/a/chair.obj -o colours.ply", "colours.ply: ");
    e3sym_file *file;
    REQUIRE_OK(e3sym_file_read(temporary_path("colours.ply"), NULL, &file, &error));
    const e3sym_shape *cloud = e3sym_file_shape(file);
    ck_assert(cloud->point_count > 1000 && cloud->colors);
    ck_assert_mem_ne(cloud->colors, cloud->colors + 3, 3);
    e3sym_file_free(file);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("training verbs");
    TCase *cases = tcase_create("verbs"), *slow = tcase_create("slow");
    tcase_add_test(cases, train_skips_bad_files_and_detect_takes_its_model);
    tcase_add_test(cases, wrong_usage_loses_nothing);
    tcase_add_test(cases, eval_scores_a_folder);
    tcase_add_test(cases, features_writes_a_coloured_cloud);
    tcase_add_test(slow, train_resumes_after_a_kill);
    tcase_set_tags(slow, "slow");
    suite_add_tcase(suite, cases);
    suite_add_tcase(suite, slow);
    return suite;
}
