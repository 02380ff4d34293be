#include "report.h"

json_t *with_fit(json_t *object, const e3sym_fit *fit) {
    json_object_set_new_nocheck(object, "rms", json_number(fit->rms));
    json_object_set_new_nocheck(object, "largest", json_number(fit->largest));
    json_object_set_new_nocheck(object, "matched", json_number(fit->matched));
    json_object_set_new_nocheck(object, "tolerance", json_number(fit->tolerance));
    json_object_set_new_nocheck(object, "confidence", json_number(fit->confidence));
    json_object_set_new_nocheck(object, "holds", json_boolean(fit->holds));
    return object;
}

static json_t *element_as_json(const e3sym_element *element, size_t dimensions) {
    return json_pack("{ss si so so so}", "operation", operation_name(element->operation), "order",
                     element->order, "direction", json_vector(element->direction, dimensions),
                     "point", json_vector(element->point, dimensions), "matrix",
                     json_matrix(element->matrix, (int)dimensions));
}

/* Gives one member of one of a result's lists. */
typedef json_t *member_fn(const e3sym_result *result, size_t index, size_t dimensions);

static json_t *plane_at(const e3sym_result *result, size_t index, size_t dimensions) {
    const e3sym_plane *plane = e3sym_result_plane(result, index);
    bool in_picture = e3sym_result_summary(result)->cloud.kind == E3SYM_KIND_PICTURE;
    json_t *ends = in_picture ? json_pack("[oo]", json_vector(plane->ends[0], 2),
                                          json_vector(plane->ends[1], 2))
                              : NULL;
    return with_fit(json_pack("{so so so*}", "normal", json_vector(plane->normal, dimensions),
                              "offset", json_number(plane->offset), "ends", ends),
                    &plane->fit);
}

static json_t *axis_at(const e3sym_result *result, size_t index, size_t dimensions) {
    const e3sym_axis *axis = e3sym_result_axis(result, index);
    size_t count = dimensions < 3 ? dimensions : 3;
    return with_fit(json_pack("{so so si si so*}", "direction", json_vector(axis->direction, count),
                              "point", json_vector(axis->point, count), "order", axis->order,
                              "improper_order", axis->improper_order, "radius",
                              axis->radius > 0 ? json_number(axis->radius) : NULL),
                    &axis->fit);
}

static json_t *near_at(const e3sym_result *result, size_t index, size_t dimensions) {
    const e3sym_near *miss = e3sym_result_near(result, index);
    return with_fit(element_as_json(&miss->element, dimensions), &miss->fit);
}

static json_t *element_at(const e3sym_result *result, size_t index, size_t dimensions) {
    return element_as_json(e3sym_result_element(result, index), dimensions);
}

static json_t *alignment_at(const e3sym_result *result, size_t index, size_t dimensions) {
    const e3sym_alignment *alignment = e3sym_result_alignment(result, index);
    json_t *object = element_as_json(&alignment->element, dimensions), *pairs = json_array();
    for (size_t i = 0; i < 2 * alignment->pair_count; i += 2) {
        const double *ends = alignment->ends + i * dimensions;
        json_array_append_new(pairs, alignment->pairs
                                         ? json_pack("[II]", (json_int_t)alignment->pairs[i],
                                                     (json_int_t)alignment->pairs[i + 1])
                                         : json_pack("[oo]", json_vector(ends, dimensions),
                                                     json_vector(ends + dimensions, dimensions)));
    }
    json_object_set_new(object, "false", json_boolean(alignment->is_false));
    json_object_set_new(object, "eigenvalue", json_number(alignment->eigenvalue));
    json_object_set_new(object, alignment->pairs ? "pairs" : "ends", pairs);
    return object;
}

static json_t *exception_at(const e3sym_result *result, size_t index, size_t dimensions) {
    const e3sym_exception *exception = e3sym_result_exception(result, index);
    return json_pack("{ss so so so so}", "kind", exception_name(exception->kind), "center",
                     json_vector(exception->center, dimensions), "radius",
                     json_number(exception->radius), "share", json_number(exception->share),
                     "depth", json_number(exception->depth));
}

static json_t *list_of(const e3sym_result *result, member_fn *member, size_t count) {
    size_t dimensions = (size_t)e3sym_result_summary(result)->cloud.dimensions;
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(list, member(result, i, dimensions));
    return list;
}

static json_t *overall_as_json(const e3sym_result *result) {
    const e3sym_overall *overall = e3sym_result_overall(result);
    size_t dimensions = (size_t)e3sym_result_summary(result)->cloud.dimensions;
    return json_pack("{ss sI sI so so so so}", "group", overall->group, "order",
                     (json_int_t)overall->order, "symmetry_number",
                     (json_int_t)overall->symmetry_number, "center",
                     json_vector(overall->center, dimensions), "confidence",
                     json_number(overall->confidence), "asymmetry", json_number(overall->asymmetry),
                     "exceptions", list_of(result, exception_at, overall->exception_count));
}

static json_t *cloud_as_json(const e3sym_cloud_info *cloud) {
    return json_pack("{si ss sI sI sI so so so}", "dimensions", cloud->dimensions, "kind",
                     kind_name(cloud->kind), "points", (json_int_t)cloud->points, "skipped",
                     (json_int_t)cloud->skipped, "triangles", (json_int_t)cloud->triangles,
                     "spacing", json_number(cloud->spacing), "noise", json_number(cloud->noise),
                     "strays", json_number(cloud->strays));
}

json_t *result_as_json(const char *path, const subject_file *detected, report_extras extras) {
    const e3sym_result *result = detected->result;
    const e3sym_summary *summary = e3sym_result_summary(result);
    json_t *object = json_pack(
        "{so ss sI sI so so so so so so so sb sb so s{sf sf}}", "file", json_text(path), "group",
        summary->group, "order", (json_int_t)summary->order, "symmetry_number",
        (json_int_t)summary->symmetry_number, "overall", overall_as_json(result), "center",
        json_vector(summary->center, (size_t)summary->cloud.dimensions), "diameter",
        json_number(summary->cloud.diameter), "tolerance", json_number(summary->tolerance),
        "planes", list_of(result, plane_at, summary->plane_count), "axes",
        list_of(result, axis_at, summary->axis_count), "near",
        list_of(result, near_at, summary->near_count), "inversion", summary->inversion,
        "incomplete", summary->incomplete, "cloud", cloud_as_json(&summary->cloud), "seconds",
        "read", detected->read_seconds, "detect", detected->detect_seconds);
    if (extras.elements)
        json_object_set_new(object, "elements",
                            list_of(result, element_at, summary->element_count));
    if (extras.spectrum)
        json_object_set_new(object, "spectrum",
                            json_pack("{so sI}", "eigenvalues",
                                      json_vector(summary->eigenvalues, summary->eigenvalue_count),
                                      "eigengap", (json_int_t)summary->eigengap));
    if (extras.alignments)
        json_object_set_new(object, "alignments",
                            list_of(result, alignment_at, summary->alignment_count));
    return object;
}
