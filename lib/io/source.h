/* The bytes and lines of one input, through a small window, and the errors that name a place in it.
 * A file is read and never mapped, since a mapped file that shrinks would kill the host.
 *
 * A failure to read looks like the end of the input. It stays in `status`, and wins over any error
 * that the reader then reports. */
#pragma once

#include "base/error.h"
#include "base/os.h"
#include "e3sym_io.h"
#include "io/list.h"
#include "io/text.h"

#include <stdio.h>

/* An input may expand to this many times its size, beyond a fixed allowance. A scene's allowance is
 * large, since a small file may place many copies of one mesh. */
enum {
    E3_MOST_EXPANSION = 200,
    E3_BASE_MESH_BYTES = 512 << 20
};

typedef struct {
    const char *name;
    e3sym_error *error;
    e3sym_progress_fn progress; /* may be NULL */
    void *progress_user;

    e3sym_status status;
    size_t line;         /* the number of the last one taken; 0 leaves it out of messages */
    uint64_t size;       /* of the whole input */
    e3_path_info origin; /* zero unless it came from a path */

    FILE *stream; /* NULL if all of the input is in `memory` */
    e3_text memory;
    e3_list buffer;
    e3_text window;  /* loaded, and not yet taken */
    uint64_t loaded; /* where the window ends in the input */
    char line_end;
    bool has_comments; /* e3_source_filled_line has passed over one */
} e3_source;

/* Takes the next piece of a stream of bytes. */
typedef e3sym_status e3_bytes_fn(void *context, e3_text bytes);

/* The caller first sets the four fields at the top, and zeroes the rest. */
e3sym_status e3_source_open(e3_source *source);
void e3_source_borrow(e3_source *source, const void *bytes, size_t count);

/* Reads these bytes in place of the input, and frees them in the end. */
void e3_source_replace(e3_source *source, e3_list bytes);
void e3_source_close(e3_source *source);

/* Goes back to the start, and on past a byte order mark. UTF-16 becomes UTF-8. */
e3sym_status e3_source_start_text(e3_source *source);

static inline uint64_t e3_source_left(const e3_source *source) {
    return source->size - source->loaded + e3_length(source->window);
}

/* Loads until the window has `count` bytes, and returns whether it has. */
bool e3_source_load(e3_source *source, size_t count);

/* The same, but all that is left will do. */
bool e3_source_load_up_to(e3_source *source, size_t count);

/* Whether the window starts with a byte order mark of UTF-16. */
bool e3_source_is_utf16(const e3_source *source);

/* The next bytes, valid until the next call, or NULL if the input has fewer. */
static inline const char *e3_source_take(e3_source *source, size_t count) {
    if (e3_length(source->window) < count && !e3_source_load(source, count))
        return NULL;
    source->window.at += count;
    return source->window.at - count;
}

/* All that is left, valid until the source is closed. */
e3sym_status e3_take_all(e3_source *source, e3_text *bytes);

/* Takes from 1 to `most` whole records, and returns how many; or 0 if the input has none. */
size_t e3_source_take_records(e3_source *source, size_t size, size_t most, const char **records);
bool e3_source_skip(e3_source *source, uint64_t count);

/* The next line without its end, valid until the next call. False at the end of the input. */
bool e3_source_line(e3_source *source, e3_text *line);

/* The same, passing over blank lines and comments that start with '#'. */
bool e3_source_filled_line(e3_source *source, e3_text *line);

/* Sets an error that starts with the input's name and line. It keeps an earlier failure's. */
E3_PRINTF(3, 4)
void e3_source_report(e3_source *source, e3sym_status status, const char *format, ...);

#define e3_refuse(source, status, ...)                                                             \
    (e3_source_report(source, status, __VA_ARGS__), (e3sym_status)(status))
#define e3_damaged(source, ...) e3_refuse(source, E3SYM_ERROR_FORMAT, __VA_ARGS__)
#define e3_too_large(source, ...) e3_refuse(source, E3SYM_ERROR_LIMIT, __VA_ARGS__)
#define e3_no_memory(source) e3_refuse(source, E3SYM_ERROR_MEMORY, "out of memory")

/* The status of a step that can fail only for lack of memory. */
static inline e3sym_status e3_check_memory(e3_source *source, bool done) {
    return done ? E3SYM_OK : e3_no_memory(source);
}

/* The error for the word at the start of `rest`, or for a line that ends before it. */
void e3_source_report_word(e3_source *source, e3_text rest, const char *wanted);
#define e3_expected(source, rest, wanted)                                                          \
    (e3_source_report_word(source, rest, wanted), E3SYM_ERROR_FORMAT)

#define e3_cut_short(source, count, things)                                                        \
    e3_damaged(source, "the file ends before the %llu %s that its header promises",                \
               (unsigned long long)(count), things)

/* Refuses a header's count if it is past `limit`, or if the rest of the input cannot hold as many
 * things of at least `least_size` bytes. */
e3sym_status e3_source_check_count(e3_source *source, uint64_t count, uint64_t limit,
                                   size_t least_size, const char *things);
