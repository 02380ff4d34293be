#include "train/syllabus.h"

enum {
    MOST_HELD_OUT = 64,
    SHAPES_PER_HELD_OUT = 10
};

static const uint64_t validation_seed = 0x76616c6964617465U;

e3_syllabus e3_syllabus_of(const e3sym_corpus *corpus, uint64_t seed) {
    if (!corpus)
        return (e3_syllabus){NULL, seed, 0, MOST_HELD_OUT};
    int spared = e3_min_int(corpus->count / SHAPES_PER_HELD_OUT, MOST_HELD_OUT);
    return (e3_syllabus){corpus, seed, corpus->count - spared, spared ? spared : corpus->count};
}

/* A seeded permutation of the numbers below `count`. Each step is one of the numbers below the next
 * power of two, and is repeated until it lands in range. */
static int shuffled(int index, int count, uint64_t seed) {
    int bits = 1;
    while (1 << bits < count)
        bits++;
    uint64_t value = (uint64_t)index, mask = ((uint64_t)1 << bits) - 1;
    do {
        e3_random keys = {seed};
        for (int round = 0; round < 4; round++) {
            value = (value * (e3_random_bits(&keys) | 1) + (keys.state >> 32)) & mask;
            value ^= value >> (bits + 1) / 2;
        }
    } while (value >= (uint64_t)count);
    return (int)value;
}

/* A folder lists its shapes by kind, so those held out are spread through it. */
static void get_from_corpus(const e3sym_corpus *corpus, int index, e3_specimen *specimen) {
    e3_corpus_get(corpus, shuffled(index, corpus->count, validation_seed), specimen);
}

e3sym_status e3_syllabus_taught(const e3_syllabus *syllabus, uint64_t place, e3_specimen *specimen,
                                e3_random *random, e3sym_error *error) {
    uint64_t seed = e3_hash(syllabus->seed + 1), taught = (uint64_t)syllabus->taught;
    *random = (e3_random){e3_hash(seed + place)};
    if (!syllabus->corpus)
        return e3_specimen_generate(e3_random_bits(random), specimen, error);
    int index = shuffled((int)(place % taught), syllabus->taught, e3_hash(seed ^ place / taught));
    get_from_corpus(syllabus->corpus, index, specimen);
    return E3SYM_OK;
}

e3sym_status e3_syllabus_held_out(const e3_syllabus *syllabus, uint64_t index,
                                  e3_specimen *specimen, e3_random *random, e3sym_error *error) {
    *random = (e3_random){e3_hash(validation_seed + index)};
    if (!syllabus->corpus)
        return e3_specimen_generate(e3_random_bits(random), specimen, error);
    get_from_corpus(syllabus->corpus, syllabus->corpus->count - 1 - (int)index, specimen);
    return E3SYM_OK;
}
