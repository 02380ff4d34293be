/* Axes and their orders, from a piece of a wheel.
 *
 * Two probes at one height, whose normals lean alike, give a turn: its angle is that between their
 * normals, and its centre follows. Turns of every angle vote for the same centre. The spectrum
 * about such an axis gives the number of teeth, however short the arc. Teeth are looked for first,
 * since fine ones pass for round, and last an order too low to show as teeth. */
#include "propose/wheel.h"

#include "base/radix_sort.h"
#include "fit/evidence.h"
#include "fit/overlap.h"
#include "propose/revolution.h"

/* ---- Votes for an axis ---- */

enum {
    VOTERS = 384,
    MOST_PARTNERS = 24,
    HEIGHT_BITS = 8, /* from -1 to 1 */
    SIDE = 80
};

static const float bin_width = 0.025F, same_lean = 0.15F;
/* A normal along the axis shows no angle, and a small angle fixes no centre. */
static const float steepest_lean = 0.85F, least_angle_cosine = 0.85F;

typedef struct {
    float x, y, along_x, along_y, lean, weight;
} voter;

static void vote(const voter *a, const voter *b, float sign, float bins[SIDE][SIDE]) {
    float cosine = sign * (a->along_x * b->along_x + a->along_y * b->along_y);
    float sine = sign * (a->along_x * b->along_y - a->along_y * b->along_x);
    if (fabsf(a->lean - sign * b->lean) > same_lean || cosine > least_angle_cosine)
        return;
    float cotangent = sine / (1 - cosine); /* of half the angle */
    float x = (a->x + b->x - cotangent * (b->y - a->y)) / (2 * bin_width) + SIDE / 2.0F;
    float y = (a->y + b->y + cotangent * (b->x - a->x)) / (2 * bin_width) + SIDE / 2.0F;
    if (x > 0 && x < SIDE && y > 0 && y < SIDE)
        bins[(int)y][(int)x] += a->weight * b->weight;
}

/* The heaviest square of four bins, and its centre of mass. */
static float find_peak(float bins[SIDE][SIDE], vec3 *peak) {
    float most = 0;
    *peak = (vec3){0, 0, 0};
    for (int y = 1; y < SIDE; y++)
        for (int x = 1; x < SIDE; x++) {
            float right = bins[y - 1][x] + bins[y][x], upper = bins[y][x - 1] + bins[y][x];
            float sum = right + bins[y - 1][x - 1] + bins[y][x - 1];
            if (sum <= most)
                continue;
            most = sum;
            *peak = vec3_scale(
                (vec3){x - 0.5 + right / sum - SIDE / 2.0, y - 0.5 + upper / sum - SIDE / 2.0, 0},
                bin_width);
        }
    return most;
}

/* Returns the weight of the votes for the best axis in one direction. */
static float vote_along(const e3_partial *partial, vec3 direction, e3_group *guess) {
    const e3_probes *probes = partial->probes;
    mat3 frame = mat3_frame(direction, (vec3){1, 0, 0});
    voter voters[VOTERS];
    e3_keyed heights[2 * VOTERS];
    int count = 0;
    for (int i = 0; i < probes->count && count < VOTERS; i++) {
        vec3f n = vec3_narrow(
            mat3_apply(frame, vec3_widen(partial->surface->patches[probes->sample[i]].normal)));
        vec3f p =
            vec3_narrow(mat3_apply(frame, vec3_widen(partial->surface->points[probes->sample[i]])));
        if (fabsf(n.z) > steepest_lean)
            continue;
        float scale = 1 / sqrtf(1 - n.z * n.z);
        voters[count] =
            (voter){p.x, p.y, n.x * scale, n.y * scale, n.z, 1 - 0.8F * probes->plain[i]};
        heights[count] = (e3_keyed){(uint32_t)(e3_ramp(p.z, -1, 1) * 0xff), count};
        count++;
    }
    const e3_keyed *order = e3_radix_sort(heights, heights + count, count, HEIGHT_BITS, 1);
    float bins[SIDE][SIDE] = {0};
    for (int i = 0; i < count; i++)
        for (int j = i + 1; j < count && j <= i + MOST_PARTNERS && order[j].key <= order[i].key + 1;
             j++)
            for (int sign = -1; sign <= 1; sign += 2)
                vote(&voters[order[i].index], &voters[order[j].index], (float)sign, bins);
    vec3 peak;
    float weight = find_peak(bins, &peak);
    *guess = e3_group_of_rotation(direction, mat3_apply_transposed(frame, peak), 0);
    return weight;
}

/* Along each of the main directions, best first. Returns how many. */
static int vote_for_axes(const e3_partial *partial, e3_group guesses[E3_VOTED_AXES]) {
    e3_group axes[E3_MAX_DIRECTIONS];
    float weights[E3_MAX_DIRECTIONS] = {0};
    for (int i = 0; i < e3_axis_direction_count(partial); i++)
        weights[i] = vote_along(partial, e3_axis_direction(partial, i), &axes[i]);
    int count = 0;
    for (; count < E3_VOTED_AXES; count++) {
        int best = 0;
        for (int i = 1; i < E3_MAX_DIRECTIONS; i++)
            best = weights[i] > weights[best] ? i : best;
        if (weights[best] == 0)
            break;
        guesses[count] = axes[best];
        weights[best] = 0;
    }
    return count;
}

/* ---- Teeth ---- */

/* The rim lies beyond this share of the radius, and a hub's own pattern within it. */
static const double rim_share = 0.55;

/* About an axis that is a little off, the teeth of a piece may show in the density alone. `guess`
 * takes that too. */
static e3sym_status read_rim(const e3_surface *surface, const e3_group *axis, e3_rim *rim,
                             int *guess, e3_task *task) {
    e3_arena mark = task->scratch;
    e3_ring_grid grid = {axis->frame, e3_group_nearest_center(axis), 0};
    double radius = 0;
    for (int i = 0; i < e3_min_int(surface->count, 256); i++)
        radius = e3_max(
            radius, vec3_length(vec3_across(vec3_sub(vec3_widen(surface->points[i]), grid.center),
                                            axis->frame.row[2])));
    grid.inner = (float)(rim_share * radius) / E3_RING_WIDTH;
    e3_spectrum *spectrum;
    e3_teeth *teeth;
    E3_TRY(e3_spectrum_of(surface, &grid, &spectrum, task));
    E3_TRY(e3_find_teeth(surface, spectrum, 0, &teeth, task));
    *rim = teeth ? (e3_rim){e3_teeth_count(teeth), e3_teeth_spoke(teeth, false)} : (e3_rim){0};
    *guess = teeth ? rim->teeth : spectrum->peak_width > 1 ? spectrum->strongest_density : 0;
    e3_arena_rewind(&task->scratch, mark);
    return E3SYM_OK;
}

/* ---- Whether a shape that has a symmetry may be only a piece of a gear ---- */

enum {
    HULL_SIDES = 48,
    HULL_PROBES = 1024,
    SHORTEST_ARC = HULL_SIDES / 4
};

/* The tips of teeth lie this near their circle, where the probes meet them by chance. */
static const double tip_scatter = 0.007;
static const double widest_pitch = 0.55; /* in radians, between the tips of nine teeth */

/* The outermost probe in each direction across the frame's z: the farthest from far behind. */
static void find_hull(const e3_surface *surface, mat3 frame, e3_simd simd, vec3 hull[HULL_SIDES]) {
    float x[HULL_PROBES] = {0}, y[HULL_PROBES] = {0}, z[HULL_PROBES] = {0};
    e3_columns points = {e3_min_int(surface->probe_count, HULL_PROBES), x, y, z};
    for (int i = 0; i < points.count; i++) {
        vec3 point = vec3_widen(surface->points[surface->probes[i]]);
        x[i] = (float)vec3_dot(point, frame.row[0]);
        y[i] = (float)vec3_dot(point, frame.row[1]);
    }
    mat3 step = mat3_rotation((vec3){0, 0, 1}, 2 * E3_PI / HULL_SIDES);
    vec3 behind = {100, 0, 0};
    for (int side = 0; side < HULL_SIDES; side++, behind = mat3_apply(step, behind))
        hull[side] = vec3_widen(e3_columns_get(
            &points, E3_KERNEL(simd, e3_farthest)(&points, vec3_narrow(behind), NULL)));
}

/* The angle of a circle that the hull runs along, or 0 if it leaves the circle. The corners of a
 * box lie on one too, but far apart. `steps` lead to each corner. */
static double arc_along(const vec3 hull[HULL_SIDES], const double steps[HULL_SIDES], vec3 center,
                        double radius) {
    double length = 0, before = vec3_distance(hull[HULL_SIDES - 1], center) - radius;
    for (int i = 0; i < HULL_SIDES; i++) {
        double off = vec3_distance(hull[i], center) - radius;
        if (off > 2 * tip_scatter)
            return 0;
        length +=
            steps[i] * ((e3_min(off, before) > -tip_scatter) & (steps[i] < widest_pitch * radius));
        before = off;
    }
    return length / radius;
}

/* The centre of the circle through three corners of the hull that the longest arc of it lies on. */
static bool find_arc(const vec3 hull[HULL_SIDES], vec3 *center) {
    double longest = 0, steps[HULL_SIDES];
    for (int i = 0; i < HULL_SIDES; i++)
        steps[i] = vec3_distance(hull[i], hull[(i + HULL_SIDES - 1) % HULL_SIDES]);
    for (int first = 0; first < HULL_SIDES; first += 2)
        for (int span = SHORTEST_ARC; span <= 2 * SHORTEST_ARC; span += SHORTEST_ARC) {
            vec3 a = hull[first], u = vec3_sub(hull[(first + span / 2) % HULL_SIDES], a),
                 v = vec3_sub(hull[(first + span) % HULL_SIDES], a), normal = vec3_cross(u, v);
            vec3 way =
                vec3_cross(vec3_step(vec3_scale(v, vec3_dot(u, u)), -vec3_dot(v, v), u), normal);
            vec3 middle = vec3_step(a, 0.5 / (vec3_dot(normal, normal) + 1e-30), way);
            double radius = vec3_distance(middle, a);
            double arc = radius > 0.4 && radius < 1 ? arc_along(hull, steps, middle, radius) : 0;
            *center = arc > longest ? middle : *center;
            longest = e3_max(longest, arc);
        }
    return longest > 2 * E3_PI * SHORTEST_ARC / HULL_SIDES;
}

/* A gear's flat face shows its axis, whatever a break has done to its moments. */
static vec3 commonest_normal(const e3_surface *surface) {
    vec3 best = {0, 0, 1e-9};
    int count = e3_min_int(surface->probe_count, 128);
    for (int i = 0; i < count / 8; i++) {
        vec3 normal = vec3_widen(surface->surfels[surface->probes[i]].normal), sum = {0, 0, 0};
        for (int k = 0; k < count; k++) {
            vec3 other = vec3_widen(surface->surfels[surface->probes[k]].normal);
            double cosine = vec3_dot(normal, other);
            sum = vec3_step(sum, fabs(cosine) > 0.98 ? cosine : 0, other);
        }
        best = vec3_length(sum) > vec3_length(best) ? sum : best;
    }
    return vec3_unit(best);
}

e3sym_status e3_looks_toothed(const e3_surface *surface, bool *toothed, e3_task *task) {
    const vec3 axes[] = {commonest_normal(surface), surface->moments.vectors.row[2]};
    e3_rim rim;
    int guess = 0;
    for (int k = 0; k < (fabs(vec3_dot(axes[0], axes[1])) > 0.999 ? 1 : 2) && !guess; k++) {
        mat3 frame = mat3_frame(axes[k], surface->moments.vectors.row[0]);
        vec3 hull[HULL_SIDES], center = {0, 0, 0};
        find_hull(surface, frame, task->simd, hull);
        if (!find_arc(hull, &center))
            continue;
        e3_group axis = e3_group_of_rotation(axes[k], mat3_apply_transposed(frame, center), 0);
        E3_TRY(read_rim(surface, &axis, &rim, &guess, task));
    }
    *toothed = guess > 0;
    return E3SYM_OK;
}

/* ---- The order ---- */

enum {
    HIGHEST_LOW_ORDER = 12,
    FINEST_COARSE_TEETH = 40,              /* finer ones are too small for the grid */
    MOST_OVERTONE = 3 * HIGHEST_LOW_ORDER, /* a count up to this may be a harmonic of blades */
    FEWEST_MISCOUNTED = 16,
    PROFILE_SAMPLES = 4096,
    PROFILE_STEPS = 6,
    COUNTING_PASSES = 5,
    FITTED_PROBES = 1024,
    JUDGED_SAMPLES = 512
};

static const float least_overlap = 0.25F, least_contrast = 0.2F;
/* Two repeating shares differ by this much by chance, and no true order has less than the last. */
static const float share_noise = 0.03F, least_repeating = 0.45F;

typedef struct {
    const e3_partial *partial; /* without its camera, which would hold a short turn back */
    float roundness;           /* the repeating share of the best continuous axis */
    int axis_count;
    e3_group axes[1 + E3_VOTED_AXES];
    e3_wheel toothed, low;
    e3_task *task;
} wheel_search;

static e3_group with_order(const e3_group *axis, int order) {
    return e3_group_of_rotation(axis->frame.row[2], e3_group_nearest_center(axis), order);
}

static e3_isometry turn_by(const e3_group *axis, double share) {
    return e3_isometry_about(mat3_rotation(axis->frame.row[2], 2 * E3_PI * share), axis->center);
}

static float share_of(const wheel_search *q, const e3_group *group) {
    return e3_repeating_share(q->partial, group, JUDGED_SAMPLES);
}

static bool repeats(const wheel_search *q, const e3_group *group) {
    return share_of(q, group) > e3_maxf(q->roundness - share_noise, least_repeating);
}

/* A shorter turn overlaps more, so a multiple of the true order can come first. */
static e3_group best_divisor(const wheel_search *q, e3_group group) {
    for (int order = e3_min_int(group.order / 2, HIGHEST_LOW_ORDER); order >= 3; order--) {
        e3_group lower = with_order(&group, order);
        if (group.order % order == 0 && share_of(q, &lower) > share_of(q, &group) + 2 * share_noise)
            group = lower;
    }
    return group;
}

/* A new count moves the centre, and a new centre may change the count. */
static e3sym_status count_teeth(wheel_search *q, e3_group about) {
    e3_rim rim;
    for (int pass = 0, guess; pass < COUNTING_PASSES; pass++) {
        E3_TRY(read_rim(q->partial->whole, &about, &rim, &guess, q->task));
        if (!rim.teeth && (!guess || pass))
            break;
        if (rim.teeth && rim.teeth == about.order) {
            e3_overlap_refine(q->partial, &about, FITTED_PROBES, 0);
            E3_TRY(read_rim(q->partial->whole, &about, &rim, &guess, q->task));
            if (rim.teeth != about.order)
                continue;
            if ((rim.teeth > MOST_OVERTONE || best_divisor(q, about).order == about.order) &&
                repeats(q, &about))
                q->toothed = (e3_wheel){about, rim};
            break;
        }
        about = with_order(&about, guess);
        if (pass == 0 && guess <= FINEST_COARSE_TEETH &&
            e3_climb_turns_roughly(q->partial, &about) < least_overlap)
            break;
        /* ICP on a wrong count would move the centre to suit it. */
        e3_profile_fit fit = {.axis = about};
        if (pass == 0 && guess >= FEWEST_MISCOUNTED)
            E3_TRY(
                e3_fit_profile(q->partial, &about, PROFILE_SAMPLES, PROFILE_STEPS, &fit, q->task));
        about = fit.axis;
    }
    return E3SYM_OK;
}

static float quick_overlap(const wheel_search *q, const e3_group *axis, double share) {
    e3_isometry turn = turn_by(axis, share);
    return e3_overlap(q->partial, &turn, (e3_look){.probes = 96, .width = 0.025F}, NULL);
}

/* The order whose turn overlaps most, beside the turns that fall halfway between its own. */
static e3sym_status try_low_orders(wheel_search *q) {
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
    if (best.order == 1 || e3_climb_turns_roughly(q->partial, &best) < least_overlap)
        return E3SYM_OK;
    e3_overlap_refine(q->partial, &best, FITTED_PROBES, 0);
    /* It may be a few teeth at a time, whose axis is only now good enough to count them. */
    E3_TRY(count_teeth(q, best));
    best = best_divisor(q, best);
    if (repeats(q, &best))
        q->low.group = best;
    return E3SYM_OK;
}

e3sym_status e3_propose_wheels(const e3_partial *partial, e3_wheels *found, e3_task *task) {
    e3_partial blind = e3_without_camera(partial);
    wheel_search q = {.partial = &blind, .task = task};
    e3_group voted[E3_VOTED_AXES];
    int voted_count = vote_for_axes(&blind, voted);
    e3_profile_fit fit;
    E3_TRY(e3_fit_round(&blind, voted, voted_count, &fit, task));
    bool nearly_round = fit.axis.order == 0;
    if (nearly_round) {
        q.axes[q.axis_count++] = fit.axis;
        q.roundness = share_of(&q, &fit.axis);
    }
    for (int i = 0; i < voted_count; i++)
        q.axes[q.axis_count++] = voted[i];
    for (int i = 0; i < q.axis_count && !q.toothed.rim.teeth; i++)
        E3_TRY(count_teeth(&q, q.axes[i]));
    if (!q.toothed.rim.teeth)
        E3_TRY(try_low_orders(&q));

    found->count = 0;
    if (q.toothed.rim.teeth) {
        found->wheels[found->count++] = q.toothed;
    } else if (nearly_round) {
        e3_wheel *round = &found->wheels[found->count++];
        *round = (e3_wheel){.group = fit.axis};
        e3_fit_ball(&blind, &fit, &round->group);
    }
    if (q.low.group.order)
        found->wheels[found->count++] = (e3_wheel){.group = q.low.group};
    return E3SYM_OK;
}
