/* Point-to-plane ICP with Geman-McClure weights, whose scale shrinks with the residuals. */
#include "refine/icp.h"

#include "refine/pose_step.h"
#include "verify/landing.h"

enum {
    MOST_WITNESSES = 8,
    MOST_BATCHES = E3_MAX_PROBES / E3_LANDING_BATCH
};

static const double least_scale = 0.004, farthest_match = 0.1, flat_depth = 0.008;

typedef struct {
    int probes, rounds;
    double first_scale; /* the residual at which a match counts a quarter */
    double settled;     /* a step this small is the last */
} schedule;

/* A scan's matches are noisier than a mesh's: it needs more of them, and never settles as far. */
static schedule schedule_for(const e3_surface *surface, double effort) {
    int probes = e3_max_int((int)(effort * (surface->mesh ? 256 : 512)), E3_LANDING_BATCH);
    /* Only its rim holds a flat shape in its plane, and few probes fall there. */
    if (surface->moments.values[2] < e3_square(flat_depth))
        probes *= 4;
    double jitter = surface->mesh ? 0 : surface->spacing;
    if (effort < 1)
        return (schedule){probes, 8, 0.04, e3_max(4e-3, 0.3 * jitter)};
    return (schedule){probes, 6, 0.01, surface->mesh ? 3e-4 : e3_max(1e-3, 0.15 * jitter)};
}

typedef struct {
    e3_pose_step step;
    double weight, squares;
} tally;

static tally tally_batch(const e3_surface *surface, const e3_isometry *move, int first, int count,
                         double scale) {
    e3_landing landings[E3_LANDING_BATCH];
    double cap = e3_min(4 * scale, farthest_match);
    e3_land(surface, move, first, count, cap, landings);
    tally sum = {0};
    for (int i = 0; i < count; i++) {
        const e3_landing *landing = &landings[i];
        if (landing->distance >= cap)
            continue;
        vec3 point = vec3_widen(surface->surfels[surface->probes[first + i]].point);
        vec3 moved = e3_move(move, point);
        double height = vec3_dot(vec3_sub(moved, landing->target), landing->normal);
        double slip = vec3_length(landing->slip);
        double spread = scale * scale + 2 * landing->variance;
        double weight =
            e3_square(spread / (spread + height * height + slip * slip)) * scale * scale / spread;
        weight *= 1 - 0.7 * landing->tilt;
        e3_pose_step_add(&sum.step, move, point, landing->target, landing->normal, weight);
        if (slip > 0)
            e3_pose_step_add(&sum.step, move, point, vec3_sub(moved, landing->slip),
                             vec3_scale(landing->slip, 1 / slip), 0.5 * weight);
        sum.weight += weight;
        sum.squares += weight * e3_square(landing->distance);
    }
    return sum;
}

/* The batches take the moves in turn. They are summed in order, whichever thread made them. */
static tally tally_all(const e3_search *search, const e3_isometry *moves, int move_count,
                       int probes, double scale) {
    const e3_surface *surface = search->cloud->surface;
    probes = e3_min_int(probes, surface->probe_count);
    int size = probes < 4 * E3_LANDING_BATCH ? E3_LANDING_BATCH / 2 : E3_LANDING_BATCH;
    int batches = (probes + size - 1) / size;
    tally parts[MOST_BATCHES], sum = {0};
#pragma omp parallel for num_threads(search->task->threads)                                        \
    schedule(static, 1) if (probes >= E3_PARALLEL_LANDINGS)
    for (int batch = 0; batch < batches; batch++) {
        int first = batch * size;
        parts[batch] = tally_batch(surface, &moves[batch % move_count], first,
                                   e3_min_int(size, probes - first), scale);
    }
    for (int batch = 0; batch < batches; batch++) {
        e3_pose_step_merge(&sum.step, &parts[batch].step);
        sum.weight += parts[batch].weight;
        sum.squares += parts[batch].squares;
    }
    return sum;
}

void e3_refine_on_surface(const e3_search *search, e3_group *group, double effort) {
    schedule plan = schedule_for(search->cloud->surface, effort);
    double scale = plan.first_scale;
    for (int round = 0; round < plan.rounds; round++) {
        e3_isometry moves[MOST_WITNESSES];
        int count = e3_group_witnesses(group, MOST_WITNESSES, moves);
        if (!count)
            return;
        tally sum = tally_all(search, moves, count, plan.probes, scale);
        if (!(sum.weight > 0) ||
            e3_pose_step_apply(&sum.step, search->cloud->info.dimensions, group) < plan.settled)
            return;
        scale =
            e3_clamp(2.5 * sqrt(sum.squares / sum.weight), e3_max(least_scale, 0.5 * scale), scale);
    }
}
