#include "detect/point_group.h"

#include "detect/closure.h"
#include "fit/icp.h"

enum {
    FIT_WITNESSES = 3,
    MOST_STEPS = 16,
    SNAP_STEPS = 4,
    SNAP_PROBES = 12,
    MOST_LOOSE_CANDIDATES = 24
};

static const double settled = 1e-10, most_slack = 0.12;
static const vec3 origin = {0, 0, 0};

static void motion_of(const e3_isometry *move, int dimensions, e3_motion *motion) {
    e3_motion_set(motion, dimensions, move->linear, origin);
    vec3_store(move->shift, dimensions, motion->slip);
}

static void refine(const e3_search *search, e3_group *group, double effort) {
    const e3_point_set *set = search->cloud->points;
    int n = set->dimensions;
    for (int round = 0; round < MOST_STEPS; round++) {
        e3_isometry moves[FIT_WITNESSES];
        int count = e3_group_witnesses(group, FIT_WITNESSES, moves);
        e3_pose_step step = {0};
        for (int m = 0; m < count; m++) {
            e3_motion motion;
            e3_pairing pairing;
            motion_of(&moves[m], n, &motion);
            e3_points_pair(search, &motion, &pairing);
            for (int i = 0; i < pairing.count; i++)
                for (int axis = 0; axis < n; axis++)
                    e3_pose_step_add(&step, &moves[m],
                                     vec3_load(e3_point_at(set, pairing.from[i]), n),
                                     vec3_load(e3_point_at(set, pairing.to[i]), n),
                                     mat3_identity().row[axis], pairing.weights[i]);
        }
        if (e3_pose_step_apply(&step, n, group) <
            (effort < 1 ? search->cloud->tolerance / 16 : settled))
            return;
    }
}

static e3_fit verify(const e3_search *search, const e3_isometry *moves, int count, double effort) {
    e3_fit worst = {.matched = 1, .confidence = 1};
    for (int m = 0; m < count; m++) {
        e3_motion motion;
        motion_of(&moves[m], search->cloud->info.dimensions, &motion);
        e3_fit fit = e3_points_measure(search, &motion, effort);
        worst = (e3_fit){.rms = e3_max(worst.rms, fit.rms),
                         .largest = e3_max(worst.largest, fit.largest),
                         .matched = e3_min(worst.matched, fit.matched),
                         .need = e3_max(worst.need, fit.need),
                         .rank = e3_max(worst.rank, fit.rank),
                         .confidence = e3_min(worst.confidence, fit.confidence)};
    }
    return worst;
}

const e3_metric e3_point_metric = {refine, verify};

/* No pair of points shows these. Near ones are offered too, for a larger tolerance. */
static void add_unmoving(const e3_point_set *set, double reach, e3_candidates *candidates) {
    int n = set->dimensions;
    vec3 longest = vec3_load(set->axes[0], n), shortest = vec3_load(set->axes[n - 1], n);
    double off_line = 0, off_plane = 0;
    for (int i = 0; i < set->count; i++) {
        vec3 point = vec3_load(e3_point_at(set, i), n);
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
    motion_of(&move, set->dimensions, &motion);
    return e3_points_land_within(set, &motion, 2 * reach, SNAP_PROBES) == SNAP_PROBES;
}

/* The lowest order near the guess that fits. A turn by one of many teeth is near several that do
 * not. Where none fits yet, refinement may still save the lowest. */
static bool snap(const e3_point_set *set, const e3_motion *guess, double reach, double slack,
                 e3_group *group) {
    e3_isometry move = e3_motion_isometry(guess);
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
    for (int i = 0; i < guesses->count; i++) {
        e3_group group;
        if (snap(set, &guesses->motions[i], reach, slack, &group) &&
            !e3_group_contains(&findings->group, &group, slack))
            insert(e3_group_is_mirror(&group) ? mirrors : candidates,
                   e3_group_is_mirror(&group) ? 0 : first,
                   loose ? MOST_LOOSE_CANDIDATES : E3_MAX_CANDIDATES / 2, group, slack);
    }
    for (int i = 0; i < mirrors->count; i++)
        e3_candidates_add(candidates, mirrors->groups[i]);
    return e3_grow(search, candidates, findings);
}
