/* The assignments of a point set for spectral self-alignment: a few spread points, each with the
 * points that are most like it. */
#include "propose/point_guesses.h"
#include "propose/spectral/alignment.h"
#include "shape/marks.h"

#include <string.h>

enum {
    MOST_SOURCES = 32,
    LEAST_SOURCES = 10,
    POOL = 4096, /* the outermost points, among which sources and partners are sought */
    MOST_PARTNERS = 256,
    MOST_LOOSE_PARTNERS = 32
};

/* The partners of one source, nearest to its radius first, as long as they are within `window`.
 * The source itself is the first, so the identity is the strongest alignment. */
static int list_partners(const e3_point_set *set, int source, double window, int most,
                         e3_assignment *list) {
    int count = 0;
    for (int outer = source, inner = source + 1; count < most && inner - outer < POOL;) {
        double above = outer >= 0 ? fabs(set->radii[outer] - set->radii[source]) : INFINITY;
        double below = inner < set->count ? fabs(set->radii[source] - set->radii[inner]) : INFINITY;
        if (e3_min(above, below) > window)
            break;
        int next = above <= below ? outer-- : inner++;
        if (e3_marks_match(set->marks[source], set->marks[next]))
            list[count++] = (e3_assignment){source, next};
    }
    return count;
}

/* Each source is the point farthest from those before it, so that a few of them span the set. */
static int farthest_point(const e3_point_set *set, int last, float *gaps) {
    int best = 0;
    for (int i = 0; i < e3_min_int(set->count, POOL); i++) {
        double squared =
            e3_squared_distance(e3_point_at(set, i), e3_point_at(set, last), set->dimensions);
        gaps[i] = (float)e3_min(gaps[i], squared);
        best = gaps[i] > gaps[best] ? i : best;
    }
    return gaps[best] > 0 ? best : -1;
}

static int assign(const e3_search *search, double reach, e3_assignment *list) {
    const e3_point_set *set = search->cloud->points;
    /* A partial set's centroid says nothing, so there any point may be a partner. */
    bool partial = search->task->options.partial, loose = reach > 2 * search->cloud->tolerance;
    double window = partial ? 1 : loose ? 4 * reach : reach;
    int most = loose && !partial
                   ? MOST_LOOSE_PARTNERS
                   : e3_min_int(MOST_PARTNERS, E3_MAX_ASSIGNMENTS /
                                                   e3_max_int(LEAST_SOURCES, set->dimensions + 2));
    float gaps[POOL];
    for (int i = 0; i < POOL; i++)
        gaps[i] = INFINITY;
    int count = 0;
    for (int i = 0, source = 0;
         i < MOST_SOURCES && source >= 0 && count + most <= E3_MAX_ASSIGNMENTS; i++) {
        count += list_partners(set, source, window, most, list + count);
        source = farthest_point(set, source, gaps);
    }
    return count;
}

e3sym_status e3_guess_by_spectrum(const e3_search *search, double reach, bool publish,
                                  e3_guesses *guesses) {
    const e3_point_set *set = search->cloud->points;
    e3_assignment *list = E3_NEW(&search->task->scratch, e3_assignment, E3_MAX_ASSIGNMENTS);
    if (!list)
        return e3_out_of_memory(search->task->error);
    e3_alignment_problem problem = {.dimensions = set->dimensions,
                                    .points = set->coordinates,
                                    .sources = set->sources,
                                    .count = assign(search, reach, list),
                                    .assignments = list,
                                    .sigma = reach};
    e3_alignments found;
    E3_TRY(e3_self_align(&problem, &found, search->task));
    for (int i = 0; i < found.count; i++)
        if (!found.alignments[i].is_false)
            E3_TRY(e3_guesses_add(guesses, &found.alignments[i].motion, search->task));
    found.problem = &problem;
    return publish ? search->publish(search, &found) : E3SYM_OK;
}
