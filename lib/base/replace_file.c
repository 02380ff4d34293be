#include "base/replace_file.h"

#include "base/error.h"
#include "base/os.h"

#include <errno.h>
#include <string.h>

static e3sym_status cannot_write(const char *path, e3sym_error *error) {
    if (errno == ENOMEM)
        return e3_out_of_memory(error);
    return e3_fail(error, E3SYM_ERROR_FILE, "%s: cannot write it: %s", path, strerror(errno));
}

e3sym_status e3_replace_file(const char *path, e3_contents_fn *contents, const void *context,
                             e3sym_error *error) {
    if (!path)
        return e3_fail(error, E3SYM_ERROR_ARGUMENT, "the path is NULL");
    e3_pending_file file;
    if (!e3_pending_open(&file, path))
        return cannot_write(path, error);
    e3sym_status status = contents(file.stream, context, error);
    return e3_pending_close(&file, !status) || status ? status : cannot_write(path, error);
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
