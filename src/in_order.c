#include "in_order.h"

#include "output.h"
#include "progress.h"

#include <stdlib.h>

static void name_failure(const gathering *work, const batch_job *failed) {
    char *cause = failure_message(failed);
    clear_progress();
    complain("%s (%s)", cause, work->failure_note);
    free(cause);
}

size_t gather_in_order(const gathering *work, const file_list *files) {
    size_t failures = 0;
#pragma omp parallel for ordered schedule(dynamic) num_threads(thread_count())
    for (size_t i = 0; i < files->count; i++) {
        subject_file one = {0};
        batch_job own = {.index = i, .path = files->paths[i]};
        e3sym_status status = read_subject(&one, &own, E3SYM_SKIP_ALL);
        if (status == E3SYM_OK && work->prepare)
            status = work->prepare(&one, &own);
#pragma omp ordered
        {
            if (status != E3SYM_OK || work->gather(work->context, &one, &own) != E3SYM_OK) {
                name_failure(work, &own);
                failures++;
            }
            show_progress(NULL, "files", (double)(i + 1) / (double)files->count);
        }
        free_subject(&one);
    }
    clear_progress();
    return failures;
}
