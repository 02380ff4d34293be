/* The affinity matrix of a set of assignments, and its leading eigenvectors. */
#pragma once

#include "propose/spectral/alignment.h"

typedef struct {
    int32_t column;
    float value;
} e3_affinity_entry;

/* Symmetric and sparse. Row i has the entries from starts[i] up to starts[i + 1]. */
typedef struct {
    int size;
    int32_t *starts;
    e3_affinity_entry *entries;
} e3_affinity;

e3sym_status e3_affinity_build(const e3_alignment_problem *problem, e3_affinity *affinity,
                               e3_task *task);

/* One end of every assignment, by coordinate. */
typedef struct {
    float *places[E3SYM_MAX_DIMENSIONS], *normals[3];
    float *numbers; /* of the points */
} e3_ends;

/* The affinity (1 - x^2)^2 is close to a Gaussian, but ends, which keeps the matrix sparse. x is 1
 * where two distances differ by `width`, or the cosines between two normals and the line joining
 * them by E3_COSINE_WIDTH. Assignments that share a point conflict, and have none. */
typedef struct {
    int dimensions;
    float width;
    e3_ends from, to;
} e3_affinity_input;

#define E3_COSINE_WIDTH 0.35F
/* Where 1 - x^2 is less, an entry is under 0.07, and is dropped. On a surface that is nearly half.
 */
#define E3_LEAST_AGREEMENT 0.25F

enum {
    E3_ROW_PADDING = 16
};

/* Lists a row's entries left of the diagonal, and returns how many. It may write E3_ROW_PADDING
 * more. */
typedef int e3_affinity_row_fn(const e3_affinity_input *input, int row, int32_t *columns,
                               float *values);
E3_DECLARE_KERNEL(e3_affinity_row_fn, e3_affinity_row);

/* One assignment's entry in each of the leading eigenvectors. */
typedef struct {
    float of[E3_MAX_EIGENVALUES];
} e3_eigenrow;

typedef struct {
    int count;
    double values[E3_MAX_EIGENVALUES]; /* largest first */
    e3_eigenrow *rows;
} e3_eigenvectors;

e3sym_status e3_leading_eigenvectors(const e3_affinity *affinity, e3_eigenvectors *eigen,
                                     e3_task *task);

/* Rows `first` up to `end` of the product with a block of vectors. */
typedef void e3_affinity_multiply_fn(const e3_affinity *affinity, const e3_eigenrow *block,
                                     int first, int end, e3_eigenrow *product);
E3_DECLARE_KERNEL(e3_affinity_multiply_fn, e3_affinity_multiply);

/* gram[i].of[j] is the dot product of vector i of `a` and vector j
 * of `b`. */
typedef void e3_block_gram_fn(const e3_eigenrow *a, const e3_eigenrow *b, int size,
                              e3_eigenrow *gram);
E3_DECLARE_KERNEL(e3_block_gram_fn, e3_block_gram);

/* Replaces each row r by the sum of r[k] mixes[k]. */
typedef void e3_block_mix_fn(e3_eigenrow *block, int size, const e3_eigenrow *mixes);
E3_DECLARE_KERNEL(e3_block_mix_fn, e3_block_mix);
