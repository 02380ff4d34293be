#include "io/scene/access.h"

#include "io/scene/sandbox.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>

static FILE *stream_of(struct aiFile *file) {
    return (FILE *)(void *)file->UserData;
}

static size_t read_items(struct aiFile *file, char *to, size_t size, size_t count) {
    return fread(to, size, count, stream_of(file));
}

static size_t tell(struct aiFile *file) {
    return (size_t)ftell(stream_of(file));
}

static enum aiReturn seek(struct aiFile *file, size_t offset, enum aiOrigin origin) {
    int from = origin == aiOrigin_SET ? SEEK_SET : origin == aiOrigin_CUR ? SEEK_CUR : SEEK_END;
    return fseek(stream_of(file), (long)offset, from) ? aiReturn_FAILURE : aiReturn_SUCCESS;
}

static size_t size_of(struct aiFile *file) {
    size_t place = tell(file);
    seek(file, 0, aiOrigin_END);
    size_t size = tell(file);
    seek(file, place, aiOrigin_SET);
    return size;
}

static bool stays_inside(const char *name) {
    return *name != '/' && strncmp(name, "../", 3) != 0 && !strstr(name, "/../");
}

/* A URI writes a space as "%20". */
static void decode_uri(const char *uri, char *name, size_t size) {
    size_t length = 0;
    for (; *uri && length + 1 < size; uri++) {
        bool is_escape = *uri == '%' && isxdigit((uint8_t)uri[1]) && isxdigit((uint8_t)uri[2]);
        name[length++] = is_escape ? (char)strtol((char[]){uri[1], uri[2], 0}, NULL, 16) : *uri;
        uri += is_escape ? 2 : 0;
    }
    name[length] = '\0';
}

static FILE *open_beside(e3_access *access, const char *uri) {
    char name[PATH_MAX], *path = NULL;
    decode_uri(uri, name, sizeof name);
    struct stat about;
    FILE *stream = NULL;
    if (access->path && stays_inside(name)) {
        const char *slash = strrchr(access->path, '/');
        int folder = slash ? (int)(slash + 1 - access->path) : 0;
        if (asprintf(&path, "%.*s%s", folder, access->path, name) < 0)
            return NULL;
    }
    if (path && !stat(path, &about) && S_ISREG(about.st_mode)) {
        stream = fopen(path, "rb");
        access->opened += (uint64_t)about.st_size;
        e3_sandbox_allow((uint64_t)about.st_size);
    }
    if (!stream && !*access->refused)
        (void)snprintf(access->refused, sizeof access->refused, "%s", uri);
    free(path);
    return stream;
}

static struct aiFile *open_file(struct aiFileIO *system, const char *name, const char *mode) {
    e3_access *access = (e3_access *)(void *)system->UserData;
    if (*mode != 'r')
        return NULL;
    struct aiFile *file = malloc(sizeof *file);
    access->is_out_of_memory |= !file;
    if (!file)
        return NULL;
    name += e3_starts_with(e3_text_of(name), "./") ? 2 : 0;
    FILE *stream = strcmp(name, access->name)
                       ? open_beside(access, name)
                       : fmemopen((void *)access->bytes.at, e3_length(access->bytes), "rb");
    if (!stream) {
        free(file);
        return NULL;
    }
    *file = (struct aiFile){.ReadProc = read_items,
                            .TellProc = tell,
                            .FileSizeProc = size_of,
                            .SeekProc = seek,
                            .UserData = (char *)stream};
    return file;
}

static void close_file(struct aiFileIO *system, struct aiFile *file) {
    (void)system;
    (void)fclose(stream_of(file));
    free(file);
}

struct aiFileIO e3_file_system(e3_access *access) {
    return (struct aiFileIO){open_file, close_file, (char *)access};
}
