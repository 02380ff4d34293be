/* Runs a verb on many files at once, and prints their reports in the order of the arguments. */
#pragma once

#include "base/error.h"
#include "e3sym.h"
#include "files.h"

typedef struct {
    size_t index;
    const char *path;
    FILE *out;                  /* for the file's report */
    e3sym_progress_fn progress; /* NULL while other files are running too */
    int exit_status;            /* for a verb whose answer is its status */
    e3sym_error error;
} batch_job;

typedef struct {
    /* Threads call it at once. If it fails, job->error is printed in place of its report. */
    e3sym_status (*run)(void *context, batch_job *job);
    void *context;
    int threads;    /* 0 for all */
    bool json;      /* a failure is then a line of JSON */
    int csv_blanks; /* if not 0, it is a row of CSV: the file, this many blanks, and the error */
} batch;

/* Returns the exit status. */
int run_batch(const batch *work, const file_list *files);

/* A failed job's error, starting with its path. The caller frees it. */
char *failure_message(const batch_job *failed);

/* Fills the job's error, and returns `status`. */
E3_PRINTF(3, 4) e3sym_status fail_job(batch_job *job, e3sym_status status, const char *format, ...);

#define TRY E3_TRY
