/* A group of permutations, as a chain of stabilisers (Sims, 1970; Knuth, "Efficient representation
 * of perm groups", 1991). It gives the order of a group that is far too large to list. */
#pragma once

#include "base/task.h"

#include <stdbool.h>

enum {
    E3_MOST_PERMUTED = 2048,
    E3_MOST_LEVEL_GENERATORS = 64 /* each at least doubles the order */
};

typedef uint16_t e3_permuted;

/* The subgroup that leaves the base points of the earlier levels in place. */
typedef struct {
    int base, generator_count, orbit_size;
    const e3_permuted *generators[E3_MOST_LEVEL_GENERATORS];
    e3_permuted *orbit;
    const e3_permuted **ways; /* for each point, an element that takes the base there, or NULL */
    const e3_permuted **inverse_ways; /* and its inverse */
} e3_chain_level;

typedef struct {
    int degree, depth;
    e3_chain_level levels[E3SYM_MAX_DIMENSIONS];
} e3_chain;

/* The trivial group on `degree` points. The images of the `depth` base points must tell its later
 * elements apart. Its memory is the task's scratch. */
e3sym_status e3_chain_init(e3_chain *chain, int degree, const int *base, int depth, e3_task *task);

/* Whether an element takes the base points to these images. */
bool e3_chain_has(const e3_chain *chain, const int *images);

/* Copies the permutation, and closes the group again. */
e3sym_status e3_chain_add(e3_chain *chain, const e3_permuted *permutation, e3_task *task);

double e3_chain_order(const e3_chain *chain);

/* Where element `index`, below the order, takes a point. Element 0 is the identity. */
int e3_chain_image(const e3_chain *chain, size_t index, int point);
