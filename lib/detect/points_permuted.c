/* The group of a point set in more than three dimensions, where there is no list of groups.
 *
 * The group is closed as permutations of a few orbits, which is exact. Those points are then moved
 * to where the permutations are isometries, and every matrix is read from them. */
#include "base/procrustes.h"
#include "detect/points.h"
#include "detect/report.h"
#include "detect/result.h"
#include "group/permutations.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST = E3SYM_MAX_DIMENSIONS,
    MOST_SWEEPS = 1000,
    GLANCE_PROBES = 8,
    MOST_LISTED = 50000, /* elements; the 6-cube has 46,080 */
    MOST_MIRRORS = 1024,
    MOST_NEAR_MISSES = 3
};

static const double rough_effort = 0.1, mirror_slack = 0.1, settled = 1e-14;
static const double exact = 1e-6, near_slack = 0.02;
static const double origin[MOST] = {0};

typedef struct {
    const e3_motion *motion;
    e3_fit fit;
} scored_motion;

typedef struct {
    e3_chain chain;
    int *members;   /* the permuted points, as indices into the set; the base points come first */
    double *places; /* where they are in the exactly symmetric set, packed */
    /* Orthonormal: as many vectors as the chain is deep span the places, and the rest are unused.
     */
    double span[E3SYM_MAX_DIMENSIONS][E3SYM_MAX_DIMENSIONS];
    int miss_count;
    scored_motion *misses; /* the guesses that do not hold, least need first */
} permuted_group;

static int by_need(const void *a, const void *b) {
    const scored_motion *first = a, *second = b;
    if (first->fit.need != second->fit.need)
        return first->fit.need < second->fit.need ? -1 : 1;
    return (first->motion > second->motion) - (first->motion < second->motion);
}

/* A mirror may be listed however badly it fits. */
static bool is_worth_fitting(const e3_point_set *set, const e3_motion *motion) {
    double normal[MOST];
    return e3_points_land_within(set, motion, set->spacing / 2, GLANCE_PROBES) == GLANCE_PROBES ||
           e3_motion_classify(motion, mirror_slack, normal) == E3SYM_MIRROR;
}

static e3sym_status score(const e3_search *search, e3_guesses *guesses, scored_motion *scored) {
    for (int i = 0; i < (int)guesses->count; i++) {
        e3_motion *motion = &guesses->items[i];
        E3_TRY(e3_task_progress(search->task, "refine", 0.2 + 0.6 * i / (double)guesses->count));
        if (search->task->options.refine && is_worth_fitting(search->cloud->points, motion))
            e3_points_fit(search, motion);
        scored[i] = (scored_motion){motion, e3_points_measure(search, motion, rough_effort)};
    }
    qsort(scored, guesses->count, sizeof *scored, by_need);
    return E3SYM_OK;
}

/* Each is the point farthest from the span of those before it. */
static void choose_base(const e3_point_set *set, int *base) {
    double basis[MOST][MOST], direction[MOST];
    for (int k = 0; k < set->rank; k++) {
        double best = -1;
        for (int i = 0; i < set->count && set->radii[i] > best; i++) {
            memcpy(direction, e3_point_at(set, i), (size_t)set->dimensions * sizeof *direction);
            double height = e3_orthonormalize(direction, set->dimensions, basis, k);
            if (height > best) {
                best = height;
                base[k] = i;
                memcpy(basis[k], direction, sizeof direction);
            }
        }
    }
}

typedef struct {
    const e3_search *search;
    permuted_group *closure;
    int count, *slots; /* each point's place among the members, plus 1 */
    int generator_count;
    const e3_motion *generators[E3_MOST_LEVEL_GENERATORS];
    e3_permuted (*permutations)[E3_MOST_PERMUTED];
} orbits;

/* Grows the members to whole orbits. False if the newest generator does not permute them. */
static bool trace_orbits(orbits *o) {
    const e3_point_set *set = o->search->cloud->points;
    for (int i = 0; i < o->count; i++)
        for (int g = 0; g < o->generator_count; g++) {
            int point = e3_points_partner(set, o->generators[g], o->closure->members[i],
                                          2 * o->search->tolerance)
                            .index;
            if (point < 0 || (!o->slots[point] && o->count == E3_MOST_PERMUTED))
                return false;
            if (!o->slots[point]) {
                o->closure->members[o->count++] = point;
                o->slots[point] = o->count;
            }
            o->permutations[g][i] = (e3_permuted)(o->slots[point] - 1);
        }
    for (int g = 0; g < o->generator_count; g++) {
        bool reached[E3_MOST_PERMUTED] = {false};
        for (int i = 0; i < o->count; i++) {
            if (reached[o->permutations[g][i]])
                return false;
            reached[o->permutations[g][i]] = true;
        }
    }
    return true;
}

static e3sym_status build_chain(orbits *o) {
    int base[MOST];
    for (int k = 0; k < MOST; k++)
        base[k] = k;
    e3_task *task = o->search->task;
    E3_TRY(e3_chain_init(&o->closure->chain, o->count, base, o->search->cloud->points->rank, task));
    for (int g = 0; g < o->generator_count; g++)
        E3_TRY(e3_chain_add(&o->closure->chain, o->permutations[g], task));
    return E3SYM_OK;
}

static bool is_in_group(const orbits *o, const e3_motion *motion) {
    int images[MOST];
    for (int k = 0; k < o->closure->chain.depth; k++) {
        int point =
            e3_points_partner(o->search->cloud->points, motion, o->closure->members[k], 1).index;
        if (point < 0 || !o->slots[point])
            return false;
        images[k] = o->slots[point] - 1;
    }
    return e3_chain_has(&o->closure->chain, images);
}

static e3sym_status try_generator(orbits *o, scored_motion *guess, bool *taken) {
    guess->fit = e3_points_measure(o->search, guess->motion, 1);
    if (guess->fit.need > o->search->tolerance || o->generator_count == E3_MOST_LEVEL_GENERATORS)
        return E3SYM_OK;
    int before = o->count;
    o->generators[o->generator_count++] = guess->motion;
    *taken = trace_orbits(o);
    if (*taken)
        return build_chain(o);
    if (o->count == E3_MOST_PERMUTED)
        return e3_fail(o->search->task->error, E3SYM_ERROR_LIMIT,
                       "the orbits that span the set have more than %d points", E3_MOST_PERMUTED);
    for (o->generator_count--; o->count > before;)
        o->slots[o->closure->members[--o->count]] = 0;
    return E3SYM_OK;
}

/* Moves each place halfway to where the best isometry takes its predecessor, and returns the
 * largest step. */
static double pull_together(const orbits *o, const e3_permuted *permutation, e3_motion *motion,
                            double *spare) {
    ptrdiff_t n = motion->dimensions;
    double *places = o->closure->places, largest = 0;
    e3_procrustes sums = {.dimensions = (int)n};
    for (int i = 0; i < o->count; i++) {
        const double *from = places + i * n, *to = places + permutation[i] * n;
        for (int j = 0; j < n * n; j++)
            sums.products[j / n][j % n] += to[j / n] * from[j % n];
    }
    /* With no sums of the points themselves, the fit is about the centroid. */
    sums.weight = o->count;
    e3_procrustes_solve(&sums, 0, motion);
    for (int i = 0; i < o->count; i++)
        e3_motion_apply(motion, places + i * n, spare + permutation[i] * n);
    for (int i = 0; i < o->count * n; i++) {
        largest = e3_max(largest, fabs(spare[i] - places[i]));
        places[i] = (places[i] + spare[i]) / 2;
    }
    return largest;
}

static e3sym_status symmetrize(const orbits *o) {
    const e3_point_set *set = o->search->cloud->points;
    e3_task *task = o->search->task;
    ptrdiff_t n = set->dimensions, size = o->count * n;
    double *places = o->closure->places = E3_ZEROED(&task->scratch, double, 2 * size);
    e3_motion *motions = E3_NEW(&task->scratch, e3_motion, o->generator_count);
    if (!places || !motions)
        return e3_out_of_memory(task->error);
    for (int i = 0; i < o->count; i++)
        for (int k = 0; k < set->rank; k++) {
            double along = e3_dot(set->axes[k], e3_point_at(set, o->closure->members[i]), (int)n);
            for (int j = 0; j < n; j++)
                places[i * n + j] += along * set->axes[k][j];
        }
    for (int g = 0; g < o->generator_count; g++)
        motions[g] = *o->generators[g];
    double step = 1;
    for (int sweep = 0; sweep < MOST_SWEEPS && step > settled; sweep++) {
        step = 0;
        for (int g = 0; g < o->generator_count; g++)
            step = e3_max(step, pull_together(o, o->permutations[g], &motions[g], places + size));
    }
    for (int k = 0; k < n; k++) {
        memcpy(o->closure->span[k], k < set->rank ? places + k * n : set->axes[k],
               (size_t)n * sizeof *places);
        e3_orthonormalize(o->closure->span[k], (int)n, o->closure->span, k);
    }
    return E3SYM_OK;
}

static e3sym_status close_guesses(const e3_search *search, e3_guesses *guesses,
                                  permuted_group *closure) {
    const e3_point_set *set = search->cloud->points;
    e3_arena *scratch = &search->task->scratch;
    scored_motion *scored = closure->misses = E3_NEW(scratch, scored_motion, guesses->count);
    closure->members = E3_ZEROED(scratch, int, E3_MOST_PERMUTED);
    closure->miss_count = 0;
    orbits o = {.search = search,
                .closure = closure,
                .count = set->rank,
                .slots = E3_ZEROED(scratch, int, set->count),
                .permutations =
                    e3_arena_alloc(scratch, E3_MOST_LEVEL_GENERATORS, sizeof *o.permutations)};
    if (!scored || !closure->members || !o.slots || !o.permutations)
        return e3_out_of_memory(search->task->error);
    E3_TRY(score(search, guesses, scored));
    choose_base(set, closure->members);
    for (int k = 0; k < set->rank; k++)
        o.slots[closure->members[k]] = k + 1;
    E3_TRY(build_chain(&o));
    for (int i = 0; i < (int)guesses->count; i++) {
        bool taken = false;
        if (scored[i].fit.need <= search->tolerance) {
            taken = is_in_group(&o, scored[i].motion);
            if (!taken)
                E3_TRY(try_generator(&o, &scored[i], &taken));
        }
        if (!taken)
            scored[closure->miss_count++] = scored[i];
    }
    return symmetrize(&o);
}

/* The element that takes the base points to these members. It keeps the unused directions. */
static void motion_of(const permuted_group *closure, int dimensions, const int *images,
                      e3_motion *motion) {
    double target[MOST][MOST];
    e3_motion_identity(motion, dimensions);
    for (int k = 0; k < closure->chain.depth; k++) {
        memcpy(target[k], closure->places + (ptrdiff_t)images[k] * dimensions,
               (size_t)dimensions * sizeof **target);
        e3_orthonormalize(target[k], dimensions, target, k);
        for (int i = 0; i < dimensions; i++)
            for (int j = 0; j < dimensions; j++)
                motion->linear[i][j] += (target[k][i] - closure->span[k][i]) * closure->span[k][j];
    }
}

/* The members nearest to where a motion takes the base points, if all are within `slack`. */
static bool images_of(const permuted_group *closure, const e3_motion *motion, double slack,
                      int *images) {
    ptrdiff_t n = motion->dimensions;
    for (int k = 0; k < closure->chain.depth; k++) {
        double moved[MOST], best = slack * slack;
        e3_motion_apply(motion, closure->places + k * n, moved);
        images[k] = -1;
        for (int i = 0; i < closure->chain.degree; i++) {
            double squared = e3_squared_distance(moved, closure->places + i * n, (int)n);
            if (squared < best) {
                best = squared;
                images[k] = i;
            }
        }
        if (images[k] < 0)
            return false;
    }
    return true;
}

/* ---- The result ---- */

typedef struct {
    double normal[MOST];
    e3_fit fit;
    int number;
} mirror;

static bool has(const permuted_group *closure, const e3_motion *motion) {
    int images[MOST];
    return images_of(closure, motion, exact, images) && e3_chain_has(&closure->chain, images);
}

static int by_rank(const void *a, const void *b) {
    const mirror *first = a, *second = b;
    if (first->fit.rank != second->fit.rank)
        return first->fit.rank < second->fit.rank ? -1 : 1;
    return first->number - second->number;
}

/* Keeps list[*count] if it is a new mirror of the group. */
static void try_mirror(const e3_search *search, const permuted_group *closure, mirror *list,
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
static e3sym_status add_mirrors(const e3_search *search, const permuted_group *closure) {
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
static e3sym_status add_element(const e3_search *search, const permuted_group *closure,
                                const int *images) {
    int n = search->cloud->info.dimensions;
    e3_motion motion, across, both;
    motion_of(closure, n, images, &motion);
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
static e3sym_status add_elements(const e3_search *search, const permuted_group *closure) {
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

static e3sym_status add_best_mirror(const e3_search *search, const permuted_group *closure) {
    const scored_motion *best = NULL;
    double normal[MOST];
    for (const scored_motion *miss = closure->misses; miss < closure->misses + closure->miss_count;
         miss++)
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
static e3sym_status add_near_misses(const e3_search *search, const permuted_group *closure,
                                    double reach) {
    double last = search->tolerance;
    for (int i = 0, count = 0; i < closure->miss_count && count < MOST_NEAR_MISSES; i++) {
        const scored_motion *miss = &closure->misses[i];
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

/* Where a direction is unused, the mirror across it makes a rotation of each permutation. */
static size_t count_rotations(const permuted_group *closure, int dimensions) {
    const e3_chain *chain = &closure->chain;
    bool has_improper = false;
    for (int g = 0; chain->depth == dimensions && g < chain->levels[0].generator_count; g++) {
        int images[MOST];
        e3_motion motion;
        for (int k = 0; k < chain->depth; k++)
            images[k] = chain->levels[0].generators[g][k];
        motion_of(closure, dimensions, images, &motion);
        has_improper |= e3_motion_determinant(&motion) < 0;
    }
    double count = e3_chain_order(chain) / (1 + has_improper);
    return count < (double)SIZE_MAX ? (size_t)count : SIZE_MAX;
}

/* Two unused directions can turn into each other, which makes the group continuous. */
static void summarize(const e3_search *search, const permuted_group *closure,
                      e3sym_summary *summary) {
    int n = search->cloud->info.dimensions, unused = n - closure->chain.depth;
    double order = unused > 1 ? 0 : e3_chain_order(&closure->chain) * (1 + unused);
    summary->tolerance = search->tolerance;
    summary->order = order < (double)SIZE_MAX ? (size_t)order : SIZE_MAX;
    summary->symmetry_number = count_rotations(closure, n);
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

e3sym_status e3_close_by_permutations(const e3_search *search, e3_guesses *guesses, double reach) {
    permuted_group closed, *closure = &closed;
    E3_TRY(close_guesses(search, guesses, closure));
    e3sym_summary *summary = e3_result_edit_summary(search->result);
    summarize(search, closure, summary);
    E3_TRY(add_elements(search, closure));
    E3_TRY(add_mirrors(search, closure));
    if (e3_result_edit_summary(search->result)->plane_count == 0)
        E3_TRY(add_best_mirror(search, closure));
    return add_near_misses(search, closure, reach);
}
