#include "propose/partial/round.h"

#include "base/solve.h"
#include "fit/partial/turns.h"

enum {
    GATE_SAMPLES = 128,
    ROUGH_SAMPLES = 1024,
    FINE_SAMPLES = 8192,
    STEPS = 7,
    BALL_UNKNOWNS = 4
};

static const float least_overlap = 0.2F, least_repeating = 0.55F;
static const double same_axis = 0.05;
/* A rough fit this much thicker than the best is not finished. */
static const double hopeless_ratio = 1.4;
/* The facets of a ball of 48 sides stay within this. */
static const double ball_thickness = 0.001;

/* Keeps the guesses that overlap, if any of them is nearly round. Returns how many. */
static int screen(const e3_scene *scene, e3_group *guesses, int count) {
    int kept = 0;
    bool any = false;
    for (int i = 0; i < count; i++) {
        if (e3_climb_turns_roughly(scene, &guesses[i]) < least_overlap)
            continue;
        any = any || e3_repeating_share(e3_count_repeats(scene, &guesses[i], GATE_SAMPLES)) >
                         least_repeating;
        guesses[kept++] = guesses[i];
    }
    return any ? kept : 0;
}

e3sym_status e3_fit_round(const e3_scene *scene, e3_group *guesses, int count, e3_profile_fit *fit,
                          e3_task *task) {
    *fit = (e3_profile_fit){e3_group_trivial(), INFINITY, INFINITY};
    count = screen(scene, guesses, count);
    double thinnest = INFINITY;
    for (int i = 0; i < count; i++) {
        e3_profile_fit other;
        E3_TRY(e3_fit_profile(scene, &guesses[i], ROUGH_SAMPLES, STEPS, &other, task));
        guesses[i] = other.axis;
        thinnest = e3_min(thinnest, other.thickness);
        int same = 0;
        while (same < i && !e3_group_contains(&guesses[same], &other.axis, same_axis))
            same++;
        if (same < i || other.thickness > hopeless_ratio * thinnest)
            continue;
        E3_TRY(e3_fit_profile(scene, &guesses[i], FINE_SAMPLES, STEPS, &other, task));
        *fit = other.thickness < fit->thickness ? other : *fit;
    }
    return E3SYM_OK;
}

/* On a sphere |p|^2 = 2 c . p + k, which is linear in c and k. */
bool e3_fit_ball(const e3_scene *scene, const e3_profile_fit *fit, e3_group *ball) {
    static const double vague_axis = 0.02, thickness_ratio = 1.3;
    int count = e3_min_int(scene->count, ROUGH_SAMPLES);
    double lhs[BALL_UNKNOWNS][BALL_UNKNOWNS] = {{1e-9}, {0, 1e-9}, {0, 0, 1e-9}},
           rhs[BALL_UNKNOWNS] = {0};
    for (int n = 0; n < count; n++) {
        vec3 p = vec3_widen(scene->surface->points[n]);
        const double row[BALL_UNKNOWNS] = {2 * p.x, 2 * p.y, 2 * p.z, 1};
        for (int i = 0; i < BALL_UNKNOWNS; i++) {
            rhs[i] += row[i] * vec3_dot(p, p);
            for (int j = 0; j < BALL_UNKNOWNS; j++)
                lhs[i][j] += row[i] * row[j];
        }
    }
    e3_solve_definite(BALL_UNKNOWNS, &lhs[0][0], rhs);
    vec3 center = {rhs[0], rhs[1], rhs[2]};
    double radius = sqrt(rhs[3] + vec3_dot(center, center)), squares = 0;
    for (int n = 0; n < count; n++)
        squares += e3_square(vec3_distance(vec3_widen(scene->surface->points[n]), center) - radius);
    double thickness = sqrt(squares / count);
    bool as_good = thickness < ball_thickness ||
                   (fit->uncertainty > vague_axis && thickness < thickness_ratio * fit->thickness);
    if (scene->dimensions == 2 || !as_good)
        return false;
    *ball = (e3_group){E3_KH, 0, fit->axis.frame, center};
    return true;
}
