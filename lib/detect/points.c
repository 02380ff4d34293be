/* A point set is searched on a ladder of reaches: for exact symmetries at the cloud's own
 * tolerance, then for near ones, and on up to the caller's tolerance. The rungs are fixed, so a
 * larger tolerance only adds guesses. */
#include "detect/points.h"

#include "detect/closure.h"
#include "detect/kinds.h"
#include "detect/report.h"

enum {
    SNAP_STEPS = 4,
    SNAP_PROBES = 12,
    MOST_LOOSE_CANDIDATES = 24
};

static const double near_reach = 0.025, most_slack = 0.12, partial_unmatched = 0.4;
static const vec3 origin = {0, 0, 0};

/* ---- From guesses to the named groups of two and three dimensions ---- */

/* No pair of points shows these. Near ones are offered too, for a larger tolerance. */
static void add_unmoving(const e3_point_set *set, double reach, e3_candidates *candidates) {
    int n = set->dimensions;
    vec3 longest = vec3_load(set->axes[0], n), shortest = vec3_load(set->axes[n - 1], n);
    double off_line = 0, off_plane = 0;
    for (int i = 0; i < set->count; i++) {
        vec3 point = e3_point_vec3(set, i);
        off_line = e3_max(off_line, vec3_length(vec3_across(point, longest)));
        off_plane = e3_max(off_plane, fabs(vec3_dot(point, shortest)));
    }
    if (set->count == 1)
        e3_candidates_add(candidates,
                          (e3_group){n == 2 ? E3_CINFV : E3_KH, 0, mat3_identity(), origin});
    else if (n == 3 && off_line <= reach)
        e3_candidates_add(candidates, e3_group_of_rotation(longest, origin, 0));
    if (off_plane <= reach)
        e3_candidates_add(candidates, e3_group_of_mirror(shortest, origin));
}

/* Larger groups go first, since they imply smaller ones, and one that is implied is left out. */
static void insert(e3_candidates *list, int first, int most, e3_group group, double slack) {
    int size = e3_group_size(&group);
    for (int i = first; i < list->count; i++)
        if (e3_group_size(&list->groups[i]) == size &&
            e3_group_contains(&list->groups[i], &group, slack))
            return;
    int place = list->count < most ? list->count++ : most;
    for (; place > first && e3_group_size(&list->groups[place - 1]) < size; place--)
        if (place < most)
            list->groups[place] = list->groups[place - 1];
    if (place < most)
        list->groups[place] = group;
}

static bool fits_roughly(const e3_point_set *set, const e3_group *group, double reach) {
    e3_isometry move;
    e3_motion motion;
    e3_group_witnesses(group, 1, &move);
    e3_points_motion(set, &move, &motion);
    return e3_points_land_within(set, &motion, 2 * reach, SNAP_PROBES) == SNAP_PROBES;
}

/* The lowest order near the guess that fits. A turn by one of many teeth is near several that do
 * not. Where none fits yet, refinement may still save the lowest. */
static bool snap(const e3_point_set *set, const e3_motion *guess, double reach, double slack,
                 e3_group *group) {
    e3_isometry move = e3_motion_isometry(guess);
    move.shift = vec3_add(move.shift, vec3_load(guess->slip, guess->dimensions));
    bool found = e3_group_of_isometry(&move, slack, group);
    if (found && group->order <= 2)
        return true;
    for (int i = 0; i < SNAP_STEPS; i++, slack /= 8) {
        e3_group closer;
        if (e3_group_of_isometry(&move, slack, &closer) && fits_roughly(set, &closer, reach)) {
            *group = closer;
            return true;
        }
    }
    return found;
}

e3sym_status e3_grow_by_guesses(const e3_search *search, const e3_guesses *guesses, double reach,
                                e3_findings *findings) {
    const e3_point_set *set = search->cloud->points;
    e3_candidates *candidates = E3_NEW(&search->task->scratch, e3_candidates, 2);
    if (!candidates)
        return e3_out_of_memory(search->task->error);
    /* Mirrors have a list of their own, so that turns cannot crowd out the best one. */
    e3_candidates *mirrors = candidates + 1;
    candidates->count = mirrors->count = 0;
    add_unmoving(set, reach, candidates);
    int first = candidates->count;
    bool loose = reach > 2 * search->cloud->tolerance;
    double slack = e3_min(most_slack, 3 * reach);
    for (size_t i = 0; i < guesses->count; i++) {
        e3_group group;
        if (snap(set, &guesses->items[i], reach, slack, &group) &&
            !e3_group_contains(&findings->group, &group, slack))
            insert(e3_group_is_mirror(&group) ? mirrors : candidates,
                   e3_group_is_mirror(&group) ? 0 : first,
                   loose ? MOST_LOOSE_CANDIDATES : E3_MAX_CANDIDATES / 2, group, slack);
    }
    for (int i = 0; i < mirrors->count; i++)
        e3_candidates_add(candidates, mirrors->groups[i]);
    return e3_grow(search, candidates, findings);
}

/* ---- The ladder ---- */

/* Rung 0 is the exact one. */
static double reach_at(const e3_search *search, int rung) {
    return rung ? ldexp(near_reach, rung - 1) : search->cloud->tolerance;
}

static int top_rung(const e3_search *search) {
    int rung = 1;
    while (reach_at(search, rung) < e3_min(search->tolerance, 1))
        rung++;
    return rung;
}

static e3sym_status guess(const e3_search *search, int rung, const e3_group *known,
                          e3_guesses *guesses) {
    const e3sym_options *options = &search->task->options;
    double reach = reach_at(search, rung);
    if (options->method == E3SYM_METHOD_SPECTRAL)
        return e3_guess_by_spectrum(search, reach, rung == 0 && search->publish, guesses);
    E3_TRY(e3_guess_by_anchors(search, reach, guesses));
    if (rung != 1)
        return E3SYM_OK;
    if (options->partial)
        E3_TRY(e3_guess_by_congruence(search, known, partial_unmatched, guesses));
    return e3_group_has_mirror(known) ? E3SYM_OK : e3_guess_mirrors(search, guesses);
}

static e3sym_status set_metric(e3_search *search) {
    search->metric = &e3_point_metric;
    if (search->task->options.method == E3SYM_METHOD_E3SYM)
        return e3_fail(search->task->error, E3SYM_ERROR_ARGUMENT,
                       "the E3Sym method needs a surface, but the shape is a discrete point set");
    return E3SYM_OK;
}

static e3sym_status climb_ladder(const e3_search *search, e3_findings *findings) {
    e3_guesses guesses = {0};
    for (int rung = 0; rung <= top_rung(search); rung++) {
        guesses.count = 0;
        E3_TRY(guess(search, rung, &findings->group, &guesses));
        E3_TRY(e3_grow_by_guesses(search, &guesses, reach_at(search, rung), findings));
    }
    return e3_settle(search, findings);
}

/* A large set's group is closed on a sample, and only its generators are tried on every point. If
 * one fails, each link must be. */
static e3sym_status find(e3_search *search, e3_findings *findings) {
    E3_TRY(set_metric(search));
    e3_search sampled = *search;
    bool is_large = search->cloud->points->count > E3_MANY_POINTS;
    sampled.metric = is_large ? &e3_point_sample_metric : search->metric;
    E3_TRY(climb_ladder(&sampled, findings));
    if (is_large && e3_measure(search, &findings->group, 1).need > search->tolerance) {
        e3_search whole = *search;
        whole.publish = NULL;
        e3_findings_init(findings);
        E3_TRY(climb_ladder(&whole, findings));
    }
    return e3_find_points_overall(search, findings);
}

const e3_kind e3_point_set_kind = {.set_metric = set_metric, .find = find};

e3sym_status e3_detect_any_dimension(e3_search *search) {
    E3_TRY(set_metric(search));
    const e3sym_options *options = &search->task->options;
    if (options->partial)
        return e3_fail(search->task->error, E3SYM_ERROR_ARGUMENT,
                       "a partial point set must have 2 or 3 dimensions");
    /* Past this, points trade partners, and their permutations make groups that no isometries do.
     */
    double most = e3_max(search->cloud->tolerance, search->cloud->points->spacing / 4);
    search->tolerance = e3_min(search->tolerance, most);
    e3_guesses guesses = {0};
    e3_group none = e3_group_trivial();
    for (int rung = 0; rung <= top_rung(search); rung++)
        E3_TRY(guess(search, rung, &none, &guesses));
    return e3_close_by_permutations(search, &guesses, reach_at(search, top_rung(search)));
}

/* ---- Scoring the caller's isometry ---- */

/* The frame of a point set only shifts and scales, so the linear part stays as it is. */
static void to_own_frame(const e3_frame *frame, const double *matrix, int n, e3_motion *motion) {
    e3_motion_identity(motion, n);
    for (int i = 0; i < n; i++, matrix += n + 1) {
        for (int j = 0; j < n; j++)
            motion->linear[i][j] = matrix[j];
        motion->slip[i] =
            (e3_dot(matrix, frame->center, n) + matrix[n] - frame->center[i]) / frame->diameter;
    }
}

static void to_matrix(const e3_frame *frame, const e3_motion *motion, double *matrix) {
    int n = motion->dimensions;
    double zero[E3SYM_MAX_DIMENSIONS] = {0}, shift[E3SYM_MAX_DIMENSIONS];
    e3_motion_apply(motion, zero, shift);
    for (int i = 0; i < n; i++, matrix += n + 1) {
        for (int j = 0; j < n; j++)
            matrix[j] = motion->linear[i][j];
        matrix[n] =
            frame->center[i] + frame->diameter * shift[i] - e3_dot(matrix, frame->center, n);
    }
    for (int j = 0; j <= n; j++)
        matrix[j] = j == n;
}

e3sym_status e3_check_points(e3_search *search, const double *matrix, double *refined,
                             e3sym_fit *fit) {
    int n = search->cloud->info.dimensions;
    e3_motion motion;
    to_own_frame(&search->cloud->frame, matrix, n, &motion);
    if (!(e3_dot(motion.slip, motion.slip, n) < 1e30))
        return e3_fail(search->task->error, E3SYM_ERROR_LIMIT,
                       "the matrix moves the shape by more than 1e15 diameters");
    if (refined) {
        e3_points_fit(search, &motion);
        to_matrix(&search->cloud->frame, &motion, refined);
    }
    *fit = e3_report_fit(search, e3_points_measure(search, &motion, 1));
    return E3SYM_OK;
}
