/* Teeth are looked for first, since fine ones pass for round. Then a round shape, and last an order
 * too low to show as teeth. */
#include "propose/partial/wheel.h"

#include "fit/partial/evidence.h"
#include "fit/partial/overlap.h"
#include "fit/partial/turns.h"
#include "propose/partial/axes.h"
#include "propose/partial/round.h"

#include <string.h>

enum {
    HIGHEST_LOW_ORDER = 12,
    FINEST_COARSE_TEETH = 40,              /* finer ones are too small for the grid */
    MOST_OVERTONE = 3 * HIGHEST_LOW_ORDER, /* a count up to this may be a harmonic of blades */
    FEWEST_MISCOUNTED = 16,
    PROFILE_SAMPLES = 4096,
    PROFILE_STEPS = 6,
    COUNTING_PASSES = 5,
    JUDGED_SAMPLES = 512
};

static const float least_overlap = 0.25F, least_contrast = 0.2F, least_turned = 0.12F;
/* The repeating share at which each kind is as likely wrong as right. Teeth have already shown in
 * the rim, so they may leave more to the faces of a break. */
static const double even_for_teeth = 0.55, even_for_round = 0.72, even_for_low_order = 0.8;
static const double odds_per_share = 25, odds_per_adrift = -250;
/* The odds are fitted to mirrors, and a broken wheel grows more under its turn than they do. */
static const double odds_for_repeating = 1;
static const double beyond_doubt = 0.95;
static const double worst_tilt = 3 * E3_PI / 180;
static const float most_exposed = 0.02F, share_noise = 0.03F;

typedef struct {
    const e3_scene *scene; /* without its camera, which would hold a short turn back */
    const e3_scene *seen;
    double tolerance;
    float roundness; /* the repeating share of the best continuous axis */
    int axis_count;
    e3_group axes[1 + E3_VOTED_AXES];
    e3_task *task;
} inquiry;

static e3_group with_order(const e3_group *axis, int order) {
    return e3_group_of_rotation(axis->frame.row[2], e3_group_nearest_center(axis), order);
}

static e3_isometry turn_by(const e3_group *axis, double share) {
    return e3_isometry_about(mat3_rotation(axis->frame.row[2], 2 * E3_PI * share), axis->center);
}

/* Whether long turns take the shape to where the camera saw nothing. */
static bool is_ruled_out(const inquiry *q, const e3_group *group) {
    const e3_camera *camera = q->seen->camera;
    for (int quarter = 1; camera && camera->viewpoint.certain && quarter <= 3; quarter++) {
        double share =
            group->order ? round(group->order * quarter / 4.0) / group->order : quarter / 4.0;
        e3_isometry turn = turn_by(group, share);
        e3_evidence evidence = e3_weigh(q->seen, &turn, q->tolerance, JUDGED_SAMPLES / 2);
        if (evidence.terms[E3_EXPOSED] + evidence.terms[E3_OUTSIDE] > most_exposed)
            return true;
    }
    return false;
}

static void keep_if_likely(const inquiry *q, e3_wheel candidate, double even_share,
                           e3_wheel *wheel) {
    e3_repeats repeats = e3_count_repeats(q->scene, &candidate.group, JUDGED_SAMPLES);
    double odds = odds_per_share * (e3_repeating_share(repeats) - even_share);
    odds += candidate.group.order ? 0 : odds_per_adrift * repeats.adrift;
    /* Any curved panel is part of some round shape, and that claim brings endless mirrors. */
    double least_confidence = candidate.group.order ? 0.5 : 0.75;
    candidate.confidence *= e3_chance(odds);
    if (repeats.turned > least_turned && e3_repeating_share(repeats) > q->roundness - share_noise &&
        candidate.confidence > e3_max(wheel->confidence, least_confidence) &&
        !is_ruled_out(q, &candidate.group))
        *wheel = candidate;
}

static float share_of(const inquiry *q, const e3_group *group) {
    return e3_repeating_share(e3_count_repeats(q->scene, group, JUDGED_SAMPLES));
}

/* A shorter turn overlaps more, so a multiple of the true order can come first. */
static e3_group best_divisor(const inquiry *q, e3_group group) {
    for (int order = e3_min_int(group.order / 2, HIGHEST_LOW_ORDER); order >= 3; order--) {
        e3_group lower = with_order(&group, order);
        if (group.order % order == 0 && share_of(q, &lower) > share_of(q, &group) + 2 * share_noise)
            group = lower;
    }
    return group;
}

/* A new count moves the centre, and a new centre may change the count. */
static e3sym_status count_teeth(const inquiry *q, e3_group about, e3_wheel *wheel) {
    e3_rim rim;
    for (int pass = 0; pass < COUNTING_PASSES; pass++) {
        E3_TRY(e3_read_rim(q->scene, &about, &rim, q->task));
        if (!rim.teeth)
            break;
        if (rim.teeth == about.order) {
            e3_climb_turns(q->scene, &about);
            E3_TRY(e3_read_rim(q->scene, &about, &rim, q->task));
            if (rim.teeth != about.order)
                continue;
            if (rim.teeth > MOST_OVERTONE || best_divisor(q, about).order == about.order)
                keep_if_likely(q, (e3_wheel){about, 1, rim}, even_for_teeth, wheel);
            break;
        }
        about = with_order(&about, rim.teeth);
        if (pass == 0 && rim.teeth <= FINEST_COARSE_TEETH &&
            e3_climb_turns_roughly(q->scene, &about) < least_overlap)
            break;
        /* ICP on a wrong count would move the centre to suit it. */
        e3_profile_fit fit = {.axis = about};
        if (pass == 0 && rim.teeth >= FEWEST_MISCOUNTED)
            E3_TRY(e3_fit_profile(q->scene, &about, PROFILE_SAMPLES, PROFILE_STEPS, &fit, q->task));
        about = fit.axis;
    }
    return E3SYM_OK;
}

static void try_round(const inquiry *q, const e3_profile_fit *fit, e3_wheel *wheel) {
    e3_group ball;
    bool is_ball = e3_fit_ball(q->scene, fit, &ball);
    double sure = is_ball ? 1 : 1 - exp(-e3_square(worst_tilt / fit->uncertainty));
    keep_if_likely(
        q, (e3_wheel){.group = is_ball ? with_order(&ball, 0) : fit->axis, .confidence = sure},
        even_for_round, wheel);
    if (is_ball && wheel->confidence > 0)
        wheel->group = ball;
}

static float quick_overlap(const inquiry *q, const e3_group *axis, double share) {
    e3_isometry turn = turn_by(axis, share);
    return e3_overlap(q->scene, &turn, (e3_look){.probes = 96, .width = 0.025F}, NULL);
}

/* The order whose turn overlaps most, beside the turns that fall halfway between its own. */
static e3sym_status try_low_orders(const inquiry *q, e3_wheel *wheel) {
    e3_group best = e3_group_trivial();
    float most = least_contrast;
    for (const e3_group *axis = q->axes; axis < q->axes + q->axis_count; axis++)
        for (int order = HIGHEST_LOW_ORDER; order >= 3; order--) {
            float contrast = quick_overlap(q, axis, 1.0 / order);
            if (contrast > most)
                contrast -= e3_maxf(quick_overlap(q, axis, 0.5 / order),
                                    quick_overlap(q, axis, 1.5 / order));
            if (contrast > most) {
                most = contrast;
                best = with_order(axis, order);
            }
        }
    if (best.order == 1 || e3_climb_turns_roughly(q->scene, &best) < least_overlap)
        return E3SYM_OK;
    e3_climb_turns(q->scene, &best);
    /* It may be a few teeth at a time, whose axis is only now good enough to count them. */
    E3_TRY(count_teeth(q, best, wheel));
    best = best_divisor(q, best);
    /* A box's corner repeats too, so the evidence must speak for the turn as it would for a mirror.
     */
    e3_isometry turn = turn_by(&best, 1.0 / best.order);
    e3_evidence evidence = e3_weigh_fairly(q->seen, &turn, q->tolerance, JUDGED_SAMPLES);
    double chance = e3_chance(e3_log_odds(&evidence) + odds_for_repeating);
    if (wheel->confidence < beyond_doubt && evidence.need <= q->tolerance)
        keep_if_likely(q, (e3_wheel){.group = best, .confidence = chance}, even_for_low_order,
                       wheel);
    return E3SYM_OK;
}

e3sym_status e3_find_wheel(const e3_scene *scene, double tolerance, e3_wheel *wheel,
                           e3_task *task) {
    *wheel = (e3_wheel){.group = e3_group_trivial()};
    e3_scene blind = e3_without_camera(scene);
    inquiry q = {.scene = &blind, .seen = scene, .tolerance = tolerance, .task = task};
    e3_group voted[E3_VOTED_AXES], guesses[E3_ROUND_GUESSES + E3_VOTED_AXES];
    int voted_count = e3_vote_for_axes(&blind, voted), count = e3_guess_round_axes(&blind, guesses);
    memcpy(guesses + count, voted, sizeof *voted * (size_t)voted_count);
    e3_profile_fit fit;
    E3_TRY(e3_fit_round(&blind, guesses, count + voted_count, &fit, task));
    bool nearly_round = fit.axis.order == 0;
    if (nearly_round) {
        q.axes[q.axis_count++] = fit.axis;
        q.roundness = share_of(&q, &fit.axis);
    }
    for (int i = 0; i < voted_count; i++)
        q.axes[q.axis_count++] = voted[i];

    for (int i = 0; i < q.axis_count && wheel->confidence == 0; i++)
        E3_TRY(count_teeth(&q, q.axes[i], wheel));
    if (nearly_round && wheel->confidence == 0)
        try_round(&q, &fit, wheel);
    return wheel->confidence < beyond_doubt ? try_low_orders(&q, wheel) : E3SYM_OK;
}
