/* Pending files on Linux and macOS. Where the file system allows, one has no name while it is
 * written, so that no kind of kill leaves it behind. Elsewhere it has a hidden name beside its
 * target, which is listed for a signal handler to remove. */
#include "base/os.h"

#ifndef _WIN32

#include "base/os/posix_pending.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    NAME_ROOM = 64,
    MOST_NAMES = 10000,
    MOST_LISTED = 256, /* as many as the command has threads */
    NEW_FILE_MODE = 0666,
    PERMISSIONS = 0777,
    NONE = -1
};

/* Whoever takes a name out of here owns its memory. */
static char *_Atomic listed[MOST_LISTED];

void e3_remove_pending_files(void) {
    for (int slot = 0; slot < MOST_LISTED; slot++) {
        const char *name = atomic_exchange(&listed[slot], NULL);
        if (name)
            unlink(name);
    }
}

static int list(char *name) {
    for (int slot = 0; slot < MOST_LISTED; slot++) {
        char *empty = NULL;
        if (atomic_compare_exchange_strong(&listed[slot], &empty, name))
            return slot;
    }
    return NONE;
}

static void release(e3_pending_file *file) {
    int cause = errno;
    char *name = file->temporary;
    if (file->slot == NONE || atomic_compare_exchange_strong(&listed[file->slot], &name, NULL))
        free(file->temporary);
    free(file->target);
    errno = cause;
}

static void name_in_folder(const e3_pending_file *file, const char *name) {
    int folder = (int)(e3_base_name(file->target) - file->target);
    (void)snprintf(file->temporary, (size_t)folder + NAME_ROOM, "%.*s%s", folder, file->target,
                   name);
}

/* Gives a hidden name to the descriptor `unnamed`, or to a new file if that is NONE. Returns the
 * descriptor, or NONE and leaves the name empty. */
static int take_hidden_name(e3_pending_file *file, int unnamed, mode_t mode) {
    char name[NAME_ROOM], own[NAME_ROOM];
    (void)snprintf(own, sizeof own, "/proc/self/fd/%d", unnamed);
    int descriptor = NONE;
    errno = EEXIST;
    for (int attempt = 0; descriptor < 0 && errno == EEXIST && attempt < MOST_NAMES; attempt++) {
        (void)snprintf(name, sizeof name, ".e3sym-%ld-%d.tmp", (long)getpid(), attempt);
        name_in_folder(file, name);
        if (unnamed == NONE)
            descriptor = open(file->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
        else if (!linkat(AT_FDCWD, own, AT_FDCWD, file->temporary, AT_SYMLINK_FOLLOW))
            descriptor = unnamed;
    }
    if (descriptor < 0)
        *file->temporary = '\0';
    else
        file->slot = list(file->temporary);
    return descriptor;
}

static int create(e3_pending_file *file) {
    file->temporary = file->target ? calloc(strlen(file->target) + NAME_ROOM, 1) : NULL;
    if (!file->temporary)
        return NONE;
    mode_t mode = file->mode == NONE ? NEW_FILE_MODE : (mode_t)file->mode;
#ifdef O_TMPFILE
    name_in_folder(file, ".");
    int unnamed = access("/proc/self/fd", F_OK)
                      ? NONE
                      : open(file->temporary, O_WRONLY | O_TMPFILE | O_CLOEXEC, mode);
    *file->temporary = '\0';
    if (unnamed >= 0)
        return unnamed;
#endif
    return take_hidden_name(file, NONE, mode);
}

/* It may lead to a log that the shell has opened to append to. */
static bool names_open_stream(const char *path) {
    return !strncmp(path, "/dev/std", strlen("/dev/std")) ||
           !strncmp(path, "/dev/fd/", strlen("/dev/fd/"));
}

static void discard(e3_pending_file *file) {
    int cause = errno;
    if (file->temporary && *file->temporary)
        unlink(file->temporary);
    errno = cause;
    release(file);
}

bool e3_pending_open(e3_pending_file *file, const char *path) {
    *file = (e3_pending_file){.mode = NONE, .slot = NONE};
    struct stat earlier;
    int descriptor;
    if (stat(path, &earlier)) {
        file->target = errno == ENOENT ? strdup(path) : NULL;
        descriptor = create(file);
    } else if (!S_ISREG(earlier.st_mode) || names_open_stream(path)) {
        descriptor = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
    } else {
        file->mode = (int)(earlier.st_mode & PERMISSIONS);
        file->target = access(path, W_OK) ? NULL : e3_full_path(path);
        descriptor = create(file);
    }
    file->stream = descriptor < 0 ? NULL : fdopen(descriptor, "wb");
    if (!file->stream && descriptor >= 0)
        close(descriptor);
    if (!file->stream)
        discard(file);
    return file->stream;
}

static bool store(e3_pending_file *file) {
    int descriptor = fileno(file->stream);
    if (file->mode != NONE) /* past the umask; some file systems have no modes */
        (void)fchmod(descriptor, (mode_t)file->mode);
    return !fsync(descriptor) && (*file->temporary || take_hidden_name(file, descriptor, 0) >= 0);
}

bool e3_pending_close(e3_pending_file *file, bool keep) {
    keep = keep && !fflush(file->stream) && !ferror(file->stream) && (!file->target || store(file));
    int cause = errno;
    bool is_closed = !fclose(file->stream);
    errno = keep ? errno : cause;
    keep = keep && is_closed && (!file->target || !rename(file->temporary, file->target));
    (keep ? release : discard)(file);
    return keep;
}

#endif
