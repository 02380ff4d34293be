/* The child of test_os.c. Its first argument says what it does. */
#include "base/os.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static bool needs_names;

#ifdef __linux__
#include <errno.h>
#include <fcntl.h>

/* The link leads `open` here, to stand in for a file system on which every file has a name. */
int open_in_system(const char *path, int flags, ...) __asm__("__real_open");
int open_here(const char *path, int flags, int mode) __asm__("__wrap_open");
int open_here(const char *path, int flags, int mode) {
    errno = EOPNOTSUPP;
    return needs_names && (flags & O_TMPFILE) == O_TMPFILE ? -1 : open_in_system(path, flags, mode);
}
#endif

enum {
    MEGABYTE = 1 << 20
};

static int echo(char **arguments) {
    for (; *arguments; arguments++)
        printf("[%s]", *arguments);
    for (int byte; (byte = getchar()) != EOF;)
        putchar(byte);
    return EXIT_SUCCESS;
}

static int allocate(void) {
    e3_limit_process(16 * MEGABYTE, 60);
    void *volatile first = malloc(100 * MEGABYTE);
    e3_limit_process(400 * MEGABYTE, 0);
    void *volatile second = malloc(100 * MEGABYTE);
    printf("%d %d", first != NULL, second != NULL);
    free(first);
    free(second);
    return EXIT_SUCCESS;
}

/* Raises the signal, unless that is 0, in the middle of the file. */
static int write_file(const char *path, int number) {
    e3_pending_file file;
    if (!e3_pending_open(&file, path) || fputs("later", file.stream) < 0 || fflush(file.stream))
        return EXIT_FAILURE;
    if (number)
        raise(number);
    return e3_pending_close(&file, true) ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argc, char **argv) {
    signal(SIGINT, SIG_DFL); /* which a shell ignores for a job in the background */
    e3_begin_program(&argc, &argv);
    if (!strcmp(argv[1], "echo"))
        return echo(argv + 2);
    if (!strcmp(argv[1], "allocate"))
        return allocate();
    needs_names = !strcmp(argv[1], "write-named");
    if (needs_names || !strcmp(argv[1], "write"))
        return write_file(argv[2], atoi(argv[3]));
    e3_limit_process(64 * MEGABYTE, (unsigned)atoi(argv[2]));
    if (!strcmp(argv[1], "wait"))
        nanosleep(&(struct timespec){.tv_sec = 100}, NULL);
    return EXIT_FAILURE;
}
