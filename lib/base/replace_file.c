#include "base/replace_file.h"

#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    NAME_ROOM = 64,
    MOST_NAMES = 10000,
    NEW_FILE_MODE = 0666,
    PERMISSIONS = 0777
};

#ifdef _WIN32
#include <io.h>
#include <windows.h>

#define OPEN_FLAGS (O_BINARY | O_NOINHERIT)
#define SEPARATORS "/\\:"
#define fsync _commit
#define realpath(path, resolved) _fullpath(resolved, path, 0)

static int rename_over(const char *from, const char *to) {
    errno = EACCES;
    return MoveFileExA(from, to, MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH) ? 0 : -1;
}
#else
#define OPEN_FLAGS O_CLOEXEC
#define SEPARATORS "/"
#define rename_over rename
#endif

typedef struct {
    const char *path;
    e3_contents_fn *contents;
    const void *context;
    e3sym_error *error;
} job;

static e3sym_status cannot_write(const job *work) {
    if (errno == ENOMEM)
        return e3_out_of_memory(work->error);
    return e3_fail(work->error, E3SYM_ERROR_FILE, "%s: cannot write it: %s", work->path,
                   strerror(errno));
}

/* Closes the descriptor. */
static e3sym_status fill(const job *work, int descriptor, bool to_disk) {
    FILE *stream = fdopen(descriptor, "wb");
    if (!stream) {
        e3sym_status status = cannot_write(work);
        close(descriptor);
        return status;
    }
    e3sym_status status = work->contents(stream, work->context, work->error);
    if (!status && (fflush(stream) || ferror(stream) || (to_disk && fsync(descriptor))))
        status = cannot_write(work);
    if (fclose(stream) && !status)
        status = cannot_write(work);
    return status;
}

/* `name` has NAME_ROOM more bytes than `target`. */
static int create_beside(const char *target, int mode, char *name) {
    size_t folder = strlen(target);
    while (folder && !strchr(SEPARATORS, target[folder - 1]))
        folder--;

    int descriptor = -1;
    errno = EEXIST;
    for (int attempt = 0; descriptor < 0 && errno == EEXIST && attempt < MOST_NAMES; attempt++) {
        (void)snprintf(name, folder + NAME_ROOM, "%.*s.e3sym-%ld-%d.tmp", (int)folder, target,
                       (long)getpid(), attempt);
        descriptor = open(name, O_WRONLY | O_CREAT | O_EXCL | OPEN_FLAGS, mode);
    }
    return descriptor;
}

/* `earlier` is NULL if there is no such file yet. */
static e3sym_status replace(const job *work, const char *target, const struct stat *earlier) {
    char *temporary = malloc(strlen(target) + NAME_ROOM);
    if (!temporary)
        return e3_out_of_memory(work->error);
    int mode = earlier ? (int)(earlier->st_mode & PERMISSIONS) : NEW_FILE_MODE;
    int descriptor = create_beside(target, mode, temporary);
    e3sym_status status = descriptor < 0 ? cannot_write(work) : fill(work, descriptor, true);
    if (!status && earlier)
        (void)chmod(temporary, (mode_t)mode); /* past the umask; some file systems have no modes */
    if (!status && rename_over(temporary, target))
        status = cannot_write(work);
    if (status && descriptor >= 0)
        (void)remove(temporary);
    free(temporary);
    return status;
}

/* It may lead to a log that the shell has opened to append to. */
static bool names_open_stream(const char *path) {
    return !strncmp(path, "/dev/std", strlen("/dev/std")) ||
           !strncmp(path, "/dev/fd/", strlen("/dev/fd/"));
}

e3sym_status e3_replace_file(const char *path, e3_contents_fn *contents, const void *context,
                             e3sym_error *error) {
    if (!path)
        return e3_fail(error, E3SYM_ERROR_ARGUMENT, "the path is NULL");
    const job work = {path, contents, context, error};
    struct stat earlier;
    if (stat(path, &earlier))
        return errno == ENOENT ? replace(&work, path, NULL) : cannot_write(&work);
    if (!S_ISREG(earlier.st_mode) || names_open_stream(path)) {
        int descriptor = open(path, O_WRONLY | O_APPEND | OPEN_FLAGS);
        return descriptor < 0 ? cannot_write(&work) : fill(&work, descriptor, false);
    }
    char *target = access(path, W_OK) ? NULL : realpath(path, NULL);
    e3sym_status status = target ? replace(&work, target, &earlier) : cannot_write(&work);
    free(target);
    return status;
}

typedef struct {
    const void *start;
    size_t count;
} byte_range;

static e3sym_status put_bytes(FILE *stream, const void *context, e3sym_error *error) {
    const byte_range *bytes = context;
    if (bytes->count && !bytes->start)
        return e3_fail(error, E3SYM_ERROR_ARGUMENT, "the bytes to write are NULL");
    if (bytes->count)
        (void)fwrite(bytes->start, 1, bytes->count, stream);
    return E3SYM_OK;
}

e3sym_status e3_replace_file_with(const char *path, const void *bytes, size_t count,
                                  e3sym_error *error) {
    return e3_replace_file(path, put_bytes, &(byte_range){bytes, count}, error);
}
