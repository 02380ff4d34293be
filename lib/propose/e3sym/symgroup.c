/* SymGroup, the paper's Algorithm 1: each large connected component of the vote graph is a cluster,
 * and its heaviest node is its plane. */
#include "propose/e3sym/clustering.h"

e3sym_status e3_symgroup(const e3_vote_graph *graph, int least_size, e3_clusters *clusters,
                         e3_task *task) {
    return e3_vote_components(graph, 0, least_size, clusters, task);
}
