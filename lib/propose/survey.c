#include "propose/survey.h"

#include "propose/sweep.h"

#define round_limit TUNE("ROUND", 0.02)

static double gap_between(double larger, double smaller) {
    return larger > 0 ? fabs(larger - smaller) / (fabs(larger) + fabs(smaller)) : 0;
}

/* An error e in the covariance turns its axes by about e / gap. A detail within the tolerance makes
 * some error, and n random samples make about 1 / sqrt(n) more. */
static void compare_moments(const e3sym_cloud *cloud, e3_survey *survey) {
    const e3_surface *surface = cloud->surface;
    const double *moments = surface->moments.values;
    double sampling = surface->mesh && !surface->marks ? 0 : 1 / sqrt(surface->count);
    for (int k = 0; k < 3; k++)
        survey->unsure_about[k] = gap_between(moments[(k + 1) % 3], moments[(k + 2) % 3]) <
                                  TUNE("GAP", 0.15) + 6 * sampling;
    survey->isotropic = gap_between(moments[0], moments[2]) < TUNE("ISO", 0.08) + 4 * sampling;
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
    double least = e3_max(round_limit, search->tolerance);
    for (int i = 0; i < guesses.count; i++) {
        double miss = e3_screen(&survey->field, &guesses.groups[i]);
        if (miss < least) {
            least = miss;
            survey->round = guesses.groups[i];
            survey->nearly_round = true;
        }
    }
}

e3sym_status e3_survey_surface(const e3_search *search, e3_survey *survey) {
    const e3_surface *surface = search->cloud->surface;
    *survey = (e3_survey){0};
    E3_TRY(e3_field_build(&survey->field, surface, search->task));
    compare_moments(search->cloud, survey);
    find_round_axis(search, survey);
    if (!survey->nearly_round)
        return E3SYM_OK;

    /* A mesh's exact moments give a better axis than ICP across teeth would. */
    if (!surface->mesh || survey->isotropic) {
        search->metric->refine(search, &survey->round, 0.25);
        search->metric->refine(search, &survey->round, 1);
    }
    vec3 axis = survey->round.frame.row[2];
    survey->round.center =
        vec3_step(survey->round.center,
                  vec3_dot(vec3_sub(surface->centroid, survey->round.center), axis), axis);
    e3_spectrum *spectrum;
    E3_TRY(e3_spectrum_of(surface, &survey->round.frame, survey->round.center, &spectrum,
                          search->task));
    survey->harmonics[0] = spectrum->strongest_offset;
    survey->harmonics[1] = spectrum->strongest_density;
    return e3_find_teeth(surface, spectrum, search->cloud->tolerance, &survey->teeth, search->task);
}
