/* A quick score of how a moved partial surface overlaps itself, and the ICP that raises it. */
#pragma once

#include "fit/camera.h"
#include "fit/icp.h"

/* How closely to look. */
typedef struct {
    int probes;
    float width; /* a probe matches within this height of the surface */
    bool exact;  /* finds each nearest sample in the tree, not in the grid */
} e3_look;

/* The share of the probes that match, less a multiple of those that land in empty space. `step`,
 * which may be NULL, is added to. */
float e3_overlap(const e3_partial *partial, const e3_isometry *move, e3_look look,
                 e3_pose_step *step);

/* One step of ICP for the group, on these of its elements. Returns their mean overlap before it. */
float e3_overlap_climb(const e3_partial *partial, e3_group *group, const e3_isometry *moves,
                       int count, e3_look look);

/* Fits a group's pose by ICP, from within about `width` of it. A fragment may cover too small an
 * arc for most turns of a Cn or Cinfv to overlap it at all, so those are fitted by short ones. */
void e3_overlap_refine(const e3_partial *partial, e3_group *group, int probes, double width);

/* A few cheap steps of ICP from a rough axis. Returns the overlap before the last. */
float e3_climb_turns_roughly(const e3_partial *partial, e3_group *group);

/* The turn of a Cn or Cinfv that moves the samples by nearest to `travel`, which has a sign. */
e3_isometry e3_short_turn(const e3_partial *partial, const e3_group *group, double travel);

static inline bool e3_is_wheel(const e3_group *group) {
    return group->family == E3_CINFV || group->family == E3_KH || group->order > 2;
}

typedef struct {
    const e3_partial *partial;
    int first; /* probe */
    float linear[3][3], shift[3];
    e3_look look;
    float reach;            /* a probe matches within this distance of a sample */
    const int32_t *nearest; /* a cell's value for each probe, or NULL to read the grid */
} e3_overlap_job;

typedef struct {
    float matched, weight, squares; /* the last two as in e3_pull */
    float exposed[2]; /* in empty space, as the camera sees it and as seen from behind */
} e3_overlap_sums;

typedef e3_overlap_sums e3_overlap_sums_fn(const e3_overlap_job *job, e3_pose_step *step);
E3_DECLARE_KERNEL(e3_overlap_sums_fn, e3_sum_overlap);

/* For both versions of the kernel and for the evidence.
 *
 * A probe that hardly moves matches itself, and counts in full only from the second distance on.
 * If it also keeps its normal, it shows at least that the surface crosses squarely. */
#define E3_UNMOVED 0.012F
#define E3_MOVED 0.052F
#define E3_CROSSING_WORTH 0.5F
/* The middle of a wall that slides along itself, with its normal turned by less than this squared
 * sine of half the angle, loses this much of its worth. */
#define E3_SLIDING_TURN 0.0625F
#define E3_SLIDING_LOSS 0.7F
/* Normals agree from the first cosine to the second, less this much for each unit of roughness. */
#define E3_NORMALS_DIFFER 0.8F
#define E3_NORMALS_AGREE 0.97F
#define E3_ROUGH_ALLOWANCE 0.6F
/* A probe that lies this far into empty space is drawn to the nearest sample with this weight. */
#define E3_PULL_CLEARANCE 0.004F
#define E3_PULL 0.15F
/* From this sureness on, the view is not read from behind for that. */
#define E3_SURE_SIDE 0.03F

static inline float e3_match_worth(float moved, float turn, float rough) {
    return e3_maxf(moved, E3_CROSSING_WORTH * (1 - turn) * (1 - rough));
}

static inline float e3_sliding_discount(float plain, float turn) {
    return 1 - E3_SLIDING_LOSS * plain * e3_ramp(turn, E3_SLIDING_TURN, 0);
}
