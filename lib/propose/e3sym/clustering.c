#include "propose/e3sym/clustering.h"

/* The default xi, as a share of the votes: the best in the paper's sweep. */
static const double least_share = 72.0 / 1024;

e3sym_status e3_cluster_votes(const e3_ballot *ballot, e3_vote_graph *graph, e3_clusters *clusters,
                              e3_task *task) {
    static e3_clustering_fn *const methods[] = {
        [E3SYM_CLUSTER_SYMGROUP] = e3_symgroup,
        [E3SYM_CLUSTER_DBSCAN] = e3_dbscan,
        [E3SYM_CLUSTER_MEAN_SHIFT] = e3_mean_shift,
    };
    const e3sym_options *options = &task->options;
    int least_size =
        options->cluster_size ? options->cluster_size : (int)ceil(least_share * ballot->count);
    E3_TRY(e3_vote_graph_make(graph, ballot, options->cluster_distance, task));
    return methods[options->clustering](graph, least_size, clusters, task);
}
