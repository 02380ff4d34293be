/* The rings, rows and screws within one body. */
#pragma once

#include "e3sym.h"
#include "shape/cloud.h"

enum {
    E3_MAX_PATTERNS = 8
};

typedef struct {
    int count;
    e3sym_pattern items[E3_MAX_PATTERNS]; /* largest first, in the input's coordinates */
} e3_patterns;

/* Of a 3D mesh, scan or point set, whose cloud was made from `shape`. Members are numbered as in
 * that shape, and live in `arena`. `result` is the cloud's, and is not read for a point set. */
e3sym_status e3_find_patterns(const e3sym_cloud *cloud, const e3sym_shape *shape,
                              const e3sym_result *result, e3_patterns *patterns, e3_arena *arena,
                              e3_task *task);
