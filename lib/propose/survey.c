#include "propose/survey.h"

#include "propose/sweep.h"

static const double round_limit = 0.02; /* the RMS miss of a shape that is nearly round */

/* Moments this small belong to sizes within the tolerance, and fix no axis. */
static const double negligible_moment = 1e-5;

static double gap_between(double a, double b) {
    return fabs(a - b) / (a + b + negligible_moment);
}

/* An error e in the covariance turns its axes by about e / gap. A detail within the tolerance makes
 * some error, and n random samples make about 1 / sqrt(n) more. */
static void compare_moments(const e3sym_cloud *cloud, e3_survey *survey) {
    const e3_surface *surface = cloud->surface;
    const double *moments = surface->moments.values;
    double sampling = surface->mesh && !surface->marks ? 0 : 1 / sqrt(surface->count);
    for (int k = 0; k < 3; k++)
        survey->unsure_about[k] =
            gap_between(moments[(k + 1) % 3], moments[(k + 2) % 3]) < 0.15 + 6 * sampling;
    survey->isotropic = gap_between(moments[0], moments[2]) < 0.08 + 4 * sampling;
    if (cloud->info.dimensions == 2)
        survey->unsure_about[0] = survey->unsure_about[1] = false;
}

static void find_round_axis(const e3_search *search, e3_survey *survey) {
    const e3_surface *surface = search->cloud->surface;
    e3_candidates guesses;
    guesses.count = 0;
    for (int k = 0; k < 3; k++)
        if (survey->unsure_about[k])
            e3_candidates_add(&guesses, e3_group_of_rotation(surface->moments.vectors.row[k],
                                                             surface->centroid, 0));
    if (survey->isotropic)
        e3_sweep_sphere(search, &survey->field,
                        e3_group_of_rotation((vec3){0, 0, 1}, surface->centroid, 0), 1, &guesses);
    double least = e3_max(round_limit, e3_screen_limit(search));
    for (int i = 0; i < guesses.count; i++) {
        double miss = e3_screen(&survey->field, &guesses.groups[i]);
        if (miss < least) {
            least = miss;
            survey->round = guesses.groups[i];
            survey->nearly_round = true;
        }
    }
}

/* Takes the axis of `about`, with the centre level with the centroid. */
static e3sym_status take_spectrum(const e3_search *search, const e3_group *about,
                                  e3_survey *survey) {
    const e3_surface *surface = search->cloud->surface;
    vec3 axis = about->frame.row[2];
    vec3 center =
        vec3_add(surface->centroid, vec3_across(vec3_sub(about->center, surface->centroid), axis));
    survey->round = e3_group_of_rotation(axis, center, 0);
    return e3_spectrum_of(surface, &(e3_ring_grid){survey->round.frame, center, 0},
                          &survey->spectrum, search->task);
}

static e3sym_status look_for_teeth(const e3_search *search, e3_survey *survey) {
    const e3_surface *surface = search->cloud->surface;
    e3_group about = survey->round;
    /* A mesh's exact moments give a better axis than ICP across teeth would. */
    bool exact_axis = surface->mesh && !survey->isotropic;
    if (!exact_axis) {
        search->metric->refine(search, &about, 0.25);
        search->metric->refine(search, &about, 2);
    }
    E3_TRY(take_spectrum(search, &about, survey));
    /* The phase of n teeth is n times as sensitive as their axis, which they now fix well. About an
     * axis that is a little off, harmonics show beside their places, and the two signals disagree.
     */
    for (int pass = 0; pass < 3 && !exact_axis; pass++) {
        int offset = survey->spectrum->fundamental, density = survey->spectrum->strongest_density;
        bool agree = !offset || !density || offset % density == 0 || density % offset == 0;
        int order = agree ? (offset ? offset : density) : e3_min_int(offset, density);
        if (!order || (pass && agree && order == about.order))
            break;
        about = e3_group_of_rotation(about.frame.row[2], about.center, order);
        search->metric->refine(search, &about, 2);
        E3_TRY(take_spectrum(search, &about, survey));
    }
    return e3_find_teeth(surface, survey->spectrum, search->cloud->tolerance, &survey->teeth,
                         search->task);
}

e3sym_status e3_survey_surface(const e3_search *search, e3_survey *survey) {
    *survey = (e3_survey){0};
    E3_TRY(e3_field_build(&survey->field, search->cloud->surface, search->task));
    compare_moments(search->cloud, survey);
    find_round_axis(search, survey);
    return survey->nearly_round ? look_for_teeth(search, survey) : E3SYM_OK;
}
