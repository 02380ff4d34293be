#include "spectral/affinity.h"

#include <string.h>

/* The kernel (1 - x^2)^2 is close to a Gaussian, but ends, which keeps the matrix sparse. It ends
 * at this many sigmas, or at this change in the cosines between two normals and the line joining
 * them.
 */
static const float width_in_sigmas = 2.5F, cosine_width = 0.35F;

/* The assignments' ends by coordinate, so that a row is computed a vector at a time. */
typedef struct {
    float *places[E3SYM_MAX_DIMENSIONS], *normals[3];
    float *distances, *cosines[3]; /* from the row's own end */
} ends;

static bool gather(const e3_alignment_problem *problem, bool targets, ends *e, e3_arena *arena) {
    int n = problem->dimensions, count = problem->count;
    float *next = E3_ZEROED(arena, float, (size_t)count *(size_t)(n + 7));
    if (!next)
        return false;
    for (int axis = 0; axis < n; axis++, next += count)
        e->places[axis] = next;
    for (int axis = 0; axis < 3; axis++, next += 2 * (ptrdiff_t)count) {
        e->normals[axis] = next;
        e->cosines[axis] = next + count;
    }
    e->distances = next;
    for (int i = 0; i < count; i++) {
        ptrdiff_t point = targets ? problem->assignments[i].to : problem->assignments[i].from;
        for (int axis = 0; axis < n; axis++)
            e->places[axis][i] = (float)problem->points[point * n + axis];
        if (problem->normals) {
            e->normals[0][i] = problem->normals[point].x;
            e->normals[1][i] = problem->normals[point].y;
            e->normals[2][i] = problem->normals[point].z;
        }
    }
    return true;
}

/* From end `row` to the ends before it. */
static void measure_from(const e3_alignment_problem *problem, const ends *e, int row) {
    float *restrict distances = e->distances, *restrict own = e->cosines[0];
    float *restrict other = e->cosines[1], *restrict between = e->cosines[2];
    for (int j = 0; j < row; j++)
        distances[j] = own[j] = other[j] = between[j] = 0;
    for (int axis = 0; axis < problem->dimensions; axis++) {
        const float *places = e->places[axis], here = places[row];
        for (int j = 0; j < row; j++)
            distances[j] += (places[j] - here) * (places[j] - here);
        if (!problem->normals)
            continue;
        const float *normals = e->normals[axis], normal = normals[row];
#pragma omp simd
        for (int j = 0; j < row; j++) {
            own[j] += (places[j] - here) * normal;
            other[j] += (places[j] - here) * normals[j];
            between[j] += normal * normals[j];
        }
    }
    for (int j = 0; j < row; j++)
        distances[j] = sqrtf(distances[j]);
}

/* The square of how far each earlier assignment disagrees with `row`, where 1 is too far. */
static void disagreements(const e3_alignment_problem *problem, const ends *from, const ends *to,
                          int row, float *restrict squares) {
    float width = width_in_sigmas * (float)problem->sigma;
    measure_from(problem, from, row);
    measure_from(problem, to, row);
#pragma omp simd
    for (int j = 0; j < row; j++) {
        float stretch = (from->distances[j] - to->distances[j]) / width;
        float lever = 1 / (cosine_width * from->distances[j] + width);
        float own = (fabsf(from->cosines[0][j]) - fabsf(to->cosines[0][j])) * lever;
        float other = (fabsf(from->cosines[1][j]) - fabsf(to->cosines[1][j])) * lever;
        float bend = (fabsf(from->cosines[2][j]) - fabsf(to->cosines[2][j])) / cosine_width;
        squares[j] = stretch * stretch + own * own + other * other + bend * bend;
    }
}

/* Fills the lower triangle, in bytes, and counts each row's entries in starts[row + 1]. Two
 * assignments that share a point conflict. */
static void fill_triangle(const e3_alignment_problem *problem, const ends *from, const ends *to,
                          float *squares, uint8_t *triangle, int32_t *starts) {
    const e3_assignment *all = problem->assignments;
    for (int i = 0; i < problem->count; triangle += i++) {
        disagreements(problem, from, to, i, squares);
        int32_t count = 1;
#pragma omp simd reduction(+ : count)
        for (int j = 0; j < i; j++) {
            int32_t left = (int32_t)(255 * (1 - (squares[j] < 1 ? squares[j] : 1)));
            int32_t level =
                (left * left >> 8) * ((all[i].from != all[j].from) & (all[i].to != all[j].to));
            triangle[j] = (uint8_t)level;
            count += level > 0;
            starts[j + 1] += level > 0;
        }
        starts[i + 1] += count;
    }
}

e3sym_status e3_affinity_build(const e3_alignment_problem *problem, e3_affinity *affinity,
                               e3_task *task) {
    int size = affinity->size = problem->count;
    ends from, to;
    uint8_t *triangle = E3_NEW(&task->scratch, uint8_t, (size_t)size * (size_t)size / 2 + 1);
    float *squares = E3_NEW(&task->scratch, float, size);
    int32_t *next = E3_NEW(&task->scratch, int32_t, size);
    int32_t *starts = affinity->starts = E3_ZEROED(&task->scratch, int32_t, size + 1);
    if (!triangle || !squares || !next || !starts ||
        !gather(problem, false, &from, &task->scratch) ||
        !gather(problem, true, &to, &task->scratch))
        return e3_out_of_memory(task->error);
    fill_triangle(problem, &from, &to, squares, triangle, starts);
    for (int i = 0; i < size; i++)
        starts[i + 1] += starts[i];
    e3_affinity_entry *entries = affinity->entries =
        E3_NEW(&task->scratch, e3_affinity_entry, starts[size]);
    if (!entries)
        return e3_out_of_memory(task->error);
    memcpy(next, starts, (size_t)size * sizeof *next);
    for (int i = 0; i < size; triangle += i++) {
        for (int j = 0; j < i; j++)
            if (triangle[j]) {
                entries[next[i]++] = (e3_affinity_entry){j, (float)triangle[j] / 254};
                entries[next[j]++] = (e3_affinity_entry){i, (float)triangle[j] / 254};
            }
        entries[next[i]++] = (e3_affinity_entry){i, 1};
    }
    return E3SYM_OK;
}
