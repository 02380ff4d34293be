/* Exact symmetry by moving sites alone, where the group takes each one near another. */
#pragma once

#include "group/group.h"
#include "shape/body.h"

/* Sets *paired and, if that is true, a place for each site. An orbit goes to its mean or, given a
 * `side`, to the copies of its member that lies farthest that way. The group is finite. */
e3sym_status e3_settle_orbits(const e3_body *body, const e3_group *group, const vec3 *side,
                              vec3 *places, bool *paired, e3_task *task);

/* The part of a vector that a sum of outer products v v^T takes to zero: that across every v. */
vec3 e3_across_all(mat3 outer_products, vec3 vector);
