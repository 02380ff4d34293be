#include "propose/geometric.h"

#include "fit/verify.h"
#include "propose/survey.h"
#include "propose/sweep.h"

enum {
    HIGHEST_FIELD_ORDER = 32, /* finer ones are left to the harmonics */
    MOST_ORDERS = 4,
    LOWS_IN_RING = 3,
    LOWS_IN_SPHERE = 4
};

static const vec3 up = {0, 0, 1};

static const e3_survey *survey_of(const e3_search *search) {
    return search->metric_data;
}

static bool is_planar(const e3_search *search) {
    return search->cloud->info.dimensions == 2;
}

static e3_group rotoreflection(vec3 axis, vec3 center, int half_order) {
    return (e3_group){E3_S2N, half_order, mat3_frame(axis, up), center};
}

static double miss_of_turn(const e3_field *field, vec3 axis, vec3 center, double angle,
                           bool improper) {
    mat3 linear = mat3_rotation(axis, angle);
    e3_isometry move =
        e3_isometry_about(improper ? mat3_multiply(mat3_mirror(axis), linear) : linear, center);
    return e3_field_miss(field, &move, E3_FIELD_PROBES / 2);
}

/* A small turn always lands near, so an order counts only where half its angle lands farther. */
static void propose_orders(const e3_search *search, vec3 axis, vec3 center,
                           e3_candidates *candidates) {
    const e3_field *field = &survey_of(search)->field;
    int first = candidates->count;
    for (int order = HIGHEST_FIELD_ORDER; order >= 2 && candidates->count < first + 2 * MOST_ORDERS;
         order--) {
        int half = order / 2;
        double angle = 2 * E3_PI / order, across = angle * half;
        double miss = miss_of_turn(field, axis, center, across, false);
        if (miss < e3_screen_limit(search))
            miss = e3_max(miss, miss_of_turn(field, axis, center, angle, false));
        if (miss >= e3_screen_limit(search))
            continue;
        double between = miss_of_turn(field, axis, center, angle / 2, false);
        if (order > 4 && between * fabs(between) < miss * fabs(miss) * 1.5 + e3_square(0.003))
            continue;
        e3_candidates_add(candidates, e3_group_of_rotation(axis, center, order));
        if (!is_planar(search) && miss_of_turn(field, axis, center, angle / 2, true) <
                                      e3_min(between, e3_screen_limit(search)))
            e3_candidates_add(candidates, rotoreflection(axis, center, order));
    }
}

void e3_propose_about(const e3_search *search, vec3 axis, vec3 center, e3_candidates *candidates) {
    const e3_field *field = &survey_of(search)->field;
    propose_orders(search, axis, center, candidates);
    int first = candidates->count;
    e3_sweep_ring(search, field, e3_group_of_mirror(up, center), axis, center, LOWS_IN_RING,
                  candidates);
    if (!is_planar(search)) {
        e3_candidates_add(candidates, e3_group_of_mirror(axis, center));
        e3_sweep_ring(search, field, e3_group_of_rotation(up, center, 2), axis, center,
                      LOWS_IN_RING - 1, candidates);
    }
    e3_screen_candidates(search, field, candidates, first, false);
}

e3sym_status e3_propose_round(const e3_search *search, e3_candidates *candidates) {
    const e3_survey *survey = survey_of(search);
    if (!survey->nearly_round)
        return E3SYM_OK;
    vec3 axis = survey->round.frame.row[2], center = survey->round.center;
    e3_candidates_add(candidates, survey->round);
    const int orders[] = {survey->teeth ? e3_teeth_count(survey->teeth)
                                        : survey->spectrum->fundamental,
                          survey->spectrum->strongest_density};
    for (int k = 0; k < 2; k++)
        if (orders[k])
            e3_candidates_add(candidates, e3_group_of_rotation(axis, center, orders[k]));
    if (!is_planar(search)) {
        int first = candidates->count;
        e3_candidates_add(candidates, e3_group_of_mirror(axis, center));
        if (survey->teeth)
            e3_candidates_add(candidates, rotoreflection(axis, center, orders[0]));
        e3_screen_candidates(search, &survey->field, candidates, first, false);
    }
    return E3SYM_OK;
}

/* The spokes lie too close for the field to tell them apart, so the probes do. */
static void propose_spoke(const e3_search *search, bool flipped, bool any,
                          e3_candidates *candidates) {
    const e3_survey *survey = survey_of(search);
    vec3 axis = survey->round.frame.row[2],
         spoke = e3_teeth_spoke(survey->teeth, flipped).direction;
    int count = e3_teeth_count(survey->teeth);
    mat3 step = mat3_rotation(axis, E3_PI / count);
    e3_group best = {0};
    double least = INFINITY;
    for (int i = 0; i < (any ? 1 : count); i++, spoke = mat3_apply(step, spoke)) {
        e3_group group = flipped
                             ? e3_group_of_rotation(spoke, survey->round.center, 2)
                             : e3_group_of_mirror(vec3_cross(axis, spoke), survey->round.center);
        e3_isometry move = e3_group_element(&group, 1);
        double squares = !any && e3_screen(&survey->field, &group) < e3_screen_limit(search)
                             ? e3_sum_squared_misses(search, &move, least)
                             : INFINITY;
        best = !i || squares < least ? group : best;
        least = e3_min(least, squares);
    }
    e3_candidates_add(candidates, best);
}

void e3_propose_spokes(const e3_search *search, bool any, e3_candidates *candidates) {
    propose_spoke(search, false, any, candidates);
    if (!is_planar(search))
        propose_spoke(search, true, any, candidates);
}

e3sym_status e3_propose_principal(const e3_search *search, e3_candidates *candidates) {
    const e3_survey *survey = survey_of(search);
    const e3_surface *surface = search->cloud->surface;
    const vec3 *axes = surface->moments.vectors.row, center = surface->centroid;
    int first = candidates->count, dimensions = search->cloud->info.dimensions;
    for (int k = 0; k < dimensions; k++)
        e3_candidates_add(candidates, e3_group_of_mirror(axes[k], center));
    e3_screen_candidates(search, &survey->field, candidates, first, true);

    first = candidates->count;
    for (int k = dimensions == 2 ? 2 : 0; k < 3; k++)
        e3_candidates_add(candidates, e3_group_of_rotation(axes[k], center, 2));
    if (dimensions == 3)
        e3_candidates_add(candidates, rotoreflection(up, center, 1));
    e3_screen_candidates(search, &survey->field, candidates, first, false);

    for (int k = 0; k < 3; k++)
        if (survey->unsure_about[k])
            e3_propose_about(search, axes[k], center, candidates);
    return E3SYM_OK;
}

e3sym_status e3_propose_any_direction(const e3_search *search, e3_candidates *candidates) {
    const e3_survey *survey = survey_of(search);
    if (!survey->isotropic)
        return E3SYM_OK;
    static const int orders[] = {2, 3, 5, 7};
    vec3 center = search->cloud->surface->centroid;
    int first = candidates->count;
    e3_sweep_sphere(search, &survey->field, e3_group_of_mirror(up, center), LOWS_IN_SPHERE,
                    candidates);
    for (size_t i = 0; i < sizeof orders / sizeof *orders; i++)
        e3_sweep_sphere(search, &survey->field, e3_group_of_rotation(up, center, orders[i]),
                        LOWS_IN_SPHERE, candidates);
    e3_screen_candidates(search, &survey->field, candidates, first, false);
    return E3SYM_OK;
}

e3sym_status e3_propose_any_mirror(const e3_search *search, e3_candidates *candidates) {
    const e3_field *field = &survey_of(search)->field;
    e3_group mirror = e3_group_of_mirror(up, search->cloud->surface->centroid);
    int first = candidates->count;
    if (is_planar(search))
        e3_sweep_ring(search, field, mirror, up, mirror.center, LOWS_IN_RING, candidates);
    else
        e3_sweep_sphere(search, field, mirror, LOWS_IN_SPHERE, candidates);
    e3_screen_candidates(search, field, candidates, first, true);
    return E3SYM_OK;
}
