#include "support/suite.h"

/* The library keeps to one thread in a forked child, and Check forks for each test. So that tests
 * of threads do use them, this takes in the module, and has each test count as the loading process.
 * A child that a test itself forks is left as any host's would be. */
#include "base/threads.c" // NOLINT(bugprone-suspicious-include)

#include <pthread.h>
#include <stdlib.h>

static pid_t runner_process;

static void before_fork(void) {
    if (getpid() == runner_process)
        omp_pause_resource_all(omp_pause_soft);
}

static void in_child(void) {
    if (getppid() == runner_process)
        note_loading_process();
}

int main(void) {
    runner_process = getpid();
    pthread_atfork(before_fork, NULL, in_child);

    /* Check's own 4 seconds are too few under a sanitizer or an emulator. */
    setenv("CK_DEFAULT_TIMEOUT", "300", 0);
    SRunner *runner = srunner_create(test_suite());
    srunner_run_all(runner, CK_ENV);
    int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
