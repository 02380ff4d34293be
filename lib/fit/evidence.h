/* What speaks for and against a symmetry of a partial surface, and the chance that it has it. */
#pragma once

#include "fit/partial.h"

/* No search looks farther, and an image that finds nothing counts as this far. */
#define E3_FARTHEST_IMAGE 0.06F

enum {
    E3_WEIGHED_SAMPLES = 1024
};

typedef enum {
    E3_SIGHT_UNWATCHED, /* there is no camera */
    E3_SIGHT_HIDDEN,    /* on or behind the seen surface */
    E3_SIGHT_EXPOSED,   /* in front of it */
    E3_SIGHT_OUTSIDE    /* beside its silhouette */
} e3_sight;

/* Where one moved sample lands. */
typedef struct {
    vec3f at;
    float nearest; /* the distance to a sample */
    float gap;     /* the distance to the surface, less what the sampling explains */
    e3_sight sight;
    /* The rest are from 0 to 1. */
    float turn;                /* the squared sine of half the angle by which its normal turned */
    float tight, match, loose; /* on the surface with its normal, within 0.3%, 0.7% and 2.5% */
    float flipped;             /* it matches, but on the other side of what a camera saw */
    float edge;                /* it matches, and takes an edge to an edge that faces alike */
    float stray;               /* plainly off the surface */
    float seam;                /* it strays just past a place where the surface ends */
    /* It strays beside a sample that strays too. Two parts that differ do that to each other; a
     * part that is extra, or whose partner is missing, lands in empty space. */
    float conflict;
    /* How far the surface's own normal turns along with it: about 1 on a true turn, and about 0
     * where only noise tilts the normals. */
    float following;
} e3_image;

/* Of the first `wanted` samples, or as near to that as is allowed. Returns how many. */
int e3_land_images(const e3_partial *partial, const e3_isometry *move, int wanted,
                   e3_image images[E3_WEIGHED_SAMPLES]);

/* Of the samples that could show a Cn or Cinfv to be wrong, the share that bear it out. */
float e3_repeating_share(const e3_partial *partial, const e3_group *group, int samples);

typedef enum {
    /* Shares of the samples, by where they land. */
    E3_TERM_TIGHT,
    E3_TERM_SUPPORT, /* those that slide along a wall or stay put count less */
    E3_TERM_LOOSE,
    E3_TERM_TURNED, /* they match with another normal than their own */
    E3_TERM_EDGES,
    E3_TERM_FLIPPED,
    E3_TERM_SEAM,
    E3_TERM_STRAY,
    E3_TERM_ASTRAY, /* not even loosely on the surface */
    E3_TERM_PEELED, /* near the surface, but not past an edge of it */
    E3_TERM_FAR,
    E3_TERM_CONFLICT,
    E3_TERM_SHAPELESS, /* they stray, and are no sheet themselves */
    E3_TERM_TWO_SIDED, /* they stray on the side of a mirror that has fewer strays */
    E3_TERM_SQUARE,    /* the surface crosses a mirror squarely there */
    E3_TERM_OBLIQUE,   /* it crosses at a slant */
    E3_TERM_ADRIFT,    /* they face the way that they move, and find nothing, as a handle does */
    E3_TERM_EXPOSED,
    E3_TERM_DEEPLY_EXPOSED,
    E3_TERM_OUTSIDE,
    E3_TERM_FRONTAL, /* either, and facing the camera: a real one loses only what it grazes */
    E3_TERM_UNSEEN,  /* hidden, though they would face the camera */
    /* Lengths, and ratios of them. */
    E3_TERM_GROWTH,  /* how much wider the completed shape is */
    E3_TERM_TRAVEL,  /* how far the matches move */
    E3_TERM_SCATTER, /* how widely the strays are spread */
    E3_TERM_VARIETY, /* the middle moment of the matches' normals */
    E3_TERM_RELIEF,  /* their least moment */
    E3_TERM_TILT,    /* how far it moves the upright direction */
    E3_TERM_SWING,   /* how far it moves the camera's */
    /* Of the scan, whatever the move. */
    E3_TERM_RIMS,
    E3_TERM_WALLS,
    E3_TERM_WIDTH,
    E3_TERM_DEPTH,
    E3_TERM_SPACING,
    E3_TERM_NOISE,
    /* 0 or 1. */
    E3_TERM_SEEN,
    E3_TERM_CERTAIN,
    E3_TERM_UPRIGHT,
    E3_TERM_WHEEL,
    E3_TERM_ROUND,
    E3_TERMS
} e3_term;

/* The logarithm of each term. */
typedef struct {
    float inputs[E3_TERMS];
} e3_evidence;

/* It is added to each: a share this small cannot be told from none. */
#define E3_LEAST_TERM 0.01F

static inline float e3_term_of(const e3_evidence *evidence, e3_term term) {
    return expf(evidence->inputs[term]) - E3_LEAST_TERM;
}

/* For a group of one generator, Cinfv or Kh, in the partial's frame. */
e3_evidence e3_weigh(const e3_partial *partial, const e3_group *group, int samples);

enum {
    E3_ODDS_UNITS = 20,
    E3_ODDS_MODELS = 3
};

/* One hidden layer of rectified units. The last of each row is its bias. */
typedef struct {
    float hidden[E3_ODDS_UNITS][E3_TERMS + 1];
    float output[E3_ODDS_UNITS + 1];
} e3_odds_model;

/* `make confidence` fits them on generated scans. Run that after any change to the terms. Each
 * starts from other weights: real scans are unlike any that were generated, and there one alone is
 * erratic. */
extern const e3_odds_model e3_odds[E3_ODDS_MODELS];

/* One model's log odds, and the values of its units. */
double e3_model_odds(const e3_odds_model *model, const e3_evidence *evidence,
                     float units[E3_ODDS_UNITS]);

/* The log of the odds that the object has the symmetry: the mean of the models'. */
double e3_log_odds(const e3_evidence *evidence);

static inline double e3_chance(double log_odds) {
    return 1 / (1 + exp(-log_odds));
}
