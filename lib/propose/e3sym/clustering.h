/* From many votes to a few planes. Each method gives the clusters of `least_size` votes or more,
 * and its largest one in any case. */
#pragma once

#include "propose/e3sym/vote_graph.h"

typedef e3sym_status e3_clustering_fn(const e3_vote_graph *graph, int least_size,
                                      e3_clusters *clusters, e3_task *task);

/* The paper's Algorithm 1, and the two methods of its ablation. */
e3_clustering_fn e3_symgroup, e3_dbscan, e3_mean_shift;

/* By the method, tau and xi of the task's options. */
e3sym_status e3_cluster_votes(const e3_ballot *ballot, e3_vote_graph *graph, e3_clusters *clusters,
                              e3_task *task);
