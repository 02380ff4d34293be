/* The caller's training shapes, each kept as a specimen in 16-bit numbers. */
#pragma once

#include "e3sym.h"
#include "train/specimen.h"

typedef struct e3_packed_specimen e3_packed_specimen;

struct e3sym_corpus {
    int count, room;
    e3_packed_specimen **items;
    uint64_t fingerprint; /* of the items, in order */
};

void e3_corpus_get(const e3sym_corpus *corpus, int index, e3_specimen *specimen);
