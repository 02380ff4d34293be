/* A point set is searched on a ladder of reaches: for exact symmetries at the cloud's own
 * tolerance, then for near ones, and on up to the caller's tolerance. The rungs are fixed, so a
 * larger tolerance only adds guesses. */
#include "detect/points.h"

#include "detect/closure.h"
#include "detect/kinds.h"
#include "detect/point_group.h"
#include "detect/points_closure.h"

static const double near_reach = 0.025;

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

static e3sym_status guess(const e3_search *search, int rung, e3_guesses *guesses) {
    const e3sym_options *options = &search->task->options;
    double reach = reach_at(search, rung);
    if (options->method == E3SYM_METHOD_SPECTRAL)
        return e3_guess_by_spectrum(search, reach, rung == 0, guesses);
    E3_TRY(e3_guess_by_anchors(search, reach, guesses));
    if (options->partial && rung == 0)
        E3_TRY(e3_guess_by_spectrum(search, reach, false, guesses));
    return E3SYM_OK;
}

static e3sym_status set_metric(e3_search *search) {
    search->metric = &e3_point_metric;
    if (search->task->options.method == E3SYM_METHOD_E3SYM)
        return e3_fail(search->task->error, E3SYM_ERROR_ARGUMENT,
                       "the E3Sym method needs a surface, but the shape is a discrete point set");
    return E3SYM_OK;
}

static e3sym_status find(e3_search *search, e3_findings *findings) {
    const e3sym_options *options = &search->task->options;
    e3_guesses guesses = {0};
    E3_TRY(set_metric(search));
    for (int rung = 0; rung <= top_rung(search); rung++) {
        guesses.count = 0;
        E3_TRY(guess(search, rung, &guesses));
        if (rung == 1 && options->method == E3SYM_METHOD_AUTO &&
            (options->partial || !e3_group_has_mirror(&findings->group)))
            E3_TRY(e3_guess_mirrors(search, &guesses));
        E3_TRY(e3_grow_by_guesses(search, &guesses, reach_at(search, rung), findings));
    }
    return e3_settle(search, findings);
}

const e3_kind e3_point_set_kind = {set_metric, find};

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
    for (int rung = 0; rung <= top_rung(search); rung++)
        E3_TRY(guess(search, rung, &guesses));
    if (options->method == E3SYM_METHOD_AUTO)
        E3_TRY(e3_guess_mirrors(search, &guesses));
    e3_closure closure;
    E3_TRY(e3_close_guesses(search, &guesses, &closure));
    return e3_report_closure(search, &closure, reach_at(search, top_rung(search)));
}
