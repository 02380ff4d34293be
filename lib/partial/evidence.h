/* What speaks for and against a symmetry of a scene.
 *
 * Each moved sample lands on the surface, in a place that is unknown, or in one that is known to be
 * empty. With a camera, the unknown is what lies behind the surface. Without one, it is one bite. */
#pragma once

#include "partial/scene.h"

/* But for the growth, these are shares of the samples. */
typedef enum {
    E3_SUPPORT,   /* land on the surface; those that slide along a wall or stay put count less */
    E3_DETAIL,    /* land exactly on a curve or a small face that is turned another way */
    E3_EXPOSED,   /* land where the surface is known not to be */
    E3_OUTSIDE,   /* of those, land outside the silhouette or far from all samples */
    E3_UNSEEN,    /* land in the unknown: with a camera, only those that would face it */
    E3_GROWTH,    /* how much wider the completed shape is, as a share of the diameter */
    X0,X1,X2,X3,X4,X5,X6,X7,X8,X9,X10,X11,
    E3_TERMS
} e3_term;

typedef struct {
    float terms[E3_TERMS];
    bool seen; /* by a camera */
    /* Of the samples that do not land in the unknown. */
    double rms, largest, need;
    double matched; /* of all */
} e3_evidence;

e3_evidence e3_weigh(const e3_scene *scene, const e3_isometry *move, double tolerance);

/* The log of the odds that the move is a symmetry of the whole shape. */
double e3_log_odds(const e3_evidence *evidence);

/* The terms as the odds take them, then a 1. */
void e3_evidence_inputs(const e3_evidence *evidence, double inputs[E3_TERMS + 1]);
