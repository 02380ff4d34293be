/* Self-alignments as the caller reads them. */
#include "detect/report.h"
#include "detect/result.h"
#include "propose/spectral/alignment.h"

#include <string.h>

static e3sym_status publish(const e3_alignment_problem *problem, const e3_self_alignment *found,
                            e3sym_result *result, e3_task *task) {
    size_t n = (size_t)problem->dimensions, count = 2 * (size_t)found->pair_count;
    size_t *pairs = E3_NEW(&task->scratch, size_t, count);
    double *ends = E3_NEW(&task->scratch, double, n *count);
    if (!pairs || !ends)
        return e3_out_of_memory(task->error);
    for (size_t i = 0; i < count; i++) {
        size_t point = (size_t)(i % 2 ? found->pairs[i / 2].to : found->pairs[i / 2].from);
        pairs[i] = problem->sources ? problem->sources[point] : 0;
        memcpy(ends + i * n, problem->points + point * n, n * sizeof *ends);
    }
    e3sym_alignment alignment = {.element.order = e3_motion_order(&found->motion, 8 * found->rms),
                                 .is_false = found->is_false,
                                 .eigenvalue = found->eigenvalue,
                                 .pair_count = count / 2,
                                 .pairs = problem->sources ? pairs : NULL,
                                 .ends = ends};
    return e3_result_add_alignment(result, &found->motion, &alignment, task->error);
}

e3sym_status e3_report_alignments(const e3_search *search, const e3_alignments *found) {
    e3sym_result *result = search->result;
    e3_task *task = search->task;
    for (int i = 0; i < found->count; i++)
        E3_TRY(publish(found->problem, &found->alignments[i], result, task));
    return e3_result_set_spectrum(result, found->eigenvalues, (size_t)found->eigenvalue_count,
                                  (size_t)found->eigengap, task->error);
}
