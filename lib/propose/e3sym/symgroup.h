/* From the planes that matched points vote for to a few clusters. */
#pragma once

#include "propose/e3sym/bit_set.h"
#include "propose/e3sym/planes.h"
#include "propose/e3sym/samples.h"

/* ---- Votes, and which of them lie close together ---- */

typedef struct {
    int count;
    float *x, *y, *z, *offset; /* padded to whole words of a set with planes near no other */
    float (*leans)[2];         /* the least and the greatest of each word's votes */
} e3_votes;

/* The leans of two planes differ by no more than their distance. Any direction would do that is
 * square to no principal axis, along which mirrors lie. */
static inline float e3_plane_lean(e3_plane plane) {
    return (float)fabs(vec3_dot(plane.normal, (vec3){0.8, 0.52, 0.28}));
}

/* An empty list with room for `most` votes. */
e3sym_status e3_votes_new(e3_votes *votes, int most, e3_task *task);
void e3_votes_add(e3_votes *votes, e3_plane plane);

/* By lean, so that a search for nearby votes can pass over most words. */
e3sym_status e3_votes_sort(e3_votes *votes, e3_task *task);

static inline e3_plane e3_vote_at(const e3_votes *votes, int index) {
    return (e3_plane){{votes->x[index], votes->y[index], votes->z[index]}, votes->offset[index]};
}

/* The votes within a distance of a plane, by the paper's equation 9. */
typedef struct {
    int count;
    float weight;  /* the sum of 1 - distance */
    uint64_t *set; /* which they are */
} e3_nearby;

e3sym_status e3_nearby_make(e3_nearby *nearby, const e3_votes *votes, e3_task *task);

typedef void e3_find_nearby_fn(const e3_votes *votes, e3_plane plane, float distance,
                               e3_nearby *nearby);
E3_DECLARE_KERNEL(e3_find_nearby_fn, e3_find_nearby);

/* The mean of the votes within `distance` of a plane. It leaves those votes in `nearby`. */
e3_plane e3_votes_mean(const e3_votes *votes, e3_plane plane, float distance, e3_simd simd,
                       e3_nearby *nearby);

/* ---- The graph: a node for each vote, and an edge between close ones ---- */

typedef struct {
    const e3_votes *votes;
    float distance; /* tau, the longest edge */
    int words;
    uint64_t *neighbours; /* a set for each node, which includes it */
    int32_t *degrees;     /* the sizes of those sets */
    float *weights;       /* the sum of 1 - distance over each node's edges */
} e3_vote_graph;

typedef struct {
    e3_plane plane;
    int vote; /* the member with the greatest weight */
    int size;
} e3_cluster;

enum {
    E3_MAX_CLUSTERS = 64
};

/* Largest first. */
typedef struct {
    int count;
    e3_cluster items[E3_MAX_CLUSTERS];
} e3_clusters;

e3sym_status e3_vote_graph_make(e3_vote_graph *graph, const e3_votes *votes, double distance,
                                e3_task *task);

/* The mean of the votes around one. A single vote is off by half the samples' spacing at each end,
 * and the mean by far less. It leaves those votes in `nearby`. */
e3_plane e3_cluster_center(const e3_vote_graph *graph, int vote, e3_simd simd, e3_nearby *nearby);

/* Keeps the order. A full list drops its smallest. */
void e3_clusters_add(e3_clusters *clusters, e3_cluster cluster);

/* The clusters of xi votes or more, and the largest in any case, by the task's options. */
e3sym_status e3_cluster_votes(const e3_votes *votes, e3_vote_graph *graph, e3_clusters *clusters,
                              e3_task *task);
