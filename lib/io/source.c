#include "io/source.h"

#include <errno.h>
#include <stdarg.h>

enum {
    WINDOW_BYTES = 64 * 1024,
    PROGRESS_BYTES = 4 << 20,
    CAUSE_BYTES = 360
};

void e3_source_report(e3_source *source, e3sym_status status, const char *format, ...) {
    if (source->status)
        return;
    source->status = status;
    char cause[CAUSE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    /* Words quoted from a damaged file must not steer a terminal. */
    for (char *at = cause; *at; at++)
        if (*at < ' ' || *at > '~')
            *at = '?';
    if (source->line)
        e3_set_error(source->error, status, "%.600s: line %zu: %s", source->name, source->line,
                     cause);
    else
        e3_set_error(source->error, status, "%.600s: %s", source->name, cause);
}

void e3_source_report_word(e3_source *source, e3_text rest, const char *wanted) {
    e3_text word = e3_take_word(&rest);
    if (e3_length(word))
        e3_source_report(source, E3SYM_ERROR_FORMAT, "expected %s, but found \"%.*s\"", wanted,
                         E3_QUOTED(word));
    else
        e3_source_report(source, E3SYM_ERROR_FORMAT, "expected %s, but the line ends", wanted);
}

e3sym_status e3_source_check_count(e3_source *source, uint64_t count, uint64_t limit,
                                   size_t least_size, const char *things) {
    if (count > limit)
        return e3_too_large(source, "the header promises %llu %s, past the limit of %llu",
                            (unsigned long long)count, things, (unsigned long long)limit);
    if (least_size && count > e3_source_left(source) / least_size)
        return e3_cut_short(source, count, things);
    return E3SYM_OK;
}

static e3sym_status cannot_read(e3_source *source) {
    if (errno == ENOMEM)
        return e3_no_memory(source);
    return e3_refuse(source, E3SYM_ERROR_FILE, "cannot read it: %s", strerror(errno));
}

static void close_stream(e3_source *source) {
    if (source->stream)
        (void)fclose(source->stream);
    source->stream = NULL;
}

void e3_source_borrow(e3_source *source, const void *bytes, size_t count) {
    close_stream(source);
    source->memory = source->window = e3_text_at(bytes, count);
    source->size = source->loaded = count;
}

void e3_source_replace(e3_source *source, e3_list bytes) {
    e3_list_free(&source->buffer);
    source->buffer = bytes;
    e3_source_borrow(source, bytes.items ? bytes.items : "", bytes.count);
}

/* A pipe has no size to check a header against, and cannot go back. */
static e3sym_status load_pipe(e3_source *source) {
    e3_list *buffer = &source->buffer;
    while (!feof(source->stream)) {
        if (!e3_list_reserve(buffer, WINDOW_BYTES, 1))
            return e3_no_memory(source);
        buffer->count +=
            fread((char *)buffer->items + buffer->count, 1, WINDOW_BYTES, source->stream);
        if (ferror(source->stream))
            return cannot_read(source);
    }
    e3_source_borrow(source, buffer->items, buffer->count);
    return E3SYM_OK;
}

e3sym_status e3_source_open(e3_source *source) {
    FILE *stream = source->stream = e3_open(source->name);
    source->origin = stream ? e3_stat_stream(stream) : (e3_path_info){0};
    if (!source->origin.kind)
        return cannot_read(source);
    (void)setvbuf(stream, NULL, _IONBF, 0);
    if (source->origin.kind == E3_PATH_PIPE)
        return load_pipe(source);
    if (source->origin.kind != E3_PATH_FILE)
        return e3_refuse(source, E3SYM_ERROR_FILE, "it is a %s, not a file",
                         source->origin.kind == E3_PATH_FOLDER ? "folder" : "device");
    source->size = source->origin.size;
    source->window = e3_text_of("");
    source->loaded = 0;
    return E3SYM_OK;
}

void e3_source_close(e3_source *source) {
    close_stream(source);
    e3_list_free(&source->buffer);
}

static e3sym_status tell_progress(e3_source *source, size_t added) {
    if (source->progress && source->loaded % PROGRESS_BYTES < added &&
        source->progress(source->progress_user, "read",
                         (double)source->loaded / (double)source->size))
        return e3_refuse(source, E3SYM_ERROR_CANCELLED, "cancelled");
    return E3SYM_OK;
}

static e3sym_status refill(e3_source *source, size_t count) {
    size_t kept = e3_length(source->window);
    uint64_t wanted = count > WINDOW_BYTES ? count : WINDOW_BYTES, left = e3_source_left(source);
    size_t added = (size_t)(wanted < left ? wanted : left) - kept;
    if (kept)
        memmove(source->buffer.items, source->window.at, kept);
    source->window = e3_text_of("");
    if (!e3_list_reserve(&source->buffer, kept + added, 1))
        return e3_no_memory(source);
    char *start = source->buffer.items;
    if (fread(start + kept, 1, added, source->stream) < added)
        return ferror(source->stream)
                   ? cannot_read(source)
                   : e3_refuse(source, E3SYM_ERROR_FILE, "the file shrank while it was read");
    source->window = (e3_text){start, start + kept + added};
    source->loaded += added;
    return tell_progress(source, added);
}

bool e3_source_load(e3_source *source, size_t count) {
    if (e3_length(source->window) >= count)
        return true;
    return !source->status && count <= e3_source_left(source) && !refill(source, count);
}

bool e3_source_load_up_to(e3_source *source, size_t count) {
    uint64_t left = e3_source_left(source);
    return e3_source_load(source, count < left ? count : (size_t)left);
}

e3sym_status e3_take_all(e3_source *source, e3_text *bytes) {
    size_t size = (size_t)e3_source_left(source);
    const char *start = e3_source_take(source, size);
    *bytes = start ? e3_text_at(start, size) : e3_text_of("");
    return source->status;
}

size_t e3_source_take_records(e3_source *source, size_t size, size_t most, const char **records) {
    if (!e3_source_load(source, size))
        return 0;
    size_t count = (size > WINDOW_BYTES ? size : WINDOW_BYTES) / size;
    count = count < most ? count : most;
    count = count * size <= e3_length(source->window) ? count : e3_length(source->window) / size;
    *records = e3_source_take(source, count * size);
    return count;
}

bool e3_source_skip(e3_source *source, uint64_t count) {
    const char *skipped;
    for (size_t taken = 1; count && taken; count -= taken)
        taken = e3_source_take_records(source, 1, count, &skipped);
    return !count;
}

bool e3_source_is_utf16(const e3_source *source) {
    return e3_starts_with(source->window, "\xff\xfe") || e3_starts_with(source->window, "\xfe\xff");
}

static e3sym_status convert_utf16(e3_source *source) {
    const char *from = e3_source_take(source, source->size);
    e3_list converted = {0};
    char *to = from ? E3_GROW(&converted, char, source->size / 2 * 3) : NULL;
    if (!to)
        return e3_no_memory(source);
    size_t length = e3_utf16_to_utf8(from, source->size, to);
    e3sym_status status = length == SIZE_MAX ? cannot_read(source) : E3SYM_OK;
    converted.count = status ? 0 : length;
    e3_source_replace(source, converted);
    return status;
}

e3sym_status e3_source_start_text(e3_source *source) {
    source->line = 0;
    if (!source->stream) {
        source->window = source->memory;
    } else if (e3_source_left(source) < source->size) {
        if (fseek(source->stream, 0, SEEK_SET))
            return cannot_read(source);
        source->window = e3_text_of("");
        source->loaded = 0;
    }
    e3_source_load_up_to(source, WINDOW_BYTES);
    if (e3_source_is_utf16(source))
        E3_TRY(convert_utf16(source));
    if (e3_starts_with(source->window, E3_UTF8_MARK))
        source->window.at += strlen(E3_UTF8_MARK);
    /* A carriage return inside the first line shows that it alone ends lines. */
    e3_text first = e3_trimmed(e3_before(source->window, '\n'));
    source->line_end = e3_contains(first, '\r') ? '\r' : '\n';
    return source->status;
}

bool e3_source_line(e3_source *source, e3_text *line) {
    for (;;) {
        size_t length = e3_length(source->window);
        const char *end = memchr(source->window.at, source->line_end, length);
        if ((end ? (size_t)(end - source->window.at) : length) > E3SYM_MAX_LINE_BYTES) {
            source->line++;
            e3_source_report(source, E3SYM_ERROR_LIMIT, "the line is past the limit of %d bytes",
                             E3SYM_MAX_LINE_BYTES);
            return false;
        }
        if (end || source->loaded == source->size) {
            *line = (e3_text){source->window.at, end ? end : source->window.end};
            source->window.at = line->end + (end != NULL);
            source->line += length > 0;
            return length > 0;
        }
        if (!e3_source_load_up_to(source, 2 * length + 1))
            return false;
    }
}

bool e3_source_filled_line(e3_source *source, e3_text *line) {
    while (e3_source_line(source, line)) {
        const char *end = line->end;
        *line = e3_before(*line, '#');
        source->has_comments |= line->end < end;
        if (e3_skip_blanks(line))
            return true;
    }
    return false;
}
