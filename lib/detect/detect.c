/* The driver: every kind of shape goes from a cloud to findings, and from those to a result. */
#include "base/error.h"
#include "detect/kinds.h"
#include "detect/points.h"
#include "detect/raster.h"
#include "detect/report.h"
#include "detect/result.h"

const e3_kind *e3_kind_of(const e3sym_cloud *cloud) {
    return cloud->raster ? &e3_raster_kind : cloud->points ? &e3_point_set_kind : &e3_surface_kind;
}

static e3sym_status detect(e3_search *search, const e3sym_cloud *cloud, const e3sym_model *model,
                           bool alone, e3_task *task) {
    E3_TRY(e3_search_begin(search, cloud, task));
    search->model = model;
    search->alone = alone;
    search->publish = e3_report_alignments;
    search->result = e3_result_new(cloud);
    e3_findings *findings = E3_NEW(&task->scratch, e3_findings, 1);
    if (!search->result || !findings)
        return e3_out_of_memory(task->error);
    e3_findings_init(findings);
    if (cloud->info.dimensions > 3) {
        E3_TRY(e3_detect_any_dimension(search));
    } else {
        E3_TRY(e3_kind_of(cloud)->find(search, findings));
        E3_TRY(e3_report(search, findings));
        if (cloud->raster)
            E3_TRY(e3_report_supports(search, findings));
    }
    e3_result_finish(search->result);
    return e3_task_progress(search->task, "report", 1);
}

e3sym_status e3_detect(const e3sym_cloud *cloud, const e3sym_model *model, bool alone,
                       const e3sym_options *options, e3sym_result **result, e3sym_error *error) {
    if (!result)
        return e3_fail(error, E3SYM_ERROR_ARGUMENT, "the place for the result is NULL");
    *result = NULL;
    e3_task task;
    e3_search search = {0};
    E3_TRY(e3_task_begin(&task, options, error));
    e3sym_status status = detect(&search, cloud, model, alone, &task);
    if (status == E3SYM_OK)
        *result = search.result;
    else
        e3sym_result_free(search.result);
    return e3_task_end(&task, status);
}

e3sym_status e3sym_detect(const e3sym_cloud *cloud, const e3sym_model *model,
                          const e3sym_options *options, e3sym_result **result, e3sym_error *error) {
    return e3_detect(cloud, model, false, options, result, error);
}

e3sym_status e3sym_detect_shape(const e3sym_shape *shape, const e3sym_options *options,
                                e3sym_result **result, e3sym_error *error) {
    e3sym_cloud *cloud;
    if (result)
        *result = NULL;
    E3_TRY(e3sym_cloud_create(shape, options, &cloud, error));
    e3sym_status status = e3sym_detect(cloud, NULL, options, result, error);
    e3sym_cloud_free(cloud);
    return status;
}
