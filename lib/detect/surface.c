/* The search of a mesh or a scan: as a whole first, and then, where that may have missed something,
 * as an object that is uneven, has extra things about it, or lacks parts. */
#include "base/error.h"
#include "detect/kinds.h"
#include "detect/object.h"
#include "detect/whole.h"
#include "fit/hausdorff.h"
#include "propose/e3sym/votes.h"
#include "propose/revolution.h"
#include "propose/wheel.h"

/* A miss within this many times the RMS of what holds may be the same unevenness. */
static const double like_unevenness = 1.5;
/* Clean scans of symmetric models miss by less than this RMS. */
static const double least_uneven = 0.002;

/* The second search costs more than the first, so a shape with a symmetry needs a reason for it. */
static bool may_have_more(const e3_search *search, const e3_findings *findings) {
    const e3_surface *surface = search->cloud->surface;
    const e3_group *group = &findings->group;
    /* Every turn would seem to fit what is narrower than the tolerance. */
    if (e3_group_size(group) == 1)
        return e3_group_size(&findings->overall) == 1 &&
               4 * surface->moments.values[1] > e3_square(search->cloud->tolerance);
    if (search->exact || surface->crowded_gap > 0 || group->family == E3_OH ||
        group->family == E3_IH)
        return false;
    bool uneven = findings->asymmetry > least_uneven;
    for (int i = 0; uneven && i < findings->miss_count; i++)
        if (isfinite(findings->misses[i].fit.need) &&
            findings->misses[i].fit.rms < like_unevenness * findings->asymmetry)
            return true;
    if (search->cloud->info.dimensions == 2 || (group->order != 1 && group->order != 2))
        return false;

    e3_ground ground;
    return e3_looks_round(surface, !uneven) || (uneven && e3_find_ground(surface, NULL, &ground));
}

static e3sym_status set_probe_metric(e3_search *search) {
    return search->task->options.partial ? e3_object_metric(search) : e3_whole_metric(search);
}

static e3sym_status find(e3_search *search, e3_findings *findings) {
    const e3sym_options *options = &search->task->options;
    bool own_sources = options->method == E3SYM_METHOD_AUTO;
    if (options->method == E3SYM_METHOD_E3SYM && search->cloud->info.dimensions == 2)
        return e3_fail(search->task->error, E3SYM_ERROR_ARGUMENT,
                       "the E3Sym method needs a 3D shape");
    if (!own_sources && options->partial && !options->refine)
        E3_TRY(set_probe_metric(search));
    if (own_sources || !options->partial)
        E3_TRY(e3_search_whole(search, findings));
    else if (options->method == E3SYM_METHOD_E3SYM && !options->refine)
        E3_TRY(e3_paper_planes(search, findings));
    e3_isometry move;
    if (!search->exact && e3_group_witnesses(&findings->group, 1, &move))
        findings->asymmetry = search->metric->verify(search, &move, 1, 0.25).rms;
    bool symmetric = e3_group_size(&findings->group) != 1 || e3_group_size(&findings->overall) != 1;
    if (options->partial && symmetric && e3_is_closed(search))
        search->task->options.partial = 0;
    bool looks = own_sources && options->refine;
    /* A piece of a gear has mirrors of its own. */
    if (looks && !options->partial && !search->exact && search->cloud->info.dimensions == 3 &&
        (findings->group.order == 1 || findings->group.order == 2))
        E3_TRY(e3_looks_toothed(search->cloud->surface, &findings->toothed, search->task));
    if (options->partial || findings->toothed || (looks && may_have_more(search, findings)))
        E3_TRY(e3_find_object(search, findings));
    if (!search->exact)
        return E3SYM_OK;
    E3_TRY(e3_exact_metric(search));
    search->tolerance = search->exact->tolerance;
    return E3SYM_OK;
}

/* ---- A given isometry ---- */

static e3sym_status set_metric(e3_search *search) {
    E3_TRY(set_probe_metric(search));
    if (!search->cloud->surface->mesh)
        return E3SYM_OK;
    E3_TRY(e3_exact_new(search, &search->exact));
    return e3_exact_metric(search);
}

/* Detection passes only a group's generators, and their product may miss by the sum of what they
 * do. */
static e3sym_status accept_as_product(e3_search whole, double tolerance, const e3_isometry *move,
                                      e3_fit *fit) {
    if (fit->need <= tolerance || fit->need > 3 * tolerance)
        return E3SYM_OK;
    e3_findings *findings = E3_NEW(&whole.task->scratch, e3_findings, 1);
    if (!findings)
        return e3_out_of_memory(whole.task->error);
    whole.exact = NULL;
    E3_TRY(e3_search_whole(&whole, findings));
    if (e3_group_size(&findings->group) == 1)
        return E3SYM_OK;
    e3_isometry element = e3_group_nearest_element(&findings->group, move);
    fit->need = e3_isometry_distance(&element, move) < tolerance / 4 ? tolerance : fit->need;
    return E3SYM_OK;
}

/* A mesh that is not designed keeps the verdict of its probes. So does a piece of one, where more
 * misses than features could. */
static e3sym_status confirm(e3_search *search, const e3_isometry *move, e3_fit *fit) {
    e3_exact *exact = search->exact;
    if (!exact)
        return E3SYM_OK;
    bool designed = e3_is_designed(exact, move), partial = search->task->options.partial;
    if (designed)
        e3_exact_pass(exact, move, &exact->misses, 4096);
    double missed = 0, probed = fit->need;
    for (size_t i = 0; i < exact->misses.count; i++)
        missed += exact->misses.items[i].share;
    designed &= !partial || missed < E3_FEATURE_SHARE;
    /* Only the probes see labels and colours, or weigh what little a piece shows. */
    fit->need = (exact->surface->marks || partial) && probed > search->tolerance ? probed : 0;
    if (designed || !partial)
        e3_exact_describe(exact, move, 1, fit);
    if (designed) {
        E3_TRY(accept_as_product(*search, exact->tolerance, move, fit));
        search->tolerance = exact->tolerance;
    } else {
        fit->need = probed;
    }
    return e3_exact_status(exact);
}

const e3_kind e3_surface_kind = {set_metric, find, confirm};
