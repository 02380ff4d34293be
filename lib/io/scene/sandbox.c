#include "io/scene/sandbox.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    BASE_MEMORY = 128 << 20,
    BASE_SECONDS = 30,
    BYTES_A_SECOND = 200000
};

typedef struct {
    e3_verdict verdict;
    bool is_finished;
} shared_page;

static void raise_memory_limit(rlim_t from, uint64_t bytes) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit))
        return;
    limit.rlim_cur = from ? from : limit.rlim_cur;
    limit.rlim_cur =
        bytes < limit.rlim_max - limit.rlim_cur ? limit.rlim_cur + bytes : limit.rlim_max;
    (void)setrlimit(RLIMIT_AS, &limit);
}

void e3_sandbox_allow(uint64_t bytes) {
    raise_memory_limit(0, bytes * E3_MOST_EXPANSION);
    alarm(alarm(0) + (unsigned)(bytes / BYTES_A_SECOND));
}

/* The limit counts all that the child inherits from its host. 0 if that is not known. */
static rlim_t inherited_memory(void) {
    char text[32];
    int64_t pages = 0;
    int descriptor = open("/proc/self/statm", O_RDONLY);
    ssize_t length = read(descriptor, text, sizeof text);
    if (length > 0)
        e3_scan_integer((e3_text){text, text + length}, &pages);
    return (rlim_t)pages * (rlim_t)sysconf(_SC_PAGESIZE);
}

/* The host's crash handlers must not run for the child, nor its terminal hear from it. */
static void leave_host(uint64_t input_size) {
    sigset_t none;
    sigemptyset(&none);
    for (int number = 1; number < NSIG; number++)
        (void)signal(number, SIG_DFL);
    sigprocmask(SIG_SETMASK, &none, NULL);
    int nowhere = open("/dev/null", O_WRONLY);
    dup2(nowhere, STDOUT_FILENO);
    dup2(nowhere, STDERR_FILENO);
    (void)setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    raise_memory_limit(inherited_memory(), BASE_MEMORY);
    alarm(BASE_SECONDS);
    e3_sandbox_allow(input_size);
}

static e3sym_status cannot_start(e3_source *source) {
    if (errno == ENOMEM)
        return e3_no_memory(source);
    return e3_refuse(source, E3SYM_ERROR_FILE, "cannot start a process to read it: %s",
                     strerror(errno));
}

/* The verdict is in shared memory, since a host that reaps all its children takes the status. */
static e3sym_status await(e3_source *source, pid_t child, const shared_page *page) {
    int ending = 0;
    while (waitpid(child, &ending, 0) < 0 && errno == EINTR)
        continue;
    if (page->is_finished && page->verdict.status)
        return e3_refuse(source, page->verdict.status, "%.*s", (int)sizeof page->verdict.cause,
                         page->verdict.cause);
    if (page->is_finished)
        return E3SYM_OK;
    if (WIFSIGNALED(ending) && WTERMSIG(ending) == SIGALRM)
        return e3_too_large(source, "it takes far too long to read for its size");
    return e3_damaged(source, "it is damaged: the importer crashed on it");
}

static FILE *open_memory_file(void) {
    int made = memfd_create("e3sym", MFD_CLOEXEC);
    /* If the host has closed its standard streams, it could be taken for one. */
    int descriptor = made < 0 ? made : fcntl(made, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (made >= 0)
        close(made);
    FILE *stream = descriptor < 0 ? NULL : fdopen(descriptor, "r+b");
    if (!stream && descriptor >= 0)
        close(descriptor);
    return stream;
}

e3sym_status e3_run_sandboxed(e3_source *source, e3_sandboxed_fn *run, const void *context,
                              unsigned *flags) {
    shared_page *page =
        mmap(NULL, sizeof *page, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (page == MAP_FAILED)
        return cannot_start(source);
    FILE *output = open_memory_file();
    pid_t child = output ? fork() : -1;
    if (!child) {
        leave_host(source->size);
        run(context, output, &page->verdict);
        if (fflush(output) || ferror(output) || lseek(fileno(output), 0, SEEK_SET))
            E3_CONDEMN(&page->verdict, E3SYM_ERROR_MEMORY, "out of memory");
        page->is_finished = true;
        _exit(0);
    }
    e3sym_status status = child < 0 ? cannot_start(source) : await(source, child, page);
    *flags = page->verdict.flags;
    munmap(page, sizeof *page);
    if (!status)
        return e3_source_adopt(source, output);
    if (output)
        (void)fclose(output);
    return status;
}
