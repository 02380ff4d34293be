/* For a verb that gathers one answer from many files. Files are read in parallel and gathered in
 * order, so the answer does not depend on the threads. */
#pragma once

#include "detection.h"

typedef struct {
    e3sym_status (*prepare)(subject_file *subject,
                            batch_job *job); /* threads call it at once; may be NULL */
    e3sym_status (*gather)(void *context, subject_file *subject, batch_job *job);
    void *context;
    const char *failure_note; /* follows the error of a file that fails */
} gathering;

/* Returns how many files failed. Each of them is named on standard error. */
size_t gather_in_order(const gathering *work, const file_list *files);
