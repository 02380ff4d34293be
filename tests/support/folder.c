#include "support/folder.h"

#include "base/arena.h"
#include "support/require.h"

#include <ftw.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    OPEN_FOLDERS = 16
};

static char folder[PATH_MAX];
static pid_t maker;
static e3_arena paths;

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static void remove_folder(void) {
    if (maker == getpid())
        nftw(folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    e3_arena_free(&paths);
}

const char *temporary_path(const char *name) {
    if (maker != getpid()) {
        const char *parent = getenv("TMPDIR");
        snprintf(folder, sizeof folder, "%s/e3sym-XXXXXX", parent ? parent : "/tmp");
        REQUIRE(mkdtemp(folder) && atexit(remove_folder) == 0);
        maker = getpid();
    }
    size_t size = strlen(folder) + strlen(name) + sizeof "/";
    char *path = E3_NEW(&paths, char, size);
    REQUIRE(path);
    snprintf(path, size, "%s/%s", folder, name);
    return path;
}

const char *temporary_file(const char *name, const void *bytes, size_t size) {
    const char *path = temporary_path(name);
    FILE *file = fopen(path, "wb");
    REQUIRE(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0);
    return path;
}

char *contents_of(const char *path, size_t *size) {
    FILE *file = fopen(path, "rb");
    struct stat status;
    REQUIRE(file && fstat(fileno(file), &status) == 0);
    size_t length = (size_t)status.st_size;
    char *bytes = calloc(length + 1, 1);
    REQUIRE(bytes && fread(bytes, 1, length, file) == length && fclose(file) == 0);
    if (size)
        *size = length;
    return bytes;
}
