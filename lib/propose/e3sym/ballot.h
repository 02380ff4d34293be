/* The planes that matched points vote for, and which of them lie close together. */
#pragma once

#include "propose/e3sym/bit_set.h"
#include "propose/e3sym/planes.h"
#include "propose/e3sym/samples.h"

typedef struct {
    int count;
    float *x, *y, *z, *offset; /* padded to whole words of a set with planes near no other */
} e3_ballot;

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
    float weight;  /* the sum of 1 - distance */
    uint64_t *set; /* which they are */
} e3_nearby;

e3sym_status e3_nearby_make(e3_nearby *nearby, const e3_ballot *ballot, e3_task *task);

typedef void e3_find_nearby_fn(const e3_ballot *ballot, e3_plane plane, float distance,
                               e3_nearby *nearby);
E3_DECLARE_KERNEL(e3_find_nearby_fn, e3_find_nearby);

/* The mean of the votes within `distance` of a plane. It leaves those votes in `nearby`. */
e3_plane e3_ballot_mean(const e3_ballot *ballot, e3_plane plane, float distance, e3_simd simd,
                        e3_nearby *nearby);
