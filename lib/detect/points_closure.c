#include "detect/points_closure.h"

#include "base/procrustes.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST = E3SYM_MAX_DIMENSIONS,
    MOST_SWEEPS = 1000,
    GLANCE_PROBES = 8
};

static const double rough_effort = 0.1, mirror_slack = 0.1, settled = 1e-14;

static int by_need(const void *a, const void *b) {
    const e3_scored_motion *first = a, *second = b;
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

static e3sym_status score(const e3_search *search, e3_guesses *guesses, e3_scored_motion *scored) {
    for (int i = 0; i < guesses->count; i++) {
        e3_motion *motion = &guesses->motions[i];
        E3_TRY(e3_task_progress(search->task, "refine", 0.2 + 0.6 * i / guesses->count));
        if (search->task->options.refine && is_worth_fitting(search->cloud->points, motion))
            e3_points_fit(search, motion);
        scored[i] = (e3_scored_motion){motion, e3_points_measure(search, motion, rough_effort)};
    }
    qsort(scored, (size_t)guesses->count, sizeof *scored, by_need);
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
    e3_closure *closure;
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

static e3sym_status try_generator(orbits *o, e3_scored_motion *guess, bool *taken) {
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

e3sym_status e3_close_guesses(const e3_search *search, e3_guesses *guesses, e3_closure *closure) {
    const e3_point_set *set = search->cloud->points;
    e3_arena *scratch = &search->task->scratch;
    e3_scored_motion *scored = closure->misses = E3_NEW(scratch, e3_scored_motion, guesses->count);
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
    for (int i = 0; i < guesses->count; i++) {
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

void e3_closure_motion(const e3_closure *closure, int dimensions, const int *images,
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

bool e3_closure_images(const e3_closure *closure, const e3_motion *motion, double slack,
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
