/* Closing the seams between the copies of a sector. */
#pragma once

#include "ops/draft.h"
#include "ops/sector.h"

/* A mesh that was cut to the sector meets its mirror image exactly. Across any other wall it meets
 * a different cut, with other vertices. This adds a strip of thin triangles between the two. */
e3sym_status e3_stitch_sector(e3_draft *piece, const e3_sector *sector, e3_task *task);
