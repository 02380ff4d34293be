/* Mean-Shift (Comaniciu and Meer, 2002), with a flat kernel of radius tau. A cluster is the votes
 * that climb to one mode. */
#include "propose/e3sym/clustering.h"

enum {
    MOST_STEPS = 20
};

static const double settled = 1e-3; /* a step this small, as a share of tau, ends the climb */

static e3_plane climb(const e3_vote_graph *graph, int vote, e3_simd simd, e3_nearby *nearby) {
    e3_plane plane = e3_ballot_vote(graph->ballot, vote);
    for (int step = 0; step < MOST_STEPS && graph->degrees[vote] > 1; step++) {
        e3_plane before = plane;
        plane = e3_ballot_mean(graph->ballot, plane, graph->distance, simd, nearby);
        if (e3_plane_distance(plane, before) < settled * graph->distance)
            break;
    }
    return plane;
}

e3sym_status e3_mean_shift(const e3_vote_graph *graph, int least_size, e3_clusters *clusters,
                           e3_task *task) {
    e3_nearby nearby;
    E3_TRY(e3_nearby_make(&nearby, graph->ballot, task));
    e3_cluster *modes = E3_NEW(&task->scratch, e3_cluster, graph->ballot->count);
    if (!modes)
        return e3_out_of_memory(task->error);
    int count = 0, largest = 0;
    for (int vote = 0; vote < graph->ballot->count; vote++) {
        e3_plane top = climb(graph, vote, task->simd, &nearby);
        e3_cluster *mode = modes;
        while (mode < modes + count && e3_plane_distance(mode->plane, top) > graph->distance / 2)
            mode++;
        if (mode == modes + count)
            modes[count++] = (e3_cluster){top, vote, 0};
        if (graph->weights[vote] > graph->weights[mode->vote])
            mode->vote = vote;
        largest = e3_max_int(largest, ++mode->size);
    }
    clusters->count = 0;
    for (int i = 0; i < count; i++)
        if (modes[i].size >= least_size ||
            (modes[i].size == largest && !clusters->count && largest < least_size))
            e3_clusters_add(clusters, modes[i]);
    return E3SYM_OK;
}
