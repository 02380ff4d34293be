/* Which scraps of a body an isometry takes into its holes. */
#pragma once

#include "ops/scraps.h"

/* Points this close are one. */
#define E3_COINCIDENT 1e-6

typedef enum {
    E3_COVERED,
    E3_BESIDE, /* near the data, but past its rim */
    E3_FAR
} e3_cover;

typedef struct {
    const e3_body *body;
    double tolerance;
    e3_skin skin;
    e3_scrap *scraps;
    int scrap_count;
    uint8_t *landings; /* an e3_cover for each scrap */

    e3_isometry move;
    e3_skin earlier; /* of what has filled holes before; its body is NULL if that is nothing */

    /* Scratch. */
    int stride;
    e3_kdtree holes;
} e3_hole_search;

/* Sets *any, and if that is true, leaves each scrap E3_FAR if it fills a hole or else E3_COVERED.
 */
e3sym_status e3_land_in_holes(e3_hole_search *job, bool *any, e3_stage stage, e3_task *task);
