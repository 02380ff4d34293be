#include "support/folder.h"

#include "base/arena.h"
#include "base/os.h"
#include "support/require.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef _WIN32
#include "base/os/windows_calls.h"

#include <direct.h>

#define TEMPORARY_VARIABLE "TEMP"

static bool make_folder(const char *path) {
    wchar_t *wide = e3_widen(path);
    bool made = wide && !_wmkdir(wide);
    free(wide);
    return made;
}

static FILE *create(const char *path) {
    wchar_t *wide = e3_widen(path);
    FILE *file = wide ? _wfopen(wide, L"wb") : NULL;
    free(wide);
    return file;
}
#else
#define TEMPORARY_VARIABLE "TMPDIR"

static bool make_folder(const char *path) {
    return !mkdir(path, S_IRWXU);
}

static FILE *create(const char *path) {
    return fopen(path, "wb");
}
#endif

static const char *folder;
static pid_t maker;
static e3_arena paths;

static char *joined(const char *parent, const char *name) {
    size_t size = strlen(parent) + strlen(name) + sizeof "/";
    char *path = E3_NEW(&paths, char, size);
    REQUIRE(path);
    snprintf(path, size, "%s/%s", parent, name);
    return path;
}

static bool remove_entry(void *parent, const char *name, bool is_link) {
    char *path = joined(parent, name);
    if (!is_link && e3_stat(path).kind == E3_PATH_FOLDER)
        e3_list_folder(path, remove_entry, path);
    e3_remove(path);
    return true;
}

void remove_temporary_folder(void) {
    if (maker == getpid())
        remove_entry((void *)folder, "", false);
    e3_arena_free(&paths);
    maker = 0;
}

const char *temporary_path(const char *name) {
    static bool is_removed_at_exit;
    for (unsigned attempt = 0; maker != getpid(); attempt++) {
        const char *parent = getenv(TEMPORARY_VARIABLE);
        char own[64];
        snprintf(own, sizeof own, "e3sym-%ld-%u", (long)getpid(), attempt);
        folder = joined(parent ? parent : "/tmp", own);
        maker = make_folder(folder) ? getpid() : 0;
        REQUIRE(maker || errno == EEXIST);
    }
    is_removed_at_exit = is_removed_at_exit || !atexit(remove_temporary_folder);
    return joined(folder, name);
}

const char *temporary_folder(const char *name) {
    const char *path = temporary_path(name);
    REQUIRE(make_folder(path));
    return path;
}

const char *temporary_file(const char *name, const void *bytes, size_t size) {
    const char *path = temporary_path(name);
    FILE *file = create(path);
    REQUIRE(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0);
    return path;
}

static bool count_entry(void *count, const char *name, bool is_link) {
    (void)name, (void)is_link;
    return ++*(int *)count;
}

int temporary_count(void) {
    int count = 0;
    REQUIRE(e3_list_folder(temporary_path(""), count_entry, &count));
    return count;
}

char *contents_of(const char *path, size_t *size) {
    FILE *file = e3_open(path);
    REQUIRE(file);
    size_t length = e3_stat_stream(file).size;
    char *bytes = calloc(length + 1, 1);
    REQUIRE(bytes && fread(bytes, 1, length, file) == length && fclose(file) == 0);
    if (size)
        *size = length;
    return bytes;
}
