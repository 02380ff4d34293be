/* The calls of os.h that change the whole process, for Linux and macOS. They are apart from the
 * rest so that the shared libraries, which are guests, leave them out. */
#include "base/os.h"

#ifndef _WIN32

#include "base/os/posix_pending.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

/* The address space in use, which the limit counts; 0 on macOS, which enforces no such limit. */
static rlim_t mapped_bytes(void) {
    char pages[32] = "0";
    FILE *stream = e3_open("/proc/self/statm");
    if (!stream)
        return 0;
    bool is_read = fgets(pages, sizeof pages, stream);
    (void)fclose(stream);
    return is_read ? strtoull(pages, NULL, 10) * (rlim_t)sysconf(_SC_PAGESIZE) : 0;
}

void e3_limit_process(uint64_t bytes, unsigned seconds) {
    static rlim_t allowed;
    allowed = allowed ? allowed : mapped_bytes();
    struct rlimit limit;
    if (allowed && !getrlimit(RLIMIT_AS, &limit)) {
        allowed = bytes < limit.rlim_max - allowed ? allowed + bytes : limit.rlim_max;
        limit.rlim_cur = allowed;
        (void)setrlimit(RLIMIT_AS, &limit);
    }
    (void)setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    (void)signal(SIGALRM, SIG_DFL); /* the host may have ignored it */
    alarm(alarm(0) + seconds);
}

static void end_by_signal(int number) {
    e3_remove_pending_files(); // NOLINT(bugprone-signal-handler): it only calls unlink
    (void)signal(number, SIG_DFL);
    (void)raise(number);
}

void e3_begin_program(int *argc, char ***argv) {
    (void)argc;
    (void)argv;
    const int endings[] = {SIGHUP, SIGINT, SIGPIPE, SIGTERM, SIGXFSZ};
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++)
        if (signal(endings[i], end_by_signal) == SIG_IGN) /* as under nohup */
            (void)signal(endings[i], SIG_IGN);
}

#endif
