/* FBX, COLLADA and STEP, and the running of the program that reads them. */
#include "io/import.h"

#include "io/linked.h"

#include <errno.h>
#include <stdlib.h>

#define PROGRAM E3_IMPORT_PROGRAM E3_PROGRAM_SUFFIX

#ifdef _WIN32
#define REMEDY                                                                                     \
    "export the file as STL, OBJ, PLY, 3MF or uncompressed GLB, or build that program and set "    \
    "E3SYM_IMPORT to its path"
#else
#define REMEDY "run \"make setup install\" in libe3sym's source, or set E3SYM_IMPORT to its path"
#endif

typedef struct {
    e3_source *source;
    const char *kind;
    e3_arena *arena;
    FILE *input, *output;
    e3_verdict *verdict;
    bool is_answered; /* by a program that has the reader, or by a failure */
} import_job;

static bool is_cancelled(void *user) {
    const e3_source *source = user;
    return source->progress && source->progress(source->progress_user, "read", 1);
}

static bool take_verdict(import_job *job) {
    e3_verdict *verdict = job->verdict;
    uint64_t size = e3_stat_stream(job->output).size;
    bool is_whole = size >= sizeof *verdict &&
                    !fseeko(job->output, -(long)sizeof *verdict, SEEK_END) &&
                    fread(verdict, sizeof *verdict, 1, job->output) == 1 &&
                    !memcmp(verdict->mark, E3_VERDICT_MARK, sizeof verdict->mark) &&
                    verdict->start <= size - sizeof *verdict;
    verdict->cause[sizeof verdict->cause - 1] = '\0';
    return is_whole;
}

static void cannot_start(import_job *job) {
    if (errno == ENOMEM)
        (void)e3_no_memory(job->source);
    else
        e3_source_report(job->source, E3SYM_ERROR_FILE, "cannot start " PROGRAM " to read it: %s",
                         strerror(errno));
}

/* Runs the program whose path is these two parts, if there is one. */
static void try_program(import_job *job, e3_text start, const char *rest) {
    e3_source *source = job->source;
    if (job->is_answered || source->status)
        return;
    const char *path = e3_format_text(job->arena, "%.*s%s", (int)e3_length(start), start.at, rest);
    if (!path) {
        (void)e3_no_memory(source);
        return;
    }
    if (e3_stat(path).kind != E3_PATH_FILE)
        return;
    if (job->output)
        (void)fclose(job->output);
    job->output = e3_scratch_stream();
    e3_child child = {(const char *const[]){path, job->kind, NULL}, job->input, job->output,
                      is_cancelled, source};
    e3_child_end end = job->output ? e3_run_child(&child) : E3_CHILD_NOT_STARTED;
    if (end == E3_CHILD_NOT_STARTED)
        cannot_start(job);
    else if (end == E3_CHILD_CANCELLED)
        e3_source_report(source, E3SYM_ERROR_CANCELLED, "cancelled");
    else if (end == E3_CHILD_TIMED_OUT)
        (void)e3_too_large(source, "it takes far too long to read for its size");
    else if (!take_verdict(job))
        (void)e3_damaged(source, "it is damaged: the importer crashed on it, or %.200s is broken",
                         path);
    else
        job->is_answered = job->verdict->end != E3_IMPORT_LACKS_READER;
}

/* A package's own program comes first. One that lacks the reader gives way to the next. */
static void search_folders(import_job *job, const char *folders) {
    char *module = e3_module_path();
    if (module) {
        e3_text folder = {module, e3_base_name(module)};
        try_program(job, folder, PROGRAM);
        if (e3_starts_with(e3_text_of(folder.end), "libe3sym"))
            try_program(job, folder, "../bin/" PROGRAM);
    }
    free(module);
    const char between = *E3_PROGRAM_SUFFIX ? ';' : ':';
    for (e3_text rest = e3_text_of(folders); rest.at < rest.end;) {
        e3_text folder = e3_take_until(&rest, between);
        if (e3_length(folder) && e3_is_absolute(folder.at)) /* never the working folder */
            try_program(job, folder, "/" PROGRAM);
    }
}

static void try_programs(import_job *job) {
    char *named = e3_environment("E3SYM_IMPORT"), *folders = e3_environment("PATH");
    if (!named || !folders)
        (void)e3_no_memory(job->source);
    else if (*named)
        try_program(job, e3_text_of(named), "");
    else
        search_folders(job, folders);
    free(named);
    free(folders);
}

static e3sym_status take_result(import_job *job, e3_text *result) {
    e3_source *source = job->source;
    const e3_verdict *verdict = job->verdict;
    bool is_step = !strcmp(job->kind, "step");
    E3_TRY(source->status);
    if (!job->is_answered)
        return e3_refuse(source, E3SYM_ERROR_FILE,
                         "reading it needs the program " PROGRAM " built with %s, and %s: " REMEDY,
                         is_step                       ? "OpenCASCADE (libocct-data-exchange-dev)"
                         : !strcmp(job->kind, "draco") ? "Draco (libdraco-dev)"
                                                       : "assimp (libassimp-dev)",
                         job->output ? "the one here lacks that" : "there is none here");
    if (verdict->end != E3_IMPORTED)
        return e3_refuse(
            source, verdict->end == E3_IMPORT_TOO_LARGE ? E3SYM_ERROR_LIMIT : E3SYM_ERROR_FORMAT,
            "%s", verdict->cause);
    size_t size = (size_t)(e3_stat_stream(job->output).size - sizeof *verdict);
    char *bytes = E3_NEW(job->arena, char, size);
    if (!bytes || fseeko(job->output, 0, SEEK_SET) || fread(bytes, 1, size, job->output) != size)
        return e3_no_memory(source);
    *result = (e3_text){bytes + verdict->start, bytes + size};
    return E3SYM_OK;
}

e3sym_status e3_import(e3_source *source, const char *kind, e3_text input, e3_arena *arena,
                       e3_text *result, e3_verdict *verdict) {
    import_job job = {source, kind, arena, e3_scratch_stream(), .verdict = verdict};
    if (job.input && fwrite(input.at, 1, e3_length(input), job.input) == e3_length(input))
        try_programs(&job);
    else
        cannot_start(&job);
    e3sym_status status = take_result(&job, result);
    if (job.input)
        (void)fclose(job.input);
    if (job.output)
        (void)fclose(job.output);
    return status;
}

/* What comes back is read as any other PLY. */
static e3sym_status read_imported(e3_reader *reader, const char *kind) {
    e3_text input, result;
    e3_verdict verdict;
    E3_TRY(e3_take_all(reader->source, &input));
    E3_TRY(e3_import(reader->source, kind, input, &reader->scratch, &result, &verdict));
    reader->needs_welding = true;
    reader->file->unread |=
        (verdict.has_materials ? E3_MATERIALS : 0) | (verdict.has_animation ? E3_ANIMATION : 0) |
        (verdict.has_groups ? E3_GROUPS : 0) | (verdict.has_lines ? E3_LINES : 0);
    e3_source_borrow(reader->source, result.at, e3_length(result));
    return e3_read_ply(reader);
}

/* A binary file has it after its signature, and a text file in its header. 0 if it has none. */
static int64_t fbx_version(e3_source *source) {
    enum {
        BINARY_AT = 23,
        HEADER_BYTES = 4096
    };
    e3_source_load_up_to(source, HEADER_BYTES);
    e3_text bytes = e3_fixed_field(source->window, 1, HEADER_BYTES);
    if (e3_starts_with(bytes, "Kaydara FBX Binary") && e3_length(bytes) >= BINARY_AT + 4)
        return e3_uint32_at(bytes.at + BINARY_AT);
    int64_t version = 0;
    while (!version && e3_skip_blanks(&bytes))
        if (e3_is(e3_take_word(&bytes), "FBXVersion:"))
            e3_take_integer(&bytes, &version);
    return version;
}

e3sym_status e3_read_fbx(e3_reader *reader) {
    const int64_t version_of_2011 = 7100;
    int64_t version = fbx_version(reader->source);
    if (version > 0 && version < version_of_2011)
        return e3_damaged(reader->source,
                          "it is FBX %.1f, from before 2011: export it as FBX 2011 or later",
                          (double)version / 1000);
    return read_imported(reader, "fbx");
}

e3sym_status e3_read_collada(e3_reader *reader) {
    return read_imported(reader, "dae");
}

e3sym_status e3_read_step(e3_reader *reader) {
    return read_imported(reader, "step");
}
