/* The isometries that take a triangle of one point set to a congruent one of another, or of itself.
 */
#pragma once

#include "base/random.h"
#include "fit/match.h"

typedef struct {
    e3_set_pair sets;
    int corners[3]; /* among `from`; in the plane, and on a line, the first two */
    double slack;   /* by how much a side may differ */
    double window;  /* by how much an image's distance from the centroid may */
    bool nearby;    /* in place of that, the images are the peers that lie nearest each corner */
    /* Gets each isometry of each hand, and says whether to go on. */
    bool (*take)(void *context, const e3_isometry *move);
    void *context;
} e3_congruence;

/* Draws a wide triangle of points that have others to go to. False if it finds none. */
bool e3_draw_corners(e3_congruence *c, e3_random *random);

void e3_place_corners(const e3_congruence *c);
