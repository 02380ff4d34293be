/* All that differs between operating systems; os/ has the code for Linux, macOS and Windows.
 * Paths are UTF-8, streams are binary and no child inherits them, and a call that fails sets errno.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#ifdef _WIN32
#define E3_SEPARATORS "/\\:"
#define E3_PROGRAM_SUFFIX ".exe"
#define E3_PRINTF(text, first) __attribute__((format(gnu_printf, text, first)))
#else
#define E3_SEPARATORS "/"
#define E3_PROGRAM_SUFFIX ""
#define E3_PRINTF(text, first) __attribute__((format(printf, text, first)))
#endif

/* ---- Files ---- */

typedef enum {
    E3_PATH_NONE,
    E3_PATH_FILE,
    E3_PATH_FOLDER,
    E3_PATH_PIPE,
    E3_PATH_DEVICE
} e3_path_kind;

/* All zero if there is no such file. */
typedef struct {
    e3_path_kind kind;
    uint64_t size;
    uint64_t volume, number; /* the same under each of a file's names */
} e3_path_info;

/* Follows links. */
e3_path_info e3_stat(const char *path);
e3_path_info e3_stat_stream(FILE *stream);

static inline bool e3_same_file(e3_path_info a, e3_path_info b) {
    return a.kind && b.kind && a.volume == b.volume && a.number == b.number;
}

/* What follows the last separator. */
static inline const char *e3_base_name(const char *path) {
    const char *name = path;
    for (; *path; path++)
        for (const char *separator = E3_SEPARATORS; *separator; separator++)
            name = *path == *separator ? path + 1 : name;
    return name;
}

/* For reading. To write a file, see replace_file.h. `long` has 32 bits on Windows, so seek with
 * fseeko and ftello. */
FILE *e3_open(const char *path);

/* A file, or an empty folder. */
bool e3_remove(const char *path);

/* For a stream that one thread uses. A failure shows in ferror. */
static inline void e3_write_unlocked(FILE *stream, const void *bytes, size_t count) {
#ifdef __GLIBC__
    (void)fwrite_unlocked(bytes, 1, count, stream);
#else
    (void)fwrite(bytes, 1, count, stream);
#endif
}

/* Calls `visit` with each name but . and .., until it returns false, which is no failure.
 * `is_link` is also true of a junction. */
typedef bool e3_entry_fn(void *context, const char *name, bool is_link);
bool e3_list_folder(const char *folder, e3_entry_fn *visit, void *context);

/* The path from the root, past every link, of a file that exists. To be freed, or NULL. */
char *e3_full_path(const char *path);

/* The file of the library or program that holds this code, to be freed, or NULL. */
char *e3_module_path(void);

/* A variable of the environment, which is empty if it is not set. To be freed, or NULL. */
char *e3_environment(const char *name);

/* A file that takes its name only when it is whole and on the disk. It keeps the permissions of the
 * one that it replaces, and a link to that stays a link. A device or a pipe is written in place. */
typedef struct {
    FILE *stream;
    char *target, *temporary; /* NULL if it is written in place */
    int mode, slot;           /* the system's own */
} e3_pending_file;

bool e3_pending_open(e3_pending_file *file, const char *path);

/* Returns whether the file has its name now. Unless it is to `keep`, it is removed. */
bool e3_pending_close(e3_pending_file *file, bool keep);

/* ---- Streams with no name ---- */

/* Empty, for writing and then reading, and gone when it is closed. A child can be given it. */
FILE *e3_scratch_stream(void);

/* Collects what is written to `stream`. It must not move while it is open. */
typedef struct {
    FILE *stream;
    char *text;
    size_t length;
} e3_memory_stream;

/* Returns `memory->stream`, or NULL. */
FILE *e3_memory_open(e3_memory_stream *memory);

/* Returns `memory->text`, to be freed: the `length` bytes before the stream's position, and a
 * zero. NULL if a write failed. */
char *e3_memory_close(e3_memory_stream *memory);

/* ---- Text and memory ---- */

/* Between these, this thread prints and reads numbers with a decimal point, whatever the host's
 * locale. The first returns NULL if it is out of memory, and else what to give to the second. */
void *e3_enter_c_locale(void);
void e3_leave_c_locale(void *hosts);

/* Converts UTF-16 that starts with its byte order mark. `utf8` has room for 3 bytes for each 2.
 * Returns its length, or SIZE_MAX if the text is not valid. */
size_t e3_utf16_to_utf8(const char *utf16, size_t bytes, char *utf8);

/* Asks for large pages for the whole of a block from malloc, if it is large. Faulting in small ones
 * costs more than filling them. */
void e3_advise_huge_pages(void *block, size_t size);

/* The same for just a range, which starts on a page. */
void e3_advise_huge_range(void *start, size_t size);

/* ---- Child processes ---- */

typedef enum {
    E3_CHILD_NOT_STARTED, /* errno is ENOENT if there is no such program */
    E3_CHILD_SUCCEEDED,   /* or the host took its exit status, so check that the output is whole */
    E3_CHILD_FAILED,      /* it crashed, or exited with another status than 0 */
    E3_CHILD_TIMED_OUT,
    E3_CHILD_CANCELLED
} e3_child_end;

typedef struct {
    const char *const *arguments;     /* the program's path first, and NULL last */
    FILE *input, *output;             /* files or scratch streams; either may be NULL */
    bool (*is_cancelled)(void *user); /* may be NULL; asked many times a second */
    void *user;
} e3_child;

/* Starts it without a copy of this process, and waits. It reads `input` from the start, and what
 * it writes to standard error is dropped. Afterwards both streams are at their starts. */
e3_child_end e3_run_child(const e3_child *child);

/* In the child. The first call leaves it `bytes` more memory than it has, and `seconds` to run,
 * and makes a crash silent. Each later call adds to both. */
void e3_limit_process(uint64_t bytes, unsigned seconds);

/* First in any main(): makes the arguments UTF-8, with wildcards expanded, and the standard streams
 * binary, and has Ctrl-C remove each pending file. */
void e3_begin_program(int *argc, char ***argv);
