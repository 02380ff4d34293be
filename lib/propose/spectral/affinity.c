#include "propose/spectral/affinity.h"

#include <string.h>

static const float width_in_sigmas = 2.5F;

static bool gather(const e3_alignment_problem *problem, bool targets, e3_ends *ends,
                   e3_arena *arena) {
    int n = problem->dimensions, count = problem->count;
    float *next = E3_ZEROED(arena, float, (size_t)count *(size_t)(n + 4) + E3_ROW_PADDING);
    if (!next)
        return false;
    for (int axis = 0; axis < n; axis++, next += count)
        ends->places[axis] = next;
    for (int axis = 0; axis < 3; axis++, next += count)
        ends->normals[axis] = next;
    ends->numbers = next;
    for (int i = 0; i < count; i++) {
        ptrdiff_t point = targets ? problem->assignments[i].to : problem->assignments[i].from;
        ends->numbers[i] = (float)point;
        for (int axis = 0; axis < n; axis++)
            ends->places[axis][i] = (float)problem->points[point * n + axis];
        if (problem->normals) {
            ends->normals[0][i] = problem->normals[point].x;
            ends->normals[1][i] = problem->normals[point].y;
            ends->normals[2][i] = problem->normals[point].z;
        }
    }
    return true;
}

/* What an isometry keeps of two points with normals. */
typedef struct {
    float distance, own, other, between;
} invariants;

static invariants invariants_of(const e3_ends *ends, int dimensions, int i, int j) {
    invariants sum = {0};
    for (int axis = 0; axis < dimensions; axis++) {
        float step = ends->places[axis][j] - ends->places[axis][i];
        sum.distance += step * step;
        if (axis < 3) {
            sum.own += step * ends->normals[axis][i];
            sum.other += step * ends->normals[axis][j];
            sum.between += ends->normals[axis][i] * ends->normals[axis][j];
        }
    }
    return (invariants){sqrtf(sum.distance), fabsf(sum.own), fabsf(sum.other), fabsf(sum.between)};
}

int e3_affinity_row_reference(const e3_affinity_input *input, int row, int32_t *columns,
                              float *values) {
    int count = 0;
    for (int j = 0; j < row; j++) {
        invariants a = invariants_of(&input->from, input->dimensions, row, j);
        invariants b = invariants_of(&input->to, input->dimensions, row, j);
        float lever = E3_COSINE_WIDTH * a.distance + input->width;
        double left = 1 - e3_square((a.distance - b.distance) / input->width) -
                      e3_square((a.own - b.own) / lever) - e3_square((a.other - b.other) / lever) -
                      e3_square((a.between - b.between) / E3_COSINE_WIDTH);
        if (left > 0 && input->from.numbers[j] != input->from.numbers[row] &&
            input->to.numbers[j] != input->to.numbers[row]) {
            columns[count] = j;
            values[count++] = (float)(left * left);
        }
    }
    return count;
}

static e3sym_status input_of(const e3_alignment_problem *problem, e3_affinity_input *input,
                             e3_task *task) {
    input->dimensions = problem->dimensions;
    input->width = width_in_sigmas * (float)problem->sigma;
    if (!gather(problem, false, &input->from, &task->scratch) ||
        !gather(problem, true, &input->to, &task->scratch))
        return e3_out_of_memory(task->error);
    return E3SYM_OK;
}

/* The lower triangle is computed once, and each of its entries goes into two rows. */
e3sym_status e3_affinity_build(const e3_alignment_problem *problem, e3_affinity *affinity,
                               e3_task *task) {
    int size = affinity->size = problem->count;
    size_t room = (size_t)size * (size_t)size / 2 + E3_ROW_PADDING;
    e3_affinity_input input;
    E3_TRY(input_of(problem, &input, task));
    int32_t *columns = E3_NEW(&task->scratch, int32_t, room);
    float *values = E3_NEW(&task->scratch, float, room);
    int32_t *lower = E3_ZEROED(&task->scratch, int32_t, size + 1);
    int32_t *next = E3_NEW(&task->scratch, int32_t, size);
    int32_t *starts = affinity->starts = E3_ZEROED(&task->scratch, int32_t, size + 1);
    if (!columns || !values || !lower || !next || !starts)
        return e3_out_of_memory(task->error);
    for (int i = 0; i < size; i++) {
        int count = E3_KERNEL(task->simd, e3_affinity_row)(&input, i, columns + lower[i],
                                                           values + lower[i]);
        lower[i + 1] = lower[i] + count;
        starts[i + 1] = count + 1;
        for (int e = lower[i]; e < lower[i + 1]; e++)
            starts[columns[e] + 1]++;
    }
    for (int i = 0; i < size; i++)
        starts[i + 1] += starts[i];
    e3_affinity_entry *entries = affinity->entries =
        E3_NEW(&task->scratch, e3_affinity_entry, starts[size]);
    if (!entries)
        return e3_out_of_memory(task->error);
    memcpy(next, starts, (size_t)size * sizeof *next);
    for (int i = 0; i < size; i++) {
        for (int e = lower[i]; e < lower[i + 1]; e++) {
            entries[next[i]++] = (e3_affinity_entry){columns[e], values[e]};
            entries[next[columns[e]]++] = (e3_affinity_entry){i, values[e]};
        }
        entries[next[i]++] = (e3_affinity_entry){i, 1};
    }
    return E3SYM_OK;
}
