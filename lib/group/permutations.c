#include "group/permutations.h"

#include <string.h>

e3sym_status e3_chain_init(e3_chain *chain, int degree, const int *base, int depth, e3_task *task) {
    e3_permuted *identity = E3_NEW(&task->scratch, e3_permuted, degree);
    if (!identity)
        return e3_out_of_memory(task->error);
    for (int i = 0; i < degree; i++)
        identity[i] = (e3_permuted)i;
    chain->degree = degree;
    chain->depth = depth;
    for (int k = 0; k < depth; k++) {
        e3_chain_level *level = &chain->levels[k];
        *level = (e3_chain_level){.base = base[k],
                                  .orbit_size = 1,
                                  .orbit = E3_NEW(&task->scratch, e3_permuted, degree),
                                  .ways = E3_ZEROED(&task->scratch, const e3_permuted *, degree),
                                  .inverse_ways =
                                      E3_ZEROED(&task->scratch, const e3_permuted *, degree)};
        if (!level->orbit || !level->ways || !level->inverse_ways)
            return e3_out_of_memory(task->error);
        level->orbit[0] = (e3_permuted)base[k];
        level->ways[base[k]] = level->inverse_ways[base[k]] = identity;
    }
    return E3SYM_OK;
}

/* Undoes the element a level at a time. It spends `images`. */
static bool sifts(const e3_chain *chain, int first, int *images) {
    for (int k = first; k < chain->depth; k++) {
        const e3_permuted *back = chain->levels[k].inverse_ways[images[k]];
        if (!back)
            return false;
        for (int later = k + 1; later < chain->depth; later++)
            images[later] = back[images[later]];
    }
    return true;
}

bool e3_chain_has(const e3_chain *chain, const int *images) {
    int copy[E3SYM_MAX_DIMENSIONS];
    memcpy(copy, images, (size_t)chain->depth * sizeof *copy);
    return sifts(chain, 0, copy);
}

static e3sym_status add_generator(e3_chain *chain, int k, const e3_permuted *generator,
                                  e3_task *task);

/* A way followed by a generator either reaches a new point of the orbit or, brought back, is an
 * element of the next level. By Schreier's lemma those generate it. */
static e3sym_status follow(e3_chain *chain, int k, const e3_permuted *way,
                           const e3_permuted *generator, e3_task *task) {
    e3_chain_level *level = &chain->levels[k];
    int images[E3SYM_MAX_DIMENSIONS] = {0};
    for (int later = k; later < chain->depth; later++)
        images[later] = generator[way[chain->levels[later].base]];
    int reached = images[k];
    if (sifts(chain, k, images))
        return E3SYM_OK;
    const e3_permuted *back = level->inverse_ways[reached];
    e3_permuted *product = E3_NEW(&task->scratch, e3_permuted, 2 * chain->degree);
    if (!product)
        return e3_out_of_memory(task->error);
    e3_permuted *inverse = product + chain->degree;
    for (int i = 0; i < chain->degree; i++) {
        product[i] = back ? back[generator[way[i]]] : generator[way[i]];
        inverse[product[i]] = (e3_permuted)i;
    }
    if (back)
        return add_generator(chain, k + 1, product, task);
    level->ways[reached] = product;
    level->inverse_ways[reached] = inverse;
    level->orbit[level->orbit_size++] = (e3_permuted)reached;
    return E3SYM_OK;
}

static e3sym_status add_generator(e3_chain *chain, int k, const e3_permuted *generator,
                                  e3_task *task) {
    e3_chain_level *level = &chain->levels[k];
    if (level->generator_count == E3_MOST_LEVEL_GENERATORS)
        return e3_fail(task->error, E3SYM_ERROR_LIMIT, "the group has more than 2^64 elements");
    level->generators[level->generator_count++] = generator;
    for (int i = 0, known = level->orbit_size; i < level->orbit_size; i++)
        for (int g = i < known ? level->generator_count - 1 : 0; g < level->generator_count; g++)
            E3_TRY(follow(chain, k, level->ways[level->orbit[i]], level->generators[g], task));
    return E3SYM_OK;
}

e3sym_status e3_chain_add(e3_chain *chain, const e3_permuted *permutation, e3_task *task) {
    e3_permuted *copy = E3_NEW(&task->scratch, e3_permuted, chain->degree);
    if (!copy)
        return e3_out_of_memory(task->error);
    memcpy(copy, permutation, (size_t)chain->degree * sizeof *copy);
    return add_generator(chain, 0, copy, task);
}

double e3_chain_order(const e3_chain *chain) {
    double order = 1;
    for (int k = 0; k < chain->depth; k++)
        order *= chain->levels[k].orbit_size;
    return order;
}

int e3_chain_image(const e3_chain *chain, size_t index, int point) {
    for (int k = chain->depth - 1; k >= 0; k--) {
        const e3_chain_level *level = &chain->levels[k];
        point = level->ways[level->orbit[index % (size_t)level->orbit_size]][point];
        index /= (size_t)level->orbit_size;
    }
    return point;
}
