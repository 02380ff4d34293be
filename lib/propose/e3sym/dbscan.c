/* DBSCAN (Ester, Kriegel, Sander and Xu, 1996), with tau for its radius and xi for the neighbours
 * that make a core point. */
#include "propose/e3sym/clustering.h"

e3sym_status e3_dbscan(const e3_vote_graph *graph, int least_size, e3_clusters *clusters,
                       e3_task *task) {
    int densest = 0;
    for (int i = 0; i < graph->ballot->count; i++)
        densest = e3_max_int(densest, graph->degrees[i]);
    return e3_vote_components(graph, e3_min_int(least_size, densest), 0, clusters, task);
}
