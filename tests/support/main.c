#include "support/suite.h"

#include <stdlib.h>

#ifdef _WIN32

#include "support/folder.h"

/* Check cannot fork here, so the link leads each test's start through this. */
void start_test(const char *name, const char *file, int line) __asm__("__wrap_tcase_fn_start");
void start_in_check(const char *name, const char *file, int line) __asm__("__real_tcase_fn_start");
void start_test(const char *name, const char *file, int line) {
    remove_temporary_folder();
    start_in_check(name, file, line);
}

static void prepare_process(void) {}

#else

/* The library keeps to one thread in a forked child, and Check forks for each test. So that tests
 * of threads do use them, this takes in the module, and has each test count as the loading process.
 * A child that a test itself forks is left as any host's would be. */
#include "base/threads.c" // NOLINT(bugprone-suspicious-include)

#include <pthread.h>

static pid_t runner_process;

static void before_fork(void) {
    if (getpid() == runner_process)
        omp_pause_resource_all(omp_pause_soft);
}

static void in_child(void) {
    if (getppid() == runner_process)
        note_loading_process();
}

static void prepare_process(void) {
    runner_process = getpid();
    pthread_atfork(before_fork, NULL, in_child);

    /* Check's own 4 seconds are too few under a sanitizer or an emulator. */
    setenv("CK_DEFAULT_TIMEOUT", "300", 0);
}

#endif

int main(void) {
    prepare_process();
    SRunner *runner = srunner_create(test_suite());
    srunner_run_all(runner, CK_ENV);
    int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
