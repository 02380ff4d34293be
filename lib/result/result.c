#include "result/result.h"

#include <stdlib.h>
#include <string.h>

/* Exact elements are told apart far above this angle. Fitted alignments need more room. */
static const double element_slack = 1e-5, alignment_slack = 0.15;

typedef struct {
    void *items;
    size_t capacity;
} list;

struct e3sym_result {
    e3_arena arena;
    e3_frame frame;
    int dimensions;
    e3sym_summary summary;
    list planes, axes, elements, near, alignments;
};

e3sym_result *e3_result_new(const e3sym_cloud *cloud) {
    e3sym_result *result = calloc(1, sizeof *result);
    if (result) {
        result->frame = cloud->frame;
        result->dimensions = cloud->info.dimensions;
        result->summary.cloud = cloud->info;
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

static e3sym_status append(e3sym_result *result, list *to, size_t *count, const void *item,
                           size_t size, e3sym_error *error) {
    if (*count == to->capacity) {
        list grown = {e3_arena_alloc(&result->arena, 2 * *count + 8, size), 2 * *count + 8};
        if (!grown.items)
            return e3_out_of_memory(error);
        if (*count)
            memcpy(grown.items, to->items, *count * size);
        *to = grown;
    }
    memcpy((char *)to->items + (*count)++ * size, item, size);
    return E3SYM_OK;
}

e3sym_summary *e3_result_edit_summary(e3sym_result *result) {
    return &result->summary;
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
    return append(result, &result->planes, &result->summary.plane_count, &plane, sizeof plane,
                  error);
}

e3sym_status e3_result_add_element(e3sym_result *result, const e3_motion *motion, int order,
                                   e3sym_error *error) {
    e3sym_element element;
    if (!describe(result, motion, order, element_slack, &element))
        return e3_out_of_memory(error);
    return append(result, &result->elements, &result->summary.element_count, &element,
                  sizeof element, error);
}

e3sym_status e3_result_add_near(e3sym_result *result, const e3_motion *motion, int order,
                                e3sym_fit fit, e3sym_error *error) {
    e3sym_near miss = {.fit = fit};
    if (!describe(result, motion, order, element_slack, &miss.element))
        return e3_out_of_memory(error);
    return append(result, &result->near, &result->summary.near_count, &miss, sizeof miss, error);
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
    return append(result, &result->alignments, &result->summary.alignment_count, &copy, sizeof copy,
                  error);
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
    return append(result, &result->axes, &result->summary.axis_count, &added, sizeof added, error);
}

e3sym_status e3_result_add_near_group(e3sym_result *result, const e3_group *group, e3sym_fit fit,
                                      e3sym_error *error) {
    int order = 0;
    e3_motion motion;
    e3_motion_set(&motion, result->dimensions, e3_group_main_element(group, &order).linear,
                  e3_group_nearest_center(group));
    return e3_result_add_near(result, &motion, order, fit, error);
}

/* ---- Reading ---- */

static const void *item(const list *from, size_t count, size_t index, size_t size) {
    return index < count ? (const char *)from->items + index * size : NULL;
}

const e3sym_summary *e3sym_result_summary(const e3sym_result *result) {
    return &result->summary;
}

const e3sym_plane *e3sym_result_plane(const e3sym_result *result, size_t index) {
    return item(&result->planes, result->summary.plane_count, index, sizeof(e3sym_plane));
}

const e3sym_axis *e3sym_result_axis(const e3sym_result *result, size_t index) {
    return item(&result->axes, result->summary.axis_count, index, sizeof(e3sym_axis));
}

const e3sym_element *e3sym_result_element(const e3sym_result *result, size_t index) {
    return item(&result->elements, result->summary.element_count, index, sizeof(e3sym_element));
}

const e3sym_near *e3sym_result_near(const e3sym_result *result, size_t index) {
    return item(&result->near, result->summary.near_count, index, sizeof(e3sym_near));
}

const e3sym_alignment *e3sym_result_alignment(const e3sym_result *result, size_t index) {
    return item(&result->alignments, result->summary.alignment_count, index,
                sizeof(e3sym_alignment));
}
