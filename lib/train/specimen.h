/* A training shape, as points drawn from its surface. */
#pragma once

#include "base/random.h"
#include "base/task.h"

enum {
    E3_SPECIMEN_POINTS = 4096
};

/* In random order, centred in a bounding box whose diagonal is 1. */
typedef struct {
    int count;
    vec3f points[E3_SPECIMEN_POINTS];
} e3_specimen;

/* Moves and scales the points into that box. */
void e3_specimen_normalize(e3_specimen *specimen);

/* A member of an endless family of furniture-, vehicle- and vessel-like assemblies. */
e3sym_status e3_specimen_generate(uint64_t seed, e3_specimen *specimen, e3sym_error *error);
