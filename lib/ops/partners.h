/* Which site an isometry takes each site to, and exact symmetry by moving paired sites. */
#pragma once

#include "group/group.h"
#include "index/adjacency.h"
#include "ops/query.h"

/* No partner is farther than this from a site's image. */
#define E3_PARTNER_REACH 0.2F

/* It lives in the task's scratch. */
typedef struct {
    e3_query query; /* with a tree of the points, whatever the body */
    e3_edges edges; /* of a mesh */
} e3_pairer;

/* It welds the body, unless that is a scan. Without `landing`, its query serves only to pair. */
e3sym_status e3_pairer_create(e3_pairer *pairer, e3_body *body, double tolerance, bool landing,
                              e3_task *task);

/* A new array in the task's scratch, with each site's partner or -1. Those of a discrete set have
 * the same label. */
e3sym_status e3_find_partners(const e3_pairer *pairer, const e3_isometry *move, int32_t **partners,
                              bool *one_to_one, e3_task *task);

/* Sets *paired and, if that is true, a place for each site. An orbit goes to its mean or, given a
 * `side`, to the copies of its member that lies farthest that way. The group is finite. A mesh that
 * lacks some face's copy does not pair, unless `any_faces`. */
e3sym_status e3_settle_orbits(const e3_pairer *pairer, const e3_group *group, const vec3 *side,
                              bool any_faces, vec3 *places, bool *paired, e3_task *task);

/* The part of a vector that a sum of outer products v v^T takes to zero: that across every v. */
vec3 e3_across_all(mat3 outer_products, vec3 vector);
