/* Trimmed point-to-plane ICP in which a probe that finds nothing is unknown, and no mismatch. Only
 * a camera can count against a move: for each probe that it lands in space seen to be empty. */
#include "fit/overlap.h"

#include <string.h>

static const float exposure_penalty = 1.5F;
/* Robust weights shorten a step, so it is stretched. */
static const double stretch = 1.3;
/* For each probe, at one width. It holds still what the overlap leaves free. */
static const double turn_damping = 4e-4, shift_damping = 8e-3, damped_width = 0.025;

static vec3 column_point(const float columns[3][E3_PARTIAL_PROBES], int i) {
    return (vec3){columns[0][i], columns[1][i], columns[2][i]};
}

static vec3 unpack(int32_t packed) {
    const int field = (1 << E3_PACKED_BITS) - 1;
    return (vec3){packed & field, packed >> E3_PACKED_BITS & field, packed >> 2 * E3_PACKED_BITS};
}

static int32_t read_grid(const e3_nearest_grid *grid, vec3 at) {
    const double place[3] = {at.x, at.y, at.z};
    int index = 0;
    for (int axis = 2; axis >= 0; axis--)
        index = index * grid->size[axis] +
                (int)e3_clamp((place[axis] - grid->low[axis]) * E3_GRID_CELLS_PER_UNIT, 0,
                              grid->size[axis] - 1);
    return grid->cells[index];
}

static void sum_probe(const e3_overlap_job *job, const e3_isometry *move, int i,
                      e3_overlap_sums *sums, e3_pose_step *step) {
    const e3_partial *partial = job->partial;
    const e3_probes *probes = partial->probes;
    const e3_nearest_grid *grid = &partial->grid;
    vec3 point = column_point(probes->point, i), own_normal = column_point(probes->normal, i);
    vec3 moved = e3_move(move, point), moved_normal = mat3_apply(move->linear, own_normal);
    int32_t cell = job->nearest ? job->nearest[i - job->first] : read_grid(grid, moved);
    int sample = cell & ((1 << E3_PARTIAL_BITS) - 1);
    bool near = cell != E3_NO_SAMPLE;
    vec3 fields = unpack(grid->points[sample]);
    vec3 offset = vec3_sub(moved, (vec3){grid->low[0] + grid->step[0] * fields.x,
                                         grid->low[1] + grid->step[1] * fields.y,
                                         grid->low[2] + grid->step[2] * fields.z});
    vec3 normal =
        vec3_step((vec3){-1, -1, -1}, 1 / E3_PACKED_NORMAL_SCALE, unpack(grid->normals[sample]));
    float height = (float)vec3_dot(offset, normal), distance = (float)vec3_length(offset);
    float width = job->look.width, rough = probes->rough[i];
    float level = e3_ramp(height * height, width * width, 0);
    float agreement = (float)fabs(vec3_dot(moved_normal, normal)) + E3_ROUGH_ALLOWANCE * rough;
    float match = (float)near * level * level *
                  e3_ramp(distance, 1.2F * job->reach, 0.85F * job->reach) *
                  e3_ramp(agreement, E3_NORMALS_DIFFER, E3_NORMALS_AGREE);
    float turn = (1 - (float)vec3_dot(own_normal, moved_normal)) / 2;
    float travel = e3_ramp((float)vec3_distance(point, moved), E3_UNMOVED, E3_MOVED);
    float weight = match * e3_match_worth(travel, turn, rough);
    sums->matched += weight * e3_sliding_discount(probes->plain[i], turn);
    sums->weight += weight;
    sums->squares += weight * height * height;
    if (partial->camera) {
        float clearance[2];
        e3_camera_clearance(partial->camera, vec3_narrow(moved), clearance);
        float miss = (near ? e3_ramp(distance, 0, 3 * width) : 1) * (1 - match);
        for (int side = 0; side < 2; side++)
            sums->exposed[side] += clearance[side] > width ? miss : 0;
        if (near && match < 0.5F && clearance[0] > E3_PULL_CLEARANCE &&
            (clearance[1] > E3_PULL_CLEARANCE ||
             partial->camera->viewpoint.sureness > E3_SURE_SIDE)) {
            weight = E3_PULL;
            normal = vec3_unit(offset);
            height = e3_maxf(distance - (float)partial->surface->spacing, 0);
        }
    }
    if (step && weight > 0)
        e3_pose_step_add(step, move, point, vec3_step(moved, -height, normal), normal, weight);
}

e3_overlap_sums e3_sum_overlap_reference(const e3_overlap_job *job, e3_pose_step *step) {
    e3_isometry move = {.shift = {job->shift[0], job->shift[1], job->shift[2]}};
    for (int row = 0; row < 3; row++)
        move.linear.row[row] =
            (vec3){job->linear[row][0], job->linear[row][1], job->linear[row][2]};
    e3_overlap_sums sums = {0};
    for (int i = 0; i < job->look.probes; i++)
        sum_probe(job, &move, job->first + i, &sums, step);
    return sums;
}

static void find_nearest(const e3_partial *partial, const e3_isometry *move, int first, int count,
                         float cap, int32_t *nearest) {
    const e3_probes *probes = partial->probes;
    for (int done = 0; done < count;) {
        vec3f places[E3_LANDING_BATCH], moved[E3_LANDING_BATCH];
        e3_foot feet[E3_LANDING_BATCH];
        int asked[E3_LANDING_BATCH] = {0}, size = 0;
        for (; done < count && size < E3_LANDING_BATCH; done++) {
            vec3 place = column_point(probes->point, first + done);
            nearest[asked[size] = done] = E3_NO_SAMPLE;
            places[size] = vec3_narrow(place);
            size += !partial->grid.cells ||
                    read_grid(&partial->grid, e3_move(move, place)) != E3_NO_SAMPLE;
        }
        e3_find_feet(partial->surface, move, places, sizeof *places, size, cap, 0, moved, feet);
        for (int i = 0; i < size; i++)
            nearest[asked[i]] = feet[i].index < 0 ? E3_NO_SAMPLE : feet[i].index;
    }
}

static e3_overlap_sums sum_overlap(const e3_partial *partial, const e3_isometry *move, int first,
                                   e3_look look, e3_pose_step *step) {
    static const float least_grid_reach = 0.02F;
    float reach = 1.5F * (float)partial->surface->spacing;
    reach = (look.exact || reach > least_grid_reach ? reach : least_grid_reach) + look.width;
    e3_overlap_job job = {.partial = partial, .first = first, .look = look, .reach = reach};
    for (int row = 0; row < 4; row++) {
        vec3f narrow = vec3_narrow(row < 3 ? move->linear.row[row] : move->shift);
        memcpy(row < 3 ? job.linear[row] : job.shift, &narrow, sizeof narrow);
    }
    int32_t nearest[E3_PARTIAL_PROBES];
    if (look.exact) {
        find_nearest(partial, move, first, look.probes, 1.5F * reach, nearest);
        job.nearest = nearest;
    }
    e3_overlap_sums sums = E3_KERNEL(partial->simd, e3_sum_overlap)(&job, step);
    /* The slopes shrink with the angle of the move. A mirror's trace is 1. */
    double trace = move->linear.row[0].x + move->linear.row[1].y + move->linear.row[2].z;
    double damping =
        look.probes * e3_min((3 - trace) / 2, 1) * e3_square(look.width / damped_width);
    for (int i = 0; step && i < 6; i++)
        step->lhs[i][i] += damping * (i < 3 ? turn_damping : shift_damping);
    return sums;
}

float e3_overlap(const e3_partial *partial, const e3_isometry *move, e3_look look,
                 e3_pose_step *step) {
    look.probes = e3_min_int(look.probes, partial->probes->count);
    e3_overlap_sums sums = sum_overlap(partial, move, 0, look, step);
    float probes = (float)look.probes, exposed = 0;
    if (partial->camera)
        exposed = e3_minf(sums.exposed[0],
                          sums.exposed[1] + probes * partial->camera->viewpoint.sureness);
    return (sums.matched - exposure_penalty * exposed) / probes;
}

float e3_overlap_climb(const e3_partial *partial, e3_group *group, const e3_isometry *moves,
                       int count, e3_look look) {
    e3_pose_step step = {0};
    float sum = 0;
    for (int i = 0; i < count; i++)
        sum += e3_overlap(partial, &moves[i], look, &step);
    for (int i = 0; i < 6; i++)
        step.rhs[i] *= stretch;
    e3_pose_step_apply(&step, partial->dimensions, group);
    return sum / (float)count;
}

/* ---- Refining ---- */

enum {
    RADIUS_SAMPLES = 64,
    WITNESSES = 3
};

static const double widest_turn = 1.2; /* radians */

static double mean_radius(const e3_partial *partial, const e3_group *group) {
    int count = e3_min_int(partial->surface->count, RADIUS_SAMPLES);
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += vec3_length(vec3_across(
            vec3_sub(vec3_widen(partial->surface->points[i]), group->center), group->frame.row[2]));
    return sum / count;
}

e3_isometry e3_short_turn(const e3_partial *partial, const e3_group *group, double travel) {
    double angle = e3_min(fabs(travel) / (mean_radius(partial, group) + 1e-9), widest_turn);
    if (group->order) {
        double pitch = 2 * E3_PI / group->order;
        angle = pitch * e3_max(round(angle / pitch), 1);
    }
    return e3_isometry_about(mat3_rotation(group->frame.row[2], copysign(angle, travel)),
                             group->center);
}

static float climb(const e3_partial *partial, e3_group *group, double travel, e3_look look) {
    const e3_isometry turns[] = {e3_short_turn(partial, group, travel),
                                 e3_short_turn(partial, group, -0.55 * travel)};
    return e3_overlap_climb(partial, group, turns, 2, look);
}

float e3_climb_turns_roughly(const e3_partial *partial, e3_group *group) {
    static const float widths[] = {0.04F, 0.03F, 0.03F, 0.02F, 0.02F, 0.015F};
    float overlap = 0;
    for (size_t i = 0; i < sizeof widths / sizeof *widths; i++)
        overlap = climb(partial, group, i % 2 ? 0.2 : -0.23,
                        (e3_look){.probes = 192, .width = widths[i]});
    return overlap;
}

/* A match's weight falls to nothing at twice the height at which it counts about half. */
static e3_pull pull(const void *shape, const e3_isometry *move, int first, int count,
                    double scale) {
    e3_pull sum = {0};
    e3_overlap_sums sums =
        sum_overlap(shape, move, first, (e3_look){count, 2 * (float)scale, true}, &sum.step);
    sum.weight = sums.weight;
    sum.squares = sums.squares;
    return sum;
}

void e3_overlap_refine(const e3_partial *partial, e3_group *group, int probes, double width) {
    static const double least_width = 0.006, travels[] = {0.32, -0.22, 0.38, -0.27};
    double narrowest = e3_max(least_width, 3 * partial->surface->noise);
    if (e3_is_wheel(group)) {
        for (int i = 0; i < 4; i++)
            climb(
                partial, group, travels[i],
                (e3_look){i < 2 ? 256 : probes, (float)(i < 2 ? 2 * narrowest : narrowest), true});
        return;
    }
    e3_icp_plan plan = {.shape = partial,
                        .pull = pull,
                        .dimensions = partial->dimensions,
                        .probes = e3_min_int(probes, partial->probes->count),
                        .rounds = 6,
                        .witnesses = WITNESSES,
                        .first_scale = e3_max(width, narrowest) / 2,
                        .least_scale = narrowest / 2,
                        .settled = 1e-3};
    e3_icp(&plan, group, 1);
}
