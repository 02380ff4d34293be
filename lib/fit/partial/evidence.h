/* What speaks for and against a symmetry of a scene.
 *
 * Each moved sample lands on the surface, in a place that is unknown, or in one that is known to be
 * empty. With a camera, the unknown is what lies behind the surface. Without one, it is one bite
 * and a few holes.
 */
#pragma once

#include "fit/partial/scene.h"

/* But for the growth, these are shares of the samples. */
typedef enum {
    E3_SUPPORT, /* land on the surface; those that slide along a wall or stay put count less */
    E3_EDGES,   /* take an edge to an edge */
    E3_SEAM,    /* carry the surface on where it ends */
    E3_EXPOSED, /* land before the seen surface, or off the surface and outside the bite */
    E3_OUTSIDE, /* land outside the silhouette, or outside the bite and far from every sample */
    E3_UNSEEN,  /* land in the unknown; with a camera, only those that would face it */
    E3_HOLES,   /* land in further holes; with a camera, in one bite out of the silhouette */
    E3_GROWTH,  /* how much wider the completed shape is, as a share of the diameter */
    E3_TERMS
} e3_term;

typedef struct {
    float terms[E3_TERMS];
    bool seen; /* by a camera */
    double matched;
    double rms, largest, need; /* of the samples that do not land in the unknown */
} e3_evidence;

enum {
    E3_WEIGHED_SAMPLES = 1024
};

/* It moves about this many samples, and at most E3_WEIGHED_SAMPLES. */
e3_evidence e3_weigh(const e3_scene *scene, const e3_isometry *move, double tolerance, int samples);

/* Where it is in doubt that the scene is a view, this gives the reading that favours the move. */
e3_evidence e3_weigh_fairly(const e3_scene *scene, const e3_isometry *move, double tolerance,
                            int samples);

/* The log of the odds that the move is a symmetry of the whole shape. */
double e3_log_odds(const e3_evidence *evidence);

static inline double e3_chance(double log_odds) {
    return 1 / (1 + exp(-log_odds));
}

/* What the weights of the odds multiply: a number for each term, then a 1. */
void e3_odds_inputs(const e3_evidence *evidence, double inputs[E3_TERMS + 1]);
