#include "propose/screen.h"

enum {
    POLISH_PROBES = 128,
    POLISH_ROUNDS = 8
};

/* About the RMS of the farthest near miss, with room for the error of a guess. It stays the same at
 * the tolerance that a near miss names, so that the search then takes the same way. */
static const double least_limit = 0.014;

double e3_screen_limit(const e3_search *search) {
    double usual = e3_min(search->tolerance, search->cloud->tolerance);
    return e3_max(usual, least_limit * e3_max(search->tolerance / E3_LEAST_NEAR_REACH, 1));
}

double e3_screen(const e3_field *field, const e3_group *group) {
    e3_isometry moves[3];
    int count = e3_group_witnesses(group, 3, moves);
    double worst = -1;
    for (int i = 0; i < count; i++)
        worst = e3_max(worst, e3_field_miss(field, &moves[i], E3_FIELD_PROBES));
    return worst;
}

static double miss_of(const e3_field *field, mat3 own_linear, const e3_group *group) {
    mat3 linear =
        mat3_multiply(mat3_transposed(group->frame), mat3_multiply(own_linear, group->frame));
    e3_isometry move = e3_isometry_about(linear, group->center);
    return e3_field_miss(field, &move, POLISH_PROBES);
}

/* Ways 0 and 1 tilt the group's z, and way 2 shifts along it. */
static e3_group nudged(const e3_group *group, int way, double step) {
    e3_group next = *group;
    const vec3 *axes = group->frame.row;
    if (way == 2)
        next.center = vec3_step(group->center, step / 3, axes[2]);
    else
        next.frame = mat3_frame(vec3_step(axes[2], step, axes[way]), axes[0]);
    return next;
}

double e3_polish(const e3_search *search, const e3_field *field, e3_group *group) {
    e3_isometry move;
    e3_group upright = {group->family, group->order, mat3_identity(), {0, 0, 0}};
    e3_group_witnesses(&upright, 1, &move);
    double best = miss_of(field, move.linear, group), step = 0.03;
    int ways = e3_group_is_mirror(group) ? 3 : 2;
    for (int round = 0; round < POLISH_ROUNDS && step > 0.005; round++) {
        double before = best;
        for (int trial = 0; trial < 2 * ways; trial++) {
            e3_group next = nudged(group, trial / 2, trial % 2 ? step : -step);
            if (search->cloud->info.dimensions == 2 &&
                fabs(next.frame.row[2].z - group->frame.row[2].z) > 1e-9)
                continue;
            double miss = miss_of(field, move.linear, &next);
            if (miss < best) {
                best = miss;
                *group = next;
            }
        }
        step *= best < before ? 1 : 0.5;
    }
    return best;
}

void e3_screen_candidates(const e3_search *search, const e3_field *field, e3_candidates *candidates,
                          int first, bool keep_a_mirror) {
    double misses[E3_MAX_CANDIDATES];
    e3_group *groups = candidates->groups;
    for (int i = first; i < candidates->count; i++) {
        e3_group group = groups[i];
        double miss = e3_screen(field, &group);
        int at = i;
        for (; at > first && misses[at - 1] > miss; at--) {
            misses[at] = misses[at - 1];
            groups[at] = groups[at - 1];
        }
        misses[at] = miss;
        groups[at] = group;
    }
    int kept = first;
    for (int i = first; i < candidates->count; i++) {
        bool is_mirror = e3_group_is_mirror(&groups[i]);
        if (misses[i] <= e3_screen_limit(search) || (keep_a_mirror && is_mirror))
            groups[kept++] = groups[i];
        keep_a_mirror &= !is_mirror;
    }
    candidates->count = kept;
}
