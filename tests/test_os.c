/* The operating-system layer. The same tests run on Linux and on Windows. */
#include "base/os.h"
#include "base/replace_file.h"
#include "support/folder.h"
#include "support/require.h"
#include "support/suite.h"

#include <errno.h>
#include <locale.h>
#include <signal.h>
#include <string.h>

/* No one code page has all of these, and the last takes two units of UTF-16. */
#define FOREIGN "Schädel 頭蓋 череп 💀"

static void assert_holds(const char *path, const char *text) {
    char *bytes = contents_of(path, NULL);
    ck_assert_str_eq(bytes, text);
    free(bytes);
}

static bool find_foreign(void *found, const char *name, bool is_link) {
    return !(*(bool *)found = !is_link && !strcmp(name, FOREIGN ".ply"));
}

START_TEST(a_path_outside_ascii_is_written_listed_and_read) {
    const char *folder = temporary_folder(FOREIGN);
    const char *path = temporary_path(FOREIGN "/" FOREIGN ".ply");
    REQUIRE_OK(e3_replace_file_with(path, "a\r\n\x1a\n", 5, &error));
    assert_holds(path, "a\r\n\x1a\n");
    ck_assert(e3_stat(path).kind == E3_PATH_FILE && e3_stat(path).size == 5);
    ck_assert_int_eq(e3_stat(folder).kind, E3_PATH_FOLDER);
    bool found = false;
    ck_assert(e3_list_folder(folder, find_foreign, &found) && found);

    char *full = e3_full_path(temporary_path(FOREIGN "/../" FOREIGN "/" FOREIGN ".ply"));
    ck_assert(full && !strstr(full, "..") && e3_same_file(e3_stat(full), e3_stat(path)));
    ck_assert_str_eq(e3_base_name(full), FOREIGN ".ply");
    ck_assert(!e3_same_file(e3_stat(path), e3_stat(temporary_file("other", "a\r\n\x1a\n", 5))));
    ck_assert(e3_remove(full) && !e3_stat(path).kind &&
              !e3_same_file(e3_stat(path), e3_stat(path)));
    ck_assert(!e3_open(path) && errno == ENOENT && !e3_full_path(path));
    ck_assert(!e3_list_folder(path, find_foreign, &found) && errno == ENOENT);
    free(full);
}

START_TEST(a_path_may_be_longer_than_260_characters) {
    char name[251] = {0};
    const char *path = temporary_path(memset(name, 'n', sizeof name - 1));
    for (int round = 0; round < 2; round++)
        REQUIRE_OK(e3_replace_file_with(path, "long", 4, &error));
    assert_holds(path, "long");
}

START_TEST(a_file_is_replaced_only_when_it_is_kept) {
    const char *path = temporary_file("a", "earlier", 7);
    for (int keep = 0; keep < 2; keep++) {
        e3_pending_file file;
        ck_assert(e3_pending_open(&file, path) && fputs("later", file.stream) >= 0);
        assert_holds(path, "earlier");
        ck_assert_int_eq(e3_pending_close(&file, keep), keep);
        assert_holds(path, keep ? "later" : "earlier");
        ck_assert_int_eq(temporary_count(), 1);
    }
    e3_pending_file file;
    ck_assert(!e3_pending_open(&file, temporary_path("none/a")) && errno == ENOENT);
    ck_assert(!e3_pending_open(&file, temporary_folder("folder")));
}

START_TEST(a_memory_stream_ends_at_its_position) {
    e3_memory_stream memory;
    FILE *stream = e3_memory_open(&memory);
    fputs("a longer text", stream);
    rewind(stream);
    fputs("a\nb", stream);
    ck_assert_str_eq(e3_memory_close(&memory), "a\nb");
    ck_assert_uint_eq(memory.length, 3);
    free(memory.text);
}

START_TEST(utf16_becomes_utf8_in_either_byte_order) {
    char text[16] = {0};
    ck_assert_uint_eq(e3_utf16_to_utf8("\xff\xfe\xe4\0\x3d\xd8\x80\xdc", 8, text), 6);
    ck_assert_str_eq(text, "ä💀");
    ck_assert_uint_eq(e3_utf16_to_utf8("\xfe\xff\xd8\x3d\xdc\x80\0\xe4", 8, text), 6);
    ck_assert_str_eq(text, "💀ä");
    ck_assert_uint_eq(e3_utf16_to_utf8("\xff\xfe", 2, text), 0);
    ck_assert_uint_eq(e3_utf16_to_utf8("\xff\xfe\x3d\xd8\xe4\0", 6, text), SIZE_MAX);
    ck_assert_uint_eq(e3_utf16_to_utf8("\xff\xfe\xe4", 3, text), SIZE_MAX);
}

START_TEST(numbers_have_a_point_in_a_german_locale) {
    ck_assert(setlocale(LC_ALL, "de_DE.UTF-8") || setlocale(LC_ALL, "German"));
    void *hosts = e3_enter_c_locale();
    char text[32];
    snprintf(text, sizeof text, "%g", strtod("1.25", NULL) * 2);
    e3_leave_c_locale(hosts);
    setlocale(LC_ALL, "C");
    ck_assert_str_eq(text, "2.5");
}

/* What the last child printed. */
static char printed[256];

static e3_child_end run(const char **arguments, bool (*is_cancelled)(void *)) {
    char *own = e3_module_path(), program[1024];
    snprintf(program, sizeof program, "%.*s%s" E3_PROGRAM_SUFFIX, (int)(e3_base_name(own) - own),
             own, arguments[0]);
    free(own);
    arguments[0] = program;
    e3_child child = {arguments, e3_scratch_stream(), e3_scratch_stream(), is_cancelled, NULL};
    REQUIRE(child.input && child.output && fputs("in\r\n\x1a\n", child.input) >= 0);
    e3_child_end end = e3_run_child(&child);
    int cause = errno;
    printed[fread(printed, 1, sizeof printed - 1, child.output)] = '\0';
    fclose(child.input);
    fclose(child.output);
    arguments[0] = NULL;
    errno = cause;
    return end;
}

#define RUN(...) run((const char *[]){"child", __VA_ARGS__, NULL}, NULL)

START_TEST(a_child_gets_its_arguments_and_input_unchanged) {
    ck_assert_int_eq(RUN("echo", FOREIGN, "", "a \"b\"", "c\\\\", "\\\"d\\e"), E3_CHILD_SUCCEEDED);
    ck_assert_str_eq(printed, "[" FOREIGN "][][a \"b\"][c\\\\][\\\"d\\e]in\r\n\x1a\n");
}

static bool at_once(void *user) {
    return !user;
}

START_TEST(a_childs_end_is_told) {
    ck_assert_int_eq(RUN("fail", "60"), E3_CHILD_FAILED);
    ck_assert_int_eq(RUN("wait", "1"), E3_CHILD_TIMED_OUT);
    ck_assert_int_eq(run((const char *[]){"child", "wait", "60", NULL}, at_once),
                     E3_CHILD_CANCELLED);
    ck_assert(run((const char *[]){"none", NULL}, NULL) == E3_CHILD_NOT_STARTED && errno == ENOENT);
}

/* The second name is for a file system that cannot make a file without one. */
START_TEST(ctrl_c_leaves_no_temporary_file) {
    const char *verb = _i ? "write-named" : "write", *path = temporary_file(FOREIGN, "earlier", 7);
    char number[8];
    snprintf(number, sizeof number, "%d", SIGINT);
    ck_assert_int_eq(RUN(verb, path, number), E3_CHILD_FAILED);
    assert_holds(path, "earlier");
    ck_assert_int_eq(temporary_count(), 1);
    ck_assert_int_eq(RUN(verb, path, "0"), E3_CHILD_SUCCEEDED);
    assert_holds(path, "later");
    ck_assert_int_eq(temporary_count(), 1);
}

#ifndef _WIN32 /* Wine takes a job's limit on memory, and does not enforce it */
START_TEST(a_childs_memory_is_limited_until_it_asks_for_more) {
    ck_assert_int_eq(RUN("allocate"), E3_CHILD_SUCCEEDED);
    ck_assert_str_eq(printed, "0 1");
}
#endif

Suite *test_suite(void) {
    Suite *suite = suite_create("operating system");
    TCase *files = tcase_create("files"), *children = tcase_create("children");
    tcase_add_test(files, a_path_outside_ascii_is_written_listed_and_read);
    tcase_add_test(files, a_path_may_be_longer_than_260_characters);
    tcase_add_test(files, a_file_is_replaced_only_when_it_is_kept);
    tcase_add_test(files, a_memory_stream_ends_at_its_position);
    tcase_add_test(files, utf16_becomes_utf8_in_either_byte_order);
    tcase_add_test(files, numbers_have_a_point_in_a_german_locale);
    tcase_add_test(children, a_child_gets_its_arguments_and_input_unchanged);
    tcase_add_test(children, a_childs_end_is_told);
    tcase_add_loop_test(children, ctrl_c_leaves_no_temporary_file, 0, 2);
    suite_add_tcase(suite, files);
    suite_add_tcase(suite, children);
#ifndef _WIN32
    TCase *limits = tcase_create("limits");
    tcase_set_tags(limits, "slow"); /* so not under ASan, which maps its memory in advance */
    tcase_add_test(limits, a_childs_memory_is_limited_until_it_asks_for_more);
    suite_add_tcase(suite, limits);
#endif
    return suite;
}
