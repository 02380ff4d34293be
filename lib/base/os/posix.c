/* os.h for Linux and macOS. */
#include "base/os.h"

#ifndef _WIN32

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <locale.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __APPLE__
#include <crt_externs.h>
#include <xlocale.h>
#define environ (*_NSGetEnviron())
#else
#include <link.h>
#include <malloc.h>
#endif

enum {
    POLL_MILLISECONDS = 50,
    WORTH_HUGE_PAGES = 4 << 20,  /* so that one of 2 MB fits at any alignment */
    LIFELINE = STDERR_FILENO + 1 /* in a child: a pipe that closes when the child ends */
};

static e3_path_info described(const struct stat *about) {
    e3_path_kind kind = S_ISREG(about->st_mode)    ? E3_PATH_FILE
                        : S_ISDIR(about->st_mode)  ? E3_PATH_FOLDER
                        : S_ISFIFO(about->st_mode) ? E3_PATH_PIPE
                                                   : E3_PATH_DEVICE;
    return (e3_path_info){kind, (uint64_t)about->st_size, (uint64_t)about->st_dev, about->st_ino};
}

e3_path_info e3_stat(const char *path) {
    struct stat about;
    return stat(path, &about) ? (e3_path_info){0} : described(&about);
}

e3_path_info e3_stat_stream(FILE *stream) {
    struct stat about;
    return fstat(fileno(stream), &about) ? (e3_path_info){0} : described(&about);
}

FILE *e3_open(const char *path) {
    return fopen(path, "rbe");
}

bool e3_remove(const char *path) {
    return !remove(path);
}

bool e3_list_folder(const char *folder, e3_entry_fn *visit, void *context) {
    DIR *entries = opendir(folder);
    if (!entries)
        return false;
    const struct dirent *entry;
    while (errno = 0, entry = readdir(entries)) {
        const char *name = entry->d_name;
        struct stat about;
        if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0 &&
            !visit(context, name,
                   !fstatat(dirfd(entries), name, &about, AT_SYMLINK_NOFOLLOW) &&
                       S_ISLNK(about.st_mode)))
            break;
    }
    int cause = entry ? 0 : errno;
    closedir(entries);
    errno = cause;
    return !cause;
}

char *e3_full_path(const char *path) {
    return realpath(path, NULL);
}

char *e3_module_path(void) {
    static const char inside = 0;
    Dl_info module;
#ifdef __APPLE__
    return dladdr(&inside, &module) ? realpath(module.dli_fname, NULL) : NULL;
#else
    /* Of the program itself the loader knows only argv[0], and its link map has no name. */
    struct link_map *map;
    bool is_library = dladdr1(&inside, &module, (void **)&map, RTLD_DL_LINKMAP) && *map->l_name;
    return realpath(is_library ? map->l_name : "/proc/self/exe", NULL);
#endif
}

char *e3_environment(const char *name) {
    const char *value = getenv(name);
    return strdup(value ? value : "");
}

/* Replaces a descriptor by one that a child neither inherits nor is given another in place of. A
 * host may have closed its standard streams, which frees their numbers. */
static int set_aside(int descriptor) {
    if (descriptor < 0)
        return -1;
    int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, LIFELINE + 1);
    close(descriptor);
    return moved;
}

FILE *e3_scratch_stream(void) {
#ifdef __APPLE__
    FILE *made = tmpfile();
    int descriptor = made ? set_aside(dup(fileno(made))) : -1;
    if (made)
        (void)fclose(made);
#else
    int descriptor = set_aside(memfd_create("e3sym", MFD_CLOEXEC));
#endif
    FILE *stream = descriptor < 0 ? NULL : fdopen(descriptor, "r+b");
    if (!stream && descriptor >= 0)
        close(descriptor);
    return stream;
}

FILE *e3_memory_open(e3_memory_stream *memory) {
    *memory = (e3_memory_stream){0};
    return memory->stream = open_memstream(&memory->text, &memory->length);
}

char *e3_memory_close(e3_memory_stream *memory) {
    bool failed = ferror(memory->stream);
    if (fclose(memory->stream) || failed) {
        free(memory->text);
        memory->text = NULL;
    }
    if (memory->text)
        memory->text[memory->length] = '\0';
    memory->stream = NULL;
    return memory->text;
}

void *e3_enter_c_locale(void) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    return plain ? uselocale(plain) : NULL;
}

void e3_leave_c_locale(void *hosts) {
    freelocale(uselocale(hosts));
}

size_t e3_utf16_to_utf8(const char *utf16, size_t bytes, char *utf8) {
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1)
        return SIZE_MAX;
    char *from = (char *)utf16, *to = utf8;
    size_t room = bytes / 2 * 3;
    bool done = iconv(converter, &from, &bytes, &to, &room) != (size_t)-1;
    iconv_close(converter);
    return done ? (size_t)(to - utf8) : SIZE_MAX;
}

void e3_advise_huge_range(void *start, size_t size) {
#ifdef __APPLE__
    (void)start, (void)size;
#else
    (void)madvise(start, size, MADV_HUGEPAGE);
#endif
}

void e3_advise_huge_pages(void *block, size_t size) {
#ifdef __APPLE__
    (void)block, (void)size;
#else
    if (size < WORTH_HUGE_PAGES)
        return;
    /* A mapping that the advice splits cannot be grown in place. */
    size_t before = (uintptr_t)block % (size_t)sysconf(_SC_PAGESIZE);
    e3_advise_huge_range((char *)block - before, before + malloc_usable_size(block));
#endif
}

static int give_stream(posix_spawn_file_actions_t *actions, FILE *stream, int number) {
    return stream ? posix_spawn_file_actions_adddup2(actions, fileno(stream), number)
                  : posix_spawn_file_actions_addopen(actions, number, "/dev/null", O_RDWR, 0);
}

/* Returns an error number. The child has none of the host's signals blocked. */
static int spawn(const e3_child *child, int lifeline, pid_t *process) {
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    if (posix_spawn_file_actions_init(&actions))
        return ENOMEM;
    int cause = posix_spawnattr_init(&attributes);
    if (!cause) {
        sigset_t none;
        sigemptyset(&none);
        posix_spawnattr_setsigmask(&attributes, &none);
        posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
        cause = give_stream(&actions, child->input, STDIN_FILENO) ||
                        give_stream(&actions, child->output, STDOUT_FILENO) ||
                        give_stream(&actions, NULL, STDERR_FILENO) ||
                        posix_spawn_file_actions_adddup2(&actions, lifeline, LIFELINE)
                    ? ENOMEM
                    : posix_spawn(process, child->arguments[0], &actions, &attributes,
                                  (char *const *)child->arguments, environ);
        posix_spawnattr_destroy(&attributes);
    }
    posix_spawn_file_actions_destroy(&actions);
    return cause;
}

/* The lifeline ends the wait at once, unless a fork of the host's holds its other end. */
static e3_child_end await(const e3_child *child, pid_t process, int lifeline) {
    int ending = 0;
    bool is_cancelled = false;
    for (pid_t ended = 0; !ended || (ended < 0 && errno == EINTR);) {
        bool is_ending =
            is_cancelled || poll(&(struct pollfd){lifeline, POLLIN, 0}, 1, POLL_MILLISECONDS) > 0;
        ended = waitpid(process, &ending, is_ending ? 0 : WNOHANG);
        if (!ended && child->is_cancelled && child->is_cancelled(child->user))
            is_cancelled = !kill(process, SIGKILL);
    }
    if (is_cancelled)
        return E3_CHILD_CANCELLED;
    if (WIFSIGNALED(ending) && WTERMSIG(ending) == SIGALRM)
        return E3_CHILD_TIMED_OUT;
    return ending ? E3_CHILD_FAILED : E3_CHILD_SUCCEEDED;
}

/* The child moves the descriptor behind the stream's back, so both are put at the start. */
static bool restart(FILE *stream) {
    return !stream ||
           (!fflush(stream) && !fseeko(stream, 0, SEEK_SET) && !lseek(fileno(stream), 0, SEEK_SET));
}

e3_child_end e3_run_child(const e3_child *child) {
    int ends[2];
    if (!restart(child->input) || pipe(ends))
        return E3_CHILD_NOT_STARTED;
    int ours = set_aside(ends[0]), theirs = set_aside(ends[1]);
    pid_t process = 0;
    int cause = ours < 0 || theirs < 0 ? EMFILE : spawn(child, theirs, &process);
    close(theirs);
    e3_child_end end = cause ? E3_CHILD_NOT_STARTED : await(child, process, ours);
    close(ours);
    (void)restart(child->input);
    (void)restart(child->output);
    errno = cause;
    return end;
}

#endif
