#include "base/threads.h"

#include <omp.h>
#include <unistd.h>

enum {
    MOST_THREADS = 256
};

/* Written once, when the library is loaded. */
static pid_t loading_process;

__attribute__((constructor)) static void note_loading_process(void) {
    loading_process = getpid();
}

int e3_threads(int wanted) {
    /* A forked child inherits libgomp's pool without its threads, and would wait for them forever.
     * And within any region of the host's, even one of a single thread, libgomp has no pool at all.
     */
    if (getpid() != loading_process || omp_get_level() > 0)
        return 1;
    int threads = wanted > 0 ? wanted : omp_get_max_threads();
    return threads < MOST_THREADS ? threads : MOST_THREADS;
}
