/* The planes that matched points vote for, and which of them lie close together. */
#pragma once

#include "net/planes.h"
#include "net/samples.h"

typedef struct {
    int count;
    float *x, *y, *z, *offset; /* padded to whole words of a set with planes near no other */
} e3_ballot;

enum {
    E3_SET_BITS = 64 /* a set of votes is an array of words, with a bit for each vote */
};

static inline int e3_set_words(int count) {
    return (count + E3_SET_BITS - 1) / E3_SET_BITS;
}

static inline void e3_set_add(uint64_t *set, int vote) {
    set[vote / E3_SET_BITS] |= (uint64_t)1 << vote % E3_SET_BITS;
}

static inline bool e3_set_has(const uint64_t *set, int vote) {
    return set[vote / E3_SET_BITS] >> vote % E3_SET_BITS & 1;
}

/* An empty ballot with room for `most` votes. */
e3sym_status e3_ballot_open(e3_ballot *ballot, int most, e3_task *task);
void e3_ballot_cast(e3_ballot *ballot, e3_plane plane);

static inline e3_plane e3_ballot_vote(const e3_ballot *ballot, int index) {
    return (e3_plane){{ballot->x[index], ballot->y[index], ballot->z[index]},
                      ballot->offset[index]};
}

/* The votes within a distance of a plane, by the paper's equation 9. */
typedef struct {
    int count;
    float weight;   /* the sum of 1 - distance */
    uint64_t *set;  /* which they are */
    float *scratch; /* for the kernel */
} e3_nearby;

e3sym_status e3_nearby_make(e3_nearby *nearby, const e3_ballot *ballot, e3_task *task);

typedef void e3_find_nearby_fn(const e3_ballot *ballot, e3_plane plane, float distance,
                               e3_nearby *nearby);
E3_DECLARE_KERNEL(e3_find_nearby_fn, e3_find_nearby);

/* The mean of the votes within `distance` of a plane. It leaves those votes in `nearby`. */
e3_plane e3_ballot_mean(const e3_ballot *ballot, e3_plane plane, float distance, e3_simd simd,
                        e3_nearby *nearby);
