/* Subspace iteration. A block of vectors finds every copy of a repeated eigenvalue, which a single
 * Krylov sequence cannot, and LAPACK solves the small problem within the block. */
#include "base/lapack.h"
#include "base/random.h"
#include "propose/spectral/affinity.h"

enum {
    BLOCK = E3_MAX_EIGENVALUES,
    ROUNDS = 6, /* of two products each */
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

static void multiply(const e3_affinity *affinity, const e3_eigenrow *block, e3_eigenrow *product,
                     const e3_task *task) {
    int size = affinity->size;
#pragma omp parallel for num_threads(task->threads)                                                \
    schedule(dynamic) if (affinity->starts[size] > 100000)
    for (int first = 0; first < size; first += ROWS_A_TASK)
        E3_KERNEL(task->simd, e3_affinity_multiply)
    (affinity, block, first, e3_min_int(size, first + ROWS_A_TASK), product);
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
