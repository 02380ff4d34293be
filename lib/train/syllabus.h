/* Which shape comes when. It depends on the seed and the shape's place in the run alone. */
#pragma once

#include "train/corpus.h"

typedef struct {
    const e3sym_corpus *corpus; /* NULL for generated shapes */
    uint64_t seed;
    int taught;   /* how many of the corpus's shapes are trained on; 0 without a corpus */
    int held_out; /* how many shapes validation may use */
} e3_syllabus;

e3_syllabus e3_syllabus_of(const e3sym_corpus *corpus, uint64_t seed);

/* The shape at a place in the run, and the random numbers that go with it. Each pass over a corpus
 * takes every shape once, in another order. */
e3sym_status e3_syllabus_taught(const e3_syllabus *syllabus, uint64_t place, e3_specimen *specimen,
                                e3_random *random, e3sym_error *error);

/* A validation shape, the same for every seed. It is not trained on, unless the corpus is too small
 * to spare any. */
e3sym_status e3_syllabus_held_out(const e3_syllabus *syllabus, uint64_t index,
                                  e3_specimen *specimen, e3_random *random, e3sym_error *error);
