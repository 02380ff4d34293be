/* The sparse affinity matrix of a set of assignments (Chertok and Keller, 2010), and its leading
 * eigenvectors. */
#include "propose/spectral/affinity.h"
#include "base/lapack.h"
#include "base/parallel.h"
#include "base/random.h"
#include <string.h>

/* ---- The matrix ---- */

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
        if (left > E3_LEAST_AGREEMENT && input->from.numbers[j] != input->from.numbers[row] &&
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

/* ---- Its eigenvectors ---- */

/* Subspace iteration. A block of vectors finds every copy of a repeated eigenvalue, which a single
 * Krylov sequence cannot, and LAPACK solves the small problem within the block. */

enum {
    BLOCK = E3_MAX_EIGENVALUES,
    ROUNDS = 4, /* of two products each */
    ROWS_A_TASK = 64
};

/* What is left of a vector is rounding if its square is this share of the whole, or less. */
static const double faint = 1e-5;

void e3_affinity_multiply_reference(const e3_affinity *affinity, const e3_eigenrow *block,
                                    int first, int end, e3_eigenrow *product) {
    for (int i = first; i < end; i++) {
        product[i] = (e3_eigenrow){{0}};
        for (int e = affinity->starts[i]; e < affinity->starts[i + 1]; e++)
            for (int k = 0; k < BLOCK; k++)
                product[i].of[k] +=
                    affinity->entries[e].value * block[affinity->entries[e].column].of[k];
    }
}

void e3_block_gram_reference(const e3_eigenrow *a, const e3_eigenrow *b, int size,
                             e3_eigenrow *gram) {
    for (int i = 0; i < BLOCK; i++) {
        gram[i] = (e3_eigenrow){{0}};
        for (int row = 0; row < size; row++)
            for (int j = 0; j < BLOCK; j++)
                gram[i].of[j] += a[row].of[i] * b[row].of[j];
    }
}

void e3_block_mix_reference(e3_eigenrow *block, int size, const e3_eigenrow *mixes) {
    for (int row = 0; row < size; row++) {
        e3_eigenrow sum = {{0}};
        for (int k = 0; k < BLOCK; k++)
            for (int j = 0; j < BLOCK; j++)
                sum.of[j] += block[row].of[k] * mixes[k].of[j];
        block[row] = sum;
    }
}

typedef struct {
    const e3_affinity *affinity;
    const e3_eigenrow *block;
    e3_eigenrow *product;
    e3_simd simd;
} product_job;

static void multiply_rows(const void *context, int first, int count) {
    const product_job *job = context;
    E3_KERNEL(job->simd, e3_affinity_multiply)
    (job->affinity, job->block, first, first + count, job->product);
}

static void multiply(const e3_affinity *affinity, const e3_eigenrow *block, e3_eigenrow *product,
                     const e3_task *task) {
    e3_parallel(multiply_rows, &(product_job){affinity, block, product, task->simd}, affinity->size,
                ROWS_A_TASK,
                e3_threads_for(task, (size_t)affinity->starts[affinity->size], 100000));
}

/* Cholesky's factor of the Gram matrix, inverted. A vector that adds nothing to those before it
 * becomes zero. */
static void orthonormalize(e3_eigenrow *block, int size, const e3_task *task) {
    e3_eigenrow gram[BLOCK], mixes[BLOCK] = {{{0}}};
    double combinations[BLOCK][BLOCK] = {{0}};
    E3_KERNEL(task->simd, e3_block_gram)(block, block, size, gram);
    for (int j = 0; j < BLOCK; j++) {
        double *own = combinations[j], squared = gram[j].of[j];
        own[j] = 1;
        for (int k = 0; k < j; k++) {
            double along = 0;
            for (int i = 0; i <= k; i++)
                along += combinations[k][i] * gram[j].of[i];
            for (int i = 0; i <= k; i++)
                own[i] -= along * combinations[k][i];
            squared -= along * along;
        }
        double scale = squared > faint * (gram[j].of[j] + faint) ? 1 / sqrt(squared) : 0;
        for (int i = 0; i <= j; i++)
            mixes[i].of[j] = (float)(own[i] *= scale);
    }
    E3_KERNEL(task->simd, e3_block_mix)(block, size, mixes);
}

/* Turns an orthonormal block into the eigenvectors that it holds. */
static void rayleigh_ritz(const e3_affinity *affinity, e3_eigenvectors *eigen, e3_eigenrow *spare,
                          const e3_task *task) {
    e3_eigenrow small[BLOCK];
    double vectors[BLOCK * BLOCK];
    multiply(affinity, eigen->rows, spare, task);
    E3_KERNEL(task->simd, e3_block_gram)(eigen->rows, spare, affinity->size, small);
    for (int i = 0; i < BLOCK * BLOCK; i++)
        vectors[i] = (small[i / BLOCK].of[i % BLOCK] + small[i % BLOCK].of[i / BLOCK]) / 2.0;
    eigen->count = 0;
    if (!e3_symmetric_eigen(BLOCK, vectors, eigen->values))
        return;
    while (eigen->count < BLOCK && eigen->values[eigen->count] > 1e-4 * eigen->values[0])
        eigen->count++;
    for (int i = 0; i < BLOCK * BLOCK; i++)
        small[i % BLOCK].of[i / BLOCK] = i / BLOCK < eigen->count ? (float)vectors[i] : 0;
    E3_KERNEL(task->simd, e3_block_mix)(eigen->rows, affinity->size, small);
}

e3sym_status e3_leading_eigenvectors(const e3_affinity *affinity, e3_eigenvectors *eigen,
                                     e3_task *task) {
    int size = affinity->size;
    e3_eigenrow *block = eigen->rows = E3_NEW(&task->scratch, e3_eigenrow, size);
    e3_eigenrow *spare = E3_NEW(&task->scratch, e3_eigenrow, size);
    if (!block || !spare)
        return e3_out_of_memory(task->error);
    e3_random random = {1};
    for (int i = 0; i < size * BLOCK; i++)
        block[i / BLOCK].of[i % BLOCK] = (float)(e3_random_uniform(&random) - 0.5);
    for (int round = 0; round < ROUNDS; round++) {
        E3_TRY(e3_task_progress(task, "propose", 0.1));
        multiply(affinity, block, spare, task);
        orthonormalize(spare, size, task);
        multiply(affinity, spare, block, task);
        orthonormalize(block, size, task);
    }
    rayleigh_ritz(affinity, eigen, spare, task);
    return E3SYM_OK;
}
