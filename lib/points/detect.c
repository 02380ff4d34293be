/* A point set is searched twice: for exact symmetries, at the cloud's own tolerance whatever the
 * caller's is, and then loosely, for near ones. A larger tolerance thus only adds to the first. */
#include "points/detect.h"

#include "points/closure.h"
#include "points/point_group.h"
#include "result/report.h"

static const double near_reach = 0.025;

static double loose_reach(const e3_search *search) {
    return e3_max(near_reach, search->tolerance);
}

static e3sym_status guess(const e3_search *search, bool loose, e3_guesses *guesses) {
    const e3sym_options *options = &search->task->options;
    double reach = loose ? loose_reach(search) : search->cloud->tolerance;
    if (options->method == E3SYM_METHOD_SPECTRAL)
        return e3_guess_by_spectrum(search, reach, !loose, guesses);
    E3_TRY(e3_guess_by_anchors(search, reach, guesses));
    if (options->partial && !loose)
        E3_TRY(e3_guess_by_spectrum(search, reach, false, guesses));
    return E3SYM_OK;
}

static e3sym_status detect_named_group(e3_search *search) {
    const e3sym_options *options = &search->task->options;
    e3_findings findings;
    e3_guesses guesses = {0};
    search->metric = &e3_point_metric;
    e3_findings_init(&findings);
    E3_TRY(guess(search, false, &guesses));
    E3_TRY(e3_grow_by_guesses(search, &guesses, search->cloud->tolerance, &findings));
    guesses.count = 0;
    E3_TRY(guess(search, true, &guesses));
    E3_TRY(e3_grow_by_guesses(search, &guesses, loose_reach(search), &findings));
    if (options->method == E3SYM_METHOD_AUTO &&
        (options->partial || !e3_group_has_mirror(&findings.group))) {
        guesses.count = 0;
        E3_TRY(e3_guess_mirrors(search, &guesses));
        E3_TRY(e3_grow_by_guesses(search, &guesses, loose_reach(search), &findings));
    }
    E3_TRY(e3_settle(search, &findings));
    return e3_report(search, &findings);
}

static e3sym_status detect_any_group(const e3_search *search) {
    e3_guesses guesses = {0};
    E3_TRY(guess(search, false, &guesses));
    E3_TRY(guess(search, true, &guesses));
    if (search->task->options.method == E3SYM_METHOD_AUTO)
        E3_TRY(e3_guess_mirrors(search, &guesses));
    e3_closure closure;
    E3_TRY(e3_close_guesses(search, &guesses, &closure));
    return e3_report_closure(search, &closure, loose_reach(search));
}

e3sym_status e3_detect_points(e3_search *search) {
    if (search->task->options.method == E3SYM_METHOD_E3SYM)
        return e3_fail(search->task->error, E3SYM_ERROR_ARGUMENT,
                       "the E3Sym method needs a surface, but the shape is a discrete point set");
    if (search->cloud->info.dimensions > 3 && search->task->options.partial)
        return e3_fail(search->task->error, E3SYM_ERROR_ARGUMENT,
                       "a partial point set must have 2 or 3 dimensions");
    return search->cloud->info.dimensions > 3 ? detect_any_group(search)
                                              : detect_named_group(search);
}
