/* Which site an isometry takes each site to. */
#pragma once

#include "base/parallel.h"
#include "index/kdtree.h"
#include "shape/body.h"

/* No partner is farther than this from a site's image. */
#define E3_PARTNER_REACH 0.2F

/* A new array in the task's scratch, with the site nearest each site's image, or -1. `tree` is of
 * the sites. Those of a discrete set pair one to one, and only with their own label. */
e3sym_status e3_find_partners(const e3_body *body, const e3_kdtree *tree, const e3_isometry *move,
                              int32_t **partners, e3_stage stage, e3_task *task);
