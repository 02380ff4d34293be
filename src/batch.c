#include "batch.h"

#include "output.h"
#include "progress.h"

#include <omp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Waking the reader of a pipe for each line would cost a good part of a small detection. */
static const double FLUSH_DELAY = 0.02; /* seconds */

enum {
    MOST_THREADS = 256
};

typedef struct {
    char *report, *complaint; /* for standard output and standard error; either may be NULL */
    int exit_status;
    bool done;
} outcome;

/* Reports wait here until all before them are printed. */
typedef struct {
    outcome *outcomes;
    size_t count, printed, done;
    double flushed;
    bool on_terminal;
    int exit_status;
} queue;

e3sym_status fail_job(batch_job *job, e3sym_status status, const char *format, ...) {
    va_list values;
    va_start(values, format);
    vsnprintf(job->error.message, sizeof job->error.message, format, values);
    va_end(values);
    return job->error.status = status;
}

/* The libraries name the file in an error about a file, but not in one about a shape. */
char *failure_message(const batch_job *failed) {
    const char *cause = failed->error.message;
    size_t length = strlen(failed->path);
    bool named = !strncmp(cause, failed->path, length) && cause[length] == ':';
    char *message = needed(malloc(length + strlen(cause) + sizeof ": "));
    sprintf(message, "%s%s%s", named ? "" : failed->path, named ? "" : ": ", cause);
    return message;
}

/* Gives what is left to say on standard error. */
static char *report_failure(const batch *work, const batch_job *failed) {
    char *message = failure_message(failed);
    rewind(failed->out);
    if (work->json) {
        print_json(failed->out, json_pack("{so so}", "file", json_text(failed->path), "error",
                                          json_text(message)));
        free(message);
        return NULL;
    }
    if (work->csv_blanks) {
        print_csv_text(failed->out, failed->path);
        for (int i = 0; i <= work->csv_blanks; i++)
            fputc(',', failed->out);
        print_csv_text(failed->out, message);
        fputc('\n', failed->out);
    }
    return message;
}

static outcome run_one(const batch *work, const file_list *files, size_t index, bool alone) {
    outcome result = {.done = true};
    e3_memory_stream report;
    batch_job one = {.index = index,
                     .path = files->paths[index],
                     .out = needed(e3_memory_open(&report)),
                     .progress = alone ? show_progress : NULL};
    if (work->run(work->context, &one) != E3SYM_OK) {
        result.complaint = report_failure(work, &one);
        one.exit_status = EXIT_FAILURE;
    }
    result.report = needed(e3_memory_close(&report));
    result.exit_status = one.exit_status;
    return result;
}

static void print_outcome(queue *waiting, outcome *next) {
    if (waiting->on_terminal || next->complaint)
        clear_progress();
    fputs(next->report, stdout);
    if (next->complaint) {
        fflush(stdout);
        print_error(next->complaint);
    }
    if (next->exit_status && waiting->exit_status != EXIT_FAILURE)
        waiting->exit_status = next->exit_status;
    free(next->report);
    free(next->complaint);
}

static void hand_in(queue *waiting, size_t index, outcome result) {
    waiting->outcomes[index] = result;
    while (waiting->printed < waiting->count && waiting->outcomes[waiting->printed].done)
        print_outcome(waiting, &waiting->outcomes[waiting->printed++]);
    double now = omp_get_wtime();
    if (now - waiting->flushed > FLUSH_DELAY) {
        fflush(stdout);
        waiting->flushed = now;
    }
    if (++waiting->done < waiting->count) {
        char stage[64];
        snprintf(stage, sizeof stage, "%zu of %zu files", waiting->done, waiting->count);
        show_progress(NULL, stage, (double)waiting->done / (double)waiting->count);
    }
}

int run_batch(const batch *work, const file_list *files) {
    queue waiting = {.outcomes = needed(calloc(files->count + 1, sizeof(outcome))),
                     .count = files->count,
                     .on_terminal = isatty(STDOUT_FILENO),
                     .exit_status = files->failed ? EXIT_FAILURE : EXIT_SUCCESS};
    int threads = work->threads ? work->threads : omp_get_max_threads();
    threads = threads < MOST_THREADS ? threads : MOST_THREADS;
    if (2 * files->count <= (size_t)threads || threads == 1) {
        /* Too few files to go round: each has all the threads in turn. */
        for (size_t i = 0; i < files->count; i++)
            hand_in(&waiting, i, run_one(work, files, i, files->count == 1));
    } else {
#pragma omp parallel for schedule(dynamic) num_threads(threads)
        for (size_t i = 0; i < files->count; i++) {
            outcome result = run_one(work, files, i, false);
#pragma omp critical
            hand_in(&waiting, i, result);
        }
    }
    clear_progress();
    free(waiting.outcomes);
    return waiting.exit_status;
}
