#include "fit/icp.h"

#include "base/parallel.h"
#include "base/solve.h"

enum {
    UNKNOWNS = 6,
    MOST_WITNESSES = 8,
    MOST_BATCHES = E3_MAX_PROBES / E3_LANDING_BATCH
};

/* ---- One step ---- */

/* Damping holds still what the symmetry or the shape leaves free, such as a slide along a tube. A
 * turn gets less, since that of a needle about its axis is weak but real. */
static const double turn_damping = 1e-6, shift_damping = 1e-4;

/* With D x = x + w cross x + v, the residual n . (T p - q) changes by
 * w . (T p cross n - p cross R^T n) + v . (n - R^T n), where R is the linear part of T. Between two
 * shapes only D T moves, and the terms in R^T n fall away. */
static void add_residual(e3_pose_step *step, const e3_isometry *move, vec3 point, vec3 target,
                         vec3 normal, double weight, bool between) {
    vec3 moved = e3_move(move, point);
    vec3 back = between ? (vec3){0, 0, 0} : mat3_apply_transposed(move->linear, normal);
    vec3 turn = vec3_sub(vec3_cross(moved, normal), vec3_cross(point, back));
    vec3 shift = vec3_sub(normal, back);
    double slope[UNKNOWNS] = {turn.x, turn.y, turn.z, shift.x, shift.y, shift.z};
    double residual = vec3_dot(normal, vec3_sub(moved, target));
    for (int i = 0; i < UNKNOWNS; i++) {
        step->rhs[i] -= weight * slope[i] * residual;
        for (int j = 0; j < UNKNOWNS; j++)
            step->lhs[i][j] += weight * slope[i] * slope[j];
    }
}

void e3_pose_step_add(e3_pose_step *step, const e3_isometry *move, vec3 point, vec3 target,
                      vec3 normal, double weight) {
    add_residual(step, move, point, target, normal, weight, false);
}

void e3_pose_step_merge(e3_pose_step *step, const e3_pose_step *other) {
    for (int i = 0; i < UNKNOWNS; i++) {
        step->rhs[i] += other->rhs[i];
        for (int j = 0; j < UNKNOWNS; j++)
            step->lhs[i][j] += other->lhs[i][j];
    }
}

double e3_pose_step_apply(const e3_pose_step *step, int dimensions, e3_group *group) {
    e3_pose_step system = *step;
    double trace = 0;
    for (int i = 0; i < UNKNOWNS; i++)
        trace += system.lhs[i][i];
    if (!(trace > 1e-30))
        return 0;

    for (int i = 0; i < UNKNOWNS; i++) {
        bool leaves_plane = dimensions == 2 && (i == 0 || i == 1 || i == 5);
        for (int j = 0; leaves_plane && j < UNKNOWNS; j++)
            system.lhs[i][j] = system.lhs[j][i] = system.rhs[i] = 0;
        system.lhs[i][i] += (i < 3 ? turn_damping : shift_damping) * trace;
    }
    e3_solve_definite(UNKNOWNS, &system.lhs[0][0], system.rhs);
    const double *motion = system.rhs;

    vec3 turn = {motion[0], motion[1], motion[2]}, shift = {motion[3], motion[4], motion[5]};
    double angle = vec3_length(turn);
    mat3 rotation = mat3_rotation(vec3_unit(turn), angle);
    group->frame = mat3_frame(mat3_apply(rotation, group->frame.row[2]),
                              mat3_apply(rotation, group->frame.row[0]));
    group->center = vec3_add(mat3_apply(rotation, group->center), shift);
    return angle + 2 * vec3_length(shift);
}

/* ---- The iteration ---- */

static void add_landing(e3_pull *sum, const e3_isometry *move, const e3_landing *landing,
                        double scale, bool between) {
    vec3 moved = e3_move(move, landing->from), offset = vec3_sub(moved, landing->target);
    bool is_point = vec3_dot(landing->normal, landing->normal) == 0;
    double height = is_point ? vec3_length(offset) : vec3_dot(offset, landing->normal);
    double slip = vec3_length(landing->slip), spread = scale * scale + 2 * landing->variance;
    double weight =
        e3_square(spread / (spread + height * height + slip * slip)) * scale * scale / spread;
    weight *= landing->weight * (1 - E3_TILT_LOSS * landing->tilt);
    for (int axis = 0; axis < (is_point ? 3 : 1); axis++)
        add_residual(&sum->step, move, landing->from, landing->target,
                     is_point ? mat3_identity().row[axis] : landing->normal, weight, between);
    if (slip > 0)
        add_residual(&sum->step, move, landing->from, vec3_sub(moved, landing->slip),
                     vec3_scale(landing->slip, 1 / slip), 0.5 * weight, between);
    sum->weight += weight;
    sum->squares += weight * e3_square(landing->distance);
}

static void merge(e3_pull *sum, const e3_pull *part) {
    e3_pose_step_merge(&sum->step, &part->step);
    sum->weight += part->weight;
    sum->squares += part->squares;
}

typedef struct {
    const e3_icp_plan *plan;
    e3_isometry moves[MOST_WITNESSES];
    int move_count, batch_size;
    double scale;
    e3_pull *parts;
    bool between;
} iteration;

static e3_pull pull_of_landings(e3_land_fn *land, const void *shape, const e3_isometry *move,
                                int first, int count, double scale, bool between) {
    e3_landing landings[E3_LANDING_BATCH];
    double cap = e3_match_cap(scale);
    land(shape, move, first, count, cap, landings);
    e3_pull sum = {0};
    for (int i = 0; i < count; i++)
        if (landings[i].distance < cap && landings[i].weight > 0)
            add_landing(&sum, move, &landings[i], scale, between);
    return sum;
}

e3_pull e3_surface_pull_reference(const void *shape, const e3_isometry *move, int first, int count,
                                  double scale) {
    return pull_of_landings(e3_land_on_surface, shape, move, first, count, scale, false);
}

static e3_pull pull_of(const iteration *it, const e3_isometry *move, int first, int count) {
    const e3_icp_plan *plan = it->plan;
    return plan->pull ? plan->pull(plan->shape, move, first, count, it->scale)
                      : pull_of_landings(plan->land, plan->shape, move, first, count, it->scale,
                                         it->between);
}

/* The batches take the moves in turn. */
static void pull_batch(const void *context, int first, int count) {
    const iteration *it = context;
    int batch = first / it->batch_size;
    it->parts[batch] = pull_of(it, &it->moves[batch % it->move_count], first, count);
    for (int k = 1; it->plan->every_probe && k < it->move_count; k++) {
        e3_pull more = pull_of(it, &it->moves[(batch + k) % it->move_count], first, count);
        merge(&it->parts[batch], &more);
    }
}

/* Moves the group by one step, and says whether another is needed. */
static bool iterate(iteration *it, e3_group *group, int threads) {
    const e3_icp_plan *plan = it->plan;
    it->batch_size = plan->probes < 4 * E3_LANDING_BATCH ? E3_LANDING_BATCH / 2 : E3_LANDING_BATCH;
    e3_parallel(pull_batch, it, plan->probes, it->batch_size,
                plan->probes >= E3_PARALLEL_LANDINGS ? threads : 1);
    e3_pull sum = {0};
    for (int batch = 0; batch < e3_block_count(plan->probes, it->batch_size); batch++)
        merge(&sum, &it->parts[batch]);
    if (!(sum.weight > 0) || e3_pose_step_apply(&sum.step, plan->dimensions, group) < plan->settled)
        return false;
    it->scale = e3_clamp(2.5 * sqrt(sum.squares / sum.weight),
                         e3_max(plan->least_scale, 0.5 * it->scale), it->scale);
    return true;
}

void e3_icp(const e3_icp_plan *plan, e3_group *group, int threads) {
    e3_pull parts[MOST_BATCHES];
    iteration it = {.plan = plan, .scale = plan->first_scale, .parts = parts};
    for (int round = 0; round < plan->rounds; round++) {
        it.move_count = e3_group_witnesses(group, plan->witnesses, it.moves);
        if (!it.move_count || !iterate(&it, group, threads))
            return;
    }
}

/* The pose of a trivial group, after a step, is that step's D. */
void e3_icp_between(const e3_icp_plan *plan, e3_isometry *move, int threads) {
    e3_pull parts[MOST_BATCHES];
    iteration it = {
        .plan = plan, .move_count = 1, .scale = plan->first_scale, .parts = parts, .between = true};
    bool moving = true;
    for (int round = 0; round < plan->rounds && moving; round++) {
        e3_group pose = e3_group_trivial();
        it.moves[0] = *move;
        moving = iterate(&it, &pose, threads);
        *move = e3_isometry_after((e3_isometry){mat3_transposed(pose.frame), pose.center}, *move);
    }
}

void e3_pair_fit(const e3_surface_pair *pair, e3_isometry *move, int probes, double from,
                 double to) {
    e3_icp_plan plan = {.shape = pair,
                        .land = e3_land_on_surface,
                        .dimensions = 3,
                        .probes = e3_min_int(probes, pair->count),
                        .rounds = 16,
                        .first_scale = from,
                        .least_scale = to,
                        .settled = to / 20};
    e3_icp_between(&plan, move, 1);
}

/* A scan's matches are noisier than a mesh's: it needs more of them, and never settles as far. */
void e3_refine_on_surface(const e3_search *search, e3_group *group, double effort) {
    static const double flat_depth = 0.008;
    const e3_surface *surface = search->cloud->surface;
    int probes = e3_max_int((int)(effort * (surface->mesh ? 256 : 512)), E3_LANDING_BATCH);
    /* Only its rim holds a flat shape in its plane, and few probes fall there. */
    if (surface->moments.values[2] < e3_square(flat_depth))
        probes *= 4;
    double jitter = surface->mesh ? 0 : surface->spacing;
    bool rough = effort < 1;
    e3_surface_pair pair = e3_surface_on_itself(surface);
    e3_icp_plan plan = {
        .shape = &pair,
        .pull = E3_KERNEL(e3_landing_level(&pair, search->task), e3_surface_pull),
        .dimensions = search->cloud->info.dimensions,
        .probes = e3_min_int(probes, surface->probe_count),
        .rounds = rough ? 8 : 6,
        .witnesses = MOST_WITNESSES,
        .first_scale = rough ? 0.04 : 0.01,
        .least_scale = 0.004,
        .settled = rough           ? e3_max(4e-3, 0.3 * jitter)
                   : surface->mesh ? 3e-4
                                   : e3_max(1e-3, 0.15 * jitter),
    };
    e3_icp(&plan, group, search->task->threads);
}
