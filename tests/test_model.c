/* The model file. */
#include "propose/e3sym/model.h"
#include "propose/e3sym/sealed_file.h"
#include "support/folder.h"
#include "support/require.h"
#include "support/suite.h"

#include <math.h>
#include <string.h>

/* The initial weights of seed 1, as release 0.1.0 wrote them. This file never changes. */
static const char version_1[] = "tests/fuzz/model/version1.model";

static void check_refused(const void *bytes, size_t size, const char *cause) {
    e3sym_model *model = (e3sym_model *)e3sym_model_default();
    e3sym_error error;
    ck_assert_int_eq(e3sym_model_from_bytes(bytes, size, &model, &error), E3SYM_ERROR_FORMAT);
    ck_assert_ptr_null(model);
    ck_assert_msg(strstr(error.message, cause), "%s", error.message);
}

START_TEST(a_version_1_file_opens_and_is_written_again) {
    e3sym_model *model, *initial;
    REQUIRE_OK(e3sym_model_load(version_1, &model, &error));
    REQUIRE_OK(e3sym_model_initial(1, &initial, &error));
    ck_assert_mem_eq(model, initial, sizeof *model);
    REQUIRE_OK(e3sym_model_save(model, temporary_path("again.model"), &error));
    size_t size, again_size;
    char *bytes = contents_of(version_1, &size),
         *again = contents_of(temporary_path("again.model"), &again_size);
    ck_assert_uint_eq(size, again_size);
    ck_assert_mem_eq(bytes, again, size);
    free(bytes);
    free(again);
    e3sym_model_free(model);
    e3sym_model_free(initial);
}
END_TEST

START_TEST(the_built_in_weights_are_those_of_the_shipped_file) {
    e3sym_model *model;
    REQUIRE_OK(e3sym_model_load("models/default.model", &model, &error));
    ck_assert_mem_eq(model, e3sym_model_default(), sizeof *model);
    e3sym_model_free(model);
}
END_TEST

START_TEST(damage_is_named) {
    size_t size;
    char *bytes = contents_of(version_1, &size);
    for (size_t i = 0; i < size; i += i < 16 || i > size - 64 ? 1 : 47) {
        check_refused(bytes, i, i == 0 ? "empty" : i < 8 ? "not an e3sym model" : "too short");
        bytes[i] ^= 4;
        check_refused(bytes, size, i < 8 ? "not an e3sym model" : i < 12 ? "version" : "checksum");
        bytes[i] ^= 4;
    }
    check_refused(bytes, size + 1, "too long");
    memset(bytes + 12, 0xff, 4);
    e3_seal((uint8_t *)bytes, size);
    check_refused(bytes, size, "not a number");
    free(bytes);
}
END_TEST

START_TEST(an_error_names_the_file) {
    const char *paths[] = {temporary_path("missing"), temporary_path(""),
                           temporary_file("text", "ply\n", 4)};
    for (int i = 0; i < 3; i++) {
        e3sym_model *model;
        e3sym_error error;
        ck_assert_int_eq(e3sym_model_load(paths[i], &model, &error),
                         i < 2 ? E3SYM_ERROR_FILE : E3SYM_ERROR_FORMAT);
        ck_assert_ptr_eq(strstr(error.message, paths[i]), error.message);
    }
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("model");
    TCase *cases = tcase_create("model");
    tcase_add_test(cases, a_version_1_file_opens_and_is_written_again);
    tcase_add_test(cases, the_built_in_weights_are_those_of_the_shipped_file);
    tcase_add_test(cases, damage_is_named);
    tcase_add_test(cases, an_error_names_the_file);
    suite_add_tcase(suite, cases);
    return suite;
}
