#include "points/detect.h"
#include "detect/whole.h"
#include "partial/partial.h"
#include "result/result.h"

e3sym_status e3_search_begin(e3_search *search, const e3sym_cloud *cloud, e3_task *task) {
    if (!cloud)
        return e3_fail(task->error, E3SYM_ERROR_ARGUMENT, "the cloud is NULL");
    double given = task->options.tolerance;
    *search = (e3_search){
        .cloud = cloud, .task = task, .tolerance = given > 0 ? given : cloud->tolerance};
    return e3_task_progress(task, "propose", 0);
}

static e3sym_status detect(e3_search *search, const e3sym_cloud *cloud, const e3sym_model *model,
                           e3_task *task) {
    E3_TRY(e3_search_begin(search, cloud, task));
    search->model = model;
    if (task->options.method == E3SYM_METHOD_E3SYM && cloud->surface && cloud->info.dimensions == 2)
        return e3_fail(task->error, E3SYM_ERROR_ARGUMENT, "the E3Sym method needs a 3D shape");
    search->result = e3_result_new(search->cloud);
    if (!search->result)
        return e3_out_of_memory(search->task->error);
    if (search->cloud->points)
        E3_TRY(e3_detect_points(search));
    else
        E3_TRY(search->task->options.partial ? e3_detect_partial(search) : e3_detect_whole(search));
    return e3_task_progress(search->task, "report", 1);
}

e3sym_status e3sym_detect(const e3sym_cloud *cloud, const e3sym_model *model,
                          const e3sym_options *options, e3sym_result **result, e3sym_error *error) {
    if (!result)
        return e3_fail(error, E3SYM_ERROR_ARGUMENT, "the place for the result is NULL");
    *result = NULL;
    e3_task task;
    e3_search search = {0};
    E3_TRY(e3_task_begin(&task, options, error));
    e3sym_status status = detect(&search, cloud, model, &task);
    if (status == E3SYM_OK)
        *result = search.result;
    else
        e3sym_result_free(search.result);
    return e3_task_end(&task, status);
}
