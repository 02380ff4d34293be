#include "detect/result.h"

#include "base/array.h"
#include <stdlib.h>
#include <string.h>

/* Exact elements are told apart far above this angle. Fitted alignments need more room. */
static const double element_slack = 1e-5, alignment_slack = 0.15;

struct e3sym_result {
    e3_arena arena;
    e3_frame frame;
    int dimensions;
    e3sym_summary summary;
    e3sym_overall overall;
    e3_group groups[2]; /* what holds, then the overall group */
    E3_ARRAY(e3sym_plane) planes;
    E3_ARRAY(e3sym_axis) axes;
    E3_ARRAY(e3sym_element) elements;
    E3_ARRAY(e3sym_near) near;
    E3_ARRAY(e3sym_alignment) alignments;
    E3_ARRAY(e3sym_exception) exceptions;
};

e3sym_result *e3_result_new(const e3sym_cloud *cloud) {
    e3sym_result *result = calloc(1, sizeof *result);
    if (result) {
        result->frame = cloud->frame;
        result->dimensions = cloud->info.dimensions;
        result->summary.cloud = cloud->info;
        result->groups[0] = result->groups[1] = e3_group_trivial();
    }
    return result;
}

void e3sym_result_free(e3sym_result *result) {
    if (result)
        e3_arena_free(&result->arena);
    free(result);
}

/* ---- From the cloud's frame to the input's coordinates ---- */

static void turn_outward(const e3sym_result *result, const double *own, double *input) {
    int n = result->dimensions;
    vec3 turned = mat3_apply_transposed(result->frame.turn, vec3_load(own, n));
    memmove(input, own, (size_t)n * sizeof *own);
    vec3_store(turned, n, input);
}

static void point_outward(const e3sym_result *result, const double *own, double *input) {
    turn_outward(result, own, input);
    for (int i = 0; i < result->dimensions; i++)
        input[i] = result->frame.center[i] + result->frame.diameter * input[i];
}

/* Of coordinates that are equal but for rounding, the first decides the sign. Adding 0 turns -0
 * into 0. */
static void direction_outward(const e3sym_result *result, const double *own, double *input) {
    turn_outward(result, own, input);
    double largest = 0;
    for (int i = 0; i < result->dimensions; i++)
        largest = fabs(input[i]) > fabs(largest) + 1e-6 ? input[i] : largest;
    for (int i = 0; i < result->dimensions; i++)
        input[i] = (largest < 0 ? -input[i] : input[i]) + 0.0;
}

/* turn^T L turn, as a homogeneous matrix that leaves `point` in place. */
static void matrix_outward(const e3sym_result *result, const e3_motion *motion, const double *point,
                           double *matrix) {
    int n = result->dimensions;
    double columns[E3SYM_MAX_DIMENSIONS][E3SYM_MAX_DIMENSIONS], row[E3SYM_MAX_DIMENSIONS] = {0};
    for (int i = 0; i < n; i++) {
        turn_outward(result, motion->linear[i], row);
        for (int j = 0; j < n; j++)
            columns[j][i] = row[j];
    }
    for (int j = 0; j < n; j++) {
        turn_outward(result, columns[j], row);
        for (int i = 0; i < n; i++)
            matrix[i * (n + 1) + j] = row[i] + 0.0;
    }
    double *line = matrix;
    for (int i = 0; i < n; i++, line += n + 1)
        line[n] = point[i] - e3_dot(line, point, n);
    for (int j = 0; j <= n; j++)
        line[j] = j == n;
}

static bool describe(e3sym_result *result, const e3_motion *motion, int order, double slack,
                     e3sym_element *element) {
    size_t n = (size_t)result->dimensions, length = n < 3 ? 3 : n;
    double *matrix = E3_ZEROED(&result->arena, double, (n + 1) * (n + 1) + 2 * length);
    if (!matrix)
        return false;
    double *direction = matrix + (n + 1) * (n + 1), *point = direction + length;
    e3sym_operation operation = e3_motion_classify(motion, slack, direction);
    direction_outward(result, direction, direction);
    point_outward(result, motion->center, point);
    matrix_outward(result, motion, point, matrix);
    *element = (e3sym_element){operation, order, matrix, direction, point};
    return true;
}

/* ---- Adding ---- */

#define APPEND(result, list, item, error)                                                          \
    (E3_PUSH(&(result)->list, &(result)->arena, item) ? E3SYM_OK : e3_out_of_memory(error))

e3sym_summary *e3_result_edit_summary(e3sym_result *result) {
    e3sym_summary *summary = &result->summary;
    summary->plane_count = result->planes.count;
    summary->axis_count = result->axes.count;
    summary->element_count = result->elements.count;
    summary->near_count = result->near.count;
    summary->alignment_count = result->alignments.count;
    return summary;
}

void e3_result_set_center(e3sym_result *result, const double *center) {
    point_outward(result, center, result->summary.center);
}

e3sym_status e3_result_add_plane(e3sym_result *result, const double *normal, const double *point,
                                 e3sym_fit fit, e3sym_error *error) {
    e3sym_plane plane = {.fit = fit};
    double on_plane[E3SYM_MAX_DIMENSIONS];
    direction_outward(result, normal, plane.normal);
    point_outward(result, point, on_plane);
    plane.offset = 0.0 - e3_dot(plane.normal, on_plane, result->dimensions);
    return APPEND(result, planes, plane, error);
}

e3sym_status e3_result_add_element(e3sym_result *result, const e3_motion *motion, int order,
                                   e3sym_error *error) {
    e3sym_element element;
    if (!describe(result, motion, order, element_slack, &element))
        return e3_out_of_memory(error);
    return APPEND(result, elements, element, error);
}

e3sym_status e3_result_add_near(e3sym_result *result, const e3_motion *motion, int order,
                                e3sym_fit fit, e3sym_error *error) {
    e3sym_near miss = {.fit = fit};
    if (!describe(result, motion, order, element_slack, &miss.element))
        return e3_out_of_memory(error);
    return APPEND(result, near, miss, error);
}

e3sym_status e3_result_add_alignment(e3sym_result *result, const e3_motion *motion,
                                     const e3sym_alignment *alignment, e3sym_error *error) {
    size_t n = (size_t)result->dimensions, count = 2 * alignment->pair_count;
    e3sym_alignment copy = *alignment;
    size_t *pairs = E3_NEW(&result->arena, size_t, count);
    double *ends = E3_NEW(&result->arena, double, count *n);
    if (!pairs || !ends ||
        !describe(result, motion, alignment->element.order, alignment_slack, &copy.element))
        return e3_out_of_memory(error);
    for (size_t i = 0; i < count; i++)
        point_outward(result, alignment->ends + i * n, ends + i * n);
    copy.ends = ends;
    if (alignment->pairs)
        copy.pairs = memcpy(pairs, alignment->pairs, count * sizeof *pairs);
    return APPEND(result, alignments, copy, error);
}

e3sym_status e3_result_set_spectrum(e3sym_result *result, const double *eigenvalues, size_t count,
                                    size_t eigengap, e3sym_error *error) {
    double *copy = E3_NEW(&result->arena, double, count);
    if (!copy)
        return e3_out_of_memory(error);
    result->summary.eigenvalues = memcpy(copy, eigenvalues, count * sizeof *copy);
    result->summary.eigenvalue_count = count;
    result->summary.eigengap = eigengap;
    return E3SYM_OK;
}

e3sym_status e3_result_set_group(e3sym_result *result, const e3_group *group, e3sym_error *error) {
    e3sym_summary *summary = &result->summary;
    vec3 center = e3_group_nearest_center(group);
    int size = e3_group_size(group);
    e3_group_name(group, result->dimensions, summary->group);
    summary->order = (size_t)size;
    summary->symmetry_number = (size_t)e3_group_symmetry_number(group);
    result->groups[0] = *group;
    /* In the plane, the inversion is the half turn. */
    summary->inversion =
        result->dimensions == 2 ? group->order % 2 == 0 : e3_group_has_inversion(group);
    e3_result_set_center(result, (double[]){center.x, center.y, center.z});
    for (int i = 0; i < e3_group_parts(group); i++) {
        e3_motion motion;
        e3_motion_set(&motion, result->dimensions, e3_group_element(group, i).linear, center);
        E3_TRY(e3_result_add_element(result, &motion, e3_group_element_order(group, i), error));
    }
    return E3SYM_OK;
}

e3sym_status e3_result_add_mirror(e3sym_result *result, vec3 normal, vec3 point, e3sym_fit fit,
                                  e3sym_error *error) {
    return e3_result_add_plane(result, (double[]){normal.x, normal.y, normal.z},
                               (double[]){point.x, point.y, point.z}, fit, error);
}

e3sym_status e3_result_add_axis(e3sym_result *result, e3_group_axis axis, vec3 point, e3sym_fit fit,
                                e3sym_error *error) {
    e3sym_axis added = {.order = axis.order, .improper_order = axis.improper_order, .fit = fit};
    vec3 along = axis.direction;
    if (result->dimensions == 3)
        direction_outward(result, (double[]){along.x, along.y, along.z}, added.direction);
    point_outward(result, (double[]){point.x, point.y, point.z}, added.point);
    return APPEND(result, axes, added, error);
}

void e3_result_set_ends(e3sym_result *result, size_t plane, vec3 from, vec3 to) {
    vec3_store(e3_frame_outward(&result->frame, from), 2, result->planes.items[plane].ends[0]);
    vec3_store(e3_frame_outward(&result->frame, to), 2, result->planes.items[plane].ends[1]);
}

void e3_result_set_radius(e3sym_result *result, size_t axis, double radius) {
    result->axes.items[axis].radius = radius * result->frame.diameter;
}

e3sym_status e3_result_add_near_group(e3sym_result *result, const e3_group *group, e3sym_fit fit,
                                      e3sym_error *error) {
    int order = 0;
    e3_motion motion;
    e3_motion_set(&motion, result->dimensions, e3_group_main_element(group, &order).linear,
                  e3_group_nearest_center(group));
    return e3_result_add_near(result, &motion, order, fit, error);
}

void e3_result_set_overall(e3sym_result *result, const e3_group *group, double confidence,
                           double asymmetry) {
    e3sym_overall *overall = &result->overall;
    vec3 center = e3_group_nearest_center(group);
    *overall = (e3sym_overall){.order = (size_t)e3_group_size(group),
                               .confidence = confidence,
                               .asymmetry = asymmetry,
                               .symmetry_number = (size_t)e3_group_symmetry_number(group)};
    e3_group_name(group, result->dimensions, overall->group);
    point_outward(result, (double[]){center.x, center.y, center.z}, overall->center);
    result->groups[1] = *group;
}

e3sym_status e3_result_add_exception(e3sym_result *result, const e3_exception *own,
                                     e3sym_error *error) {
    double unit = result->frame.diameter;
    e3sym_exception added = {
        own->kind, {0, 0, 0}, unit * own->radius, own->share, unit * own->depth};
    point_outward(result, (double[]){own->center.x, own->center.y, own->center.z}, added.center);
    return APPEND(result, exceptions, added, error);
}

void e3_result_finish(e3sym_result *result) {
    const e3sym_summary *summary = e3_result_edit_summary(result);
    e3sym_overall *overall = &result->overall;
    if (!overall->group[0]) {
        *overall = (e3sym_overall){
            .order = summary->order, .confidence = 1, .symmetry_number = summary->symmetry_number};
        memcpy(overall->group, summary->group, sizeof overall->group);
        memcpy(overall->center, summary->center, sizeof overall->center);
    }
    overall->exception_count = result->exceptions.count;
}

/* ---- Reading ---- */

#define ITEM(list, index) ((index) < (list).count ? &(list).items[index] : NULL)

const e3sym_summary *e3sym_result_summary(const e3sym_result *result) {
    return &result->summary;
}

const e3sym_plane *e3sym_result_plane(const e3sym_result *result, size_t index) {
    return ITEM(result->planes, index);
}

const e3sym_axis *e3sym_result_axis(const e3sym_result *result, size_t index) {
    return ITEM(result->axes, index);
}

const e3sym_element *e3sym_result_element(const e3sym_result *result, size_t index) {
    return ITEM(result->elements, index);
}

const e3sym_near *e3sym_result_near(const e3sym_result *result, size_t index) {
    return ITEM(result->near, index);
}

const e3sym_alignment *e3sym_result_alignment(const e3sym_result *result, size_t index) {
    return ITEM(result->alignments, index);
}

const e3sym_overall *e3sym_result_overall(const e3sym_result *result) {
    return &result->overall;
}

const e3sym_exception *e3sym_result_exception(const e3sym_result *result, size_t index) {
    return ITEM(result->exceptions, index);
}

e3_group e3_result_group(const e3sym_result *result, bool overall) {
    e3_group group = result->groups[overall];
    group.center = e3_frame_outward(&result->frame, e3_group_nearest_center(&group));
    group.frame = mat3_multiply(group.frame, result->frame.turn);
    return group;
}
