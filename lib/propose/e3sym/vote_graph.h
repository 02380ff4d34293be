/* The graph of the paper's Algorithm 1: a node for each vote, and an edge between close votes. */
#pragma once

#include "propose/e3sym/ballot.h"

typedef struct {
    const e3_ballot *ballot;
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

e3sym_status e3_vote_graph_make(e3_vote_graph *graph, const e3_ballot *ballot, double distance,
                                e3_task *task);

/* The mean of the votes around one. A single vote is off by half the samples' spacing at each end,
 * and the mean by far less. It leaves those votes in `nearby`. */
e3_plane e3_cluster_center(const e3_vote_graph *graph, int vote, e3_simd simd, e3_nearby *nearby);

/* Keeps the order. A full list drops its smallest. */
void e3_clusters_add(e3_clusters *clusters, e3_cluster cluster);

/* The connected components of `least_size` votes or more, and the largest one in any case. Only a
 * node of `least_degree` or more starts a component or carries it further. */
e3sym_status e3_vote_components(const e3_vote_graph *graph, int least_degree, int least_size,
                                e3_clusters *clusters, e3_task *task);
