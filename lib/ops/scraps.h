/* A body as small scraps, each of which a hole either takes whole or not at all. */
#pragma once

#include "ops/skin.h"

/* A site, a triangle, or part of a large triangle. */
typedef struct {
    vec3f middle;
    float radius;    /* of a triangle's scrap; for a site, how far its neighbours are */
    int32_t owner;   /* the site or triangle. The scraps of one triangle are consecutive. */
    uint32_t splits; /* a 1, then a bit for each halving: which half it is */
} e3_scrap;

/* They live in the task's scratch. No scrap of a triangle has an edge much past `longest`. */
e3sym_status e3_cut_scraps(const e3_skin *skin, double longest, e3_scrap **scraps, int *count,
                           e3_task *task);

void e3_scrap_corners(const e3_body *body, const e3_scrap *scrap, vec3 corners[3]);
