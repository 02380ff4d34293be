/* The result for a group of more than three dimensions. */
#include "detect/points_closure.h"
#include "detect/report.h"
#include "detect/result.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    MOST = E3SYM_MAX_DIMENSIONS,
    MOST_LISTED = 50000, /* elements; the 6-cube has 46,080 */
    MOST_MIRRORS = 1024,
    MOST_NEAR_MISSES = 3
};

static const double exact = 1e-6, near_slack = 0.02;
static const double origin[MOST] = {0};

typedef struct {
    double normal[MOST];
    e3_fit fit;
    int number;
} mirror;

static bool has(const e3_closure *closure, const e3_motion *motion) {
    int images[MOST];
    return e3_closure_images(closure, motion, exact, images) &&
           e3_chain_has(&closure->chain, images);
}

static int by_rank(const void *a, const void *b) {
    const mirror *first = a, *second = b;
    if (first->fit.rank != second->fit.rank)
        return first->fit.rank < second->fit.rank ? -1 : 1;
    return first->number - second->number;
}

/* Keeps list[*count] if it is a new mirror of the group. */
static void try_mirror(const e3_search *search, const e3_closure *closure, mirror *list,
                       int *count) {
    int n = search->cloud->info.dimensions;
    mirror *next = &list[*count];
    if (e3_orthonormalize(next->normal, n, NULL, 0) < exact || *count == MOST_MIRRORS)
        return;
    for (int i = 0; i < *count; i++)
        if (fabs(e3_dot(list[i].normal, next->normal, n)) > 1 - exact)
            return;
    e3_motion motion;
    e3_motion_mirror(&motion, n, next->normal, origin);
    if (!has(closure, &motion))
        return;
    next->fit = e3_points_measure(search, &motion, 0.25);
    next->fit.need = e3_min(next->fit.need, search->tolerance);
    next->number = (*count)++;
}

/* A mirror moves some base point to another member, unless the whole set lies in it. */
static e3sym_status add_mirrors(const e3_search *search, const e3_closure *closure) {
    ptrdiff_t n = search->cloud->info.dimensions;
    mirror *list = E3_NEW(&search->task->scratch, mirror, MOST_MIRRORS + 1);
    int count = 0;
    if (!list)
        return e3_out_of_memory(search->task->error);
    for (int k = 0; k < closure->chain.depth; k++)
        for (int i = k + 1; i < closure->chain.degree; i++) {
            for (int j = 0; j < n; j++)
                list[count].normal[j] = closure->places[k * n + j] - closure->places[i * n + j];
            try_mirror(search, closure, list, &count);
        }
    if (closure->chain.depth < n) {
        for (int j = 0; j < n; j++)
            list[count].normal[j] = closure->span[n - 1][j];
        try_mirror(search, closure, list, &count);
    }
    qsort(list, (size_t)count, sizeof *list, by_rank);
    for (int i = 0; i < count; i++)
        E3_TRY(e3_result_add_plane(search->result, list[i].normal, origin,
                                   e3_report_fit(search, list[i].fit), search->task->error));
    return E3SYM_OK;
}

/* A set that leaves a direction unused has each element with and without the mirror across it. */
static e3sym_status add_element(const e3_search *search, const e3_closure *closure,
                                const int *images) {
    int n = search->cloud->info.dimensions;
    e3_motion motion, across, both;
    e3_closure_motion(closure, n, images, &motion);
    E3_TRY(e3_result_add_element(search->result, &motion, e3_motion_order(&motion, 0),
                                 search->task->error));
    if (closure->chain.depth == n)
        return E3SYM_OK;
    e3_motion_mirror(&across, n, closure->span[n - 1], origin);
    e3_motion_multiply(&across, &motion, &both);
    return e3_result_add_element(search->result, &both, e3_motion_order(&both, 0),
                                 search->task->error);
}

/* Of a group that is too large, the identity and generators stand for the rest. */
static e3sym_status add_elements(const e3_search *search, const e3_closure *closure) {
    const e3_chain *chain = &closure->chain;
    double order = e3_chain_order(chain);
    int images[MOST], listed = order <= MOST_LISTED ? (int)order : 1;
    int generators = order <= MOST_LISTED ? 0 : chain->levels[0].generator_count;
    for (int i = 0; i < listed + generators; i++) {
        for (int k = 0; k < chain->depth; k++)
            images[k] = i < listed ? e3_chain_image(chain, (size_t)i, k)
                                   : chain->levels[0].generators[i - listed][k];
        E3_TRY(add_element(search, closure, images));
    }
    return E3SYM_OK;
}

static e3sym_status add_best_mirror(const e3_search *search, const e3_closure *closure) {
    const e3_scored_motion *best = NULL;
    double normal[MOST];
    for (const e3_scored_motion *miss = closure->misses;
         miss < closure->misses + closure->miss_count; miss++)
        if ((!best || miss->fit.rank < best->fit.rank) &&
            e3_motion_classify(miss->motion, near_slack, normal) == E3SYM_MIRROR)
            best = miss;
    if (!best)
        return E3SYM_OK;
    e3_motion_classify(best->motion, near_slack, normal);
    return e3_result_add_plane(search->result, normal, best->motion->center,
                               e3_report_fit(search, e3_points_measure(search, best->motion, 1)),
                               search->task->error);
}

/* Guesses that were fitted to the same pairs have the same fit, and are listed once. */
static e3sym_status add_near_misses(const e3_search *search, const e3_closure *closure,
                                    double reach) {
    double last = search->tolerance;
    for (int i = 0, count = 0; i < closure->miss_count && count < MOST_NEAR_MISSES; i++) {
        const e3_scored_motion *miss = &closure->misses[i];
        if (miss->fit.need > reach || miss->fit.need <= last * (1 + exact))
            continue;
        last = miss->fit.need;
        count++;
        E3_TRY(e3_result_add_near(search->result, miss->motion,
                                  e3_motion_order(miss->motion, near_slack),
                                  e3_report_fit(search, e3_points_measure(search, miss->motion, 1)),
                                  search->task->error));
    }
    return E3SYM_OK;
}

/* Two unused directions can turn into each other, which makes the group continuous. */
static void summarize(const e3_search *search, const e3_closure *closure, e3sym_summary *summary) {
    int n = search->cloud->info.dimensions, unused = n - closure->chain.depth;
    double order = unused > 1 ? 0 : e3_chain_order(&closure->chain) * (1 + unused);
    summary->tolerance = search->tolerance;
    summary->order = order < (double)SIZE_MAX ? (size_t)order : SIZE_MAX;
    if (order > 0)
        (void)snprintf(summary->group, sizeof summary->group, "%c%.0f", order > 1 ? 'G' : 'C',
                       order);
    else
        (void)snprintf(summary->group, sizeof summary->group, "Ginf");
    e3_motion inversion;
    e3_motion_identity(&inversion, n);
    for (int i = 0; i < n; i++)
        inversion.linear[i][i] = -1;
    summary->inversion = has(closure, &inversion);
    e3_result_set_center(search->result, origin);
}

e3sym_status e3_report_closure(const e3_search *search, const e3_closure *closure, double reach) {
    e3sym_summary *summary = e3_result_edit_summary(search->result);
    summarize(search, closure, summary);
    E3_TRY(add_elements(search, closure));
    E3_TRY(add_mirrors(search, closure));
    if (e3_result_edit_summary(search->result)->plane_count == 0)
        E3_TRY(add_best_mirror(search, closure));
    return add_near_misses(search, closure, reach);
}
