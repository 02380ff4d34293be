/* Exact symmetry for any surface: one sector is cut out, and copied into all the others. */
#pragma once

#include "ops/draft.h"
#include "ops/sector.h"

/* Fills an empty draft from the body, with its sites at `places`. */
e3sym_status e3_tile(const e3_body *body, const vec3 *places, const e3_sector *sector,
                     e3_draft *whole, e3_task *task);
