/* The public calls that read a file. */
#include "base/sized.h"
#include "io/read/formats.h"

static const e3sym_read_options defaults = {.size = sizeof defaults};

void e3sym_read_options_init(e3sym_read_options *options, size_t size) {
    e3_sized_init(options, size, &defaults, sizeof defaults);
}

static e3sym_status begin(e3_reader *reader, const e3sym_read_options *theirs, e3sym_file **file) {
    e3_source *source = reader->source;
    e3sym_read_options *options = &reader->options;
    if (file)
        *file = NULL;
    if (!file || !source->name)
        return e3_fail(source->error, E3SYM_ERROR_ARGUMENT, "the path or the file handle is NULL");
    *options = defaults;
    E3_TRY(e3_sized_read(theirs, options, sizeof *options, "e3sym_read_options", source->error));
    if (options->dimensions &&
        (options->dimensions < 2 || options->dimensions > E3SYM_MAX_DIMENSIONS))
        return e3_fail(source->error, E3SYM_ERROR_ARGUMENT,
                       "dimensions is %d, but must be from 2 to %d", options->dimensions,
                       E3SYM_MAX_DIMENSIONS);
    source->progress = options->progress;
    source->progress_user = options->progress_user;
    reader->file = e3_file_create();
    return reader->file ? E3SYM_OK : e3_no_memory(source);
}

static e3sym_status read_all(e3_reader *reader) {
    const e3_format *format;
    E3_TRY(e3_choose_format(reader->source, reader->options.format, &format));
    reader->file->info.format = format->name;
    E3_TRY(format->read(reader));
    E3_TRY(reader->source->status);
    return e3_finish_file(reader);
}

static e3sym_status end(e3_reader *reader, e3sym_status status, e3sym_file **file) {
    if (status)
        e3sym_file_free(reader->file);
    else
        *file = reader->file;
    e3_end_reading(reader);
    return reader->source->status ? reader->source->status : status;
}

e3sym_status e3sym_file_read(const char *path, const e3sym_read_options *options, e3sym_file **file,
                             e3sym_error *error) {
    e3_source source = {.name = path, .error = error};
    e3_reader reader = {.source = &source};
    e3sym_status status = begin(&reader, options, file);
    status = status ? status : e3_source_open(&source);
    return end(&reader, status ? status : read_all(&reader), file);
}

e3sym_status e3sym_file_parse(const void *bytes, size_t count, const char *name,
                              const e3sym_read_options *options, e3sym_file **file,
                              e3sym_error *error) {
    e3_source source = {.name = name, .error = error};
    e3_reader reader = {.source = &source};
    e3sym_status status = begin(&reader, options, file);
    if (!status && count && !bytes)
        status = e3_fail(error, E3SYM_ERROR_ARGUMENT, "the bytes are NULL");
    e3_source_borrow(&source, bytes ? bytes : "", bytes ? count : 0);
    return end(&reader, status ? status : read_all(&reader), file);
}
